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
from acierto._tally.ranking import Ranking, Steps
from acierto._types import Floats, Ints, Mask


class ClusterSpread(NamedTuple):
    variance: float
    largest: float  # the most that one cluster adds to it
    clusters: int
    fewest: float  # Kish's number of clusters in the class that has fewer

    @classmethod
    def of(cls, influences: Floats, clusters: Ints, class_masses: Sequence[Floats]) -> Self:
        """Obuchowski's sums by cluster, each grown as leaving its cluster out would grow it."""
        shares = [np.bincount(clusters, mass) / mass.sum() for mass in class_masses if mass.any()]
        fewest = min(float(kish(1.0, float(inner(share, share)))) for share in shares)
        largest_share = np.max(shares, axis=0)
        count = int(np.count_nonzero(largest_share))
        if largest_share.max() > 1 - 1e-12:  # one cluster holds a whole class
            return cls(np.nan, np.nan, count, fewest)
        sums = np.bincount(clusters, influences * sum(class_masses))
        squares = np.square(sums / (1 - largest_share)) * (1 - 1 / count)
        return cls(float(squares.sum()), float(squares.max()), count, fewest)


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
        places[order] = np.cumsum(np.append(False, falling[1:] != falling[:-1]))
        positives, negatives = (np.bincount(places, mass) for mass in self._class_masses)
        return places, positives.astype(np.float64), negatives.astype(np.float64)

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
        assert self.clusters is not None
        if fixed_classes:
            influences = self.within_classes(influences)
        spread = ClusterSpread.of(influences, self.clusters, self._class_masses)
        return spread._replace(variance=max(spread.variance, self.variance(influences)))

    @cached_property
    def _class_masses(self) -> tuple[Floats, Floats]:
        return self.mass * self.is_positive, self.mass * ~self.is_positive

    @property
    def _is_in_runs(self) -> bool:
        """A stable sort merges a few sorted runs in one pass."""
        return bool(np.count_nonzero(self.scores[1:] < self.scores[:-1]) < 4)


def _area_influences(rows: ScoredRows) -> Floats:
    places, positives, negatives = rows.levels
    tp, fp = (np.append(0.0, np.cumsum(mass)) for mass in (positives, negatives))
    steps = Steps(np.empty(0), tp, fp)
    area = float(pairs_in_order(steps)) / (tp[-1] * fp[-1])
    of_positives, of_negatives = components(steps, tp[-1], fp[-1], area)
    influences: Floats = np.where(
        rows.is_positive, (of_positives / tp[-1])[places], (of_negatives / fp[-1])[places]
    )
    return influences


def _precision_influences(rows: ScoredRows) -> Floats:
    """A row moves the precision at every positive row that scores no higher."""
    places, positives, negatives = rows.levels
    tp, fp = np.cumsum(positives), np.cumsum(negatives)
    flagged = tp + fp
    # As in the jackknife, one row fewer is flagged: near the top a derivative says too little.
    unit = np.cumsum(np.bincount(places, rows.amounts.squared_mass)) / flagged
    pull = positives / flagged / np.maximum(flagged - unit, flagged / 2)
    raises, lowers = (np.cumsum((pull * count)[::-1])[::-1] for count in (fp, tp))
    precision = tp / flagged
    own = precision - inner(positives, precision) / tp[-1]
    influences: Floats = np.where(rows.is_positive, (own + raises)[places], -lowers[places])
    influences /= tp[-1]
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
