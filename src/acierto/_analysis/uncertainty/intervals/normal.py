"""Normal limits around the jackknife's error, for a few classes with plenty of every outcome."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from acierto._analysis.model.confusion import Confusion
from acierto._analysis.records import Limits, Sampling
from acierto._analysis.uncertainty.leave_one_out import Summed
from acierto._measures.counts import Counts
from acierto._measures.metric import Metric
from acierto._tally.amounts import row_weight
from acierto._types import Floats


@dataclass(frozen=True)
class Normal:
    confusion: Confusion
    sampling: Sampling

    def limits(self, metric: Metric, positive_index: int) -> Limits:
        def of(sums: Floats) -> Floats:
            # Profit grows with the rows, so every matrix is brought to a total of one.
            shares = (sums / sums.sum(axis=0)).T.reshape(-1, *self._matrices.shape[1:])
            return metric(Counts.from_matrix(shares), positive_index)

        confusion, amounts = self.confusion, self.confusion.amounts
        sums = self._matrices.reshape(confusion.groups, -1).T
        place = confusion.truth * self._matrices.shape[2] + confusion.predicted
        figure = Summed(of, sums, np.eye(len(sums))[:, place], confusion.group)
        unit = row_weight(amounts.squared_mass, amounts.mass)
        reach = self.sampling.z * np.sqrt(figure.bias_and_variance(unit, amounts.mass / unit)[1])
        least, most = metric.measure.range
        low, high = np.maximum(figure.value - reach, least), np.minimum(figure.value + reach, most)
        total = sums.sum(axis=0) if metric.measure.is_money else 1
        return Limits(low * total, high * total, "jackknife")

    @cached_property
    def _matrices(self) -> Floats:
        return self.confusion.dense(self.confusion.amounts.mass)
