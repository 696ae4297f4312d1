"""A decision's conclusion."""

import math
from collections.abc import Iterator
from dataclasses import replace

from acierto._analysis.decide.acceptance import Acceptance
from acierto._analysis.decide.plans import Plan
from acierto._analysis.decide.recommendation import Recommendation, SelectedRows
from acierto._analysis.records import Estimate, Finding, Sampling, sentence_of
from acierto._measures.catalogue import is_money
from acierto._measures.titles import title
from acierto._messages import Language
from acierto._report import words
from acierto._report.apply.verdict import about_list
from acierto._report.decide.cuts import short_threshold
from acierto._report.decide.figures import named, promised
from acierto._report.decide.plans import figure, prices_sentence
from acierto._report.deciles import decile_sentence
from acierto._report.thresholds import written

_CENT = 0.005  # a smaller lead is not printed
_TOLD = ("no_threshold_fits", "rule_may_not_hold", "no_better_than_trivial")


def conclusion(plan: Recommendation, language: Language) -> list[str]:
    """The first sentence is the recommendation; the rest support it."""
    told = told_findings(plan, language)
    if not plan.feasible:
        return [*told, _closest(plan, language), *selection_sentences(plan.selection, language)]
    recommended, *in_figures = _recommendation(plan, language)
    # Whether the rules will hold belongs in the headline.
    doubts = (one for one in plan.findings if one.code == "rule_may_not_hold")
    will_hold = [*_promise(plan, language), *(language.show(sentence_of(one)) for one in doubts)]
    return [
        " ".join([recommended, *will_hold]),
        *in_figures,
        *(sentence for sentence in told if sentence not in will_hold),
        *words.weighting(plan.model.counted, language),
        *_prices(plan, language),
        *_on_score_as_given(plan, language),
        *_against_others(plan, language),
        *_budget(plan, language),
        *_outlook(plan, language),
        *_safe_form(plan, language),
        *([decile_sentence(plan.deciles, plan.model, language)] if plan.deciles else []),
        *selection_sentences(plan.selection, language),
    ]


def told_findings(plan: Recommendation | Acceptance, language: Language) -> list[str]:
    """The findings that belong in the conclusion, and so are not repeated below it."""
    return [language.show(sentence_of(f)) for f in plan.findings if f.code in _TOLD]


def other_findings(plan: Recommendation | Acceptance) -> list[Finding]:
    return [finding for finding in plan.findings if finding.code not in _TOLD]


def advice(plan: Recommendation, language: Language) -> Iterator[str]:
    """For whoever ran it. A weight is easily mistaken for what a row is worth."""
    layout = plan.model.counted.layout
    if plan.prices and not plan.goal.ledger and layout.weight and not layout.is_sheet:
        yield language.say("decide.prices.weight", column=layout.weight)
    if plan.feasible and plan.chosen.threshold is not None and not plan.selection:
        yield language.say("decide.next.command" if language.flags else "decide.next.python")


def _threshold(plan: Recommendation, one: Plan, language: Language) -> str:
    if one.threshold is None:
        return ""
    return written(short_threshold(plan, one.threshold, one.ranked_by), language)


def _recommendation(plan: Recommendation, language: Language) -> Iterator[str]:
    chosen, name, model = plan.chosen, plan.goal.objective.name, plan.model
    counts, value = chosen.counts, chosen.values[name]
    if is_money(name):
        outcome = "earns" if value >= 0 else "loses"
    else:
        outcome = "unbounded" if chosen.is_unbounded else "scores"
    if chosen.threshold is None:
        kind = "nobody"
    else:
        kind = plan.ranked_by if counts.flagged < counts.total else "everybody"
    values = {
        "count": float(counts.flagged),
        "rows": words.amount(round(float(counts.total), 9), language),
        "label": model.positive_label,
        "threshold": _threshold(plan, chosen, language),
        "outcome": language.say(
            f"decide.recommend.{outcome}",
            metric=title(name),
            value=words.figure(name, abs(value) if is_money(name) else value, language),
        ),
    }
    if model.prevalence is None:
        yield language.say(f"decide.recommend.{kind}", **words.amounts(counts, language), **values)
        return
    people = words.round_population(model.prevalence)
    mixed = words.in_population(counts, model.prevalence)
    yield language.say(
        f"decide.mixed.{kind}", **words.amounts(mixed, language), people=people, **values
    )
    key = "decide.mixed.money" if is_money(name) else "decide.mixed.figure"
    yield language.say(key, **values, prevalence=float(100 * model.prevalence))


def _promise(plan: Recommendation, language: Language) -> Iterator[str]:
    """A rule on the value is promised nothing, even if its interval happens to meet it."""
    rules = [one.rule for one in plan.requirements if not one.may_not_hold]
    kept = [promised(rule, language) for rule in rules if rule == rule.cautious]
    if kept:
        level = words.level(plan.goal.sampling, language)
        yield language.say("decide.rules.promise", level=level, figures=language.join(kept))
    if likely := [rule.text for rule in rules if rule != rule.cautious]:
        yield language.say("decide.rules.likely", rules=likely)


