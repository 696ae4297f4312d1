"""Intervals for the areas under the ROC and precision-recall curves."""

import math
from collections.abc import Callable

import numpy as np

from acierto._analysis.records import Limits
from acierto._analysis.uncertainty.delong import delong_variance
from acierto._analysis.uncertainty.heavy_negatives import (
    led_by_negative,
    precision_if_led,
    unseen_weight,
)
from acierto._analysis.uncertainty.influence import ScoredRows, precision_influences
from acierto._analysis.uncertainty.student import as_student, normal_tail
from acierto._measures.counts import ratio
from acierto._measures.measure import Statistic
from acierto._tally.ranking import Ranking
from acierto._types import Floats

_FEWEST = 1.5  # rows of each class, for DeLong's variance


Numbers = Floats | float  # of one curve, or of each of many


def auc_limits(ranking: Ranking, auc: float, z: float) -> Limits:
    positives, negatives = (run.effective_rows for run in ranking)
    variance = delong_variance(ranking, auc) if min(positives, negatives) > _FEWEST else math.nan
    return auc_union(auc, variance, positives, negatives, z)


def auc_union(
    auc: Numbers, variance: Numbers, positives: Numbers, negatives: Numbers, z: float
) -> Limits:
    """The union of DeLong's interval on the logit scale and the score interval."""
    low = _score_limit(auc, positives, negatives, z)
    high = 1 - _score_limit(1 - auc, positives, negatives, z)
    has_logit = (auc > 0) & (auc < 1) & (np.minimum(positives, negatives) > _FEWEST)
    delong_low, delong_high = on_logit_scale(np.where(has_logit, auc, np.nan), variance, z)
    return Limits(np.fmin(low, delong_low), np.fmax(high, delong_high), "delong_score")


def average_precision_limits(ranking: Ranking, value: float, z: float) -> Limits:
    low, high, method = _as_share_of_positives(ranking, value, z)
    if unseen_weight(ranking):
        lowest, highest = heavy_negative_limits(ranking, value, z)
        return Limits(np.minimum(low, lowest), np.maximum(high, highest), "influence")
    return Limits(low, high, method)


AREA_LIMITS: dict[Statistic, Callable[[Ranking, float, float], Limits]] = {
    "concordance": auc_limits,
    "mean_precision": average_precision_limits,
}


def heavy_negative_limits(ranking: Ranking, value: float, z: float) -> tuple[float, float]:
    """The lower limit starts from a ranking that an unseen negative leads."""

    def limits(rows: ScoredRows, centre: float) -> tuple[Floats, Floats]:
        influences = precision_influences(rows)
        if rows.clusters is None:
            return on_logit_scale(centre, rows.variance(influences), z)
        spread = rows.cluster_spread(influences)
        return on_logit_scale(centre, spread.variance, float(as_student(z, spread.clusters - 1)))

    rows, weight = ScoredRows.of(ranking), unseen_weight(ranking)
    low, _ = limits(led_by_negative(rows, weight), precision_if_led(rows, weight))
    return float(low), float(limits(rows, value)[1]) if value < 1 else 1.0


def _as_share_of_positives(ranking: Ranking, value: float, z: float) -> Limits:
    rows = ranking.positives.effective_rows
    if ranking.negatives.effective_rows < ranking.negatives.rows:
        rows *= ranking.negatives.effective_rows / ranking.negatives.rows
    return share_of_positives(value, rows, z)


def share_of_positives(value: Numbers, rows: Numbers, z: float) -> Limits:
    """Average precision as a proportion of the positives."""
    is_extreme = (value <= 0) | (value >= 1 - 1e-12)
    inside = np.where(is_extreme, np.nan, value)
    low, high = on_logit_scale(inside, ratio(inside * (1 - inside), rows), z)
    # Wilson's limit is too high for one or two positives; this is Clopper and Pearson's.
    exact = value * normal_tail(z) ** ratio(1.0, rows)
    method = "clopper_pearson" if np.isnan(inside).all() else "logit"
    return Limits(np.where(is_extreme, exact, low), np.where(is_extreme, 1.0, high), method)


def on_logit_scale(share: Numbers, variance: Numbers, z: float) -> tuple[Floats, Floats]:
    share = np.minimum(share, 1 - 1e-16)
    half = np.minimum(z * np.sqrt(variance) / (share * (1 - share)), 500)
    odds_against = (1 - share) / share
    return 1 / (1 + odds_against * np.exp(half)), 1 / (1 + odds_against * np.exp(-half))


def _score_limit(auc: Numbers, positives: Numbers, negatives: Numbers, z: float) -> Numbers:
    """The least area that the observed one is within z of its own standard errors of."""
    low, step = 0 * auc, auc
    for _ in range(50):  # bisection, in arithmetic that suits a plain float as well as an array
        step = step / 2
        area = low + step
        shape = (1 - area) / (2 - area) + area / (1 + area)
        pairs = 1 + ((positives + negatives) / 2 - 1) * shape
        variance = area * (1 - area) * pairs / (positives * negatives)
        low = low + step * ((auc - area) ** 2 > z * z * variance)
    return low
