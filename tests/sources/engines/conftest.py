"""Puts an Arrow table in each engine. An engine that is not installed is a failure, not a skip."""

import itertools
import os
import secrets
import shutil
import socket
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

SMALL = ["sqlite", "standard_sql", "duckdb", "duckdb_relation", "polars"]
LARGE = ["dask", "ibis", "postgres", "spark"]
SPARK_MASTER = "local-cluster[2,1,1024]"
POSTGRES_TYPES = {
    "bool": "boolean",
    "int64": "bigint",
    "float": "real",
    "double": "double precision",
    "string": "text",
    "list<item: string>": "text[]",
}
serial = itertools.count()


@pytest.fixture(params=[*SMALL, *(pytest.param(name, marks=pytest.mark.engine) for name in LARGE)])
def engine(request):
    return request.param


@pytest.fixture
def place(request, engine):
    """A function from an Arrow table to the keywords that read it from the engine."""
    return request.getfixturevalue(f"in_{engine}")


def quoted(name):
    return '"' + name.replace('"', '""') + '"'


def records(rows):
    return list(zip(*(column.to_pylist() for column in rows.columns), strict=True))


@pytest.fixture
def in_sqlite():
    def put(rows):
        connection.execute(f"CREATE TABLE scored ({', '.join(map(quoted, rows.column_names))})")
        marks = ", ".join("?" * rows.num_columns)
        connection.executemany(f"INSERT INTO scored VALUES ({marks})", records(rows))
        return {"data": connection, "table": "scored"}

    with closing(sqlite3.connect(":memory:")) as connection:
        yield put


class OtherDriver:
    """A connection from a driver that acierto does not know."""

    def __init__(self, connection):
        self.connection = connection

    def cursor(self):
        return self.connection.cursor()


@pytest.fixture
def in_standard_sql():
    def put(rows):
        connection.from_arrow(rows).create("scored")
        return {"data": OtherDriver(connection), "table": "scored"}

    with duckdb.connect() as connection:
        yield put


@pytest.fixture
def in_duckdb():
    def put(rows):
        connection.register("scored", rows)
        return {"data": connection, "query": "SELECT * FROM scored; -- all of it"}

    with duckdb.connect() as connection:
        yield put


@pytest.fixture
def in_duckdb_relation():
    with duckdb.connect() as connection:
        yield lambda rows: {"data": connection.from_arrow(rows)}


@pytest.fixture
def in_polars():
    return lambda rows: {"data": pl.from_arrow(rows).lazy()}


@pytest.fixture
def in_dask():
    import dask
    import dask.dataframe as dd

    with dask.config.set({"dataframe.convert-string": False}):  # it would turn lists into text
        yield lambda rows: {
            "data": dd.from_pandas(rows.to_pandas(integer_object_nulls=True), npartitions=3)
        }


@pytest.fixture
def in_ibis():
    import ibis

    return lambda rows: {"data": ibis.memtable(rows)}


@pytest.fixture
def in_spark(spark, tmp_path):
    def put(rows):
        pq.write_table(rows, path := tmp_path / "scored.parquet")
        return {"data": spark.read.parquet(str(path))}

    return put


@pytest.fixture
def in_postgres(postgres):
    def put(rows):
        name = f"scored_{next(serial)}"
        columns = (f"{quoted(f.name)} {POSTGRES_TYPES[str(f.type)]}" for f in rows.schema)
        postgres.execute(f"CREATE TABLE {name} ({', '.join(columns)})")
        with postgres.cursor().copy(f"COPY {name} FROM STDIN") as copy:
            for record in records(rows):
                copy.write_row(record)
        return {"data": postgres, "table": f"public.{name}"}

    return put


@pytest.fixture(scope="session")
def spark(tmp_path_factory):
    from pyspark.sql import SparkSession

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        settings = {
            "spark.ui.enabled": "false",
            "spark.ui.showConsoleProgress": "false",
            "spark.driver.host": "127.0.0.1",
            "spark.sql.warehouse.dir": str(tmp_path_factory.mktemp("warehouse")),
            "spark.sql.shuffle.partitions": "2",
            "spark.sql.codegen.wholeStage": "false",  # compiling takes longer than these few rows
            "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1",
            "spark.executor.extraJavaOptions": "-XX:TieredStopAtLevel=1",
        }
        session = SparkSession.builder.master(SPARK_MASTER).config(map=settings).getOrCreate()
    yield session
    session.stop()


@pytest.fixture
def postgres(postgres_url):
    import psycopg

    with closing(psycopg.connect(postgres_url)) as connection:
        yield connection


@pytest.fixture(scope="session")
def postgres_url():
    """A server of our own on loopback, which asks for a password."""
    found = [shutil.which("initdb"), *Path("/usr/lib/postgresql").glob("*/bin/initdb")]
    if not (initdb := next(filter(None, found), None)):
        pytest.fail("PostgreSQL is not installed: initdb was not found")
    user = "nobody" if hasattr(os, "geteuid") and os.geteuid() == 0 else None  # it refuses root
    password, port = secrets.token_hex(8), free_port()

    def run(program, *arguments):
        command = [Path(initdb).resolve().with_name(program), "-D", "data", *arguments]
        subprocess.run(command, cwd=folder, user=user, check=True, env=os.environ | {"LC_ALL": "C"})

    with tempfile.TemporaryDirectory(prefix="acierto-postgres-") as folder:
        Path(folder, "password").write_text(password)
        if user:
            shutil.chown(folder, user)
            shutil.chown(Path(folder, "password"), user)
        run(
            "initdb", "-U", "tester", "--pwfile=password", "-A", "scram-sha-256", "-E", "UTF8", "-N"
        )
        options = f"-p {port} -h 127.0.0.1 -c unix_socket_directories= -c fsync=off"
        run("pg_ctl", "-o", options, "-l", "log", "-w", "start")
        try:
            yield f"postgresql://tester:{password}@127.0.0.1:{port}/postgres"
        finally:
            run("pg_ctl", "-m", "immediate", "-w", "stop")


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@pytest.fixture
def ten_rows():
    """tp = 3, fn = 1, fp = 2, tn = 4."""
    return pa.table({"y": [1] * 4 + [0] * 6, "pred": [1, 1, 1, 0, 1, 1, 0, 0, 0, 0]})
