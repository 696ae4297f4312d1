"""A macro or weighted average over the types of entity, as sums over the sentences."""

from dataclasses import dataclass

import numpy as np

from acierto._analysis.uncertainty.intervals.row_sums import RowSums
from acierto._analysis.uncertainty.leave_one_out import Summed, row_step
from acierto._measures.counts import Counts, ratio
from acierto._measures.metric import Metric
from acierto._tally.amounts import sum_by
from acierto._types import Floats, Ints, Mask

_SMALLEST_STEP = 1e-6  # of a cell; one row among billions would be lost in rounding


@dataclass(frozen=True)
class MeanOfTypes(RowSums):
    counts: Floats  # outcomes by groups by types
    shares: Floats  # groups by types: the weight of each in the average

    def _squared_changes(self, weight: Floats | float) -> Floats:
        """The sample may have missed an extreme sentence of each type."""
        added = self.extremes[..., None, None] * np.reshape(weight, (-1, 1))
        before, after = (
            np.nan_to_num(self.measure(Counts(*counts)))
            for counts in (self.counts, self.counts[:, None] + added)
        )
        return np.asarray(np.square(self.shares * (after - before)).sum(axis=-1))


def mean_of_types(
    metric: Metric, types: RowSums, width: int, sentence: Ints, is_first: Mask
) -> MeanOfTypes:
    """`types` has a figure for each of `width` types in each group.

    `sentence` numbers the cells that come from the same sentences, and `is_first` marks the cells
    of one type in each, so that a sentence is counted once.
    """
    each, mass, size = types.figure, types.amounts.mass, int(sentence.max(initial=-1)) + 1
    step = row_step(types.amounts.squared_mass, mass, _SMALLEST_STEP)
    terms, own = np.array(metric.terms(Counts(*each.sums))), each.sums[:, each.group]
    rest = own - each.per_weight * step
    rest[rest < own * 1e-12] = 0  # a type's only sentence takes the type with it
    lost = (terms[:, each.group] - metric.terms(Counts(*rest))) * mass / step
    amounts, cell = types.amounts[is_first].summed(sentence[is_first], size), np.empty(size, int)
    cell[sentence] = np.arange(len(sentence))
    per_weight = np.array([sum_by(sentence, term, size) for term in lost]) / amounts.mass
    terms = terms.reshape(2, -1, width)
    sums = terms.sum(axis=-1)
    return MeanOfTypes(
        metric.measure,
        Summed(lambda sums: ratio(*sums), sums, per_weight, each.group[cell] // width),
        amounts,
        None if types.cluster is None else types.cluster[cell],
        types.extremes,
        each.sums.reshape(4, -1, width),
        np.nan_to_num(ratio(terms[1], sums[1][:, None])),
    )
