"""One array, list, Series or tensor as a column of labels or of numbers."""

import sys
from array import array as packed
from collections.abc import Hashable, Iterable, Mapping, Set
from contextlib import suppress
from functools import lru_cache
from typing import Any, cast

import numpy as np

from acierto._errors import refusal
from acierto._tally.axes import coded, plainly_coded
from acierto._tally.rows import Coded
from acierto._types import Array, Floats, Label, Mask

FRAME_LIBRARIES = ("pandas", "polars", "pyarrow")
_NESTED = (list, tuple, np.ndarray)


def library_of(values: object) -> str:
    """The package that a container comes from, found without importing any."""
    return _library_of_type(cast(Hashable, type(values)))


@lru_cache(maxsize=256)
def _library_of_type(kind: type) -> str:
    packages = [parent.__module__.partition(".")[0] for parent in kind.__mro__]
    return next((package for package in packages if package in FRAME_LIBRARIES), packages[0])


def plain_numbers(values: Any) -> Array | None:
    """The quick way to an array, for a flat column that holds numbers and no gaps."""
    if type(values) is list:
        return _list_of_numbers(values) if values else None
    library = library_of(values)
    if library == "pandas" and isinstance(getattr(values, "dtype", None), np.dtype):
        values = values.values
    elif library == "polars" and hasattr(type(values), "dtype"):
        is_plain = values.dtype.is_numeric() and not values.has_nulls()
        values = values.to_numpy() if is_plain and "128" not in str(values.dtype) else None
    elif library == "pyarrow" and getattr(values, "null_count", 1) == 0:
        types, kind = sys.modules["pyarrow"].types, values.type
        is_plain = types.is_integer(kind) or types.is_floating(kind) or types.is_boolean(kind)
        values = values.to_numpy(zero_copy_only=False) if is_plain else None
    is_flat = type(values) is np.ndarray and values.ndim == 1
    return values if is_flat and values.dtype.kind in "biuf" else None


def _list_of_numbers(values: list[Any]) -> Array | None:
    """NumPy inspects every item twice, which takes several times as long."""
    with suppress(TypeError, OverflowError):
        if type(values[0]) is float:
            return np.frombuffer(packed("d", values))
        if type(values[0]) is int and type(sum(values)) is int:  # one float would make it a float
            column = coded(values)
            return np.array(column.levels, np.int64).take(column.codes)
    return None


def is_masked(values: object) -> bool:
    """Without importing numpy.ma, which takes longer than most evaluations."""
    return "numpy.ma" in sys.modules and isinstance(values, np.ma.MaskedArray)


def is_sparse(values: object) -> bool:
    return hasattr(values, "tocoo")


def is_frame(values: object) -> bool:
    return library_of(values) in FRAME_LIBRARIES and hasattr(type(values), "columns")


def column_names(frame: Any) -> list[Label]:
    return list(frame.column_names if library_of(frame) == "pyarrow" else frame.columns)


def frame_column(frame: Any, place: int) -> Any:
    library = library_of(frame)
    if library == "pandas":
        return frame.iloc[:, place]
    return frame.to_series(place) if library == "polars" else frame.column(place)


def container(values: Any, name: str) -> Any:
    """A list, a NumPy array, a sparse matrix, or a Series or frame. One column is made flat."""
    if is_frame(values):
        return frame_column(values, 0) if len(column_names(values)) == 1 else values
    if is_sparse(values) or library_of(values) in FRAME_LIBRARIES:
        return values
    if hasattr(values, "detach"):
        values = values.detach().cpu()
        values = values.to_dense() if "sparse" in str(getattr(values, "layout", "")) else values
        values = values.float() if "bfloat16" in str(values.dtype) else values
    elif hasattr(type(values), "todense"):
        values = values.todense()
    if is_masked(values):
        return values.ravel() if values.shape[1:] == (1,) else values
    if hasattr(values, "__array__"):
        array = np.asarray(values)
        if array.ndim not in (1, 2):
            raise refusal("errors.dimensions", column=name, shape=str(array.shape))
        return array[:, 0] if array.shape[1:] == (1,) else array
    if isinstance(values, str | bytes | Mapping | Set) or not isinstance(values, Iterable):
        raise refusal("errors.not_a_column", column=name, kind=type(values).__name__)
    items = values if isinstance(values, list) else list(values)
    if items and hasattr(items[0], "tolist") and not isinstance(items[0], np.generic):
        return [_unpacked(item) for item in items]
    return items


