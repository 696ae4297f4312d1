"""The cheapest action for each row, beside the likeliest class and the best single action."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from acierto._analysis import findings, usual_metrics
from acierto._analysis.decide.forecast import on_as_many_rows
from acierto._analysis.decide.outcomes import Outcomes
from acierto._analysis.decide.recalibration import (
    Recalibration,
    moved_by,
    optimism_of_fit,
    recalibration_of,
)
from acierto._analysis.decide.recommendation import SelectedRows
from acierto._analysis.model.base import Model
from acierto._analysis.model.confusion import Confusion
from acierto._analysis.model.cost_table import Costs
from acierto._analysis.model.single_label import SingleLabel
from acierto._analysis.records import Estimate, Finding, changed
from acierto._analysis.uncertainty.labels import LabelEstimator
from acierto._analysis.uncertainty.paired.joint import Joint
from acierto._errors import refusal
from acierto._measures.catalogue import find, overall
from acierto._measures.costs import cost_at
from acierto._measures.metric import Metric
from acierto._policy.calibration import class_probabilities
from acierto._policy.rules import CheapestAction
from acierto._types import Floats, Ints, Label


class Rival(NamedTuple):
    """A simpler way to act."""

    cost: float
    saving: Estimate  # of the cheapest actions against it, for each row


@dataclass(frozen=True)
class ActionChoice:
    model: SingleLabel
    has_costs: bool  # otherwise every error costs 1
    rule: CheapestAction
    recalibration: Recalibration
    taken: Floats  # the rows of each class that get each action
    metrics: Mapping[str, Estimate]
    long_run: Estimate
    expected: Estimate
    rivals: Mapping[str, Rival]  # "default" is the likeliest class, if every class is an action
    single_action: Label
    of_labels: LabelEstimator | None  # if every action that was taken is a class
    findings: tuple[Finding, ...]
    selection: SelectedRows | None = None
    feasible = True
    requirements = ()

    def estimate(self, name: str) -> Estimate:
        metric = overall(find(name), self.model.positive_index)
        if metric.name in self.metrics:
            return self.metrics[metric.name]
        self.model.check(metric)
        if metric.measure.family.needs_scores:
            return self.model.estimate(metric)
        if self.of_labels is None or metric.measure.at_threshold or metric.measure.of_validity:
            raise refusal("costs.errors.not_of_actions", name=metric.name)
        return self.of_labels.estimate(metric)[0]


def choose_actions(model: Model, given: Costs | None, calibrate: bool | None) -> ActionChoice:
    model = _checked(model, calibrate)
    assert model.scores is not None
    labels, exact = model.labels, model.counted.settings.exact_labels
    costs = given.spelt_as(labels, exact=exact) if given else Costs.of_errors(labels)
    amounts = costs.of_classes(labels)
    rule = CheapestAction(tuple(costs.actions), tuple(map(tuple, amounts.tolist())))
    rows, recalibration = Outcomes.of(model.scores), recalibration_of(model, calibrate)
    truth = rows.truth if model.positive_index != 0 else 1 - rows.truth

    def by_class(values: Floats) -> Floats:
        return class_probabilities(values, model.positive_index)

    def merit(probabilities: Floats, places: Ints) -> Floats:
        return np.asarray(-amounts[truth[places], (by_class(probabilities) @ amounts).argmin(1)])

    chosen = rule.choose(by_class(recalibration.probability(rows.scores)))
    optimism, sampling, total = 0.0, model.slice_sampling, float(rows.mass.sum())
    if recalibration.why and recalibration.calibration:
        optimism = optimism_of_fit(recalibration.calibration, rows, merit, sampling) / total

    # An action that is no class is judged as one more class, which no row has.
    names = list(dict.fromkeys([*labels, *costs.actions]))
    square = costs.square(names)
    # Where every error costs 1 the cost is a share of rows, whose limits suit many classes.
    metric = Metric("cost", cost_at(square)) if given else find("hamming_loss")
    answers = np.array([names.index(action) for action in costs.actions])[chosen]

    def confusion(classes: int) -> Confusion:
        keys = (0 * truth, truth, answers)
        return Confusion.summing(keys, rows.amounts, 1, classes, rows.clusters)

    def rival(other: Ints) -> Rival:
        its_cost = float(np.average(square[truth, other], weights=rows.mass))
        saving = its_cost - own.value if (other != answers).any() else 0.0
        joint = Joint.summing((truth, answers, other), rows.amounts, len(names), rows.clusters)
        evidence = sampling.paired_labels(joint, None).evidence(metric, saving)
        if isinstance(evidence, str):
            return Rival(its_cost, Estimate(saving, reason=evidence))
        low, high = evidence.limits(1 - sampling.confidence)
        return Rival(its_cost, Estimate(saving, low - optimism, high, evidence.method))

    own = sampling.labels(confusion(len(names)), 0).estimate(metric)[0]
    rivals, single = {}, costs.actions[costs.cheapest_single(labels, model.support)[0]]
    if set(labels) <= set(costs.actions):
        rivals["default"] = rival(_likeliest(model, rows, recalibration))
    rivals["single"] = rival(np.full_like(answers, names.index(single)))
    of_labels = None
    if answers.max() < len(labels):
        of_labels = model.sampling.labels(confusion(len(labels)), model.positive_index or 0)
    metrics = {"cost": own}
    if of_labels:
        metrics |= {one: of_labels.estimate(find(one))[0] for one in ("accuracy", "mcc")}
    of_scores = (overall(one, model.positive_index) for one in usual_metrics.AT_ANY_THRESHOLD)
    metrics |= {one.name: model.estimate(one) for one in of_scores}
    found = findings.about(findings.Case(replace(model, counts=None), metrics))

    within, spent = (amounts.min(), amounts.max()), amounts[truth, chosen]
    # New rows weigh alike, so they may hold fewer of a costly class than these do.
    variance = np.average(np.square(spent - own.value), weights=rows.mass) / model.counted.rows
    luck = sampling.z * math.sqrt(variance)
    low, high = np.minimum(own.low, own.value - luck), np.maximum(own.high, own.value + luck)
    long_run = moved_by(replace(own, low=low, high=high), optimism)
    long_run = changed(long_run, lambda figures: figures.clip(*within))
    taken = np.bincount(truth * amounts.shape[1] + chosen, rows.mass, amounts.size)
    return ActionChoice(
        model,
        given is not None,
        rule,
        recalibration,
        taken.reshape(amounts.shape).astype(np.float64),
        metrics,
        long_run,
        on_as_many_rows(long_run, within),
        rivals,
        single,
        of_labels,
        findings.most_serious_first(recalibration.told(found)),
    )


def _likeliest(model: SingleLabel, rows: Outcomes, recalibration: Recalibration) -> Ints:
    """By the scores as the model gave them, unless a lone score has no middle of its own."""
    if rows.scores.ndim > 1:
        return np.asarray(rows.scores.argmax(axis=1))
    is_on_scale = model.scores and model.scores.are_probabilities
    is_positive = (rows.scores if is_on_scale else recalibration.probability(rows.scores)) >= 0.5
    return np.asarray(is_positive == bool(model.positive_index), np.int64)


def _checked(model: Model, calibrate: bool | None) -> SingleLabel:
    if not isinstance(model, SingleLabel):
        raise refusal("costs.errors.one_label")
    if model.scores is None:
        raise refusal("errors.decide_needs_score")
    model.check_cuts_are_known()
    if model.only_calibration:
        raise refusal("errors.decide_needs_two", labels=model.labels)
    model.check_positive_is_known()
    if np.count_nonzero(model.support) < 2:
        absent = model.labels[int(model.support.argmin())]
        raise refusal("errors.decide_needs_both", label=absent)
    if model.estimated or model.has_binned_scores:
        raise refusal("costs.errors.estimated" if model.estimated else "costs.errors.binned")
    if calibrate is False and not model.scores.are_probabilities:
        raise refusal("costs.errors.needs_probabilities")
    return model
