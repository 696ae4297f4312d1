"""Rows with their scores and their true class, as a fit takes them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from acierto._analysis.model.scores import ClassScores, Scores
from acierto._analysis.uncertainty.influence import ScoredRows
from acierto._tally.amounts import Amounts
from acierto._types import Floats, Ints

_MOST_FITTED, _FEWEST_OF_A_CLASS = 60_000, 50  # entries; more would hardly move a few coefficients


@dataclass(frozen=True, eq=False)
class Outcomes:
    """Every entry weighs something."""

    scores: Floats  # the positive class's, or a column for each class
    truth: Ints  # beside a single score, 1 is the positive class
    amounts: Amounts
    clusters: Ints | None

    @classmethod
    def of(cls, scores: Scores) -> "Outcomes":
        if not isinstance(scores, ClassScores):
            return cls.of_rows(scores.scored_rows)
        forecasts, amounts = scores.batch
        assert forecasts.scores is not None
        assert forecasts.truth is not None
        amounts = amounts or Amounts.ones(len(forecasts.truth))
        rows = cls(forecasts.scores, forecasts.truth, amounts, scores.clusters)
        return rows if rows.mass.all() else rows.at(np.flatnonzero(rows.mass))

    @classmethod
    def of_rows(cls, rows: ScoredRows) -> Self:
        return cls(rows.scores, rows.is_positive.astype(np.int64), rows.amounts, rows.clusters)

    @cached_property
    def mass(self) -> Floats:
        return self.amounts.mass

    @property
    def classes(self) -> int:
        return 2 if self.scores.ndim == 1 else int(self.scores.shape[1])

    def at(self, places: Ints, amounts: Amounts | None = None) -> "Outcomes":
        clusters = None if self.clusters is None else self.clusters[places]
        own = amounts or self.amounts[places]
        return Outcomes(self.scores[places], self.truth[places], own, clusters)

    def thinned(self) -> tuple["Outcomes", Ints]:
        """Few enough entries to fit many times, in an order of their own, and where each was.

        A large class is sampled at even steps of its mass, along its own score.
        """
        most, parts = max(_FEWEST_OF_A_CLASS, _MOST_FITTED // self.classes), []
        for label in np.flatnonzero(np.bincount(self.truth)).tolist():
            places = np.flatnonzero(self.truth == label)
            own = self.scores[places] if self.scores.ndim == 1 else self.scores[places, label]
            places = places[own.argsort(kind="stable")]
            amounts = self.amounts[places]
            if len(places) > most:
                step = amounts.mass.sum() / most
                draws = np.diff(np.rint(amounts.mass.cumsum() / step), prepend=0).astype(np.int64)
                places, draws = places[draws > 0], draws[draws > 0]
                squares = np.maximum(draws * step**2, self.amounts.squared_mass[places])
                amounts = Amounts(draws, draws * step, squares)
            parts.append((places, amounts))
        places = np.concatenate([part[0] for part in parts])
        return self.at(places, Amounts.joined([part[1] for part in parts])), places

    def halves(self, share: Floats) -> Iterator["Outcomes"]:
        """`share` is how much of each entry goes to the first."""
        mass, squares = self.mass, self.amounts.squared_mass
        for part in (share, 1 - share):
            held = np.flatnonzero(part)
            rows = np.ceil(self.amounts.rows * part).astype(np.int64)
            yield self.at(held, Amounts(rows, mass * part, squares * part)[held])
