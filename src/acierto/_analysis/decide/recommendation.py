"""Choosing a threshold, and setting it beside the plans that need no model."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from acierto._analysis import findings, usual_metrics
from acierto._analysis.apply.application import Application
from acierto._analysis.decide.forecast import luck_at_prevalence, on_as_many_rows
from acierto._analysis.decide.ledger import Ledger
from acierto._analysis.decide.optimism import without_optimism
from acierto._analysis.decide.outcomes import Outcomes
from acierto._analysis.decide.plans import Order, Plan, Planner, preferred, why_none_fits
from acierto._analysis.decide.recalibration import (
    Recalibration,
    moved_by,
    optimism_of_fit,
    recalibration_of,
)
from acierto._analysis.decide.row_prices import (
    known_afterwards,
    ledger_of,
    price_columns,
)
from acierto._analysis.decide.search import Goal, best_threshold, closest_threshold
from acierto._analysis.decide.trivial_plans import about_trivial_plans
from acierto._analysis.deciles import Deciles
from acierto._analysis.model.base import Model
from acierto._analysis.model.scores import OneScore
from acierto._analysis.model.single_label import SingleLabel
from acierto._analysis.model.thresholds import check_varies, rescaled
from acierto._analysis.records import Estimate, Finding, changed
from acierto._analysis.rules import Requirement, Rule
from acierto._errors import refusal
from acierto._measures.catalogue import find
from acierto._measures.counts import Counts
from acierto._measures.labels import Prices
from acierto._measures.metric import Metric
from acierto._policy.prices import RowPrices, with_fixed
from acierto._tally.counted import DEFAULT_THRESHOLD
from acierto._tally.ranking import Ranking
from acierto._types import Floats, Ints


@dataclass(frozen=True)
class SelectedRows:
    """What applying the decision to new rows wrote."""

    path: str
    applied: Application | None = None  # None if no threshold met the rules

    @property
    def written(self) -> int:
        return self.applied.whole.selected if self.applied else 0

    @property
    def highest_below(self) -> float:
        return self.applied.highest_below if self.applied else -math.inf


@dataclass(frozen=True)
class Recommendation:
    model: SingleLabel
    planners: Mapping[Order, Planner]  # each order that was considered
    recalibration: Recalibration  # turns scores into the chances behind an expected profit
    prices: Prices | None  # those that are the same for every row
    feasible: bool
    chosen: Plan  # flags nobody if no threshold is feasible
    metrics: Mapping[str, Estimate]
    expected: Estimate
    near_optimal: tuple[float, float] | None
    plans: Mapping[str, Plan]
    without_budget: Plan | None  # the best plan if the budget were lifted
    requirements: tuple[Requirement, ...]  # of the chosen plan, or else of the closest
    cautious_rules: tuple[Rule, ...]  # those of the plan "cautious", if a rule may not hold
    findings: tuple[Finding, ...]
    deciles: Deciles | None = None
    selection: SelectedRows | None = None

    @property
    def planner(self) -> Planner:
        return self.planners[self.ranked_by]

    @property
    def ranking(self) -> Ranking:
        return self.planner.ranking

    @property
    def goal(self) -> Goal:
        return self.planner.goal

    @property
    def ranked_by(self) -> Order:
        return self.chosen.ranked_by

    def estimate(self, name: str) -> Estimate:
        """Any metric, at the chosen threshold."""
        metric = find(name, self.prices)
        if metric.name in self.metrics:
            return self.metrics[metric.name]
        if metric.measure.family.needs_scores or metric.average == "samples":
            self.model.check(metric)
            return self.model.estimate(metric)
        return self.planner.estimates(self.chosen, [metric])[metric.name]

    def real_counts(self, plan: Plan) -> Counts:
        """Those of the rows given, whatever prevalence was stated."""
        if (model := self.model).prevalence is None:
            return plan.counts
        growth = model.as_given.support / model.support
        return rescaled(plan.counts, growth, model.positive_index or 0).map(lambda c: c.round(9))


def recommend(
    model: Model,
    objective: Metric,
    prices: Prices | None,
    budget: float | None,
    rules: Sequence[Rule],
    calibrate: bool | None = None,
) -> Recommendation:
    scores = _checked_scores(model, [objective, *(rule.metric for rule in rules)])
    assert isinstance(model, SingleLabel)  # as every task of two classes is
    rules = [rule.promised for rule in rules]
    sides = [(rule, rule.class_in(model.labels) == 1 - scores.positive_index) for rule in rules]
    priced = [find("profit", prices)] if prices else []
    asked = [objective, *(rule.metric for rule in rules), *priced]
    metrics = usual_metrics.distinct([*usual_metrics.AT_THE_THRESHOLD, *asked])
    goal = Goal(objective, budget, sides, model.sampling)
    recalibration = recalibration_of(model, calibrate) if prices or calibrate else Recalibration()
    if prices and price_columns(model.counted.layout):
        planners, found = _with_row_prices(model, goal, metrics, prices, recalibration)
    else:
        planners, found = [Planner.of(scores.main_ranking, goal, metrics)], []
    planner = preferred(*planners)
    ranking, goal = planner.ranking, planner.goal

    choice = best_threshold(ranking, goal)
    chosen = planner.at(choice.threshold if choice else math.nan)
    plans = _other_plans(model, scores, prices, *planners)
    if choice is None:
        found.append(why_none_fits(ranking, goal))
        plans["closest"] = planner.at(closest_threshold(ranking, goal))
    requirements = planner.requirements(plans.get("closest", chosen), model.pilot)

    estimates = planner.estimates(chosen, metrics)
    expected = Estimate(math.nan, reason="no_false_positives" if chosen.is_unbounded else None)
    if choice and not chosen.is_unbounded:
        tuned = estimates[objective.name]
        long_run = without_optimism(ranking, goal, chosen.cut, tuned)
        long_run = moved_by(long_run, -_gained_by_fit(planners[0], recalibration, chosen))
        long_run = _as_promised(long_run, goal)
        estimates[objective.name] = replace(long_run, value=tuned.value)
        luck = _luck_of_profit(model, planner, prices, chosen.cut)
        expected = on_as_many_rows(long_run, objective.measure.range, luck)
    if prices:
        estimates["profit"] = _attainable(estimates["profit"], prices, goal, chosen)
        if objective.measure.is_money:
            expected = _attainable(expected, prices, goal, chosen)
    estimates |= {one.name: model.estimate(one) for one in usual_metrics.AT_ANY_THRESHOLD}
    found += recalibration.told(findings.about(findings.Case(model, estimates)))
    if choice:
        found += about_trivial_plans(planner, chosen, expected.value, plans)

    cautious_rules: tuple[Rule, ...] = ()
    doubtful = [one.rule.text for one in requirements if one.may_not_hold]
    if doubtful and chosen.threshold is not None:  # flagging nobody does the same on any rows
        found.append(findings.finding("rule_may_not_hold", rules=doubtful))
        cautious_rules = tuple(rule.cautious for rule in rules)
        if plan := preferred(*(one.with_cautious_rules() for one in planners)).best():
            plans["cautious"] = plan
    has_budget = choice and budget is not None
    return Recommendation(
        model,
        {one.ranked_by: one for one in planners},
        recalibration,
        prices,
        choice is not None,
        chosen,
        estimates,
        expected,
        choice.near if choice else None,
        plans,
        preferred(*(one.without_budget() for one in planners)).best() if has_budget else None,
        requirements,
        cautious_rules,
        findings.most_serious_first(found),
    )


def _as_promised(objective: Estimate, goal: Goal) -> Estimate:
    """A promise about the objective has already allowed for the tuning, so its bound stands."""
    least, most = -math.inf, math.inf
    for rule, of_negatives in goal.rules:
        if rule == rule.cautious and rule.metric.name == goal.objective.name and not of_negatives:
            if rule.at_least:
                least = max(least, rule.bound)
            else:
                most = min(most, rule.bound)
    return changed(objective, lambda figures: figures.clip(least, most))


def _gained_by_fit(by_score: Planner, recalibration: Recalibration, chosen: Plan) -> float:
    """A fit to these rows flatters their profit only where it decides which are flagged."""
    ledger, fit = by_score.goal.ledger, recalibration.why and recalibration.calibration
    if not (ledger and fit) or chosen.ranked_by == "score" or chosen.threshold is None:
        return 0.0

    def merit(probabilities: Floats, places: Ints) -> Floats:
        # Each row is charged the threshold, so that a fit gains nothing just by flagging more.
        prices = RowPrices(*(price[places] for price in ledger.prices))
        is_flagged = prices.expected_profit(probabilities) >= chosen.cut
        return np.asarray(is_flagged * (ledger.if_flagged[places] - chosen.cut))

    return optimism_of_fit(fit, Outcomes.of_rows(ledger.rows), merit, by_score.goal.sampling)


def _luck_of_profit(
    model: SingleLabel, planner: Planner, prices: Prices | None, threshold: float
) -> float:
    ranking, goal = planner.ranking, planner.goal
    if model.prevalence is None or not (prices and goal.objective.measure.is_money):
        return 0.0
    entries = sum(len(run.values) for run in ranking)
    ledger = goal.ledger or Ledger(ranking, with_fixed({}, prices, entries))
    return luck_at_prevalence(model, ledger, threshold)


def _with_row_prices(
    model: SingleLabel,
    goal: Goal,
    metrics: Sequence[Metric],
    prices: Prices,
    recalibration: Recalibration,
) -> tuple[list[Planner], list[Finding]]:
    """The orders to consider, and what is wrong with the prices."""
    ledger = ledger_of(model, prices)
    by_score = Planner.of(ledger.ranking, goal.on(ledger), metrics)
    has_chances = recalibration.why or (model.scores and model.scores.are_probabilities)
    if not (goal.objective.measure.is_money and has_chances):
        return [by_score], []
    if revealing := list(known_afterwards(ledger, model.counted.layout)):
        return [by_score], revealing
    chances = recalibration.probability(ledger.rows.scores)
    ledger = ledger.ranked_by(ledger.prices.expected_profit(chances))
    by_profit = Planner.of(ledger.ranking, goal.on(ledger), metrics, "expected_profit")
    return [by_score, by_profit], []


def _checked_scores(model: Model, metrics: Sequence[Metric]) -> OneScore:
    model.check_cuts_are_known()
    for metric in metrics:
        check_varies(metric)
    if metrics[0].measure.better == "neither":
        raise refusal("decide.errors.no_direction", name=metrics[0].name)
    if model.scores is None:
        raise refusal("errors.decide_needs_score")
    if model.kind != "binary" or not isinstance(model.scores, OneScore):
        raise refusal("errors.decide_needs_two", labels=model.labels)
    model.check_positive_is_known()
    if absent := np.flatnonzero(model.support == 0).tolist():
        raise refusal("errors.decide_needs_both", label=model.labels[absent[0]])
    return model.scores


def _other_plans(
    model: SingleLabel,
    scores: OneScore,
    prices: Prices | None,
    by_score: Planner,
    by_profit: Planner | None = None,
) -> dict[str, Plan]:
    has_ledger = by_score.goal.ledger is not None
    thresholds = _reference_thresholds(scores, None if has_ledger else prices)
    plans = {name: by_score.at(threshold) for name, threshold in thresholds.items()}
    if (break_even := thresholds.get("break_even", math.nan)) >= 0:
        # The other thresholds are scores or 0.5, which are exact in the score's own precision.
        counted = by_score.at(model.rule.cut(break_even))
        plans["break_even"] = replace(counted, threshold=break_even)
    if by_profit:
        plans["break_even"] = by_profit.at(0.0)
    if has_ledger and (best := by_score.best()):
        plans["by_score"] = best
    return plans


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


def _attainable(profit: Estimate, prices: Prices, goal: Goal, plan: Plan) -> Estimate:
    """Keep the interval to what can happen: no row earns more than its gain less its cost."""
    gain, cost, miss_cost = goal.ledger.prices if goal.ledger else vars(prices).values()
    rows = 0.0 if plan.threshold is None else float(plan.counts.total)
    rows = rows if goal.budget is None else min(rows, goal.budget)
    # At worst, twice as many rows are flagged as here, and none of them pays.
    wasted = min(rows, 2 * float(plan.counts.flagged))
    least = -wasted * np.max(cost) - float(plan.counts.total) * np.max(miss_cost)
    most = rows * max(0.0, np.max(gain - cost))
    return changed(profit, lambda amounts: amounts.clip(least, most) + 0.0)  # never -0
