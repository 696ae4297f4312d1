"""The usual score metrics of all slices at once, for unweighted and independent rows.

One slice at a time gives the same figures, but its overhead dominates from a few hundred slices.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from acierto._analysis.model.calibration import EDGES, bin_of
from acierto._analysis.model.scores import OneScore, Scores
from acierto._analysis.records import Estimates, Limits, Sampling, reason_at
from acierto._analysis.uncertainty.delong import ranked_rightly
from acierto._analysis.uncertainty.intervals.areas import auc_union, share_of_positives
from acierto._analysis.uncertainty.intervals.means import FEWEST_FOR_A_LOSS, loss_limits
from acierto._measures.counts import ratio
from acierto._measures.measure import Family, Measure
from acierto._measures.metric import Metric
from acierto._measures.scores import Forecasts, Reliability
from acierto._types import Floats, Ints

FEWEST_SLICES = 50


@dataclass(frozen=True)
class SlicedScores:
    """A step for each distinct score of each slice: slice after slice, the highest score first."""

    group: Ints
    scores: Floats
    positives: Floats  # rows at each step
    negatives: Floats
    groups: int
    are_probabilities: bool

    @classmethod
    def of(cls, scores: Scores | None, group_of_cell: Ints, groups: int) -> Self | None:
        """None if the slices must be taken one at a time."""
        if not isinstance(scores, OneScore) or groups < FEWEST_SLICES:
            return None
        table = scores.table
        rows = table.entry_amounts
        if table.grid is not None or rows.weight is not None or not rows.rows.all():
            return None
        group = table.spread(group_of_cell.astype(np.min_scalar_type(groups)))
        order = table.values.argsort()[::-1]
        order = order[group[order].argsort(kind="stable")]  # a radix sort, for short integers
        group, values = group[order], table.values[order]
        mass = rows.mass if table.amounts is None else rows.mass[order]
        positives = mass * table.spread(scores.is_positive)[order]
        starts = np.flatnonzero(
            np.r_[True, (values[1:] != values[:-1]) | (group[1:] != group[:-1])]
        )
        if len(starts) < len(values):
            group, values = group[starts], values[starts]
            mass, positives = np.add.reduceat(mass, starts), np.add.reduceat(positives, starts)
        negatives = mass - positives
        return cls(
            group.astype(np.int64), values, positives, negatives, groups, scores.are_probabilities
        )

    def estimates(self, metric: Metric, sampling: Sampling) -> Estimates | None:
        """None if this metric must be found one slice at a time."""
        measure = metric.measure
        if metric.average or (measure.needs_probabilities and not self.are_probabilities):
            return None
        match measure.statistic:
            case "concordance":
                return self._roc_auc(sampling.z)
            case "mean_precision":
                return self._average_precision(sampling.z)
            case "mean_loss":
                return self._loss(measure, sampling.z)
        return self._of_bins(measure) if measure.family is Family.RELIABILITY else None

    def _roc_auc(self, z: float) -> Estimates:
        (positives, negatives), (tp, fp) = self._totals, self._flagged
        of_positives, of_negatives = ranked_rightly(
            2 * tp - self.positives, 2 * fp - self.negatives, *(t[self.group] for t in self._totals)
        )
        auc = np.minimum(ratio(self._summed(self.negatives * of_negatives), negatives), 1)
        auc[positives == 0] = np.nan
        by_step = auc[self.group]
        variance = sum(
            ratio(self._summed(mass * np.square(share - by_step)), total * (total - 1))
            for mass, share, total in (
                (self.positives, of_positives, positives),
                (self.negatives, of_negatives, negatives),
            )
        )
        with np.errstate(divide="ignore", invalid="ignore"):  # in slices of one class
            return self._of_curve(auc, auc_union(auc, variance, positives, negatives, z))

    def _average_precision(self, z: float) -> Estimates:
        (positives, _), (tp, fp) = self._totals, self._flagged
        value = np.minimum(ratio(self._summed(self.positives * tp / (tp + fp)), positives), 1)
        return self._of_curve(value, share_of_positives(value, positives, z))

    def _loss(self, measure: Measure, z: float) -> Estimates:
        rows = self._totals[0] + self._totals[1]
        sides = ((self.positives, self.scores), (self.negatives, 1 - self.scores))
        losses = [(mass, measure(Forecasts(of_truth))) for mass, of_truth in sides]
        value = ratio(sum(self._summed(mass * loss) for mass, loss in losses), rows)
        spread = sum(self._summed(mass * loss * loss) for mass, loss in losses) - rows * value**2
        worst = np.zeros(self.groups)
        np.maximum.at(worst, self.group, np.maximum(*(loss * (mass > 0) for mass, loss in losses)))
        most = measure.range[1]
        limits = loss_limits(value, ratio(spread, rows**2), ratio(worst, rows), most, z)
        is_few = (np.minimum(*self._totals) < FEWEST_FOR_A_LOSS) | (value <= 0)
        low, high = np.where(is_few, np.nan, limits[:2])
        why = reason_at(is_few, "few_rows") | reason_at(rows == 0, "no_rows")
        return Estimates.within(value, Limits(low, high, limits.method), why)

    def _of_bins(self, measure: Measure) -> Estimates:
        bins, mass = len(EDGES) - 1, self.positives + self.negatives
        place = self.group * bins + bin_of(self.scores)
        by_bin = (
            np.bincount(place, part, self.groups * bins).reshape(-1, bins).astype(np.float64)
            for part in (mass, mass * self.scores, self.positives)
        )
        value = measure(Reliability(*by_bin))
        why = reason_at(np.isnan(value), "no_rows")
        return Estimates.without_limits(value, "no_valid_interval", why)

    def _of_curve(self, value: Floats, limits: Limits) -> Estimates:
        why = reason_at(np.isnan(value), "no_negatives")
        return Estimates.within(
            value, limits, why | reason_at(self._totals[0] == 0, "no_positives")
        )

    def _summed(self, by_step: Floats) -> Floats:
        sums = np.zeros(self.groups)
        sums[self.group[self._starts]] = np.add.reduceat(by_step, self._starts)
        return sums

    @cached_property
    def _starts(self) -> Ints:
        """The first step of each slice that has any."""
        return np.flatnonzero(np.diff(self.group, prepend=-1))

    @cached_property
    def _totals(self) -> tuple[Floats, Floats]:
        return self._summed(self.positives), self._summed(self.negatives)

    @cached_property
    def _flagged(self) -> tuple[Floats, Floats]:
        """The slice's positives and negatives at or above each step."""
        tp, fp = (
            np.cumsum(mass) - (np.cumsum(total) - total)[self.group]
            for mass, total in zip((self.positives, self.negatives), self._totals, strict=True)
        )
        return tp, fp
