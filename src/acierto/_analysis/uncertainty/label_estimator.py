"""Label metrics with their intervals: the method that suits each metric and each table."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from acierto._analysis.model.undefined import reasons
from acierto._analysis.records import Estimate, Estimates, Limits, reason_at
from acierto._analysis.uncertainty.class_kinds import kinds_of
from acierto._analysis.uncertainty.intervals.dirichlet import TiltedDraws
from acierto._analysis.uncertainty.intervals.fixed_classes import (
    fixed_class_limits,
)
from acierto._analysis.uncertainty.intervals.jackknife import (
    MOST_COUNTS_AT_ONCE,
    Jackknife,
    JackknifeInBlocks,
)
from acierto._analysis.uncertainty.intervals.normal import Normal
from acierto._analysis.uncertainty.intervals.wilson import kish, wilson
from acierto._analysis.uncertainty.proportions import Proportions
from acierto._measures.catalogue import find
from acierto._measures.counts import ratio
from acierto._measures.measure import Family, Share
from acierto._measures.metric import Metric
from acierto._types import Mask

_MOST_CLASSES_TILTED = 10  # beyond this, half a row for each class widens the interval too much
_MOST_CELLS_DRAWN = 1000
_MOST_THIN = 2.5  # classes of at most two rows, over the square root of all classes
_PLENTY = 500  # hits and errors in every class, at which normal limits are as good and far quicker
_MOST_ROWS_JACKKNIFED = 1e12  # one row's effect is then close to rounding


@dataclass(frozen=True)
class LabelEstimator(Proportions):
    """Gives each metric for every group of a confusion at once."""

    def estimate(self, metric: Metric) -> Estimates:
        if metric.measure.family is Family.MATRIX:
            return self._of_matrix(metric)
        counts = self.confusion.counts
        share = self.share(metric, counts)
        value = metric(counts, self.positive_index) if share is None else ratio(*share)
        why = reasons(metric, counts, self.positive_index, value)
        limits = self._limits(metric, share)
        why = self._or_few_clusters(why, limits)
        if limits.method == "jackknife" and metric.average in ("macro", "weighted"):
            low, high = np.where(self._is_thin, np.nan, limits[:2])
            limits = Limits(low, high, limits.method)
            why = reason_at(self._is_thin, "thin_classes") | why
        return Estimates.within(value, limits, why)

    def _limits(self, metric: Metric, share: Share | None) -> Limits:
        if self.sampling.fixed_classes:
            return fixed_class_limits(metric, self._plausible_counts)
        if share is not None:
            return wilson(*self.rate(metric, share))
        if metric.averages_to_accuracy(self.confusion):
            return self._accuracy_limits
        if metric.of_one_class and metric.measure.from_share:
            base, turn = metric.measure.from_share
            low, high, method = self._limits_of(base.name)
            return Limits(turn(low), turn(high), method)
        return self._for_clusters(metric, self._method.limits(metric, self.positive_index))

    def _for_clusters(self, metric: Metric, alone: Limits) -> Limits:
        return self._jackknife.widened(metric, alone) if self._jackknife else alone

    def _or_few_clusters(self, why: Mapping[int, str], limits: Limits) -> dict[int, str]:
        return {
            **(reason_at(np.isnan(limits.low), "few_clusters") if self._jackknife else {}),
            **why,
        }

    def _limits_of(self, name: str) -> Limits:
        return self._limits(find(name), self.share(find(name), self.confusion.counts))

    @cached_property
    def _accuracy_limits(self) -> Limits:
        return self._limits_of("accuracy")

    def _of_matrix(self, metric: Metric) -> Estimates:
        confusion = self.confusion
        if confusion.has_unanswered:
            return Estimates.stacked([Estimate(np.nan, reason="unanswered")] * confusion.groups)
        value = np.array([metric.measure(confusion.matrix(at)) for at in range(confusion.groups)])
        why = reasons(metric, confusion.counts, self.positive_index, value)
        is_small = confusion.groups * confusion.classes**2 <= 2 * _MOST_CELLS_DRAWN
        if self.sampling.fixed_classes:
            limits = self._limits(metric, None)
        elif is_small and not (self._jackknife and self._jackknife.is_too_large(metric)):
            limits = self._for_clusters(metric, self._draws.limits(metric, self.positive_index))
        else:
            return Estimates.without_limits(value, "too_many_cells", why)
        return Estimates.within(value, limits, self._or_few_clusters(why, limits))

    @cached_property
    def _is_thin(self) -> Mask:
        """Whether so many classes are barely seen that an average's bias exceeds its error."""
        rows = self.confusion.rows
        occurs = rows.support + rows.fp > 0
        seen = self._jackknife.holding_each_class if self._jackknife else rows.support
        thin = (occurs & (seen <= 2)).sum(axis=-1)
        return np.asarray(thin * thin > _MOST_THIN**2 * occurs.sum(axis=-1))

    @cached_property
    def _method(self) -> TiltedDraws | Normal | Jackknife | JackknifeInBlocks:
        """For the metrics that are not proportions."""
        confusion, counts, squares = self.confusion, self.confusion.counts, self.confusion.squares
        cells = confusion.groups * confusion.classes**2
        if confusion.groups > 1 and counts.tp.size > 2 * MOST_COUNTS_AT_ONCE:
            return JackknifeInBlocks(confusion, self.sampling)
        if confusion.classes > _MOST_CLASSES_TILTED or cells > _MOST_CELLS_DRAWN:
            return Jackknife(kinds_of(confusion), self.sampling)
        rows = kish(np.array(counts[:3]), np.array(squares[:3]))
        if rows.min() >= _PLENTY and rows.sum() < _MOST_ROWS_JACKKNIFED:
            return Normal(confusion, self.sampling)
        return self._draws

    @cached_property
    def _draws(self) -> TiltedDraws:
        return TiltedDraws(self.confusion, self.sampling)
