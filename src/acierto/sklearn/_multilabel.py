"""Two indicator matrices, reduced to the entries that either holds."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from acierto._measures.counts import Counts
from acierto._sources.memory.arrays import is_sparse
from acierto._types import Array, Floats, Ints, Label, Mask
from acierto.sklearn._numbers import Weights, check_weights
from acierto.sklearn._targets import Grid

_MISS, _FALSE_ALARM, _HIT = 1, 2, 3  # a hit is both true and flagged: the sum of the others


class Multilabel(NamedTuple):
    """Entry i is in row `rows[i]` and column `columns[i]`. True negatives are left out."""

    labels: range
    length: int
    rows: Ints
    columns: Ints
    outcomes: Array
    weights: Weights | None

    @property
    def counts_type(self) -> type:
        is_whole = self.weights is None or (self.weights.are_whole and not len(self.rows))
        return np.int64 if is_whole else np.float64

    @property
    def row_weights(self) -> Floats:
        return np.ones(self.length) if self.weights is None else self.weights.values

    def counts(self, wanted: Sequence[Label] | None = None) -> Counts:
        """The counts of each label."""
        weights = None if self.weights is None else self.weights.values[self.rows]
        tp, fp, fn = self._totals(self.columns, len(self.labels), weights)
        counts = Counts(tp, fp, fn, self.row_weights.sum() - tp - fp - fn)
        return counts if wanted is None else counts.of(self._places(wanted))

    def counts_by_row(self, wanted: Sequence[Label] | None = None) -> Counts:
        """The counts of each row over its labels, times the row's weight."""
        width, repeats = len(self.labels), None
        if wanted is not None:
            repeats = np.bincount(self._places(wanted), minlength=width)[self.columns]
            width = len(wanted)
        tp, fp, fn = self._totals(self.rows, self.length, repeats)
        counts = Counts(tp, fp, fn, width - tp - fp - fn)
        return counts if self.weights is None else counts.map(self.weights.values.__mul__)

    def matches(self) -> tuple[Floats, Floats]:
        """The mass of the rows with every label right, and of the others."""
        wrong = np.zeros(self.length, bool)
        wrong[self.rows[self.outcomes != _HIT]] = True
        weights = self.row_weights
        return weights[~wrong].sum(), weights[wrong].sum()

    def support(self, wanted: Sequence[Label] | None) -> Floats:
        """The mass of each label's true rows, added in row order."""
        weights = self.row_weights[self.rows] * (self.outcomes != _FALSE_ALARM)
        totals = np.bincount(self.columns, weights, len(self.labels)).astype(np.float64)
        return totals if wanted is None else totals[self._places(wanted)]

    def _totals(self, groups: Ints, size: int, weights: Any) -> tuple[Floats, Floats, Floats]:
        """The true positives, false positives and false negatives of each group."""
        cells = np.bincount(4 * groups + self.outcomes, weights, 4 * size)
        totals = cells.astype(np.float64, copy=False).reshape(size, 4)
        return totals[:, _HIT], totals[:, _FALSE_ALARM], totals[:, _MISS]

    def _places(self, wanted: Sequence[Label]) -> Ints:
        for label in wanted:
            if label not in self.labels:
                raise ValueError(
                    "For indicator matrices, labels are column numbers from 0 to "
                    f"{len(self.labels) - 1}, and {label!r} is not one."
                )
        return np.array(wanted, np.int64)


def count_grids(truth: Grid, predicted: Grid, weights: Weights | None) -> Multilabel:
    held, flagged = truth.held, predicted.held
    length, width = held.shape
    if flagged.shape[1] != width:
        raise ValueError(f"y_pred has {flagged.shape[1]} columns, but y_true has {width}.")
    if weights is not None:
        check_weights(weights.values)
    entries = _sparse_entries if is_sparse(held) or is_sparse(flagged) else _dense_entries
    return Multilabel(range(width), length, *entries(held, flagged), weights)


def _dense_entries(held: Mask, flagged: Mask) -> tuple[Ints, Ints, Array]:
    outcomes = _outcomes(held, flagged).ravel()
    places = np.flatnonzero(outcomes != 0)
    rows = places // held.shape[1]
    return rows, places - rows * held.shape[1], outcomes[places]


def _sparse_entries(held: Any, flagged: Any) -> tuple[Ints, Ints, Array]:
    """Adding two sparse matrices merges their rows, which needs no sort."""
    compressed = type(held if is_sparse(held) else flagged)
    outcomes = _outcomes(compressed(held), compressed(flagged))
    rows = np.repeat(np.arange(outcomes.shape[0]), np.diff(outcomes.indptr))
    return rows, outcomes.indices.astype(np.int64), outcomes.data


def _outcomes(held: Any, flagged: Any) -> Any:
    return held.astype(np.int8) * _MISS + flagged.astype(np.int8) * _FALSE_ALARM
