"""A vector of class scores in one cell: [0.53, 0.47], as a list or as text."""

import math
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from acierto._sources.columns.column_names import says_predicted, says_score
from acierto._sources.memory import arrays
from acierto._sources.memory.float_types import float_type

SEPARATOR = r"\s*,\s*|\s+"  # DuckDB reads this pattern too
_CELLS_SEEN = 100


def element_names(column: str, width: int) -> tuple[str, ...]:
    return (column,) if width == 1 else tuple(f"{column}[{at}]" for at in range(width))


def vector_of(name: str) -> str:
    """The column that holds an element such as probability[1]. Any other name stays as it is."""
    return re.sub(r"\[\d+\]$", "", name)


def _items(cell: Any) -> list[Any]:
    if isinstance(cell, str):
        text = cell.strip()
        return re.split(SEPARATOR, text[1:-1].strip()) if text[:1] + text[-1:] == "[]" else []
    cell = cell.toArray() if hasattr(cell, "toArray") else cell  # Spark ML's vectors
    return list(cell) if isinstance(cell, list | tuple | np.ndarray) else []


def _numbers(cell: object) -> list[float]:
    with suppress(TypeError, ValueError, OverflowError):
        return [float(item) for item in _items(cell)]
    return []


def width_of(cells: Sequence[object]) -> int:
    """How many scores a column's cells hold; 0 if they are no vectors, as [1, 2] and [0,06] are."""
    filled = [cell for cell in cells[:_CELLS_SEEN] if cell is not None]
    vectors = [_items(cell) for cell in filled if _numbers(cell)]
    has_decimals = any(re.search(r"\.|e-", str(item)) for items in vectors for item in items)
    return len(vectors[0]) if has_decimals and 2 * len(vectors) >= len(filled) else 0


def for_detection(sample: Mapping[str, Sequence[object]]) -> Mapping[str, Sequence[object]]:
    """A column that is named like a score and holds vectors passes for its last class's score."""
    return {
        name: [next(reversed(_numbers(cell)), None) for cell in cells]
        if (says_score(name) or says_predicted(name)) and width_of(cells)
        else cells
        for name, cells in sample.items()
    }


def spread_in_memory(column: str, values: Any) -> dict[str, Any]:
    """A column for each element, by name. A cell that is no such vector gives NaN in all."""
    if arrays.plain_numbers(values) is not None or arrays.is_frame(values):
        return {}
    if not (width := width_of(_cells(getattr(values, "iloc", values)[:_CELLS_SEEN]))):
        return {}
    if (grid := arrays.number_column(values)).shape[1:] != (width,):
        rows = map(_numbers, _cells(values))
        grid = np.array([row if len(row) == width else [math.nan] * width for row in rows])
    return dict(zip(element_names(column, width), grid.T.astype(float_type(values)), strict=True))


def _cells(values: Any) -> list[object]:
    readers = (getattr(values, name, None) for name in ("to_pylist", "to_list"))
    return list(next((read() for read in readers if read), values))
