"""Sparse confusion matrices: one, or one for each of many groups."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from acierto._errors import refusal
from acierto._measures.counts import Counts, Matrix
from acierto._tally.amounts import Amounts, places_by
from acierto._tally.counting import combine
from acierto._types import Array, Floats, Ints

_MOST_PART_COUNTS = 4_000_000  # parts by classes
_FEWEST_MERGED = 100


@dataclass(frozen=True)
class ClusterParts:
    """Each cluster's own counts. A cluster that spans several groups has a part in each."""

    group: Ints
    cluster: Ints
    counts: Counts  # parts by classes
    cells: "Confusion | None" = None  # with a group for each part
    repeats: Ints | None = None  # the equal parts that each stands for

    @classmethod
    def of_counts(cls, counts: Counts) -> Self:
        """From a positive class's counts, which are groups by clusters."""
        group, cluster = np.indices(counts.tp.shape).reshape(2, -1)
        return cls(group, cluster, counts.map(np.ravel).both_classes())

    @cached_property
    def distinct(self) -> "ClusterParts":
        """Parts of a group that have the same counts, as one. Small clusters come in few kinds."""
        counts = [of_class for count in self.counts for of_class in count.T]
        keys = [self.group, *(count.astype(np.int32) for count in counts)]
        if not all(map(np.array_equal, keys[1:], counts)):
            return self
        kinds, examples = combine(keys, [int(key.max(initial=0)) + 1 for key in keys])
        own, repeats = self.counts.map(lambda count: count[examples]), np.bincount(kinds)
        return ClusterParts(self.group[examples], self.cluster[examples], own, None, repeats)


@dataclass(frozen=True)
class Confusion:
    """Cells in sorted order. A prediction equal to `classes` stands for no prediction.

    If the rows have no truth, that equals `classes` too, and only what was flagged has meaning.
    """

    group: Ints
    truth: Ints
    predicted: Ints
    amounts: Amounts
    groups: int
    classes: int
    parts: ClusterParts | None = None  # None if the rows are independent

    @classmethod
    def summing(
        cls,
        keys: tuple[Ints, Ints, Ints],
        amounts: Amounts,
        groups: int,
        classes: int,
        cluster: Ints | None = None,
    ) -> Self:
        """From entries keyed by (group, truth, predicted), which may repeat.

        `cluster` numbers each entry's cluster from 0; gaps do no harm.
        """
        cells, examples = combine(keys, (groups, classes + 1, classes + 1))
        totals = amounts.summed(cells, len(examples))
        kept = totals.rows > 0
        group, truth, predicted = (key[examples[kept]] for key in keys)
        parts = None if cluster is None else _parts(keys, amounts, groups, classes, cluster)
        return cls(group, truth, predicted, totals[kept], groups, classes, parts)

    @classmethod
    def of_counts(
        cls, mass: Counts, squares: Counts | None, parts: ClusterParts | None = None
    ) -> Self:
        """A two-class matrix for each entry of flat counts. Class 1 is the positive one."""
        groups = len(mass.tp)
        group, truth, predicted = np.indices((groups, 2, 2)).reshape(3, -1)
        cells, squared = (
            np.stack([c.tn, c.fp, c.fn, c.tp], -1).ravel() for c in (mass, squares or mass)
        )
        rows = np.ceil(np.minimum(cells, 2.0**62)).astype(np.int64)
        amounts = Amounts(rows) if squares is None else Amounts(rows, cells, squared)
        return cls(group, truth, predicted, amounts, groups, 2, parts)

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

    def entries(self, group: int | None) -> tuple[Ints, Ints, Amounts, Ints | None]:
        """The truth, prediction, amounts and any cluster of one group's cells, or of all."""
        kept = slice(None) if group is None else self._entries_of_each_group[group]
        cells, cluster = self, None
        if (parts := self.parts) and parts.cells:
            cells, cluster = parts.cells, parts.cluster[parts.cells.group[kept]]
        return cells.truth[kept], cells.predicted[kept], cells.amounts[kept], cluster

    @cached_property
    def _entries_of_each_group(self) -> list[Ints]:
        parts = self.parts
        groups = parts.group[parts.cells.group] if parts and parts.cells else self.group
        return places_by(groups, self.groups)

    def pooled(self, only: int | None = None) -> "Confusion":
        """All the groups as one, or `only` that group."""
        if self.groups == 1:
            return self
        return self._whole if only is None else self._as_one_group(only)

    @cached_property
    def _whole(self) -> "Confusion":
        return self._as_one_group(None)

    def _as_one_group(self, only: int | None) -> "Confusion":
        truth, predicted, amounts, cluster = self.entries(only)
        return self.summing((0 * truth, truth, predicted), amounts, 1, self.classes, cluster)

    def block(self, start: int, stop: int) -> "Confusion":
        """The groups in this range, as independent rows."""
        kept = (self.group >= start) & (self.group < stop)
        keys = (self.group[kept] - start, self.truth[kept], self.predicted[kept])
        return Confusion(*keys, self.amounts[kept], min(stop, self.groups) - start, self.classes)

    def one_against_rest(self) -> "Confusion":
        """Each class of a single group as a two-class matrix of its own."""
        squares = self.squares.map(np.ravel) if self.is_weighted else None
        parts = self.parts and ClusterParts.of_counts(self.parts.counts.map(np.transpose))
        return self.of_counts(self.counts.map(np.ravel), squares, parts)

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

        if self.truth.max(initial=0) == self.classes:
            flagged = sums(self.predicted, values)
            rows = np.bincount(self.group, values, self.groups)[:, None]
            return Counts(0 * flagged, flagged, 0 * flagged, np.maximum(rows - flagged, 0))
        errors = values * ~is_hit
        hits = sums(self.truth, values * is_hit)
        return Counts.from_errors(hits, sums(self.predicted, errors), sums(self.truth, errors))


def merged_to_fit(cluster: Ints, counts_of_each: int) -> Ints:
    """Merges clusters whose counts would not fit in memory. Their unions are independent too."""
    return cluster % max(_FEWEST_MERGED, _MOST_PART_COUNTS // counts_of_each)


def _parts(
    keys: tuple[Ints, Ints, Ints], amounts: Amounts, groups: int, classes: int, cluster: Ints
) -> ClusterParts:
    counted = amounts.mass > 0
    group, truth, predicted, cluster = (key[counted] for key in (*keys, cluster))
    part, examples = combine((group, cluster), (groups, int(cluster.max(initial=0)) + 1))
    if len(examples) * classes > _MOST_PART_COUNTS:
        cluster = merged_to_fit(cluster, groups * classes)
        part, examples = combine((group, cluster), (groups, int(cluster.max()) + 1))
    if len(examples) * classes > 5 * _MOST_PART_COUNTS:
        raise refusal("errors.too_many_slices", slices=groups, classes=classes)
    cells = Confusion.summing((part, truth, predicted), amounts[counted], len(examples), classes)
    return ClusterParts(group[examples], cluster[examples], cells.counts, cells)


def first_group(counts: Counts) -> Counts:
    return counts.map(lambda values: values[0])
