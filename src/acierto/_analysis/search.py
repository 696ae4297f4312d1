"""Finding the best threshold under a budget and rules."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from acierto._analysis.confusion import Confusion
from acierto._analysis.label_estimator import LabelEstimator
from acierto._analysis.records import Sampling
from acierto._analysis.rules import Rule
from acierto._analysis.thresholds import confusion_at, counts_from, value_of
from acierto._measures.counts import Counts
from acierto._measures.metric import Metric
from acierto._tally.ranking import Ranking, Steps
from acierto._types import Floats, Mask

_NEAR = 0.01
_ROUNDING = 1e-13  # objectives closer than this, relative to the best, are equal


@dataclass(frozen=True)
class Goal:
    objective: Metric
    budget: float | None
    rules: Sequence[tuple[Rule, bool]]  # each with whether it is about the negative class
    sampling: Sampling

    @property
    def sign(self) -> int:
        return 1 if self.objective.measure.better == "higher" else -1

    @property
    def needs_intervals(self) -> bool:
        return any(rule.part != "value" for rule, _ in self.rules)

    def affordable(self, counts: Counts) -> Mask:
        return counts.flagged <= (np.inf if self.budget is None else self.budget * (1 + _ROUNDING))

    def rule_values(self, counts: Counts, confusion: Confusion | None) -> list[Floats]:
        values = []
        for rule, of_negatives in self.rules:
            if rule.part == "value" or confusion is None:
                values.append(
                    value_of(rule.metric, Counts(*counts[::-1]) if of_negatives else counts)
                )
            else:
                estimator = LabelEstimator(confusion, 1 - of_negatives, self.sampling)
                values.append(getattr(estimator.estimate(rule.metric), rule.part))
        return values

    def merit(self, counts: Counts, confusion: Confusion | None) -> Floats:
        """The objective, higher being better; minus infinity where a plan is not allowed."""
        merit = value_of(self.objective, counts) * self.sign
        allowed = ~np.isnan(merit)
        if self.budget is not None:
            allowed &= self.affordable(counts)
        for (rule, _), values in zip(self.rules, self.rule_values(counts, confusion), strict=True):
            allowed &= rule.holds(values)
        merit[~allowed] = -np.inf
        return merit


class Choice(NamedTuple):
    threshold: float  # NaN for flagging nobody
    near: tuple[float, float] | None  # the lowest and highest thresholds within 1% of the best


def best_threshold(ranking: Ranking, goal: Goal) -> Choice | None:
    """None if no threshold is allowed."""

    def contenders(steps: Steps) -> Floats:
        """The plans of a stretch that may be first or last to come near the best of all."""
        thresholds, counts, confusion = _plans(ranking, steps, goal)
        merit = goal.merit(counts, confusion)
        near = np.flatnonzero(merit >= _near_floor(merit.max(initial=-np.inf)))
        near = near[merit[near] > -np.inf]
        merit = merit[near]
        rising = merit >= np.maximum.accumulate(merit)
        falling = merit >= np.maximum.accumulate(merit[::-1])[::-1]
        return np.array([thresholds[near[rising | falling]], merit[rising | falling]])

    thresholds, merit = np.concatenate(ranking.map_steps(contenders), axis=1)
    if not len(merit):
        return None
    near = thresholds[(merit >= _near_floor(merit.max())) & ~np.isnan(thresholds)]
    span = (float(near.min()), float(near.max())) if len(near) else None
    return Choice(float(thresholds[first_best(merit)]), span)


def closest_threshold(ranking: Ranking, goal: Goal) -> float:
    """The affordable plan whose worst shortfall on the rules is least."""

    def closest(steps: Steps) -> Floats:
        thresholds, counts, confusion = _plans(ranking, steps, goal)
        if not len(thresholds):
            return np.array([np.nan, np.inf])
        values = goal.rule_values(counts, confusion)
        gaps = [
            rule.shortfall(value) / max(1, abs(rule.bound))
            for (rule, _), value in zip(goal.rules, values, strict=True)
        ]
        worst = np.where(goal.affordable(counts), np.max([0 * counts.tp, *gaps], axis=0), np.inf)
        return np.array([thresholds[worst.argmin()], worst.min()])

    thresholds, gaps = np.array(ranking.map_steps(closest)).T
    return float(thresholds[gaps.argmin()]) if gaps.min() < np.inf else np.nan


def first_best(merit: Floats) -> int:
    """Thresholds descend, so the first of equal plans has the highest."""
    best = merit.max()
    return int((merit >= best - _ROUNDING * max(1, abs(best))).argmax())


def _near_floor(best: float) -> float:
    return best - _NEAR * abs(best) - _ROUNDING


def _plans(ranking: Ranking, steps: Steps, goal: Goal) -> tuple[Floats, Counts, Confusion | None]:
    # A stretch starts where the one before ended. Only at the very top is that "flag nobody".
    first = 1 if steps.tp[0] or steps.fp[0] else 0
    thresholds = steps.thresholds[first:]
    confusion = (
        confusion_at(ranking, thresholds) if goal.needs_intervals and len(thresholds) else None
    )
    return thresholds, counts_from(ranking, steps.tp[first:], steps.fp[first:]), confusion
