"""Influences of score metrics: how much a metric moves for each unit of a row's weight."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Generic, NamedTuple, Self, TypeVar

import numpy as np

from acierto._analysis.records import Sampling
from acierto._analysis.uncertainty.clusters import Clusters
from acierto._analysis.uncertainty.delong import components
from acierto._analysis.uncertainty.intervals.wilson import kish
from acierto._kernel import rank_entries
from acierto._measures.counts import ratio
from acierto._measures.measure import Measure, Statistic
from acierto._measures.scores import Forecasts
from acierto._tally.amounts import Amounts, inner
from acierto._tally.ranking import Ranking, Run, Steps
from acierto._tally.scores import sort_in_place
from acierto._types import Array, Floats, Ints, Mask

Number = TypeVar("Number", float, Floats)  # of all the rows, or of each group

_STRETCH = 1 << 15  # distinct scores worked on at a time, so that they stay in the cache


class ClusterSpread(NamedTuple, Generic[Number]):
    variance: Number
    largest: Number  # the most that one cluster adds to it
    clusters: Number
    fewest: Number  # Kish's number of clusters in the class that has fewer


class ClusterSizes:
    """How each class is spread over the clusters: in all the rows, or in each group of `parts`."""

    def __init__(
        self, clusters: Ints, class_masses: Sequence[Floats], parts: Clusters | None = None
    ) -> None:
        masses: list[Array] = [np.bincount(clusters, mass) for mass in class_masses]
        parts = parts or Clusters(np.zeros(len(masses[0]), np.int64), 1)
        # A class that is absent has shares of NaN, which fmax and fmin pass over.
        shares = [ratio(mass, parts.summed(mass)[parts.group]) for mass in masses]
        self._clusters, self._mass, self._parts = clusters, sum(class_masses), parts
        largest_share = np.fmax.reduce(shares)
        self._count = parts.summed(largest_share > 0)
        # Nothing can be told from leaving out a cluster that holds a whole class.
        self._rest = np.where(largest_share > 1 - 1e-12, np.nan, 1 - largest_share)
        sizes = [kish(1.0, parts.summed(share * share)) for share in shares]
        # Ten equal clusters must count as ten, not as 9.999999999999998.
        self._fewest = np.fmin.reduce(sizes).round(9)

    def spreads(self, influences: Floats) -> ClusterSpread[Floats]:
        """Obuchowski's sums by cluster, each grown as leaving its cluster out would grow it."""
        parts, count = self._parts, self._count
        squares = np.square(np.bincount(self._clusters, influences * self._mass) / self._rest)
        largest, shrink = np.zeros(parts.groups), 1 - 1 / np.maximum(count, 1)
        with np.errstate(invalid="ignore"):
            np.maximum.at(largest, parts.group, squares)
        return ClusterSpread(parts.summed(squares) * shrink, largest * shrink, count, self._fewest)

    def spread(self, influences: Floats) -> ClusterSpread[float]:
        return ClusterSpread(*(float(of_groups[0]) for of_groups in self.spreads(influences)))


class Ranks(NamedTuple):
    """Where each entry stands on its model's curve."""

    slots: Ints  # twice its place among the distinct scores, from the top, plus one if positive
    tp: Floats  # as in `Steps`: zero, and then the mass at or above each distinct score
    fp: Floats

    def stretches(self) -> Iterator[tuple[slice, Steps]]:
        """Some distinct scores at a time, from the lowest, each with its part of the curve."""
        for start in reversed(range(0, len(self.tp) - 1, _STRETCH)):
            ends = slice(start, start + _STRETCH + 1)
            yield slice(start, start + _STRETCH), Steps(np.empty(0), self.tp[ends], self.fp[ends])

    def table(self) -> Floats:
        """Room for a value in each slot: a negative's and a positive's at each distinct score."""
        return np.empty((len(self.tp) - 1, 2))


