"""Two models' scores for each of many classes, on the same rows."""

from dataclasses import dataclass, replace

import numpy as np

from acierto._analysis.model.scores import ClassScores
from acierto._analysis.uncertainty.design import Design
from acierto._analysis.uncertainty.influence import ScoredRows, mean_influences
from acierto._analysis.uncertainty.paired.evidence import Evidence
from acierto._analysis.uncertainty.paired.scores import PairedScores
from acierto._measures.measure import Family, Measure
from acierto._measures.metric import Metric
from acierto._tally.amounts import Amounts
from acierto._types import Floats, Ints, Mask

# A row that only one model ranks at random, which the sample may have missed, loses half its pairs.
_UNSEEN_LOSS = 0.5


@dataclass(frozen=True)
class PairedClassScores:
    """The tests of two classes, given the rows' influences on a figure of all the classes."""

    reference: ClassScores
    rival: ClassScores
    design: Design

    def evidence(self, metric: Metric, difference: float) -> Evidence | str:
        """The test, or the reason that there is none."""
        truth = self.reference.batch[0].truth
        assert truth is not None
        mass = np.bincount(truth, self._amounts.mass)
        if metric.measure.family is Family.ROWS:
            return self._of_mean(metric.measure, difference, truth, mass.cumsum() / mass.sum())
        present = np.flatnonzero(mass)
        moves = np.zeros(np.count_nonzero(self._weighing))
        for place in present.tolist():
            moves += self._paired(place, truth == place).moves(metric.measure) / len(present)
        rarest = int(present[mass[present].argmin()])  # it decides if there are rows enough
        is_rarest = truth == rarest
        one_row = self._amounts.squared_mass[is_rarest].sum() / mass[rarest] ** 2 / len(present)
        unseen = float(_UNSEEN_LOSS * one_row) ** 2
        return self._paired(rarest, is_rarest).test(metric.measure, difference, moves, unseen)

    def _of_mean(
        self, measure: Measure, difference: float, truth: Ints, shares_up_to: Floats
    ) -> Evidence | str:
        """A mean needs no rows of any one class, so two halves of the classes count as two."""
        old, new = (measure(one.batch[0])[self._weighing] for one in (self.reference, self.rival))
        moves = mean_influences(new - old, self._amounts.mass[self._weighing])
        halves = self._paired(0, truth <= np.abs(shares_up_to - 0.5).argmin())
        return halves.test(replace(measure, statistic="mean_loss"), difference, moves)

    def _paired(self, place: int, is_positive: Mask) -> PairedScores:
        kept, clusters = self._weighing, self.reference.clusters

        def rows(model: ClassScores) -> ScoredRows:
            scores = model.batch[0].scores
            assert scores is not None
            own = None if clusters is None else clusters[kept]
            return ScoredRows(scores[kept, place], is_positive[kept], self._amounts[kept], own)

        return self.design.paired_scores(rows(self.reference), rows(self.rival))

    @property
    def _amounts(self) -> Amounts:
        return self.reference.table.entry_amounts

    @property
    def _weighing(self) -> Mask:
        return self._amounts.mass > 0
