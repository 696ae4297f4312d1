"""Any metric at every threshold."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from acierto._labels.identity import positions
from acierto._types import Array, Floats
from acierto.sklearn import _agreement, _matrices, _per_class
from acierto.sklearn._classes import find_classes
from acierto.sklearn._confusion import Confusion
from acierto.sklearn._numbers import (
    Weights,
    check_finite,
    flat,
    read_scores,
    read_weights,
    unchecked_weights,
)
from acierto.sklearn._options import check_array_like
from acierto.sklearn._problems import invalid
from acierto.sklearn._runs import runs_by_class, scale_of
from acierto.sklearn._targets import read_column

# Every public function of these modules takes a Confusion with a leading axis of thresholds.
_SWEEPING_MODULES = {module.__name__ for module in (_agreement, _matrices, _per_class)}
_CELLS_AT_ONCE = 1 << 17


def metric_at_thresholds(
    y_true: Any,
    y_score: Any,
    metric_func: Callable[..., Any],
    *,
    sample_weight: Any = None,
    metric_params: dict[str, Any] | None = None,
) -> tuple[Array, Array]:
    """`metric_func(y_true, y_score >= threshold)` at each distinct score, and those scores.

    This package's metrics of labels are worked out from one sort. Any other function is called
    once for each threshold.

    >>> from acierto.sklearn import recall_score
    >>> metric_at_thresholds([0, 1, 1], [0.4, 0.2, 0.9], recall_score)
    (array([0.5, 0.5, 1. ]), array([0.9, 0.4, 0.2]))
    """
    if not callable(metric_func):
        raise invalid("metric_func", "a function", metric_func)
    if not isinstance(metric_params, dict | None):
        raise invalid("metric_params", "a dict", metric_params)
    check_array_like("y_true", y_true)
    truth = flat(np.asarray(y_true), "y_true")
    if not len(truth):
        raise ValueError("y_true is empty.")
    scores = flat(read_scores(y_score, "y_score", len(truth)), "y_score")
    check_finite(scores, "y_score")
    weights = read_weights(sample_weight, len(truth))
    if weights is not None and not weights.all():
        kept = weights != 0
        truth, scores, weights = truth[kept], scores[kept], weights[kept]
    scale, metric = scale_of(scores), partial(metric_func, **metric_params or {})
    thresholds = np.unique(scale.values)[::-1]
    evaluate = _swept if _can_sweep(metric, weights) else _called
    return evaluate(metric, truth, scale.values, weights, thresholds), scale.restored(thresholds)


def _can_sweep(metric: partial[Any], weights: Floats | None) -> bool:
    """A wrapper copies its function's module name, but may do anything with the rows."""
    function = metric.func
    is_ours = getattr(function, "__module__", None) in _SWEEPING_MODULES
    if not is_ours or hasattr(function, "__wrapped__"):
        return False
    binds_rows = bool(metric.args) or metric.keywords.get("sample_weight") is not None
    return not binds_rows and (weights is None or bool(weights.min() > 0))


def _called(
    metric: partial[Any], truth: Array, scores: Floats, weights: Floats | None, thresholds: Floats
) -> Array:
    order = np.argsort(-scores, kind="stable")
    truth, scores = truth[order], scores[order]
    if weights is not None:
        metric = partial(metric, sample_weight=weights[order])
    return np.asarray([metric(truth, (scores >= at).astype(np.int32)) for at in thresholds])


def _swept(
    metric: partial[Any], truth: Array, scores: Floats, weights: Floats | None, thresholds: Floats
) -> Array:
    # The lowest threshold predicts no 0, which may leave it a label short: it goes by itself.
    last = np.asarray([metric(truth, np.ones(len(truth), np.int32), sample_weight=weights)])
    confusions = _confusions(truth, scores, unchecked_weights(weights, len(truth)), thresholds[:-1])
    return np.concatenate([*(_stacked(metric(block, None)) for block in confusions), last])


def _confusions(
    truth: Array, scores: Floats, weights: Weights | None, thresholds: Floats
) -> Iterator[Confusion]:
    """The counts at each threshold, a block of thresholds at a time."""
    classes = find_classes(read_column(truth, "y_true"))
    size, labels = len(classes.labels), sorted({*classes.labels, 0, 1})
    values = None if weights is None else weights.values
    runs = runs_by_class(classes.codes(classes.labels), size, scores, values)
    true_places = np.tile(positions(classes.labels, labels), 2)
    predicted_places = np.repeat(positions([0, 1], labels), size)
    totals = np.array([[run.total] for run in runs])
    step = max(1, _CELLS_AT_ONCE // len(labels))
    for start in range(0, len(thresholds), step):
        flagged = np.array([run.mass_from(thresholds[start : start + step]) for run in runs])
        mass = np.concatenate([totals - flagged, flagged]).T
        yield Confusion(labels, true_places, predicted_places, mass, mass, weights)


def _stacked(result: Any) -> Array:
    """A tuple of figures, each with a value per threshold, as a row per threshold."""
    if not isinstance(result, tuple):
        return np.asarray(result)
    return np.stack(np.broadcast_arrays(*result), axis=1)
