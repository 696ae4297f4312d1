"""Wilson's score interval for a proportion, of plain or weighted rows."""

import numpy as np

from acierto._analysis.records import Estimate, Estimates, Limits
from acierto._measures.counts import ratio
from acierto._measures.measure import Share
from acierto._types import Array, Floats


def wilson(share: Floats, rows: Floats, z: Floats | float) -> Limits:
    pull = z * z / np.where(rows > 0, rows, np.nan)
    centre = (share + pull / 2) / (1 + pull)
    half = np.sqrt(pull * (np.abs(share * (1 - share)) + pull / 4)) / (1 + pull)
    return Limits(np.maximum(centre - half, 0), np.minimum(centre + half, 1), "wilson")


def newcombe(first: Estimate | Estimates, second: Estimate | Estimates) -> tuple[Floats, Floats]:
    """How far a difference of independent figures reaches below its value, and above it."""
    below = np.hypot(first.value - first.low, second.high - second.value)
    return below, np.hypot(first.high - first.value, second.value - second.low)


def kish(total: Floats | float, squares: Floats | float) -> Floats:
    """How many equal rows, or clusters, tell as much as those whose sizes have these sums."""
    return ratio(np.square(total), squares)


def kish_of(sizes: Array) -> Floats:
    """The same from the sizes, along the first axis."""
    return kish(sizes.sum(axis=0), np.square(sizes).sum(axis=0))


def effective_rows(mass: Share, squares: Share, overall: Floats | float = np.inf) -> Floats:
    """How many plain rows a weighted proportion is worth: the smallest of three reckonings.

    They are Kish's size over all rows (`overall`), Kish's size over the rows that the proportion
    is about, and the size that would give its linearised variance.
    """
    by_weights = np.minimum(kish(mass.whole, squares.whole), overall)
    return np.asarray(np.fmin(by_weights, linearised_rows(mass, squares)))


def linearised_rows(mass: Share, squares: Share) -> Floats:
    """The plain rows that would give a weighted proportion its variance; at 0 or 1, Kish's size."""
    share, whole_squared = ratio(*mass), np.square(mass.whole)
    spread = np.square(1 - share) * squares.part + np.square(share) * (squares.whole - squares.part)
    rows = ratio(share * (1 - share) * whole_squared, np.where(spread > 0, spread, np.nan))
    return np.where(rows > 0, rows, kish(mass.whole, squares.whole))


def rows_behind(low: Floats | float, high: Floats | float, z: float) -> Floats:
    """The plain rows whose Wilson interval would have these limits."""
    middle, half = np.add(high, low) / 2, np.subtract(high, low) / 2
    return np.maximum(z * z * (ratio(middle * (1 - middle), half * half) - 1), 0)
