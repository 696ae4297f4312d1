"""A decision as a document."""

import math
from collections.abc import Iterator

import numpy as np

from acierto._analysis.decide.recommendation import Plan, Recommendation
from acierto._analysis.model.thresholds import counts_at
from acierto._analysis.records import Finding, sentence_of
from acierto._measures.catalogue import is_money
from acierto._measures.titles import title
from acierto._messages import Language
from acierto._report import words
from acierto._report.document import Document, Line, TableBlock

_TOLD = ("no_threshold_fits", "no_better_than_trivial")


def decision_document(plan: Recommendation, language: Language) -> Document:
    lead, *support = conclusion(plan, language)
    subject = plan.subject
    return [
        [Line(lead, "lead"), *map(Line, support)],
        words.requirement_lines(plan.requirements, language),
        plan_table(plan, language),
        words.finding_lines(other_findings(plan), language),
        words.footer(subject.counted, subject.positive_label, None, language),
    ]


def conclusion(plan: Recommendation, language: Language) -> list[str]:
    """The first sentence is the recommendation; the rest support it."""
    told = [language.show(sentence_of(f)) for f in plan.findings if f.code in _TOLD]
    if not plan.feasible:
        return [*told, _closest(plan, language), *_selection(plan, language)]
    sentences = [_recommendation(plan, language), *words.weighting(plan.subject.counted, language)]
    sentences += [*told, *_against_others(plan, language)]
    return [*sentences, *_outlook(plan, language), *_selection(plan, language)]


def other_findings(plan: Recommendation) -> list[Finding]:
    return [finding for finding in plan.findings if finding.code not in _TOLD]


def plan_table(plan: Recommendation, language: Language) -> TableBlock:
    priced = ["profit"] if plan.prices else []
    names = list(dict.fromkeys(["precision", "recall", plan.goal.objective.name, *priced]))
    shown = {"chosen": plan.chosen} if plan.feasible else {}
    shown |= plan.plans
    rows = [
        [
            language.say(f"decide.plans.{key}") + ("" if one.allowed else " *"),
            _threshold_cell(plan, key, one),
            words.amount(float(one.counts.flagged), language),
            words.amount(float(one.counts.tp), language),
            *(_figure(plan, one, name, language) for name in names),
        ]
        for key, one in shown.items()
    ]
    header = [
        "",
        *map(language.say, ("report.threshold", "decide.flagged", "decide.found_count")),
    ]
    header += [words.metric_heading(name, language, with_english=False) for name in names]
    notes = []
    if not all(one.allowed for one in shown.values()):
        notes.append(language.say("decide.plans.barred"))
    if plan.prices:
        notes.append(language.say("decide.plans.prices", **vars(plan.prices)))
    if plan.prices and "break_even" in shown:
        kind = "break_even_is" if plan.prices.break_even <= 1 else "never_pays"
        notes.append(language.say(f"decide.plans.{kind}"))
    return TableBlock(header, rows, caption=" ".join(notes))


def _figure(plan: Recommendation, one: Plan, name: str, language: Language) -> str:
    is_unbounded = one.is_unbounded and name == plan.goal.objective.name
    return words.figure(name, math.inf if is_unbounded else one.values[name], language)


def _threshold_cell(plan: Recommendation, key: str, one: Plan) -> str:
    if one.threshold is None or key == "everybody":
        return "-"
    if key != "break_even" or one.threshold != (plan.prices and plan.prices.break_even):
        return words.threshold_text(one.threshold)
    # A ratio of prices has endless digits. Keep as few as still flag the same rows.
    rounded = [float(f"{one.threshold:.{digits}g}") for digits in range(4, 18)]
    cuts = np.array([plan.subject.cut(threshold) for threshold in rounded])
    flags_same = counts_at(plan.ranking, cuts).flagged == one.counts.flagged
    return words.threshold_text(rounded[flags_same.argmax()])


def _recommendation(plan: Recommendation, language: Language) -> str:
    chosen, name, subject = plan.chosen, plan.goal.objective.name, plan.subject
    counts, value = chosen.counts, chosen.values[name]
    if is_money(name):
        outcome = "earns" if value >= 0 else "loses"
    else:
        outcome = "unbounded" if chosen.is_unbounded else "scores"
    if chosen.threshold is None:
        kind = "nobody"
    else:
        kind = "some" if counts.flagged < counts.total else "everybody"
    return language.say(
        f"decide.recommend.{kind}",
        **words.amounts(counts, language),
        count=float(counts.flagged),
        rows=words.amount(float(counts.total), language),
        label=subject.positive_label,
        threshold=words.threshold_text(chosen.threshold or 0),
        outcome=language.say(
            f"decide.recommend.{outcome}",
            metric=title(name),
            value=words.figure(name, abs(value) if is_money(name) else value, language),
        ),
    )


def _against_others(plan: Recommendation, language: Language) -> Iterator[str]:
    name = plan.goal.objective.name
    rivals = {key: plan.plans[key] for key in ("everybody", "default") if key in plan.plans}
    shown = {
        key: _figure(plan, one, name, language)
        for key, one in rivals.items()
        if one.allowed and (key, one.threshold) != ("everybody", plan.chosen.threshold)
    }
    clauses = [language.say(f"decide.rival.{key}", value=v) for key, v in shown.items() if v != "-"]
    if clauses:
        yield language.say("decide.rival.sentence", clauses=language.join(clauses))


def _outlook(plan: Recommendation, language: Language) -> Iterator[str]:
    name, expected = plan.goal.objective.name, plan.expected
    if plan.chosen.is_unbounded:
        yield language.say("decide.expected.unbounded")
    elif math.isnan(expected.value):
        yield language.say("decide.expected.unknown")
    elif plan.chosen.threshold is not None:
        yield language.say(
            "decide.expected.known",
            value=words.figure(name, expected.value, language),
            level=words.level(plan.goal.sampling, language),
            interval=words.interval(name, expected, language),
        )
    if plan.near_optimal and plan.near_optimal[0] < plan.near_optimal[1]:
        low, high = map(words.threshold_text, plan.near_optimal)
        yield language.say("decide.near_optimal", low=low, high=high)


def _selection(plan: Recommendation, language: Language) -> Iterator[str]:
    if selection := plan.selection:
        if not selection.above_threshold:
            kind = "none" if plan.feasible else "unwritten"
        else:
            kind = "all" if selection.written == selection.above_threshold else "cut"
        yield language.say(f"decide.selected.{kind}", **vars(selection))


def _closest(plan: Recommendation, language: Language) -> str:
    closest = plan.plans["closest"]
    return language.say(
        "decide.closest.nobody" if closest.threshold is None else "decide.closest.some",
        within="" if plan.goal.budget is None else language.say("decide.closest.within_budget"),
        threshold=words.threshold_text(closest.threshold or 0),
        flagged=words.amount(float(closest.counts.flagged), language),
    )
