"""The plan as one Narwhals group-by, for any lazy frame."""

import operator
from collections.abc import Sequence
from functools import reduce
from typing import Any

import narwhals as nw

from acierto._errors import refusal
from acierto._sources import vectors
from acierto._sources.engines.engine_table import Engine
from acierto._sources.engines.frames import Frame
from acierto._sources.engines.plan import Aggregation, Batch, Batches, finite_rule, joined
from acierto._sources.table import SAMPLE_ROWS
from acierto._tally.precision import ScoreType
from acierto._tally.schema import Role
from acierto._types import Label

_NARROW: dict[str, ScoreType] = {"Float16": "float16", "Float32": "float32"}


class LazyEngine(Engine):
    def __init__(self, frame: Frame) -> None:
        self._frame = frame
        self.columns = frame.columns

    def groups(self, plan: Aggregation) -> Batches:
        self._check_numbers([*plan.numbers, *plan.columns.amounts.values()])
        # Names of our own, since each engine reads something into dots, quotes or stars.
        place = self.columns.index
        labels = {f"label_{at}": place(name) for at, name in enumerate(plan.columns.keys)}
        numbers = {f"number_{at}": place(name) for at, name in enumerate(plan.numbers)}
        amounts = {f"row_{role}": place(name) for role, name in plan.columns.amounts.items()}
        picked = self._frame.pick(labels, numbers | amounts)
        fetch = self._frame.batches if numbers else self._frame.few_batches
        for piece in self._frame.pieces(picked) if plan.bounded else [picked]:
            grouped = _grouped(nw.from_native(piece), plan, [*labels, *numbers])
            yield from fetch(grouped.to_native())

    def head(self, rows: int) -> Batch:
        picked = self._frame.pick({f"label_{at}": at for at in range(len(self.columns))}, {})
        return self._frame.head(picked, rows)

    def id_count(self, column: str) -> Batch:
        ids = nw.from_native(self._frame.pick({"label": self.columns.index(column)}, {}))
        groups = ids.drop_nulls().group_by("label").agg(nw.len().alias("rows"))
        counts = groups.select(nw.sum("rows"), nw.len().alias("ids"))
        return joined(self._frame.few_batches(counts.to_native()))

    def is_vector(self, column: str) -> bool:
        return self._frame.is_vector(self.columns.index(column))

    def spread(self, column: str) -> tuple[str, ...]:
        place = self.columns.index(column)
        first = self._frame.head(self._frame.pick({"label": place}, {}), SAMPLE_ROWS)
        names = vectors.element_names(column, vectors.width_of(first[0]) if first else 0)
        if names == (column,) or not set(names) <= set(self.columns):
            self._frame = type(self._frame)(self._frame.with_elements(place, names))
            self.columns = self._frame.columns
        return names

    def declared_order(self, column: str) -> Sequence[Label] | None:
        return self._frame.declared_order(self.columns.index(column))

    def score_type(self, column: str) -> ScoreType:
        return _NARROW.get(type(self._type_of(column)).__name__, "float64")

    def _type_of(self, column: str) -> nw.dtypes.DType:
        picked = self._frame.pick({"label": self.columns.index(column)}, {})
        kind: nw.dtypes.DType = nw.from_native(picked).collect_schema()["label"]
        return kind

    def _check_numbers(self, columns: Sequence[str]) -> None:
        """Some engines would cast a date to a number without a word."""
        for column in columns:
            kind = self._type_of(column)
            if kind.is_temporal() or kind.is_nested():
                raise refusal("engines.not_numbers", column=column, kind=type(kind).__name__)


def _grouped(frame: nw.LazyFrame[Any], plan: Aggregation, keys: list[str]) -> nw.LazyFrame[Any]:
    if plan.suspect:
        frame = frame.filter(_one_if_valid("number_0", plan.suspect) == 0)
    terms = {f"valid_{role}": _one_if_valid(f"row_{role}", role) for role in plan.columns.amounts}
    for name, factors in plan.columns.sums.items():
        terms[name] = reduce(operator.mul, (_or_zero(f"row_{role}", role) for role in factors))
    unselected = {"weighs": _or_zero("row_weight", Role.WEIGHT) > 0} if "weight" in terms else {}
    if terms:
        frame = frame.with_columns(**terms, **unselected)
    totals = frame.group_by(*keys, *unselected).agg(nw.len().alias("rows"), *map(nw.sum, terms))
    return totals.select(*keys, *plan.totals)


def _is_valid(column: str, role: Role) -> nw.Expr:
    number, valid = nw.col(column), finite_rule(role)
    in_range = (number >= valid.least) & (number <= valid.most)
    return in_range & (number == number.round()) if valid.whole else in_range


def _one_if_valid(column: str, role: Role) -> nw.Expr:
    return nw.when(_is_valid(column, role)).then(1).otherwise(0).cast(nw.Int64)


def _or_zero(column: str, role: Role) -> nw.Expr:
    return nw.when(_is_valid(column, role)).then(nw.col(column)).otherwise(0.0)
