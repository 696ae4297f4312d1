"""The design of rows that come in clusters, such as the visits of a patient."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from acierto._analysis.model.confusion import Confusion
from acierto._analysis.model.scores import ClassScores, Scores
from acierto._analysis.records import Estimate, Estimates, Limits, reason_at
from acierto._analysis.uncertainty.design import Design
from acierto._analysis.uncertainty.heavy_negatives import unseen_weight
from acierto._analysis.uncertainty.influence import (
    ClusterSizes,
    ScoredRows,
    influences_on,
    mean_influences,
)
from acierto._analysis.uncertainty.intervals.areas import heavy_negative_limits
from acierto._analysis.uncertainty.intervals.clustered_labels import ClusterJackknife
from acierto._analysis.uncertainty.intervals.clustered_scores import clustered_estimate
from acierto._analysis.uncertainty.intervals.fixed_classes import Rate
from acierto._analysis.uncertainty.intervals.row_sums import RowSums
from acierto._analysis.uncertainty.intervals.wilson import effective_rows, linearised_rows
from acierto._analysis.uncertainty.labels import CLASS_RATES, LabelEstimator
from acierto._analysis.uncertainty.paired.dirichlet import from_draws
from acierto._analysis.uncertainty.paired.evidence import Evidence, normal, weaker
from acierto._analysis.uncertainty.paired.joint import Joint
from acierto._analysis.uncertainty.paired.labels import PairedLabels
from acierto._analysis.uncertainty.paired.row_sums import PairedSums
from acierto._analysis.uncertainty.paired.scores import PAIRED_TESTS, PairedScores
from acierto._analysis.uncertainty.redrawn_curves import METHOD, redrawn
from acierto._analysis.uncertainty.sliced_clusters import SlicedClusters
from acierto._analysis.uncertainty.student import as_student
from acierto._measures.counts import ratio
from acierto._measures.measure import Family, Measure, Share
from acierto._measures.metric import Metric
from acierto._measures.operating_point import BestAt
from acierto._tally.amounts import Amounts
from acierto._tally.ranking import Ranking
from acierto._types import Floats, Ints

_UNSEEN_RIGHT = 0.1  # clusters that only one model gets right, which the sample may have missed
_UNSEEN_RANKED = 0.05  # likewise, of clusters that only one model ranks well
MANY_PARTS = 5000  # of clusters, from which it pays to take the equal ones together
_FEWEST_REDRAWN = 5  # clusters of each class


@dataclass(frozen=True)
class Clustered(Design):
    """The values are those of independent rows, and the limits rest on how the clusters differ."""

    def labels(self, confusion: Confusion, positive_index: int) -> LabelEstimator:
        if confusion.parts is None:  # a table of no rows
            return super().labels(confusion, positive_index)
        return _Labels(confusion, positive_index, self)

    def row_sums(self, sums: RowSums) -> Estimates:
        return sums.within(sums.widened_for_clusters(sums.limits(self.z), self.z))

    def paired_labels(self, joint: Joint, positive_index: int | None) -> PairedLabels:
        return _PairedLabels(joint, positive_index, self)

    def paired_sums(self, reference: RowSums, rival: RowSums) -> PairedSums:
        return _PairedSums(reference, rival)

    def paired_scores(self, reference: ScoredRows, rival: ScoredRows) -> PairedScores:
        return _PairedScores(reference, rival, self)

    def slices(
        self, scores: Scores | None, group_of_cell: Ints, groups: int
    ) -> SlicedClusters | None:
        return SlicedClusters.of(scores, group_of_cell, groups, is_reweighted=self.is_reweighted)

    def _area(
        self, measure: Measure, ranking: Ranking, value: float, scores: Scores | None
    ) -> Estimate:
        is_main = scores is not None and ranking is scores.main_ranking
        rows = scores.scored_rows if scores and is_main else ScoredRows.of(ranking)
        found = self._fit(measure, value, rows, influences_on(measure, rows))
        if measure.statistic == "mean_precision" and not found.reason and unseen_weight(ranking):
            return _spanning(found, *heavy_negative_limits(ranking, value, self.z))
        return found

    def _best_cut(self, rule: BestAt, rows: ScoredRows, value: float) -> Estimate:
        if not (growth := _growth(rows, self.z)):
            return Estimate(value, reason="few_clusters")
        draws = _spread_out(redrawn(rule, [rows], self, rows.clusters)[0], growth).clip(0, 1)
        limits = np.quantile(draws, [self.tail, 1 - self.tail]).tolist()
        return _spanning(super()._best_cut(rule, rows, value), *limits)

    def _area_of_pairs(self, scores: ClassScores) -> Estimate:
        return self._mean_roc_auc(scores.pairs)

    def _mean(self, measure: Measure, scores: Scores) -> Estimate:
        """Clusters can only widen the limits that independent rows would have."""
        alone = super()._mean(measure, scores)
        if alone.reason:
            return alone
        if isinstance(scores, ClassScores):
            (forecasts, amounts), clusters = scores.batch, scores.clusters
            assert clusters is not None
            mass = (amounts or Amounts.ones(len(clusters))).mass
            spread = ClusterSizes(clusters, [mass]).spread(
                mean_influences(measure(forecasts), mass)
            )
            found = clustered_estimate(measure, alone.value, spread, self.z)
        else:
            rows = scores.scored_rows
            found = self._fit(measure, alone.value, rows, influences_on(measure, rows))
        return found if found.reason else _spanning(found, alone.low, alone.high)

    def _fit(
        self, measure: Measure, value: float, rows: ScoredRows, influences: Floats
    ) -> Estimate:
        spread = rows.cluster_spread(rows.centred(influences, self))
        return clustered_estimate(measure, value, spread, self.z)


def _spanning(found: Estimate, low: float, high: float) -> Estimate:
    return replace(found, low=min(found.low, low), high=max(found.high, high))


def _growth(rows: ScoredRows, z: float) -> float | None:
    """How much a bootstrap of these clusters understates the spread; None if they are too few."""
    count = rows.cluster_spread(np.zeros(len(rows.scores))).fewest
    if count < _FEWEST_REDRAWN:
        return None
    return float(as_student(z, count - 1)) / z * math.sqrt((count + 1) / (count - 1))


def _spread_out(draws: Floats, growth: float) -> Floats:
    middle = float(np.median(draws))
    return middle + (draws - middle) * growth


class _Labels(LabelEstimator):
    def rate(self, metric: Metric, share: Share | None = None) -> Rate:
        share, jackknife = share or self._proportion(metric, self.confusion.counts), self._jackknife
        alone = super().rate(metric, share)
        own = self._proportion(metric, jackknife.parts.counts)
        # Weights make the rows' worth more cautious than the variance asks. Clusters keep that.
        plain = linearised_rows(share, self._proportion(metric, self.confusion.squares))
        worth = jackknife.rows_worth(share, own, plain, np.fmin(ratio(alone.rows, plain), 1))
        return Rate(alone.share, worth, jackknife.clusters.deviate(self.sampling.z))

    def against_rest(self, metric: Metric) -> tuple[Floats, Floats]:
        """The rest is taken to lose as large a share of its rows to clustering as the whole."""
        shares, (_, rest) = super().against_rest(metric)
        confusion, pooled = self.confusion, replace(self, confusion=self.confusion.pooled())
        by_group = (self._proportion(metric, c) for c in (confusion.counts, confusion.squares))
        totals, squares = (Share(one.part.sum(), one.whole.sum()) for one in by_group)
        within, overall = (one.rate(metric).as_normal(self.sampling.z) for one in (self, pooled))
        return shares, np.array([within, rest * ratio(overall, effective_rows(totals, squares))])

    def _formula_limits(self, metric: Metric) -> Limits | str:
        if self._jackknife.is_too_large(metric):
            return "too_many_cells"
        alone = super()._formula_limits(metric)
        return alone if isinstance(alone, str) else self._jackknife.widened(metric, alone)

    def _reasons_for_no_limits(self, limits: Limits) -> dict[int, str]:
        return reason_at(np.isnan(limits.low), "few_clusters")

    def _examples_of_each_class(self) -> Floats:
        return self._jackknife.holding_each_class

    def _correlation_of_rates(self) -> Floats:
        jackknife, summed = self._jackknife, self._jackknife.clusters.summed
        first, second = (
            jackknife.of_share(
                self._proportion(rate, self.confusion.counts),
                self._proportion(rate, jackknife.parts.counts),
            ).changes_without_cells()
            for rate in CLASS_RATES
        )
        spread = np.sqrt(summed(first * first) * summed(second * second))
        # Few clusters can seem to cancel each other's errors, which is not relied on.
        return np.nan_to_num(ratio(summed(first * second), spread)).clip(0, 1)

    @cached_property
    def _jackknife(self) -> ClusterJackknife:
        confusion, parts = self.confusion, self.confusion.parts
        is_plain = confusion.classes == 2 and not confusion.is_weighted
        if is_plain and parts and len(parts.group) > MANY_PARTS:
            confusion = replace(confusion, parts=parts.distinct)
        return ClusterJackknife(confusion, self.positive_index, self.sampling)


class _PairedLabels(PairedLabels):
    def evidence(self, metric: Metric, difference: float) -> Evidence | str:
        alone = super().evidence(metric, difference)
        if isinstance(alone, str):
            return alone
        reference, rival = self._jackknives
        if reference.is_too_large(metric):
            return "too_many_cells"
        is_of_classes = self.sampling.fixed_classes or (
            self.joint.classes == 2 and not self._counts_hits(metric)
        )
        clusters = reference.fewest_of_a_class if is_of_classes else reference.clusters.count
        if clusters[0] < 2:
            return "few_clusters"
        variance = reference.clusters.variance(rival.changes(metric) - reference.changes(metric))
        unseen = max(one.unseen(metric).max() for one in self._jackknives)
        error = math.sqrt(variance[0] + _UNSEEN_RIGHT * unseen)
        return weaker(normal("jackknife", difference, error, clusters[0] - 1), alone)

    @cached_property
    def _jackknives(self) -> list[ClusterJackknife]:
        positive, confusions = self.positive_index or 0, self.joint.clustered or ()
        return [ClusterJackknife(one, positive, self.sampling) for one in confusions]


class _PairedSums(PairedSums):
    def evidence(self, difference: float) -> Evidence | str:
        alone, models = super().evidence(difference), (self.reference, self.rival)
        (clusters, old, size), (_, new, _) = (one.without_each_cluster() for one in models)
        if isinstance(alone, str) or clusters.count[0] < 2:
            return "few_clusters"
        unseen = max(one.swing(size) for one in models)
        error = math.sqrt(clusters.variance(new - old)[0] + _UNSEEN_RIGHT * unseen**2)
        return weaker(normal("jackknife", difference, error, clusters.count[0] - 1), alone)


class _PairedScores(PairedScores):
    def _of_best_cuts(self, rule: BestAt, difference: float) -> Evidence | str:
        alone, models = super()._of_best_cuts(rule, difference), (self.reference, self.rival)
        if isinstance(alone, str) or not (growth := _growth(self.rival, self.sampling.z)):
            return "few_clusters"
        old, new = redrawn(rule, models, self.sampling, self.rival.clusters)
        return weaker(from_draws(METHOD, _spread_out(new - old, growth), difference), alone)

    def test(
        self, measure: Measure, difference: float, moves: Floats, unseen: float = 0.0
    ) -> Evidence | str:
        alone = super().test(measure, difference, moves, unseen)
        test, spread = PAIRED_TESTS[measure.statistic], self.rival.cluster_spread(moves)
        if isinstance(alone, str):
            return alone
        if spread.fewest < test.fewest:
            return "few_clusters"
        if measure.family is Family.CURVE:  # near 1, the clusters seen hardly vary
            unseen += _UNSEEN_RANKED / (spread.fewest + 1) ** 3
        # A few clusters make most of the variance, so allow for one more like the largest.
        error = math.sqrt(spread.variance + spread.largest + unseen)
        return weaker(normal(test.name, difference, error, spread.fewest - 1), alone)
