"""An engine's groups, as the batches that a tally is counted from."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from typing import Any

import numpy as np

from acierto._errors import refusal
from acierto._labels.identity import plain, plain_levels
from acierto._messages import message
from acierto._sources import vectors
from acierto._sources.drawing import Draw
from acierto._sources.engines.failures import reported
from acierto._sources.engines.plan import Aggregation, Batch, Batches
from acierto._sources.memory.arrays import label_column, number_column
from acierto._sources.memory.drawn_rows import draw_from
from acierto._sources.memory_limit import spare_memory
from acierto._sources.reading import in_declared_order
from acierto._sources.repeats import IdCount
from acierto._sources.table import SAMPLE_ROWS, Spot, Table, check_distinct
from acierto._tally.axes import coded
from acierto._tally.precision import ScoreType
from acierto._tally.rows import Coded, Rows
from acierto._tally.schema import Columns, Role
from acierto._types import Floats, Label, Mask

_DRAWN_FROM = 100_000  # engines share no hash function, so the draw is made here from so many rows
_BYTES_PER_NUMBER = 40  # at the peak of a merge, which holds the parts, their sum and an order


class Engine(ABC):
    columns: Sequence[str]

    @abstractmethod
    def groups(self, plan: Aggregation) -> Batches:
        """Run the plan. Either every group comes, or an exception."""

    @abstractmethod
    def head(self, rows: int) -> Batch:
        """The first rows of every column; nothing if there are none."""

    @abstractmethod
    def id_count(self, column: str) -> Batch:
        """One row: how many rows have a value in the column, and how many values there are."""

    def is_vector(self, column: str) -> bool:
        """Whether a column's type is a list of numbers that the engine can take apart."""
        return False

    def spread(self, column: str) -> tuple[str, ...]:
        """Add a column for each element of a vector, after the others, and name them."""
        return ()

    def declared_order(self, column: str) -> Sequence[Label] | None:
        """The labels of a column whose type lists them, such as an enum."""
        return None

    def score_type(self, column: str) -> ScoreType:
        """How a column of numbers is stored. DB-API gives no common name to a narrower type."""
        return "float64"


class EngineTable(Table):
    def __init__(self, engine: Engine, name: str, paths: Sequence[str] = ()) -> None:
        self._engine, self.name, self.paths = engine, name, tuple(paths)
        self.columns = engine.columns
        self._running = ExitStack()
        check_distinct(self.columns)

    def close(self) -> None:
        """End the queries that an error left half read."""
        self._running.close()

    def sample(self) -> Mapping[str, Sequence[object]]:
        return self._first(SAMPLE_ROWS)

    def draw(self) -> Draw:
        return draw_from(self._first(_DRAWN_FROM))

    def _first(self, rows: int) -> Mapping[str, Sequence[object]]:
        self.close()  # a connection runs one query at a time
        with reported(self.name):
            head = self._engine.head(rows) or [[] for _ in self.columns]
        cells = dict(zip(self.columns, head, strict=False))
        held = {name: cells[name] for name in cells if self._engine.is_vector(name)}
        shown = {**cells, **vectors.for_detection(held)}
        return {name: plain_levels(list(values)) for name, values in shown.items()}

    def spread(self, column: str) -> tuple[str, ...]:
        with reported(self.name):
            return self._engine.spread(column) if self._engine.is_vector(column) else ()

    def aggregate(self, columns: Columns, bounded: bool = False) -> Iterator[Rows]:
        plan = Aggregation(columns, bounded=bounded)
        with reported(self.name):
            orders = [self._engine.declared_order(column) for column in columns.keys]
        held = 0
        for batch in self._groups(plan):
            if plan.numbers and not bounded:
                held += len(batch[0]) * (len(plan.numbers) + len(columns.sums)) * _BYTES_PER_NUMBER
                if held > spare_memory():
                    raise refusal("engines.many_scores", source=self.name)
            keys = list(map(_labels, columns.keys, batch, orders))
            yield _rows(plan, keys, [number_column(values) for values in batch[len(keys) :]])

    def count_ids(self, columns: Sequence[str]) -> Mapping[str, IdCount]:
        self.close()  # a connection runs one query at a time
        with reported(self.name):
            counts = {column: self._engine.id_count(column) for column in columns}
        return {
            column: IdCount(*(int(np.nansum(number_column(cells))) for cells in row))
            for column, row in counts.items()
        }

    def score_type(self, column: str) -> ScoreType:
        with reported(self.name):
            return self._engine.score_type(column)

    def find_labels(self, column: str, labels: Collection[Label]) -> Spot:
        found: Counter[Label] = Counter()
        for values, rows in self._groups(Aggregation(Columns(column))):
            key = _labels(column, values)
            found += _rows_by_label(key, rows, key.holds(labels))
        return self._spot(found)

    def find_bad_number(self, column: str, role: Role) -> Spot:
        found: Counter[Label] = Counter()
        plan = Aggregation(Columns(column, score=(column,)), suspect=role)  # as stored, and as cast
        for values, numbers, rows in self._groups(plan):
            bad = role.valid.rejects(number_column(numbers))
            found += _rows_by_label(_labels(column, values), rows, bad)
        if role is Role.SCORE and self._holds_vectors(column):
            raise refusal("engines.vector", source=self.name, column=column)
        return self._spot(found)

    def _holds_vectors(self, column: str) -> bool:
        """Judged by the first rows, so that one stray list is still a fault of its row."""
        return bool(vectors.width_of(self.sample().get(column, ())))

    def _groups(self, plan: Aggregation) -> Iterator[Batch]:
        self.close()  # a connection runs one query at a time
        with reported(self.name):
            batches = self._running.enter_context(closing(self._engine.groups(plan)))
            yield from (batch for batch in batches if batch and len(batch[0]))

    def _spot(self, found: Counter[Label]) -> Spot:
        # An engine's rows have no order, so the example is one that every engine would choose.
        example = min(found, key=lambda value: (-found[value], str(value)), default=None)
        return Spot(message("common.source", source=self.name), example, found.total())


def _rows(plan: Aggregation, keys: Sequence[Coded], numbers: Sequence[Floats]) -> Rows:
    kept = len(plan.numbers)
    totals = dict(zip(plan.totals, numbers[kept:], strict=True))
    sums = {"count": totals["rows"]}
    for name, factors in plan.columns.sums.items():
        # NaN marks a group with an invalid row. Each earlier factor has a sum of its own.
        is_valid = totals[f"valid_{factors[-1]}"] == totals["rows"]
        sums[name] = np.where(is_valid, totals[name], np.nan)
    return Rows.of(plan.columns, keys, numbers[:kept], sums)


def _labels(column: str, values: Any, order: Sequence[Label] | None = None) -> Coded:
    if isinstance(values, list) and any(isinstance(value, dict) for value in values):
        raise refusal("engines.not_labels", column=column)
    key = coded(label_column(values))
    key = Coded(key.codes, [_label(level) for level in key.levels])
    return key if order is None else in_declared_order(key, plain_levels(order))


def _label(value: object) -> Label:
    if isinstance(value, tuple | frozenset):
        return tuple(map(_label, value))
    return plain(bytes(value) if isinstance(value, memoryview) else value)


def _rows_by_label(key: Coded, rows: Any, chosen: Mask) -> Counter[Label]:
    found: Counter[Label] = Counter()
    for code, count in zip(key.codes[chosen], number_column(rows)[chosen], strict=True):
        found[key.levels[code]] += int(count)
    return found
