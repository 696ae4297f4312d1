"""Going back to the table for the rows to write out: the errors, or the rows to act on."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

from acierto._errors import refusal
from acierto._labels.identity import plain
from acierto._sources.export.listable import Listable, Listing
from acierto._sources.table import Table
from acierto._types import Label

Row = Sequence[object]


class Ranked(NamedTuple):
    rank: float
    cells: Row
    size: int = 1  # how many rows it stands for


def listed(
    table: Table, keys: Sequence[str], scores: Sequence[str]
) -> tuple[Sequence[str], Iterator[tuple[Row, list[Label], Sequence[Any]]]]:
    """The table's columns, and each row as (its cells, its labels, its scores)."""
    if not isinstance(table, Listable):
        raise refusal("errors.rows_stay_in_engine")
    listing: Listing = table.listing(keys, scores)
    first, second = len(listing.columns), len(listing.columns) + len(keys)
    return listing.columns, (
        (row[:first], [plain(label) for label in row[first:second]], row[second:])
        for row in listing.rows
    )


def highest_first(ranked: Iterable[Ranked], budget: float | None = None) -> list[Ranked]:
    """Equal rows keep their order. A budget leaves out the whole of a tie that it would split."""
    rows = sorted(ranked, key=lambda row: -row.rank)
    spent = accumulate(row.size for row in rows)
    for row, total in zip(rows, spent, strict=True):
        if budget is not None and total > budget:
            return [kept for kept in rows if kept.rank > row.rank]
    return rows
