"""One figure for how well all the predictions agree with the truth."""

import math
from typing import Any

import numpy as np

from acierto._measures import labels as measures
from acierto._measures.counts import Margins, ratio
from acierto._measures.metric import mean
from acierto._types import Floats
from acierto.sklearn._multilabel import Multilabel
from acierto.sklearn._numbers import figure, share
from acierto.sklearn._options import check_choice, check_flag, is_between, is_nan, read_labels
from acierto.sklearn._problems import invalid, warn, warn_undefined
from acierto.sklearn._tabulate import one_label_each, tabulate, warn_if_one_label
from acierto.sklearn._targets import listed

_WEIGHTED_KAPPAS = {"linear": measures.kappa_linear, "quadratic": measures.kappa_quadratic}


def accuracy_score(
    y_true: Any, y_pred: Any, *, normalize: bool = True, sample_weight: Any = None
) -> Any:
    """The share of rows that are wholly right, or their number if `normalize` is false.

    >>> accuracy_score([0, 1, 2, 2], [0, 1, 2, 0])
    0.75
    """
    check_flag("normalize", normalize)
    right, wrong = tabulate(y_true, y_pred, sample_weight, matches_only=True).matches()
    return figure(share(right, right + wrong) if normalize else right)


def zero_one_loss(
    y_true: Any, y_pred: Any, *, normalize: bool = True, sample_weight: Any = None
) -> Any:
    """The share of rows with any error, or their number if `normalize` is false.

    >>> zero_one_loss([0, 1, 2, 2], [0, 1, 2, 0])
    0.25
    """
    check_flag("normalize", normalize)
    table = tabulate(y_true, y_pred, sample_weight, matches_only=True)
    right, wrong = table.matches()
    if normalize:
        return figure(1 - share(right, right + wrong))
    return figure(wrong) if table.weights is None else table.weights.typed(wrong)


def hamming_loss(y_true: Any, y_pred: Any, *, sample_weight: Any = None) -> Any:
    """The share of labels that are wrong. In indicator matrices, each entry is one.

    >>> hamming_loss([[1, 0], [1, 1]], [[1, 0], [0, 1]])
    0.25
    """
    table = tabulate(y_true, y_pred, sample_weight, matches_only=True)
    if isinstance(table, Multilabel):
        c = table.counts()
        loss = share((c.fp + c.fn).sum(), table.row_weights.sum() * len(table.labels))
        return float(loss) if table.weights is None else table.weights.typed(loss)
    right, wrong = table.matches()
    return figure(share(wrong, right + wrong))


def balanced_accuracy_score(
    y_true: Any, y_pred: Any, *, sample_weight: Any = None, adjusted: bool = False
) -> Any:
    """The mean recall of the true classes. `adjusted` rescales it so that guessing scores 0.

    >>> balanced_accuracy_score([0, 0, 0, 1], [0, 0, 0, 0])
    0.5
    """
    check_flag("adjusted", adjusted)
    confusion = one_label_each(tabulate(y_true, y_pred, sample_weight))
    warn_if_one_label(confusion)
    recalls = measures.recall(confusion.counts())
    is_true = ~np.isnan(recalls)
    if not is_true.all():
        warn("Some classes have no true rows, so they are left out of the balanced accuracy.")
    score = mean(recalls, is_true.astype(np.float64))
    if not adjusted:
        return figure(score)
    chance = ratio(1.0, is_true.sum(axis=-1))
    if (chance == 1).any():
        warn("With one true class, balanced accuracy cannot be adjusted.", RuntimeWarning)
    return figure(ratio(score - chance, 1 - chance))


def matthews_corrcoef(y_true: Any, y_pred: Any, *, sample_weight: Any = None) -> Any:
    """The correlation of truth and prediction, from -1 to 1. It is 0 if either is constant.

    >>> matthews_corrcoef([0, 0, 1, 1], [1, 1, 0, 0])
    -1.0
    """
    confusion = one_label_each(tabulate(y_true, y_pred, sample_weight))
    warn_if_one_label(confusion)
    margins = Margins.of(confusion.counts())
    variance = margins.truth_variance * margins.answer_variance
    if (variance < 0).any():
        warn("Negative weights make a variance negative, so the result is NaN.", RuntimeWarning)
    return figure(np.where(variance == 0, 0.0, measures.mcc(margins)))


