"""What a threshold does on the rows given, and the best one for a goal."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np

from acierto._analysis import findings
from acierto._analysis.decide.search import Goal, best_threshold, least_budget
from acierto._analysis.decide.trials import with_trials
from acierto._analysis.model.thresholds import counts_at, is_unbounded, value_of
from acierto._analysis.records import Estimate, Finding
from acierto._analysis.rules import Requirement
from acierto._analysis.uncertainty.sample_size import Pilot
from acierto._errors import InputError, refusal
from acierto._measures.counts import Counts
from acierto._measures.metric import Metric
from acierto._tally.ranking import Ranking

Order = Literal["score", "expected_profit"]


@dataclass(frozen=True)
class Plan:
    threshold: float | None  # None flags nobody
    ranked_by: Order  # what the threshold is set against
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
    ranked_by: Order = "score"

    @classmethod
    def of(
        cls, ranking: Ranking, goal: Goal, metrics: Sequence[Metric], ranked_by: Order = "score"
    ) -> Self:
        return cls(ranking, with_trials(ranking, goal), metrics, ranked_by)

    def at(self, threshold: float) -> Plan:
        at, goal = np.array([threshold]), self.goal
        counts = counts_at(self.ranking, at)
        return Plan(
            None if math.isnan(threshold) else threshold,
            self.ranked_by,
            counts.of(0),
            {one.name: float(value_of(goal.priced(one), counts)[0]) for one in self.metrics},
            bool(goal.allows_at(self.ranking, at)[0]),
            bool(is_unbounded(goal.objective, counts)[0]),
        )

    def best(self) -> Plan | None:
        choice = best_threshold(self.ranking, self.goal)
        return choice and self.at(choice.threshold)

    def without_budget(self) -> "Planner":
        return replace(self, goal=replace(self.goal, budget=None))

    def with_cautious_rules(self) -> "Planner":
        rules = [(rule.cautious, side) for rule, side in self.goal.rules]
        return replace(self, goal=with_trials(self.ranking, replace(self.goal, rules=rules)))

    def estimates(self, plan: Plan, metrics: Sequence[Metric]) -> dict[str, Estimate]:
        estimate = self.goal.estimator(self.ranking, plan.cut)
        return {metric.name: estimate(metric) for metric in metrics}

    def requirements(self, plan: Plan, pilot: Pilot | None) -> tuple[Requirement, ...]:
        found, trials = [], self.goal.trials
        place = int((trials.thresholds == plan.cut).argmax()) if trials else 0
        for at, (rule, of_negatives) in enumerate(self.goal.rules):
            if trials:
                estimate, is_luck = trials.estimates[at][place], bool(trials.is_luck[at][place])
            else:
                estimator = self.goal.estimator(self.ranking, plan.cut, of_negatives)
                estimate, is_luck = estimator(rule.metric), False
            own = Counts(*plan.counts[::-1]) if of_negatives else plan.counts
            if is_unbounded(rule.metric, own):
                estimate = replace(estimate, value=math.inf)
            found.append(replace(Requirement.of(rule, estimate, pilot), is_luck=is_luck))
        return tuple(found)


def preferred(by_score: Planner, by_profit: Planner | None = None) -> Planner:
    """Expected profit is the best order for earning, but the score may suit a rule better."""
    if by_profit is None or not by_score.goal.rules:
        return by_profit or by_score
    of_score, of_profit = by_score.best(), by_profit.best()
    if of_score and of_profit:
        return by_score if of_score.values["profit"] > of_profit.values["profit"] else by_profit
    if of_score or of_profit:
        return by_score if of_score else by_profit

    def budget_needed(planner: Planner) -> float:
        needed = least_budget(planner.ranking, planner.goal)
        return math.inf if needed is None else needed

    return min(by_score, by_profit, key=budget_needed)


def why_none_fits(ranking: Ranking, goal: Goal) -> Finding:
    """Blame the rules, or else the budget. If both can be met, the objective has no value."""
    rules, needed = [rule.text for rule, _ in goal.rules], least_budget(ranking, goal)
    if needed is None:
        return _unproven(ranking, goal) or findings.finding(
            "no_threshold_fits", kind="rules", rules=rules
        )
    if goal.budget is not None and needed > goal.budget:
        budgets = {"budget": int(goal.budget), "needed": needed}
        return findings.finding("no_threshold_fits", kind="budget", rules=rules, **budgets)
    raise _objective_undefined(ranking, goal, rules)


def _unproven(ranking: Ranking, goal: Goal) -> Finding | None:
    """Whether the rules can be met on these rows, though not promised for new ones."""
    loose = [(rule.about("value"), side) for rule, side in goal.rules]
    if (needed := least_budget(ranking, replace(goal, rules=loose, trials=None))) is None:
        return None
    rules, instead = ([rule.text for rule, _ in ruled] for ruled in (goal.rules, loose))
    values: dict[str, object] = {"kind": "unproven", "rules": rules, "instead": instead}
    if goal.budget is not None and needed > goal.budget:
        values |= {"kind": "unproven_budget", "budget": int(goal.budget), "needed": needed}
    return findings.finding("no_threshold_fits", **values)


def _objective_undefined(ranking: Ranking, goal: Goal, rules: Sequence[str]) -> InputError:
    """Say whether the objective would have a value without the budget, or without the rules."""
    name = goal.objective.name
    if best_threshold(ranking, replace(goal, budget=None)):
        key = "decide.errors.undefined_under_budget" if rules else "errors.objective_undefined"
        return refusal(key, name=name, rules=rules)
    if best_threshold(ranking, replace(goal, budget=None, rules=(), trials=None)):
        return refusal("decide.errors.undefined_under_rules", name=name, rules=rules)
    return refusal("decide.errors.always_undefined", name=name)
