"""Log loss, the Brier score, and the share of each that a model saves."""

import math
from typing import Any, NamedTuple

import numpy as np

from acierto._measures.extras import skill
from acierto._measures.scores import Forecasts, brier
from acierto._tally import losses
from acierto._types import Array, Floats, Label, Mask
from acierto.sklearn._classes import Classes, check_width, find_classes
from acierto.sklearn._numbers import (
    check_finite,
    check_length,
    over_rows,
    read_numbers,
    read_weights,
    share,
)
from acierto.sklearn._options import check_flag, check_label, read_labels
from acierto.sklearn._problems import unfit, warn, warn_undefined
from acierto.sklearn._targets import Grid, length_of, listed, read_target


class _Forecast(NamedTuple):
    """Probabilities, and what happened."""

    truth: Array  # each row's column, or an indicator matrix
    scores: Floats  # a column for each class, or flat for the second of two
    weights: Floats | None
    epsilon: float  # of the dtype that the probabilities came in

    @property
    def classes(self) -> int:
        return 2 if self.scores.ndim == 1 else int(self.scores.shape[1])

    def log_losses(self) -> Floats:
        if self.truth.ndim == 1:
            return losses.log_loss(self._of_truth(), self.epsilon)
        by_row: Floats = (losses.log_loss(self.scores, self.epsilon) * self.truth).sum(axis=1)
        return by_row

    def squared_errors(self) -> Floats:
        """Summed over all the classes, even when there are two."""
        if self.scores.ndim == 1:
            return 2 * brier(Forecasts(self._of_truth()))
        if self.truth.ndim == 1:
            return brier(Forecasts(self._of_truth(), self.scores))
        by_row: Floats = brier(Forecasts(_given_to(self.truth, self.scores))).sum(axis=1)
        return by_row

    def frequencies(self) -> Floats:
        weights = np.ones(len(self.truth)) if self.weights is None else self.weights
        if self.truth.ndim == 1:
            totals = np.bincount(self.truth, weights, self.classes)
            shares: Floats = share(totals, totals.sum())
        else:
            shares = share(weights @ self.truth, weights.sum())
        return shares

    def _of_truth(self) -> Floats:
        if self.scores.ndim == 1:
            return _given_to(self.truth, self.scores)
        return self.scores[np.arange(len(self.truth)), self.truth]


def log_loss(
    y_true: Any,
    y_proba: Any = None,
    *,
    normalize: bool = True,
    sample_weight: Any = None,
    labels: Any = None,
    y_pred: Any = "deprecated",
) -> float:
    """The mean of -ln(the probability given to the true class), or the sum without `normalize`.

    Columns follow the sorted labels; a flat `y_proba` is for the greater of two.

    >>> round(log_loss([0, 1], [0.5, 0.5]), 4)
    0.6931
    """
    check_flag("normalize", normalize)
    forecast = _read(y_true, _renamed(y_proba, y_pred), sample_weight, labels)
    return over_rows(forecast.log_losses(), forecast.weights, normalize)


def d2_log_loss_score(
    y_true: Any,
    y_proba: Any = None,
    *,
    sample_weight: Any = None,
    labels: Any = None,
    y_pred: Any = "deprecated",
) -> float:
    """The share of log loss saved, compared with always giving the class frequencies.

    >>> d2_log_loss_score([0, 1], [0.75, 0.25])
    -1.0
    """
    y_proba = _renamed(y_proba, y_pred)
    if _too_few(y_true, y_proba):
        return math.nan
    forecast = _read(y_true, y_proba, sample_weight, labels)
    frequencies = forecast.frequencies()
    null_loss = float(frequencies @ losses.log_loss(frequencies))
    if not null_loss:
        raise ZeroDivisionError("y_true marks no class in any row, so D2 is undefined.")
    return skill(over_rows(forecast.log_losses(), forecast.weights), null_loss)


def brier_score_loss(
    y_true: Any,
    y_proba: Any,
    *,
    sample_weight: Any = None,
    pos_label: Label = None,
    labels: Any = None,
    scale_by_half: bool | str = "auto",
) -> float:
    """The mean squared error of the probabilities, summed over classes; halved for two classes.

    >>> brier_score_loss([0, 1], [0.5, 1.0])
    0.125
    """
    is_automatic = isinstance(scale_by_half, str) and scale_by_half == "auto"
    if not is_automatic:
        check_flag("scale_by_half", scale_by_half)
    forecast = _read_for_brier(y_true, y_proba, sample_weight, labels, pos_label)
    loss = over_rows(forecast.squared_errors(), forecast.weights)
    halved = forecast.classes == 2 if is_automatic else scale_by_half
    return loss / 2 if halved else loss


