"""Columns that are already in memory, handed over batch by batch."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from acierto._sources.columns.column_values import seconds_of
from acierto._sources.memory import arrays
from acierto._tally.axes import plainly_coded
from acierto._tally.rows import Coded
from acierto._tally.streams import BATCH_ROWS, Stream, Streamed, Wanted, take


def memory_stream(data: Mapping[str, Any], wanted: Sequence[Wanted]) -> Stream:
    columns = {one: _read(data[one.column], one) for one in wanted}
    size = arrays.length_of(next(iter(data.values())))

    def batches() -> Iterator[Mapping[Wanted, Streamed]]:
        for start in range(0, size, BATCH_ROWS):
            part = slice(start, start + BATCH_ROWS)
            yield {one: take(column, part) for one, column in columns.items()}

    return Stream(size, batches)


def _read(values: Any, wanted: Wanted) -> Streamed:
    if not wanted.is_coded and wanted.read_as != "date":
        return arrays.flat_numbers(values, wanted.column)
    column = arrays.label_column(values)
    if wanted.is_coded:
        return plainly_coded(column)
    if not isinstance(column, Coded) and column.dtype.kind == "M":
        return np.asarray((column - np.datetime64(0, "s")) / np.timedelta64(1, "s"))
    coded = plainly_coded(column)
    return np.array(list(map(seconds_of, coded.levels)))[coded.codes]
