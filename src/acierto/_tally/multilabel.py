"""Counting rows that may each hold several labels."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from acierto._labels.identity import plain_levels, unite
from acierto._tally.axes import coded
from acierto._tally.counting import count
from acierto._tally.rows import Coded, Rows
from acierto._tally.table import CountTable
from acierto._types import Array, Ints, Label, Mask


@dataclass(frozen=True)
class LabelSets:
    """A sparse indicator matrix: row `rows[i]` holds label `members.codes[i]`."""

    length: int
    rows: Ints
    members: Coded

    @classmethod
    def from_indicators(cls, held: Mask, labels: Sequence[Label]) -> Self:
        rows, columns = np.divmod(np.flatnonzero(held), held.shape[1])
        return cls(len(held), rows, Coded(columns, labels, declared=True))

    @classmethod
    def from_sets(cls, sets: Sequence[Iterable[Label]]) -> Self:
        listed = [list(labels) for labels in sets]
        rows = np.repeat(np.arange(len(listed)), [len(labels) for labels in listed])
        return cls(len(listed), rows, coded([label for labels in listed for label in labels]))


def count_sets(truth: LabelSets, predicted: LabelSets, rest: Rows) -> tuple[CountTable, CountTable]:
    """Two tables: rows by (tp, fp, fn, slices), and labels by (label, truth, predicted, slices).

    `rest` has the slice columns as its keys. Its scores, if any, have a column for each of the
    truth's levels. Without scores, true negatives are left out, so sparse input stays sparse.
    """
    sides = (truth, predicted)
    labels, places = unite([plain_levels(side.members.levels) for side in sides])
    width = max(1, len(labels))
    held, flagged = (
        _distinct(side.rows * width + at[side.members.codes])
        for side, at in zip(sides, places, strict=True)
    )
    if rest.scores is None:
        pairs = _distinct(np.concatenate([held, flagged]))
    else:
        pairs = np.arange(truth.length * width)
    is_true, is_flagged = _marked(pairs, held), _marked(pairs, flagged)
    rows, members = np.divmod(pairs, width)
    outcomes = (is_true & is_flagged, ~is_true & is_flagged, is_true & ~is_flagged)
    per_row = [np.bincount(rows[outcome], minlength=truth.length) for outcome in outcomes]
    by_row = count(replace(rest, keys=(*per_row, *rest.keys), scores=None))

    def spread(values: Array | None) -> Array | None:
        return None if values is None else values[rows]

    slices = [replace(key, codes=key.codes[rows]) for key in map(coded, rest.keys)]
    by_label = Rows(
        (Coded(members, labels, truth.members.declared), is_true, is_flagged, *slices),
        None if rest.scores is None else rest.scores.ravel(),
        spread(rest.count),
        spread(rest.weight),
        spread(rest.weight_squared),
    )
    # The intervals leave out one row of each cell in turn, so each must have one.
    return by_row.select(by_row.amounts.rows > 0), count(by_label)


def _distinct(values: Ints) -> Ints:
    ordered = np.sort(values)
    distinct: Ints = ordered[np.diff(ordered, prepend=-1) > 0]
    return distinct


def _marked(pairs: Ints, chosen: Ints) -> Mask:
    marks = np.zeros(len(pairs), bool)
    marks[pairs.searchsorted(chosen)] = True
    return marks
