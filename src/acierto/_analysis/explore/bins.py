"""A column as a few bins, and the conditions that those bins can express."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from acierto._analysis.evaluate.shortfall import FEWEST_ROWS
from acierto._analysis.explore.conditions import Condition
from acierto._analysis.explore.round_edges import round_edges
from acierto._labels.identity import plain
from acierto._labels.spelling import is_missing_word
from acierto._tally.rows import Coded
from acierto._tally.streams import Streamed, Wanted
from acierto._types import Array, Floats, Label, Mask

MOST_VALUES = 60  # with the missing and the rare, a bin and an outcome still fit in one byte
_FEW_NUMBERS = 6  # so few are codes or grades, and read better one by one

_UNREADABLE = 0.05  # with a larger share of such cells, a column is not one of numbers

Batch = Mapping[Wanted, Streamed]


class Span(NamedTuple):
    """The bins from `start` up to, and without, `stop`."""

    start: int
    stop: int


@dataclass(frozen=True)
class Bins(ABC):
    """Bin 0 holds the missing values."""

    source: Wanted

    @property
    def column(self) -> str:
        return self.source.column

    @property
    @abstractmethod
    def size(self) -> int: ...

    @abstractmethod
    def of(self, batch: Batch) -> Array:
        """Each row's bin, as a byte."""

    @abstractmethod
    def condition(self, span: Span) -> Condition: ...

    @cached_property
    def spans(self) -> Sequence[Span]:
        """Every condition that is searched, the narrowest first."""
        return [Span(place, place + 1) for place in range(self.size)]

    @cached_property
    def membership(self) -> Floats:
        """Spans by bins: multiplying by it turns sums for each bin into sums for each span."""
        start, stop = np.array(self.spans).T[..., None]
        return np.asarray((start <= np.arange(self.size)) & (np.arange(self.size) < stop), float)


@dataclass(frozen=True)
class CategoryBins(Bins):
    """A bin for each common value, and a last one for all the rare ones."""

    common: tuple[Label, ...]

    @property
    def size(self) -> int:
        return len(self.common) + 2

    def of(self, batch: Batch) -> Array:
        column, rare = _coded(batch[self.source]), self.size - 1
        places = {value: place for place, value in enumerate((None, *self.common))}
        # The last entry serves the code -1, of a value too rare for its source to list.
        of_level = [*(places.get(level, rare) for level in column.levels), rare]
        return np.array(of_level, np.uint8).take(column.codes)

    def condition(self, span: Span) -> Condition:
        if span.stop == self.size:
            return {"column": self.column, "other_than": list(self.common)}
        return {"column": self.column, "value": (None, *self.common)[span.start]}


@dataclass(frozen=True)
class NumberBins(Bins):
    """A bin between each two edges, and a last one for text that is no number or date."""

    edges: Floats
    is_float32: bool  # whose 0.7 is a little under 0.7

    @property
    def size(self) -> int:
        return len(self.edges) + 3

    @cached_property
    def spans(self) -> Sequence[Span]:
        last = self.size - 1
        widths = range(1, last - 1)
        ranges = [Span(at, at + width) for width in widths for at in range(1, last - width + 1)]
        return [Span(0, 1), Span(last, self.size), *ranges]

    def of(self, batch: Batch) -> Array:
        values = np.asarray(batch[self.source])
        bins: Array = (~np.isnan(values)).astype(np.uint8)
        for edge in self.edges.astype(np.float32) if self.is_float32 else self.edges:
            bins += values >= edge  # several times as fast as a binary search among so few
        bins[_is_unreadable(self.source, batch)] = self.size - 1
        return bins

    def condition(self, span: Span) -> Condition:
        if span.start == 0:
            return {"column": self.column, "value": None}
        if span.stop == self.size:
            return {"column": self.column, "is_not": self.source.read_as}
        ends = [None, *map(_iso_date if self.source.read_as == "date" else plain, self.edges), None]
        return {"column": self.column, "from": ends[span.start - 1], "below": ends[span.stop - 1]}


def bins_for(source: Wanted, sample: Batch, rows: Floats) -> Bins:
    """`rows` says how many of the table's rows each of the sample's stands for."""
    values = sample[source]
    if not isinstance(values, Coded) and _has_ranges(source, sample, rows):
        edges = round_edges(values, rows, are_dates=source.read_as == "date")
        return NumberBins(source, edges, bool(_fits_float32(values).all()))
    source = _as_text(source) if _as_text(source) in sample else source
    coded = _coded(sample[source])
    listed = coded.codes >= 0
    sizes = np.bincount(coded.codes[listed], rows[listed], len(coded.levels))
    # Ties go by name, since codes may follow the order of the rows.
    commonest = sorted(
        np.flatnonzero(sizes >= FEWEST_ROWS).tolist(),
        key=lambda code: (-sizes[code], str(coded.levels[code])),
    )
    common = [coded.levels[code] for code in commonest]
    return CategoryBins(source, tuple(value for value in common if value is not None)[:MOST_VALUES])


def _has_ranges(source: Wanted, sample: Batch, rows: Floats) -> bool:
    """Text is taken by value if reading it would lose cells, or make 1.1 and 1.10 one version."""
    values = np.asarray(sample[source])
    is_read = ~np.isnan(values)
    distinct = len(np.unique(values[is_read]))
    if source.read_as == "number" and distinct <= _FEW_NUMBERS:
        return False
    if not isinstance(text := sample.get(_as_text(source)), Coded):
        return True
    spellings = len(np.unique(text.codes[is_read]))
    lost = np.average(_is_unreadable(source, sample), weights=rows)
    if spellings <= MOST_VALUES:
        return bool(spellings <= distinct and not lost)
    return bool(lost <= _UNREADABLE)


def _as_text(source: Wanted) -> Wanted:
    return Wanted(source.column, "category")


def _is_unreadable(source: Wanted, batch: Batch) -> Mask:
    """The cells that hold something, but not a number or a date."""
    is_absent: Mask = np.isnan(np.asarray(batch[source]))
    if not isinstance(text := batch.get(_as_text(source)), Coded):
        return np.zeros_like(is_absent)
    is_filled = [level is not None and not is_missing_word(level, ()) for level in text.levels]
    has_text: Mask = np.array([*is_filled, True])[text.codes]
    return is_absent & has_text


def _fits_float32(values: Floats) -> Mask:
    with np.errstate(over="ignore"):
        return np.asarray((values.astype(np.float32) == values) | np.isnan(values))


def _coded(values: Streamed) -> Coded:
    if isinstance(values, Coded):
        return values
    distinct = np.unique(values)
    narrow = zip(distinct, _fits_float32(distinct), strict=True)
    levels = [plain(np.float32(value) if fits else value) for value, fits in narrow]
    return Coded(distinct.searchsorted(values), levels)


def _iso_date(seconds: float) -> str:
    return str(np.datetime64(int(seconds), "s")).removesuffix("T00:00:00")
