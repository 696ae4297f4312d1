"""Columns that are already in memory, as a table."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import reduce
from itertools import combinations
from operator import mul
from typing import Any

import numpy as np

from acierto._errors import refusal
from acierto._messages import Message, message
from acierto._sources import repeats, vectors
from acierto._sources.drawing import Draw
from acierto._sources.label_sets import holds_sets
from acierto._sources.memory import arrays
from acierto._sources.memory.drawn_rows import draw_from
from acierto._sources.memory.float_types import float_type
from acierto._sources.table import SAMPLE_ROWS, Listing, Spot, Table, check_distinct
from acierto._tally.axes import plainly_coded
from acierto._tally.precision import ScoreType, cells_as_printed
from acierto._tally.rows import Coded, Rows
from acierto._tally.schema import GROUP_ROLES, Columns, Role
from acierto._tally.streams import Stream, Wanted
from acierto._types import Array, Floats, Ints, Label, Mask

_BINNED_BATCH = 1 << 20


class MemoryTable(Table):
    may_be_empty = True

    def __init__(
        self,
        data: Mapping[str, Any],
        name: str = "",
        index: Any = None,
        scores: Array | None = None,
    ) -> None:
        """`data` holds flat containers, or Coded columns; `index` is a pandas frame's.

        `scores` is the grid that the score columns are views of, which need not be put together.
        """
        self._scores = scores
        self.name, self.columns, self._data, self._index = name, list(data), data, index
        self._elements: dict[str, tuple[str, ...]] = {}

    def sample(self) -> Mapping[str, Sequence[object]]:
        first = {
            name: arrays.label_list(_part(self._data[name], slice(SAMPLE_ROWS)))
            for name in self.columns
        }
        return vectors.for_detection(first)

    def draw(self) -> Draw:
        drawn = draw_from({name: self._data[name] for name in self.columns})
        return drawn._replace(values=vectors.for_detection(drawn.values))

    def spread(self, column: str) -> tuple[str, ...]:
        if column not in self._elements:
            elements = vectors.spread_in_memory(column, self._data[column])
            self._data, self._elements[column] = {**self._data, **elements}, tuple(elements)
        return self._elements[column]

    def count_ids(self, columns: Sequence[str]) -> Mapping[str, repeats.IdCount]:
        return {column: repeats.count_in_memory(self._data[column]) for column in columns}

    def aggregate(self, columns: Columns, bounded: bool = False) -> Iterator[Rows]:
        length = arrays.length_of(self._data[self.columns[0]])
        if not bounded or length <= _BINNED_BATCH:
            yield self.rows(columns)
            return
        for start in range(0, length, _BINNED_BATCH):
            part = slice(start, start + _BINNED_BATCH)
            batch = {name: _part(values, part) for name, values in self._data.items()}
            yield MemoryTable(batch).rows(columns)

    def rows(self, columns: Columns, *, with_labels: bool = True) -> Rows:
        """Without labels, for a truth and predictions that are read as indicator matrices."""
        named = [pair for pair in columns.named("key") if with_labels or pair[0] in GROUP_ROLES]
        keys = [self._labels(name) for _, name in named]
        apart = columns if self._scores is None else replace(columns, score=())
        numbers = [self._numbers(name) for _, name in apart.named("number")]
        rows = Rows.of(apart, keys, numbers, self._sums(columns))
        if self._scores is not None:  # sets of labels are counted from float64 alone
            scores = self._scores.astype(np.float64) if holds_sets(rows) else self._scores
            rows = replace(rows, scores=scores)
        return rows if with_labels else replace(rows, roles=rows.roles_among(*GROUP_ROLES))

    def _sums(self, columns: Columns) -> dict[str, Floats]:
        amounts = {role: self._numbers(name) for role, name in columns.amounts.items()}
        if len(amounts) < 2:  # counting checks a lone amount, and squares it, in the same pass
            return {role.value: values for role, values in amounts.items()}
        valid = {role: np.where(role.valid.rejects(v), np.nan, v) for role, v in amounts.items()}
        return {
            name: reduce(mul, map(valid.__getitem__, roles)) for name, roles in columns.sums.items()
        }

    def score_type(self, column: str) -> ScoreType:
        return float_type(self._data[column])

    def find_labels(self, column: str, labels: Collection[Label]) -> Spot:
        return self._spot(column, plainly_coded(self._labels(column)).holds(labels))

    def find_bad_number(self, column: str, role: Role) -> Spot:
        return self._spot(column, role.valid.rejects(self._numbers(column)))

    def listing(self, wanted: Sequence[Wanted]) -> Listing:
        ids = self._row_ids()
        stored = [*ids.values(), *map(self._cells, self.columns)]

        def rows_at(places: Ints) -> Iterator[Sequence[object]]:
            return (tuple(cells[at] for cells in stored) for at in places.tolist())

        return Listing(self.stream(wanted), [*ids, *self.columns], rows_at)

    def _cells(self, column: str) -> Sequence[object]:
        return cells_as_printed(arrays.cell_list(self._data[column]), self.score_type(column))

    def stream(self, wanted: Sequence[Wanted]) -> Stream:
        from acierto._sources.memory.column_stream import memory_stream

        return memory_stream(self._data, wanted)

    def _row_ids(self) -> dict[str, Sequence[object]]:
        """What leads back to each row, beside its columns: a telling index, or its position."""
        positions, index = range(arrays.length_of(self._data[self.columns[0]])), self._index
        if index is None and not self.name:
            indexes = _pandas_indexes(self._data).values()
            index = next(iter(indexes), None)
        if index is not None and (index.name or index.tolist() != list(positions)):
            name = str(index.name or "index")
            return {} if name in self.columns else {name: index.tolist()}
        return {} if self.name else {"position": positions}

    def _labels(self, name: str) -> Coded | Array:
        column = arrays.label_column(self._data[name])
        if not isinstance(column, Coded) and column.dtype.kind == "f" and len(column) > SAMPLE_ROWS:
            # Numbering millions of scores, only to refuse them as labels, would take minutes.
            sample = column[:: len(column) // SAMPLE_ROWS]
            fractions = np.unique(sample[np.isfinite(sample) & (sample != np.rint(sample))])
            if 2 * len(fractions) > len(sample):
                raise refusal(
                    "errors.scores_as_labels", column=name, examples=fractions[:3].tolist()
                )
        return column

    def _numbers(self, name: str) -> Floats:
        return arrays.flat_numbers(self._data[name], name)

    def _spot(self, column: str, faulty: Mask) -> Spot:
        first = int(faulty.argmax())
        value = arrays.label_list(_part(self._data[column], slice(first, first + 1)))[0]
        return Spot(self._place(first), value, int(faulty.sum()))

    def _place(self, row: int) -> Message:
        return message("common.position", number=str(row))


def frame_table(frame: Any) -> MemoryTable:
    """A pandas, Polars or Arrow frame, or a dict of columns."""
    if isinstance(frame, Mapping):
        data = {str(name): arrays.container(values, str(name)) for name, values in frame.items()}
        check_aligned(data)
        return MemoryTable(data, "data")
    names = [str(name) for name in arrays.column_names(frame)]
    check_distinct(names)
    data = {name: arrays.frame_column(frame, place) for place, name in enumerate(names)}
    if arrays.library_of(frame) != "pandas":
        return MemoryTable(data, "data")
    # A named index that repeats does not label the rows: it groups them, as a column would.
    for place, name in enumerate(frame.index.names):
        if name is not None and not (level := frame.index.get_level_values(place)).is_unique:
            data.setdefault(str(name), level.to_series())
    return MemoryTable(data, "data", frame.index)


def check_aligned(data: Mapping[str, Any]) -> None:
    """Refuse columns of unequal length, and pandas objects whose rows are in different orders."""
    (first, length), *others = ((name, arrays.length_of(values)) for name, values in data.items())
    for name, other in others:
        if other != length:
            raise refusal("errors.lengths", first=first, rows=length, second=name, others=other)
    for (first, one), (second, another) in combinations(_pandas_indexes(data).items(), 2):
        if not one.equals(another) and one.isin(another).all() and another.isin(one).all():
            raise refusal("errors.index_order", first=first, second=second)


def _pandas_indexes(data: Mapping[str, Any]) -> dict[str, Any]:
    return {
        name: values.index
        for name, values in data.items()
        if hasattr(values, "iloc") and arrays.library_of(values) == "pandas"
    }


def _part(values: Any, part: slice) -> Any:
    return values.take(part) if isinstance(values, Coded) else getattr(values, "iloc", values)[part]
