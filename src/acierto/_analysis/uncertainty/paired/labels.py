"""Two models' predictions for the same rows: the test that suits each label metric."""

from dataclasses import dataclass
from functools import cached_property

from acierto._analysis.records import Sampling
from acierto._analysis.uncertainty.paired.dirichlet import PairedDraws
from acierto._analysis.uncertainty.paired.evidence import Evidence
from acierto._analysis.uncertainty.paired.jackknife import PairedJackknife
from acierto._analysis.uncertainty.paired.joint import Joint
from acierto._analysis.uncertainty.paired.mcnemar import mcnemar
from acierto._measures.metric import Metric


@dataclass(frozen=True)
class PairedLabels:
    """The tests for independent rows. `Design.paired_labels` makes one."""

    joint: Joint
    positive_index: int | None  # None unless there are two classes
    sampling: Sampling

    def evidence(self, metric: Metric, difference: float) -> Evidence | str:
        """The test, or the reason that there is none."""
        joint = self.joint
        if self._counts_hits(metric) and joint.weighs_rows_alike:
            losses, wins = joint.sole_hits
            if metric.measure.better == "lower":
                losses, wins = wins, losses
            return mcnemar(wins, losses, int(joint.amounts.rows.sum()))
        return self._method.evidence(metric, difference)

    def _counts_hits(self, metric: Metric) -> bool:
        return metric.measure.counts_hits or metric.averages_to_accuracy(self.joint)

    @cached_property
    def _method(self) -> PairedDraws | PairedJackknife:
        if self.positive_index is None:
            return PairedJackknife(self.joint)
        return PairedDraws(self.joint, self.positive_index, self.sampling)
