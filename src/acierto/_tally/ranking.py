"""Positives against negatives, at every distinct score."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from acierto._kernel import merge_runs
from acierto._kernel.threads import in_parallel
from acierto._tally.amounts import Amounts, inner
from acierto._types import Array, Floats, Ints

_BLOCK = 1 << 15  # entries of each run merged at a time, so that the steps stay in the cache


@dataclass(frozen=True)
class Run:
    """Scores in ascending order."""

    values: Floats
    amounts: Amounts | None = None  # None when each entry is one row
    clusters: Ints | None = None  # of each entry, numbered from 0
    strata: Ints | None = None  # likewise, if labelled rows stand for others

    @property
    def entry_amounts(self) -> Amounts:
        return self.amounts or Amounts.ones(len(self.values))

    @cached_property
    def total(self) -> float:
        return float(len(self.values) if self.amounts is None else self._top_masses[-1])

    @property
    def rows(self) -> int:
        return len(self.values) if self.amounts is None else int(self.amounts.rows.sum())

    @property
    def effective_rows(self) -> float:
        """Kish's size: how many unweighted rows would tell as much."""
        if self.amounts is None or not self.total:
            return self.total
        return self.total**2 / float(self.amounts.squared_mass.sum())

    def top_mass(self, entries: Floats) -> Floats:
        """The mass of that many of the highest entries."""
        return entries if self.amounts is None else self._top_masses.take(entries.astype(np.intp))

    def mass_from(self, thresholds: Floats | float) -> Floats:
        """The mass at or above each threshold."""
        below = self.values.searchsorted(thresholds)
        return self.top_mass(np.asarray(len(self.values) - below, np.float64))

    def unweighted(self) -> "Run":
        return Run(self.values, self.amounts and Amounts(self.amounts.rows), self.clusters)

    @cached_property
    def _top_masses(self) -> Floats:
        assert self.amounts is not None
        masses = np.zeros(len(self.values) + 1)
        self.amounts.mass[::-1].cumsum(out=masses[1:])
        return masses


class Steps(NamedTuple):
    """What is flagged as the threshold falls. Entry 0 is the start: its threshold is NaN."""

    thresholds: Floats
    tp: Floats
    fp: Floats

    def pairs_in_order(self) -> Floats:
        """Pairs of a positive and a negative where the positive scores higher. A tie is half."""
        return inner(self.fp[1:] - self.fp[:-1], self.tp[1:] + self.tp[:-1]) / 2


class Ranking(NamedTuple):
    positives: Run
    negatives: Run

    @property
    def has_parts(self) -> bool:
        """Whether limits at a threshold need the counts of each cluster or stratum."""
        return self.is_clustered or self.positives.strata is not None

    @property
    def is_clustered(self) -> bool:
        return self.positives.clusters is not None

    @property
    def is_weighted(self) -> bool:
        return any(run.amounts and run.amounts.weight is not None for run in self)

    @property
    def has_both_classes(self) -> bool:
        return all(run.total for run in self)

    @property
    def size(self) -> int:
        return len(self.positives.values) + len(self.negatives.values)

    def unweighted(self) -> "Ranking":
        return Ranking(*map(Run.unweighted, self))

    def steps(self) -> Steps:
        """The whole curve, from flagging nobody to flagging everybody."""
        return self._merge((len(self.positives.values), len(self.negatives.values)), (0, 0))

    def map_steps(self, work: Callable[[Steps], Array]) -> list[Array]:
        """`work` on each stretch of the curve, from the top, without ever holding all of it."""
        if self.size <= _BLOCK:
            return [work(self.steps())]
        runs = (self.positives.values, self.negatives.values)
        pivots = np.unique(np.concatenate([run[_BLOCK::_BLOCK] for run in runs]))[::-1]
        first, second = ([len(run), *run.searchsorted(pivots).tolist(), 0] for run in runs)
        stretches = list(pairwise(zip(first, second, strict=True)))
        return in_parallel(lambda ends: work(self._merge(*ends)), stretches, self.size)

    def sum_steps(self, term: Callable[[Steps], Array]) -> Array:
        return np.asarray(np.sum(self.map_steps(term), axis=0))

    def _merge(self, stops: tuple[int, int], starts: tuple[int, int]) -> Steps:
        positives, negatives = self.positives.values, self.negatives.values
        thresholds, tp, fp = merge_runs(
            positives[starts[0] : stops[0]], negatives[starts[1] : stops[1]]
        )
        tp += len(positives) - stops[0]
        fp += len(negatives) - stops[1]
        return Steps(thresholds, self.positives.top_mass(tp), self.negatives.top_mass(fp))
