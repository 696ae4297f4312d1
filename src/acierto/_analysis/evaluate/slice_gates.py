"""Rules that every slice must meet."""

from dataclasses import dataclass, replace

import numpy as np

from acierto._analysis.evaluate.shortfall import FEWEST_OF_A_CLASS, FEWEST_ROWS
from acierto._analysis.evaluate.slices import Slices
from acierto._analysis.model.subject import Subject
from acierto._analysis.records import Estimates
from acierto._analysis.rules import Rule
from acierto._errors import refusal
from acierto._types import Floats, Ints, Mask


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


def slice_gate(subject: Subject, slices: Slices, rule: Rule) -> SliceGate:
    if (place := rule.class_in(subject.labels)) is not None:
        if subject.task == "multilabel":
            raise refusal("slices.gate.of_one_label", rule=rule.text)
        if rule.metric.measure.of_positive_only:
            raise refusal("studies.errors.positive_only", name=rule.metric.name)
        subject = replace(subject, positive_index=place)
    estimates = subject.by_group(rule.metric)
    values = getattr(estimates, rule.part)
    # However small a slice is, it fails if its whole interval is on the wrong side.
    best_case = estimates.high if rule.at_least else estimates.low
    fails_surely = ~np.isnan(best_case) & ~rule.holds(best_case)
    is_judged = fails_surely | ~_is_too_small(subject, slices, rule)
    order = np.argsort(-rule.shortfall(values), kind="stable")
    judged = order[is_judged[order]]
    failed, worst = judged[~rule.holds(values[judged])], int(judged[0]) if len(judged) else None
    return SliceGate(rule, estimates, failed, np.flatnonzero(~is_judged), worst)


def _is_too_small(subject: Subject, slices: Slices, rule: Rule) -> Mask:
    """Few rows, or few of those that the metric rests on."""
    is_small, place = slices.rows < FEWEST_ROWS, subject.positive_index
    if subject.counts and not rule.metric.measure.family.needs_scores:
        estimator = subject.estimator(by_group=True)
        if share := estimator.share(rule.metric, estimator.confusion.rows):
            return is_small | (share.whole < FEWEST_OF_A_CLASS)
    if slices.class_rows is None or place is None:
        return is_small
    own = slices.class_rows[:, place]
    return is_small | (own < FEWEST_OF_A_CLASS) | (slices.rows - own < FEWEST_OF_A_CLASS)
