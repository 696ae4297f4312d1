"""The formulas that need scores."""

import math
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from acierto._measures.counts import ratio
from acierto._measures.measure import Family, Measure, measure
from acierto._tally import losses
from acierto._tally.amounts import inner
from acierto._tally.ranking import Ranking, Steps
from acierto._types import Floats, Ints


class Forecasts(NamedTuple):
    """Rows' scores. For two classes, `truth` alone: the probability given to what happened."""

    of_truth: Floats
    scores: Floats | None = None  # a column for each class
    truth: Ints | None = None  # the column of each row's true class


class Reliability(NamedTuple):
    """Rows grouped by their probability, in bins of equal width."""

    mass: Floats
    expected: Floats  # the sum of the probabilities
    observed: Floats  # the mass of the positives


@measure(Family.CURVE, statistic="concordance", without_skill=0.5)
def roc_auc(r: Ranking) -> Floats:
    return ratio(r.sum_steps(Steps.pairs_in_order), r.positives.total * r.negatives.total)


@measure(Family.CURVE, statistic="mean_precision", without_skill="prevalence")
def average_precision(r: Ranking) -> Floats:
    """The precision at each positive row, averaged: a sum of steps, not of trapezoids."""

    def found_times_precision(s: Steps) -> Floats:
        flagged = s.tp[1:] + s.fp[1:]
        flagged[flagged == 0] = np.inf  # negative weights can cancel: that step's precision is 0
        return inner(s.tp[1:] - s.tp[:-1], s.tp[1:] / flagged)

    return ratio(r.sum_steps(found_times_precision), r.positives.total)


def widest_gap(r: Ranking) -> tuple[float, float]:
    """Recall less the false positive rate where they are farthest apart, and that threshold."""

    def of_stretch(s: Steps) -> Floats:
        gaps = ratio(s.tp[1:], r.positives.total) - ratio(s.fp[1:], r.negatives.total)
        at = np.abs(gaps).argmax(axis=0, keepdims=True) if len(gaps) else slice(0)
        return np.array([gaps[at], s.thresholds[1:][at]])

    gaps, thresholds = np.concatenate(r.map_steps(of_stretch), axis=1)
    return float(gaps[at := np.abs(gaps).argmax()]), float(thresholds[at])


@measure(Family.CURVE, statistic="widest_gap", without_skill=0.0)
def ks(r: Ranking) -> Floats:
    return np.asarray(abs(widest_gap(r)[0]))


@measure(Family.PAIRS, without_skill=0.5)
def roc_auc_ovo(pairs: Sequence[Ranking]) -> Floats:
    return ratio(sum(roc_auc(pair) for pair in pairs), len(pairs))


_loss = partial(
    measure, Family.ROWS, statistic="mean_loss", better="lower", needs_probabilities=True
)


@_loss(range=(0, math.inf))
def log_loss(f: Forecasts) -> Floats:
    return losses.log_loss(f.of_truth)


@_loss(range=(0, 2))
def brier(f: Forecasts) -> Floats:
    """With two classes, the error of one of them; with more, the sum of all their errors."""
    error = losses.squared_error(f.of_truth)
    if f.scores is None:
        return error
    on_others: Floats = np.einsum("ij,ij->i", f.scores, f.scores) - np.square(f.of_truth)
    return error + on_others


def top_accuracy(k: int) -> Measure:
    """Whether the true class is among the k best scored. In a tie, the later class leads."""

    def formula(f: Forecasts) -> Floats:
        assert f.scores is not None
        assert f.truth is not None
        own, later = f.of_truth[:, None], np.arange(f.scores.shape[1]) > f.truth[:, None]
        ahead = np.count_nonzero((f.scores > own) | ((f.scores == own) & later), axis=1)
        return np.asarray(ahead < k, np.float64)

    return Measure(
        f"top{k}_accuracy",
        Family.ROWS,
        formula,
        needs_class_scores=True,
        topic="top_accuracy",
        parameter=k,
        recipe=(top_accuracy, (k,)),
    )


@measure(Family.RELIABILITY, better="lower", needs_probabilities=True)
def calibration_error(r: Reliability) -> Floats:
    return ratio(np.abs(r.observed - r.expected).sum(axis=-1), r.mass.sum(axis=-1))
