"""Where each database departs from the standard."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from typing import Any

from acierto._errors import refusal
from acierto._sources.engines.engine_table import Engine
from acierto._sources.engines.failures import noticing_abort
from acierto._sources.engines.frames import duckdb_enum, lineage, with_float32
from acierto._sources.engines.plan import BATCH_GROUPS, Batch, Batches, transposed
from acierto._sources.engines.sql import SqlEngine
from acierto._sources.engines.statements import with_strict_names
from acierto._tally.precision import ScoreType
from acierto._types import Label

_IDLE = 0  # libpq's status outside a transaction
_BOOLEAN, _REAL = 16, 700  # PostgreSQL's numbers for its types
_NUMERIC = frozenset({20, 21, 23, 700, 701, 1700})
_UNPADDED = {1042: "TEXT", 1014: "TEXT[]"}  # char(n) and its arrays lose their padding as these


class SQLiteEngine(SqlEngine):
    mark = "`"
    dialect = "sqlite"

    def __init__(self, connection: Any, table: str | None, query: str | None) -> None:
        super().__init__(connection, table, query and with_strict_names(query))

    def _cursor(self) -> AbstractContextManager[Any]:
        cursor = self._connection.cursor()
        cursor.row_factory = None
        return closing(cursor)

    def _number(self, name: str) -> str:
        # A cast alone makes 0 of any text. The comparison holds only for text that is a number.
        column = self._column(name)
        return f"CASE WHEN CAST({column} AS NUMERIC) = {column} THEN CAST({column} AS REAL) END"

    def _spelling(self, name: str) -> str | None:
        return f"{self._column(name)} COLLATE BINARY"


class DuckDBEngine(SqlEngine):
    dialect = "duckdb"

    def declared_order(self, column: str) -> Sequence[Label] | None:
        return duckdb_enum(self._types[column])

    def score_type(self, column: str) -> ScoreType:
        return "float32" if self._types[column].id == "float" else "float64"

    @contextmanager
    def _cursor(self) -> Iterator[Any]:
        # DuckDB's cursors are other connections, blind to this one's transaction and its views.
        try:
            with noticing_abort(lambda: self._connection.execute("SELECT 1").fetchall()):
                yield self._connection
        except GeneratorExit:
            self._connection.abort()  # a half-read result would keep the connection busy
            raise

    def _describe(self, statement: str) -> Sequence[Sequence[Any]]:
        # Parsed elsewhere and bound without running, so that a typo cannot abort a transaction.
        with self._connection.cursor() as elsewhere:
            elsewhere.extract_statements(statement)
        with self._cursor() as connection:
            return list(connection.sql(statement).description)

    def _batch(self, cursor: Any, rows: Sequence[Any]) -> Batch:
        return with_float32(
            transposed(rows), [kind.id == "float" for _, kind, *_ in cursor.description]
        )

    def _number(self, name: str) -> str:
        return f"TRY_CAST({self._column(name)} AS DOUBLE)"

    def _spelling(self, name: str) -> str | None:
        return f"encode({self._column(name)})" if self._types[name].id == "varchar" else None


class PostgresEngine(SqlEngine):
    def declared_order(self, column: str) -> Sequence[Label] | None:
        listed = self._fetch(
            "SELECT enumlabel FROM pg_catalog.pg_enum"
            f" WHERE enumtypid = {int(self._types[column])} ORDER BY enumsortorder"
        )
        return [label for (labels,) in listed for label in labels] or None

    def score_type(self, column: str) -> ScoreType:
        return "float32" if self._types[column] == _REAL else "float64"

    def _cursor(self) -> AbstractContextManager[Any]:
        cursor = self._connection.cursor()
        if hasattr(cursor, "row_factory"):
            cursor.row_factory = (lambda _: tuple) if _driver(cursor) == "psycopg" else None
        return closing(cursor)

    def _describe(self, statement: str) -> Sequence[Sequence[Any]]:
        with self._reading():
            return super()._describe(statement)

    def _fetch(self, statement: str, *, is_long: bool = False) -> Batches:
        with self._reading() as cursor:
            if not is_long:  # a cursor on the server would rule out a parallel plan
                yield from super()._fetch(statement)
                return
            cursor.execute(f"DECLARE acierto_groups NO SCROLL CURSOR FOR {statement}")
            while True:
                cursor.execute(f"FETCH {BATCH_GROUPS} FROM acierto_groups")
                if not (rows := cursor.fetchall()):
                    return
                yield self._batch(cursor, rows)

    @contextmanager
    def _reading(self) -> Iterator[Any]:
        """Unable to write, and undone afterwards: a failure cannot spoil the user's transaction."""
        is_nested = self._is_in_transaction()
        with self._cursor() as cursor:
            if is_nested or self._connection.autocommit:
                cursor.execute("SAVEPOINT acierto" if is_nested else "BEGIN")
            try:
                cursor.execute("SET LOCAL transaction_read_only = on")
                cursor.execute("SET LOCAL extra_float_digits = 3")  # or scores may come rounded
                yield cursor
            except BaseException:
                with suppress(Exception):  # a lost connection has nothing left to undo
                    self._undo(cursor, is_nested)
                raise
            self._undo(cursor, is_nested)

    def _is_in_transaction(self) -> bool:
        return bool(self._connection.info.transaction_status != _IDLE)

    def _undo(self, cursor: Any, is_nested: bool) -> None:
        if is_nested:
            # One at a time: a driver may prepare what it sends, which allows only one statement.
            cursor.execute("ROLLBACK TO acierto")
            cursor.execute("RELEASE acierto")
        elif self._connection.autocommit:
            cursor.execute("ROLLBACK")
        else:
            self._connection.rollback()

    def _label(self, name: str) -> str:
        unpadded = _UNPADDED.get(self._types[name])
        return f"CAST({self._column(name)} AS {unpadded})" if unpadded else self._column(name)

    def _number(self, name: str) -> str:
        if self._types[name] == _BOOLEAN:
            return f"CAST(CAST({self._column(name)} AS INTEGER) AS DOUBLE PRECISION)"
        return super()._number(name)

    def _spelling(self, name: str) -> str | None:
        is_exact = self._types[name] == _BOOLEAN or self._types[name] in _NUMERIC
        return None if is_exact else f'CAST({self._column(name)} AS TEXT) COLLATE "C"'


