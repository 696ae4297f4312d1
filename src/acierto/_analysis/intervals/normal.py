"""Normal limits around the jackknife's error, for a few classes with plenty of every outcome."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from acierto._analysis.confusion import Confusion
from acierto._analysis.records import Limits, Sampling
from acierto._measures.counts import Counts
from acierto._measures.metric import Metric
from acierto._tally.amounts import row_weight
from acierto._types import Floats


@dataclass(frozen=True)
class Normal:
    confusion: Confusion
    sampling: Sampling

    def limits(self, metric: Metric, positive: int) -> Limits:
        counts, rows = self._left_out
        values = metric(counts, positive)
        value = values[0]
        reach = self.sampling.z * np.sqrt((rows * np.square(values[1:] - value)).sum(axis=0))
        least, most = metric.measure.range
        low, high = np.maximum(value - reach, least), np.minimum(value + reach, most)
        return Limits(low, high, "jackknife")

    @cached_property
    def _left_out(self) -> tuple[Counts, Floats]:
        """The counts as they are, then less a row of each cell in turn; and those cells' rows."""
        confusion = self.confusion
        mass = confusion.dense(confusion.amounts.mass)
        unit = row_weight(confusion.dense(confusion.amounts.squared_mass), mass, 0.0)
        cells = mass[0].size
        one_cell = np.eye(cells + 1, cells, -1).reshape(-1, 1, *mass.shape[1:])
        matrices = mass - one_cell * unit
        # Profit grows with the rows, so every matrix is brought back to the same total.
        totals = matrices.sum(axis=(2, 3), keepdims=True)
        rows = mass / np.where(unit > 0, unit, 1)
        return Counts.from_matrix(matrices * (totals[0] / totals)), rows.reshape(-1, cells).T
