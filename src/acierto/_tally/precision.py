"""Scores that were stored in fewer bits than the float64 in which a tally holds them.

The float32 nearest to 0.7 is 0.699999988. Whoever stored it meant 0.7, so it must reach that cut.
"""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np

from acierto._types import Floats

ScoreType = Literal["float16", "float32", "float64"]


def cut_for(threshold: float, stored_as: ScoreType) -> float:
    """What to compare scores with, so that a score stored as the threshold reaches it."""
    with np.errstate(over="ignore"):
        rounded = float(np.array(threshold, stored_as))
    # Rounding up passes no score, but could pass the floor of the bin that starts at the threshold.
    return min(threshold, rounded) if np.isfinite(rounded) else threshold


def opposite(confidence: Floats, scale: float) -> Floats:
    """Rounded back to the file's short decimals: 1 - 0.788 is otherwise 0.21199999999999997."""
    return np.round(scale - confidence, 15 if scale == 1 else 13)


def as_printed(values: Floats, stored_as: ScoreType) -> Floats:
    """Each score as the decimal that its type prints, which is what a CSV file would hold."""
    if stored_as == "float64":
        return values
    distinct, places = np.unique(values, return_inverse=True)
    return distinct.astype(stored_as).astype(str).astype(np.float64)[places]


def cells_as_printed(cells: Sequence[Any], stored_as: ScoreType) -> Sequence[Any]:
    """The same for cells to write out, which may be empty or hold a list of scores."""

    def printed(cell: Any) -> Any:
        if isinstance(cell, list | tuple):
            return list(map(printed, cell))
        return float(str(np.dtype(stored_as).type(cell))) if isinstance(cell, float) else cell

    return cells if stored_as == "float64" else list(map(printed, cells))
