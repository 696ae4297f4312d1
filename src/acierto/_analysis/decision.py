"""Choosing a threshold, and setting it beside the plans that need no model."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from acierto._analysis import findings
from acierto._analysis.assessment import OF_TWO_CLASSES, refuse_to_assume
from acierto._analysis.label_estimator import LabelEstimator
from acierto._analysis.optimism import on_new_rows
from acierto._analysis.records import Estimate, Finding
from acierto._analysis.rules import Requirement, Rule
from acierto._analysis.scoring import OneScore
from acierto._analysis.search import Goal, best_threshold, closest_threshold
from acierto._analysis.subject import Subject
from acierto._analysis.thresholds import check_varies, confusion_at, counts_at, value_of
from acierto._errors import refusal
from acierto._measures.catalogue import find
from acierto._measures.counts import Counts
from acierto._measures.labels import Prices
from acierto._measures.metric import Metric
from acierto._tally.counted import DEFAULT_THRESHOLD
from acierto._tally.ranking import Ranking


@dataclass(frozen=True)
class Plan:
    threshold: float | None  # None flags nobody
    counts: Counts
    values: Mapping[str, float]
    allowed: bool  # by the budget and the rules


@dataclass(frozen=True)
class Selection:
    """What applying the threshold to new rows wrote."""

    path: str
    written: int
    above_threshold: int
    rows: int


@dataclass(frozen=True)
class Recommendation:
    subject: Subject
    ranking: Ranking
    goal: Goal
    prices: Prices | None
    feasible: bool
    chosen: Plan  # flags nobody if no threshold is feasible
    metrics: Mapping[str, Estimate]
    expected: Estimate
    near_optimal: tuple[float, float] | None
    plans: Mapping[str, Plan]
    requirements: tuple[Requirement, ...]  # of the chosen plan, or else of the closest
    findings: tuple[Finding, ...]
    selection: Selection | None = None

    def estimate(self, name: str) -> Estimate:
        """Any metric, at the chosen threshold."""
        metric = find(name, self.prices)
        if metric.measure.family.needs_scores or metric.average == "samples":
            self.subject.check(metric)
            return self.subject.estimate(metric)
        threshold = math.nan if self.chosen.threshold is None else self.chosen.threshold
        return _estimator(self.ranking, self.goal, threshold).estimate(metric)[0]


def recommend(
    subject: Subject,
    objective: Metric,
    prices: Prices | None,
    budget: float | None,
    rules: Sequence[Rule],
) -> Recommendation:
    scores = _checked_scores(subject, [objective, *(rule.metric for rule in rules)])
    ranking = scores.calibration
    sides = [(rule, rule.class_in(subject.labels) == 1 - scores.positive) for rule in rules]
    goal = Goal(objective, budget, sides, subject.sampling)
    priced = [find("profit", prices)] if prices else []
    wanted = [*map(find, OF_TWO_CLASSES), objective, *(rule.metric for rule in rules), *priced]
    metrics = list({metric.name: metric for metric in wanted}.values())

    choice = best_threshold(ranking, goal)
    if choice is None and not rules:
        raise refusal("errors.objective_undefined", name=objective.name)
    threshold = choice.threshold if choice else math.nan
    others = _reference_thresholds(scores, prices)
    if choice is None:
        others["closest"] = closest_threshold(ranking, goal)
    plans = {name: _plan(ranking, goal, metrics, at) for name, at in others.items()}
    chosen = _plan(ranking, goal, metrics, threshold)

    estimator = _estimator(ranking, goal, threshold)
    estimates = {metric.name: estimator.estimate(metric)[0] for metric in metrics}
    tuned = estimates[objective.name]
    expected = on_new_rows(ranking, goal, threshold, tuned) if choice else Estimate(math.nan)
    if prices:
        estimates["profit"] = _attainable(estimates["profit"], prices, chosen)
        expected = _attainable(expected, prices, chosen) if objective.name == "profit" else expected
    estimates |= {name: subject.estimate(find(name)) for name in ("roc_auc", "calibration_error")}
    found = [*findings.about_input(subject), *findings.about_scores(subject, estimates)]
    found += _about_plans(goal, chosen, plans, expected) if choice else [_no_fit(rules)]
    return Recommendation(
        subject,
        ranking,
        goal,
        prices,
        choice is not None,
        chosen,
        estimates,
        expected,
        choice.near if choice else None,
        plans,
        _requirements(ranking, goal, others.get("closest", threshold)),
        findings.most_serious_first(found),
    )


def _checked_scores(subject: Subject, metrics: Sequence[Metric]) -> OneScore:
    for metric in metrics:
        check_varies(metric)
    if subject.scores is None:
        raise refusal("errors.decide_needs_score")
    if subject.task != "binary" or not isinstance(subject.scores, OneScore):
        raise refusal("errors.decide_needs_two", labels=subject.labels)
    refuse_to_assume(subject)
    ranking = subject.scores.calibration
    if not (ranking.positives.total and ranking.negatives.total):
        absent = subject.scores.positive if ranking.negatives.total else 1 - subject.scores.positive
        raise refusal("errors.decide_needs_both", label=subject.labels[absent])
    return subject.scores


def _reference_thresholds(scores: OneScore, prices: Prices | None) -> dict[str, float]:
    ranking = scores.calibration
    lowest = min(ranking.positives.values[0], ranking.negatives.values[0])
    thresholds = {"nobody": math.nan, "everybody": float(lowest)}
    if scores.are_probabilities:
        thresholds["default"] = DEFAULT_THRESHOLD
        if prices:
            thresholds["break_even"] = (
                prices.break_even if prices.break_even < math.inf else math.nan
            )
    grid = scores.table.grid
    if grid and grid.dropped_bits:  # within a bin, the counts at a threshold are not known
        values = np.union1d(ranking.positives.values, ranking.negatives.values)
        for name in thresholds.keys() - {"nobody"}:
            if thresholds[name] != grid.threshold:
                place = values.searchsorted(thresholds[name])
                thresholds[name] = float(np.append(values, np.nan)[place])
    return thresholds


def _estimator(ranking: Ranking, goal: Goal, threshold: float) -> LabelEstimator:
    return LabelEstimator(confusion_at(ranking, np.array([threshold])), 1, goal.sampling)


def _plan(ranking: Ranking, goal: Goal, metrics: Sequence[Metric], threshold: float) -> Plan:
    at = np.array([threshold])
    counts = counts_at(ranking, at)
    allowed = all(requirement.passed for requirement in _requirements(ranking, goal, threshold))
    return Plan(
        None if math.isnan(threshold) else threshold,
        counts.of(0),
        {metric.name: float(value_of(metric, counts)[0]) for metric in metrics},
        allowed and bool(goal.affordable(counts)[0]),
    )


def _attainable(profit: Estimate, prices: Prices, plan: Plan) -> Estimate:
    """No loss where nothing costs, and no gain where nothing pays."""
    flags = plan.threshold is not None
    least = -math.inf if prices.miss_cost or (flags and prices.cost) else 0.0
    most = math.inf if flags and prices.gain > prices.cost else 0.0
    value, low, high = np.clip([profit.value, profit.low, profit.high], least, most).tolist()
    return replace(profit, value=value, low=low, high=high)


def _requirements(ranking: Ranking, goal: Goal, threshold: float) -> tuple[Requirement, ...]:
    at = np.array([threshold])
    values = goal.rule_values(counts_at(ranking, at), confusion_at(ranking, at))
    return tuple(
        Requirement(rule, float(value[0]), bool(rule.holds(value)[0]))
        for (rule, _), value in zip(goal.rules, values, strict=True)
    )


def _no_fit(rules: Sequence[Rule]) -> Finding:
    return findings.warning("no_threshold_fits", rules=[rule.text for rule in rules])


def _about_plans(
    goal: Goal, chosen: Plan, plans: Mapping[str, Plan], expected: Estimate
) -> Iterator[Finding]:
    """Whether the model, on new rows, would do any better than flagging nobody or everybody."""
    name = goal.objective.name
    trivial = {
        plan: goal.sign * plans[plan].values[name]
        for plan in ("nobody", "everybody")
        if plans[plan].allowed and not math.isnan(plans[plan].values[name])
    }
    if not trivial:
        return
    best = max(trivial, key=trivial.__getitem__)
    own = chosen.values[name] if math.isnan(expected.value) else expected.value
    if goal.sign * own <= trivial[best] + 1e-12 * abs(trivial[best]):
        yield findings.warning(
            "no_better_than_trivial", kind=best, metric=name, value=plans[best].values[name]
        )
