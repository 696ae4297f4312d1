"""Two models' scores for the same rows.

Each metric is tested through its influences: how much it moves for each unit of a row's weight.
The spread of the rows' differences in influence gives the standard error of the difference.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from acierto._analysis.records import Sampling
from acierto._analysis.uncertainty.heavy_negatives import precision_if_led, unseen_weight
from acierto._analysis.uncertainty.influence import INFLUENCES, ScoredRows
from acierto._analysis.uncertainty.intervals.wilson import kish
from acierto._analysis.uncertainty.paired.evidence import Evidence, normal, weaker
from acierto._kernel.threads import in_parallel
from acierto._measures.measure import Family
from acierto._measures.metric import Metric
from acierto._measures.scores import average_precision
from acierto._tally.amounts import inner
from acierto._tally.ranking import Ranking
from acierto._types import Floats

_PLENTY = 30  # rows of the rarer class; with fewer, the tails are Student's
_UNSEEN = 0.1  # heavy negatives that lead one model only, which the sample may have missed
_UNSEEN_CLUSTERS = 0.05  # likewise, of clusters that only one model ranks well
_ROUNDING = 1e-12


@dataclass(frozen=True)
class _Method:
    name: str
    fewest: int  # rows, and clusters, of each class, below which it does not hold
    is_skewed: bool  # a few rows make most of its variance, however many there are


METHODS = {
    "roc_auc": _Method("delong", 5, is_skewed=False),
    "average_precision": _Method("influence", 10, is_skewed=True),
    "log_loss": _Method("paired_mean", 10, is_skewed=True),
    "brier": _Method("paired_mean", 10, is_skewed=True),
}


@dataclass(frozen=True)
class PairedScores:
    reference: ScoredRows
    rival: ScoredRows
    sampling: Sampling

    def evidence(self, metric: Metric, difference: float) -> Evidence | str:
        """The test, or the reason that there is none."""
        if (method := METHODS.get(metric.name)) is None:
            return "no_valid_interval"
        sizes, weights = self._sizes_and_weights
        if (fewest := min(sizes) * (1 + _ROUNDING)) < method.fewest:
            return "few_rows"
        models = (self.rival, self.reference)
        moves, of_reference = in_parallel(INFLUENCES[metric.name], models, len(weights))
        moves -= of_reference
        if self.sampling.fixed_classes:
            moves = self.rival.within_classes(moves)
        apart = np.square(moves, out=of_reference)
        variance = float(inner(apart, weights))
        if method.is_skewed or fewest < _PLENTY:
            # The sample may have missed a row as influential as the most influential in it.
            variance += np.multiply(apart, self._squares_by_row, out=apart).max()
        unseen = self._unseen_negative() if metric.measure is average_precision else 0.0
        error = math.sqrt(variance + unseen)
        if error * math.sqrt(sum(sizes)) < _ROUNDING:
            error = 1 / fewest  # no row varies, yet the next one may
        alone = normal(method.name, difference, error, fewest - 1 if fewest < _PLENTY else math.inf)
        if self.rival.clusters is None:
            return alone
        spread = self.rival.cluster_spread(moves, fixed_classes=False)  # centred above
        if spread.fewest < method.fewest:
            return "few_clusters"
        if metric.measure.family is Family.CURVE:  # near 1, the clusters seen hardly vary
            unseen += _UNSEEN_CLUSTERS / (spread.fewest + 1) ** 3
        # A few clusters make most of the variance, so allow for one more like the largest.
        error = math.sqrt(spread.variance + spread.largest + unseen)
        return weaker(normal(method.name, difference, error, spread.fewest - 1), alone)

    @cached_property
    def _sizes_and_weights(self) -> tuple[list[float], Floats]:
        """Kish's size of each class, and each entry's weight in a sample variance within them."""
        rows, squares = self.reference, self.reference.amounts.squared_mass
        sides = (rows.is_positive.astype(np.float64), (~rows.is_positive).astype(np.float64))
        sizes = np.nan_to_num([kish(inner(rows.mass, one), inner(squares, one)) for one in sides])
        corrections = sizes / np.maximum(sizes - 1, 1)
        return sizes.tolist(), squares * np.where(rows.is_positive, *corrections)

    @cached_property
    def _squares_by_row(self) -> Floats | float:
        amounts = self.reference.amounts
        return 1.0 if amounts.squares is None else amounts.squares / amounts.rows

    def _unseen_negative(self) -> float:
        """The variance from a heavy negative, missed by the sample, that leads one model only."""
        rows = self.reference
        if rows.amounts.weight is None:
            return 0.0
        weight = unseen_weight(Ranking(rows.run(rows.is_positive), rows.run(~rows.is_positive)))
        if not weight:
            return 0.0
        models = (self.reference, self.rival)
        drop = max(precision_if_led(one, 0) - precision_if_led(one, weight) for one in models)
        return _UNSEEN * drop**2
