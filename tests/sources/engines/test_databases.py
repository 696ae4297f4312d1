"""SQLite and DuckDB: only reading, and leaving the user's connection as it was."""

import sqlite3
import sys
from contextlib import closing

import duckdb
import polars as pl
import pytest

import acierto
from acierto._sources.engines import engine_table

SETUP = [
    "CREATE TABLE scored (y INTEGER, pred INTEGER, p DOUBLE)",
    "INSERT INTO scored VALUES (1, 1, 0.9), (1, 0, 0.4), (0, 0, 0.1), (0, 0, 0.2)",
]
DRIVERS = {"sqlite": sqlite3, "duckdb": duckdb}


@pytest.fixture(params=DRIVERS)
def scheme(request):
    return request.param


@pytest.fixture
def path(scheme, tmp_path):
    path = tmp_path / "my scores #1.db"
    with closing(DRIVERS[scheme].connect(path)) as connection:
        for statement in SETUP:
            connection.execute(statement).fetchall()
        connection.commit()
    return path


@pytest.fixture
def connection(scheme, path):
    with closing(DRIVERS[scheme].connect(path)) as connection:
        yield connection


def accuracy(**where):
    return acierto.evaluate("y", "pred", **where)["accuracy"].value


def test_a_url_is_read_and_nothing_is_written(scheme, path):
    before = path.read_bytes()
    assert accuracy(database=f"{scheme}:///{path}", table="main.scored") == 0.75
    assert (path.read_bytes(), list(path.parent.iterdir())) == (before, [path])


def test_a_relative_url_starts_at_the_working_folder(scheme, path, monkeypatch):
    monkeypatch.chdir(path.parent)
    query = "SELECT * FROM scored WHERE y = 1 AND ';' <> '--'; /* done */"
    assert accuracy(database=f"{scheme}:///{path.name}", query=query) == 0.5


def test_an_absent_database_is_not_created(scheme, tmp_path):
    with pytest.raises(acierto.InputError, match="no database file"):
        accuracy(database=f"{scheme}:///{tmp_path}/absent.db", table="scored")
    assert not list(tmp_path.iterdir())


def test_a_tally_is_not_saved_over_its_database(scheme, path):
    tally = acierto.tally("y", "pred", database=f"{scheme}:///{path}", table="scored")
    with pytest.raises(acierto.InputError):
        tally.save(path)
    assert accuracy(database=f"{scheme}:///{path}", table="scored") == 0.75


@pytest.mark.parametrize(
    "where",
    [
        {"query": "DELETE FROM scored RETURNING *"},
        {"query": "SELECT * FROM scored) t; DELETE FROM scored; SELECT * FROM (SELECT 1"},
        {"table": "scored; DELETE FROM scored"},
        {"table": 'scored"; DELETE FROM scored; --'},
    ],
)
def test_a_statement_that_writes_is_refused(connection, where):
    with pytest.raises(acierto.InputError):
        accuracy(data=connection, **where)
    assert connection.execute("SELECT COUNT(*) FROM scored").fetchall() == [(4,)]


def test_an_open_transaction_is_seen_and_left_open(connection):
    connection.execute("BEGIN")
    connection.execute("INSERT INTO scored VALUES (1, 1, NULL)").fetchall()
    assert accuracy(data=connection, table="scored") == 0.8
    with pytest.raises(acierto.InputError, match='"p"'):
        acierto.evaluate("y", score="p", data=connection, table="scored")
    connection.rollback()
    assert accuracy(data=connection, table="scored") == 0.75


@pytest.fixture
def pending():
    """A DuckDB connection whose table is not committed yet."""
    with duckdb.connect() as connection:
        for statement in ["BEGIN", *SETUP]:
            connection.execute(statement).fetchall()
        yield connection


