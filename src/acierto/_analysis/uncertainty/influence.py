"""Influences of score metrics: how much a metric moves for each unit of a row's weight."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple, Self

import numpy as np

from acierto._analysis.uncertainty.clusters import kish
from acierto._analysis.uncertainty.delong import components
from acierto._measures.measure import Measure
from acierto._measures.scores import Forecasts, brier, inner, log_loss, pairs_in_order
from acierto._tally.amounts import Amounts
from acierto._tally.ranking import Ranking, Run, Steps
from acierto._types import Floats, Ints, Mask


class ClusterSpread(NamedTuple):
    variance: float
    largest: float  # the most that one cluster adds to it
    clusters: int
    fewest: float  # Kish's number of clusters in the class that has fewer


class ClusterSizes:
    """How each class is spread over the clusters."""

    def __init__(self, clusters: Ints, class_masses: Sequence[Floats]) -> None:
        shares = [np.bincount(clusters, mass) / mass.sum() for mass in class_masses if mass.any()]
        self._clusters, self._mass = clusters, sum(class_masses)
        self._largest_share = np.max(shares, axis=0)
        # Ten equal clusters must count as ten, not as 9.999999999999998.
        self._fewest = round(min(float(kish(1.0, inner(share, share))) for share in shares), 9)

    def spread(self, influences: Floats) -> ClusterSpread:
        """Obuchowski's sums by cluster, each grown as leaving its cluster out would grow it."""
        count = int(np.count_nonzero(self._largest_share))
        if self._largest_share.max() > 1 - 1e-12:  # one cluster holds a whole class
            return ClusterSpread(np.nan, np.nan, count, self._fewest)
        sums = np.bincount(self._clusters, influences * self._mass)
        squares = np.square(sums / (1 - self._largest_share)) * (1 - 1 / count)
        return ClusterSpread(float(squares.sum()), float(squares.max()), count, self._fewest)


@dataclass(frozen=True)
class ScoredRows:
    """One model's score for each entry. Every entry weighs something."""

    scores: Floats
    is_positive: Mask
    amounts: Amounts
    clusters: Ints | None = None

    @classmethod
    def of(cls, ranking: Ranking) -> Self:
        runs = (ranking.positives, ranking.negatives)
        clusters = [run.clusters for run in runs if run.clusters is not None]
        return cls(
            np.concatenate([run.values for run in runs]),
            np.repeat([True, False], [len(run.values) for run in runs]),
            Amounts.joined([run.amounts or Amounts.ones(len(run.values)) for run in runs]),
            np.concatenate(clusters) if clusters else None,
        )

    @cached_property
    def mass(self) -> Floats:
        return self.amounts.mass

    @cached_property
    def levels(self) -> tuple[Ints, Floats, Floats]:
        """Each entry's place among the distinct scores, from the top; each class's mass there."""
        order = self.scores.argsort(kind="stable" if self._is_in_runs else None)[::-1]
        falling, places = self.scores[order], np.empty(len(order), np.int64)
        opens = np.append(True, falling[1:] != falling[:-1])
        places[order] = np.cumsum(opens) - 1
        mass = self.mass[order]
        positives = mass * self.is_positive[order]
        negatives = mass - positives
        if not opens.all():
            starts = np.flatnonzero(opens)
            positives, negatives = (np.add.reduceat(one, starts) for one in (positives, negatives))
        return places, positives, negatives

    @cached_property
    def flagged(self) -> Steps:
        _, positives, negatives = self.levels
        tp, fp = np.zeros((2, len(positives) + 1))
        np.cumsum(positives, out=tp[1:])
        np.cumsum(negatives, out=fp[1:])
        return Steps(np.empty(0), tp, fp)

    def by_entry(self, of_positives: Floats, of_negatives: Floats) -> Floats:
        """From a value for each class at each distinct score."""
        return np.concatenate([of_negatives, of_positives]).take(self._places_by_class)

    @cached_property
    def _places_by_class(self) -> Ints:
        places, positives, _ = self.levels
        return places + len(positives) * self.is_positive

    def run(self, chosen: Mask) -> Run:
        """These entries, in the order that they have here."""
        clusters = None if self.clusters is None else self.clusters[chosen]
        return Run(self.scores[chosen], self.amounts[chosen], clusters)

    def within_classes(self, influences: Floats) -> Floats:
        """Less their class's mean, which moves a metric only if the class sizes can vary."""
        means = [inner(mass, influences) / mass.sum() for mass in self._class_masses]
        centred: Floats = influences - np.where(self.is_positive, *means)
        return centred

    def variance(self, influences: Floats) -> float:
        """That of independent rows."""
        return float(inner(self.amounts.squared_mass, np.square(influences)))

    def cluster_spread(self, influences: Floats, *, fixed_classes: bool) -> ClusterSpread:
        """Clusters are never taken to tell more than independent rows would."""
        if fixed_classes:
            influences = self.within_classes(influences)
        spread = self._cluster_sizes.spread(influences)
        return spread._replace(variance=max(spread.variance, self.variance(influences)))

    @cached_property
    def _cluster_sizes(self) -> ClusterSizes:
        assert self.clusters is not None
        return ClusterSizes(self.clusters, self._class_masses)

    @cached_property
    def _class_masses(self) -> tuple[Floats, Floats]:
        return self.mass * self.is_positive, self.mass * ~self.is_positive

    @property
    def _is_in_runs(self) -> bool:
        """A stable sort merges a few sorted runs in one pass."""
        return bool(np.count_nonzero(self.scores[1:] < self.scores[:-1]) < 4)


def _area_influences(rows: ScoredRows) -> Floats:
    _, tp, fp = steps = rows.flagged
    area = float(pairs_in_order(steps)) / (tp[-1] * fp[-1])
    of_positives, of_negatives = components(steps, tp[-1], fp[-1], area)
    return rows.by_entry(of_positives / tp[-1], of_negatives / fp[-1])


def _precision_influences(rows: ScoredRows) -> Floats:
    """A row moves the precision at every positive row that scores no higher."""
    places, positives, _ = rows.levels
    tp, fp = rows.flagged.tp[1:], rows.flagged.fp[1:]
    flagged = tp + fp
    # As in the jackknife, one row fewer is flagged: near the top a derivative says too little.
    squares = rows.amounts.squares
    unit = 1.0 if squares is None else np.cumsum(np.bincount(places, squares)) / flagged
    pull = positives / flagged / np.maximum(flagged - unit, flagged / 2)
    raises, lowers = (np.cumsum((pull * count)[::-1])[::-1] for count in (fp, tp))
    precision = tp / flagged
    own = precision - inner(positives, precision) / tp[-1]
    influences: Floats = rows.by_entry(own + raises, -lowers) / tp[-1]
    return influences


def mean_influences(values: Floats, mass: Floats) -> Floats:
    total = mass.sum()
    influences: Floats = (values - inner(values, mass) / total) / total
    return influences


def loss_influences(measure: Measure, rows: ScoredRows) -> Floats:
    losses = measure(Forecasts(np.where(rows.is_positive, rows.scores, 1 - rows.scores)))
    return mean_influences(losses, rows.mass)


INFLUENCES: dict[str, Callable[[ScoredRows], Floats]] = {
    "roc_auc": _area_influences,
    "average_precision": _precision_influences,
    "log_loss": partial(loss_influences, log_loss),
    "brier": partial(loss_influences, brier),
}
