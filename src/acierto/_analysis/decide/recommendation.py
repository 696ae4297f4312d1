"""Choosing a threshold, and setting it beside the plans that need no model."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from acierto._analysis import findings, usual_metrics
from acierto._analysis.decide.optimism import on_new_rows
from acierto._analysis.decide.search import Goal, best_threshold, closest_threshold, least_budget
from acierto._analysis.decide.trivial_plans import about_trivial_plans
from acierto._analysis.model.scores import OneScore
from acierto._analysis.model.single_label import SingleLabel
from acierto._analysis.model.subject import Basis, Subject
from acierto._analysis.model.thresholds import (
    check_varies,
    confusion_at,
    counts_at,
    is_unbounded,
    value_of,
)
from acierto._analysis.records import Estimate, Finding
from acierto._analysis.rules import Requirement, Rule
from acierto._analysis.uncertainty.label_estimator import LabelEstimator
from acierto._errors import InputError, refusal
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
    requirements: tuple[Requirement, ...]
    allowed: bool  # by the budget and the rules
    is_unbounded: bool  # the objective is infinite, as lr_positive is with no false positives


@dataclass(frozen=True)
class SelectedRows:
    """What applying the threshold to new rows wrote."""

    path: str
    written: int
    above_threshold: int
    rows: int


@dataclass(frozen=True)
class Recommendation:
    subject: SingleLabel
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
    selection: SelectedRows | None = None

    @property
    def basis(self) -> Basis:
        return self.subject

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
    assert isinstance(subject, SingleLabel)  # as every task of two classes is
    ranking = scores.main_ranking
    sides = [(rule, rule.class_in(subject.labels) == 1 - scores.positive_index) for rule in rules]
    goal = Goal(objective, budget, sides, subject.sampling)
    priced = [find("profit", prices)] if prices else []
    asked = [objective, *(rule.metric for rule in rules), *priced]
    metrics = usual_metrics.distinct([*usual_metrics.AT_THE_THRESHOLD, *asked])

    choice = best_threshold(ranking, goal)
    no_fit = None if choice else _why_none_fits(ranking, goal)
    threshold = choice.threshold if choice else math.nan
    others = _reference_thresholds(scores, prices)
    if choice is None:
        others["closest"] = closest_threshold(ranking, goal)
    plans = {name: _plan(ranking, goal, metrics, at) for name, at in others.items()}
    if (break_even := others.get("break_even", math.nan)) >= 0:
        # The other thresholds are scores or 0.5, which are exact in the score's own precision.
        counted = _plan(ranking, goal, metrics, subject.rule.cut(break_even))
        plans["break_even"] = replace(counted, threshold=break_even)
    chosen = _plan(ranking, goal, metrics, threshold)

    estimator = _estimator(ranking, goal, threshold)
    estimates = {metric.name: estimator.estimate(metric)[0] for metric in metrics}
    tuned = estimates[objective.name]
    if chosen.is_unbounded:
        expected = Estimate(math.nan, reason="no_false_positives")
    else:
        expected = on_new_rows(ranking, goal, threshold, tuned) if choice else Estimate(math.nan)
    if prices:
        estimates["profit"] = _attainable(estimates["profit"], prices, chosen)
        expected = _attainable(expected, prices, chosen) if objective.measure.is_money else expected
    estimates |= {one.name: subject.estimate(one) for one in usual_metrics.AT_ANY_THRESHOLD}
    found = [*findings.about_input(subject, estimates)]
    found += findings.about_calibration(subject, estimates)
    if no_fit:
        found.append(no_fit)
    else:
        allowed = (name for name in ("nobody", "everybody") if plans[name].allowed)
        trivial = {name: plans[name].values[objective.name] for name in allowed}
        found += about_trivial_plans(ranking, goal, threshold, expected.value, trivial)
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
        plans.get("closest", chosen).requirements,
        findings.most_serious_first(found),
    )


def _checked_scores(subject: Subject, metrics: Sequence[Metric]) -> OneScore:
    if isinstance(subject, SingleLabel):
        subject.check_cuts_are_known()
    for metric in metrics:
        check_varies(metric)
    if subject.scores is None:
        raise refusal("errors.decide_needs_score")
    if subject.task != "binary" or not isinstance(subject.scores, OneScore):
        raise refusal("errors.decide_needs_two", labels=subject.labels)
    subject.check_positive_is_known()
    if absent := np.flatnonzero(subject.support == 0).tolist():
        raise refusal("errors.decide_needs_both", label=subject.labels[absent[0]])
    return subject.scores


def _reference_thresholds(scores: OneScore, prices: Prices | None) -> dict[str, float]:
    ranking = scores.main_ranking
    lowest = min(ranking.positives.values[0], ranking.negatives.values[0])
    thresholds = {"nobody": math.nan, "everybody": float(lowest)}
    if scores.are_probabilities:
        thresholds["default"] = DEFAULT_THRESHOLD
        if prices:
            thresholds["break_even"] = even if (even := prices.break_even) < math.inf else math.nan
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
    counts, confusion = counts_at(ranking, at), confusion_at(ranking, at)
    ruled = zip(goal.rules, goal.rule_values(counts, confusion), strict=True)
    requirements = tuple(Requirement(rule, float(value[0])) for (rule, _), value in ruled)
    return Plan(
        None if math.isnan(threshold) else threshold,
        counts.of(0),
        {metric.name: float(value_of(metric, counts)[0]) for metric in metrics},
        requirements,
        bool(goal.affordable(counts)[0]) and all(one.passed for one in requirements),
        bool(is_unbounded(goal.objective, counts)[0]),
    )


def _attainable(profit: Estimate, prices: Prices, plan: Plan) -> Estimate:
    """Keep the interval to what can happen: a plan with no costs cannot lose, and so on."""
    flags = plan.threshold is not None
    least = -math.inf if prices.miss_cost or (flags and prices.cost) else 0.0
    most = math.inf if flags and prices.gain > prices.cost else 0.0
    value, low, high = np.clip([profit.value, profit.low, profit.high], least, most).tolist()
    return replace(profit, value=value, low=low, high=high)


def _why_none_fits(ranking: Ranking, goal: Goal) -> Finding:
    """Blame the rules, or else the budget. If both can be met, the objective has no value."""
    rules, needed = [rule.text for rule, _ in goal.rules], least_budget(ranking, goal)
    if needed is None:
        return findings.warning("no_threshold_fits", kind="rules", rules=rules)
    if goal.budget is not None and needed > goal.budget:
        budgets = {"budget": int(goal.budget), "needed": needed}
        return findings.warning("no_threshold_fits", kind="budget", rules=rules, **budgets)
    raise _objective_undefined(ranking, goal, rules)


def _objective_undefined(ranking: Ranking, goal: Goal, rules: Sequence[str]) -> InputError:
    """Say whether the objective would have a value without the budget, or without the rules."""
    name = goal.objective.name
    if best_threshold(ranking, replace(goal, budget=None)):
        key = "decide.errors.undefined_under_budget" if rules else "errors.objective_undefined"
        return refusal(key, name=name, rules=rules)
    if best_threshold(ranking, replace(goal, budget=None, rules=())):
        return refusal("decide.errors.undefined_under_rules", name=name, rules=rules)
    return refusal("decide.errors.always_undefined", name=name)
