"""How far a score is from having produced the predictions beside it."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from acierto._analysis.model.scores import score_range
from acierto._tally.ranking import Ranking, Steps
from acierto._tally.scores import ScoreTable
from acierto._types import Floats, Mask

# A model with a threshold for each group, or with probabilities fitted apart, stays below this.
_HONESTLY_BACKWARDS = 0.2
_STANDARD_ERRORS = 2


@dataclass(frozen=True)
class Agreement:
    """The scores of the flagged cells against those of the unflagged. Both must hold rows."""

    table: ScoreTable
    flagged: Mask
    unflagged: Mask

    @cached_property
    def flagged_range(self) -> tuple[float, float]:
        return score_range(self.table, self.flagged)

    @cached_property
    def unflagged_range(self) -> tuple[float, float]:
        return score_range(self.table, self.unflagged)

    @property
    def is_ordered(self) -> bool:
        """No flagged row scores below an unflagged one. Rounding and bins may tie them."""
        return self.flagged_range[0] >= self.unflagged_range[1]

    @property
    def is_cut(self) -> bool:
        """Some threshold gives exactly these predictions."""
        return self.flagged_range[0] > self.unflagged_range[1]

    @property
    def is_reverse_cut(self) -> bool:
        return self.flagged_range[1] < self.unflagged_range[0]

    @cached_property
    def ranking(self) -> Ranking:
        """Weights play no part: a model gives each row its answer whatever the row weighs."""
        sides = (self.table.run(np.flatnonzero(side)) for side in (self.flagged, self.unflagged))
        return Ranking(*(side.unweighted() for side in sides))

    @property
    def rows(self) -> tuple[int, int]:
        return self.ranking.positives.rows, self.ranking.negatives.rows

    @cached_property
    def backwards(self) -> float:
        """Of the untied pairs of a flagged and an unflagged row, the share in the wrong order."""
        if self.is_ordered:
            return 0.0
        wrong, right = self._untied_pairs
        return wrong / (wrong + right)

    @cached_property
    def unexplained(self) -> float:
        """The rows that the best threshold gets wrong, as a share of the smaller side."""
        flagged = self.ranking.positives.total
        fewest = self.ranking.map_steps(lambda steps: (flagged - steps.tp + steps.fp).min())
        return float(np.min(fewest)) / min(self.rows)

    @property
    def lead(self) -> float:
        """By how many standard errors the flagged rows outscore the others. Ties favour neither."""
        wrong, right = self._untied_pairs
        return (right - wrong) / (2 * math.prod(self.rows)) / self._standard_error

    @property
    def disagrees(self) -> bool:
        """Whether more pairs are backwards than an honest model and chance account for."""
        excess = self.backwards - _HONESTLY_BACKWARDS
        return excess > 0 and excess > _STANDARD_ERRORS * self._standard_error

    @cached_property
    def _untied_pairs(self) -> list[float]:
        return [float(pairs) for pairs in self.ranking.sum_steps(_pairs_by_order)]

    @property
    def _standard_error(self) -> float:
        """Of the share of pairs in order, were the score unrelated to the sides (Mann-Whitney)."""
        return math.sqrt((sum(self.rows) + 1) / (12 * math.prod(self.rows)))


def _pairs_by_order(steps: Steps) -> Floats:
    """The pairs in which the unflagged row scores higher, and those in which the flagged does."""
    return np.array([np.diff(steps.tp) @ steps.fp[:-1], np.diff(steps.fp) @ steps.tp[:-1]])
