"""The sampling design: the one way from a metric to its limits, or to a paired test."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from acierto._analysis.model.calibration import reliability
from acierto._analysis.model.confusion import Confusion
from acierto._analysis.model.scores import ClassScores, LabelScores, Scores
from acierto._analysis.model.thresholds import confusion_at
from acierto._analysis.records import Estimate, Estimates, Limits, Sampling
from acierto._analysis.uncertainty.class_pairs import mean_pair_area
from acierto._analysis.uncertainty.heavy_negatives import has_too_few_negatives
from acierto._analysis.uncertainty.influence import ScoredRows
from acierto._analysis.uncertainty.intervals.areas import AREA_LIMITS
from acierto._analysis.uncertainty.intervals.means import estimate_mean
from acierto._analysis.uncertainty.intervals.recalibration import estimate_fit, sandwich
from acierto._analysis.uncertainty.intervals.row_sums import RowSums
from acierto._analysis.uncertainty.intervals.separation import estimate_ks
from acierto._analysis.uncertainty.labels import LabelEstimator
from acierto._measures.measure import Family, Measure
from acierto._measures.metric import Metric, mean
from acierto._measures.operating_point import BestAt, rule_of
from acierto._measures.scores import roc_auc, widest_gap
from acierto._tally.amounts import Amounts
from acierto._tally.ranking import Ranking, Run
from acierto._tally.scores import sorted_run
from acierto._types import Floats, Ints

if TYPE_CHECKING:
    from acierto._analysis.uncertainty.paired.joint import Joint
    from acierto._analysis.uncertainty.paired.labels import PairedLabels
    from acierto._analysis.uncertainty.paired.row_sums import PairedSums
    from acierto._analysis.uncertainty.paired.scores import PairedScores
    from acierto._analysis.uncertainty.sliced_scores import SlicedScores

_TOO_HIGH = Estimate(math.nan, reason="few_top_negatives")


@dataclass(frozen=True)
class Design(Sampling):
    """How the rows were sampled. This class is for independent rows, with or without weights.

    Another design is a subclass with a line in `choose_design`. It overrides the methods from
    `labels` to `_fit`, giving a reason where it has no limits; `scores` and `curve` build on those.
    """

    is_reweighted: bool = False  # to a stated prevalence; true of a slice too, which has none

    def labels(self, confusion: Confusion, positive_index: int) -> LabelEstimator:
        return LabelEstimator(confusion, positive_index, self)

    def row_sums(self, sums: RowSums) -> Estimates:
        return sums.within(sums.limits(self.z))

    def paired_labels(self, joint: "Joint", positive_index: int | None) -> "PairedLabels":
        from acierto._analysis.uncertainty.paired.labels import PairedLabels

        return PairedLabels(joint, positive_index, self)

    def paired_sums(self, reference: RowSums, rival: RowSums) -> "PairedSums":
        from acierto._analysis.uncertainty.paired.row_sums import PairedSums

        return PairedSums(reference, rival)

    def paired_scores(self, reference: ScoredRows, rival: ScoredRows) -> "PairedScores":
        from acierto._analysis.uncertainty.paired.scores import PairedScores

        return PairedScores(reference, rival, self)

    def slices(
        self, scores: Scores | None, group_of_cell: Ints, groups: int
    ) -> "SlicedScores | None":
        """A quick way to the scores of all slices at once; None if the design has none."""
        from acierto._analysis.uncertainty.sliced_scores import SlicedScores

        return SlicedScores.of(scores, group_of_cell, groups, is_reweighted=self.is_reweighted)

    def _area(self, measure: Measure, ranking: Ranking, value: float, _: Scores | None) -> Estimate:
        return AREA_LIMITS[measure.statistic](ranking, value, self.z).around(value)

    def _best_cut(self, rule: BestAt, rows: ScoredRows, value: float) -> Estimate:
        from acierto._analysis.uncertainty.redrawn_curves import METHOD, redrawn

        low, high = np.quantile(redrawn(rule, [rows], self), [self.tail, 1 - self.tail])
        return Limits(low, high, METHOD).around(value)

    def _area_of_pairs(self, scores: ClassScores) -> Estimate:
        return mean_pair_area(scores.batch, self)

    def _mean(self, measure: Measure, scores: Scores) -> Estimate:
        return estimate_mean(measure, scores, self)

    def _fit(self, _: Measure, value: float, rows: ScoredRows, influences: Floats) -> Estimate:
        return sandwich(value, rows, influences, self)

    def scores(self, metric: Metric, scores: Scores, positive_index: int) -> Estimate:
        """Any metric that needs scores."""
        measure = metric.measure
        if measure.needs_probabilities and not scores.are_probabilities:
            return Estimate(math.nan, reason="not_probabilities")
        match measure.family:
            case Family.RELIABILITY:
                value = float(measure(reliability(scores.main_ranking)))
                reason = "no_rows" if math.isnan(value) else "no_valid_interval"
                return Estimate(value, reason=reason)
            case Family.FIT:
                # The labels of one row err together, and the tally does not keep how.
                limits = None if isinstance(scores, LabelScores) else self._fit
                return estimate_fit(measure, scores.main_ranking, limits)
            case Family.ROWS:
                return self._mean(measure, scores)
            case Family.PAIRS if isinstance(scores, ClassScores):
                return self._area_of_pairs(scores)
            case Family.PAIRS:
                return self._mean_roc_auc(scores.rankings)
        return self._of_curves(metric, scores, positive_index)

    def curve(self, measure: Measure, ranking: Ranking, scores: Scores | None = None) -> Estimate:
        """A metric of one class against the rest. `scores` lets the metrics share their work."""
        value = float(measure(ranking)) if ranking.size else math.nan
        if math.isnan(value):
            reason = "no_negatives" if ranking.positives.total else "no_positives"
            return Estimate(value, reason=reason)
        if measure.statistic == "widest_gap":
            gap, threshold = widest_gap(ranking)
            return estimate_ks(gap, self.labels(confusion_at(ranking, np.array([threshold])), 1))
        if (rule := rule_of(measure)) and not rule.allows_no_error:
            return self._best_cut(rule, ScoredRows.of(ranking), value)
        is_restated = self.is_reweighted and measure.statistic == "mean_precision"
        if is_restated and has_too_few_negatives(ranking):
            return _TOO_HIGH
        if measure.statistic not in AREA_LIMITS:
            return Estimate(value, reason="no_valid_interval")
        return self._area(measure, ranking, min(value, 1.0), scores)  # weights can round past 1

    def _of_curves(self, metric: Metric, scores: Scores, positive_index: int) -> Estimate:
        measure = metric.measure
        if metric.average is None:
            return self.curve(measure, scores.ranking(positive_index), scores)
        if metric.average == "micro":
            each = [scores.ranking(at) for at in range(len(scores.rankings))]
            pooled = Design().curve(measure, Ranking(*map(_joined, *each)))  # for its value alone
            return Estimate(pooled.value, reason=pooled.reason or "no_valid_interval")
        support = np.array([ranking.positives.total for ranking in scores.rankings])
        of_classes = [self.curve(measure, ranking) for ranking in scores.rankings]
        return _averaged(of_classes, support if metric.average == "weighted" else 1.0)

    def _mean_roc_auc(self, rankings: Sequence[Ranking]) -> Estimate:
        return _averaged([self.curve(roc_auc, ranking) for ranking in rankings], 1.0)


def _averaged(estimates: Sequence[Estimate], weights: Floats | float) -> Estimate:
    """Classes with no curve are left out. Averaged limits hold however the classes correlate."""
    if any(one is _TOO_HIGH for one in estimates):
        return _TOO_HIGH
    table = np.array([(one.value, one.low, one.high) for one in estimates]).reshape(-1, 3).T
    defined = ~np.isnan(table[0])
    if not defined.any():
        return Estimate(math.nan, reason="one_true_class")
    value, low, high = mean(table, defined * weights).tolist()
    if np.isnan(table[1, defined]).any():
        return Estimate(value, reason="no_valid_interval")
    return Estimate(value, low, high, "mean_of_limits")


def _joined(*runs: Run) -> Run:
    values = np.concatenate([run.values for run in runs])
    return sorted_run(values, Amounts.joined([run.entry_amounts for run in runs]))
