"""Going back to the table for the rows to write out: the errors, or the rows to act on."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from acierto._errors import refusal
from acierto._sources.listing import Listable, Listing
from acierto._sources.table import Table
from acierto._tally.identity import plain
from acierto._types import Label

Row = Sequence[object]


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


def highest_first(ranked: Iterable[tuple[float, Row]], budget: float | None = None) -> list[Row]:
    """Equal rows keep their order. A budget leaves out the whole of a tie that it would split."""
    rows = sorted(ranked, key=lambda entry: -entry[0])
    if budget is not None and len(rows) > budget:
        cut = rows[math.floor(budget)][0]
        rows = [entry for entry in rows if entry[0] > cut]
    return [row for _, row in rows]
