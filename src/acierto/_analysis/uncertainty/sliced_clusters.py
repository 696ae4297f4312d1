"""The usual score metrics of all slices at once, for rows that come in clusters."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from acierto._analysis.records import Estimates, Limits, reason_at
from acierto._analysis.uncertainty.clusters import Clusters
from acierto._analysis.uncertainty.influence import ClusterSizes
from acierto._analysis.uncertainty.intervals.clustered_scores import clustered_limits
from acierto._analysis.uncertainty.sliced_scores import SlicedScores
from acierto._measures.measure import Measure
from acierto._tally.counting import combine
from acierto._types import Floats


class SlicedClusters(SlicedScores):
    def _roc_auc(self, measure: Measure, z: float) -> Estimates:
        auc, components = self._areas()
        influences = components / self.rows.of_own_class(*self.rows.totals)
        return _explained(self._of_curve(auc, self._limits(measure, auc, influences, z)))

    def _average_precision(self, measure: Measure, z: float) -> Estimates | None:
        rows = self.rows
        if self._unseen_weight[rows.totals[0] > 0].any():  # a whole cluster then goes unseen
            return None
        value, (influences, _) = (
            np.minimum(rows.average_precision(), 1),
            rows.precision_influences(),
        )
        return _explained(self._of_curve(value, self._limits(measure, value, influences, z)))

    def _mean_loss(self, measure: Measure, losses: Floats, z: float) -> Estimates:
        """Clusters can only widen the limits that independent rows would have."""
        rows, alone = self.rows, super()._mean_loss(measure, losses, z)
        influences = (losses - rows.of_entries(alone.value)) / rows.of_entries(np.add(*rows.totals))
        low, high, method = self._limits(measure, alone.value, influences, z)
        spanning = Limits(np.minimum(low, alone.low), np.maximum(high, alone.high), method)
        return _explained(Estimates.within(alone.value, spanning, alone.reasons))

    def _limits(self, measure: Measure, value: Floats, influences: Floats, z: float) -> Limits:
        spread = self._cluster_sizes.spreads(influences)
        variance = np.maximum(spread.variance, self.rows.variance(influences))
        return clustered_limits(measure, value, spread._replace(variance=variance), z)

    @cached_property
    def _cluster_sizes(self) -> ClusterSizes:
        """A cluster that spans several slices has a part in each."""
        rows, groups = self.rows, len(self.rows.sizes)
        assert rows.clusters is not None
        group = rows.of_entries(np.arange(groups))
        parts, examples = combine([group, rows.clusters], [groups, int(rows.clusters.max()) + 1])
        return ClusterSizes(parts, rows.class_masses, Clusters(group[examples], groups))


def _explained(found: Estimates) -> Estimates:
    return replace(
        found, reasons=reason_at(np.isnan(found.low), "few_clusters") | {**found.reasons}
    )
