"""Rules that every slice must meet."""

from dataclasses import dataclass, replace

import numpy as np

from acierto._analysis.evaluate.shortfall import FEWEST_OF_A_CLASS, FEWEST_ROWS
from acierto._analysis.evaluate.slices import Slices
from acierto._analysis.model.base import Model
from acierto._analysis.model.entities import Entities
from acierto._analysis.records import Estimates
from acierto._analysis.rules import Rule
from acierto._errors import refusal
from acierto._types import Array, Floats, Ints, Mask


@dataclass(frozen=True)
class SliceGate:
    rule: Rule
    estimates: Estimates
    failed: Ints  # the farthest from the bound first
    unjudged: Ints  # too small to pass or fail
    worst: int | None  # of the slices that were judged

    @property
    def values(self) -> Floats:
        return np.asarray(getattr(self.estimates, self.rule.part))

    @property
    def passed(self) -> bool:
        """A rule that no slice could be held to has not been met."""
        return self.worst is not None and not len(self.failed)


def slice_gate(slices: Slices, rule: Rule) -> SliceGate:
    model = slices.model
    if (place := rule.class_in(model.labels)) is not None:
        if model.counted.layout.multilabel:
            raise refusal("slices.gate.of_one_label", rule=rule.text)
        if rule.metric.measure.of_positive_only:
            raise refusal("studies.errors.positive_only", name=rule.metric.name)
        model = replace(model, positive_index=place)
    estimates = model.by_group(rule.metric)
    values = getattr(estimates, rule.part)
    # However small a slice is, it fails if its whole interval is on the wrong side.
    best_case = estimates.high if rule.at_least else estimates.low
    fails_surely = ~np.isnan(best_case) & ~rule.holds(best_case)
    is_judged = fails_surely | ~_is_too_small(model, slices, rule)
    order = np.argsort(-rule.shortfall(values), kind="stable")
    judged = order[is_judged[order]]
    failed, worst = judged[~rule.holds(values[judged])], int(judged[0]) if len(judged) else None
    return SliceGate(rule, estimates, failed, np.flatnonzero(~is_judged), worst)


def _is_too_small(model: Model, slices: Slices, rule: Rule) -> Mask:
    """Few rows or clusters, or few of those that the metric rests on."""
    resting_on, place = slices.examples, model.positive_index
    if isinstance(model, Entities):
        resting_on = np.minimum(resting_on, model.true_by_slice)
    elif (behind := _behind_share(model, rule, len(slices.rows))) is not None:
        resting_on = behind
    elif slices.class_examples is not None and place is not None:
        own = slices.class_examples[:, place]
        resting_on = np.minimum(own, slices.class_examples.sum(axis=1) - own)
    return (slices.rows < FEWEST_ROWS) | (resting_on < FEWEST_OF_A_CLASS)


def _behind_share(model: Model, rule: Rule, slices: int) -> Array | None:
    """If the metric is a proportion, the rows or clusters in each slice's denominator."""
    if model.counts is None or model.estimated or rule.metric.measure.family.needs_scores:
        return None
    estimator = model.estimator(by_group=True)
    parts = estimator.confusion.parts
    share = estimator.share(rule.metric, parts.counts if parts else estimator.confusion.rows)
    if share is None:
        return None
    return np.bincount(parts.group[share.whole > 0], minlength=slices) if parts else share.whole
