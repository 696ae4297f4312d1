"""The profit of a model's predictions, where prices differ from row to row."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from acierto._analysis.records import Estimate, Estimates, Sampling
from acierto._analysis.uncertainty.influence import ScoredRows
from acierto._analysis.uncertainty.intervals.skewed_total import skewed_total
from acierto._measures.metric import Metric
from acierto._policy.prediction_rule import PredictionRule
from acierto._policy.prices import RowPrices, with_fixed
from acierto._tally.amounts import places_by
from acierto._tally.scores import ScoreTable
from acierto._tally.task import Task
from acierto._types import Array, Floats, Ints, Mask


@dataclass(frozen=True)
class RowProfit:
    """Each entry of the scores, with its outcome, its prediction and its prices."""

    table: ScoreTable
    is_positive: Mask
    is_flagged: Mask
    prices: RowPrices

    @classmethod
    def of(cls, task: Task, rule: PredictionRule, profit: Metric) -> Self:
        table, positive = task.scores, task.positive_index
        assert table is not None
        given = table.spread(task.predicted[0]) if task.predicted else None
        predicted = rule.predict(table.values.reshape(len(table.values), -1), given)
        own = {role.value: amounts for role, amounts in table.prices.items()}
        assert profit.measure.recipe is not None
        (fixed,) = profit.measure.recipe[1]
        prices = with_fixed(own, fixed, len(predicted))
        return cls(table, table.spread(task.truth) == positive, predicted == positive, prices)

    def if_flagging(self, share: float) -> float:
        """The profit of flagging this share of the rows at random."""
        return float(self.table.entry_amounts.mass @ self._earned(share))

    def estimates(self, sampling: Sampling, group_of_cell: Ints | None, groups: int) -> Estimates:
        """For each group of cells, or for all the rows as one."""
        amounts, clusters = self.table.entry_amounts, self.table.cluster_of_entry
        earned, stakes = self._earned(self.is_flagged), self.is_flagged * self.prices.stake

        def estimate(at: Ints) -> Estimate:
            if not len(at := at[amounts.mass[at] > 0]):
                return Estimate(np.nan, reason="no_rows")
            own = None if clusters is None else clusters[at]
            rows = ScoredRows(earned[at], self.is_positive[at], amounts[at], own)
            return skewed_total(earned[at], rows, stakes[at], sampling)

        if group_of_cell is None:
            return Estimates.stacked([estimate(np.arange(len(earned)))])
        places = places_by(self.table.spread(group_of_cell), groups)
        return Estimates.stacked(list(map(estimate, places)))

    def _earned(self, flagged: Array | float) -> Floats:
        added = self.prices.expected_profit(self.is_positive.astype(np.float64))
        return np.asarray(flagged * added - self.prices.miss_cost * self.is_positive)