@pytest.mark.parametrize(
    "query", ["FROM absent", "SELEC y FROM scored", "SELECT y, prde AS pred FROM scored"]
)
def test_a_typo_does_not_abort_a_duckdb_transaction(pending, query):
    with pytest.raises(acierto.InputError, match="no result"):
        accuracy(data=pending, query=query)
    pending.commit()
    assert accuracy(data=pending, table="scored") == 0.75


@pytest.mark.parametrize("as_relation", [False, True])
def test_a_result_left_half_read_does_not_abort_a_duckdb_transaction(pending, as_relation):
    query = "SELECT i % 2 AS y, IF(i % 100 = 0, 'nan'::DOUBLE, i) AS p, IF(i % 9 = 0, -1, 1) AS w"
    query += " FROM range(300000) t(i)"
    where = {"data": pending.sql(query)} if as_relation else {"data": pending, "query": query}
    with pytest.raises(acierto.InputError, match=r'"[pw]"'):
        acierto.tally("y", score="p", weight="w", max_bins=100, **where)
    pending.commit()
    assert accuracy(data=pending, table="scored") == 0.75


@pytest.mark.parametrize(
    "route", ["connection", "relation", pytest.param("ibis", marks=pytest.mark.engine)]
)
def test_an_aborted_duckdb_transaction_is_told(pending, route):
    query = "SELECT i AS y, ('x' || i)::INTEGER AS pred FROM range(2) t(i)"
    where = {"data": pending, "query": query}
    if route == "relation":
        where = {"data": pending.sql(query)}
    if route == "ibis":
        import ibis

        schema = {"y": "int64", "pred": "int32"}
        where = {"data": ibis.duckdb.from_connection(pending).sql(query, schema=schema)}
    with pytest.raises(acierto.InputError, match=r"convert.*\n.*aborted your open transaction"):
        accuracy(**where)
    pending.rollback()
    with pytest.raises(acierto.InputError, match="convert") as raised:
        accuracy(**where)
    assert "transaction" not in str(raised.value)


def test_a_misspelt_name_in_a_query_is_not_taken_for_text(connection):
    with pytest.raises(acierto.InputError, match=r"The engine said.*prde"):
        accuracy(data=connection, query='SELECT "y", "prde" AS pred FROM scored')


def test_a_table_name_with_a_dot_can_be_quoted(connection):
    connection.execute('CREATE TABLE "v1.2" AS SELECT * FROM scored').fetchall()
    assert accuracy(data=connection, table='main."v1.2"') == 0.75


def test_a_collation_does_not_join_labels(scheme, connection):
    connection.execute("CREATE TABLE pets (y TEXT COLLATE NOCASE, pred TEXT COLLATE NOCASE)")
    connection.execute("INSERT INTO pets VALUES ('a', 'a'), ('a', 'A'), ('A', 'A')").fetchall()
    assert accuracy(data=connection, table="pets") == 2 / 3
    if scheme == "duckdb":
        assert accuracy(data=connection.table("pets")) == 2 / 3


def test_a_closed_connection_is_an_error(connection):
    connection.close()
    with pytest.raises(acierto.InputError, match="no result"):
        accuracy(data=connection, table="scored")


def test_a_row_factory_is_neither_used_nor_changed():
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.executescript(";".join(SETUP))
        connection.row_factory = lambda _, row: row[0]
        assert accuracy(data=connection, table="scored") == 0.75
        assert connection.execute("SELECT 7").fetchall() == [7]


def test_a_failure_after_some_groups_gives_no_result():
    class Failing(sqlite3.Cursor):
        has_answered = False

        def fetchmany(self, size):
            if self.has_answered:
                raise sqlite3.OperationalError("connection lost")
            self.has_answered = True
            return super().fetchmany(2)

    class Flaky(sqlite3.Connection):
        def cursor(self):
            return super().cursor(Failing)

    with closing(sqlite3.connect(":memory:", factory=Flaky)) as connection:
        connection.executescript(";".join(SETUP))
        with pytest.raises(acierto.InputError, match="connection lost"):
            accuracy(data=connection, table="scored")


