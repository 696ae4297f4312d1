"""The one way in for the metrics that compare labels with labels."""

from typing import Any

import numpy as np

from acierto._types import Mask
from acierto.sklearn._confusion import Confusion, count_labels
from acierto.sklearn._multilabel import Multilabel, count_grids
from acierto.sklearn._numbers import check_length, unchecked_weights
from acierto.sklearn._problems import unfit, warn
from acierto.sklearn._targets import Column, Grid, length_of, read_target

Table = Confusion | Multilabel
_MANY_CLASSES = 64


def tabulate(y_true: Any, y_pred: Any, sample_weight: Any, *, matches_only: bool = False) -> Table:
    """Read and count. A Confusion passes through: that is how a sweep gives all its thresholds.

    With `matches_only`, the table may tell no more than whether each row is right.
    """
    if isinstance(y_true, Confusion):
        return y_true
    truth = read_target(y_true, "y_true", sparse=True)
    predicted = read_target(y_pred, "y_pred", sparse=True)
    if matches_only and (right := _matches_of_many_classes(truth, predicted)) is not None:
        truth, predicted = np.ones(len(right), bool), right
    return count_targets(truth, predicted, sample_weight)


def count_targets(truth: Column | Grid, predicted: Column | Grid, sample_weight: Any) -> Table:
    length = length_of(truth)
    check_length("y_pred", length_of(predicted), length)
    weights = unchecked_weights(sample_weight, length)
    if not isinstance(truth, Grid) and not isinstance(predicted, Grid):
        return count_labels(truth, predicted, weights)
    if isinstance(truth, Grid) and isinstance(predicted, Grid):
        return count_grids(truth, predicted, weights)
    raise ValueError(
        "One of y_true and y_pred is an indicator matrix and the other a column of labels. "
        "Give both in the same form."
    )


def one_label_each(table: Table) -> Confusion:
    if isinstance(table, Multilabel):
        raise unfit(
            "This metric needs one label per row, not indicator matrices. "
            "If the rows are one-hot, pass argmax(axis=1) of each."
        )
    return table


def warn_if_one_label(confusion: Confusion) -> None:
    if len(confusion.labels) == 1:
        warn(f"The only label is {confusion.labels[0]!r}, so the confusion matrix is 1 by 1.")


def _matches_of_many_classes(truth: Column | Grid, predicted: Column | Grid) -> Mask | None:
    """Comparing is quicker than filling a large matrix. None if it is not, or not safe."""
    if not (isinstance(truth, np.ndarray) and isinstance(predicted, np.ndarray)):
        return None
    if len(truth) != len(predicted) or not np.abs(truth[:_MANY_CLASSES]).max() > _MANY_CLASSES:
        return None
    for side in (truth, predicted):
        if side.dtype.kind == "f" and not (np.isfinite(side) & (side == np.rint(side))).all():
            return None
    right: Mask = truth == predicted
    return right