def cohen_kappa_score(
    y1: Any,
    y2: Any,
    *,
    labels: Any = None,
    weights: str | None = None,
    sample_weight: Any = None,
    replace_undefined_by: float = np.nan,
) -> Any:
    """Agreement beyond chance. With "linear" or "quadratic" `weights`, near misses cost less.

    >>> cohen_kappa_score([0, 0, 1, 1], [0, 1, 1, 1])
    0.5
    """
    check_choice("weights", weights, (*_WEIGHTED_KAPPAS, None))
    if not (is_between(replace_undefined_by, -1, 1) or is_nan(replace_undefined_by)):
        raise invalid("replace_undefined_by", "NaN or from -1 to 1", replace_undefined_by)
    confusion = one_label_each(tabulate(y1, y2, sample_weight)).among(read_labels(labels))
    warn_if_one_label(confusion)
    if weights is None:
        kappa = measures.kappa(Margins.of(confusion.counts()))
    else:
        kappa = _WEIGHTED_KAPPAS[weights](confusion.matrix())
    undefined = ~np.isfinite(kappa) | (confusion.mass.sum(axis=-1) == 0)
    if not undefined.any():
        return figure(kappa)
    warn_undefined(
        "Kappa is undefined, because fewer than two of the labels are in use. "
        f"It is given as {replace_undefined_by}, which replace_undefined_by sets."
    )
    return np.where(undefined, replace_undefined_by, kappa) if kappa.ndim else replace_undefined_by


def class_likelihood_ratios(
    y_true: Any,
    y_pred: Any,
    *,
    labels: Any = None,
    sample_weight: Any = None,
    replace_undefined_by: float | dict[str, float] = np.nan,
) -> tuple[Any, Any]:
    """LR+ and LR-: what a positive and a negative prediction multiply the odds by.

    `labels` is [negative, positive]; without it the greater label is the positive one.

    >>> class_likelihood_ratios([0, 0, 1, 1], [0, 1, 1, 1])
    (2.0, 0.0)
    """
    stand_ins = _ratio_stand_ins(replace_undefined_by)
    whole = one_label_each(tabulate(y_true, y_pred, sample_weight))
    confusion = whole.among(read_labels(labels))
    for found in (whole.labels, confusion.labels):
        if len(found) > 2 or len(confusion.labels) < 2:
            raise ValueError(f"Likelihood ratios need two labels, not these: {listed(found)}.")
    c = confusion.counts().of(1)
    if (c.support == 0).any():
        warn_undefined("Both likelihood ratios are undefined, because no row is truly positive.")

    def task(name: str, value: Floats, divisor: Floats, lacking: str) -> Any:
        if (divisor == 0).any():
            warn_undefined(
                f"{name} is undefined, because there are no {lacking}. "
                f"It is given as {stand_ins[name]}, which replace_undefined_by sets."
            )
        return figure(np.where(divisor == 0, stand_ins[name], value))

    return (
        task("LR+", ratio(measures.recall(c), measures.fpr(c)), c.fp, "false positives"),
        task("LR-", ratio(measures.fnr(c), measures.specificity(c)), c.tn, "true negatives"),
    )


def _ratio_stand_ins(given: Any) -> dict[str, float]:
    if is_nan(given) or is_between(given, 1, 1):
        return {"LR+": given, "LR-": given}
    if isinstance(given, dict) and given.keys() >= {"LR+", "LR-"}:
        ranges = {"LR+": (1, math.inf), "LR-": (0, 1)}
        if all(is_nan(given[name]) or is_between(given[name], *ranges[name]) for name in ranges):
            return given
    wanted = "NaN, 1.0, or a dict with 'LR+' from 1 up and 'LR-' from 0 to 1"
    raise invalid("replace_undefined_by", wanted, given)