class Pg8000Engine(PostgresEngine):
    def _is_in_transaction(self) -> bool:
        return bool(self._connection._in_transaction)  # it has no public way to ask


class MySqlEngine(SqlEngine):
    dialect = "mysql"

    def __init__(self, connection: Any, table: str | None, query: str | None) -> None:
        self._connection = connection
        [[[mode]]] = self._fetch("SELECT @@SESSION.sql_mode")
        if "ANSI_QUOTES" not in str(mode):  # it would take our "names" for text
            raise refusal("engines.mysql")
        super().__init__(connection, table, query)


def connection_engine(connection: Any, table: str | None, query: str | None) -> Engine:
    # A pool hands out a wrapper, which would hide what database this is.
    connection = getattr(connection, "driver_connection", connection)
    return _ENGINES.get(_driver(connection), SqlEngine)(connection, table, query)


_ENGINES: dict[str, type[SqlEngine]] = {
    "sqlite3": SQLiteEngine,
    "duckdb": DuckDBEngine,
    "psycopg": PostgresEngine,
    "psycopg2": PostgresEngine,
    "pg8000": Pg8000Engine,
    **dict.fromkeys(("pymysql", "MySQLdb", "mysql", "mariadb"), MySqlEngine),
}


def _driver(value: object) -> str:
    packages = (package for package, _ in lineage(value))
    return next((package for package in packages if package in _ENGINES), "")
