"""Parquet files, with the columns that their folders' names stand for."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import Any

import duckdb

from acierto._errors import refusal
from acierto._messages import Message
from acierto._sources.files import parquet_notes
from acierto._sources.files.duckdb_session import DuckDBSession, literal
from acierto._sources.files.folders import Partition
from acierto._sources.files.local_copy import Input
from acierto._sources.files.part import JSON, TEXT, Part, header_names, stored_values
from acierto._sources.table import SAMPLE_ROWS, row_of
from acierto._tally.precision import ScoreType

_INTEGERS = ("TINYINT", "SMALLINT", "INTEGER", "BIGINT")
_NATIVE = {"BOOLEAN", "FLOAT", "DOUBLE", TEXT, *_INTEGERS, *(f"U{kind}" for kind in _INTEGERS)}
_DIGITS_OF_A_DOUBLE = 15
_ZONED = "TIMESTAMP WITH TIME ZONE"
_LIST_OF_OBJECTS = re.compile(r"STRUCT\(.*\)(\[])+")  # such as spans
_SPARK_VECTOR = re.compile(
    r'STRUCT\("?type"? TINYINT, "?size"? INTEGER, indices \S+ "?values"? DOUBLE\[]\)'
)


def _kind(stored: str) -> str:
    """The nearest type whose values are plain Python ones."""
    if _SPARK_VECTOR.fullmatch(stored):
        return "DOUBLE[]"
    if _LIST_OF_OBJECTS.fullmatch(stored):
        return JSON
    if stored.endswith("[]"):
        return _kind(stored[:-2]).replace(JSON, "DOUBLE") + "[]"
    if decimal := re.fullmatch(r"DECIMAL\((\d+),(\d+)\)", stored):
        if decimal[2] == "0":
            return "HUGEINT"
        # As JSON, a whole number keeps every digit, which an id needs.
        return "DOUBLE" if int(decimal[1]) <= _DIGITS_OF_A_DOUBLE else JSON
    return stored if stored in _NATIVE else TEXT


def _as_kind(cell: str, stored: str) -> str:
    """SQL for a cell as its `_kind`. Impala and older writers store text as plain bytes."""
    if _SPARK_VECTOR.fullmatch(stored):  # scores are dense, which is type 1; features may not be
        return f"CASE WHEN ({cell})['type'] = 1 THEN ({cell})['values'] END"
    if stored == "BLOB":
        return f"coalesce(try(decode({cell})), {cell}::{TEXT})"
    if stored == "BLOB[]":
        return f"list_transform({cell}, lambda item: {_as_kind('item', 'BLOB')})"
    if _LIST_OF_OBJECTS.fullmatch(stored):
        return f"to_json({cell})"
    if _kind(stored) == JSON:
        digits = f"rtrim(rtrim({cell}::{TEXT}, '0'), '.')"
        return rf"regexp_replace({digits}, '^(-?)(\.|$)', '\10\2')::JSON"  # .5 is no JSON
    return f"{cell}::{_kind(stored)}"


def _top_level(schema: Sequence[tuple[Any, ...]]) -> Iterator[tuple[str, str | None]]:
    """The name and logical type of each column, from a schema that is listed depth first."""
    nested = 0  # fields still to come inside the current column
    for name, logical_type, children in schema[1:]:
        if nested:
            nested -= 1
        else:
            yield name, logical_type
        nested += children or 0


class ParquetPart(Part):
    def __init__(self, source: Input, engine: DuckDBSession, partition: Partition) -> None:
        super().__init__(source, engine)
        self._file = engine.file(source.path)
        rows = f"read_parquet({self._file}, hive_partitioning = false)"
        types = [kind for _, kind, *_ in self._rows(f"DESCRIBE FROM {rows}")]
        # DESCRIBE renames a column whose name differs from another's only in case.
        schema = f"SELECT name, logical_type, num_children FROM parquet_schema({self._file})"
        self._stored = list(_top_level(self._rows(schema)))
        names = [name for name, _ in self._stored]
        added = {name: value for name, value in partition.items() if name not in names}
        self.columns = header_names([*names, *added], self.name)
        types += [TEXT] * len(added)
        self._types: list[str] = types
        cells = [f"#{n + 1}" for n in range(len(names))]
        cells += ["NULL" if value is None else literal(value) for value in added.values()]
        as_text = self._times_as_text(names)
        self.kinds = [TEXT if n in as_text else _kind(stored) for n, stored in enumerate(types)]
        selected = (
            f"{as_text.get(n) or _as_kind(cell, types[n])} AS c{n}" for n, cell in enumerate(cells)
        )
        self._relation = f"(SELECT {', '.join(selected)} FROM {rows})"

    def _times_as_text(self, names: Sequence[str]) -> dict[int, str]:
        """SQL for the columns of periods and of zoned times, as whoever saved them saw them."""
        periods, zones = parquet_notes.periods(self._notes), parquet_notes.zones(self._notes)
        found = {}
        for n, (name, stored) in enumerate(zip(names, self._types, strict=False)):
            if stored == _ZONED:
                found[n] = parquet_notes.zoned_text(
                    f"#{n + 1}", self._known(zones.get(name, "UTC"))
                )
            elif _ZONED in stored:  # within a list or a structure
                self._rows("SET GLOBAL TimeZone = 'UTC'")
            elif stored == "BIGINT" and name in periods:
                found[n] = parquet_notes.period_text(f"#{n + 1}", periods[name])
        return found

    def _known(self, zone: str) -> str:
        """The zone, or UTC in place of one that DuckDB does not know."""
        if re.fullmatch(r"[-+\w/:]+", zone):
            with suppress(duckdb.Error):
                self.engine.rows(f"SELECT {parquet_notes.zoned_text('now()', zone)}")
                return zone
        return "UTC"

    @cached_property
    def _notes(self) -> dict[bytes, bytes]:
        return dict(self._rows(f"SELECT key, value FROM parquet_kv_metadata({self._file})"))

    def _rows(self, query: str) -> list[tuple[Any, ...]]:
        try:
            return self.engine.rows(query)
        except (duckdb.Error, UnicodeError):
            raise refusal("files.damaged_parquet", source=self.name) from None

    @cached_property
    def head(self) -> Sequence[Sequence[object]]:  # type: ignore[override]
        columns = zip(*self._rows(f"FROM {self._relation} LIMIT {SAMPLE_ROWS}"), strict=True)
        return list(zip(*map(stored_values, columns, self.kinds), strict=True))

    def check_readable(self, index: int) -> None:
        """DuckDB reads a decimal of over 38 digits as a double, in which long ids become one."""
        is_rounded = self._types[index] == "DOUBLE" and "Decimal" in str(self._stored[index][1])
        long = f"SELECT 1 FROM {self._relation} WHERE abs(c{index}) >= {2**53} LIMIT 1"
        if is_rounded and self._rows(long):
            raise refusal("files.long_decimal", source=self.name, name=self.columns[index])

    def repair(self) -> None:
        self._rows(f"SELECT max(hash(COLUMNS(*))) FROM {self._relation}")  # names a damaged part

    def place(self, row: int) -> Message:
        return row_of(self.name, row + 1)

    def holds_dates(self, index: int) -> bool:
        return self._types[index].startswith(("DATE", "TIMESTAMP"))

    def score_type(self, index: int) -> ScoreType:
        if self.kinds[index] not in ("FLOAT", "FLOAT[]"):
            return "float64"
        return "float16" if "Float16" in str(self._stored[index][1]) else "float32"

    def declared_order(self, index: int) -> Sequence[str] | None:
        if index >= len(self._stored) or self.kinds[index] != TEXT or not self._may_have_order:
            return None
        return _ordered_categories(self.source.path, self._stored[index][0])

    @cached_property
    def _may_have_order(self) -> bool:
        """Spares most files the time that it takes to import PyArrow."""
        if b"pandas" in self._notes:
            return b'"ordered": true' in self._notes[b"pandas"]
        return b"ARROW:schema" in self._notes


def _ordered_categories(path: Path, column: str) -> list[str] | None:
    """The order is that of the column's dictionary page, which DuckDB does not show.

    Without PyArrow no order is known, and a report that needs one says that it was assumed.
    """
    try:
        arrow, parquet = import_module("pyarrow"), import_module("pyarrow.parquet")
    except ImportError:
        return None
    with suppress(arrow.ArrowException, KeyError, OSError), parquet.ParquetFile(path) as file:
        if not getattr(file.schema_arrow.field(column).type, "ordered", False):
            return None
        for batch in file.iter_batches(1, columns=[column]):
            chunks = map(file.metadata.row_group(0).column, range(file.metadata.num_columns))
            if any(c.path_in_schema == column and c.has_dictionary_page for c in chunks):
                return list(batch.column(0).dictionary.cast("string").to_pylist())
            break
    return None
