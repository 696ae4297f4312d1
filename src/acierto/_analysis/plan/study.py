"""How large a study must be to prove some rules or to reach a precision, going by a pilot."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from acierto._analysis import findings
from acierto._analysis.model.base import FEW_CLUSTERS, Model
from acierto._analysis.model.models import model_of
from acierto._analysis.model.single_label import SingleLabel
from acierto._analysis.records import Estimate, Finding, Sampling
from acierto._analysis.rules import Rule
from acierto._analysis.uncertainty.sample_size import Pilot, Size
from acierto._errors import refusal
from acierto._measures.catalogue import overall
from acierto._measures.counts import Counts
from acierto._measures.measure import Family
from acierto._measures.metric import Metric
from acierto._messages import message
from acierto._tally.counted import Counted
from acierto._tally.operations import repeat_rows

_FINEST_MIX = 1000  # the most copies of a row that restate a pilot at a prevalence


@dataclass(frozen=True)
class Goal:
    """A rule that the study must pass, or else a metric that it must give within some reach."""

    metric: Metric
    rule: Rule | None = None
    within: float | None = None


@dataclass(frozen=True)
class Need:
    goal: Goal
    seen: Estimate  # in the pilot
    size: Size | None  # None if the pilot's value gives no size


@dataclass(frozen=True)
class Study:
    sample: Model
    needs: Sequence[Need]
    size: Size | None  # for all the goals at once
    power: float | None  # None if there is no rule
    findings: tuple[Finding, ...]

    @property
    def positives(self) -> int | None:
        """How many of the study's rows should be positive."""
        pilot, place = self.sample, self.sample.positive_index
        if self.size is None or place is None or pilot.as_given.counted.layout.weight:
            return None
        return round(self.size.rows * float(pilot.support[place] / pilot.support.sum()))


def goal_of(rule: Rule) -> Goal:
    """A study proves a rule when its interval meets it."""
    if rule.promised != rule.cautious:
        raise refusal("plan.errors.not_of_interval", rule=rule.text, instead=rule.cautious.text)
    return Goal(rule.metric, rule.cautious)


def size_study(counted: Counted, sampling: Sampling, goals: Sequence[Goal], power: float) -> Study:
    model = model_of(counted, sampling)
    if model.estimated:
        raise refusal("plan.errors.partly_labelled")
    if model.runs:
        raise refusal("plan.errors.runs", runs=model.runs.count)
    if model.pilot is None:
        raise refusal("plan.errors.few_clusters", clusters=model.clusters, least=FEW_CLUSTERS)
    goals = [_checked(goal, model) for goal in goals]
    seen = [_estimate(model, goal) for goal in goals]
    pilots, estimates = zip(*(_as_collected(model, goal) for goal in goals), strict=True)
    needs, shares = [], []
    for goal, own, pilot, estimate in zip(goals, seen, pilots, estimates, strict=True):
        needs.append(Need(goal, own, _size(goal, estimate, replace(pilot, power=power))))
        shares += [(goal, estimate, pilot)] if goal.rule else []
    sizes = [need.size for need in needs if need.size]
    size = max(sizes) if len(sizes) == len(needs) else None
    if size and len(shares) > 1:
        size = max(size, _size_for_all(shares, power))
    found = findings.about(findings.Case(model, {}))
    return Study(model, needs, size, power if shares else None, findings.most_serious_first(found))


def _checked(goal: Goal, model: Model) -> Goal:
    metric, rule = goal.metric, goal.rule
    if metric.measure.is_money:
        raise refusal("plan.errors.money", name=metric.name)
    if rule is None:
        metric = overall(metric, model.positive_index)
    model.check(metric)
    if rule is None or rule.label is None:
        model.as_one_figure(metric)
        if metric.of_one_class:
            model.check_positive_is_known()
    goal = replace(goal, metric=metric)
    if math.isnan((seen := _estimate(model, goal)).low):
        reason = message(f"findings.reasons.{seen.reason}")
        raise refusal("plan.errors.no_interval", name=metric.name, reason=reason)
    return goal


def _estimate(model: Model, goal: Goal) -> Estimate:
    place = goal.rule.class_in(model.labels) if goal.rule else None
    return model.estimate(goal.metric) if place is None else model.by_class(goal.metric)[place]


def _size(goal: Goal, estimate: Estimate, pilot: Pilot) -> Size | None:
    rule, span = goal.rule, goal.metric.measure.range
    if rule is None:
        assert goal.within is not None
        return pilot.needed_within(estimate, goal.within, is_share=span == (0, 1))
    if not rule.holds(estimate.value):
        return None
    return pilot.needed(estimate.value, getattr(estimate, rule.part), rule.bound, span=span)


def _size_for_all(rules: Sequence[tuple[Goal, Estimate, Pilot]], power: float) -> Size:
    """The least size at which the rules' chances, taken as independent, multiply to the power."""
    chances = 1 - (1 - power) * np.geomspace(1, 1e-4, 400)
    sizes = [
        [_size(goal, estimate, replace(pilot, power=chance)) for chance in chances.tolist()]
        for goal, estimate, pilot in rules
    ]
    rows = np.array([[size.rows if size else math.inf for size in own] for own in sizes])
    tried = sorted({size for own in sizes for size in own if size})

    def chance_at(size: Size) -> float:
        return float(np.where(rows <= size.rows, chances, 0).max(axis=1).prod())

    return next((size for size in tried if chance_at(size) >= power), tried[-1])


def _as_collected(model: Model, goal: Goal) -> tuple[Pilot, Estimate]:
    """The pilot as if drawn like the study: at random from a population with the prevalence."""
    given, prevalence = model.as_given, model.prevalence
    assert given.pilot is not None
    if prevalence is None:
        return given.pilot, _estimate(given, goal)
    assert isinstance(given, SingleLabel)
    shares = np.where(np.arange(2) == given.positive_index, prevalence, 1 - prevalence)
    factors = shares * given.support.sum() / given.support
    if (place := _only_true_class(given, goal)) is not None:
        scale = 1 / float(factors[place])
        return replace(given.pilot, scale=scale), _estimate(given, goal)
    if given.clusters is not None or given.counted.layout.weight:
        raise refusal("plan.errors.prevalence_of_design", name=goal.metric.name)
    rarer = int(factors.argmin())
    mix = Fraction(factors[rarer] / factors[1 - rarer]).limit_denominator(
        math.ceil(_FINEST_MIX * factors.max() / factors.min())
    )
    copies = np.where(given.task.truth == rarer, mix.numerator, mix.denominator)
    counted = replace(given.counted, cells=repeat_rows(given.counted.cells, copies))
    restated = model_of(counted, given.sampling)
    assert restated.pilot is not None
    return restated.pilot, _estimate(restated, goal)


def _only_true_class(model: Model, goal: Goal) -> int | None:
    """The class whose rows alone decide the metric, as the positive ones decide recall."""
    metric, counts = goal.metric, Counts(*np.array([2.0, 3.0, 5.0, 7.0]))
    if metric.measure.family is not Family.CLASS or metric.average or metric.measure.at_threshold:
        return None
    named = goal.rule.class_in(model.labels) if goal.rule else None
    own, value = (model.positive_index or 0) if named is None else named, metric.measure(counts)
    if value == metric.measure(counts._replace(fp=counts.fp + 1, tn=counts.tn + 6)):
        return own
    is_of_others = value == metric.measure(counts._replace(tp=counts.tp + 1, fn=counts.fn + 6))
    return 1 - own if is_of_others else None
