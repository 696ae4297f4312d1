"""Counting the ids in a column, to tell whether several rows share one.

Counting every id of a large table would cost more than the evaluation. A sample of its rows shows
whether that is worth doing: if 1% of the rows repeat an id, the sample has many such pairs.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from acierto._sources.memory import arrays
from acierto._tally.axes import plainly_coded
from acierto._types import Ints

FEW_ROWS = 100_000  # up to this, a single repeat counts
_NOTABLE_SHARE = 0.01
_PAIRS_SAMPLED = 10_000  # about so many, if every row repeats another


class IdCount(NamedTuple):
    """The rows that have an id, and their different ids. Of a sample, if that had no repeat."""

    rows: int
    ids: int

    @property
    def repeats(self) -> bool:
        return self.rows - self.ids >= (1 if self.rows <= FEW_ROWS else _NOTABLE_SHARE * self.rows)


def sampled_share(rows: int) -> float:
    return 1.0 if rows <= FEW_ROWS else math.sqrt(_PAIRS_SAMPLED / rows)


def count_in_memory(values: Any) -> IdCount:
    if arrays.is_grid(values) or not (length := arrays.length_of(values)):
        return IdCount(0, 0)
    if (share := sampled_share(length)) < 1:
        chosen = np.unique(np.random.default_rng(0).integers(length, size=int(share * length)))
        sample = _count(_taken(values, chosen))
        if sample.ids == sample.rows > len(chosen) / 2:  # or too few have an id to tell
            return sample
    return _count(values)


def _taken(values: Any, chosen: Ints) -> Any:
    if isinstance(values, list):
        return [values[at] for at in chosen]
    return values[chosen] if arrays.library_of(values) == "polars" else values.take(chosen)


def _count(values: Any) -> IdCount:
    key = plainly_coded(arrays.label_column(values))
    codes = key.codes[~key.holds({None, ""})].astype(np.int64)
    return IdCount(len(codes), int(np.count_nonzero(np.bincount(codes))))
