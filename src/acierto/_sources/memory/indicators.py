"""Labels that come as a row of values for each row: indicator matrices and lists of sets."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from acierto._errors import refusal
from acierto._sources.memory.arrays import (
    column_names,
    is_frame,
    is_masked,
    is_sparse,
    number_column,
)
from acierto._tally.multilabel import LabelSets
from acierto._tally.rows import Coded
from acierto._types import Array, Label


def is_indicator_list(rows: list[Any]) -> bool:
    """Whether lists of equal length hold only zeros and ones, rather than labels."""
    try:
        grid = np.asarray(rows)
    except ValueError:
        return False
    if grid.ndim != 2 or grid.dtype.kind not in "biuf" or grid.shape[1] < 2:
        return False
    return grid.dtype.kind == "f" or bool(((grid == 0) | (grid == 1)).all())


def indicator_sets(grid: Any, name: str, labels: Sequence[Label] | None = None) -> LabelSets:
    """A dense or sparse matrix of zeros and ones. Its columns follow `labels`, or their names."""
    names = column_names(grid) if is_frame(grid) else None
    if is_sparse(grid):
        cells = grid.tocoo(copy=True)
        cells.sum_duplicates()
        rows, columns, values = cells.row.astype(np.int64), cells.col.astype(np.int64), cells.data
    else:
        numeric = isinstance(grid, np.ndarray) and grid.dtype.kind in "biuf"
        grid = grid if numeric and not is_masked(grid) else number_column(grid)
        places = np.flatnonzero(grid != 0)
        (rows, columns), values = np.divmod(places, max(1, grid.shape[1])), grid.ravel()[places]
    length, width = grid.shape
    _check_zeros_and_ones(name, rows, values)
    if labels is not None and len(labels) != width:
        raise refusal("errors.grid_width", column=name, width=width, labels=len(labels))
    if labels is not None and not (names and set(names) == set(labels)):
        names = list(labels)
    held = values != 0
    return LabelSets(length, rows[held], Coded(columns[held], names or range(width), declared=True))


def one_label_each(sets: LabelSets) -> Coded | None:
    """The column of labels that a one-hot matrix stands for; None if it is not one-hot."""
    if len(sets.rows) != sets.length or not np.bincount(sets.rows, minlength=sets.length).all():
        return None
    codes = np.empty(sets.length, np.int64)
    codes[sets.rows] = sets.members.codes
    return Coded(codes, sets.members.levels, declared=True)


def _check_zeros_and_ones(name: str, rows: Array, values: Array) -> None:
    wrong = (values != 0) & (values != 1)
    if wrong.any():
        first = int(wrong.argmax())
        raise refusal(
            "errors.not_indicator", column=name, row=int(rows[first]), value=values[first].item()
        )
