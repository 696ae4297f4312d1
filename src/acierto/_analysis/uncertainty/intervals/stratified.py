"""Simulated tables of all the rows, from the labelled rows of each stratum."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from acierto._analysis.uncertainty.intervals.dirichlet import gamma_shapes
from acierto._measures.counts import Counts
from acierto._tally.amounts import sum_by
from acierto._tally.labelling import Strata
from acierto._types import Floats, Ints

_UNSEEN_ROWS = 2  # among the strata of one prediction; more would pull every rate towards a half


class Tables(NamedTuple):
    """Many tables of the same rows. Each array is cells by tables."""

    truth: Ints
    predicted: tuple[Ints, ...]  # by each model
    mass: Floats
    classes: int

    def counts(self, model: int = 0) -> Counts:
        """Arrays of tables by classes."""
        predicted, width = self.predicted[model], self.classes + 1
        hits = self.mass * (self.truth == predicted)
        errors = self.mass - hits
        sums = ((self.truth, hits), (predicted, errors), (self.truth, errors))
        return Counts.from_errors(*(self._summed(*one, width)[:, :-1] for one in sums))

    def matrices(self, model: int = 0) -> Floats:
        places = self.truth * self.classes + self.predicted[model]
        flat = self._summed(places, self.mass, self.classes**2)
        return flat.reshape(-1, self.classes, self.classes)

    def _summed(self, places: Ints, mass: Floats, width: int) -> Floats:
        tables = mass.shape[1]
        flat = np.bincount(
            (places * tables + np.arange(tables)).ravel(), mass.ravel(), width * tables
        )
        return np.asarray(flat, np.float64).reshape(width, tables).T


@dataclass(frozen=True)
class StratifiedCells:
    """The weighted cells of one table, in the order of their strata."""

    stratum: Ints  # numbered from 0, with no gap
    truth: Ints
    predicted: tuple[Ints, ...]
    mass: Floats
    strata: Strata
    classes: int

    @classmethod
    def of(cls, keys: tuple[Ints, ...], mass: Floats, strata: Strata, classes: int) -> Self:
        """From cells keyed by stratum, truth and each model's prediction."""
        kept = np.flatnonzero(mass > 0)
        kept = kept[np.argsort(keys[0][kept], kind="stable")]
        stratum, truth, *predicted = (key[kept] for key in keys)
        held, stratum = np.unique(stratum, return_inverse=True)
        own = Strata._make(values[held] for values in strata)
        return cls(stratum, truth, tuple(predicted), mass[kept], own, classes)

    def drawn(
        self, draws: int, generator: "np.random.Generator", *, of_truth_alone: bool = False
    ) -> Tables:
        """Each stratum's share, and the share of each cell within it, come from Dirichlets.

        A stratum may gain one row that its labels missed, as likely right as wrong. Of two classes
        that is the mid-p interval; a stratum with no label is then wholly right or wholly wrong.
        A figure of the truth alone is one rate of all the strata, so they share that row.
        """
        strata, shape = self.strata, (len(self.strata.mass), draws)

        def gammas(rows: Floats) -> Floats:
            return generator.standard_gamma(gamma_shapes(rows)[:, None], (len(rows), draws))

        rows = self.mass * (strata.labelled / strata.mass)[self.stratum]
        seen = gammas(rows)
        # The table may hold only some of a stratum's rows, as one bin of the scores does.
        elsewhere = gammas(np.maximum(strata.labelled - np.bincount(self.stratum, rows), 0))
        doubt = self._doubt(of_truth_alone)
        unseen = generator.standard_exponential(shape) * (generator.random(shape) < doubt)
        sizes = (
            gammas(np.maximum(strata.rows, 1)) * (strata.mass / np.maximum(strata.rows, 1))[:, None]
        )
        sizes *= strata.mass.sum() / sizes.sum(axis=0)
        starts = self.stratum.searchsorted(np.arange(shape[0]))
        unit = sizes / (np.add.reduceat(seen, starts) + elsewhere + unseen)
        like = self._cells_at(generator.random(shape))
        truth = self._right_or_wrong(like, generator)

        def with_unseen(own: Ints, others: Ints) -> Ints:
            return np.vstack([np.broadcast_to(own[:, None], seen.shape), others])

        return Tables(
            with_unseen(self.truth, truth),
            tuple(with_unseen(one, one[like]) for one in self.predicted),
            np.vstack([seen * unit[self.stratum], unseen * unit]),
            self.classes,
        )

    def with_unknown_changed(self) -> Tables:
        """The table as it is, and with other truths for the rows of which nothing is known."""
        answer, truth = self.predicted[0], self.truth
        others = (np.array([answer, answer + 1]) % self.classes).T
        truths = np.where(self.strata.is_unknown[self.stratum, None], others, truth[:, None])
        truths = np.column_stack([truth, truths])
        predicted = tuple(np.broadcast_to(one[:, None], truths.shape) for one in self.predicted)
        return Tables(truths, predicted, np.tile(self.mass[:, None], 3), self.classes)

    def _doubt(self, of_truth_alone: bool) -> Floats:
        """The chance that each stratum gains a row: the more a label stands for, the likelier."""
        strata = self.strata
        is_flagged = sum_by(self.stratum, self.mass * (self.predicted[0] == 1), len(strata.mass))
        are_apart = self.classes == 2 and not of_truth_alone
        side = ((2 * is_flagged > np.bincount(self.stratum, self.mass)) & are_apart) * 1
        weight = strata.mass / (strata.labelled + 1)
        share = np.maximum(weight / np.bincount(side, weight)[side], 1 / np.bincount(side)[side])
        rows = 1 if of_truth_alone else _UNSEEN_ROWS
        return np.where(strata.labelled < 2, 1.0, rows * share)[:, None]

    def _cells_at(self, shares: Floats) -> Ints:
        """In each stratum, the cells found at these shares of its mass."""
        within = self.mass / np.bincount(self.stratum, self.mass)[self.stratum]
        places = np.cumsum(within).searchsorted(shares + np.arange(len(shares))[:, None])
        return np.asarray(np.minimum(places, len(within) - 1))

    def _right_or_wrong(self, like: Ints, generator: "np.random.Generator") -> Ints:
        """A truth for rows that are predicted as these cells are."""
        answer, rival = (self.predicted[at][like] % self.classes for at in (0, -1))
        mistake = (answer + generator.integers(1, max(2, self.classes), like.shape)) % self.classes
        mistake = np.where(rival == answer, mistake, rival)
        return np.where(generator.random(like.shape) < 0.5, answer, mistake)
