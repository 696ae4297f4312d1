"""Precision, recall, F-scores and the Jaccard index."""

import math
from collections.abc import Collection
from typing import Any

from acierto._measures import labels as measures
from acierto._measures.measure import Measure
from acierto._types import Label
from acierto.sklearn._averaging import AVERAGES, Selection, read_stand_in, select
from acierto.sklearn._options import check_choice, check_label, is_between, read_labels
from acierto.sklearn._problems import invalid
from acierto.sklearn._tabulate import Table, tabulate

F1 = measures.f_score(1)


def precision_score(
    y_true: Any,
    y_pred: Any,
    *,
    labels: Any = None,
    pos_label: Label = 1,
    average: str | None = "binary",
    sample_weight: Any = None,
    zero_division: str | float = "warn",
) -> Any:
    """Of the rows that were flagged, the share that is positive.

    >>> precision_score([0, 1, 1, 1, 1], [0, 1, 0, 0, 0])
    1.0
    """
    stand_in = read_stand_in(zero_division)
    table = tabulate(y_true, y_pred, sample_weight)
    return _selection(table, average, labels, pos_label).measured(measures.precision, stand_in)


def recall_score(
    y_true: Any,
    y_pred: Any,
    *,
    labels: Any = None,
    pos_label: Label = 1,
    average: str | None = "binary",
    sample_weight: Any = None,
    zero_division: str | float = "warn",
) -> Any:
    """Of the rows that are positive, the share that was found.

    >>> recall_score([0, 1, 1, 1, 1], [0, 1, 0, 0, 0])
    0.25
    """
    stand_in = read_stand_in(zero_division)
    table = tabulate(y_true, y_pred, sample_weight)
    return _selection(table, average, labels, pos_label).measured(measures.recall, stand_in)


def f1_score(
    y_true: Any,
    y_pred: Any,
    *,
    labels: Any = None,
    pos_label: Label = 1,
    average: str | None = "binary",
    sample_weight: Any = None,
    zero_division: str | float = "warn",
) -> Any:
    """The harmonic mean of precision and recall.

    `average` is "binary" (the class `pos_label`), "micro", "macro", "weighted", "samples", or None
    for an array with a value for each of `labels`. `zero_division` is what 0/0 becomes.

    >>> f1_score([0, 1, 1, 1, 1], [0, 1, 0, 0, 0])
    0.4
    """
    stand_in = read_stand_in(zero_division)
    table = tabulate(y_true, y_pred, sample_weight)
    return _selection(table, average, labels, pos_label).measured(F1, stand_in)


def fbeta_score(
    y_true: Any,
    y_pred: Any,
    *,
    beta: float,
    labels: Any = None,
    pos_label: Label = 1,
    average: str | None = "binary",
    sample_weight: Any = None,
    zero_division: str | float = "warn",
) -> Any:
    """Precision and recall in one figure, where a miss weighs `beta` squared false alarms.

    >>> fbeta_score([0, 1, 1, 1, 1], [0, 1, 0, 0, 0], beta=0.5)
    0.625
    """
    measure = _f_measure(beta)
    stand_in = read_stand_in(zero_division)
    stand_in = stand_in._replace(warns=stand_in.warns and 0 < beta < math.inf)
    table = tabulate(y_true, y_pred, sample_weight)
    return _selection(table, average, labels, pos_label).measured(measure, stand_in)


def jaccard_score(
    y_true: Any,
    y_pred: Any,
    *,
    labels: Any = None,
    pos_label: Label = 1,
    average: str | None = "binary",
    sample_weight: Any = None,
    zero_division: str | float = "warn",
) -> Any:
    """Of the rows that are positive or flagged, the share that is both.

    >>> jaccard_score([0, 1, 1, 1, 1], [0, 1, 0, 0, 0])
    0.25
    """
    stand_in = read_stand_in(zero_division, nan_allowed=False)
    table = tabulate(y_true, y_pred, sample_weight)
    return _selection(table, average, labels, pos_label).measured(measures.jaccard, stand_in)


def precision_recall_fscore_support(
    y_true: Any,
    y_pred: Any,
    *,
    beta: float = 1.0,
    labels: Any = None,
    pos_label: Label = 1,
    average: str | None = None,
    warn_for: Collection[str] = ("precision", "recall", "f-score"),
    sample_weight: Any = None,
    zero_division: str | float = "warn",
) -> tuple[Any, Any, Any, Any]:
    """All four from one count. With an `average`, the support is None.

    >>> precision_recall_fscore_support([0, 1, 1, 1, 1], [0, 1, 0, 0, 0])
    (array([0.25, 1.  ]), array([1.  , 0.25]), array([0.4, 0.4]), array([1, 4]))
    """
    f_measure, stand_in = _f_measure(beta), read_stand_in(zero_division)
    if not isinstance(warn_for, list | tuple | set):
        raise invalid("warn_for", "a list, a tuple or a set", warn_for)
    table = tabulate(y_true, y_pred, sample_weight)
    selection = _selection(table, average, labels, pos_label)

    def measured(measure: Measure, warns: bool) -> Any:
        return selection.measured(measure, stand_in._replace(warns=stand_in.warns and warns))

    return (
        measured(measures.precision, "precision" in warn_for),
        measured(measures.recall, "recall" in warn_for),
        measured(f_measure, "f-score" in warn_for and 0 < beta < math.inf),
        None if average else selection.counts.support.astype(table.counts_type),
    )


def _selection(table: Table, average: str | None, labels: Any, pos_label: Label) -> Selection:
    check_choice("average", average, AVERAGES)
    check_label("pos_label", pos_label)
    return select(table, average, read_labels(labels), pos_label)


def _f_measure(beta: float) -> Measure:
    if not is_between(beta, 0, math.inf):
        raise invalid("beta", "a number from 0 up", beta)
    if beta in (0, math.inf):
        return measures.recall if beta else measures.precision
    # Beyond these limits one kind of error would round to no weight, and 0 would turn into 0/0.
    return measures.f_score(min(max(float(beta), 1e-7), 1e7))
