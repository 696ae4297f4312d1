"""Limits for any function of sums over rows, such as a multilabel micro average."""

from dataclasses import dataclass

import numpy as np

from acierto._analysis.records import Estimates, Limits, reason_at
from acierto._analysis.uncertainty.clusters import UNSEEN, Clusters
from acierto._analysis.uncertainty.intervals.spread import Spread, spread_limits
from acierto._analysis.uncertainty.leave_one_out import Summed
from acierto._measures.measure import Measure
from acierto._tally.amounts import Amounts, row_weight, sum_by
from acierto._tally.counting import combine
from acierto._types import Floats, Ints


@dataclass(frozen=True)
class RowSums:
    """A metric of rows that each hold several outcomes. The row is the unit that was sampled."""

    measure: Measure
    figure: Summed
    amounts: Amounts  # of each of the figure's cells
    cluster: Ints | None  # likewise
    extremes: Floats  # two columns: what a wholly wrong row and a wholly right one add to the sums

    def limits(self, z: float) -> Limits:
        """The jackknife's, each side widened for an extreme row that the sample missed."""
        figure, mass = self.figure, self.amounts.mass
        unit = row_weight(self.amounts.squared_mass, mass)
        bias, variance = figure.bias_and_variance(unit, mass / unit)
        unseen = self._squared_changes(row_weight(self.amounts.squared_mass.sum(), mass.sum()))
        if self.measure.better == "lower":
            unseen = unseen[::-1]
        below, above = (Spread(figure.value - bias, variance + 2 * one) for one in unseen)
        return spread_limits(below, above, self.measure.range, z)

    def widened_for_clusters(self, alone: Limits, z: float) -> Limits:
        clusters, changes, size = self.without_each_cluster()
        variances = clusters.variance(changes) + UNSEEN * self._squared_changes(size)
        return clusters.widened(alone, self.measure, self.figure.value[None], variances, z)

    def without_each_cluster(self) -> tuple[Clusters, Floats, Floats]:
        """The clusters, how the figure moves without each, and the mass of a typical one."""
        assert self.cluster is not None
        figure, groups, counted = self.figure, len(self.figure.value), self.amounts.mass > 0
        group, cluster = figure.group[counted], self.cluster[counted]
        mass = self.amounts.mass[counted]
        part, examples = combine((group, cluster), (groups, int(cluster.max(initial=0)) + 1))
        clusters = Clusters(group[examples], groups)
        own = sum_by(part, (figure.per_weight[:, counted] * mass).T, len(examples)).T
        changes = Summed(figure.of, figure.sums, own, clusters.group).changes_without_cells()
        sizes = sum_by(part, mass, len(examples))
        size = row_weight(clusters.summed(np.square(sizes)), clusters.summed(sizes))
        return clusters, changes, size

    def swing(self, weight: Floats | float) -> float:
        """How far the figure moves if one more row, of this weight, is right and not wrong."""
        return float(np.sqrt(self._squared_changes(weight)).sum())

    def within(self, limits: Limits) -> Estimates:
        value = self.figure.value
        why = reason_at(np.isnan(limits.low), "few_clusters")
        return Estimates.within(
            value, limits, why | reason_at(np.isnan(value), "empty_denominator")
        )

    def _squared_changes(self, weight: Floats | float) -> Floats:
        """How far each extreme row, with this weight, would move each group's figure."""
        after = self.figure.of(self.figure.sums[:, None] + self.extremes[..., None] * weight)
        return np.square(np.nan_to_num(after - self.figure.value))
