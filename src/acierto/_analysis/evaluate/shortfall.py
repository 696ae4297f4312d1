"""Whether some rows do worse than the others: the one test behind weak slices and weak spots."""

from typing import NamedTuple, Self

import numpy as np

from acierto._analysis.uncertainty.clusters import rows_worth
from acierto._analysis.uncertainty.intervals.wilson import effective_rows, kish_of
from acierto._analysis.uncertainty.student import as_student
from acierto._measures.counts import ratio
from acierto._measures.measure import Share
from acierto._types import Floats, Mask

FEWEST_ROWS = 30
FEWEST_OF_A_CLASS = 10


class Proportion(NamedTuple):
    """A proportion, and the evidence behind it."""

    value: Floats
    rows: Floats  # how many independent rows of equal weight it is worth
    freedom: Floats | float = np.inf  # its clusters less one

    @classmethod
    def of_rows(cls, mass: Share, squares: Share) -> Self:
        return cls(ratio(*mass), effective_rows(mass, squares))

    def in_clusters(self, parts: Share) -> "Proportion":
        """The same proportion, given each cluster's part of it along the first axis."""
        hits, size = (side.sum(axis=0) for side in parts)
        clusters = np.count_nonzero(parts.whole, axis=0)
        changes = np.nan_to_num(ratio(hits - parts.part, size - parts.whole) - self.value)
        variance = np.square(changes).sum(axis=0) * ratio(clusters - 1, clusters)
        worth = rows_worth(self.value, variance, kish_of(parts.whole), self.rows)
        return Proportion(self.value, worth, clusters - 1.0)


def tested_metrics(task: str) -> tuple[str, ...]:
    """Recall and specificity do not move with a group's share of positives, as accuracy does."""
    return ("recall", "specificity") if task == "binary" else ("accuracy",)


def shortfall(own: Proportion, rest: Proportion) -> Floats:
    """By how many standard errors `own` is below `rest`; 0 if it is not.

    A likelihood-ratio test, with half a row's grace so that small counts raise no alarm.
    """
    right = (own.value * own.rows + 0.5, rest.value * rest.rows - 0.5)
    hits, rows = np.split(np.array(np.broadcast_arrays(*right, own.rows, rest.rows)), 2)
    pooled = ratio(hits.sum(axis=0), rows.sum(axis=0))
    deviance = 2 * (_log_ratio(hits, rows * pooled) + _log_ratio(rows - hits, rows * (1 - pooled)))
    return np.sqrt(np.where(hits[0] < rows[0] * pooled, np.maximum(deviance, 0), 0))


def clearance(own: Proportion, rest: Proportion, z: float) -> Floats:
    """The shortfall over what chance explains at the deviate `z`. Above 1, `own` is worse."""
    needed = as_student(z, np.minimum(own.freedom, rest.freedom))
    return np.nan_to_num(ratio(shortfall(own, rest), needed))


def is_traded(own: Proportion, rest: Proportion, mass: Floats, z: float) -> Mask:
    """Whether the errors that a group adds on one class, it saves on the other.

    Moving a threshold can do that, and so can a score that knows where positives are commoner.
    `mass` is the group's rows of each class. Classes are along the last axis.
    """
    extra_errors = ((rest.value - own.value) * mass).sum(axis=-1, keepdims=True)
    variance = sum(ratio(one.value * (1 - one.value), one.rows) for one in (own, rest))
    is_even = extra_errors <= z * np.sqrt((variance * mass**2).sum(axis=-1, keepdims=True))
    wins = clearance(rest, own, z) > 1
    # A model that never gives one of its answers there has given up, which is no trade.
    is_lower = (own.value < rest.value) & (own.value > 0)
    return np.asarray(is_lower & wins[..., ::-1] & is_even)


def _log_ratio(observed: Floats, expected: Floats) -> Floats:
    usable = (observed > 0) & (expected > 0)
    terms: Floats = observed * np.log(np.where(usable, ratio(observed, expected), 1))
    return np.asarray(terms.sum(axis=0))