def d2_brier_score(
    y_true: Any,
    y_proba: Any,
    *,
    sample_weight: Any = None,
    pos_label: Label = None,
    labels: Any = None,
) -> float:
    """The share of the Brier score saved, compared with always giving the class frequencies.

    >>> d2_brier_score([0, 1], [0.5, 1.0])
    0.5
    """
    if _too_few(y_true, y_proba):
        return math.nan
    forecast = _read_for_brier(y_true, y_proba, sample_weight, labels, pos_label)
    frequencies = forecast.frequencies()
    null_loss = float(frequencies @ (1 - frequencies))
    if not null_loss:
        warn("The truth never varies, so D2 divides by zero.", RuntimeWarning)
    return skill(over_rows(forecast.squared_errors(), forecast.weights), null_loss)


def _given_to(happened: Mask, probability: Floats) -> Floats:
    """The probability where it happened and its complement elsewhere, with no branch to guess."""
    given: Floats = np.abs((happened == 0) - probability)
    return given


def _too_few(y_true: Any, y_proba: Any) -> bool:
    rows = len(read_numbers(y_proba, "y_proba"))
    if rows >= 2:
        return False
    check_length("y_proba", rows, len(y_true))
    warn_undefined("D2 needs two rows or more, so it is NaN.")
    return True


def _renamed(y_proba: Any, y_pred: Any) -> Any:
    if isinstance(y_pred, str) and y_pred == "deprecated":
        return y_proba
    if y_proba is not None:
        raise ValueError("y_pred is the old name of y_proba. Pass y_proba alone.")
    warn("y_pred is now called y_proba; scikit-learn 1.11 drops the old name.", FutureWarning)
    return y_pred


def _read_probabilities(y_proba: Any, length: int) -> tuple[Floats, float]:
    given = read_numbers(y_proba, "y_proba")
    check_length("y_proba", len(given), length)
    if not 0 <= given.min() <= given.max() <= 1:
        check_finite(given, "y_proba")
        raise ValueError(
            f"y_proba must lie between 0 and 1, but runs from {given.min()} to {given.max()}."
        )
    scores = given.astype(np.float64, copy=False)
    is_narrow = given.dtype.kind == "f" and given.itemsize < 8 and _has_numpy_dtypes(y_proba)
    epsilon = float(np.finfo(given.dtype if is_narrow else np.float64).eps)
    return scores[:, 0] if scores.shape[1:] == (1,) else scores, epsilon


def _has_numpy_dtypes(values: Any) -> bool:
    """scikit-learn reads any other container as float64, which changes where it clips."""
    dtypes = [values.dtype] if hasattr(values, "dtype") else getattr(values, "dtypes", [None])
    return all(isinstance(dtype, np.dtype) for dtype in dtypes)


def _read(y_true: Any, y_proba: Any, sample_weight: Any, labels: Any) -> _Forecast:
    target, wanted = read_target(y_true, "y_true"), read_labels(labels)
    scores, epsilon = _read_probabilities(y_proba, length_of(target))
    weights = read_weights(sample_weight, len(scores))
    if not isinstance(target, Grid):
        truth = _columns(find_classes(target), wanted, scores)
    elif wanted is None:
        truth = target.held
        check_width(scores, truth.shape[1])
        scores = np.column_stack([1 - scores, scores]) if scores.ndim == 1 else scores
    else:
        raise unfit("labels does not apply when y_true is an indicator matrix. Leave it out.")
    if scores.ndim == 2 and np.abs(np.einsum("ij->i", scores) - 1).max() > epsilon**0.5 + 1e-8:
        warn("Some rows of y_proba do not sum to 1. They are used as they are.")
    return _Forecast(truth, scores, weights, epsilon)


def _columns(classes: Classes, wanted: list[Label] | None, scores: Floats) -> Array:
    columns = classes.labels if wanted is None else sorted(wanted)
    if len(set(columns)) < len(columns):
        raise ValueError(f"labels has repeats: {listed(columns)}.")
    check_width(scores, len(columns), wanted is not None)
    if wanted is not None and wanted != columns:
        warn(f"labels is not sorted, but y_proba's columns are read in order: {listed(columns)}.")
    return classes.codes(columns)


def _read_for_brier(
    y_true: Any, y_proba: Any, sample_weight: Any, labels: Any, pos_label: Label
) -> _Forecast:
    """Here a flat `y_proba` is for `pos_label`, and the truth may hold a single class."""
    check_label("pos_label", pos_label)
    given = read_numbers(y_proba, "y_proba")
    if given.shape[1:] > (1,):
        return _read(y_true, y_proba, sample_weight, labels)
    target = read_target(y_true, "y_true")
    if isinstance(target, Grid) or len((classes := find_classes(target)).labels) > 2:
        raise ValueError("With more than two classes, y_proba needs a column for each.")
    scores, epsilon = _read_probabilities(given, classes.length)
    if pos_label is None:
        if isinstance(classes.labels[0], str):
            raise ValueError(f"Pass pos_label to say which is positive: {listed(classes.labels)}.")
        pos_label = classes.default_positive() or classes.labels[-1]
    weights = read_weights(sample_weight, classes.length)
    return _Forecast(classes.rows_of(pos_label), scores, weights, epsilon)
