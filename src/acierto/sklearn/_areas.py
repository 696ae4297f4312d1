"""Areas under curves, for two classes, several classes and several labels."""

import math
from collections.abc import Callable
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np

from acierto._kernel import roc_area
from acierto._measures.extras import cut_curve, standardised_area
from acierto._measures.scores import average_precision, roc_auc, roc_auc_ovo
from acierto._tally.ranking import Ranking
from acierto._types import Array, Floats, Ints, Label, Mask
from acierto.sklearn._classes import Classes, find_classes, score_columns
from acierto.sklearn._curves import roc_points
from acierto.sklearn._numbers import (
    check_finite,
    flat,
    near_one,
    over_rows,
    read_numbers,
    read_scores,
    read_weights,
)
from acierto.sklearn._options import check_choice, check_label, is_between, read_labels
from acierto.sklearn._problems import invalid, warn, warn_undefined
from acierto.sklearn._runs import rank, runs_by_class, scale_of
from acierto.sklearn._targets import Grid, length_of, listed, read_target

_AVERAGES = ("micro", "macro", "weighted", "samples", None)
_Area = Callable[[Mask, Array, Floats | None], float]


def auc(x: Any, y: Any) -> float:
    """The area under a line through the points, whose x must only rise or only fall.

    >>> auc([0, 0.5, 1], [0, 1, 1])
    0.75
    """
    across, up = flat(read_numbers(x, "x"), "x"), flat(read_numbers(y, "y"), "y")
    if len(across) != len(up) or len(across) < 2:
        raise ValueError(
            f"x and y need the same length, of 2 or more, but have {len(across)} and {len(up)}."
        )
    widths = np.subtract(across[1:], across[:-1], dtype=np.float64)
    falls = bool((widths < 0).any())
    if falls and not (widths <= 0).all():
        raise ValueError("x both rises and falls, so it bounds no area. Sort the points by x.")
    widths *= np.add(up[1:], up[:-1], dtype=np.float64)
    return float(widths.sum()) / (-2 if falls else 2)


def roc_auc_score(
    y_true: Any,
    y_score: Any,
    *,
    average: str | None = "macro",
    sample_weight: Any = None,
    max_fpr: float | None = None,
    multi_class: str = "raise",
    labels: Any = None,
) -> Any:
    """The chance that a positive row outscores a negative one. The greater label is positive.

    Several classes need a probability for each and `multi_class`: "ovr" sets each class against the
    rest, "ovo" against each other class. `max_fpr` gives the standardised area up to that rate.

    >>> roc_auc_score([0, 0, 1, 1], [0.2, 0.6, 0.5, 0.9])
    0.75
    """
    # The commonest call skips the checks below, which take longer than a short column's area.
    if (
        type(y_true) is type(y_score) is np.ndarray
        and (sample_weight is None or type(sample_weight) is np.ndarray)
        and (average, multi_class, max_fpr) == ("macro", "raise", None)
        and (found := roc_area(y_true, y_score, sample_weight)) >= 0
    ):
        return found
    check_choice("average", average, _AVERAGES)
    check_choice("multi_class", multi_class, ("raise", "ovr", "ovo"))
    if max_fpr is not None and not (is_between(max_fpr, 0, 1) and max_fpr > 0):
        raise invalid("max_fpr", "above 0 and at most 1", max_fpr)
    limit = float(max_fpr or 1)
    truth, scores, weights = _read(y_true, y_score, sample_weight)
    area = partial(_roc_area, limit=limit)
    if isinstance(truth, Grid):
        return _averaged(area, truth.held, scores, weights, average)
    if len(truth.labels) <= 2 and scores.shape[1:] <= (2,):
        if len(truth.labels) == 1 and scores.ndim == 2:
            return _undefined_area()
        return area(truth.rows_of(truth.labels[-1]), flat(scores, "y_score"), weights)
    _check_multiclass(scores, multi_class, average, limit)
    columns = score_columns(truth, read_labels(labels), scores)
    codes = truth.codes(columns)
    if multi_class == "ovr":
        return _averaged(area, _one_hot(codes, len(columns)), scores, weights, average)
    if weights is not None:
        raise ValueError("multi_class='ovo' takes no sample_weight. Use 'ovr'.")
    return _one_against_one(codes, scores, average)


def average_precision_score(
    y_true: Any,
    y_score: Any,
    *,
    average: str | None = "macro",
    pos_label: Label = 1,
    sample_weight: Any = None,
) -> Any:
    """The precision at each positive row's score, averaged over those rows.

    >>> average_precision_score([1, 0, 0, 1], [0.2, 0.6, 0.5, 0.9])
    0.75
    """
    check_choice("average", average, _AVERAGES)
    check_label("pos_label", pos_label)
    if pos_label is None:
        raise invalid("pos_label", "a label", pos_label)
    truth, scores, weights = _read(y_true, y_score, sample_weight)
    if isinstance(truth, Classes) and len(truth.labels) <= 2:
        if len(truth.labels) == 2 and pos_label not in truth.labels:
            raise invalid("pos_label", f"one of the labels ({listed(truth.labels)})", pos_label)
        return _precision_area(truth.rows_of(pos_label), flat(scores, "y_score"), weights)
    if pos_label != 1:
        raise ValueError("pos_label applies only to two classes. Leave it out.")
    if isinstance(truth, Grid):
        return _averaged(_precision_area, truth.held, scores, weights, average)
    held = _one_hot(truth.codes(truth.labels), len(truth.labels))
    return _averaged(_precision_area, held, scores, weights, average)


