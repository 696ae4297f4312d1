"""Counts that were made elsewhere into a tally."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from acierto._errors import refusal
from acierto._labels.identity import plain, plain_levels
from acierto._sources.memory import arrays
from acierto._tally.counted import Counted, Layout
from acierto._tally.counting import MOST_ROWS, count
from acierto._tally.rows import Coded, Rows
from acierto._tally.schema import LABEL_ROLES, Role
from acierto._types import Ints, Label

_CELLS = ("tn", "fp", "fn", "tp")


def from_four_counts(counts: Mapping[str, Any]) -> Counted:
    if set(counts) != set(_CELLS):
        raise refusal("errors.four_counts", given=list(counts))
    for name in _CELLS:
        value = plain(counts[name])
        if not (isinstance(value, int) and 0 <= value < MOST_ROWS):
            raise refusal("errors.bad_cell", cell=name, value=str(counts[name]))
    return from_cells(
        np.array([int(counts[name]) for name in _CELLS]).reshape(2, 2), [0, 1], [0, 1]
    )


def from_grid(matrix: Any, labels: Sequence[Label] | None) -> Counted:
    """A square of counts whose rows are the truth. A pandas frame brings its own labels."""
    is_labelled = arrays.library_of(matrix) == "pandas" and arrays.is_frame(matrix)
    numbers = arrays.number_column(matrix)
    is_square = numbers.ndim == 2 and numbers.shape[0] == numbers.shape[1]
    if not (is_square or (is_labelled and labels is None)):
        raise refusal("errors.matrix_not_square", shape=str(numbers.shape))
    if (bad := Role.COUNT.valid.rejects(numbers) | (numbers >= MOST_ROWS)).any():
        row, column = np.argwhere(bad)[0].tolist()
        raise refusal("errors.bad_cell", cell=f"[{row}, {column}]", value=str(numbers[row, column]))
    exact = numbers if numbers.max(initial=0) < 2**53 else np.asarray(matrix)
    truth = predicted = list(range(len(numbers))) if labels is None else plain_levels(list(labels))
    if is_labelled and (labels is None or set(labels) == set(matrix.index) == set(matrix.columns)):
        truth, predicted = plain_levels(list(matrix.index)), plain_levels(list(matrix.columns))
    if len(truth) != len(numbers):
        raise refusal("errors.grid_width", column="matrix", width=len(numbers), labels=len(truth))
    if _has_totals(numbers, truth):
        raise refusal("errors.matrix_has_totals", label=truth[-1])
    return from_cells(exact.astype(np.int64), truth, predicted)


def from_cells(counts: Ints, truth: Sequence[Label], predicted: Sequence[Label]) -> Counted:
    for labels in (truth, predicted):
        if len(set(labels)) < len(labels) or None in labels:
            raise refusal("errors.labels_repeat", labels=labels)
    if not counts.any():
        raise refusal("errors.no_rows")
    if counts.sum(dtype=np.float64) >= MOST_ROWS:
        raise refusal("errors.too_large")
    # Empty cells of the diagonal keep a class that has no rows.
    rows, columns = np.nonzero((counts > 0) | np.eye(*counts.shape, dtype=np.bool_))
    keys = (Coded(rows, list(truth), declared=True), Coded(columns, list(predicted), declared=True))
    return Counted(
        Layout("", ("",)), count(Rows(keys, count=counts[rows, columns], roles=LABEL_ROLES))
    )


def _has_totals(numbers: Any, labels: Sequence[Label]) -> bool:
    is_named_so = str(labels[-1]).lower() in ("all", "total", "sum") if labels else False
    return is_named_so and np.array_equal(numbers[:-1].sum(axis=0), numbers[-1])
