"""Two columns of labels, counted once into the cells of a sparse confusion matrix."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from acierto._labels.identity import positions
from acierto._measures.counts import Counts, Matrix
from acierto._tally.amounts import Amounts, sum_by
from acierto._tally.counting import BadNumberError, Dense, count, count_dense
from acierto._tally.rows import Coded, Rows
from acierto._types import Array, Floats, Ints, Label
from acierto.sklearn._numbers import Weights, check_weights
from acierto.sklearn._targets import Column, checked_labels

_TWO_BY_TWO = np.array([0, 0, 1, 1]), np.array([0, 1, 0, 1])


class Confusion(NamedTuple):
    """Cell i is at (truth[i], predicted[i]), which are places in `labels`.

    The cells are the last axis of `rows` and `mass`. A sweep puts its thresholds before it.
    """

    labels: Sequence[Label]
    truth: Ints
    predicted: Ints
    rows: Array
    mass: Floats
    weights: Weights | None

    def places(self, wanted: Sequence[Label]) -> Ints:
        """Where each label stands, or -1. Numbers and text are matched by their spelling."""
        if len(wanted) and isinstance(wanted[0], str) != isinstance(self.labels[0], str):
            return positions(list(map(str, wanted)), list(map(str, self.labels)))
        return positions(wanted, self.labels)

    def among(self, wanted: Sequence[Label] | None) -> "Confusion":
        """The cells whose truth and prediction are both wanted, in that order of labels."""
        if wanted is None:
            return self
        if not wanted:
            raise ValueError("labels is empty. Leave it out to use every label that occurs.")
        moved = np.full(len(self.labels) + 1, -1)
        moved[self.places(wanted)] = np.arange(len(wanted))
        truth, predicted = moved[self.truth], moved[self.predicted]
        if not self.rows[..., truth >= 0].any():
            raise ValueError("None of the given labels occurs in the truth.")
        kept = (truth >= 0) & (predicted >= 0)
        cells = truth[kept], predicted[kept], self.rows[..., kept], self.mass[..., kept]
        return Confusion(wanted, *cells, self.weights)

    def counts(self, wanted: Sequence[Label] | None = None) -> Counts:
        """Each label against the rest. One that does not occur has only true negatives."""
        size = len(self.labels) + (wanted is not None)  # the spare class stands for absent labels
        hits = self.mass * (self.truth == self.predicted)
        errors = self.mass - hits
        tp, fn = _totals(self.truth, hits, size), _totals(self.truth, errors, size)
        fp = _totals(self.predicted, errors, size)
        if self.weights is not None and (self.mass < 0).any():
            counts = Counts(tp, fp, fn, self.mass.sum() - tp - fp - fn)
        else:
            counts = Counts.from_errors(tp, fp, fn)
        return counts if wanted is None else counts.of(self.places(wanted))

    def counts_of(self, label: Label) -> Counts:
        """One label against the rest, with no class axis."""
        if self.truth is _TWO_BY_TWO[0] and label == self.labels[1]:
            cells = self.mass.T
            return Counts(cells[3], cells[1], cells[2], cells[0])
        return self.counts([label]).of(0)

    def matches(self) -> tuple[Floats, Floats]:
        """The mass of the rows that are right, and of those that are wrong."""
        right = self.truth == self.predicted
        return self.mass[..., right].sum(axis=-1), self.mass[..., ~right].sum(axis=-1)

    def square(self, dtype: type) -> Array:
        size = len(self.labels)
        if self.truth is _TWO_BY_TWO[0]:
            return self.mass.astype(dtype).reshape(*self.mass.shape[:-1], 2, 2)
        cells = sum_by(self.truth * size + self.predicted, self.mass.T.astype(dtype), size * size)
        return cells.T.reshape(*self.mass.shape[:-1], size, size)

    def matrix(self) -> Matrix:
        sides = self.truth, self.predicted
        totals = (_totals(side, self.mass, len(self.labels)) for side in sides)
        return Matrix(*sides, self.mass, *totals)

    @property
    def counts_type(self) -> type:
        """scikit-learn's counts per label are floats under weights, and when no row is right."""
        has_hits = self.rows[..., self.truth == self.predicted].any(axis=-1).all()
        return np.int64 if self.weights is None and has_hits else np.float64


def count_labels(truth: Column, predicted: Column, weights: Weights | None) -> Confusion:
    values = None if weights is None else weights.values
    dense = count_dense((truth, predicted), values)
    confusion = dense and _two_classes(dense, weights)
    if confusion is None:
        sides, amounts = _occupied(dense) if dense else _sparse((truth, predicted), values)
        labels, places = _united(sides)
        confusion = Confusion(labels, *places, amounts.rows, amounts.mass, weights)
    if values is not None and not confusion.mass.any():
        check_weights(values)
    return confusion


def _two_classes(dense: Dense, weights: Weights | None) -> Confusion | None:
    """The commonest case needs no sorting of labels: the histogram is the matrix."""
    (first, second), (rows, mass, _) = dense
    if len(rows) != 4 or tuple(first.levels) != (0, 1) or tuple(second.levels) != (0, 1):
        return None
    tn, fp, fn, tp = rows.tolist()
    if not (fp or fn or (tp and tn)):
        return None
    mass = rows.astype(np.float64) if mass is None else mass
    return Confusion((0, 1), *_TWO_BY_TWO, rows, mass, weights)


def _occupied(dense: Dense) -> tuple[Sequence[Coded], Amounts]:
    (first, second), histogram = dense
    cells = histogram.rows.nonzero()[0]
    truth, predicted = np.divmod(cells, 1 << second.axis.bits)
    return (Coded(truth, first.levels), Coded(predicted, second.levels)), Amounts(*histogram)[cells]


def _sparse(columns: tuple[Column, ...], weights: Floats | None) -> tuple[Sequence[Coded], Amounts]:
    try:
        table = count(Rows(columns, weight=weights))
    except BadNumberError:
        assert weights is not None
        check_weights(weights)
        # The tally takes no negative weight, so those are counted apart and subtracted.
        sides, added = _sparse(columns, np.maximum(weights, 0))
        _, taken = _sparse(columns, np.maximum(-weights, 0))
        return sides, Amounts(added.rows, added.mass - taken.mass)
    return table.keys, table.amounts


def _united(sides: Sequence[Coded]) -> tuple[list[Label], tuple[Ints, Ints]]:
    """The labels of both sides in order, and each cell's places among them."""
    used = [np.bincount(side.codes).nonzero()[0] for side in sides]
    truth, predicted = (
        checked_labels([side.levels[code] for code in codes.tolist()], name)
        for side, codes, name in zip(sides, used, ("y_true", "y_pred"), strict=True)
    )
    if isinstance(truth[0], str) != isinstance(predicted[0], str):
        raise ValueError(
            f"y_true holds labels such as {truth[0]!r} and y_pred such as {predicted[0]!r}. "
            "Make both strings or both numbers."
        )
    labels = sorted({*truth, *predicted})

    def places(side: int, found: list[Label]) -> Ints:
        moved = np.empty(used[side][-1] + 1, np.int64)
        moved[used[side]] = positions(found, labels)
        return moved[sides[side].codes]

    return labels, (places(0, truth), places(1, predicted))


def _totals(places: Ints, mass: Floats, size: int) -> Floats:
    if mass.ndim == 1:
        return np.bincount(places, mass, size).astype(np.float64, copy=False)
    totals = np.zeros((size, len(mass)))
    for place, column in zip(places, mass.T, strict=True):
        totals[place] += column
    return totals.T