@pytest.mark.parametrize("max_bins", [None, 100])
def test_a_lazy_frame_that_fails_late_gives_no_result(max_bins):
    scores = pl.Series(["0.5"] * 200_000 + ["broken"])
    frame = pl.LazyFrame({"p": scores}).select(y=pl.lit(1), p=pl.col("p").cast(pl.Float64))
    with pytest.raises(acierto.InputError, match="no result"):
        acierto.tally("y", score="p", data=frame, max_bins=max_bins)


def test_lists_of_labels_are_multilabel_and_lists_of_indicators_are_refused():
    sets = pl.LazyFrame({"y": [["a", "b"], [], ["c"]], "pred": [["a"], ["b"], ["c"]]})
    assert acierto.evaluate("y", "pred", data=sets)["f1_micro"].value == pytest.approx(4 / 6)
    with pytest.raises(acierto.InputError, match='"y"'):
        accuracy(data=pl.LazyFrame({"y": [[0, 1, 1]], "pred": [[1, 0, 0]]}))


def test_an_enum_keeps_its_order():
    order = ["low", "mid", "high"]
    frame = pl.LazyFrame({"y": order[::-1], "pred": order}).cast(pl.Enum(order))
    with duckdb.connect() as connection:
        connection.execute("CREATE TYPE level AS ENUM ('low', 'mid', 'high')")
        query = "SELECT x::level y, x::level pred FROM unnest(['mid', 'high', 'low']) t(x)"
        places = [{"data": frame}, {"data": connection.sql(query)}]
        for where in [*places, {"data": connection, "query": query}]:
            assert acierto.evaluate("y", "pred", **where).to_dict()["labels"] == order


def test_scores_that_would_not_fit_name_the_way_out(connection, monkeypatch):
    monkeypatch.setattr(engine_table, "spare_memory", lambda: 10)
    with pytest.raises(acierto.InputError, match="max_bins"):
        acierto.evaluate("y", score="p", data=connection, table="scored")
    binned = acierto.evaluate("y", score="p", data=connection, table="scored", max_bins=100)
    assert binned["roc_auc"].value == 1


@pytest.mark.parametrize(
    ("where", "words"),
    [
        ({"data": 7}, "type int.*lazy frame.*DB-API"),
        ({"database": "sqlite:///x.db"}, "either table= or query="),
        ({"database": "sqlite:///x.db", "table": "t", "query": "q"}, "not both"),
        ({"database": "sqlite:///x.db", "table": "t", "data": "x.csv"}, "already says"),
        ({"database": "sqlite:///x.db", "table": ""}, "cannot be empty"),
        ({"database": "x.db", "table": "t"}, "takes sqlite:///"),
        ({"data": pl.LazyFrame({"y": [1]}), "table": "t"}, "only to a database"),
        ({"data": pl.LazyFrame({"y": [1]}), "spark": "local"}, "by their paths"),
        ({"data": ["absent.csv"], "spark": "local"}, "no file or folder"),
        ({"data": ["_hidden.csv"], "spark": "local"}, "passes over"),
    ],
)
def test_impossible_requests_say_what_is_possible(where, words):
    with pytest.raises(acierto.InputError, match=words):
        accuracy(**where)


def test_an_unknown_url_is_not_repeated():
    with pytest.raises(acierto.InputError) as raised:
        accuracy(database="other://me:hunter2@127.0.0.1/db", table="t")
    assert "hunter2" not in str(raised.value)


def test_a_missing_extra_is_named(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "psycopg", None)
    monkeypatch.setitem(sys.modules, "pyspark.sql", None)
    with pytest.raises(acierto.InputError, match=r'pip install "\.\[postgres\]"'):
        accuracy(database="postgresql://127.0.0.1/db", table="t")
    with pytest.raises(acierto.InputError, match=r'pip install "\.\[spark\]"'):
        accuracy(data=tmp_path, spark="local")
