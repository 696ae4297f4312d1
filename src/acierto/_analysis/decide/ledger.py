"""Prices that differ from row to row: the order to flag rows in, and what each cut earns."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from acierto._analysis.records import Estimate, Sampling
from acierto._analysis.uncertainty.influence import ScoredRows
from acierto._analysis.uncertainty.intervals.skewed_total import skewed_total
from acierto._measures.counts import Counts
from acierto._measures.labels import Prices, profit
from acierto._measures.measure import Measure
from acierto._measures.metric import Metric
from acierto._policy.prices import RowPrices
from acierto._tally.ranking import Ranking
from acierto._types import Floats, Ints, Mask


@dataclass(frozen=True, eq=False)
class Earnings:
    """Profit as a formula of counts, for one ranking.

    The true and false positives of a cut fix which rows it flags, and so what they are worth.
    """

    flagged: Sequence[Floats]  # the running mass of the positives, and of the negatives
    earned: Sequence[Floats]  # what flagging that much of each adds
    start: float  # the profit of flagging nobody

    def __call__(self, counts: Counts) -> Floats:
        hits, alarms = map(np.interp, (counts.tp, counts.fp), self.flagged, self.earned)
        return np.asarray(self.start + hits + alarms)

    @property
    def metric(self) -> Metric:
        return Metric("profit", _as_measure(self))


def _as_measure(earnings: Earnings) -> Measure:
    return replace(profit(Prices()), formula=earnings, recipe=(_as_measure, (earnings,)))


def ranking_of(rows: ScoredRows, chosen: Mask | bool = True) -> tuple[Ranking, Ints]:
    """The ranking of entries in any order, and where each of its entries came from."""
    order = np.flatnonzero((rows.mass > 0) & chosen)
    order = order[rows.scores[order].argsort()]
    classes = (order[rows.is_positive[order]], order[~rows.is_positive[order]])

    return Ranking(*map(rows.run, classes)), np.concatenate(classes)


@dataclass(frozen=True, eq=False)
class Ledger:
    """A ranking with each entry's prices, in the order of `ScoredRows.of(ranking)`."""

    ranking: Ranking
    prices: RowPrices

    @classmethod
    def of(cls, rows: ScoredRows, prices: RowPrices) -> Self:
        ranking, order = ranking_of(rows)
        return cls(ranking, RowPrices(*(price[order] for price in prices)))

    def ranked_by(self, values: Floats) -> Self:
        return self.of(replace(self.rows, scores=values), self.prices)

    @cached_property
    def rows(self) -> ScoredRows:
        return ScoredRows.of(self.ranking)

    @cached_property
    def if_flagged(self) -> Floats:
        """What flagging each entry adds, for each unit of its mass."""
        return self.prices.expected_profit(self.rows.is_positive.astype(np.float64))

    @cached_property
    def if_left(self) -> Floats:
        return np.asarray(-self.prices.miss_cost * self.rows.is_positive)

    @cached_property
    def profit(self) -> Metric:
        mass, classes = self.rows.mass, (self.rows.is_positive, ~self.rows.is_positive)
        flagged, earned = (
            [np.append(0, values[of_class][::-1].cumsum()) for of_class in classes]
            for values in (mass, mass * self.if_flagged)
        )
        return Earnings(flagged, earned, float((mass * self.if_left).sum())).metric

    def earned_at(self, threshold: float) -> Floats:
        """What each entry earns at a cut, for each unit of its mass."""
        return np.asarray(self.if_left + (self.rows.scores >= threshold) * self.if_flagged)

    def estimate(self, threshold: float, sampling: Sampling) -> Estimate:
        """The profit of a cut, on average over samples of as many rows."""
        stakes = (self.rows.scores >= threshold) * self.prices.stake
        return skewed_total(self.earned_at(threshold), self.rows, stakes, sampling)

    def lead(self, threshold: float, other: float, sampling: Sampling) -> Estimate:
        """How much more one cut earns than another, on the same rows."""
        change = (self.rows.scores >= threshold) * 1.0 - (self.rows.scores >= other)
        stakes = np.abs(change) * self.prices.stake
        return skewed_total(change * self.if_flagged, self.rows, stakes, sampling)
