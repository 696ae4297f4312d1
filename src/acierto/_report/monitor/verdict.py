"""A monitoring's conclusion and its gates, in words."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from acierto._analysis.monitor.changes import Changes
from acierto._analysis.monitor.monitoring import MonitoringRecord
from acierto._analysis.monitor.status import Standing
from acierto._measures.catalogue import traits_of
from acierto._measures.titles import title
from acierto._messages import Language, message
from acierto._report import words
from acierto._report.compare.differences import gate_line
from acierto._report.document import Line
from acierto._report.policies import acceptance_of, policy_sentences

_MOST_NAMED = 3


def conclusion(record: MonitoringRecord, language: Language) -> list[str]:
    """How the latest rows are, since when, what held steady, and the next step."""
    outlook = record.outlook
    said = [*_headline(record, language), *_history(record, language)]
    if outlook.status != "recovered":
        said += _support(record, language)
    said += [*_about_policy(record, language), *_about_other_classes(record, language)]
    if record.sides.has_outcomes or outlook.status == "worse":
        step = "recovered" if outlook.status == "recovered" else outlook.standing.kind
        if step == "better" and outlook.rows == "latest":
            step = "latest_better"
        said.append(language.say(f"monitor.next.{step}"))
    return said


def _headline(record: MonitoringRecord, language: Language) -> Iterator[str]:
    outlook, standing = record.outlook, record.outlook.standing
    changes, names = _evidence(standing, language), _period_names(record, language)
    if outlook.rows in ("recovered", "unrecovered"):
        first, last = outlook.periods[0], outlook.periods[-1]
        since = {"last": names[last], "since": names[last + 1], "periods": len(names) - last - 1}
        yield language.say(f"monitor.conclusion.{outlook.rows}", changes=changes, **since)
        if outlook.rows == "recovered":
            key = "monitor.periods.was_worse" + ("_for_a_time" if first < last else "")
            yield language.say(key, first=names[first], last=names[last], changes=changes)
        return
    when = _among(record, language)
    if outlook.rows == "latest":
        key = "monitor.when.latest_judged" if record.unjudged else "monitor.when.latest"
        when += language.say(key, period=names[-1])
    elif names:
        when += language.say("monitor.when.together")
    values = {"when": when, "changes": changes, "classes": len(standing.signals.fallen)}
    mix = standing.signals.mix.values if standing.signals.mix else {}
    yield language.say(f"monitor.conclusion.{standing.kind}", **values, **mix)


def _among(record: MonitoringRecord, language: Language) -> str:
    """The rows that the headline speaks of. The invalid rate is always that of all of them."""
    standing = record.outlook.standing
    among = standing.among
    if among is None or {*record.followed.of_validity} & {*standing.metrics}:
        return ""
    if among.scores:
        return language.say("monitor.when.scored", least=among.scores[0], most=among.scores[1])
    if among.place is None:
        return ""
    return language.say("monitor.when.predicted", label=record.sides.now.labels[among.place])


def _evidence(standing: Standing, language: Language) -> str:
    if standing.kind != "class_fell":
        return _moves(standing.signals.changes, standing.metrics, language)
    label, change = standing.signals.fallen[0]
    return language.say("monitor.recall_fell", label=label, **vars(change))


def _history(record: MonitoringRecord, language: Language) -> Iterator[str]:
    outlook, names = record.outlook, _period_names(record, language)
    worse = [at for at, one in enumerate(record.standings) if one.status == "worse"]
    moved = [at for at, one in enumerate(record.periods) if one.signals.shift]
    is_any_tested = any(not one.kind.startswith("untested") for one in record.standings)
    if worse and worse != list(outlook.periods):
        counts = {"worse": len(worse), "periods": len(names)}
        yield language.say("monitor.periods.first_worse", period=names[worse[0]], **counts)
    elif len(outlook.periods) > 1 and outlook.status not in ("steady", "recovered"):
        key = "worse_since" if outlook.rows == "latest" and worse else "began"
        yield language.say(f"monitor.periods.{key}", period=names[outlook.periods[0]])
    elif moved and not worse and (outlook.status == "steady" or moved[0] < len(names) - 1):
        yield language.say("monitor.periods.first_moved", period=names[moved[0]])
    elif len(names) > 1 and not worse and record.sides.has_outcomes and is_any_tested:
        yield language.say("monitor.periods.none_worse")


def _support(record: MonitoringRecord, language: Language) -> Iterator[str]:
    """What else changed, what held steady, and what these rows could have missed."""
    outlook, standing = record.outlook, record.outlook.standing
    signals, is_of_all = standing.signals, outlook.rows == "all"
    changes = record.changes if is_of_all else signals.changes
    if (
        (standing.among or not record.sides.has_outcomes)
        and (flagged := changes.get("flag_rate"))
        and flagged.is_tested
    ):
        yield language.say("monitor.flagged", **vars(flagged))
    if signals.fallen and standing.kind != "class_fell":
        label, change = signals.fallen[0]
        yield language.say("monitor.class_fell_most", label=label, **vars(change))
    explains_nothing = standing.kind in ("worse", "class_fell", "traded", "better")
    if signals.mix and explains_nothing and not record.sides.then.counted.layout.multilabel:
        yield language.say("monitor.mix_also", **signals.mix.values)
    if signals.mix and is_of_all and "precision" in changes:
        figures = vars(changes["precision"]) | {"adjusted": record.precision_at_old_mix}
        if not math.isnan(figures["adjusted"]):
            yield language.say("monitor.at_old_mix", **figures)
    tested = [name for name in record.followed.deciding if changes[name].is_tested]
    if standing.status == "worse" or standing.kind == "traded":
        if held := [title(name) for name in tested if changes[name].verdict == "undecided"]:
            period = "" if is_of_all else _period_names(record, language)[outlook.periods[-1]]
            yield language.say(
                "monitor.held_in" if period else "monitor.held", metrics=held, period=period
            )
        return
    if sure := signals.with_verdict("worse", changes):
        yield language.say("monitor.also_worse", changes=_moves(changes, sure, language))
    elif unsure := [name for name, one in changes.items() if one.verdict == "worse"]:
        yield language.say("monitor.may_be_chance", changes=_moves(changes, unsure, language))
    for name in tested[:1]:
        is_loss = traits_of(name).measure.better == "lower"
        if (reach := changes[name].high if is_loss else -changes[name].low) > 0:
            key = "monitor.could_miss_rise" if is_loss else "monitor.could_miss"
            yield language.say(key, metric=title(name), drop=language.number(reach))


def _about_policy(record: MonitoringRecord, language: Language) -> Iterator[str]:
    sides = record.sides
    if profit := record.changes.get("profit"):
        key = "policy.per_row" if sides.among is None else "policy.per_flagged_row"
        yield language.say(key, **vars(profit), total=profit.value * float(sides.now.support.sum()))
    decided = sides.now.counted.provenance.decided
    yield from policy_sentences(sides.now, language)
    if decided and decided.left_to_people is not None:
        yield language.say("policy.accepted_before", **acceptance_of(sides.then))


def _about_other_classes(record: MonitoringRecord, language: Language) -> Iterator[str]:
    if record.sides.then.only_acts:
        return
    if record.whole.has_other_classes:
        then, now = (side.support > 0 for side in (record.sides.then, record.sides.now))
        yield language.say("monitor.shared_classes", classes=int((then & now).sum()))
    elif others := [period.name for period in record.periods if period.has_other_classes]:
        yield language.say("monitor.periods.other_classes", periods=others)


def _period_names(record: MonitoringRecord, language: Language) -> list[str]:
    return [words.short_label(period.name, language) for period in record.periods]


def _moves(changes: Changes, names: Sequence[str], language: Language) -> str:
    def moved(name: str) -> str:
        one = changes[name]
        return language.say(
            "monitor.moved",
            metric=title(name),
            direction=message("monitor.rose" if one.difference > 0 else "monitor.fell"),
            reference=words.figure(name, one.reference, language),
            value=words.figure(name, one.value, language),
        )

    return language.join(map(moved, names[:_MOST_NAMED]))


def gate_lines(record: MonitoringRecord, language: Language) -> list[Line]:
    """Those of all the rows, and those that a period failed."""
    names = _period_names(record, language)
    now = f"{names[0]} … {names[-1]}" if names[1:] else language.say("monitor.now")
    return [
        gate_line(
            replace(gate, model=now if period is None else words.short_label(period, language)),
            language,
        )
        for period, gate in record.gates
        if period is None or not gate.passed
    ]
