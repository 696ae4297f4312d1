"""Finding the best threshold under a budget and rules."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from acierto._analysis.decide.ledger import Ledger
from acierto._analysis.model.thresholds import (
    confusion_at,
    counts_at,
    counts_from,
    is_unbounded,
    value_of,
)
from acierto._analysis.records import Estimate, Estimates
from acierto._analysis.rules import Rule
from acierto._analysis.uncertainty.design import Design
from acierto._measures.counts import Counts
from acierto._measures.metric import Metric
from acierto._tally.ranking import Ranking, Steps
from acierto._types import Array, Floats, Mask

_NEAR = 0.01
_ROUNDING = 1e-13  # objectives closer than this, relative to the best, are equal


class Trials(NamedTuple):
    """Where a rule is about an interval, the only thresholds to choose from."""

    thresholds: Floats  # from flagging nobody down
    counts: Counts
    estimates: Sequence[Estimates]  # for each rule
    is_luck: Sequence[Mask]  # for each rule, where its limit meets it but cannot be trusted


@dataclass(frozen=True)
class Goal:
    objective: Metric
    budget: float | None
    rules: Sequence[tuple[Rule, bool]]  # each with whether it is about the negative class
    sampling: Design
    ledger: Ledger | None = None  # if prices differ from row to row
    trials: Trials | None = None

    def priced_by(self, profit: Metric) -> "Goal":
        """With this in place of the profit, in the objective and in the rules."""

        def own(metric: Metric) -> Metric:
            return profit if metric.measure.is_money else metric

        rules = [(replace(rule, metric=own(rule.metric)), side) for rule, side in self.rules]
        return replace(self, objective=own(self.objective), rules=rules)

    def on(self, ledger: Ledger) -> "Goal":
        return replace(self.priced_by(ledger.profit), ledger=ledger)

    def with_only_rule(self, place: int) -> "Goal":
        """With no budget either."""
        own, trials = slice(place, place + 1), self.trials
        trials = trials and trials._replace(
            estimates=trials.estimates[own], is_luck=trials.is_luck[own]
        )
        return replace(self, budget=None, rules=self.rules[own], trials=trials)

    def priced(self, metric: Metric) -> Metric:
        return self.ledger.profit if self.ledger and metric.measure.is_money else metric

    def estimator(
        self, ranking: Ranking, threshold: float, of_negatives: bool = False
    ) -> Callable[[Metric], Estimate]:
        confusion = confusion_at(ranking, np.array([threshold]))
        of_labels = self.sampling.labels(confusion, 1 - of_negatives)

        def estimate(metric: Metric) -> Estimate:
            if self.ledger and metric.measure.is_money:
                return self.ledger.estimate(threshold, self.sampling)
            return of_labels.estimate(metric)[0]

        return estimate

    @property
    def sign(self) -> int:
        return 1 if self.objective.measure.better == "higher" else -1

    def affordable(self, counts: Counts) -> Mask:
        return counts.flagged <= (np.inf if self.budget is None else self.budget * (1 + _ROUNDING))

    def rule_values(self, counts: Counts) -> list[Floats]:
        """With trials, `counts` are at their thresholds: of the same rows, or of half of them."""
        values = []
        for at, (rule, of_negatives) in enumerate(self.rules):
            own = Counts(*counts[::-1]) if of_negatives else counts
            value = np.where(is_unbounded(rule.metric, own), np.inf, value_of(rule.metric, own))
            if rule.part != "value":
                assert self.trials
                tried = self.trials.estimates[at]
                value += getattr(tried, rule.part) - tried.value
            values.append(value)
        return values

    def meets_rules(self, counts: Counts) -> Mask:
        meets = np.ones(np.shape(counts.tp), bool)
        for (rule, _), values in zip(self.rules, self.rule_values(counts), strict=True):
            meets &= rule.holds(values)
        return meets & ~np.any(self.trials.is_luck, axis=0) if self.trials else meets

    def allows(self, counts: Counts) -> Mask:
        meets = self.meets_rules(counts)
        return meets if self.budget is None else meets & self.affordable(counts)

    def allows_at(self, ranking: Ranking, thresholds: Floats) -> Mask:
        """A threshold that was not tried meets the rules if both of its neighbours do."""
        counts = counts_at(ranking, thresholds)
        if not self.trials:
            return self.allows(counts)
        tried = self.trials.counts
        meets = np.interp(counts.flagged, tried.flagged, self.meets_rules(tried)) == 1
        return np.asarray(meets & self.affordable(counts))

    def merit(self, counts: Counts) -> Floats:
        """The objective, higher being better; minus infinity where a plan is not allowed."""
        merit = value_of(self.objective, counts) * self.sign
        merit[np.isnan(merit) | ~self.allows(counts)] = -np.inf
        return merit


class Choice(NamedTuple):
    threshold: float  # NaN for flagging nobody
    near: tuple[float, float] | None  # the lowest and highest thresholds within 1% of the best


def best_threshold(ranking: Ranking, goal: Goal) -> Choice | None:
    """None if no threshold is allowed, or the objective has no value at any that is."""
    if (unbounded := _best_unbounded(ranking, goal)) is not None:
        return Choice(unbounded, None)

    def contenders(steps: Steps) -> Floats:
        """Thin a stretch of the curve to the plans that could be the best, or an end of `near`.

        A plan with a better one on each side can be neither, whatever the other stretches hold.
        """
        thresholds, counts = _plans(ranking, steps)
        merit = goal.merit(counts)
        near = np.flatnonzero(merit >= _near_floor(merit.max(initial=-np.inf)))
        near = near[merit[near] > -np.inf]
        merit = merit[near]
        rising = merit >= np.maximum.accumulate(merit)
        falling = merit >= np.maximum.accumulate(merit[::-1])[::-1]
        return np.array([thresholds[near[rising | falling]], merit[rising | falling]])

    thresholds, merit = np.concatenate(_map_steps(ranking, goal, contenders), axis=1)
    if not len(merit):
        return None
    near = thresholds[(merit >= _near_floor(merit.max())) & ~np.isnan(thresholds)]
    span = (float(near.min()), float(near.max())) if len(near) else None
    return Choice(float(thresholds[first_best(merit)]), span)


def closest_threshold(ranking: Ranking, goal: Goal) -> float:
    """The affordable plan whose worst shortfall on the rules is least."""

    def worst_shortfall(counts: Counts) -> Floats:
        values = goal.rule_values(counts)
        gaps = [
            rule.shortfall(value) / max(1, abs(rule.bound))
            for (rule, _), value in zip(goal.rules, values, strict=True)
        ]
        return np.where(goal.affordable(counts), np.max([0 * counts.tp, *gaps], axis=0), np.inf)

    threshold, gap = _least(ranking, goal, worst_shortfall)
    return threshold if gap < math.inf else math.nan


def least_budget(ranking: Ranking, goal: Goal) -> int | None:
    """The smallest budget within which a plan meets the rules; None if no plan meets them."""

    def flagged(counts: Counts) -> Floats:
        return np.where(goal.meets_rules(counts), counts.flagged, np.inf)

    _, fewest = _least(ranking, goal, flagged)
    return math.ceil(fewest / (1 + _ROUNDING)) if fewest < math.inf else None


def _best_unbounded(ranking: Ranking, goal: Goal) -> float | None:
    """Among the plans whose objective is infinite, if any, the one with the fewest errors."""
    if goal.objective.measure.range != (0, math.inf):
        return None

    def errors(counts: Counts) -> Floats:
        competes = is_unbounded(goal.objective, counts) & goal.allows(counts)
        return np.where(competes, counts.fp + counts.fn, np.inf)

    threshold, fewest = _least(ranking, goal, errors)
    return threshold if fewest < math.inf else None


def _least(ranking: Ranking, goal: Goal, cost: Callable[[Counts], Floats]) -> tuple[float, float]:
    """The highest threshold at which `cost` is least, and that cost."""

    def of_stretch(steps: Steps) -> Floats:
        thresholds, counts = _plans(ranking, steps)
        if not len(thresholds):
            return np.array([np.nan, np.inf])
        costs = cost(counts)
        return np.array([thresholds[costs.argmin()], costs.min()])

    thresholds, costs = np.array(_map_steps(ranking, goal, of_stretch)).T
    return float(thresholds[costs.argmin()]), float(costs.min())


def _map_steps(ranking: Ranking, goal: Goal, work: Callable[[Steps], Array]) -> list[Array]:
    if trials := goal.trials:
        return [work(Steps(trials.thresholds, *trials.counts[:2]))]
    return ranking.map_steps(work)


def first_best(merit: Floats) -> int:
    """Thresholds descend, so the first of equal plans has the highest."""
    best = merit.max()
    return int((merit >= best - _ROUNDING * max(1, abs(best))).argmax())


def _near_floor(best: float) -> float:
    return best - _NEAR * abs(best) - _ROUNDING


def _plans(ranking: Ranking, steps: Steps) -> tuple[Floats, Counts]:
    # A stretch starts where the one before ended. Only at the very top is that "flag nobody".
    first = 1 if steps.tp[0] or steps.fp[0] else 0
    return steps.thresholds[first:], counts_from(ranking, steps.tp[first:], steps.fp[first:])
