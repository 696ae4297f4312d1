"""The one way in for the metrics that compare labels with labels."""

from typing import Any

import numpy as np

from acierto.sklearn._confusion import Confusion, count_labels
from acierto.sklearn._multilabel import Multilabel, count_grids
from acierto.sklearn._numbers import check_length, unchecked_weights
from acierto.sklearn._problems import unfit, warn
from acierto.sklearn._targets import Column, Grid, length_of, read_target

Table = Confusion | Multilabel


def tabulate(y_true: Any, y_pred: Any, sample_weight: Any) -> Table:
    """Read and count. A Confusion passes through: that is how a sweep gives all its thresholds."""
    if isinstance(y_true, Confusion):
        return y_true
    truth = read_target(y_true, "y_true", sparse=True)
    return count_targets(truth, read_target(y_pred, "y_pred", sparse=True), sample_weight)


def tabulate_matches(y_true: Any, y_pred: Any, sample_weight: Any) -> Table:
    """For metrics that only ask whether each row is right, however many classes there are."""
    if _are_integers(y_true) and _are_integers(y_pred) and len(y_true) == len(y_pred):
        y_true, y_pred = np.ones(len(y_true), bool), y_true == y_pred
    return tabulate(y_true, y_pred, sample_weight)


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


def _are_integers(values: Any) -> bool:
    """Whether every value is sure to be a valid label."""
    return type(values) is np.ndarray and values.ndim == 1 and values.dtype.kind in "iu"
