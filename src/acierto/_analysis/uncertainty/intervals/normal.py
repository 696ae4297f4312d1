"""Normal limits around the jackknife's error, for a few classes with plenty of every outcome."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from acierto._analysis.model.confusion import Confusion
from acierto._analysis.records import Limits, Sampling
from acierto._analysis.uncertainty.leave_one_out import Summed, moments
from acierto._measures.counts import Counts
from acierto._measures.metric import Metric
from acierto._tally.amounts import row_weight
from acierto._types import Floats


@dataclass(frozen=True)
class Normal:
    confusion: Confusion
    sampling: Sampling

    def limits(self, metric: Metric, positive_index: int) -> Limits:
        counts, rows, totals = self._left_out
        figures = metric(counts, positive_index)
        value, left_out = figures[: len(totals)], figures[len(totals) :]
        reach = self.sampling.z * np.sqrt(moments(left_out, value, rows, self.confusion.group)[1])
        least, most = metric.measure.range
        low, high = np.maximum(value - reach, least), np.minimum(value + reach, most)
        total = totals if metric.measure.is_money else 1
        return Limits(low * total, high * total, "jackknife")

    @cached_property
    def _left_out(self) -> tuple[Counts, Floats, Floats]:
        """Each group's counts, then those less a row of each cell; the cells' rows; the totals."""
        confusion, amounts = self.confusion, self.confusion.amounts
        matrices, unit = (
            confusion.dense(amounts.mass),
            row_weight(amounts.squared_mass, amounts.mass),
        )
        sums = matrices.reshape(confusion.groups, -1).T
        place = confusion.truth * matrices.shape[2] + confusion.predicted
        # Profit grows with the rows, so every matrix is brought to a total of one.
        shares = Summed(
            lambda s: s / s.sum(axis=0), sums, np.eye(len(sums))[:, place], confusion.group
        )
        every = np.hstack([shares.value, shares.without(unit)]).T.reshape(-1, *matrices.shape[1:])
        return Counts.from_matrix(every), amounts.mass / unit, sums.sum(axis=0)