def _unpacked(item: Any) -> Any:
    """An array or tensor within a list, as a list or a scalar. Narrow floats keep their type."""
    if not hasattr(item, "tolist"):
        return item
    kind = str(getattr(item, "dtype", "")).removeprefix("torch.")
    if kind not in ("float16", "float32"):
        return item.tolist()
    narrow = np.array(item.tolist(), kind)
    return list(narrow) if narrow.ndim else narrow[()]


def length_of(values: Any) -> int:
    if isinstance(values, Coded):
        return len(values.codes)
    return int(values.shape[0]) if is_sparse(values) else len(values)


def is_grid(values: Any) -> bool:
    """Whether a container holds a row of values, rather than one value, for each row."""
    if isinstance(values, list):
        return bool(values) and isinstance(values[0], _NESTED)
    return is_frame(values) or getattr(values, "ndim", 1) == 2


def label_column(values: Any) -> Coded | Array:
    """A flat container as labels, with no Python object made for a row that had none."""
    if is_masked(values):
        return _with_gaps(values.data, np.ma.getmaskarray(values))
    if isinstance(values, list) or (isinstance(values, np.ndarray) and values.dtype.kind == "O"):
        return _from_objects(values)
    if isinstance(values, np.ndarray | Coded):
        return values
    readers = {"pandas": _from_pandas, "polars": _from_polars, "pyarrow": _from_arrow}
    return readers[library_of(values)](values)


def label_list(values: Any) -> list[Label]:
    """The same, with a plain Python value for each row."""
    column = plainly_coded(label_column(values))
    return [column.levels[code] for code in column.codes.tolist()]


def cell_list(values: Any) -> list[Label]:
    """The same for writing out, where NumPy's dates and durations become Python's and not text."""
    if isinstance(values, np.ndarray) and values.ndim == 2:
        return list(values.tolist())
    column = label_column(values)
    if isinstance(column, np.ndarray) and column.dtype.kind in "Mm":
        return list(column.astype(f"{column.dtype.kind}8[us]").tolist())
    return label_list(column)


def holds_lists(values: Any) -> bool:
    """Whether a Series or an Arrow array has a list in each row."""
    if library_of(values) not in FRAME_LIBRARIES or is_frame(values) or not len(values):
        return False
    first = getattr(values, "iloc", values)[0]
    is_arrow_list = library_of(first) == "pyarrow" and hasattr(first, "values")
    return is_arrow_list or isinstance(first, _NESTED) or library_of(first) == "polars"


def number_column(values: Any) -> Floats:
    """A container as float64, flat or a grid. What is no number becomes NaN."""
    if (plain := plain_numbers(values)) is not None:
        return plain.astype(np.float64, copy=False)
    if is_frame(values):
        places = range(len(column_names(values)))
        return np.column_stack([number_column(frame_column(values, place)) for place in places])
    if is_sparse(values):
        values = values.toarray()
    if is_masked(values):
        return np.where(np.ma.getmaskarray(values), np.nan, number_column(values.data))
    values = decoded(values)
    if library_of(values) == "pyarrow":
        values = values.to_numpy(zero_copy_only=False)
    try:
        array = np.asarray(values)
    except ValueError:  # rows of unequal length
        return np.full(len(values), np.nan)
    if array.dtype.kind in "biuf":
        return array.astype(np.float64, copy=False)
    if array.dtype.kind == "O" and array.ndim == 1 and len(array) and isinstance(array[0], _NESTED):
        return number_column([list(row) if isinstance(row, _NESTED) else row for row in array])
    cells = np.asarray(values, object) if isinstance(values, list) else array
    return np.array([_number(cell) for cell in cells.flat], np.float64).reshape(array.shape)


def flat_numbers(values: Any, name: str) -> Floats:
    numbers = number_column(values)
    if numbers.ndim != 1:
        raise refusal("errors.not_flat", column=name)
    return numbers


def decoded(values: Any) -> Any:
    """Dictionary-coded Arrow values as plain ones. On its way to NumPy, Arrow loses their nulls."""
    arrow = values
    if hasattr(getattr(values, "dtype", None), "pyarrow_dtype"):  # within pandas
        arrow = getattr(values, "array", values).__arrow_array__()
    if library_of(arrow) == "pyarrow" and sys.modules["pyarrow"].types.is_dictionary(arrow.type):
        return arrow.cast(arrow.type.value_type)
    return values


