"""Two models' scores for the same rows.

Each metric is tested through its influences: how much it moves for each unit of a row's weight.
The spread of the rows' differences in influence gives the standard error of the difference.
"""

import math
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from acierto._analysis.records import Sampling
from acierto._analysis.uncertainty.heavy_negatives import precision_if_led, unseen_weight
from acierto._analysis.uncertainty.influence import ScoredRows, influences_on
from acierto._analysis.uncertainty.intervals.wilson import kish
from acierto._analysis.uncertainty.paired.dirichlet import from_draws
from acierto._analysis.uncertainty.paired.evidence import Evidence, normal
from acierto._analysis.uncertainty.redrawn_curves import METHOD, redrawn
from acierto._kernel.threads import in_parallel
from acierto._measures.measure import Measure, Statistic
from acierto._measures.metric import Metric
from acierto._measures.operating_point import BestAt, rule_of
from acierto._tally.amounts import inner
from acierto._tally.ranking import Ranking
from acierto._types import Floats

_PLENTY = 30  # rows of the rarer class; with fewer, the tails are Student's
_UNSEEN = 0.1  # heavy negatives that lead one model only, which the sample may have missed
_ROUNDING = 1e-12


@dataclass(frozen=True)
class _Test:
    name: str
    fewest: int  # rows, and clusters, of each class, below which it does not hold
    is_skewed: bool  # a few rows make most of its variance, however many there are


PAIRED_TESTS: dict[Statistic, _Test] = {
    "concordance": _Test("delong", 5, is_skewed=False),
    "mean_precision": _Test("influence", 10, is_skewed=True),
    "mean_loss": _Test("paired_mean", 10, is_skewed=True),
}


def has_paired_test(metric: Metric) -> bool:
    if not metric.measure.family.needs_scores:
        return True
    return metric.average is None and metric.measure.statistic in (*PAIRED_TESTS, "best_cut")


@dataclass(frozen=True)
class PairedScores:
    """The tests for independent rows. `Design.paired_scores` makes one."""

    reference: ScoredRows
    rival: ScoredRows
    sampling: Sampling

    def evidence(self, metric: Metric, difference: float) -> Evidence | str:
        """The test, or the reason that there is none."""
        measure = metric.measure
        if not self._fewest:  # the influences of an area need both classes
            return "few_rows"
        if rule := rule_of(measure):
            return (
                "no_valid_interval"
                if rule.allows_no_error
                else self._of_best_cuts(rule, difference)
            )
        unseen = self._unseen_negative() if measure.statistic == "mean_precision" else 0.0
        return self.test(measure, difference, self.moves(measure), unseen)

    def moves(self, measure: Measure) -> Floats:
        """The rows' influences on the difference."""
        models, rows = (self.rival, self.reference), len(self.rival.scores)
        moves, of_reference = in_parallel(partial(influences_on, measure), models, rows)
        moves -= of_reference
        del of_reference  # it holds a number for every row
        return self.rival.centred(moves, self.sampling)

    def test(
        self, measure: Measure, difference: float, moves: Floats, unseen: float = 0.0
    ) -> Evidence | str:
        """From the influences on a difference. `unseen` adds to its variance."""
        test, fewest = PAIRED_TESTS[measure.statistic], self._fewest
        if fewest < test.fewest:
            return "few_rows"
        (sizes, weights), apart = self._sizes_and_weights, np.square(moves)
        variance = float(inner(apart, weights))
        if test.is_skewed or fewest < _PLENTY:
            # The sample may have missed a row as influential as the most influential in it.
            variance += np.multiply(apart, self._squares_by_row, out=apart).max()
        error = math.sqrt(variance + unseen)
        if error * math.sqrt(sum(sizes)) < _ROUNDING:
            error = 1 / fewest  # no row varies, yet the next one may
        return normal(test.name, difference, error, fewest - 1 if fewest < _PLENTY else math.inf)

    def _of_best_cuts(self, rule: BestAt, difference: float) -> Evidence | str:
        """Each model's threshold is chosen again in each draw."""
        old, new = redrawn(rule, (self.reference, self.rival), self.sampling)
        return from_draws(METHOD, new - old, difference)

    @property
    def _fewest(self) -> float:
        return min(self._sizes_and_weights[0]) * (1 + _ROUNDING)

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
