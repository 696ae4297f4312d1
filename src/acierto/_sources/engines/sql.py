"""The plan as one SQL statement, for any DB-API connection."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, closing
from typing import Any

from acierto._sources.engines.engine_table import Engine
from acierto._sources.engines.plan import (
    BATCH_GROUPS,
    Aggregation,
    Batch,
    Batches,
    finite_rule,
    joined,
    transposed,
)
from acierto._sources.engines.statements import quoted, source_of
from acierto._tally.schema import Columns, Role

# PostgreSQL raises an error when a product underflows. A weight this small adds nothing anyway.
_NEGLIGIBLE = 1e-150


class SqlEngine(Engine):
    """Standard SQL. Subclasses hold what one database does differently."""

    mark = '"'
    dialect = "postgres"  # SQLGlot's name for the way that a query quotes its text

    def __init__(self, connection: Any, table: str | None, query: str | None) -> None:
        self._connection = connection
        self._source = f"{source_of(table, query, self.mark, self.dialect)} source_rows"
        description = self._describe(f"SELECT * FROM {self._source} WHERE 1 = 0")
        self.columns = [str(column[0]) for column in description]
        self._types = {str(column[0]): column[1] for column in description}

    def groups(self, plan: Aggregation) -> Batches:
        return self._fetch(self._statement(plan), is_long=bool(plan.numbers))

    def head(self, rows: int) -> Batch:
        selected = _named(map(self._label, self.columns))
        return joined(self._fetch(f"SELECT {selected} FROM {self._source} LIMIT {rows}"))

    def id_count(self, column: str) -> Batch:
        label = self._label(column)
        selected = _named([f"COUNT({label})", f"COUNT(DISTINCT {label})"])
        return joined(self._fetch(f"SELECT {selected} FROM {self._source}"))

    def _cursor(self) -> AbstractContextManager[Any]:
        return closing(self._connection.cursor())

    def _batch(self, cursor: Any, rows: Sequence[Any]) -> Batch:
        # A connection may have been set to give its rows as dictionaries.
        return transposed([list(row.values()) if isinstance(row, Mapping) else row for row in rows])

    def _describe(self, statement: str) -> Sequence[Sequence[Any]]:
        with self._cursor() as cursor:
            cursor.execute(statement)
            description = list(cursor.description)
            cursor.fetchall()
        return description

    def _fetch(self, statement: str, *, is_long: bool = False) -> Batches:
        with self._cursor() as cursor:
            cursor.execute(statement)
            while rows := cursor.fetchmany(BATCH_GROUPS):
                yield self._batch(cursor, rows)

    def _column(self, name: str) -> str:
        # Qualified, so that no database can take the name for a string.
        return f"source_rows.{quoted(name, self.mark)}"

    def _label(self, name: str) -> str:
        return self._column(name)

    def _number(self, name: str) -> str:
        return f"CAST({self._column(name)} AS DOUBLE PRECISION)"

    def _spelling(self, name: str) -> str | None:
        """What else to group by, where a collation could put "Yes" and "yes" in one group."""
        return None

    def _is_valid(self, name: str, role: Role) -> str:
        return " AND ".join(finite_rule(role).in_sql(self._number(name)))

    def _statement(self, plan: Aggregation) -> str:
        keys = [*map(self._label, plan.columns.keys), *map(self._number, plan.numbers)]
        selected = [*keys, "COUNT(*)", *(f"SUM({term})" for term in self._terms(plan.columns))]
        unselected = list(filter(None, map(self._spelling, plan.columns.keys)))
        if plan.columns.weight is not None:
            unselected.append(_or_zero(f"{self._number(plan.columns.weight)} > {_NEGLIGIBLE}", "1"))
        grouped = ", ".join(dict.fromkeys([*keys, *unselected]))
        kept = ""
        if plan.suspect:
            kept = f" WHERE {_or_zero(self._is_valid(plan.numbers[0], plan.suspect), '1')} = 0"
        return f"SELECT {_named(selected)} FROM {self._source}{kept} GROUP BY {grouped}"

    def _terms(self, columns: Columns) -> Iterator[str]:
        """What a row adds to each of the totals that follow the number of rows."""
        factors = {}
        for role, name in columns.amounts.items():
            valid, number = self._is_valid(name, role), self._number(name)
            factors[role] = _or_zero(f"{valid} AND {number} > {_NEGLIGIBLE}", number)
            yield _or_zero(valid, "1")
        for roles in columns.sums.values():
            yield " * ".join(factors[role] for role in roles)


def _named(terms: Iterable[str]) -> str:
    return ", ".join(f"{term} AS result_{at}" for at, term in enumerate(terms))


def _or_zero(condition: str, value: str) -> str:
    return f"CASE WHEN {condition} THEN {value} ELSE 0 END"
