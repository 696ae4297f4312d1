"""Metrics of decision values, which need not be probabilities."""

from typing import Any

import numpy as np

from acierto._measures.extras import class_margins, hinge
from acierto._measures.scores import Forecasts, top_accuracy
from acierto._types import Floats
from acierto.sklearn._classes import Classes, check_width, find_classes, score_columns
from acierto.sklearn._numbers import check_finite, flat, over_rows, read_scores, unchecked_weights
from acierto.sklearn._options import check_flag, check_whole, read_labels
from acierto.sklearn._problems import warn_undefined
from acierto.sklearn._targets import read_column


def hinge_loss(
    y_true: Any, pred_decision: Any, *, labels: Any = None, sample_weight: Any = None
) -> float:
    """How far the margins fall short of 1, on average. Of two labels, the greater is positive.

    >>> hinge_loss([0, 1], [-2.0, 0.5])
    0.25
    """
    wanted = read_labels(labels)
    classes, scores, weights = _read(y_true, pred_decision, "pred_decision", sample_weight)
    columns = classes.labels if wanted is None else sorted(set(wanted))
    if max(len(columns), len(classes.labels)) > 2:
        codes = classes.codes(columns)
        check_width(scores, len(columns), wanted is not None)
        return over_rows(hinge(class_margins(scores, codes)), weights)
    # As in scikit-learn, a class that is alone in the truth is the negative one.
    signs = 1.0 - 2.0 * classes.rows_of(classes.labels[0])
    return over_rows(hinge(signs * flat(scores, "pred_decision")), weights)


def top_k_accuracy_score(
    y_true: Any,
    y_score: Any,
    *,
    k: int = 2,
    normalize: bool = True,
    sample_weight: Any = None,
    labels: Any = None,
) -> float:
    """The share of rows whose true class is among the `k` best scored. Later classes win ties.

    >>> top_k_accuracy_score([0, 2], [[0.3, 0.6, 0.1], [0.5, 0.4, 0.1]], labels=[0, 1, 2])
    0.5
    """
    check_whole("k", k, 1)
    check_flag("normalize", normalize)
    classes, scores, weights = _read(y_true, y_score, "y_score", sample_weight)
    columns = score_columns(classes, read_labels(labels), scores)
    codes = classes.codes(columns)
    if len(columns) > 2:
        own = scores[np.arange(len(codes)), codes]
        hits = top_accuracy(k)(Forecasts(own, scores, codes))
    else:
        scores = flat(scores, "y_score")
        threshold = 0.5 if scores.min() >= 0 and scores.max() <= 1 else 0
        hits = ((scores > threshold) == codes) | (k > 1)
    if k >= len(columns):
        warn_undefined(f"With k={k} and {len(columns)} classes, every row is right by definition.")
    return over_rows(hits, weights, normalize)


def _read(
    y_true: Any, y_score: Any, name: str, sample_weight: Any
) -> tuple[Classes, Floats, Floats | None]:
    classes = find_classes(read_column(y_true, "y_true"))
    scores = read_scores(y_score, name, classes.length).astype(np.float64, copy=False)
    check_finite(scores, name)
    weights = unchecked_weights(sample_weight, classes.length)
    if weights is None:
        return classes, scores, None
    check_finite(weights.values, "sample_weight")
    return classes, scores, weights.values
