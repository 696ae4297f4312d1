"""What the formulas take. The class axis is last; any axes before it are carried along."""

from collections.abc import Callable
from typing import NamedTuple, cast

import numpy as np

from acierto._types import Array, Floats, Ints

_divide_quietly = np.errstate(divide="ignore", invalid="ignore")(np.divide)


def ratio(part: Floats | float, whole: Floats | float) -> Floats:
    """part / whole, where 0 / 0 is NaN."""
    if isinstance(whole, np.float64) and 0 < whole < np.inf:  # errstate costs ten divisions
        return cast("Floats", part / whole)
    quotient: Floats = _divide_quietly(part, whole)
    return quotient


class Counts(NamedTuple):
    """Each class against all the others."""

    tp: Floats
    fp: Floats
    fn: Floats
    tn: Floats

    @property
    def support(self) -> Floats:
        return self.tp + self.fn

    @property
    def flagged(self) -> Floats:
        return self.tp + self.fp

    @property
    def total(self) -> Floats:
        return self.tp + self.fp + self.fn + self.tn

    def map(self, change: Callable[[Floats], Array]) -> "Counts":
        return Counts._make(map(change, self))

    def of(self, place: int | Ints) -> "Counts":
        return Counts._make([values[..., place] for values in self])

    def both_classes(self) -> "Counts":
        """One class's counts as those of a negative and a positive class, on a new last axis."""
        pairs = zip(reversed(self), self, strict=True)
        return Counts(*(np.moveaxis(np.array(pair), 0, -1) for pair in pairs))

    @staticmethod
    def from_errors(tp: Floats, fp: Floats, fn: Floats) -> "Counts":
        """For rows with one label each, where every row is some class's hit or miss."""
        if tp.shape[-1] == 2:  # exact, where subtracting would leave rounding from the weights
            return Counts(tp, fp, fn, tp[..., ::-1])
        support = tp + fn
        others = support.sum(axis=-1, keepdims=True) - support
        return Counts(tp, fp, fn, np.where(others - fp > others * 1e-14, others - fp, 0.0))

    @staticmethod
    def from_matrix(matrix: Floats) -> "Counts":
        """Rows are the truth. A last, extra column holds rows that got no prediction."""
        classes = matrix.shape[-2]
        errors = matrix * (1 - np.eye(*matrix.shape[-2:]))
        tp = matrix.diagonal(axis1=-2, axis2=-1)
        return Counts.from_errors(tp, errors.sum(axis=-2)[..., :classes], errors.sum(axis=-1))


class Margins(NamedTuple):
    """Sums over the classes, which are all that the whole-model formulas need."""

    correct: Floats
    wrong: Floats
    answered: Floats
    covariance: Floats  # of truth and prediction; this and the rest are times total squared
    truth_variance: Floats
    answer_variance: Floats
    chance_errors: Floats  # what a model with these margins and no skill would get wrong

    @property
    def total(self) -> Floats:
        return self.correct + self.wrong

    @property
    def unanswered(self) -> Floats:
        """The rows that were put in no class. A smaller gap than this is rounding."""
        return np.where(self.answered < self.total * (1 - 1e-12), self.total - self.answered, 0.0)

    @staticmethod
    def of(counts: Counts) -> "Margins":
        return Margins._make(np.add.reduce(term, axis=-1) for term in Margins.terms(counts))

    @staticmethod
    def terms(c: Counts) -> "Margins":
        """Each class's part in the sums."""
        support, flagged, unflagged = c.support, c.flagged, c.fn + c.tn
        covariance = c.tp * c.tn - c.fp * c.fn
        variances = support * (c.fp + c.tn), flagged * unflagged
        return Margins(c.tp, c.fn, flagged, covariance, *variances, support * unflagged)


class Matrix(NamedTuple):
    """A sparse matrix of ordered classes. Cell i is at (truth[i], predicted[i])."""

    truth: Ints
    predicted: Ints
    mass: Floats  # the cells on the last axis
    truth_totals: Floats
    predicted_totals: Floats

    @staticmethod
    def from_square(matrix: Floats) -> "Matrix":
        truth, predicted = np.indices(matrix.shape[-2:]).reshape(2, -1)
        cells = matrix.reshape(*matrix.shape[:-2], -1)
        return Matrix(truth, predicted, cells, matrix.sum(axis=-1), matrix.sum(axis=-2))
