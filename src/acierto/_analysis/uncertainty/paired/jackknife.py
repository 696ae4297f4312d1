"""The paired jackknife, for more than two classes. Its work grows with the occupied cells only."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from acierto._analysis.model.confusion import Confusion
from acierto._analysis.uncertainty.class_kinds import each_class
from acierto._analysis.uncertainty.leave_one_out import ClassSums, Summed, one_row_less, row_step
from acierto._analysis.uncertainty.paired.evidence import Evidence, normal
from acierto._analysis.uncertainty.paired.joint import Joint
from acierto._measures.counts import Matrix
from acierto._measures.measure import Family
from acierto._measures.metric import Metric
from acierto._tally.amounts import row_weight
from acierto._types import Floats

_UNSEEN = 2.0  # rows that only one model gets right, which the sample may have missed
_MOST_MATRIX_CELLS = 2000  # a formula of the whole matrix is worked out again for each cell
_MOST_CLASSES_UNBIASED = 100  # with more, an average's bias is large enough to count as error
_SMALLEST_STEP = 1e-6  # of a count; one row among billions would be lost in rounding


@dataclass(frozen=True)
class PairedJackknife:
    joint: Joint

    def evidence(self, metric: Metric, difference: float) -> Evidence | str:
        """The test, or the reason that there is none."""
        joint, of_matrix = self.joint, metric.measure.family is Family.MATRIX
        sizes = [joint.classes, *(len(confusion.truth) for confusion in self._confusions)]
        if of_matrix and max(sizes) > _MOST_MATRIX_CELLS:
            return "too_many_cells"
        effects, unseen, width = [], 0.0, joint.classes + 1
        for confusion, predicted in zip(self._confusions, joint.predicted, strict=True):
            figure, one_row = (_of_matrix if of_matrix else _of_classes)(metric, confusion)
            step = row_step(confusion.amounts.squared_mass, confusion.amounts.mass, _SMALLEST_STEP)
            own = np.nan_to_num((figure.without(step) - figure.value) / step)
            cells = confusion.truth * width + confusion.predicted
            effects.append(own[cells.searchsorted(joint.truth * width + predicted)])
            unseen = max(unseen, one_row)
        variance = joint.amounts.squared_mass @ np.square(effects[1] - effects[0])
        if joint.classes > _MOST_CLASSES_UNBIASED and metric.average in ("macro", "weighted"):
            variance += np.square(joint.amounts.mass @ (effects[1] - effects[0]))
        return normal("jackknife", difference, math.sqrt(variance + _UNSEEN * unseen))

    @cached_property
    def _confusions(self) -> list[Confusion]:
        return [self.joint.confusion(model) for model in (0, 1)]


def _of_classes(metric: Metric, confusion: Confusion) -> tuple[Summed, float]:
    """The figure, and its squared change when one more row is a hit and not a miss."""
    kinds, counts = each_class(confusion), confusion.counts
    figure = ClassSums(metric, 0, kinds)
    unit = row_weight(confusion.squares.support, counts.support)
    as_hit = figure.with_one_class(counts._replace(tp=counts.tp + unit))
    as_miss = figure.with_one_class(counts._replace(fn=counts.fn + unit))
    one_row = np.square(np.nan_to_num(as_hit - as_miss))[counts.support > 0].mean()
    return figure.by_cell(one_row_less(kinds, _SMALLEST_STEP)), float(one_row)


def _of_matrix(metric: Metric, confusion: Confusion) -> tuple[Summed, float]:
    """The same for a formula of the matrix, which one row moves by its share of half the range."""
    matrix, amounts = confusion.matrix(0), confusion.amounts
    cells, classes = len(matrix.mass), np.arange(confusion.classes)[:, None]

    def of(sums: Floats) -> Floats:
        parts = np.split(sums.T, [cells, cells + len(classes)], axis=1)
        return metric.measure(Matrix(matrix.truth, matrix.predicted, *parts))

    added = np.vstack([np.eye(cells), matrix.truth == classes, matrix.predicted == classes])
    figure = Summed(of, added @ matrix.mass[:, None], added, confusion.group)
    share = float(amounts.squared_mass.sum() / amounts.mass.sum() ** 2)
    return figure, (share * metric.measure.width / 2) ** 2
