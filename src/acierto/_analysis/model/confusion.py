"""Sparse confusion matrices: one, or one for each of many groups."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from acierto._measures.counts import Counts, Matrix
from acierto._tally.amounts import Amounts
from acierto._tally.counting import combine
from acierto._types import Array, Floats, Ints


@dataclass(frozen=True)
class Confusion:
    """Cells in sorted order. A prediction equal to `classes` stands for no prediction."""

    group: Ints
    truth: Ints
    predicted: Ints
    amounts: Amounts
    groups: int
    classes: int

    @classmethod
    def summing(
        cls, keys: tuple[Ints, Ints, Ints], amounts: Amounts, groups: int, classes: int
    ) -> Self:
        """From entries keyed by (group, truth, predicted), which may repeat."""
        cells, examples = combine(keys, (groups, classes, classes + 1))
        totals = amounts.summed(cells, len(examples))
        kept = totals.rows > 0
        group, truth, predicted = (key[examples[kept]] for key in keys)
        return cls(group, truth, predicted, totals[kept], groups, classes)

    @classmethod
    def of_counts(cls, mass: Counts, squares: Counts | None) -> Self:
        """A two-class matrix for each entry of flat counts. Class 1 is the positive one."""
        groups = len(mass.tp)
        group, truth, predicted = np.indices((groups, 2, 2)).reshape(3, -1)
        cells, squared = (
            np.stack([c.tn, c.fp, c.fn, c.tp], -1).ravel() for c in (mass, squares or mass)
        )
        rows = np.ceil(np.minimum(cells, 2.0**62)).astype(np.int64)
        amounts = Amounts(rows) if squares is None else Amounts(rows, cells, squared)
        return cls(group, truth, predicted, amounts, groups, 2)

    @property
    def is_weighted(self) -> bool:
        return self.amounts.weight is not None

    @property
    def has_unanswered(self) -> bool:
        return bool(self.predicted.max(initial=0) == self.classes)

    @cached_property
    def counts(self) -> Counts:
        """Arrays of groups by classes."""
        return self._counts_of(self.amounts.mass)

    @cached_property
    def squares(self) -> Counts:
        """The same sums, of squared weights."""
        return self._counts_of(self.amounts.squared_mass) if self.is_weighted else self.counts

    @cached_property
    def rows(self) -> Counts:
        """The same sums, of rows whatever their weight."""
        return self._counts_of(self.amounts.rows) if self.is_weighted else self.counts

    def pooled(self) -> "Confusion":
        if self.groups == 1:
            return self
        keys = (np.zeros_like(self.group), self.truth, self.predicted)
        return self.summing(keys, self.amounts, 1, self.classes)

    def one_against_rest(self) -> "Confusion":
        """Each class of each group as a two-class matrix of its own."""
        squares = self.squares.map(np.ravel) if self.is_weighted else None
        return self.of_counts(self.counts.map(np.ravel), squares)

    def dense(self, values: Array) -> Array:
        """Groups by truth by prediction, with one more column if some rows got no prediction."""
        shape = (self.groups, self.classes, self.classes + self.has_unanswered)
        matrix = np.zeros(shape, values.dtype)
        matrix[self.group, self.truth, self.predicted] = values
        return matrix

    def matrix(self, group: int) -> Matrix:
        cells = slice(*self.group.searchsorted([group, group + 1]))
        counts = self.counts.map(lambda values: values[group])
        mass = self.amounts.mass[cells]
        return Matrix(
            self.truth[cells], self.predicted[cells], mass, counts.support, counts.flagged
        )

    def _counts_of(self, values: Array) -> Counts:
        width = self.classes + 1
        is_hit = self.truth == self.predicted

        def sums(classes: Ints, amounts: Array) -> Floats:
            flat = np.bincount(self.group * width + classes, amounts, self.groups * width)
            table = flat.astype(np.float64, copy=False).reshape(self.groups, width)[:, :-1]
            return np.asfortranarray(table)  # sums over few classes are slow along a row

        errors = values * ~is_hit
        hits = sums(self.truth, values * is_hit)
        return Counts.from_errors(hits, sums(self.predicted, errors), sums(self.truth, errors))


def first_group(counts: Counts) -> Counts:
    return counts.map(lambda values: values[0])
