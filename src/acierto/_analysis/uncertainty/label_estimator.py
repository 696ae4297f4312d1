"""Label metrics with their intervals: the method that suits each metric and each table."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import cast

import numpy as np

from acierto._analysis.model.confusion import Confusion
from acierto._analysis.model.undefined import reasons
from acierto._analysis.records import Estimate, Estimates, Limits, Sampling
from acierto._analysis.uncertainty.class_kinds import kinds_of
from acierto._analysis.uncertainty.intervals.clustered_labels import ClusterJackknife
from acierto._analysis.uncertainty.intervals.dirichlet import TiltedDraws
from acierto._analysis.uncertainty.intervals.fixed_classes import (
    Rate,
    fixed_class_limits,
    plausible_counts,
)
from acierto._analysis.uncertainty.intervals.jackknife import (
    MOST_COUNTS_AT_ONCE,
    Jackknife,
    JackknifeInBlocks,
)
from acierto._analysis.uncertainty.intervals.normal import Normal
from acierto._analysis.uncertainty.intervals.wilson import effective_rows, linearised_rows, wilson
from acierto._measures.catalogue import find
from acierto._measures.counts import Counts, Margins, ratio
from acierto._measures.measure import Family, Share
from acierto._measures.metric import Metric
from acierto._tally.amounts import row_weight
from acierto._types import Floats, Mask

_MOST_CLASSES_TILTED = 10  # beyond this, half a row for each class widens the interval too much
_MOST_CELLS_DRAWN = 1000
_MOST_THIN = 2.5  # classes of at most two rows, over the square root of all classes
_PLENTY = 500  # hits and errors in every class, at which normal limits are as good and far quicker
_MOST_ROWS_JACKKNIFED = 1e12  # one row's effect is then close to rounding


@dataclass(frozen=True)
class LabelEstimator:
    """Gives each metric for every group of a confusion at once."""

    confusion: Confusion
    positive_index: int
    sampling: Sampling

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
            thin = self._is_thin
            low, high = np.where(thin, np.nan, limits[:2])
            limits = Limits(low, high, limits.method)
            why = {**dict.fromkeys(thin.nonzero()[0].tolist(), "thin_classes"), **why}
        return Estimates.within(value, limits, why)

    def _limits(self, metric: Metric, share: Share | None) -> Limits:
        if self.sampling.fixed_classes:
            return fixed_class_limits(metric, self._plausible_counts)
        if share is not None:
            return wilson(*self.rate(metric))
        if metric.averages_to_accuracy(self.confusion):
            return self._accuracy_limits
        if metric.of_one_class and metric.measure.from_share:
            base, turn = metric.measure.from_share
            low, high, method = self._limits_of(base.name)
            return Limits(turn(low), turn(high), method)
        return self._for_clusters(metric, self._method.limits(metric, self.positive_index))

    def _for_clusters(self, metric: Metric, alone: Limits) -> Limits:
        return self._jackknife.widened(metric, alone) if self._jackknife else alone

    def _or_few_clusters(self, why: Mapping[int, str], limits: Limits) -> Mapping[int, str]:
        absent = np.flatnonzero(np.isnan(limits.low)).tolist() if self._jackknife else []
        return {**dict.fromkeys(absent, "few_clusters"), **why}

    def rate(self, metric: Metric) -> Rate:
        """A proportion, the independent rows that it is worth, and the deviate of its interval."""
        share = self._known_share(metric, self.confusion.counts)
        rows, z = self._rows_behind(metric, share), self.sampling.z
        if not (jackknife := self._jackknife):
            return Rate(ratio(*share), rows, z)
        own = self._known_share(metric, jackknife.parts.counts)
        # Weights make `rows` more cautious than the variance asks. Clusters keep that caution.
        plain = linearised_rows(share, self._known_share(metric, self.confusion.squares))
        worth = jackknife.rows_worth(share, own, plain) * np.fmin(ratio(rows, plain), 1)
        return Rate(ratio(*share), worth, jackknife.clusters.deviate(z))

    def against_rest(self, metric: Metric) -> tuple[Floats, Floats]:
        """For a test of slices: a proportion, and the independent rows that it is worth.

        Each has two rows: one for the groups, and one for all that lies outside each group.
        """
        confusion = self.confusion
        own, squares = (self._known_share(metric, c) for c in (confusion.counts, confusion.squares))
        rest, rest_squares = (Share(*(part.sum() - part for part in s)) for s in (own, squares))
        rows = [effective_rows(own, squares, np.inf), effective_rows(rest, rest_squares, np.inf)]
        if self._jackknife:
            # The rest is taken to lose as large a share of its rows to clustering as the whole.
            pooled = replace(self, confusion=confusion.pooled())
            totals, squared = (Share(one.part.sum(), one.whole.sum()) for one in (own, squares))
            alone = effective_rows(totals, squared, np.inf)
            within, overall = (
                one.rate(metric).as_normal(self.sampling.z) for one in (self, pooled)
            )
            rows = [within, rows[1] * ratio(overall, alone)]
        return np.array([ratio(*own), ratio(*rest)]), np.array(rows)

    @cached_property
    def _jackknife(self) -> ClusterJackknife | None:
        if not (parts := self.confusion.parts):
            return None
        return ClusterJackknife(self.confusion, parts, self.positive_index, self.sampling)

    @cached_property
    def _plausible_counts(self) -> Counts:
        metrics, counts = (find("recall"), find("specificity")), self.confusion.counts
        correlation: Floats | float = 0.0
        if jackknife := self._jackknife:
            first, second = (
                jackknife.of_share(
                    self._known_share(one, counts), self._known_share(one, jackknife.parts.counts)
                ).changes_without_cells()
                for one in metrics
            )
            summed = jackknife.clusters.summed
            spread = np.sqrt(summed(first * first) * summed(second * second))
            # Few clusters can seem to cancel each other's errors, which is not relied on.
            correlation = np.nan_to_num(ratio(summed(first * second), spread)).clip(0, 1)
        recall, specificity = map(self.rate, metrics)
        return plausible_counts(counts.of(self.positive_index), recall, specificity, correlation)

    def _limits_of(self, name: str) -> Limits:
        return self._limits(find(name), self.share(find(name), self.confusion.counts))

    @cached_property
    def _accuracy_limits(self) -> Limits:
        return self._limits_of("accuracy")

    def _rows_behind(self, metric: Metric, share: Share) -> Floats:
        """The rows that a proportion rests on, or their worth in plain rows if weighted."""
        confusion = self.confusion
        if not confusion.is_weighted or not (squares := self.share(metric, confusion.squares)):
            return share.whole
        if self.sampling.fixed_classes:  # the other class's weights then have no bearing
            return effective_rows(share, squares, np.inf)
        mass, squared = (c.support.sum(axis=-1) for c in (confusion.counts, confusion.squares))
        rows = effective_rows(share, squares, ratio(mass * mass, squared))
        # Nothing tells what an empty count's rows would weigh, so they may be as heavy as any.
        empty = self.share(metric, confusion.counts.map(lambda count: (count == 0) * 1.0))
        if empty is None or not metric.of_one_class:
            return rows
        unit = row_weight(np.array(confusion.squares), np.array(confusion.counts), 0)
        heaviest = unit.max(axis=0)[:, self.positive_index]
        return np.where(empty.whole > 0, np.fmin(rows, ratio(share.whole, heaviest)), rows)

    def share(self, metric: Metric, counts: Counts) -> Share | None:
        """The metric as a part and a whole; None if it is not a proportion of rows."""
        if metric.average is not None or not metric.measure.is_share:
            return None
        given = counts.of(self.positive_index) if metric.of_one_class else Margins.of(counts)
        return cast(Share, metric.measure.formula(given))

    def _known_share(self, metric: Metric, counts: Counts) -> Share:
        share = self.share(metric, counts)
        assert share is not None
        return share

    def _of_matrix(self, metric: Metric) -> Estimates:
        confusion = self.confusion
        if confusion.has_unanswered:
            return Estimates.stacked([Estimate(np.nan, reason="unanswered")] * confusion.groups)
        value = np.array([metric.measure(confusion.matrix(at)) for at in range(confusion.groups)])
        why = reasons(metric, confusion.counts, self.positive_index, value)
        is_small = confusion.groups * confusion.classes**2 <= 2 * _MOST_CELLS_DRAWN
        if self.sampling.fixed_classes:
            limits = self._limits(metric, None)
            return Estimates.within(value, limits, self._or_few_clusters(why, limits))
        if is_small and not (self._jackknife and self._jackknife.is_too_large(metric)):
            limits = self._for_clusters(metric, self._draws.limits(metric, self.positive_index))
            return Estimates.within(value, limits, self._or_few_clusters(why, limits))
        absent = np.full_like(value, np.nan)
        too_large = dict.fromkeys(range(len(value)), "too_many_cells")
        return Estimates(value, absent, absent, None, {**too_large, **why})

    @cached_property
    def _is_thin(self) -> Mask:
        """Classes of a row or two bias an average, past mending once they outgrow its error."""
        rows = self.confusion.rows
        occurs = rows.support + rows.fp > 0
        thin = (occurs & (rows.support <= 2)).sum(axis=-1)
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
        rows = ratio(np.square(counts[:3]), np.array(squares[:3]))
        if rows.min() >= _PLENTY and rows.sum() < _MOST_ROWS_JACKKNIFED:
            return Normal(confusion, self.sampling)
        return self._draws

    @cached_property
    def _draws(self) -> TiltedDraws:
        return TiltedDraws(self.confusion, self.sampling)
