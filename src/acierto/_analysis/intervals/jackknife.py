"""The jackknife, from counts alone: for many classes, many groups, or very many rows.

Leaving out a row changes the terms of its true and its predicted class, and takes a true negative
from the rest. So every cell's effect follows from four evaluations of the formula for each class.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from acierto._analysis.confusion import Confusion
from acierto._analysis.intervals.additive import Additive, Tangent
from acierto._analysis.intervals.spread import Spread, spread_limits
from acierto._analysis.records import Limits, Sampling
from acierto._measures.counts import Counts, ratio
from acierto._measures.metric import Metric
from acierto._tally.amounts import row_weight, sum_by
from acierto._types import Floats, Ints

_UNSEEN = 0.5  # errors (or hits) of each class that the sample may have missed
_UNSEEN_OF_TWO = 1.0  # two classes come here as small slices, which need more
_BIAS_LOST_IN_ROUNDING = 1e8  # rows
_FEWEST_CELLS_FOR_TANGENT = 50_000  # one row then moves the sums too little for them to curve
_MOST_STACKED = 4096  # counts this small cost less in one call than in a call for each variant

Figure = Additive | Tangent


@dataclass(frozen=True)
class Jackknife:
    confusion: Confusion
    sampling: Sampling

    def limits(self, metric: Metric, positive: int) -> Limits:
        counts = self.confusion.counts
        figure = self._figure(metric, positive)
        bias, variance = self._leaving_one_out(figure)
        lowest = highest = figure.value - bias
        if metric.average in ("macro", "weighted") and self.confusion.classes > 2:
            other = lowest + self._bias_from_class_sizes(figure)
            lowest, highest = np.minimum(lowest, other), np.maximum(highest, other)
        missed, flagged, found = self._unseen(figure)
        worse, better = variance + missed + flagged, variance + found
        if metric.measure.better == "lower":
            worse, better = better, worse
        below, above = Spread(lowest, worse), Spread(highest, better)
        low, high, method = spread_limits(below, above, metric.measure.range, self.sampling.z)
        total = counts.support.sum(axis=-1) if metric.measure.name == "profit" else 1
        return Limits(low * total, high * total, method)

    def _figure(self, metric: Metric, positive: int) -> Figure:
        confusion = self.confusion
        exact = Additive(metric, positive, confusion.counts)
        is_large = confusion.groups == 1 and len(confusion.truth) > _FEWEST_CELLS_FOR_TANGENT
        return Tangent(exact) if is_large and not confusion.has_unanswered else exact

    def _leaving_one_out(self, figure: Figure) -> tuple[Floats, Floats]:
        batches, units = self._one_row_less
        changes = np.concatenate([figure.change(batch) for batch in batches], axis=1)
        tp, fp, fn, tn = (changes / units).swapaxes(0, 1)
        # What one unit of weight changes in the sums: each cell looks up its two classes.
        everywhere = tn.sum(axis=-1, keepdims=True) - tn
        as_truth = np.stack([everywhere + fn, everywhere + tp], axis=-1).reshape(len(tn), -1)
        as_predicted = np.append((fp - tn).reshape(len(tn), -1), np.zeros((len(tn), 1)), axis=1)
        truth_at, predicted_at, unit, rows = self._cells
        moved = as_truth.take(truth_at, axis=1) + as_predicted.take(predicted_at, axis=1)
        moved *= unit
        group = self.confusion.group
        sums = figure.sums[:, 0]
        moved += sums if self.confusion.groups == 1 else sums.take(group, axis=1)
        return moments(figure.of(moved), figure.value, rows, group)

    def _bias_from_class_sizes(self, figure: Figure) -> Floats:
        """The part of the bias that is absent if a fixed number of each class was collected.

        Nothing tells how the rows were collected, and over many classes that part outgrows the
        standard error, so the interval spans both cases.
        """
        curvature = sum(figure.change(batch).sum(axis=(1, 3)) for batch in self._resized) / 2
        return figure.of(figure.sums[:, 0] + curvature) - figure.value

    def _unseen(self, figure: Figure) -> Floats:
        """The variance that a miss, a false alarm and a hit which the sample lacks would add."""
        counts, classes = self.confusion.counts, self.confusion.classes
        occurs = (counts.support + counts.fp > 0) | (classes == 2)
        variances = []
        for batch in self._one_row_more:
            change = figure.of(figure.sums[..., None] + figure.change(batch))
            change -= figure.value[:, None]
            variances.append(np.square(change).sum(axis=-1, where=occurs & ~np.isnan(change)))
        return np.concatenate(variances) * (_UNSEEN_OF_TWO if classes == 2 else _UNSEEN)

    @cached_property
    def _one_row_less(self) -> tuple[list[Counts], Floats]:
        """For each of the four counts: the counts less one such row, and that row's weight."""
        counts = self.confusion.counts
        mass = np.array(counts)
        units = row_weight(np.array(self.confusion.squares), mass)
        less = np.where(mass > units * (1 + 1e-9), mass - units, 0.0)
        variants = [counts._replace(**{name: less[at]}) for at, name in enumerate(Counts._fields)]
        return _batched(variants), units

    @cached_property
    def _one_row_more(self) -> list[Counts]:
        counts, squares = self.confusion.counts, self.confusion.squares
        unit = row_weight(squares.support + squares.fp, counts.support + counts.fp)
        names = ("fn", "fp", "tp")
        return _batched([counts._replace(**{n: getattr(counts, n) + unit}) for n in names])

    @cached_property
    def _resized(self) -> list[Counts]:
        """The counts when a class's own size, or those of the others, moves one deviation."""
        confusion, counts = self.confusion, self.confusion.counts
        relative = np.nan_to_num(ratio(np.sqrt(confusion.squares.support), counts.support)) * 0.999
        truth_at, predicted_at, _, _ = self._cells
        moves = np.square(confusion.amounts.mass * relative.ravel()[truth_at // 2])
        others = np.sqrt(np.bincount(predicted_at + 1, moves, relative.size + 1)[1:])
        variants = [
            counts._replace(**moved)
            for sign in (1, -1)
            for moved in (
                {name: getattr(counts, name) * (1 + sign * relative) for name in ("tp", "fn")},
                {"fp": counts.fp + sign * others.reshape(relative.shape)},
            )
        ]
        return _batched(variants)

    @cached_property
    def _cells(self) -> tuple[Ints, Ints, Floats, Floats]:
        """Each cell's place by truth and by prediction, one row's weight, and its rows."""
        confusion, amounts = self.confusion, self.confusion.amounts
        first = confusion.group * confusion.classes
        is_hit = confusion.truth == confusion.predicted
        flags_other = ~is_hit & (confusion.predicted < confusion.classes)
        unit = row_weight(amounts.squared_mass, amounts.mass)
        predicted_at = np.where(flags_other, first + confusion.predicted, -1)
        return 2 * (first + confusion.truth) + is_hit, predicted_at, unit, amounts.mass / unit


def moments(left_out: Floats, value: Floats, rows: Floats, group: Ints) -> tuple[Floats, Floats]:
    """Bias and variance by group, from the value without one row of each cell of `rows` rows."""
    change = np.where(np.isnan(left_out), 0.0, left_out)
    change -= value if len(value) == 1 else value[group]
    moved = rows * change
    total, bias, variance = (
        part.sum(keepdims=True) if len(value) == 1 else sum_by(group, part, len(value))
        for part in (rows, moved, moved * change)
    )
    return np.where(total < _BIAS_LOST_IN_ROUNDING, bias, 0.0), variance


def _batched(variants: list[Counts]) -> list[Counts]:
    """Variants along a new first axis: all in one batch if they are small, or else one in each."""
    if variants[0].tp.size > _MOST_STACKED:
        return [variant.map(lambda count: count[None]) for variant in variants]
    return [Counts(*np.array(variants).swapaxes(0, 1))]
