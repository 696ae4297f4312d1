"""Wilson's score interval for a proportion, of plain or weighted rows."""

import numpy as np

from acierto._analysis.records import Limits
from acierto._measures.counts import ratio
from acierto._measures.measure import Share
from acierto._types import Floats


def wilson(share: Floats, rows: Floats, z: Floats | float) -> Limits:
    pull = z * z / np.where(rows > 0, rows, np.nan)
    centre = (share + pull / 2) / (1 + pull)
    half = np.sqrt(pull * (np.abs(share * (1 - share)) + pull / 4)) / (1 + pull)
    return Limits(np.maximum(centre - half, 0), np.minimum(centre + half, 1), "wilson")


def effective_rows(mass: Share, squares: Share, overall: Floats | float) -> Floats:
    """How many plain rows a weighted proportion is worth: the smallest of three reckonings.

    They are Kish's size over all rows (`overall`), Kish's size over the rows that the proportion
    is about, and the size that would give its linearised variance.
    """
    kish = ratio(np.square(mass.whole), squares.whole)
    rows: Floats = np.fmin(np.minimum(kish, overall), linearised_rows(mass, squares))
    return rows


def linearised_rows(mass: Share, squares: Share) -> Floats:
    """The plain rows that would give a weighted proportion its variance; at 0 or 1, Kish's size."""
    share, whole_squared = ratio(*mass), np.square(mass.whole)
    spread = np.square(1 - share) * squares.part + np.square(share) * (squares.whole - squares.part)
    rows = ratio(share * (1 - share) * whole_squared, np.where(spread > 0, spread, np.nan))
    return np.where(rows > 0, rows, ratio(whole_squared, squares.whole))