def _prices(plan: Recommendation, language: Language) -> Iterator[str]:
    if not (prices := plan.prices):
        return
    yield prices_sentence(plan, language)
    scores = plan.model.scores
    if plan.ranked_by == "expected_profit":
        kind = "recalibrated" if plan.recalibration.why else "expected_profit"
        yield language.say(f"decide.prices.{kind}")
        if (factor := plan.recalibration.odds_factor) != 1:
            yield language.say("decide.prices.corrected", factor=float(f"{factor:.4g}"))
    elif "expected_profit" in plan.planners:
        yield language.say("decide.prices.rules_favour_score")
    elif not plan.goal.ledger:
        if 1 < prices.break_even < math.inf:
            yield language.say("decide.prices.never_pays", break_even=prices.break_even)
    elif not plan.goal.objective.measure.is_money:
        yield language.say("decide.prices.other_goal")
    elif scores and not (scores.are_probabilities or plan.recalibration.why):
        yield language.say("decide.prices.not_probabilities")


def _on_score_as_given(plan: Recommendation, language: Language) -> Iterator[str]:
    if plan.recalibration.why and plan.ranked_by == "score" and plan.chosen.threshold is not None:
        yield language.say("decide.as_given")


def _against_others(plan: Recommendation, language: Language) -> Iterator[str]:
    name = plan.goal.objective.name
    keys = ["by_score"] * (plan.ranked_by != "score") + ["everybody", "default"]
    rivals = {key: plan.plans[key] for key in keys if key in plan.plans}
    shown = {
        key: figure(plan, one, name, language).text
        for key, one in rivals.items()
        if one.allowed and (key, one.threshold) != ("everybody", plan.chosen.threshold)
    }
    clauses = [
        language.say(f"decide.rival.{key}", value=named(name, value, language))
        for key, value in shown.items()
        if value != "-"
    ]
    if clauses:
        yield language.say("decide.rival.sentence", clauses=language.join(clauses))
    if "by_score" in rivals and rivals["by_score"].values[name] > plan.chosen.values[name] + _CENT:
        kind = "score_leads_fit" if plan.recalibration.why else "score_leads"
        yield language.say(f"decide.rival.{kind}")


def _budget(plan: Recommendation, language: Language) -> Iterator[str]:
    free, budget, name = plan.without_budget, plan.goal.budget, plan.goal.objective.name
    if free is None or budget is None:
        return
    fits = plan.goal.affordable(free.counts)
    kind = "ample" if fits else "costs" if is_money(name) else "limits"
    yield language.say(
        f"decide.budget.{kind}",
        budget=int(budget),
        flagged=_flagged(plan, free, language),
        metric=title(name),
        value=figure(plan, free, name, language).text,
        loss=words.figure(name, free.values[name] - plan.chosen.values[name], language),
    )


def _flagged(plan: Recommendation, one: Plan, language: Language) -> str:
    mass = float(one.counts.flagged)
    return words.amount(mass if plan.model.prevalence is None else round(mass), language)


def _outlook(plan: Recommendation, language: Language) -> Iterator[str]:
    name, expected = plan.goal.objective.name, plan.expected
    if plan.chosen.is_unbounded:
        yield language.say("decide.expected.unbounded")
    elif math.isnan(expected.value):
        yield language.say("decide.expected.unknown")
    elif plan.chosen.threshold is not None:
        here = plan.chosen.values[name]
        value = words.figure(name, expected.value, language)
        is_same = value == words.figure(name, here, language)
        kind = "same" if is_same else "lower" if expected.value < here else "higher"
        yield outlook_sentence(name, expected, plan.goal.sampling, language, kind)
    if plan.near_optimal and plan.near_optimal[0] < plan.near_optimal[1]:
        low, high = (written(short_threshold(plan, one), language) for one in plan.near_optimal)
        yield language.say("decide.near_optimal", metric=title(name), low=low, high=high)


def outlook_sentence(
    name: str, expected: Estimate, sampling: Sampling, language: Language, kind: str = "same"
) -> str:
    if math.isnan(expected.value):
        return language.say("decide.expected.unknown")
    about = language.say("decide.figure.about", value=words.figure(name, expected.value, language))
    value = named(name, about, language)
    if not math.isnan(expected.low):
        level, interval = words.level(sampling, language), words.interval(name, expected, language)
        value = language.say("decide.expected.within", value=value, level=level, interval=interval)
    return language.say(f"decide.expected.{kind}", value=value)


def _safe_form(plan: Recommendation, language: Language) -> Iterator[str]:
    name = plan.goal.objective.name
    if not plan.cautious_rules:
        return
    rules, safe = [rule.text for rule in plan.cautious_rules], plan.plans.get("cautious")
    if safe is None or safe.threshold is None:
        kind = "nobody" if safe else "impossible"
        yield language.say(f"decide.rules.{kind}", rules=rules)
        return
    yield language.say(
        "decide.rules.cautious",
        scale=""
        if safe.ranked_by == plan.ranked_by
        else language.say(f"decide.rules.on_{safe.ranked_by}"),
        rules=rules,
        threshold=_threshold(plan, safe, language),
        metric=title(name),
        value=figure(plan, safe, name, language).text,
        chosen=figure(plan, plan.chosen, name, language).text,
    )


def selection_sentences(selection: SelectedRows | None, language: Language) -> Iterator[str]:
    if selection and selection.applied:
        yield from about_list(replace(selection.applied, path=selection.path), language)
    elif selection:
        yield language.say("decide.unwritten", path=selection.path)


def _closest(plan: Recommendation, language: Language) -> str:
    closest = plan.plans["closest"]
    return language.say(
        "decide.closest.nobody" if closest.threshold is None else "decide.closest.some",
        within="" if plan.goal.budget is None else language.say("decide.closest.within_budget"),
        threshold=_threshold(plan, closest, language),
        flagged=_flagged(plan, closest, language),
    )
