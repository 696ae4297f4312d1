"""Two models' scores for the same rows.

Each metric is tested through its influences: how much it moves for each unit of a row's weight.
The spread of the rows' differences in influence gives the standard error of the difference.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from acierto._analysis.uncertainty.delong import components
from acierto._analysis.uncertainty.paired.evidence import Evidence, normal
from acierto._measures.measure import Measure
from acierto._measures.metric import Metric
from acierto._measures.scores import Forecasts, brier, inner, log_loss, pairs_in_order
from acierto._tally.amounts import Amounts
from acierto._tally.ranking import Steps
from acierto._types import Floats, Ints, Mask

_PLENTY = 30  # rows of the rarer class; with fewer, the tails are Student's
_ROUNDING = 1e-12


@dataclass(frozen=True)
class ScoredRows:
    """One model's score for each entry. Every entry weighs something."""

    scores: Floats
    is_positive: Mask
    amounts: Amounts

    @cached_property
    def levels(self) -> tuple[Ints, Floats, Floats]:
        """Each entry's place among the distinct scores, from the top; each class's mass there."""
        places = np.unique(-self.scores, return_inverse=True)[1]
        mass = self.amounts.mass
        positives, negatives = (
            np.bincount(places, mass * side) for side in (self.is_positive, ~self.is_positive)
        )
        return places, positives.astype(np.float64), negatives.astype(np.float64)


def _area_influences(rows: ScoredRows) -> Floats:
    places, positives, negatives = rows.levels
    tp, fp = (np.append(0.0, np.cumsum(mass)) for mass in (positives, negatives))
    steps = Steps(np.empty(0), tp, fp)
    area = float(pairs_in_order(steps)) / (tp[-1] * fp[-1])
    of_positives, of_negatives = components(steps, tp[-1], fp[-1], area)
    influences: Floats = np.where(
        rows.is_positive, (of_positives / tp[-1])[places], (of_negatives / fp[-1])[places]
    )
    return influences


def _precision_influences(rows: ScoredRows) -> Floats:
    """A row moves the precision at every positive row that scores no higher."""
    places, positives, negatives = rows.levels
    tp, fp = np.cumsum(positives), np.cumsum(negatives)
    flagged = tp + fp
    # As in the jackknife, one row fewer is flagged: near the top a derivative says too little.
    unit = np.cumsum(np.bincount(places, rows.amounts.squared_mass)) / flagged
    pull = positives / flagged / np.maximum(flagged - unit, flagged / 2)
    raises, lowers = (np.cumsum((pull * count)[::-1])[::-1] for count in (fp, tp))
    precision = tp / flagged
    own = precision - inner(positives, precision) / tp[-1]
    influences: Floats = np.where(rows.is_positive, (own + raises)[places], -lowers[places])
    influences /= tp[-1]
    return influences


def _loss_influences(measure: Measure, rows: ScoredRows) -> Floats:
    losses = measure(Forecasts(np.where(rows.is_positive, rows.scores, 1 - rows.scores)))
    total = rows.amounts.mass.sum()
    influences: Floats = (losses - inner(losses, rows.amounts.mass) / total) / total
    return influences


@dataclass(frozen=True)
class _Method:
    name: str
    influences: Callable[[ScoredRows], Floats]
    fewest: int  # rows of each class, below which it does not hold
    is_skewed: bool  # a few rows make most of its variance, however many there are


METHODS = {
    "roc_auc": _Method("delong", _area_influences, 5, is_skewed=False),
    "average_precision": _Method("influence", _precision_influences, 10, is_skewed=True),
    "log_loss": _Method("paired_mean", partial(_loss_influences, log_loss), 10, is_skewed=True),
    "brier": _Method("paired_mean", partial(_loss_influences, brier), 10, is_skewed=True),
}


@dataclass(frozen=True)
class PairedScores:
    reference: ScoredRows
    rival: ScoredRows

    def evidence(self, metric: Metric, difference: float) -> Evidence | str:
        """The test, or the reason that there is none."""
        if (method := METHODS.get(metric.name)) is None:
            return "no_valid_interval"
        amounts, is_positive = self.rival.amounts, self.rival.is_positive
        mass, squares, sides = amounts.mass, amounts.squared_mass, (is_positive, ~is_positive)
        if not all(side.any() for side in sides):
            return "few_rows"
        sizes = [float(mass[side].sum() ** 2 / squares[side].sum()) for side in sides]
        if (fewest := min(sizes) * (1 + _ROUNDING)) < method.fewest:
            return "few_rows"
        apart = np.square(method.influences(self.rival) - method.influences(self.reference))
        variance = sum(
            inner(squares[side], apart[side]) * size / (size - 1)
            for side, size in zip(sides, sizes, strict=True)
        )
        if method.is_skewed or fewest < _PLENTY:
            # The sample may have missed a row as influential as the most influential in it.
            variance += (apart * squares / amounts.rows).max()
        error = math.sqrt(variance)
        if error * math.sqrt(sum(sizes)) < _ROUNDING:
            error = 1 / fewest  # no row varies, yet the next one may
        return normal(method.name, difference, error, fewest - 1 if fewest < _PLENTY else math.inf)
