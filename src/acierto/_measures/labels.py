"""The formulas that need only labels."""

import math
from dataclasses import dataclass, replace

import numpy as np

from acierto._errors import refusal
from acierto._measures.counts import Counts, Margins, Matrix, ratio
from acierto._measures.measure import Family, Measure, Share, measure
from acierto._types import Floats


@measure(Family.CLASS, other_names=("ppv",), unit="share", as_accuracy_if_answered=("micro",))
def precision(c: Counts) -> Share:
    """Of the rows that were flagged, the share that is positive."""
    return Share(c.tp, c.tp + c.fp)


@measure(
    Family.CLASS,
    other_names=("sensitivity", "tpr"),
    companions=(("sensitivity", "specificity"), ("tpr", "fpr")),
    unit="share",
    as_accuracy=("micro", "weighted"),
)
def recall(c: Counts) -> Share:
    """Of the rows that are positive, the share that was found."""
    return Share(c.tp, c.tp + c.fn)


def f_score(beta: float) -> Measure:
    """Precision and recall in one figure, where a miss weighs beta squared false alarms."""
    miss_share = 1 - 1 / (1 + beta * beta)

    def formula(c: Counts) -> Floats:
        return ratio(c.tp, c.tp + miss_share * c.fn + (1 - miss_share) * c.fp)

    return Measure(
        f"f{beta:.12g}",
        Family.CLASS,
        formula,
        as_accuracy_if_answered=("micro",),
        from_share=(jaccard, lambda j: 2 * j / (1 + j)) if beta == 1 else None,
        topic="f1" if beta == 1 else "fbeta",
        parameter=beta,
        recipe=(f_score, (beta,)),
    )


@measure(Family.CLASS, other_names=("tnr",), unit="share")
def specificity(c: Counts) -> Share:
    return Share(c.tn, c.tn + c.fp)


@measure(Family.CLASS, unit="share")
def npv(c: Counts) -> Share:
    return Share(c.tn, c.tn + c.fn)


@measure(Family.CLASS, better="lower", unit="share")
def fpr(c: Counts) -> Share:
    return Share(c.fp, c.fp + c.tn)


@measure(Family.CLASS, better="lower", unit="share")
def fnr(c: Counts) -> Share:
    return Share(c.fn, c.fn + c.tp)


@measure(Family.CLASS, unit="share")
def jaccard(c: Counts) -> Share:
    return Share(c.tp, c.tp + c.fp + c.fn)


@measure(Family.CLASS, range=(0, math.inf))
def lr_positive(c: Counts) -> Floats:
    return ratio(recall(c), np.where(c.fp > 0, fpr(c), np.nan))


@measure(Family.CLASS, range=(0, math.inf), better="lower")
def lr_negative(c: Counts) -> Floats:
    return ratio(fnr(c), np.where(c.tn > 0, specificity(c), np.nan))


@measure(Family.CLASS, range=(0, math.inf))
def lift(c: Counts) -> Floats:
    """How many times richer in positives the flagged rows are than all rows."""
    return ratio(precision(c), prevalence(c))


@measure(Family.CLASS, better="neither", unit="share", needs_truth=False)
def flag_rate(c: Counts) -> Share:
    return Share(c.flagged, c.total)


@measure(Family.CLASS, better="neither", unit="share")
def prevalence(c: Counts) -> Share:
    return Share(c.support, c.total)


def benefit_at(c: Counts, threshold: Floats | float) -> Floats:
    """Whoever flags from a probability t values a false alarm at t / (1 - t) of a positive."""
    return ratio(c.tp - c.fp * threshold / (1 - threshold), c.total)


def _net_benefit_at(threshold: float) -> Measure:
    return replace(
        net_benefit,
        formula=lambda c: benefit_at(c, threshold),
        range=(-threshold / (1 - threshold), 1),
        recipe=(_net_benefit_at, (threshold,)),
    )


@measure(Family.CLASS, range=(-math.inf, 1), at_threshold=_net_benefit_at)
def net_benefit(_: Counts) -> Floats:
    raise refusal("studies.errors.needs_threshold")


