"""A table's rows read again, in batches, so that they can be judged as arrays and written out."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple, Protocol, runtime_checkable

import numpy as np

from acierto._labels.identity import plain
from acierto._sources.table import Table
from acierto._tally.schema import Role
from acierto._tally.streams import Stream, Wanted
from acierto._types import Floats, Ints, Label

_BATCH_ROWS = 4096


@runtime_checkable
class Indexed(Protocol):
    """A table whose rows can be judged as arrays, so that only those to write out are fetched."""

    def indexed(
        self, wanted: Sequence[Wanted]
    ) -> tuple[Stream, Callable[[Ints], Iterator[Sequence[object]]]]:
        """After `aggregate`: these columns, and a way to fetch the rows at any places."""


class RowBatch(NamedTuple):
    cells: list[Sequence[object]]  # each row's, as they were stored
    labels: list[list[Label]]  # a list for each key column
    numbers: Floats  # rows by number columns; NaN where a cell holds no number


def row_batches(
    table: Table, keys: Sequence[str], numbers: Sequence[tuple[Role, str]]
) -> tuple[Sequence[str], Iterator[RowBatch]]:
    """The names of the cells, and the rows in the table's order."""
    listing = table.listing(keys, numbers)
    first_key, first_number = len(listing.columns), len(listing.columns) + len(keys)

    def batches() -> Iterator[RowBatch]:
        while rows := list(islice(listing.rows, _BATCH_ROWS)):
            yield RowBatch(
                [row[:first_key] for row in rows],
                [[plain(row[at]) for row in rows] for at in range(first_key, first_number)],
                np.array([row[first_number:] for row in rows], np.float64),
            )

    return listing.columns, batches()
