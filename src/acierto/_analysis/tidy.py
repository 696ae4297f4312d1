"""Results as named columns of one type each, which pandas and Polars take as they are."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

Columns = dict[str, Any]


def columns_of(rows: Sequence[Mapping[str, Any]]) -> Columns:
    """From rows that have the same keys. Numbers become arrays, and anything else a list."""
    columns = {name: [row[name] for row in rows] for name in (rows[0] if rows else ())}
    return {
        name: np.array(cells)
        if all(isinstance(one, float) for one in cells)
        else of_one_type(cells)
        for name, cells in columns.items()
    }


def of_one_type(cells: Iterable[Any]) -> list[Any]:
    """Labels such as 1 and "other" become text, since Polars refuses a column with both."""
    listed = list(cells)
    kinds = {type(cell) for cell in listed if cell is not None}
    if len(kinds) < 2:
        return listed
    kind = float if kinds == {int, float} else str
    return [None if cell is None else kind(cell) for cell in listed]
