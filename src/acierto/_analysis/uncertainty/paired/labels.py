"""Two models' predictions for the same rows: the test that suits each label metric."""

import math
from dataclasses import dataclass
from functools import cached_property

from acierto._analysis.records import Sampling
from acierto._analysis.uncertainty.intervals.clustered_labels import ClusterJackknife
from acierto._analysis.uncertainty.paired.dirichlet import PairedDraws
from acierto._analysis.uncertainty.paired.evidence import Evidence, normal, weaker
from acierto._analysis.uncertainty.paired.jackknife import PairedJackknife
from acierto._analysis.uncertainty.paired.joint import Joint
from acierto._analysis.uncertainty.paired.mcnemar import mcnemar
from acierto._measures.metric import Metric

_UNSEEN = 0.1  # clusters that only one model gets right, which the sample may have missed


@dataclass(frozen=True)
class PairedLabels:
    joint: Joint
    positive_index: int | None  # None unless there are two classes
    sampling: Sampling

    def evidence(self, metric: Metric, difference: float) -> Evidence | str:
        """The test, or the reason that there is none."""
        alone = self._of_independent_rows(metric, difference)
        if isinstance(alone, str) or not self._jackknives:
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
        error = math.sqrt(variance[0] + _UNSEEN * unseen)
        return weaker(normal("jackknife", difference, error, clusters[0] - 1), alone)

    @cached_property
    def _jackknives(self) -> list[ClusterJackknife]:
        return [
            ClusterJackknife(one, one.parts, self.positive_index or 0, self.sampling)
            for one in self.joint.clustered or ()
            if one.parts
        ]

    def _counts_hits(self, metric: Metric) -> bool:
        return metric.measure.counts_hits or metric.averages_to_accuracy(self.joint)

    def _of_independent_rows(self, metric: Metric, difference: float) -> Evidence | str:
        joint = self.joint
        if self._counts_hits(metric) and joint.weighs_rows_alike:
            losses, wins = joint.sole_hits
            if metric.measure.better == "lower":
                losses, wins = wins, losses
            return mcnemar(wins, losses, int(joint.amounts.rows.sum()))
        return self._method.evidence(metric, difference)

    @cached_property
    def _method(self) -> PairedDraws | PairedJackknife:
        if self.positive_index is None:
            return PairedJackknife(self.joint)
        return PairedDraws(self.joint, self.positive_index, self.sampling)
