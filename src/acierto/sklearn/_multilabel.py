"""Two indicator matrices, reduced to the entries that either holds."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from acierto._measures.counts import Counts
from acierto._sources.arrays import is_sparse
from acierto._sources.grids import indicator_sets
from acierto._tally.multilabel import Aligned, align
from acierto._types import Floats, Ints, Label
from acierto.sklearn._numbers import Weights, check_weights
from acierto.sklearn._targets import Grid


class Multilabel(NamedTuple):
    entries: Aligned
    length: int
    weights: Weights | None

    @property
    def labels(self) -> Sequence[Label]:
        return self.entries.labels

    @property
    def counts_type(self) -> type:
        return np.int64 if self.weights is None else np.float64

    @property
    def row_weights(self) -> Floats:
        return np.ones(self.length) if self.weights is None else self.weights.values

    def counts(self, wanted: Sequence[Label] | None = None) -> Counts:
        """The counts of each label."""
        weights = None if self.weights is None else self.weights.values[self.entries.rows]
        tp, fp, fn = self._outcomes(self.entries.members, len(self.labels), weights)
        counts = Counts(tp, fp, fn, self.row_weights.sum() - tp - fp - fn)
        return counts if wanted is None else counts.of(self._columns(wanted))

    def counts_by_row(self, wanted: Sequence[Label] | None = None) -> Counts:
        """The counts of each row over its labels, times the row's weight."""
        width, repeats = len(self.labels), None
        if wanted is not None:
            repeats = np.bincount(self._columns(wanted), minlength=width)[self.entries.members]
            width = len(wanted)
        tp, fp, fn = self._outcomes(self.entries.rows, self.length, repeats)
        counts = Counts(tp, fp, fn, width - tp - fp - fn)
        return counts if self.weights is None else counts.map(self.weights.values.__mul__)

    def matches(self) -> tuple[Floats, Floats]:
        """The mass of the rows with every label right, and of the others."""
        wrong = np.zeros(self.length, bool)
        wrong[self.entries.rows[self.entries.is_true != self.entries.is_flagged]] = True
        weights = self.row_weights
        return weights[~wrong].sum(), weights[wrong].sum()

    def _outcomes(self, groups: Ints, size: int, weights: Any) -> Floats:
        """Three rows: the true positives, false positives and false negatives of each group."""
        outcome = 2 * ~self.entries.is_flagged + ~self.entries.is_true
        totals = np.bincount(outcome * size + groups, weights, 3 * size)
        return totals.astype(np.float64, copy=False).reshape(3, size)

    def _columns(self, wanted: Sequence[Label]) -> Ints:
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
    if is_sparse(held) or is_sparse(flagged):
        entries = align(indicator_sets(held, "y_true"), indicator_sets(flagged, "y_pred"))
        return Multilabel(entries._replace(labels=range(width)), length, weights)
    places = np.flatnonzero(held | flagged)
    rows = places // width
    sides = held.ravel()[places], flagged.ravel()[places]
    return Multilabel(Aligned(range(width), rows, places - rows * width, *sides), length, weights)