@measure(Family.MARGINS, unit="share", hit_of_a_set="all_labels")
def accuracy(m: Margins) -> Share:
    return Share(m.correct, m.total)


@measure(Family.MARGINS, better="lower", unit="share", hit_of_a_set="each_label")
def hamming_loss(m: Margins) -> Share:
    return Share(m.wrong, m.total)


@measure(Family.MARGINS, better="lower", unit="share", of_validity=True, needs_truth=False)
def invalid_rate(m: Margins) -> Share:
    """The share of the rows whose answer is missing, or is no class."""
    return Share(m.unanswered, m.total)


@measure(Family.MARGINS, range=(-1, 1))
def mcc(m: Margins) -> Floats:
    # Rows left unanswered are one more predicted class.
    predicted_variance = m.answer_variance + m.unanswered * m.answered
    with np.errstate(invalid="ignore"):
        spread = np.sqrt(m.truth_variance * predicted_variance)
    return ratio(m.covariance, np.where(spread > 0, spread, np.nan))


@measure(Family.MARGINS, range=(-1, 1))
def kappa(m: Margins) -> Floats:
    return ratio(m.covariance, m.chance_errors)


@measure(Family.MATRIX, range=(-1, 1), needs_order=True)
def kappa_linear(m: Matrix) -> Floats:
    # The distance between two classes is the number of boundaries that separate them.
    truth_below, truth_above = _either_side(m.truth_totals)
    predicted_below, predicted_above = _either_side(m.predicted_totals)
    by_chance = (truth_below * predicted_above + truth_above * predicted_below).sum(axis=-1)
    return _weighted_kappa(m, np.abs(m.truth - m.predicted).astype(np.float64), by_chance)


@measure(Family.MATRIX, range=(-1, 1), needs_order=True)
def kappa_quadratic(m: Matrix) -> Floats:
    total = m.mass.sum(axis=-1)
    truth_mean, truth_spread = _moments(m.truth_totals)
    predicted_mean, predicted_spread = _moments(m.predicted_totals)
    squared_shift = (truth_mean - predicted_mean) ** 2
    by_chance = total * (truth_spread + predicted_spread + total * squared_shift)
    return _weighted_kappa(m, np.square(m.truth - m.predicted, dtype=np.float64), by_chance)


def _weighted_kappa(m: Matrix, distances: Floats, by_chance: Floats) -> Floats:
    """One less the mean distance, as a share of that between every truth and every prediction."""
    observed = (m.mass @ distances) * m.mass.sum(axis=-1)
    one_class = np.count_nonzero(m.truth_totals + m.predicted_totals, axis=-1) < 2
    return 1 - ratio(observed, np.where(one_class, np.nan, by_chance))


def _either_side(totals: Floats) -> tuple[Floats, Floats]:
    below = np.cumsum(totals, axis=-1)
    return below, below[..., -1:] - below


def _moments(totals: Floats) -> tuple[Floats, Floats]:
    """The mean position of the classes, and the sum of squares about it."""
    places = np.arange(totals.shape[-1], dtype=np.float64)
    mean = ratio(totals @ places, totals.sum(axis=-1))
    return mean, (totals * np.square(places - np.expand_dims(mean, -1))).sum(axis=-1)


@dataclass(frozen=True)
class Prices:
    gain: float = 0.0  # for each true positive
    cost: float = 0.0  # for each flagged row
    miss_cost: float = 0.0  # for each false negative

    @property
    def break_even(self) -> float:
        """The probability at which flagging a row earns as much as leaving it."""
        stake = self.gain + self.miss_cost
        return self.cost / stake if stake else math.inf


def profit(prices: Prices) -> Measure:
    def formula(c: Counts) -> Floats:
        return prices.gain * c.tp - prices.cost * c.flagged - prices.miss_cost * c.fn

    return Measure(
        "profit",
        Family.CLASS,
        formula,
        range=(-math.inf, math.inf),
        unit="money",
        recipe=(profit, (prices,)),
    )
