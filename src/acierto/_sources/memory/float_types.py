"""The precision in which a column in memory holds its numbers."""

from typing import Any

import numpy as np

from acierto._sources.memory.arrays import library_of
from acierto._tally.precision import ScoreType

# As NumPy, pandas, Polars and Arrow print them, in lower case.
_NARROW: dict[str, ScoreType] = {
    "float16": "float16",
    "halffloat": "float16",
    "float32": "float32",
    "float": "float32",
}


def float_type(values: Any) -> ScoreType:
    """For a flat container or a grid. Whatever is not a narrow float is exact in float64."""
    if isinstance(values, list) or getattr(values, "dtype", None) is np.dtype(object):
        return _type_of_objects(values)
    kind = values.type if library_of(values) == "pyarrow" else getattr(values, "dtype", None)
    return _NARROW.get(_name_of(kind).lower(), "float64")


def _type_of_objects(values: Any) -> ScoreType:
    first = next(iter(values), None)
    if isinstance(first, list | tuple | np.ndarray):
        return float_type(list(first))
    kind = type(first)
    if kind in (np.float16, np.float32) and set(map(type, values)) <= {kind, type(None)}:
        return _NARROW[kind.__name__]
    return "float64"


def _name_of(kind: Any) -> str:
    """The name of the type of the numbers, inside whatever codes or wraps them."""
    if isinstance(kind, np.dtype):
        return kind.name
    if library_of(kind) == "pandas" and hasattr(kind, "categories"):
        return _name_of(kind.categories.dtype)
    for wrapped in ("pyarrow_dtype", "subtype", "value_type", "inner"):
        if hasattr(kind, wrapped):
            return _name_of(getattr(kind, wrapped))
    return str(kind)
