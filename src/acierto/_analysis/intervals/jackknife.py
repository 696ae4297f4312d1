"""The jackknife, from counts alone: for many classes or many groups.

Leaving out a row changes the terms of its true and its predicted class, and takes a true negative
from the rest. So every cell's effect follows from four evaluations of the formula for each class.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from acierto._analysis.intervals.kinds import Kinds
from acierto._analysis.intervals.spread import Spread, spread_limits
from acierto._analysis.records import Limits, Sampling
from acierto._measures.counts import Counts, ratio
from acierto._measures.metric import Metric
from acierto._tally.amounts import row_weight, sum_by
from acierto._types import Floats, Ints

_UNSEEN = 0.5  # errors (or hits) of each class that the sample may have missed
_UNSEEN_OF_TWO = 1.0  # two classes come here as small slices, which need more
_BIAS_LOST_IN_ROUNDING = 1e8  # rows


class _Additive:
    """A metric as a function of sums over classes, around the observed counts."""

    def __init__(self, metric: Metric, positive: int, kinds: Kinds) -> None:
        self._metric, self._positive, self._classes = metric, positive, kinds.classes
        self._terms = self._terms_of(kinds.counts)
        self.sums = self.summed(self._terms)
        self.value = self.of(self.sums)

    def of(self, sums: Floats) -> Floats:
        if not self._metric.of_one_class:
            return self._metric.combine(tuple(sums))
        # Profit grows with the rows, so every figure is taken on a total of one.
        return self._metric.measure(Counts(*ratio(sums, sums.sum(axis=0))))

    def change(self, counts: Counts) -> Floats:
        """What each class's terms gain if it has these counts instead."""
        return self._terms_of(counts) - self._terms

    def summed(self, by_kind: Floats) -> Floats:
        return np.asarray(np.einsum("...k,k->...", by_kind, self._classes))

    def _terms_of(self, counts: Counts) -> Floats:
        if self._metric.of_one_class:
            return np.where(np.arange(len(self._classes)) == self._positive, counts, 0.0)
        return np.array(self._metric.terms(counts))


@dataclass(frozen=True)
class Jackknife:
    kinds: Kinds
    sampling: Sampling

    def limits(self, metric: Metric, positive: int) -> Limits:
        figure = _Additive(metric, positive, self.kinds)
        bias, variance = self._leaving_one_out(figure)
        lowest = highest = figure.value - bias
        if metric.average in ("macro", "weighted") and not self._has_two_classes:
            other = lowest + self._bias_from_class_sizes(figure)
            lowest, highest = np.minimum(lowest, other), np.maximum(highest, other)
        missed, flagged, found = (self._unseen(figure, added) for added in self._one_row_more)
        worse, better = variance + missed + flagged, variance + found
        if metric.measure.better == "lower":
            worse, better = better, worse
        below, above = Spread(lowest, worse), Spread(highest, better)
        low, high, method = spread_limits(below, above, metric.measure.range, self.sampling.z)
        total = figure.summed(self.kinds.counts.support) if metric.measure.name == "profit" else 1
        return Limits(low * total, high * total, method)

    def _leaving_one_out(self, figure: _Additive) -> tuple[Floats, Floats]:
        kinds = self.kinds
        tp, fp, fn, tn = (figure.change(less) / unit for less, unit in self._one_row_less)
        # What one unit of weight changes in the sums: each cell looks up its two classes.
        everywhere = figure.summed(tn)[..., None] - tn
        as_truth = np.stack([everywhere + fn, everywhere + tp], axis=-1).reshape(len(tn), -1)
        as_flagged = np.append((fp - tn).reshape(len(tn), -1), np.zeros((len(tn), 1)), axis=1)
        moved = as_truth.take(kinds.truth_at, axis=1) + as_flagged.take(kinds.flagged_at, axis=1)
        moved *= kinds.unit
        moved += figure.sums if len(figure.value) == 1 else figure.sums.take(kinds.group, axis=1)
        return moments(figure.of(moved), figure.value, kinds.rows, kinds.group)

    def _bias_from_class_sizes(self, figure: _Additive) -> Floats:
        """The part of the bias that is absent if a fixed number of each class was collected.

        Nothing tells how the rows were collected, and over many classes that part outgrows the
        standard error, so the interval spans both cases.
        """
        curvature = sum(figure.summed(figure.change(counts)) for counts in self._resized) / 2
        return figure.of(figure.sums + curvature) - figure.value

    def _unseen(self, figure: _Additive, added: Counts) -> Floats:
        """The variance that rows which the sample happened to miss would add."""
        change = figure.of(figure.sums[..., None] + figure.change(added)) - figure.value[:, None]
        counts, are_two = self.kinds.counts, self._has_two_classes
        counted = ~np.isnan(change) & ((counts.support + counts.fp > 0) | are_two)
        variance = figure.summed(np.where(counted, np.square(change), 0.0))
        return variance * (_UNSEEN_OF_TWO if are_two else _UNSEEN)

    @cached_property
    def _has_two_classes(self) -> bool:
        return bool(self.kinds.classes.sum() == 2)

    @cached_property
    def _one_row_less(self) -> list[tuple[Counts, Floats]]:
        """For each of the four counts: the counts less one such row, and that row's weight."""
        counts, variants = self.kinds.counts, []
        for name, count, squares in zip(Counts._fields, counts, self.kinds.squares, strict=True):
            unit = row_weight(squares, count)
            less = np.where(count > unit * (1 + 1e-9), count - unit, 0.0)
            variants.append((counts._replace(**{name: less}), unit))
        return variants

    @cached_property
    def _one_row_more(self) -> list[Counts]:
        counts, squares = self.kinds.counts, self.kinds.squares
        unit = row_weight(squares.support + squares.fp, counts.support + counts.fp)
        return [counts._replace(**{n: getattr(counts, n) + unit}) for n in ("fn", "fp", "tp")]

    @cached_property
    def _resized(self) -> list[Counts]:
        """The counts when a class's own size, or those of the others, moves one deviation."""
        kinds, counts = self.kinds, self.kinds.counts
        relative = np.nan_to_num(ratio(np.sqrt(kinds.squares.support), counts.support)) * 0.999
        moves = kinds.squared_mass * np.square(relative.ravel()[kinds.truth_at // 2])
        by_kind = np.bincount(kinds.flagged_at + 1, moves, relative.size + 1)[1:]
        others = np.sqrt(by_kind.reshape(relative.shape) / kinds.classes)
        return [
            counts._replace(**moved)
            for sign in (1, -1)
            for moved in (
                {name: getattr(counts, name) * (1 + sign * relative) for name in ("tp", "fn")},
                {"fp": counts.fp + sign * others},
            )
        ]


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
