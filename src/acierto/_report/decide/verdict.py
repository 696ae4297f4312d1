"""A decision's conclusion."""

import math
from collections.abc import Iterator

from acierto._analysis.decide.recommendation import Recommendation
from acierto._analysis.records import Finding, sentence_of
from acierto._measures.catalogue import is_money
from acierto._measures.titles import title
from acierto._messages import Language
from acierto._report import words
from acierto._report.decide.plans import figure

_TOLD = ("no_threshold_fits", "no_better_than_trivial")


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
        key: figure(plan, one, name, language).text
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
