"""The jackknife, from counts alone: for many classes, many groups, or very many rows.

Leaving out a row changes the terms of its true and its predicted class, and takes a true negative
from the rest. So every cell's effect follows from four evaluations of the formula for each class.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from acierto._analysis.confusion import Confusion
from acierto._analysis.intervals.spread import Spread, spread_limits
from acierto._analysis.records import Limits
from acierto._measures.counts import Counts, ratio
from acierto._measures.metric import Metric
from acierto._tally.amounts import row_weight, sum_by
from acierto._types import Floats, Ints

_UNSEEN = 0.5  # errors (or hits) of each class that the sample may have missed
_UNSEEN_OF_TWO = 1.0  # two classes come here as small slices, which need more
_BIAS_LOST_IN_ROUNDING = 1e8  # rows


class _Additive:
    """A metric as a function of sums over classes, around the observed counts."""

    def __init__(self, metric: Metric, positive: int, counts: Counts) -> None:
        self._metric, self._is_positive = metric, np.arange(counts.tp.shape[-1]) == positive
        self._terms = self._terms_of(counts)
        self.sums = self._terms.sum(axis=-1)
        self.value = self.of(self.sums)

    def of(self, sums: Floats) -> Floats:
        if not self._metric.of_one_class:
            return self._metric.combine(tuple(sums))
        # Profit grows with the rows, so every figure is taken on a total of one.
        return self._metric.measure(Counts(*ratio(sums, sums.sum(axis=0))))

    def change(self, counts: Counts) -> Floats:
        """What each class's terms gain if it has these counts instead."""
        return self._terms_of(counts) - self._terms

    def _terms_of(self, counts: Counts) -> Floats:
        if self._metric.of_one_class:
            return np.where(self._is_positive, counts, 0.0)
        return np.array(self._metric.terms(counts))


@dataclass(frozen=True)
class Jackknife:
    confusion: Confusion

    def limits(self, metric: Metric, positive: int, z: float) -> Limits:
        counts = self.confusion.counts
        figure = _Additive(metric, positive, counts)
        bias, variance = self._leaving_one_out(figure)
        centres = [figure.value - bias]
        if metric.average in ("macro", "weighted") and self.confusion.classes > 2:
            centres.append(centres[0] + self._bias_from_class_sizes(figure))
        missed, flagged, found = (self._unseen(figure, added) for added in self._one_row_more)
        worse, better = variance + missed + flagged, variance + found
        if metric.measure.better == "lower":
            worse, better = better, worse
        below, above = Spread(np.min(centres, 0), worse), Spread(np.max(centres, 0), better)
        low, high, method = spread_limits(below, above, metric.measure.range, z)
        total = counts.support.sum(axis=-1) if metric.measure.name == "profit" else 1
        return Limits(low * total, high * total, method)

    def _leaving_one_out(self, figure: _Additive) -> tuple[Floats, Floats]:
        tp, fp, fn, tn = (figure.change(less) / unit for less, unit in self._one_row_less)
        # What one unit of weight changes in the sums: each cell looks up its two classes.
        everywhere = tn.sum(axis=-1, keepdims=True) - tn
        as_truth = np.stack([everywhere + fn, everywhere + tp], axis=-1).reshape(len(tn), -1)
        as_predicted = np.append((fp - tn).reshape(len(tn), -1), np.zeros((len(tn), 1)), axis=1)
        truth_at, predicted_at, unit, rows = self._cells
        moved = as_truth.take(truth_at, axis=1) + as_predicted.take(predicted_at, axis=1)
        moved *= unit
        group = self.confusion.group
        moved += figure.sums if self.confusion.groups == 1 else figure.sums.take(group, axis=1)
        return moments(figure.of(moved), figure.value, rows, group)

    def _bias_from_class_sizes(self, figure: _Additive) -> Floats:
        """The part of the bias that is absent if a fixed number of each class was collected.

        Nothing tells how the rows were collected, and over many classes that part outgrows the
        standard error, so the interval spans both cases.
        """
        curvature = sum(figure.change(counts) for counts in self._resized) / 2
        return figure.of(figure.sums + np.sum(curvature, axis=-1)) - figure.value

    def _unseen(self, figure: _Additive, added: Counts) -> Floats:
        """The variance that rows which the sample happened to miss would add."""
        change = figure.of(figure.sums[..., None] + figure.change(added)) - figure.value[:, None]
        counts = self.confusion.counts
        counted = ~np.isnan(change) & ((counts.support + counts.fp > 0) | (change.shape[-1] == 2))
        rows = _UNSEEN_OF_TWO if self.confusion.classes == 2 else _UNSEEN
        return np.asarray(rows * np.square(change).sum(axis=-1, where=counted))

    @cached_property
    def _one_row_less(self) -> list[tuple[Counts, Floats]]:
        """For each of the four counts: the counts less one such row, and that row's weight."""
        counts, variants = self.confusion.counts, []
        for name, count, squares in zip(
            Counts._fields, counts, self.confusion.squares, strict=True
        ):
            unit = row_weight(squares, count)
            less = np.where(count > unit * (1 + 1e-9), count - unit, 0.0)
            variants.append((counts._replace(**{name: less}), unit))
        return variants

    @cached_property
    def _one_row_more(self) -> list[Counts]:
        counts, squares = self.confusion.counts, self.confusion.squares
        unit = row_weight(squares.support + squares.fp, counts.support + counts.fp)
        return [counts._replace(**{n: getattr(counts, n) + unit}) for n in ("fn", "fp", "tp")]

    @cached_property
    def _resized(self) -> list[Counts]:
        """The counts when a class's own size, or those of the others, moves one deviation."""
        confusion, counts = self.confusion, self.confusion.counts
        relative = np.nan_to_num(ratio(np.sqrt(confusion.squares.support), counts.support)) * 0.999
        truth_at, predicted_at, _, _ = self._cells
        moves = np.square(confusion.amounts.mass * relative.ravel()[truth_at // 2])
        others = np.sqrt(np.bincount(predicted_at + 1, moves, relative.size + 1)[1:])
        return [
            counts._replace(**moved)
            for sign in (1, -1)
            for moved in (
                {name: getattr(counts, name) * (1 + sign * relative) for name in ("tp", "fn")},
                {"fp": counts.fp + sign * others.reshape(relative.shape)},
            )
        ]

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
    parts = (rows, rows * change, rows * change * change)
    total, bias, variance = (
        part.sum(keepdims=True) if len(value) == 1 else sum_by(group, part, len(value))
        for part in parts
    )
    return np.where(total < _BIAS_LOST_IN_ROUNDING, bias, 0.0), variance
