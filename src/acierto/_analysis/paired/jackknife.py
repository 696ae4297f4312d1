"""The paired jackknife, for more than two classes. Its work grows with the occupied cells only."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from acierto._analysis.confusion import Confusion, first_group
from acierto._analysis.paired.evidence import Evidence, normal
from acierto._analysis.paired.joint import Joint
from acierto._measures.counts import Counts, Matrix
from acierto._measures.measure import Family
from acierto._measures.metric import Metric
from acierto._tally.amounts import row_weight
from acierto._types import Floats

_UNSEEN = 2.0  # rows that only one model gets right, which the sample may have missed
_MOST_MATRIX_CELLS = 2000  # a formula of the whole matrix is worked out again for each cell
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
        effects, unseen = [], 0.0
        for confusion, predicted in zip(self._confusions, joint.predicted, strict=True):
            own = (_matrix_effects if of_matrix else _effects)(metric, confusion)
            own = np.nan_to_num(own)
            width = joint.classes + 1
            cells = confusion.truth * width + confusion.predicted
            effects.append(own[cells.searchsorted(joint.truth * width + predicted)])
            one_row = _matrix_row_effect if of_matrix else _row_effect
            unseen = max(unseen, one_row(metric, confusion))
        variance = joint.amounts.squared_mass @ np.square(effects[1] - effects[0])
        return normal("jackknife", difference, math.sqrt(variance + _UNSEEN * unseen))

    @cached_property
    def _confusions(self) -> list[Confusion]:
        return [self.joint.confusion(model) for model in (0, 1)]


def _step(squares: Floats, mass: Floats) -> Floats:
    """How much to leave out: one effective row."""
    return np.maximum(row_weight(squares, mass), mass * _SMALLEST_STEP)


def _effects(metric: Metric, confusion: Confusion) -> Floats:
    """For each cell, how the metric moves for each unit of weight that is left out."""
    counts, squares = first_group(confusion.counts), first_group(confusion.squares)
    base = np.array(metric.terms(counts))

    def slope(name: str) -> Floats:
        mass = getattr(counts, name)
        step = _step(getattr(squares, name), mass)
        less = counts._replace(**{name: np.where(mass > step * (1 + 1e-9), mass - step, 0.0)})
        slopes = (np.array(metric.terms(less)) - base) / step
        return np.pad(slopes, ((0, 0), (0, 1)))  # no class is flagged by an unanswered row

    tp, fp, fn, tn = map(slope, Counts._fields)
    truth, predicted = confusion.truth, confusion.predicted
    own = np.where(truth == predicted, tp[:, truth], fn[:, truth] + (fp - tn)[:, predicted])
    moved = own + tn.sum(axis=1, keepdims=True) - tn[:, truth]
    step, sums = _step(confusion.amounts.squared_mass, confusion.amounts.mass), base.sum(axis=1)
    left_out = metric.combine(tuple(sums[:, None] + moved * step))
    return (left_out - metric.combine(tuple(sums))) / step


def _row_effect(metric: Metric, confusion: Confusion) -> float:
    """The squared change when one more row is a hit and not a miss, averaged over the classes."""
    counts = first_group(confusion.counts)
    unit = row_weight(first_group(confusion.squares).support, counts.support)
    base = np.array(metric.terms(counts))
    others = base.sum(axis=1, keepdims=True) - base
    as_hit, as_miss = (
        metric.combine(tuple(others + np.array(metric.terms(more))))
        for more in (counts._replace(tp=counts.tp + unit), counts._replace(fn=counts.fn + unit))
    )
    return float(np.square(np.nan_to_num(as_hit - as_miss))[counts.support > 0].mean())


def _matrix_effects(metric: Metric, confusion: Confusion) -> Floats:
    matrix, classes = confusion.matrix(0), np.arange(confusion.classes)
    step = _step(confusion.amounts.squared_mass, confusion.amounts.mass)
    less = Matrix(
        matrix.truth,
        matrix.predicted,
        matrix.mass - np.diag(step),
        matrix.truth_totals - step[:, None] * (matrix.truth[:, None] == classes),
        matrix.predicted_totals - step[:, None] * (matrix.predicted[:, None] == classes),
    )
    return (metric.measure(less) - metric.measure(matrix)) / step


def _matrix_row_effect(metric: Metric, confusion: Confusion) -> float:
    """A row that is as far off as chance would put it moves a weighted kappa by its own share."""
    amounts = confusion.amounts
    return float(amounts.squared_mass.sum() / amounts.mass.sum() ** 2) ** 2
