"""Rows written out with figures of our own beside them."""

from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np

from acierto._output import PathLike
from acierto._sources.export.csv_rows import write_rows
from acierto._tally.rows import Coded
from acierto._types import Array

_Rows = list[Sequence[object]]


def write_with_added(
    target: PathLike,
    columns: Sequence[str],
    rows: Iterable[Sequence[object]],
    added: Mapping[str, Array | Coded],
    inputs: Iterable[PathLike],
    with_cell_types: Callable[[_Rows], _Rows],
) -> None:
    """An added NaN, or an added whole number that is 0, is an empty cell."""
    width = len(columns)

    def typed(whole: _Rows) -> _Rows:
        own = with_cell_types([row[:width] for row in whole])
        return [(*cells, *row[width:]) for cells, row in zip(own, whole, strict=True)]

    beside = zip(rows, *map(_cells, added.values()), strict=True)
    write_rows(target, [*columns, *added], ((*row, *more) for row, *more in beside), inputs, typed)


def _cells(values: Array | Coded) -> list[object]:
    if isinstance(values, Coded):
        return [values.levels[code] for code in values.codes.tolist()]
    is_empty = values == 0 if values.dtype.kind == "i" else np.isnan(values)
    return list(np.ma.array(values, mask=is_empty).tolist())
