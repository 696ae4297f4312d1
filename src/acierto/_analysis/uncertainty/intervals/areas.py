"""Intervals for the areas under the ROC and precision-recall curves."""

import math

import numpy as np

from acierto._analysis.records import Limits
from acierto._analysis.uncertainty.delong import delong_variance
from acierto._tally.ranking import Ranking


def auc_limits(ranking: Ranking, auc: float, z: float) -> Limits:
    """The union of DeLong's interval on the logit scale and the score interval."""
    positives, negatives = ranking.positives.effective_rows, ranking.negatives.effective_rows
    low = _score_limit(auc, positives, negatives, z)
    high = 1 - _score_limit(1 - auc, positives, negatives, z)
    if 0 < auc < 1 and min(positives, negatives) > 1.5:
        delong_low, delong_high = _on_logit_scale(auc, delong_variance(ranking, auc), z)
        low, high = min(low, delong_low), max(high, delong_high)
    return Limits(np.asarray(low), np.asarray(high), "delong_score")


def average_precision_limits(ranking: Ranking, value: float, z: float) -> Limits:
    rows = ranking.positives.effective_rows
    if ranking.negatives.effective_rows < ranking.negatives.rows:
        rows *= ranking.negatives.effective_rows / ranking.negatives.rows
    if not 0 < value < 1 - 1e-12:
        # Wilson's limit is too high for one or two positives; this is Clopper and Pearson's.
        tail = math.erfc(z / math.sqrt(2)) / 2
        return Limits(np.asarray(value * tail ** (1 / rows)), np.asarray(1.0), "clopper_pearson")
    low, high = _on_logit_scale(value, value * (1 - value) / rows, z)
    return Limits(np.asarray(low), np.asarray(high), "logit")


def _on_logit_scale(share: float, variance: float, z: float) -> tuple[float, float]:
    half = min(z * math.sqrt(variance) / (share * (1 - share)), 500)
    odds_against = (1 - share) / share
    return 1 / (1 + odds_against * math.exp(half)), 1 / (1 + odds_against * math.exp(-half))


def _score_limit(auc: float, positives: float, negatives: float, z: float) -> float:
    """The least area that the observed one is within z of its own standard errors of."""
    low, high = 0.0, auc
    for _ in range(50):
        area = (low + high) / 2
        shape = (1 - area) / (2 - area) + area / (1 + area)
        pairs = 1 + ((positives + negatives) / 2 - 1) * shape
        variance = area * (1 - area) * pairs / (positives * negatives)
        low, high = (low, area) if (auc - area) ** 2 <= z * z * variance else (area, high)
    return low
