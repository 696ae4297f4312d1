"""What holds of any figure whose rows come in clusters: the clusters are the evidence."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from acierto._analysis.records import Limits
from acierto._analysis.uncertainty.intervals.spread import Spread, spread_limits
from acierto._analysis.uncertainty.student import as_student
from acierto._measures.counts import ratio
from acierto._measures.measure import Measure
from acierto._tally.amounts import sum_by
from acierto._types import Array, Floats, Ints

# In a variance, the weight of one wholly bad cluster that the sample may have missed.
UNSEEN = 0.25
FEWEST_CLUSTERS = 2.5  # of each class, by Kish's count, for a metric of scores


@dataclass(frozen=True)
class Clusters:
    """The clusters in each group of a table. One that spans several groups has a part in each."""

    group: Ints  # of each part
    groups: int
    repeats: Ints | None = None  # the equal parts that each stands for

    @cached_property
    def count(self) -> Floats:
        return self.summed(np.ones(len(self.group)))

    def summed(self, by_part: Array) -> Floats:
        if self.repeats is not None:
            by_part = (by_part.T * self.repeats).T
        return sum_by(self.group, by_part.astype(np.float64, copy=False), self.groups)

    def variance(self, changes: Floats) -> Floats:
        """The jackknife's, from how a figure moves without each part."""
        return self.summed(np.square(changes)) * (1 - 1 / np.maximum(self.count, 1))

    def deviate(self, z: float) -> Floats:
        """Student's t in place of z; NaN for a group of one cluster."""
        return as_student(z, self.count - 1)

    def widened(
        self, alone: Limits, measure: Measure, centres: Floats, variances: Floats, z: float
    ) -> Limits:
        """Clusters can only widen the limits that independent rows would have.

        The limits span both `centres`. `variances` are towards a worse value and a better one.
        """
        worse, better = variances * np.square(self.deviate(z) / z)
        if measure.better == "lower":
            worse, better = better, worse
        below, above = Spread(centres.min(axis=0), worse), Spread(centres.max(axis=0), better)
        low, high, method = spread_limits(below, above, measure.range, z)
        return Limits(np.minimum(low, alone.low), np.maximum(high, alone.high), method)


def rows_worth(
    share: Floats,
    variance: Floats,
    clusters: Floats,
    rows: Floats | float,
    unseen: Floats | float = UNSEEN,
) -> Floats:
    """How many independent rows would give a proportion this variance.

    Never more than the rows, and never fewer than the clusters, each of which is worth a row.
    """
    variance = variance + unseen / np.square(clusters + 1)
    return np.asarray(np.minimum(np.fmax(ratio(share * (1 - share), variance), clusters), rows))
