"""Label metrics of clustered rows, from leaving out one cluster at a time."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from acierto._analysis.model.confusion import ClusterParts, Confusion
from acierto._analysis.model.thresholds import value_of
from acierto._analysis.records import Limits, Sampling
from acierto._analysis.uncertainty.class_kinds import each_class
from acierto._analysis.uncertainty.clusters import UNSEEN, Clusters, rows_worth
from acierto._analysis.uncertainty.intervals.wilson import kish
from acierto._analysis.uncertainty.leave_one_out import ClassSums, Summed
from acierto._measures.counts import Counts, Matrix, ratio
from acierto._measures.measure import Family, Share
from acierto._measures.metric import Metric
from acierto._tally.amounts import row_weight
from acierto._types import Floats

_MOST_MATRIX_CELLS = 16_000_000  # over all clusters, for a formula of the whole matrix


@dataclass(frozen=True)
class ClusterJackknife:
    confusion: Confusion
    positive_index: int
    sampling: Sampling

    @property
    def parts(self) -> ClusterParts:
        assert self.confusion.parts is not None
        return self.confusion.parts

    @cached_property
    def clusters(self) -> Clusters:
        return Clusters(self.parts.group, self.confusion.groups, self.parts.repeats)

    @cached_property
    def holding_each_class(self) -> Floats:
        """For each group and class, the clusters that have a row of it."""
        return self.clusters.summed(self.parts.counts.support > 0)

    @cached_property
    def fewest_of_a_class(self) -> Floats:
        """In each group, the clusters that hold its rarest class."""
        held = self.holding_each_class
        return np.asarray(np.where(held > 0, held, np.inf).min(axis=1))

    def is_too_large(self, metric: Metric) -> bool:
        cells = self.parts.counts.tp.size * self.confusion.classes
        return metric.measure.family is Family.MATRIX and cells > _MOST_MATRIX_CELLS

    def of_share(self, whole: Share, own: Share) -> Summed:
        """A proportion with each cluster as a cell. `own` is each cluster's part of it."""
        return Summed(lambda sums: ratio(*sums), np.array(whole), np.array(own), self.parts.group)

    def rows_worth(self, whole: Share, own: Share, rows: Floats, caution: Floats) -> Floats:
        """The independent rows that a proportion is worth, which is at most `rows`.

        `caution` scales that down, but never below the clusters, each of which is worth a row.
        """
        clusters = self.clusters
        figure = self.of_share(whole, own)
        held = clusters.summed(own.whole > 0)
        variance = clusters.summed(np.square(figure.changes_without_cells()))
        variance = np.where(held > 1, variance * (1 - 1 / np.maximum(held, 1)), np.inf)
        effective = kish(whole.whole, clusters.summed(np.square(own.whole)))
        worth = rows_worth(figure.value, variance, effective, rows)
        return np.maximum(worth * caution, np.minimum(effective, rows * caution))

    def changes(self, metric: Metric) -> Floats:
        """For each cluster, how the metric moves without it."""
        return self._figure(metric).changes_without_cells() * self._scale(metric)[self.parts.group]

    def widened(self, metric: Metric, alone: Limits) -> Limits:
        value = self._figure(metric).value * self._scale(metric)
        changes = self.changes(metric)
        # Averages over classes are biased, and the sum of the changes tells how much.
        bias = self.clusters.summed(changes) * (metric.average in ("macro", "weighted"))
        variances = self.clusters.variance(changes) + UNSEEN * self.unseen(metric)
        if self.confusion.classes == 2:  # a lone cluster cannot show how its class varies
            variances[:, self.fewest_of_a_class < 2] = np.nan
        centres = np.array([value, value - bias])
        limits = self.clusters.widened(alone, metric.measure, centres, variances, self.sampling.z)
        low, high = np.where(np.isnan(variances[0]), np.nan, limits[:2])
        return Limits(low, high, limits.method)

    def unseen(self, metric: Metric) -> Floats:
        """The squared change from one more cluster of each class: wholly wrong, or wholly right."""
        counts, own = self.confusion.counts, self.parts.counts.support
        if metric.measure.family is Family.MATRIX:
            sizes = self.clusters.summed(np.square(own.sum(axis=-1)))
            clusters = kish(counts.support.sum(axis=-1), sizes)
            return np.array([np.square(metric.measure.width / (clusters + 1))] * 2)
        figure = ClassSums(metric, self.positive_index, each_class(self.confusion))
        size = row_weight(self.clusters.summed(np.square(own)), counts.support)
        others = size[:, ::-1] if self.confusion.classes == 2 else size

        def squared_change(name: str, added: Floats) -> Floats:
            after = figure.with_one_class(counts._replace(**{name: getattr(counts, name) + added}))
            change = np.nan_to_num(after - figure.value[:, None], posinf=0, neginf=0)
            return figure.summed(np.square(change) * (counts.support + counts.fp > 0))

        worse = squared_change("fn", size) + squared_change("fp", others)
        better = squared_change("tp", size) + squared_change("tn", others)
        return np.asarray(np.array([worse, better]) * np.square(self._scale(metric)))

    def _scale(self, metric: Metric) -> Floats:
        """For each group, what brings money back from a total of one."""
        total = self.confusion.counts.total[:, 0]
        return total if metric.measure.is_money else np.ones_like(total)

    def _figure(self, metric: Metric) -> Summed:
        """The metric on a total of one, with each cluster as a cell."""
        confusion, cells, classes = self.confusion, self.parts.cells, self.confusion.classes

        def of_counts(sums: Floats) -> Floats:
            counts = self._on_a_total_of_one(Counts(*sums.reshape(4, classes, -1).swapaxes(1, 2)))
            if metric.measure.family is Family.MATRIX:
                return value_of(metric, counts.of(1))
            return metric(counts, self.positive_index)

        def of_matrix(sums: Floats) -> Floats:
            return metric.measure(Matrix.from_square(sums.T.reshape(-1, classes, classes)))

        # With two classes, the counts are the whole matrix.
        if metric.measure.family is not Family.MATRIX or classes == 2:
            return Summed(of_counts, *self._flat_counts, self.parts.group)
        assert cells is not None
        whole, own = (
            one.dense(one.amounts.mass).reshape(one.groups, -1).T for one in (confusion, cells)
        )
        return Summed(of_matrix, whole, own, self.parts.group)

    @cached_property
    def _flat_counts(self) -> tuple[Floats, Floats]:
        whole, own = (
            np.concatenate([count.T for count in counts])
            for counts in (self.confusion.counts, self.parts.counts)
        )
        return whole, own

    def _on_a_total_of_one(self, counts: Counts) -> Counts:
        if not self.sampling.fixed_classes:
            return counts.map(lambda count: ratio(count, counts.total[:, :1]))
        whole = self.confusion.counts  # of a single group, since only paired tests come here
        own = ratio(whole.support / whole.total, np.where(counts.support, counts.support, np.nan))
        other = own[:, ::-1]
        return Counts(counts.tp * own, counts.fp * other, counts.fn * own, counts.tn * other)
