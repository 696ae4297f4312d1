"""A column as a few bins, and the conditions that those bins can express."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from acierto._analysis.evaluate.shortfall import FEWEST_ROWS
from acierto._analysis.explore.conditions import Condition
from acierto._analysis.explore.round_edges import round_edges
from acierto._labels.identity import plain
from acierto._tally.rows import Coded
from acierto._types import Array, Floats, Ints, Label

MOST_VALUES = 60  # with the missing and the rare, a bin and an outcome still fit in one byte
_FEW_NUMBERS = 6  # so few are codes or grades, and read better one by one


class Run(NamedTuple):
    """The bins from `start` up to, and without, `stop`."""

    start: int
    stop: int


@dataclass(frozen=True)
class Bins(ABC):
    """Bin 0 holds the missing values."""

    column: str

    @property
    @abstractmethod
    def size(self) -> int: ...

    @abstractmethod
    def of(self, values: Coded | Floats) -> Array:
        """Each row's bin, as a byte."""

    @abstractmethod
    def condition(self, run: Run) -> Condition: ...

    @cached_property
    def runs(self) -> Sequence[Run]:
        """Every condition that is searched, the narrowest first."""
        return [Run(place, place + 1) for place in range(self.size)]

    @cached_property
    def membership(self) -> Floats:
        """Runs by bins: multiplying by it turns sums for each bin into sums for each run."""
        start, stop = np.array(self.runs).T[..., None]
        return np.asarray((start <= np.arange(self.size)) & (np.arange(self.size) < stop), float)


@dataclass(frozen=True)
class Categories(Bins):
    """A bin for each common value, and a last one for all the rare ones."""

    common: tuple[Label, ...]

    @property
    def size(self) -> int:
        return len(self.common) + 2

    def of(self, values: Coded | Floats) -> Array:
        column, rare = _coded(values), self.size - 1
        places = {value: place for place, value in enumerate((None, *self.common))}
        # The last entry serves the code -1, of a value too rare for its source to list.
        of_level = [*(places.get(level, rare) for level in column.levels), rare]
        return np.array(of_level, np.uint8).take(column.codes)

    def condition(self, run: Run) -> Condition:
        if run.stop == self.size:
            return {"column": self.column, "other_than": list(self.common)}
        return {"column": self.column, "value": (None, *self.common)[run.start]}


@dataclass(frozen=True)
class Ranges(Bins):
    edges: Floats
    are_dates: bool

    @property
    def size(self) -> int:
        return len(self.edges) + 2

    @cached_property
    def runs(self) -> Sequence[Run]:
        widths = range(1, self.size - 1)
        spans = [Run(at, at + width) for width in widths for at in range(1, self.size - width + 1)]
        return [Run(0, 1), *spans]

    def of(self, values: Coded | Floats) -> Array:
        assert not isinstance(values, Coded)
        bins = (~np.isnan(values)).astype(np.uint8)
        for edge in self.edges:  # several times as fast as a binary search among so few
            bins += values >= edge
        return bins

    def condition(self, run: Run) -> Condition:
        if run.start == 0:
            return {"column": self.column, "value": None}
        ends = [None, *map(_iso_date if self.are_dates else plain, self.edges), None]
        return {"column": self.column, "from": ends[run.start - 1], "below": ends[run.stop - 1]}


def bins_for(column: str, sample: Coded | Floats, rows: Floats, *, are_dates: bool) -> Bins:
    """`rows` says how many of the table's rows each of the sample's stands for."""
    if not isinstance(sample, Coded):
        distinct = len(np.unique(sample[np.isfinite(sample)]))
        if are_dates or distinct > _FEW_NUMBERS:
            return Ranges(column, round_edges(sample, rows, are_dates=are_dates), are_dates)
    coded = _coded(sample)
    listed = coded.codes >= 0
    sizes = np.bincount(coded.codes[listed], rows[listed], len(coded.levels))
    commonest: Ints = np.argsort(-sizes, kind="stable")[: MOST_VALUES + 1]
    common = [coded.levels[code] for code in commonest if sizes[code] >= FEWEST_ROWS]
    return Categories(column, tuple(value for value in common if value is not None)[:MOST_VALUES])


def _coded(values: Coded | Floats) -> Coded:
    if isinstance(values, Coded):
        return values
    distinct = np.unique(values)
    return Coded(distinct.searchsorted(values), [plain(value) for value in distinct])


def _iso_date(seconds: float) -> str:
    return str(np.datetime64(int(seconds), "s")).removesuffix("T00:00:00")
