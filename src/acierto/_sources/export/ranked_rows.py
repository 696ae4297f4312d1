"""The order of the rows to write out: the errors, or the rows to act on."""

from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import NamedTuple

Row = Sequence[object]


class Ranked(NamedTuple):
    rank: float
    cells: Row
    size: int = 1  # how many rows it stands for


def highest_first(ranked: Iterable[Ranked], budget: float | None = None) -> list[Ranked]:
    """Equal rows keep their order. A budget leaves out the whole of a tie that it would split."""
    rows = sorted(ranked, key=lambda row: -row.rank)
    spent = accumulate(row.size for row in rows)
    for row, total in zip(rows, spent, strict=True):
        if budget is not None and total > budget:
            return [kept for kept in rows if kept.rank > row.rank]
    return rows
