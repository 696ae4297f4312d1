"""Confusion matrices."""

from typing import Any

import numpy as np

from acierto._measures.counts import ratio
from acierto._types import Array, Ints
from acierto.sklearn._multilabel import Multilabel
from acierto.sklearn._numbers import EXACT_INTEGERS
from acierto.sklearn._options import check_choice, check_flag, read_labels
from acierto.sklearn._problems import warn
from acierto.sklearn._tabulate import Table, one_label_each, tabulate, warn_if_one_label

_AXES = {"true": (-1,), "pred": (-2,), "all": (-2, -1)}


def confusion_matrix(
    y_true: Any,
    y_pred: Any,
    *,
    labels: Any = None,
    sample_weight: Any = None,
    normalize: str | None = None,
) -> Array:
    """The rows with each truth (down) and each prediction (across), in sorted order of labels.

    `labels` picks and orders the classes. `normalize` divides by the totals of each "true" class,
    of each "pred" class, or of "all".

    >>> confusion_matrix(["no", "no", "yes"], ["no", "yes", "yes"])
    array([[1, 1],
           [0, 1]])
    """
    check_choice("normalize", normalize, (*_AXES, None))
    confusion = one_label_each(tabulate(y_true, y_pred, sample_weight)).among(read_labels(labels))
    warn_if_one_label(confusion)
    if normalize is not None:
        square = confusion.square(np.float64)
        return np.nan_to_num(ratio(square, square.sum(axis=_AXES[normalize], keepdims=True)))
    if confusion.weights is None:
        return confusion.square(np.int64)
    dtype, largest = _whole_type(confusion), np.abs(confusion.mass).max(initial=0)
    if dtype is np.float64 or largest < EXACT_INTEGERS:
        return confusion.square(dtype)
    if largest >= 2.0**63:
        warn("Sums of sample_weight reach the limit of int64. Pass floats.", RuntimeWarning)
    return _exact_square(y_true, y_pred, labels, np.asarray(sample_weight).astype(np.int64))


def multilabel_confusion_matrix(
    y_true: Any,
    y_pred: Any,
    *,
    sample_weight: Any = None,
    labels: Any = None,
    samplewise: bool = False,
) -> Array:
    """[[tn, fp], [fn, tp]] for each label or, with `samplewise`, for each row of a matrix.

    >>> multilabel_confusion_matrix([[1, 0], [1, 1]], [[1, 0], [0, 1]]).tolist()
    [[[0, 0], [1, 1]], [[1, 0], [0, 1]]]
    """
    check_flag("samplewise", samplewise)
    table, wanted = tabulate(y_true, y_pred, sample_weight), read_labels(labels)
    if not samplewise:
        c, dtype = table.counts(wanted), table.counts_type
    elif isinstance(table, Multilabel):
        c, dtype = table.counts_by_row(wanted), _whole_type(table)
    else:
        raise ValueError("samplewise=True needs indicator matrices, not one label per row.")
    return np.stack([c.tn, c.fp, c.fn, c.tp], axis=-1).reshape(*c.tp.shape, 2, 2).astype(dtype)


def _exact_square(y_true: Any, y_pred: Any, labels: Any, weights: Ints) -> Ints:
    """Integer weights too large for doubles, summed sixteen bits at a time."""
    total: Any = 0
    for shift in range(0, 64, 16):
        if (digits := weights >> shift & 0xFFFF).any():
            part = one_label_each(tabulate(y_true, y_pred, digits)).among(read_labels(labels))
            total = total + (part.square(np.int64) << shift)
    return np.asarray(total)


def _whole_type(table: Table) -> type:
    return np.int64 if table.weights is None or table.weights.are_whole else np.float64
