"""Counting rows that may each hold several labels."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from acierto._labels.identity import plain_levels, unite
from acierto._tally.axes import coded
from acierto._tally.counting import count
from acierto._tally.rows import Coded, Rows
from acierto._tally.schema import OUTCOME_ROLES, Role
from acierto._tally.table import CountTable
from acierto._types import Ints, Label, Mask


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


def count_sets(
    truth: LabelSets, predicted: Sequence[LabelSets], rest: Rows
) -> tuple[CountTable, CountTable]:
    """Two tables: rows by (tp, fp, fn, slices), and labels by (label, truth, predicted, slices).

    `rest` has only the group keys. Its scores, if any, have a column for each of the
    truth's levels. Without scores, true negatives are left out, so sparse input stays sparse.
    Several models each have their own tp, fp, fn and predicted, and their scores a last axis.
    """
    sides = (truth, *predicted)
    labels, places = unite([plain_levels(side.members.levels) for side in sides])
    width = max(1, len(labels))
    held, *flagged = (
        _distinct(side.rows * width + at[side.members.codes])
        for side, at in zip(sides, places, strict=True)
    )
    if rest.scores is None:
        pairs = _distinct(np.concatenate([held, *flagged]))
    else:
        pairs = np.arange(truth.length * width)
    is_true, is_flagged = _marked(pairs, held), [_marked(pairs, own) for own in flagged]
    rows, members = np.divmod(pairs, width)
    outcomes = (o for own in is_flagged for o in (is_true & own, ~is_true & own, is_true & ~own))
    per_row = [np.bincount(rows[outcome], minlength=truth.length) for outcome in outcomes]
    roles = (*OUTCOME_ROLES * len(predicted), *rest.roles)
    by_row = count(replace(rest, keys=(*per_row, *rest.keys), roles=roles, scores=None))
    label = Coded(members, labels, truth.members.declared)
    by_label = replace(
        replace(rest, scores=None).map_numbers(lambda values: values[rows]),
        keys=(label, is_true, *is_flagged, *(coded(key).take(rows) for key in rest.keys)),
        roles=(Role.LABEL, Role.TRUTH, *[Role.PREDICTED] * len(predicted), *rest.roles),
        scores=None if rest.scores is None else rest.scores.reshape(-1, *rest.scores.shape[2:]),
    )
    # The intervals leave out one row of each cell in turn, so each must have one.
    return by_row.occupied(), count(by_label)


def _distinct(values: Ints) -> Ints:
    ordered = np.sort(values)
    distinct: Ints = ordered[np.diff(ordered, prepend=-1) > 0]
    return distinct


def _marked(pairs: Ints, chosen: Ints) -> Mask:
    marks = np.zeros(len(pairs), bool)
    marks[pairs.searchsorted(chosen)] = True
    return marks
