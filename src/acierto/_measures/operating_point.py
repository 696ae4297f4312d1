"""One metric at another's level, such as the sensitivity at a specificity of 0.95."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from acierto._measures.counts import Counts
from acierto._measures.measure import Family, Measure
from acierto._measures.metric import Metric
from acierto._tally.ranking import Ranking, Steps
from acierto._types import Floats

_ROUNDING = 1e-12  # 19 of 20 must reach 0.95


class OperatingPoint(NamedTuple):
    value: float
    held: float  # the other metric's value there
    threshold: float  # NaN if it is best to flag nobody, or if no threshold reaches the level


@dataclass(frozen=True)
class BestAt:
    """The best value of one metric among the thresholds at which another is `level` or better.

    If there is no such threshold, it is the worst value that the metric can have.
    """

    best: Metric
    held: Metric
    level: float

    def __call__(self, ranking: Ranking) -> Floats:
        return np.asarray(self.point(ranking).value if ranking.has_both_classes else np.nan)

    @property
    def allows_no_error(self) -> bool:
        """The threshold then rests on the most extreme row, which the next sample may pass."""
        return bool(_flipped(self.held, self.level) == 1)

    def point(self, ranking: Ranking) -> OperatingPoint:
        """Among equals, the one that is best on the other metric."""
        positives, negatives = (run.total for run in ranking)

        def of_stretch(s: Steps) -> Floats:
            counts = Counts(s.tp, s.fp, positives - s.tp, negatives - s.fp)
            return _leader(np.array([self.merits(counts), _merit(self.held, counts), s.thresholds]))

        best, held, threshold = _leader(np.transpose(ranking.map_steps(of_stretch))).tolist()
        if best < 0:
            held = threshold = np.nan
        value = _flipped(self.best, np.maximum(best, 0))
        return OperatingPoint(float(value), float(_flipped(self.held, held)), threshold)

    def of_curves(self, counts: Counts) -> Floats:
        """From counts whose first axis is that of the thresholds."""
        return _flipped(self.best, self.merits(counts).max(axis=0, initial=0))

    def merits(self, counts: Counts) -> Floats:
        """How good each threshold is, from 0 to 1; negative if it does not reach the level."""
        is_allowed = _merit(self.held, counts) >= _flipped(self.held, self.level) - _ROUNDING
        return np.where(is_allowed, _merit(self.best, counts), -1.0)


def can_be_traded(metric: Metric) -> bool:
    """Whether a metric may stand on either side of `_at_`."""
    measure = metric.measure
    return (
        metric.of_one_class
        and measure.family is Family.CLASS
        and measure.range == (0, 1)
        and measure.better != "neither"
    )


def best_at(rule: BestAt) -> Measure:
    return Measure(
        f"{rule.best.name}_at_{rule.held.name}_{rule.level:.12g}",
        Family.CURVE,
        rule,
        better=rule.best.measure.better,
        statistic="best_cut",
        topic="at_level",
        parameter=rule.level,
        recipe=(best_at, (rule,)),
    )


def rule_of(measure: Measure) -> BestAt | None:
    return measure.formula if isinstance(measure.formula, BestAt) else None


def _merit(metric: Metric, counts: Counts) -> Floats:
    """From 0 for the worst to 1 for the best; negative where the metric is undefined."""
    return np.nan_to_num(_flipped(metric, metric.measure(counts)), nan=-1.0)


def _flipped(metric: Metric, values: Floats | float) -> Floats:
    return np.asarray(1 - values if metric.measure.better == "lower" else values)


def _leader(points: Floats) -> Floats:
    """The first column with the highest value in the first row, and then in the second."""
    leader: Floats = points[:, np.where(points[0] == points[0].max(), points[1], -np.inf).argmax()]
    return leader
