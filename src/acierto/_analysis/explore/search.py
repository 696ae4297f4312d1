"""The search: take the clearest weak spot, set its rows aside, and look again.

Setting rows aside is what keeps the spots distinct: one that only overlaps a stronger spot has
nothing left to show.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from acierto._analysis.evaluate.shortfall import FEWEST_OF_A_CLASS, Proportion, clearance, is_traded
from acierto._analysis.explore.binned_rows import OUTCOMES, BinnedBatch, Where
from acierto._analysis.explore.bins import Bins
from acierto._analysis.explore.conditions import Condition
from acierto._analysis.explore.screening import Lead, Screening, rate_of, screen, without
from acierto._analysis.explore.touching_ranges import join_touching
from acierto._analysis.records import Sampling
from acierto._measures.measure import Share
from acierto._types import Floats, Mask

MOST_SPOTS = 5
_MOST_LEADS = 100  # checked in each round, since clusters or an earlier spot may explain many
_MOST_CLUSTERS = 1000  # more are merged: unions of clusters are independent too
_SHARES = (0.05, 0.2, 0.5)  # sizes of spot, for saying what the search would have seen
_POWER = 0.84  # the normal deviate that is passed four times in five


class SpotRate(NamedTuple):
    metric: str
    value: float
    rest: float  # on all the other rows
    extra_errors: float  # beyond those that the spot would have at the rest's rate
    mass: float  # the spot's rows that the metric counts


@dataclass(frozen=True)
class WeakSpot:
    where: tuple[Condition, ...]
    rows: int
    weak: Sequence[SpotRate]  # the costliest first
    traded_for: SpotRate | None  # a metric on which it wins back what it loses

    @property
    def extra_errors(self) -> float:
        return sum(figure.extra_errors for figure in self.weak)


class Sensitivity(NamedTuple):
    """A spot with this share of the rows, and this value, is found about four times in five."""

    share: float
    value: float
    rest: float


class Found(NamedTuple):
    spots: list[WeakSpot]  # the costliest first
    tests: int
    sensitivity: dict[str, Sensitivity | None]  # by metric; None if no weakness would show


class _Taken(NamedTuple):
    where: Where
    is_weak: Mask  # for each metric; the rows that those metrics count are set aside


class _Sums(NamedTuple):
    """(Rows, weight, its square) by (right, wrong) by cluster by metric."""

    whole: Floats
    left: Floats  # without the rows set aside


@dataclass
class Search:
    batches: Iterable[BinnedBatch]
    columns: Sequence[Bins]
    metrics: Sequence[str]
    sampling: Sampling
    clusters: int | None = None
    _taken: list[_Taken] = field(default_factory=list)

    def run(self) -> Found:
        screening = self._first_screening
        while (where := self._clearest(screening.leads)) is not None:
            self._take(self._simplest(where))
            if len(self._taken) == MOST_SPOTS:
                break
            screening = screen(self._left(), self.columns, len(self.metrics))
        places = join_touching([taken.where for taken in self._taken], self.columns)
        total, *sums = (each.whole for each in self._sums([(), *places]))
        spots = [self._spot(where, own, total) for where, own in zip(places, sums, strict=True)]
        return Found(
            sorted(spots, key=lambda spot: -spot.extra_errors),
            sum(self._first_screening.tests.values()),
            {name: self._sensitivity(total, place) for place, name in enumerate(self.metrics)},
        )

    @cached_property
    def _first_screening(self) -> Screening:
        return screen(self.batches, self.columns, len(self.metrics))

    def _deviate(self, conditions: int) -> float:
        """Single conditions share half of the risk of a false alarm, and pairs the other half."""
        tests = self._first_screening.tests
        return self.sampling.for_one_sided(tests[conditions] * (2 if tests[2] else 1)).z

    def _clearest(self, leads: Sequence[Lead]) -> Where | None:
        """Of the leads that still hold once clusters and all the rows count, the strongest."""
        passed = (lead.where for lead in leads if lead.shortfall > self._deviate(len(lead.where)))
        places = sorted(dict.fromkeys(passed), key=len)[: len(self.columns) + _MOST_LEADS]
        if not places:
            return None
        total, *sums = self._sums([(), *places])
        strengths = {
            where: clear * self._deviate(len(where))
            for where, own in zip(places, sums, strict=True)
            if (clear := self._clearance(where, own, total).max()) > 1
        }
        return max(strengths, key=strengths.__getitem__, default=None)

    def _simplest(self, where: Where) -> Where:
        """One of a pair's conditions, if it is weak alone and the other adds nothing to it."""
        if len(where) == 1:
            return where
        singles = [where[:1], where[1:]]
        total, pair, *sums = self._sums([(), where, *singles])
        is_weak = self._clearance(where, pair, total) > 1
        explains = {}
        for single, own in zip(singles, sums, strict=True):
            adds = clearance(*self._rates(pair.left, own.left), self._deviate(1))[is_weak].max() > 1
            if not adds and (clear := self._clearance(single, own, total)[is_weak].max()) > 1:
                explains[single] = clear
        return max(explains, key=explains.__getitem__, default=where)

    def _take(self, where: Where) -> None:
        """Keep a spot, and note on which metrics its rows are to be set aside."""
        total, own = self._sums([(), where])
        z = min(self.sampling.z, self._deviate(len(where)))
        self._taken.append(_Taken(where, clearance(*self._rates(own.left, total.left), z) > 1))

    def _clearance(self, where: Where, own: _Sums, total: _Sums) -> Floats:
        """For each metric. A spot must stand out among all the rows, and among those left."""
        z = self._deviate(len(where))
        both = (clearance(*self._rates(*sums), z) for sums in zip(own, total, strict=True))
        return np.asarray(np.minimum(*both))

    def _rates(self, own: Floats, total: Floats) -> tuple[Proportion, Proportion]:
        return self._rate(own), self._rate(without(total, own))

    def _rate(self, sums: Floats) -> Proportion:
        rate, (right, wrong) = rate_of(sums[1:].sum(axis=2)), sums[1]
        return rate.in_clusters(Share(right, right + wrong)) if self.clusters else rate

    def _set_aside(self, batch: BinnedBatch) -> Mask:
        aside = np.zeros(len(batch.outcome), bool)
        for where, is_weak in self._taken:
            aside |= batch.inside(where) & is_weak[batch.outcome >> 1]
        return aside

    def _left(self) -> Iterator[BinnedBatch]:
        return (batch.select(~self._set_aside(batch)) for batch in self.batches)

    def _sums(self, places: Sequence[Where]) -> list[_Sums]:
        """One pass over the rows, for each of these spots. No conditions at all mean every row."""
        clusters = min(self.clusters or 1, _MOST_CLUSTERS)
        sums = np.zeros((len(places), 3, 2 * clusters * OUTCOMES))
        for batch in self.batches:
            cluster = 0 if batch.cluster is None else batch.cluster % clusters
            cells = (self._set_aside(batch) * clusters + cluster) * OUTCOMES + batch.outcome
            amounts = batch.amounts()
            for where, totals in zip(places, sums, strict=True):
                inside = np.flatnonzero(batch.inside(where))
                for total, amount in zip(totals, amounts, strict=True):
                    weights = None if amount is None else amount[inside]
                    total += np.bincount(cells[inside], weights, len(total))
        by_metric = sums.reshape(len(places), 3, 2, clusters, -1, 2)[..., : len(self.metrics), :]
        return [_Sums(left + aside, left) for left, aside in by_metric.transpose(0, 2, 1, 5, 3, 4)]

    def _spot(self, where: Where, sums: Floats, total: Floats) -> WeakSpot:
        own, rest = self._rates(sums, total)
        mass = sums[1].sum(axis=(0, 1))
        extra = (rest.value - own.value) * mass
        figures = list(
            map(SpotRate, self.metrics, *np.array([own.value, rest.value, extra, mass]).tolist())
        )
        # The search has shown one metric to be weak. The other needs no correction for it.
        clear = clearance(own, rest, self.sampling.z)
        weak = [figures[at] for at in np.argsort(-extra) if clear[at] >= min(1, clear.max())]
        trades = is_traded(own, rest, mass, self.sampling.z)
        return WeakSpot(
            tuple(self.columns[column].condition(span) for column, span in where),
            round(sums[0].sum()),
            weak,
            figures[1 - int(trades.argmax())] if trades.any() else None,
        )

    def _sensitivity(self, total: Floats, place: int) -> Sensitivity | None:
        """At the smallest of a few sizes of spot at which any weakness would show."""
        value, rows, freedom = (part[place] for part in np.broadcast_arrays(*self._rate(total)))
        z = self._deviate(2 if self._first_screening.tests[2] else 1) + _POWER
        values = np.arange(100) / 100
        for share in _SHARES:
            own = Proportion(values, rows * share, (freedom + 1) * share - 1)
            seen = values[clearance(own, Proportion(value, rows * (1 - share)), z) > 1]
            if len(seen) and rows * share >= 2 * FEWEST_OF_A_CLASS:
                return Sensitivity(share, float(seen.max()), float(value))
        return None
