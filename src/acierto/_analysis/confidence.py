"""Recognising a score that is confidence in the predicted class, and converting it."""

from dataclasses import replace

import numpy as np

from acierto._analysis.scoring import score_range
from acierto._tally.losses import SUMS
from acierto._tally.naming import says_confidence
from acierto._tally.scores import ScoreTable, sorted_table
from acierto._types import Floats, Mask


def confidence_scale(table: ScoreTable, flagged: Mask, name: str) -> float | None:
    """1 or 100 if the scores are confidence on that scale, otherwise None.

    Confidence between two classes is never below a half. A score of the positive class that
    happens to stay above a half would still be lower on the unflagged rows than on the flagged.
    """
    least, most = score_range(table)
    scale = 1.0 if most <= 1 else 100.0
    held = np.diff(table.offsets) > 0
    if not (scale / 2 <= least and most <= scale and (held & ~flagged).any()):
        return None
    named = says_confidence(name)
    if not (held & flagged).any():
        return scale if named else None
    highest_unflagged = table.values[table.offsets[1:][held & ~flagged] - 1].max()
    lowest_flagged = table.values[table.offsets[:-1][held & flagged]].min()
    return scale if named or highest_unflagged >= lowest_flagged else None


def opposite(confidence: Floats, scale: float) -> Floats:
    """Rounded back to the file's short decimals: 1 - 0.788 is otherwise 0.21199999999999997."""
    return np.round(scale - confidence, 15 if scale == 1 else 13)


def as_positive_score(table: ScoreTable, flagged: Mask, scale: float, mass: Floats) -> ScoreTable:
    values = np.where(table.spread(flagged), table.values, opposite(table.values, scale))
    converted = sorted_table(table.offsets, values, table.amounts)
    if table.grid is None:
        return converted
    sums = table.grid.sums
    swap = {"positive": "negative", "negative": "positive"}
    swapped = sums[:, [SUMS.index("_".join(swap.get(w, w) for w in n.split("_"))) for n in SUMS]]
    swapped[:, SUMS.index("score")] = scale * mass - sums[:, SUMS.index("score")]
    return replace(
        converted, grid=replace(table.grid, sums=np.where(flagged[:, None], sums, swapped))
    )
