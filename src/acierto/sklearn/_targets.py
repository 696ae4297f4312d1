"""Reading the truth or the predictions: a column of labels, or an indicator matrix."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from acierto._labels.identity import plain_levels
from acierto._sources.memory import arrays
from acierto._tally.axes import coded
from acierto._tally.rows import Coded
from acierto._types import Array, Label
from acierto.sklearn._options import check_array_like
from acierto.sklearn._problems import unfit

Column = Coded | Array


class Grid(NamedTuple):
    """A row for each sample and a column for each label."""

    held: Any  # booleans, dense or sparse


def read_target(values: Any, name: str, *, sparse: bool = False) -> Column | Grid:
    """Text comes back hashed into codes; numbers stay where they are."""
    if (numbers := arrays.plain_numbers(values)) is not None:
        target: Column | Grid = numbers
    elif sparse and arrays.is_sparse(values):
        target = _sparse_grid(values, name)
    else:
        check_array_like(name, values)
        target = _from_container(values, name)
    if not length_of(target):
        raise ValueError(f"{name} is empty.")
    return target


def read_column(values: Any, name: str) -> Column:
    target = read_target(values, name)
    if isinstance(target, Grid):
        raise ValueError(f"{name} must hold one label per row, not an indicator matrix.")
    return target


def length_of(target: Column | Grid) -> int:
    if isinstance(target, np.ndarray):
        return len(target)
    return len(target.codes) if isinstance(target, Coded) else int(target.held.shape[0])


def checked_labels(levels: Sequence[Label], name: str) -> list[Label]:
    """The values that occur in a column, as plain labels that can be sorted."""
    labels = plain_levels(levels)
    kinds = set(map(type, labels))
    if kinds <= {int, bool} or kinds == {str}:
        return labels
    if type(None) in kinds:
        raise unfit(f"{name} has missing values. Drop or fill those rows.")
    if float in kinds:
        example = next(label for label in labels if isinstance(label, float))
        raise ValueError(
            f"{name} holds continuous values, such as {example}, where labels belong. "
            "Scores must be compared with a threshold first."
        )
    if kinds & {tuple, frozenset}:
        raise ValueError(f"{name} holds lists of labels. Pass an indicator matrix instead.")
    return labels


def listed(labels: Sequence[Label]) -> str:
    return ", ".join(map(repr, labels[:6])) + (", ..." if len(labels) > 6 else "")


def _from_container(values: Any, name: str) -> Column | Grid:
    if isinstance(values, list):
        text = _text_list(values)
        return text or _from_array(_list_as_array(values, name), name)
    if isinstance(values, np.matrix):
        raise TypeError(f"{name} is an np.matrix. Convert it with np.asarray.")
    if arrays.is_frame(values):
        if len(arrays.column_names(values)) == 1:
            return _from_container(arrays.frame_column(values, 0), name)
        array = np.asarray(values)
        return _from_array(arrays.number_column(values) if array.dtype == object else array, name)
    from_frames = arrays.library_of(values) in arrays.FRAME_LIBRARIES
    if from_frames and not isinstance(getattr(values, "dtype", None), np.dtype):
        return arrays.label_column(values)
    return _from_array(np.asarray(values), name)


def _text_list(values: list[Any]) -> Coded | None:
    """A list of strings, hashed without first being copied into an array."""
    if not (values and isinstance(values[0], str)):
        return None
    column = coded(values)
    return column if all(isinstance(level, str) for level in column.levels) else None


def _list_as_array(values: list[Any], name: str) -> Array:
    try:
        return np.asarray(values)
    except ValueError:
        raise ValueError(
            f"The rows of {name} differ in length. Pass lists of labels as an indicator matrix."
        ) from None


def _from_array(array: Array, name: str) -> Column | Grid:
    if array.ndim == 2 and array.shape[1] > 1:
        _check_indicators(array, name)
        return Grid(array if array.dtype == bool else array > 0)
    if array.ndim == 0 or array.shape[1:] not in ((), (1,)):
        raise ValueError(f"{name} must be a column or a matrix, but its shape is {array.shape}.")
    array, kind = array.reshape(-1), array.dtype.kind
    if kind in "biuf":
        return array
    if kind in "ScV":
        raise unfit(f"{name} has dtype {array.dtype}. Use integers or strings.")
    column = coded(arrays.label_column(array))
    if kind == "O" and not all(isinstance(level, str) for level in column.levels):
        raise unfit(
            f"{name} has dtype object, but holds missing values or others that are not strings. "
            "Convert it to integers or to strings."
        )
    return column


def _sparse_grid(matrix: Any, name: str) -> Grid:
    if len(matrix.shape) != 2 or matrix.shape[1] < 2:
        raise unfit(f"{name} is sparse, so it needs a column for each label.")
    matrix = matrix.tocsr()
    _check_indicators(matrix.data, name)
    return Grid(matrix > 0)


def _check_indicators(values: Array, name: str) -> None:
    if values.dtype.kind == "b" or not values.size:
        return
    if values.dtype.kind in "iuf":
        low, high = values.min().item(), values.max().item()
        if (low, high) == (0, 1) and values.dtype.kind != "f":
            return
        two_values = ((values == low) | (values == high)).all()
        if two_values and low % 1 == high % 1 == 0 and (low == high or low <= 0 < high):
            return
    raise ValueError(
        f"{name} has several columns, so it must be an indicator matrix of zeros and ones. "
        "Scores per class must be turned into labels first, for example with argmax."
    )
