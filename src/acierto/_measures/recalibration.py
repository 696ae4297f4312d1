"""The logistic regression of the outcome on the logit of its probability (Cox, 1958)."""

import math
from functools import partial
from typing import NamedTuple

import numpy as np

from acierto._measures.measure import Family, measure
from acierto._tally.ranking import Ranking
from acierto._types import Floats

_MOST_STEPS = 200
_CONVERGED = 1e-10


class Fit(NamedTuple):
    """Arrays have the positives' entries first, and then the negatives'."""

    value: float
    residuals: Floats  # the outcome less its fitted probability
    pull: Floats  # how far the value moves for each unit of an entry's residual
    leverage: Floats  # for each unit of an entry's weight


def fit(ranking: Ranking, *, of_slope: bool) -> Fit | str:
    """The slope, or the intercept with the slope held at 1; or the reason that there is none."""
    scores = np.concatenate([run.values for run in ranking])
    outcome = np.repeat([1.0, 0.0], [len(run.values) for run in ranking])
    if (scores == 1 - outcome).any():
        return "certain_and_wrong"
    # A score of 0 or 1 that came true fits every line alike, so it is given no weight.
    is_open = scores != outcome
    mass = is_open * np.concatenate([run.entry_amounts.mass for run in ranking])
    positives, negatives = (scores[is_open & (outcome == side)] for side in (1, 0))
    if not (len(positives) and len(negatives)):
        return "no_overlap" if all(run.total for run in ranking) else "one_true_class"
    if of_slope and not (positives[0] < negatives[-1] and negatives[0] < positives[-1]):
        return "no_overlap"
    inside = np.where(is_open, scores, 0.5)
    logits, ones = np.log(inside) - np.log1p(-inside), np.ones(len(scores))
    if of_slope:
        return _newton(np.array([ones, logits]), 0 * logits, outcome, mass)
    return _newton(ones[None], logits, outcome, mass)


def _newton(terms: Floats, offset: Floats, outcome: Floats, mass: Floats) -> Fit | str:
    """The last coefficient, by maximum likelihood."""

    def loss(coefficients: Floats) -> float:
        return float(mass @ np.logaddexp(0, (1 - 2 * outcome) * (coefficients @ terms + offset)))

    coefficients = np.zeros(len(terms))
    for _ in range(_MOST_STEPS):
        fitted = (1 + np.tanh((coefficients @ terms + offset) / 2)) / 2
        spread = fitted * (1 - fitted)
        information = (terms * (mass * spread)) @ terms.T
        if not np.linalg.det(information / mass.sum()) > 0:
            break
        pulls = np.linalg.solve(information, terms)
        residuals = (outcome - fitted) * (mass > 0)
        step = pulls @ (mass * residuals)
        if np.abs(step).max() < _CONVERGED * (1 + np.abs(coefficients).max()):
            leverage = spread * (pulls * terms).sum(axis=0)
            return Fit(float(coefficients[-1]), residuals, pulls[-1], leverage)
        ceiling = loss(coefficients) * (1 + _CONVERGED)
        while loss(coefficients + step) > ceiling:  # far from the answer, a full step overshoots
            step /= 2
        coefficients += step
    return "no_overlap"


def _value(found: Fit | str) -> Floats:
    return np.asarray(math.nan if isinstance(found, str) else found.value)


_coefficient = partial(
    measure, Family.FIT, range=(-math.inf, math.inf), better="neither", needs_probabilities=True
)


@_coefficient(statistic="slope")
def calibration_slope(r: Ranking) -> Floats:
    return _value(fit(r, of_slope=True))


@_coefficient()
def calibration_intercept(r: Ranking) -> Floats:
    return _value(fit(r, of_slope=False))
