"""Proportions such as recall, and how many independent, unweighted rows each is worth."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import cast

import numpy as np

from acierto._analysis.model.confusion import Confusion
from acierto._analysis.records import Sampling
from acierto._analysis.uncertainty.intervals.clustered_labels import ClusterJackknife
from acierto._analysis.uncertainty.intervals.fixed_classes import (
    Rate,
    plausible_counts,
)
from acierto._analysis.uncertainty.intervals.wilson import effective_rows, kish, linearised_rows
from acierto._measures.catalogue import find
from acierto._measures.counts import Counts, Margins, ratio
from acierto._measures.measure import Share
from acierto._measures.metric import Metric
from acierto._tally.amounts import row_weight
from acierto._types import Floats


@dataclass(frozen=True)
class Proportions:
    """For every group of a confusion at once."""

    confusion: Confusion
    positive_index: int
    sampling: Sampling

    def rate(self, metric: Metric, share: Share | None = None) -> Rate:
        """A proportion, the independent rows that it is worth, and the deviate of its interval."""
        share = share or self._known_share(metric, self.confusion.counts)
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
        rows = [effective_rows(own, squares), effective_rows(rest, rest_squares)]
        if self._jackknife:
            # The rest is taken to lose as large a share of its rows to clustering as the whole.
            pooled = replace(self, confusion=confusion.pooled())
            totals, squared = (Share(one.part.sum(), one.whole.sum()) for one in (own, squares))
            alone = effective_rows(totals, squared)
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
        """Under fixed class sizes, the counts at the edge of what the sample allows."""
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

    def _rows_behind(self, metric: Metric, share: Share) -> Floats:
        """The rows that a proportion rests on, or their worth in plain rows if weighted."""
        confusion = self.confusion
        if not confusion.is_weighted or not (squares := self.share(metric, confusion.squares)):
            return share.whole
        if self.sampling.fixed_classes:  # the other class's weights then have no bearing
            return effective_rows(share, squares)
        mass, squared = (c.support.sum(axis=-1) for c in (confusion.counts, confusion.squares))
        rows = effective_rows(share, squares, kish(mass, squared))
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
