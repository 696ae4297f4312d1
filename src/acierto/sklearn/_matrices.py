"""Confusion matrices."""

from typing import Any

import numpy as np

from acierto._measures.counts import ratio
from acierto._types import Array
from acierto.sklearn._multilabel import Multilabel
from acierto.sklearn._options import check_choice, check_flag, read_labels
from acierto.sklearn._tabulate import Table, one_label_each, tabulate, warn_if_one_label

_AXES = {"true": -1, "pred": -2, "all": (-2, -1)}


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
    square = confusion.square()
    if normalize is None:
        return square.astype(_whole_type(confusion), copy=False)
    return np.nan_to_num(ratio(square, square.sum(axis=_AXES[normalize], keepdims=True)))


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


def _whole_type(table: Table) -> type:
    return np.int64 if table.weights is None or table.weights.are_whole else np.float64
