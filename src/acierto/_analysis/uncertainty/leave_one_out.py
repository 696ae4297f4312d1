"""What a figure would be without one row, worked out from counts alone.

Every figure here is a function of a few sums, and a row adds a known amount to each of them. So
leaving it out takes one subtraction, and all the rows of a cell have the same effect.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from acierto._analysis.uncertainty.class_kinds import Kinds
from acierto._measures.counts import Counts, ratio
from acierto._measures.metric import Metric
from acierto._tally.amounts import row_weight, sum_by
from acierto._types import Floats, Ints

_BIAS_LOST_IN_ROUNDING = 1e8  # rows
_ROUNDING = 1e-12


@dataclass(frozen=True)
class Summed:
    """A figure for each group of a table, as a function of sums over the group's cells."""

    of: Callable[[Floats], Floats]  # takes the sums on the first axis
    sums: Floats  # sums by groups
    per_weight: Floats  # sums by cells: what one unit of a cell's weight adds
    group: Ints  # of each cell

    @cached_property
    def value(self) -> Floats:
        return self.of(self.sums)

    def without(self, weight: Floats) -> Floats:
        """For each cell, its group's figure once this much of the cell is left out."""
        return self.of(self._by_cell(self.sums) - self.per_weight * weight)

    def changes_without_cells(self) -> Floats:
        """Where `per_weight` is all that a cell adds: how the figure moves without each cell."""
        sums = self._by_cell(self.sums)
        rest = sums - self.per_weight
        left_out = self.of(np.where(np.abs(rest) > np.abs(sums) * _ROUNDING, rest, 0.0))
        return np.nan_to_num(left_out, posinf=0, neginf=0) - self._by_cell(self.value)

    def bias_and_variance(self, unit: Floats, rows: Floats) -> tuple[Floats, Floats]:
        """The jackknife's, for each group, where each cell has `rows` rows that weigh `unit`."""
        return moments(self.without(unit), self.value, rows, self.group)

    def _by_cell(self, by_group: Floats) -> Floats:
        return by_group if by_group.shape[-1] == 1 else by_group.take(self.group, axis=-1)


def moments(left_out: Floats, value: Floats, rows: Floats, group: Ints) -> tuple[Floats, Floats]:
    """Each group's bias and variance, from its figure without one row of each of its cells."""
    groups = len(value)
    change = np.where(np.isnan(left_out), 0.0, left_out) - (value if groups == 1 else value[group])
    moved = rows * change
    total, bias, variance = (
        part.sum(keepdims=True) if groups == 1 else sum_by(group, part, groups)
        for part in (rows, moved, moved * change)
    )
    return np.where(total < _BIAS_LOST_IN_ROUNDING, bias, 0.0), variance


def row_step(squares: Floats, mass: Floats, least_share: float) -> Floats:
    """The weight of one row, or this share of all if that is more."""
    return np.maximum(row_weight(squares, mass), mass * least_share)


class ClassSums:
    """A label metric as a function of sums over the classes.

    A row changes the terms of its true and its predicted class, and is a true negative of the
    rest. So every cell's effect follows from four evaluations of the formula for each class.
    """

    def __init__(self, metric: Metric, positive_index: int, kinds: Kinds) -> None:
        self._metric, self._positive, self._kinds = metric, positive_index, kinds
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

    def with_one_class(self, counts: Counts) -> Floats:
        """For each class, the figure if that class alone had these counts."""
        return self.of(self.sums[..., None] + self.change(counts))

    def summed(self, by_kind: Floats) -> Floats:
        return np.asarray(np.einsum("...k,k->...", by_kind, self._kinds.classes))

    def by_cell(self, one_row_less: list[tuple[Counts, Floats]]) -> Summed:
        kinds = self._kinds
        tp, fp, fn, tn = (self.change(less) / -unit for less, unit in one_row_less)
        elsewhere = self.summed(tn)[..., None] - tn
        as_truth = np.stack([elsewhere + fn, elsewhere + tp], axis=-1).reshape(len(tn), -1)
        as_flagged = np.append((fp - tn).reshape(len(tn), -1), np.zeros((len(tn), 1)), axis=1)
        added = as_truth.take(kinds.truth_at, axis=1) + as_flagged.take(kinds.flagged_at, axis=1)
        return Summed(self.of, self.sums, added, kinds.group)

    def _terms_of(self, counts: Counts) -> Floats:
        if self._metric.of_one_class:
            return np.where(np.arange(len(self._kinds.classes)) == self._positive, counts, 0.0)
        return np.array(self._metric.terms(counts))


def one_row_less(kinds: Kinds, least_share: float = 0.0) -> list[tuple[Counts, Floats]]:
    """For each of the four counts: the counts less one such row, and that row's weight."""
    variants = []
    for name, count, squares in zip(Counts._fields, kinds.counts, kinds.squares, strict=True):
        unit = row_step(squares, count, least_share)
        less = np.where(count > unit * (1 + 1e-9), count - unit, 0.0)
        variants.append((kinds.counts._replace(**{name: less}), unit))
    return variants