@dataclass(frozen=True)
class ScoredRows:
    """One model's score for each entry. Every entry weighs something."""

    scores: Floats
    is_positive: Mask
    amounts: Amounts
    clusters: Ints | None = None

    @classmethod
    def of(cls, ranking: Ranking) -> Self:
        clusters = [run.clusters for run in ranking if run.clusters is not None]
        return cls(
            np.concatenate([run.values for run in ranking]),
            np.repeat([True, False], [len(run.values) for run in ranking]),
            Amounts.joined([run.entry_amounts for run in ranking]),
            np.concatenate(clusters) if clusters else None,
        )

    @cached_property
    def mass(self) -> Floats:
        return self.amounts.mass

    @property
    def ranks(self) -> Ranks:
        # Cached by hand: on Python 3.11, cached_property's lock makes two models take turns.
        if "_ranks" not in vars(self):
            vars(self)["_ranks"] = self._ranked()
        ranks: Ranks = vars(self)["_ranks"]
        return ranks

    @property
    def levels(self) -> tuple[Ints, Floats, Floats]:
        """Each entry's place among the distinct scores, from the top; each class's mass there."""
        slots, tp, fp = self.ranks
        return slots // 2, np.diff(tp), np.diff(fp)

    def run(self, chosen: Mask | Ints) -> Run:
        """These entries, which are not sorted here."""
        clusters = None if self.clusters is None else self.clusters[chosen]
        return Run(self.scores[chosen], self.amounts[chosen], clusters)

    def within_classes(self, influences: Floats) -> Floats:
        """The influences less their class's mean, which matters only if class sizes can vary."""
        means = [inner(mass, influences) / mass.sum() for mass in self._class_masses]
        centred: Floats = influences - np.where(self.is_positive, *means)
        return centred

    def centred(self, influences: Floats, sampling: Sampling) -> Floats:
        """The part of the influences that varies from sample to sample."""
        return self.within_classes(influences) if sampling.fixed_classes else influences

    def variance(self, influences: Floats) -> float:
        """The variance of a metric with these influences, if the rows are independent."""
        return float(inner(self.amounts.squared_mass, np.square(influences)))

    def cluster_spread(self, influences: Floats) -> ClusterSpread[float]:
        """Clusters are never taken to tell more than independent rows would."""
        spread = self._cluster_sizes.spread(influences)
        return spread._replace(variance=max(spread.variance, self.variance(influences)))

    @cached_property
    def _cluster_sizes(self) -> ClusterSizes:
        assert self.clusters is not None
        return ClusterSizes(self.clusters, self._class_masses)

    @cached_property
    def _class_masses(self) -> tuple[Floats, Floats]:
        return self.mass * self.is_positive, self.mass * ~self.is_positive

    def _ranked(self) -> Ranks:
        if np.count_nonzero(self.scores[1:] < self.scores[:-1]) < 4:
            order = self.scores.argsort(kind="stable")  # merges a few sorted runs in one pass
            rising = self.scores.take(order).astype(np.float64, copy=False)
        else:
            order = sort_in_place(rising := self.scores.astype(np.float64))
        is_plain = self.amounts.weight is None and (self.amounts.rows == 1).all()
        mass = None if is_plain else self.mass
        return Ranks(*rank_entries(rising[::-1], order[::-1], self.is_positive, mass))


def _area_influences(rows: ScoredRows) -> Floats:
    ranks = rows.ranks
    positives, negatives, table = ranks.tp[-1], ranks.fp[-1], ranks.table()
    area = sum(float(s.pairs_in_order()) for _, s in ranks.stretches()) / (positives * negatives)
    for levels, steps in ranks.stretches():
        of_positives, of_negatives = components(steps, positives, negatives, area)
        table[levels, 0], table[levels, 1] = of_negatives / negatives, of_positives / positives
    return table.take(ranks.slots)


def precision_influences(rows: ScoredRows) -> Floats:
    """A row moves the precision at every positive row that scores no higher."""
    ranks, squares = rows.ranks, rows.amounts.squares
    if squares is not None:
        squares = np.cumsum(np.bincount(ranks.slots // 2, squares))
    table, total = ranks.table(), ranks.tp[-1]
    raises = lowers = np.zeros(1)
    average = 0.0
    for levels, steps in ranks.stretches():
        positives, tp, fp = np.diff(steps.tp), steps.tp[1:], steps.fp[1:]
        flagged = tp + fp
        precision = tp / flagged
        average += float(inner(positives, precision)) / total
        pull = precision_pull(positives, flagged, None if squares is None else squares[levels])
        raises = _sums_from_below(pull * fp) + raises[0]
        lowers = _sums_from_below(pull * tp) + lowers[0]
        table[levels, 0], table[levels, 1] = -lowers, precision + raises
    table[:, 1] -= average
    table /= total
    return table.take(ranks.slots)


def precision_pull(positives: Floats, flagged: Floats, squares: Floats | None) -> Floats:
    """What one more flagged row does to the precision of these positives, over what is flagged.

    As in the jackknife, one row fewer is flagged: near the top a derivative says too little.
    """
    unit = 1.0 if squares is None else squares / flagged
    return positives / flagged / np.maximum(flagged - unit, flagged / 2)


def _sums_from_below(values: Floats) -> Floats:
    return np.cumsum(values[::-1])[::-1]


def mean_influences(values: Floats, mass: Floats) -> Floats:
    total = mass.sum()
    influences: Floats = values - inner(values, mass) / total
    influences /= total
    return influences


def forecasts_of(scores: Floats, is_positive: Mask) -> Forecasts:
    """A positive's probability, or 1 less a negative's, with no branch to mispredict."""
    gaps = scores - ~is_positive
    return Forecasts(np.abs(gaps, out=gaps))


def influences_on(measure: Measure, rows: ScoredRows) -> Floats:
    if measure.statistic != "mean_loss":
        return _OF_AREAS[measure.statistic](rows)
    return mean_influences(measure(forecasts_of(rows.scores, rows.is_positive)), rows.mass)


_OF_AREAS: dict[Statistic, Callable[[ScoredRows], Floats]] = {
    "concordance": _area_influences,
    "mean_precision": precision_influences,
}
