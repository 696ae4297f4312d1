"""An engine's groups, as the batches that a tally is counted from."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from functools import cache
from typing import Any, Protocol

import numpy as np

from acierto._errors import refusal
from acierto._labels.identity import plain, plain_levels, positions
from acierto._messages import message
from acierto._sources.engines.failures import reported
from acierto._sources.engines.plan import Aggregation, Batch, Batches
from acierto._sources.memory.arrays import label_column, number_column
from acierto._sources.memory.memory_table import is_bad
from acierto._sources.table import Binning, Columns, NumberRole, Spot, Table
from acierto._tally.axes import coded
from acierto._tally.precision import ScoreType
from acierto._tally.rows import Coded, Rows, stacked_scores
from acierto._types import Floats, Label, Mask

_BYTES_PER_NUMBER = 40  # at the peak of a merge, which holds the parts, their sum and an order
_ALWAYS_AFFORDABLE = 200_000_000


class Engine(Protocol):
    columns: Sequence[str]

    def groups(self, plan: Aggregation) -> Batches:
        """Run the plan. Either every group comes, or an exception."""

    def head(self) -> Batch:
        """The first rows of every column; nothing if there are none."""

    def declared_order(self, column: str) -> Sequence[Label] | None:
        """The labels of a column whose type lists them, such as an enum."""

    def score_type(self, column: str) -> ScoreType:
        """How a column of numbers is stored."""


class EngineTable(Table):
    def __init__(self, engine: Engine, name: str, paths: Sequence[str] = ()) -> None:
        self._engine, self.name, self.paths = engine, name, tuple(paths)
        self.columns = engine.columns
        self._running = ExitStack()
        for column, times in Counter(self.columns).items():
            if times > 1:
                raise refusal("errors.repeated_column", column=column)

    def close(self) -> None:
        """End the queries that an error left half read."""
        self._running.close()

    def sample(self) -> Mapping[str, Sequence[object]]:
        with reported(self.name):
            head = self._engine.head() or [[] for _ in self.columns]
        listed = (plain_levels(list(values)) for values in head)
        return dict(zip(self.columns, listed, strict=True))

    def aggregate(self, columns: Columns, binning: Binning | None = None) -> Iterator[Rows]:
        plan = Aggregation(
            columns.keys, columns.score, columns.weight, columns.count, bounded=binning is not None
        )
        with reported(self.name):
            orders = [self._engine.declared_order(column) for column in plan.labels]
        held = 0
        for batch in self._groups(plan):
            if plan.scores and not plan.bounded:
                held += len(batch[0]) * (len(plan.scores) + len(plan.sums)) * _BYTES_PER_NUMBER
                if held > _ALWAYS_AFFORDABLE and held > _spare_memory():
                    raise refusal("engines.many_scores", source=self.name)
            keys = map(_labels, plan.labels, batch, orders)
            yield _rows(plan, tuple(keys), batch[len(plan.labels) :])

    def score_type(self, column: str) -> ScoreType:
        with reported(self.name):
            return self._engine.score_type(column)

    def find_labels(self, column: str, labels: Collection[Label]) -> Spot:
        found: Counter[Label] = Counter()
        for values, rows in self._groups(Aggregation((column,))):
            key = _labels(column, values)
            found += _rows_by_label(
                key, rows, np.array([x in labels for x in key.levels])[key.codes]
            )
        return self._spot(found)

    def find_bad_number(self, column: str, role: NumberRole) -> Spot:
        found: Counter[Label] = Counter()
        for values, numbers, rows in self._groups(Aggregation((column,), (column,), suspect=role)):
            bad = is_bad(number_column(numbers), role)
            found += _rows_by_label(_labels(column, values), rows, bad)
        return self._spot(found)

    def _groups(self, plan: Aggregation) -> Iterator[Batch]:
        self.close()  # a connection runs one query at a time
        with reported(self.name):
            batches = self._running.enter_context(closing(self._engine.groups(plan)))
            yield from (batch for batch in batches if batch and len(batch[0]))

    def _spot(self, found: Counter[Label]) -> Spot:
        # An engine's rows have no order, so the example is one that every engine would choose.
        example = min(found, key=lambda value: (-found[value], str(value)), default=None)
        return Spot(message("common.source", source=self.name), example, found.total())


def _rows(plan: Aggregation, keys: tuple[Coded, ...], numbers: Batch) -> Rows:
    columns = [number_column(values) for values in numbers]
    scores = columns[: len(plan.scores)]
    totals = dict(zip(plan.totals, columns[len(scores) :], strict=True))

    def checked(name: str, role: NumberRole) -> Floats | None:
        if name not in totals:
            return None
        return np.where(totals[f"valid_{role}"] == totals["rows"], totals[name], np.nan)

    return Rows(
        keys,
        stacked_scores(scores),
        totals["rows"] if plan.count is None else checked("count", "count"),
        checked("weight", "weight"),
        checked("squares", "weight"),
    )


def _labels(column: str, values: Any, order: Sequence[Label] | None = None) -> Coded:
    if isinstance(values, list) and any(isinstance(value, dict) for value in values):
        raise refusal("engines.not_labels", column=column)
    key = coded(label_column(values))
    levels = [_label(level) for level in key.levels]
    if order is None:
        return Coded(key.codes, levels)
    declared = list(dict.fromkeys([*plain_levels(order), *levels]))
    return Coded(positions(levels, declared)[key.codes], declared, declared=True)


def _label(value: object) -> Label:
    if isinstance(value, tuple | frozenset):
        return tuple(map(_label, value))
    return plain(bytes(value) if isinstance(value, memoryview) else value)


def _rows_by_label(key: Coded, rows: Any, chosen: Mask) -> Counter[Label]:
    found: Counter[Label] = Counter()
    for code, count in zip(key.codes[chosen], number_column(rows)[chosen], strict=True):
        found[key.levels[code]] += int(count)
    return found


@cache
def _spare_memory() -> int:
    from acierto._sources.files.duckdb_session import start_engine

    with start_engine(None) as engine:
        return engine.memory
