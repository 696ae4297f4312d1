"""Fitting a policy's calibration by maximum likelihood, kept monotone (Kull et al., 2017)."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from acierto._analysis.decide.outcomes import Outcomes
from acierto._policy.calibration import (
    LARGEST,
    SMALLEST,
    Calibration,
    Linear,
    Logistic,
    Rescaled,
    Softmax,
)
from acierto._tally.amounts import row_weight
from acierto._types import Floats

_WIDEST_MARGIN = 0.005
_ROOM = 0.05  # of the scores' span, left beyond each end for new rows
_LEAST_SHARPNESS = 1e-9  # so that the temperature is finite


def shapes_for(rows: Outcomes, *, are_probabilities: bool) -> list[Calibration]:
    """The forms that a fit may take. For probabilities there is one, which changes nothing."""
    finite = rows.scores[np.isfinite(rows.scores)]
    least, most = (float(finite.min()), float(finite.max())) if len(finite) else (0.0, 0.0)
    if rows.scores.ndim > 1:
        offsets = (0.0,) * rows.classes
        of_logs, of_logits = Softmax(1.0, offsets, _margin(finite)), Softmax(1.0, offsets, None)
        return [of_logs] if are_probabilities else [of_logits, *[of_logs] * (least >= 0)]
    if are_probabilities:
        return [Logistic(0.0, 1.0, 1.0, _margin(np.append(finite, 1 - finite)))]
    shapes: list[Calibration] = [Linear(0.0, 1.0)]
    room = _ROOM * (most - least)
    spans = [(least - room, most + room)] if room else []
    if least >= 0 and most > 0:  # such as percentages, points out of 1,000, or odds
        spans.append((0.0, 10.0 ** math.ceil(math.log10(most))))
    for low, high in spans:
        shares = (finite - low) / (high - low)
        margin = _margin(np.append(shares, 1 - shares))
        shapes.append(Rescaled(0.0, 1.0, 1.0, margin, least=low, most=high))
    return shapes


def _margin(values: Floats) -> float:
    """A score of 0 is taken as half the least that was told apart from it."""
    return max(SMALLEST, float(values[values > 0].min(initial=2 * _WIDEST_MARGIN)) / 2)


@dataclass(frozen=True, eq=False)
class Likelihood:
    """Of one shape, on some rows. Its coefficients are the slopes, and then the offsets."""

    shape: Calibration
    rows: Outcomes

    def best(self) -> Calibration:
        from scipy.optimize import minimize

        slopes = len(self._terms)
        offsets = self.rows.classes if isinstance(self.shape, Softmax) else 1
        least = _LEAST_SHARPNESS if isinstance(self.shape, Softmax) else 0.0
        found = minimize(
            self._loss_and_gradient,
            np.append(np.ones(slopes), np.zeros(offsets)),
            jac=True,
            method="L-BFGS-B",
            bounds=[(least, None)] * slopes + [(None, None)] * offsets,
            options={"ftol": 1e-13, "gtol": 1e-8},
        ).x
        _, centres, spreads = self._standardised
        own, rest = found[:slopes] / spreads, found[slopes:]
        if isinstance(self.shape, Softmax):
            offsets_found = tuple((rest - rest.mean()).tolist())
            return replace(self.shape, temperature=float(1 / own[0]), offsets=offsets_found)
        intercept = float(rest[0] - own @ centres)
        if isinstance(self.shape, Linear):
            return Linear(intercept, float(own[0]))
        return replace(self.shape, intercept=intercept, low=float(own[0]), high=float(own[1]))

    def gradients(self, calibration: Calibration) -> Floats:
        """Each entry's pull on the coefficients, for each unit of its mass."""
        surprises = self._hits - calibration.probability(self.rows.scores)
        by_term = (self._terms * surprises).reshape(len(self._terms), len(surprises), -1)
        return np.column_stack([by_term.sum(axis=2).T, surprises])

    def _loss_and_gradient(self, coefficients: Floats) -> tuple[float, Floats]:
        from scipy.special import expit, log_softmax

        terms, targets = self._terms, self._targets
        shares = self.rows.mass / self.rows.mass.sum()
        logits = np.einsum("t,t...", coefficients[: len(terms)], terms) + coefficients[len(terms) :]
        if logits.ndim == 1:
            losses = np.logaddexp(0, logits) - targets * logits
            excess = ((expit(logits) - targets) * shares)[:, None]
        else:
            logs = log_softmax(logits, axis=1)
            losses = -(targets * logs).sum(axis=1)
            excess = (np.exp(logs) - targets) * shares[:, None]
        of_slopes = np.einsum("ti,i", terms.reshape(len(terms), -1), excess.ravel())
        return float((shares * losses).sum()), np.append(of_slopes, excess.sum(axis=0))

    @cached_property
    def _hits(self) -> Floats:
        rows = self.rows
        hits = rows.truth if rows.scores.ndim == 1 else np.eye(rows.classes)[rows.truth]
        return np.asarray(hits, np.float64)

    @cached_property
    def _targets(self) -> Floats:
        """Platt's doubt of 1 / (n + 2) in a class of n rows, which keeps a fit finite."""
        rows, hits = self.rows, self._hits
        of_classes = rows.amounts.summed(rows.truth, rows.classes)
        # The doubt of a heavy class must not outweigh a light class.
        unit = row_weight(of_classes.squared_mass, of_classes.mass, np.inf).min()
        doubt = (1 / (of_classes.mass / unit + 2))[rows.truth]
        doubt = doubt if hits.ndim == 1 else doubt[:, None]
        return np.asarray(hits * (1 - doubt) + (1 - hits) * doubt / (rows.classes - 1))

    @property
    def _terms(self) -> Floats:
        return self._standardised[0]

    @cached_property
    def _standardised(self) -> tuple[Floats, Floats, Floats]:
        """The terms of the log odds on one scale, with the centre and the spread of each."""
        terms = np.array(self.shape.terms(self.rows.scores))
        is_finite = np.abs(terms) < LARGEST
        held = terms[is_finite] if is_finite.any() else np.zeros(1)
        terms = terms.clip(held.min(), held.max())
        # Classes are told apart only by the differences within a row.
        centres = terms.mean(axis=-1, keepdims=True)
        spreads = (terms - centres).reshape(len(terms), -1).std(axis=1)
        spreads = np.where(spreads > 0, spreads, 1.0)
        return ((terms - centres).T / spreads).T, centres.ravel(), spreads


def total_loss(rows: Outcomes, probabilities: Floats) -> float:
    """The log loss of the rows, summed."""
    if probabilities.ndim == 1:
        own = np.where(rows.truth, probabilities, 1 - probabilities)
    else:
        own = probabilities[np.arange(len(rows.truth)), rows.truth] / probabilities.sum(axis=1)
    return float(-(rows.mass * np.log(np.maximum(own, SMALLEST))).sum())
