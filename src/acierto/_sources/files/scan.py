"""The one pass over the files, and the batches that come of it."""

import re
from collections.abc import Iterator, Sequence

import duckdb

from acierto._errors import refusal
from acierto._sources.files import limits
from acierto._sources.files.duckdb_session import DuckDBSession
from acierto._sources.files.join import Pairing
from acierto._sources.files.part import Field, as_label, stored_labels, with_repairs
from acierto._sources.files.repair.layout import text_of
from acierto._sources.files.repair.ruled_lines import RULE_START
from acierto._sources.files.repair.totals import SUMMARY_WORD
from acierto._sources.files.repeated_ids import IdWatch
from acierto._sources.files.stack import Stack
from acierto._sources.reading import in_declared_order
from acierto._sources.repeats import IdCount
from acierto._tally.rows import Coded, Rows
from acierto._tally.schema import Columns, Role
from acierto._types import Array, Label

_ODD_LABEL = re.compile(rf"{SUMMARY_WORD}|{RULE_START}|.*[\n\0]|\s*$", re.I)
_MOST_JOINS = 8  # in one query; DuckDB takes minutes to plan a few hundred
BOUNDED_BATCH = 1 << 20
LARGE_BATCH = 1 << 24
_BYTES_PER_SCORE = 64  # its place in the tally, and the copies made to sort and merge it


def _total(term: str) -> str:
    return "count(*)" if term == "1" else f"fsum({term})"


def _coded(codes: Array, levels: list[Label], order: Sequence[str] | None) -> Coded:
    if order is None or not {*order, None}.issuperset(levels):
        return Coded(codes, levels)
    return in_declared_order(Coded(codes, levels), map(as_label, order))


