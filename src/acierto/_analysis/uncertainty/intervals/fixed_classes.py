"""The score interval for two classes whose sizes are fixed, as they are at a stated prevalence.

Only recall and specificity are then uncertain. The interval holds the metric at every pair of
them whose two score statistics lie within one circle; for precision that is Koopman's interval.
"""

from typing import NamedTuple

import numpy as np

from acierto._analysis.model.thresholds import value_of
from acierto._analysis.records import Limits
from acierto._analysis.uncertainty.intervals.wilson import wilson
from acierto._measures.counts import Counts
from acierto._measures.metric import Metric
from acierto._types import Floats

_ANGLES = np.linspace(0, 2 * np.pi, 96, endpoint=False)[:, None]


class Rate(NamedTuple):
    """One class's share of right answers, with what Wilson's interval takes."""

    share: Floats
    rows: Floats
    deviate: Floats | float

    def as_normal(self, z: float) -> Floats:
        """The rows that would give the same interval with the normal deviate z."""
        return np.asarray(self.rows * np.square(z / self.deviate))

    def moved(self, direction: Floats) -> Floats:
        low, high, _ = wilson(self.share, self.rows, self.deviate * np.abs(direction))
        return np.where(direction < 0, low, high)


def plausible_counts(
    counts: Counts, recall: Rate, specificity: Rate, correlation: Floats | float
) -> Counts:
    """The positive class's counts at points around the circle, on a new first axis."""
    found = recall.moved(np.cos(_ANGLES))
    passed = specificity.moved(np.cos(_ANGLES + np.arccos(correlation)))
    positives, negatives = counts.support, counts.fp + counts.tn
    return Counts(
        positives * found, negatives * (1 - passed), positives * (1 - found), negatives * passed
    )


def fixed_class_limits(metric: Metric, plausible: Counts, positive_index: int) -> Limits:
    values = value_of(metric, plausible, positive_index)
    return Limits(np.fmin.reduce(values), np.fmax.reduce(values), "fixed_classes")
