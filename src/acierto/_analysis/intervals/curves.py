"""Intervals for the areas under the ROC and precision-recall curves."""

import math

import numpy as np

from acierto._analysis.records import Limits
from acierto._measures.scores import inner
from acierto._tally.amounts import Amounts
from acierto._tally.ranking import Ranking, Run, Steps
from acierto._types import Floats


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


def delong_variance(ranking: Ranking, auc: float) -> float:
    """From each row's placement: the share of the other class that it is ranked rightly against."""
    positives, negatives = ranking.positives, ranking.negatives

    def deviations(steps: Steps, squares: Steps) -> Floats:
        of_positives = (steps.fp[1:] + steps.fp[:-1]) * (0.5 / negatives.total) - (1 - auc)
        of_negatives = (steps.tp[1:] + steps.tp[:-1]) * (0.5 / positives.total) - auc
        pairs = (squares.tp, of_positives), (squares.fp, of_negatives)
        return np.array(
            [inner(mass[1:] - mass[:-1], np.square(gap, out=gap)) for mass, gap in pairs]
        )

    if any(run.amounts and run.amounts.weight is not None for run in (positives, negatives)):
        sums = deviations(ranking.steps(), squared(ranking).steps())
    else:
        sums = ranking.sum_steps(lambda steps: deviations(steps, steps))
    return sum(
        float(total) / run.total**2 * run.effective_rows / (run.effective_rows - 1)
        for total, run in zip(sums, (positives, negatives), strict=True)
    )


def squared(ranking: Ranking) -> Ranking:
    """The same scores, with squared weights as their mass."""

    def square(run: Run) -> Run:
        amounts = run.amounts
        return Run(run.values, amounts and Amounts(amounts.rows, amounts.squares, amounts.squares))

    return Ranking(square(ranking.positives), square(ranking.negatives))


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
