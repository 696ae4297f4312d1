"""Intervals for the areas under the ROC and precision-recall curves."""

import math

import numpy as np

from acierto._analysis.records import Limits
from acierto._analysis.uncertainty.delong import delong_variance
from acierto._analysis.uncertainty.heavy_negatives import (
    led_by_negative,
    precision_if_led,
    unseen_weight,
)
from acierto._analysis.uncertainty.influence import INFLUENCES, ScoredRows
from acierto._analysis.uncertainty.student import as_student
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
    low, high, method = _as_share_of_positives(ranking, value, z)
    if unseen_weight(ranking.positives, ranking.negatives):
        lowest, highest = heavy_negative_limits(ranking, value, z)
        return Limits(np.minimum(low, lowest), np.maximum(high, highest), "influence")
    return Limits(low, high, method)


def heavy_negative_limits(ranking: Ranking, value: float, z: float) -> tuple[float, float]:
    """The lower limit starts from a ranking that an unseen negative leads."""

    def limits(rows: ScoredRows, centre: float) -> tuple[float, float]:
        influences = INFLUENCES["average_precision"](rows)
        if rows.clusters is None:
            return _on_logit_scale(centre, rows.variance(influences), z)
        spread = rows.cluster_spread(influences, fixed_classes=False)
        return _on_logit_scale(centre, spread.variance, float(as_student(z, spread.clusters - 1)))

    rows, weight = ScoredRows.of(ranking), unseen_weight(ranking.positives, ranking.negatives)
    low, _ = limits(led_by_negative(rows, weight), precision_if_led(rows, weight))
    return low, limits(rows, value)[1] if value < 1 else 1.0


def _as_share_of_positives(ranking: Ranking, value: float, z: float) -> Limits:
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
    share = min(share, 1 - 1e-16)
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
