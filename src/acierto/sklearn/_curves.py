"""Counts and rates at every threshold."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

import numpy as np

from acierto._measures.counts import ratio
from acierto._tally.ranking import Steps
from acierto._types import Array, Floats, Label, Mask
from acierto.sklearn._classes import Classes, find_classes
from acierto.sklearn._numbers import flat, read_numbers, read_scores, read_weights
from acierto.sklearn._options import check_flag, check_label
from acierto.sklearn._problems import warn, warn_undefined
from acierto.sklearn._runs import Scale, rank, scale_of
from acierto.sklearn._targets import listed, read_column

_Function = TypeVar("_Function", bound=Callable[..., Any])


def _once_positional(function: _Function) -> _Function:
    """scikit-learn 1.9 still takes these options by position, with a warning."""

    @wraps(function)
    def lenient(*arguments: Any, **options: Any) -> Any:
        by_position = dict(zip(("pos_label", "sample_weight"), arguments[2:], strict=False))
        if by_position:
            warn(f"Pass {' and '.join(by_position)} by keyword.", FutureWarning)
        return function(*arguments[:2], *arguments[4:], **by_position, **options)

    return cast(_Function, lenient)


@_once_positional
def confusion_matrix_at_thresholds(
    y_true: Any, y_score: Any, *, pos_label: Label = None, sample_weight: Any = None
) -> tuple[Floats, Floats, Floats, Floats, Array]:
    """tn, fp, fn and tp when rows at or above each distinct score are flagged, and those scores.

    >>> tn, fp, fn, tp, thresholds = confusion_matrix_at_thresholds([0, 1, 1], [0.4, 0.2, 0.9])
    >>> tp, thresholds
    (array([1., 1., 2.]), array([0.9, 0.4, 0.2]))
    """
    steps, scale = _steps(_read_truth(y_true), y_score, pos_label, sample_weight)
    thresholds, tp, fp = (values[1:] for values in steps)
    return fp[-1] - fp, fp, tp[-1] - tp, tp, scale.restored(thresholds)


def roc_curve(
    y_true: Any,
    y_score: Any,
    *,
    pos_label: Label = None,
    sample_weight: Any = None,
    drop_intermediate: bool = True,
) -> tuple[Floats, Floats, Floats]:
    """False and true positive rates at falling thresholds, from one of infinity.

    `drop_intermediate` leaves out points that lie midway between their neighbours.

    >>> roc_curve([0, 1, 1], [0.4, 0.2, 0.9])
    (array([0., 0., 1., 1.]), array([0. , 0.5, 0.5, 1. ]), array([inf, 0.9, 0.4, 0.2]))
    """
    check_flag("drop_intermediate", drop_intermediate)
    steps, scale = _steps(_read_truth(y_true), y_score, pos_label, sample_weight)
    if drop_intermediate:
        steps = _thinned(steps, (np.diff(steps.tp[1:], 2) != 0) | (np.diff(steps.fp[1:], 2) != 0))
    return *roc_points(steps), _from_infinity(steps, scale)


def precision_recall_curve(
    y_true: Any,
    y_score: Any,
    *,
    pos_label: Label = None,
    sample_weight: Any = None,
    drop_intermediate: bool = False,
) -> tuple[Floats, Floats, Array]:
    """Precision and recall at rising thresholds. A last point, (1, 0), has no threshold.

    >>> precision, recall, thresholds = precision_recall_curve([0, 1, 1], [0.4, 0.2, 0.9])
    >>> recall, thresholds
    (array([1. , 0.5, 0.5, 0. ]), array([0.2, 0.4, 0.9]))
    """
    check_flag("drop_intermediate", drop_intermediate)
    steps, scale = _steps(_read_truth(y_true), y_score, pos_label, sample_weight)
    thresholds, tp, fp = (
        _thinned(steps, _recall_moves(steps.tp[1:])) if drop_intermediate else steps
    )
    flagged = tp + fp
    precision = np.divide(tp, flagged, out=np.zeros(len(tp)), where=flagged != 0)
    if tp[-1]:
        recall = tp / tp[-1]
    else:
        warn("No row is truly positive, so recall is given as 1 at every threshold.")
        recall = np.ones(len(tp))
    precision[0], recall[0] = 1, 0
    return precision[::-1], recall[::-1], scale.restored(thresholds[:0:-1])


def det_curve(
    y_true: Any,
    y_score: Any,
    pos_label: Label = None,
    sample_weight: Any = None,
    drop_intermediate: bool = False,
) -> tuple[Floats, Floats, Floats]:
    """False positive and false negative rates at rising thresholds, where the two trade off.

    >>> det_curve([0, 1, 1], [0.4, 0.2, 0.9])
    (array([1., 1., 0.]), array([0. , 0.5, 0.5]), array([0.2, 0.4, 0.9]))
    """
    check_flag("drop_intermediate", drop_intermediate)
    classes = _read_truth(y_true)
    if len(classes.labels) != 2:
        raise ValueError(f"A DET curve needs two classes, not these: {listed(classes.labels)}.")
    steps, scale = _steps(classes, y_score, pos_label, sample_weight)
    thresholds, tp, fp = _from_infinity(steps, scale), steps.tp, steps.fp
    if drop_intermediate:
        kept = np.concatenate([[True], _recall_moves(tp), [True]])
        thresholds, tp, fp = thresholds[kept], tp[kept], fp[kept]
    if not (tp[-1] and fp[-1]):
        warn("One class has no rows, or no weight, so its error rate is NaN.", RuntimeWarning)
    # From the last threshold with no false positive to the first with no false negative.
    part = slice(max(fp.searchsorted(0, "right") - 1, 0), tp.searchsorted(tp[-1]) + 1)
    fpr, fnr = ratio(fp[part], fp[-1]), ratio(tp[-1] - tp[part], tp[-1])
    return fpr[::-1], fnr[::-1], thresholds[part][::-1]


def roc_points(steps: Steps) -> tuple[Floats, Floats]:
    return _rate(steps.fp, "negative", "false"), _rate(steps.tp, "positive", "true")


def _rate(flagged: Floats, side: str, outcome: str) -> Floats:
    if flagged[-1] > 0:
        rates: Floats = flagged / flagged[-1]
        return rates
    warn_undefined(f"No row is truly {side}, so the {outcome} positive rate is NaN.")
    return np.full(len(flagged), np.nan)


def _read_truth(y_true: Any) -> Classes:
    return find_classes(read_column(y_true, "y_true"))


def _steps(
    classes: Classes, y_score: Any, pos_label: Label, sample_weight: Any
) -> tuple[Steps, Scale]:
    check_label("pos_label", pos_label)
    positive = classes.default_positive() if pos_label is None else pos_label
    if positive is None:
        raise ValueError(
            f"Pass pos_label to say which label is positive: {listed(classes.labels)}."
        )
    scale = scale_of(flat(read_scores(y_score, "y_score", classes.length), "y_score"))
    if sample_weight is not None:
        sample_weight = flat(read_numbers(sample_weight, "sample_weight"), "sample_weight")
    weights = read_weights(sample_weight, classes.length)
    return rank(classes.rows_of(positive), scale.values, weights).steps(), scale


def _from_infinity(steps: Steps, scale: Scale) -> Floats:
    return np.concatenate([[np.inf], scale.restored(steps.thresholds[1:])], dtype=np.float64)


def _recall_moves(tp: Floats) -> Mask:
    """For each inner point, whether it differs from either neighbour."""
    moves: Mask = tp[1:] != tp[:-1]
    return moves[1:] | moves[:-1]


def _thinned(steps: Steps, inner: Mask) -> Steps:
    """The start, the first and last thresholds, and the chosen ones between those."""
    if not len(inner):
        return steps
    kept = np.concatenate([[True, True], inner, [True]]).nonzero()[0]
    return Steps(*(values[kept] for values in steps))
