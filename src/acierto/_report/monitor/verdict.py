"""A monitoring's conclusion and its gates, in words."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from acierto._analysis.monitor.changes import Changes, Period
from acierto._analysis.monitor.watch import Watch
from acierto._measures.titles import title
from acierto._messages import Language, message
from acierto._report import words
from acierto._report.compare.differences import gate_line
from acierto._report.document import Line

_MOST_NAMED = 3


def conclusion(watch: Watch, language: Language) -> list[str]:
    """The first sentence is the answer; the rest support it."""
    if not watch.sides.has_outcomes:
        return list(_without_outcomes(watch, language))
    of_periods, of_all = list(_periods(watch, language)), list(_of_all_rows(watch, language))
    went_wrong = any(is_worse(watch, period) for period in watch.periods)
    is_hidden = went_wrong and watch.standing(watch.changes) != "worse"
    if is_hidden:  # good periods can hide a bad one in the whole
        return [*of_periods, language.say("monitor.periods.as_a_whole"), *of_all]
    return [*of_all, *of_periods]


def is_worse(watch: Watch, period: Period) -> bool:
    return bool(period.fallen or _worsened(watch, period.changes))


def _worsened(watch: Watch, changes: Changes) -> list[str]:
    """The metrics that were asked for, or that the mix cannot move, and that got worse."""
    names = dict.fromkeys((*watch.asked, *watch.mix_proof))
    return [name for name in names if changes[name].verdict == "worse"]


def _of_all_rows(watch: Watch, language: Language) -> Iterator[str]:
    changes, standing = watch.changes, watch.standing(watch.changes)
    mix = next((f.values for f in watch.findings if f.code == "prevalence_changed"), None)
    shown = ("worse", "better") if standing == "traded" else (standing,)
    names = [
        name for verdict in shown for name in watch.mix_proof if changes[name].verdict == verdict
    ]
    if watch.fallen and standing != "worse":
        yield _fallen(watch, "monitor.conclusion.class_fell", language)
        if mix:
            yield language.say("monitor.mix_also", **mix)
    elif mix and standing == "steady":
        yield language.say("monitor.conclusion.mix", **mix)
    else:
        yield language.say(
            f"monitor.conclusion.{standing}", changes=_moves(changes, names, language)
        )
        if mix and standing != "untested" and watch.sides.then.task != "multilabel":
            yield language.say("monitor.mix_also", **mix)
    if watch.fallen and standing == "worse":
        yield _fallen(watch, "monitor.class_fell_most", language)
    if watch.sides.have_other_classes():
        then, now = (side.support > 0 for side in (watch.sides.then, watch.sides.now))
        yield language.say("monitor.shared_classes", classes=int((then & now).sum()))
    if mix and not math.isnan(adjusted := watch.precision_at_old_mix) and "precision" in changes:
        one = changes["precision"]
        figures = {"adjusted": adjusted, "reference": one.reference, "value": one.value}
        yield language.say(
            "monitor.at_old_mix", **{k: language.number(v) for k, v in figures.items()}
        )
    if standing in ("steady", "better"):
        if others := [name for name, one in changes.items() if one.verdict == "worse"]:
            yield language.say("monitor.also_worse", changes=_moves(changes, others, language))
        name = next(name for name in watch.mix_proof if changes[name].is_tested)
        if changes[name].low < 0:
            drop = language.number(-changes[name].low)
            yield language.say("monitor.could_miss", metric=title(name), drop=drop)


def _fallen(watch: Watch, key: str, language: Language) -> str:
    label, change = watch.fallen[0]
    return language.say(key, label=label, classes=len(watch.fallen), **vars(change))


def _periods(watch: Watch, language: Language) -> Iterator[str]:
    worse = [period for period in watch.periods if is_worse(watch, period)]
    if worse:
        first = worse[0]
        if names := _worsened(watch, first.changes):
            moves = _moves(first.changes, names, language)
        else:
            label, change = first.fallen[0]
            moves = language.say("monitor.recall_fell", label=label, **vars(change))
        yield language.say(
            "monitor.periods.first_worse",
            period=words.short_label(first.name, language),
            changes=moves,
        )
        if len(watch.periods) > 1:
            yield language.say(
                "monitor.periods.count", worse=len(worse), periods=len(watch.periods)
            )
    elif watch.periods:
        yield language.say("monitor.periods.none_worse", periods=len(watch.periods))
    if others := [period.name for period in watch.periods if period.has_other_classes]:
        yield language.say("monitor.periods.other_classes", periods=others)


def _without_outcomes(watch: Watch, language: Language) -> Iterator[str]:
    first = next((period for period in watch.periods if period.has_moved), None)
    has_moved = any(finding.code == "scores_shifted" for finding in watch.findings)
    yield language.say(f"monitor.conclusion.{'moved' if has_moved else 'unmoved'}")
    if flagged := watch.changes.get("flag_rate"):
        yield language.say("monitor.conclusion.flagged", **vars(flagged))
    if first:
        yield language.say(
            "monitor.periods.first_moved", period=words.short_label(first.name, language)
        )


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


def gate_lines(watch: Watch, language: Language) -> list[Line]:
    """Those of all the rows, and those that a period failed."""
    failed = [
        (words.short_label(p.name, language), gate)
        for p, gate in watch.period_gates
        if not gate.passed
    ]
    named = [*((language.say("monitor.now"), gate) for gate in watch.gates), *failed]
    return [gate_line(replace(gate, model=name), language) for name, gate in named]