class Scan:
    """Holds what the pass found in temporary tables, which DuckDB spills to disk as they grow."""

    def __init__(
        self,
        source: Stack | Pairing,
        columns: Columns,
        engine: DuckDBSession,
        ids: Sequence[str] = (),
    ) -> None:
        self._source = source
        self._columns = columns
        self._engine = engine
        self._table = f"scan{engine.scratch().name}"
        self._ids = IdWatch(source, ids, engine)
        self._fields = [Field(name) for name in columns.keys]
        self._fields += [Field(name, role) for role, name in columns.named("number", "amount")]
        self._numbers = [self._alias(name, role) for role, name in columns.named("number")]
        self._amounts = {role: self._alias(name, role) for role, name in columns.amounts.items()}
        # What a row adds to each sum. Rows that will be grouped count one each, by default.
        self._sums = {} if self._numbers else {"count": "1"}
        for name, factors in columns.sums.items():
            self._sums[name] = " * ".join(self._amounts[role] for role in factors)
        with_repairs(self._read, source.parts, source.name)
        if self._has_doubtful_rows() and sum(part.screen() for part in source.parts):
            with_repairs(self._read, source.parts, source.name)
        if not self._size:
            raise refusal("files.no_rows", source=source.name)

    def _alias(self, column: str, role: Role) -> str:
        return f"f{self._fields.index(Field(column, role))}"

    def _read(self) -> None:
        keys = [f"f{n}" for n in range(len(self._columns.keys))]
        # Rows that weigh nothing are grouped apart, since they must not count as evidence.
        weightless = [f"{self._amounts[Role.WEIGHT]} = 0"] if Role.WEIGHT in self._amounts else []
        # Few rows share a score, so grouping by it would not repay its cost.
        grouping = "" if self._numbers else f"GROUP BY {', '.join(keys + weightless)}"
        sums = [
            f"{_total(term) if grouping else term} AS {name}" for name, term in self._sums.items()
        ]
        ids = self._ids.terms(len(self._fields), grouped=bool(grouping))
        rows = self._source.select([*self._fields, *self._ids.fields])
        [(self._size,)] = self._engine.rows(
            f"CREATE OR REPLACE TABLE {self._table} AS"
            f" SELECT {', '.join(keys + self._numbers + sums + ids)} FROM ({rows}) {grouping}",
            self._source.name,
        )
        self._levels = [self._read_levels(n, name) for n, name in enumerate(self._columns.keys)]

    def _read_levels(self, n: int, column: str) -> list[Label]:
        limit = limits.DISTINCT_LABELS
        [(count,)] = self._engine.rows(
            f"CREATE OR REPLACE TABLE {self._table}_{n} AS"
            " SELECT level, (row_number() OVER (ORDER BY level) - 1)::INTEGER AS code FROM"
            f" (SELECT DISTINCT f{n} AS level FROM {self._table} LIMIT {limit + 1})"
        )
        if count > limit:
            raise refusal("files.many_labels", source=self._source.name, name=column, limit=limit)
        found = self._engine.rows(f"SELECT level FROM {self._table}_{n} ORDER BY code")
        try:
            return stored_labels((level for (level,) in found), self._source.kind(column))
        except (ValueError, RecursionError) as error:  # JSON that only DuckDB accepts
            raise duckdb.InvalidInputException(str(error)) from None

    def _has_doubtful_rows(self) -> bool:
        """Whether a blank row, a total, a repeated header or a stray quote may have been read."""
        names = {name.lower() for part in self._source.parts for name in part.columns}
        names -= {name.lower() for name in self._columns.score}  # they may be named after classes
        texts = (level for levels in self._levels for level in levels if isinstance(level, str))
        odd = (_ODD_LABEL.match(text) or text_of(text).lower() in names for text in texts)
        has_blank = bool(self._levels) and None in self._levels[0]
        if has_blank or any(odd):
            return True
        numbers = " OR ".join(f"isnan({name})" for name in (*self._numbers, *self._sums))
        return bool(self._engine.rows(f"SELECT 1 FROM {self._table} WHERE {numbers} LIMIT 1"))

    def id_counts(self) -> dict[str, IdCount]:
        return self._ids.counts(self._table, grouped=not self._numbers)

    def check_memory(self) -> None:
        """Refuse exact scores that would not fit, before any is fetched."""
        room = self._engine.spare_memory // _BYTES_PER_SCORE
        if self._size * len(self._numbers) <= room:
            return
        counts = " + ".join(f"approx_count_distinct({score})" for score in self._numbers)
        [(distinct,)] = self._engine.rows(f"SELECT {counts} FROM {self._table}", self._source.name)
        if distinct > room:
            raise refusal("files.many_scores", source=self._source.name, rows=self._size)

    def _fetch(self, start: int, stop: int) -> Iterator[Array]:
        """The codes of each key, then the numbers and the sums."""
        keys = range(len(self._levels))
        order = "ORDER BY s.rowid" if len(keys) > _MOST_JOINS else ""
        for first in keys[::_MOST_JOINS] or [0]:  # scores may come with no key
            some = keys[first : first + _MOST_JOINS]
            selected = [f"k{n}.code AS code{n}" for n in some]
            selected += [*self._numbers, *self._sums] if first + _MOST_JOINS >= len(keys) else []
            joins = (
                f"LEFT JOIN {self._table}_{n} k{n} ON f{n} IS NOT DISTINCT FROM k{n}.level"
                for n in some
            )
            yield from self._engine.arrays(
                f"SELECT {', '.join(selected)} FROM {self._table} s {' '.join(joins)}"
                f" WHERE s.rowid >= {start} AND s.rowid < {stop} {order}",
                self._source.name,
            )

    def batches(self, size: int) -> Iterator[Rows]:
        keys = range(len(self._levels))
        owners = map(self._source.owner, self._columns.keys)
        orders = [stack.declared_order(column) for stack, column in owners]
        for start in range(0, self._size, size):
            arrays = self._fetch(start, start + size)
            coded = tuple(_coded(next(arrays), self._levels[n], orders[n]) for n in keys)
            numbers = [next(arrays) for _ in self._numbers]
            yield Rows.of(self._columns, coded, numbers, dict(zip(self._sums, arrays, strict=True)))
        for table in (self._table, *(f"{self._table}_{n}" for n in keys)):
            self._engine.rows(f"DROP TABLE {table}")