def _number(cell: Any) -> float:
    if isinstance(cell, complex | np.complexfloating | np.datetime64 | np.timedelta64):
        return np.nan
    try:
        return float(cell)
    except (TypeError, ValueError, OverflowError):
        return np.nan


def _from_objects(values: list[Label] | Array) -> Coded:
    try:
        return coded(values)
    except TypeError:  # lists and sets cannot be hashed
        return coded([_hashable(value) for value in values])


def _hashable(value: object) -> Label:
    if isinstance(value, np.ndarray):
        value = value.tolist()
    if isinstance(value, set):
        return frozenset(value)
    if not isinstance(value, list | tuple | dict):
        return value
    # An object within a list, such as a span, keeps its values.
    return tuple(_hashable(list(x.items()) if isinstance(x, dict) else x) for x in value)


def _with_gaps(values: Coded | Array, missing: Mask) -> Coded | Array:
    if not missing.any():
        return values
    column = coded(values)
    codes = np.where(missing, np.int32(len(column.levels)), column.codes)
    return Coded(codes, [*column.levels, None], column.declared)


def _from_pandas(series: Any) -> Coded | Array:
    values, dtype = getattr(series, "array", series), series.dtype
    if isinstance(dtype, np.dtype):
        return label_column(np.asarray(series))
    if dtype.name == "category":
        categories = Coded(values.codes, values.categories.tolist(), declared=True)
        return _with_gaps(categories, values.codes < 0)
    if getattr(dtype, "storage", "").startswith("pyarrow"):
        return _from_arrow(values.__arrow_array__())
    if hasattr(dtype, "numpy_dtype"):
        filled = values.to_numpy(dtype.numpy_dtype, na_value=dtype.numpy_dtype.type(0))
        return _with_gaps(filled, np.asarray(values.isna()))
    return label_column(np.asarray(values))


def _from_polars(series: Any) -> Coded | Array:
    polars, dtype = sys.modules["polars"], series.dtype
    column: Coded | Array
    if dtype == polars.String or dtype == polars.Categorical or dtype == polars.Enum:
        declared = dtype == polars.Enum
        levels = dtype.categories if declared else series.unique().drop_nulls().cast(polars.String)
        codes = series.cast(polars.Enum(levels)).to_physical().fill_null(0)
        column = Coded(codes.to_numpy(), levels.to_list(), declared)
    elif (
        dtype == polars.Boolean
        or dtype.is_float()
        or (dtype.is_integer() and "128" not in str(dtype))
    ):
        column = series.fill_null(strategy="zero").to_numpy()
    else:
        return _from_objects(series.to_list())
    return _with_gaps(column, series.is_null().to_numpy()) if series.null_count() else column


def _from_arrow(values: Any) -> Coded | Array:
    arrow, kind = sys.modules["pyarrow"], values.type
    types = arrow.types
    if getattr(kind, "extension_name", "") == "pandas.period":  # Arrow would give a count from 1970
        return _from_objects(values.to_pandas().tolist())
    if hasattr(kind, "storage_type"):  # an extension, such as bool8 or uuid, which has few kernels
        return _from_objects(values.to_pylist())
    if types.is_dictionary(kind) and getattr(values, "num_chunks", 1) > 1:
        # Together, the chunks may have more labels than their narrow codes can number.
        values = values.cast(arrow.dictionary(arrow.int32(), kind.value_type, kind.ordered))
    if types.is_nested(kind) or types.is_null(kind) or not len(values):
        return _from_objects(values.to_pylist())
    if (numbers := plain_numbers(values)) is not None:
        return numbers
    try:
        encoded = values.dictionary_encode()
    except arrow.ArrowNotImplementedError:  # a recent type, such as decimal32
        return _from_objects(values.to_pylist())
    if hasattr(encoded, "chunks"):
        encoded = encoded.chunk(0) if encoded.num_chunks == 1 else encoded.combine_chunks()
    codes = encoded.indices.fill_null(0) if encoded.null_count else encoded.indices
    declared = types.is_dictionary(kind) and kind.ordered
    levels = encoded.dictionary
    is_float = types.is_floating(levels.type)  # as a Python float, a float32 0.1 is 0.10000000149
    listed = list(levels.to_numpy(zero_copy_only=False)) if is_float else levels.to_pylist()
    column = Coded(codes.to_numpy(), listed, declared)
    if not encoded.null_count:
        return column
    return _with_gaps(column, encoded.is_null().to_numpy(zero_copy_only=False))