def _read(
    y_true: Any, y_score: Any, sample_weight: Any
) -> tuple[Classes | Grid, Array, Floats | None]:
    truth = read_target(y_true, "y_true")
    scores = read_scores(y_score, "y_score", length_of(truth))
    if scores.ndim == 2:
        check_finite(scores, "y_score")
    weights = near_one(read_weights(sample_weight, len(scores)))
    return truth if isinstance(truth, Grid) else find_classes(truth), scores, weights


def _roc_area(positive: Mask, scores: Array, weights: Floats | None, limit: float) -> float:
    if limit == 1 and (found := roc_area(positive, scores, weights)) >= 0:
        return found
    ranking = rank(positive, scale_of(scores).values, weights)
    if not (len(ranking.positives.values) and len(ranking.negatives.values)):
        return _undefined_area()
    if limit == 1 and (weights is None or weights.min() >= 0):
        return float(roc_auc(ranking))
    # Negative weights can turn the curve back on itself, which `auc` refuses.
    fpr, tpr = roc_points(ranking.steps())
    if limit == 1 or math.isnan(fpr[0]):
        return auc(fpr, tpr)
    return standardised_area(auc(*cut_curve(fpr, tpr, limit)), limit)


def _undefined_area() -> float:
    warn_undefined("ROC AUC needs both positive and negative rows, so it is NaN.")
    return math.nan


def _precision_area(positive: Mask, scores: Array, weights: Floats | None) -> float:
    ranking = rank(positive, scale_of(scores).values, weights)
    if not ranking.positives.total:
        warn("No row is truly positive, so average precision is given as 0.")
        return 0.0
    return max(0.0, float(average_precision(ranking)))


def _averaged(
    area: _Area, held: Mask, scores: Array, weights: Floats | None, average: str | None
) -> Any:
    if scores.shape != held.shape:
        raise ValueError(f"y_score needs a column for each of the {held.shape[1]} true classes.")
    if average == "micro":
        repeated = None if weights is None else np.repeat(weights, held.shape[1])
        return area(held.ravel(), scores.ravel(), repeated)
    importance = None
    if average == "samples":
        held, scores, importance, weights = held.T, scores.T, weights, None
    elif average == "weighted":
        importance = held.sum(axis=0, dtype=np.float64) if weights is None else weights @ held
        if abs(importance.sum()) <= 1e-8:
            return 0
    areas = np.array([area(*pair, weights) for pair in zip(held.T, scores.T, strict=True)])
    if importance is not None:
        areas[importance == 0] = 0  # an undefined area that weighs nothing must not spoil the mean
    return areas if average is None else over_rows(areas, importance)


def _check_multiclass(scores: Array, multi_class: str, average: str | None, limit: float) -> None:
    if multi_class == "raise":
        raise ValueError("With more than two classes, pass multi_class='ovr' or 'ovo'.")
    if limit != 1:
        raise ValueError("max_fpr applies only to two classes. Leave it out.")
    if scores.ndim == 1:
        raise ValueError("With more than two classes, y_score needs a column for each.")
    if not np.allclose(1, scores.sum(axis=1)):
        raise ValueError("With more than two classes, each row of y_score must sum to 1.")
    if average == "samples" or (average, multi_class) == ("micro", "ovo"):
        raise ValueError(f"average={average!r} does not apply to multi_class={multi_class!r}.")
    if (average, multi_class) == (None, "ovo"):
        raise NotImplementedError("multi_class='ovo' has no figure per class. Pass an average.")


def _one_hot(codes: Ints, classes: int) -> Mask:
    held: Mask = np.arange(classes)[:, None] == codes
    return held.T


def _one_against_one(codes: Ints, scores: Array, average: str | None) -> np.float64:
    sizes = np.bincount(codes)
    present = sizes.nonzero()[0].tolist()
    if len(present) < 2:
        warn("With one true class there is no pair to compare: ROC AUC is NaN.", RuntimeWarning)
        return np.float64(np.nan)
    runs = {
        own: runs_by_class(codes, len(sizes), scale_of(scores[:, own]).values, None)
        for own in present
    }
    pairs = list(combinations(present, 2))
    areas = [
        roc_auc_ovo([Ranking(runs[a][a], runs[a][b]), Ranking(runs[b][b], runs[b][a])])
        for a, b in pairs
    ]
    importance = sizes[np.array(pairs)].sum(axis=1) if average == "weighted" else None
    return np.float64(over_rows(np.array(areas), importance))
