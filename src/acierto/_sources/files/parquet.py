"""Parquet files, with the columns that their folders' names stand for."""

from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from typing import Any

import duckdb

from acierto._errors import refusal
from acierto._messages import Message
from acierto._sources.files.engine import Engine, literal
from acierto._sources.files.front import Input
from acierto._sources.files.part import SAMPLE_ROWS, TEXT, Part, column_names
from acierto._sources.files.places import row_of

_INTEGERS = ("TINYINT", "SMALLINT", "INTEGER", "BIGINT")
_NATIVE = {"BOOLEAN", "FLOAT", "DOUBLE", TEXT, *_INTEGERS, *(f"U{kind}" for kind in _INTEGERS)}


def _kind(stored: str) -> str:
    """The nearest type whose values are plain Python ones."""
    if stored.endswith("[]"):
        return _kind(stored[:-2]) + "[]"
    if stored.startswith("DECIMAL"):
        return "HUGEINT" if stored.endswith(",0)") else "DOUBLE"
    return stored if stored in _NATIVE else TEXT


class ParquetPart(Part):
    def __init__(self, source: Input, engine: Engine, partition: Mapping[str, str | None]) -> None:
        super().__init__(source.name, engine)
        file = f"read_parquet({engine.file(source.path)}, hive_partitioning = false)"
        schema = self._rows(f"DESCRIBE FROM {file}")
        stored = [name for name, *_ in schema]
        added = {name: value for name, value in partition.items() if name not in stored}
        self.columns = column_names([*stored, *added], self.name)
        self.kinds = [_kind(kind) for _, kind, *_ in schema] + [TEXT] * len(added)
        cells = [f"#{n + 1}" for n in range(len(stored))]
        cells += ["NULL" if value is None else literal(value) for value in added.values()]
        selected = (f"{cell}::{self.kinds[n]} AS c{n}" for n, cell in enumerate(cells))
        self._relation = f"(SELECT {', '.join(selected)} FROM {file})"

    def _rows(self, query: str) -> list[tuple[Any, ...]]:
        try:
            return self.engine.rows(query)
        except (duckdb.Error, UnicodeError):
            raise refusal("files.damaged_parquet", source=self.name) from None

    @cached_property
    def head(self) -> Sequence[Sequence[object]]:  # type: ignore[override]
        return self._rows(f"FROM {self._relation} LIMIT {SAMPLE_ROWS}")

    def relation(self, used: Collection[int] = ()) -> str:
        return self._relation

    def repair(self) -> None:
        self._rows(f"SELECT max(hash(COLUMNS(*))) FROM {self._relation}")  # names a damaged part

    def place(self, row: int) -> Message:
        return row_of(self.name, row + 1)
