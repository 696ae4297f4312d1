"""What a threshold does on the rows given, and the best one for a goal."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from acierto._analysis.decide.search import Goal, best_threshold
from acierto._analysis.model.thresholds import confusion_at, counts_at, is_unbounded, value_of
from acierto._analysis.records import Estimate
from acierto._analysis.rules import Requirement
from acierto._measures.counts import Counts
from acierto._measures.metric import Metric
from acierto._tally.ranking import Ranking


@dataclass(frozen=True)
class Plan:
    threshold: float | None  # None flags nobody
    counts: Counts
    values: Mapping[str, float]
    allowed: bool  # by the budget and the rules
    is_unbounded: bool  # the objective is infinite, as lr_positive is with no false positives

    @property
    def cut(self) -> float:
        return math.nan if self.threshold is None else self.threshold


@dataclass(frozen=True)
class Planner:
    """One order of the rows, and what is asked of a cut in it."""

    ranking: Ranking
    goal: Goal
    metrics: Sequence[Metric]  # to report

    def at(self, threshold: float) -> Plan:
        at, goal = np.array([threshold]), self.goal
        counts = counts_at(self.ranking, at)
        confusion = confusion_at(self.ranking, at) if goal.needs_intervals else None
        return Plan(
            None if math.isnan(threshold) else threshold,
            counts.of(0),
            {one.name: float(value_of(goal.priced(one), counts)[0]) for one in self.metrics},
            bool(goal.allows(counts, confusion)[0]),
            bool(is_unbounded(goal.objective, counts)[0]),
        )

    def best(self, goal: Goal | None = None) -> Plan | None:
        """The best plan for this goal, or for another."""
        choice = best_threshold(self.ranking, goal or self.goal)
        return choice and self.at(choice.threshold)

    def estimates(self, plan: Plan, metrics: Sequence[Metric]) -> dict[str, Estimate]:
        estimate = self.goal.estimator(self.ranking, plan.cut)
        return {metric.name: estimate(metric) for metric in metrics}

    def requirements(self, plan: Plan, rows: int | None) -> tuple[Requirement, ...]:
        found = []
        for rule, of_negatives in self.goal.rules:
            estimate = self.goal.estimator(self.ranking, plan.cut, of_negatives)(rule.metric)
            own = Counts(*plan.counts[::-1]) if of_negatives else plan.counts
            if is_unbounded(rule.metric, own):
                estimate = replace(estimate, value=math.inf)
            found.append(Requirement.of(rule, estimate, rows))
        return tuple(found)
