import sqlite3

import numpy as np
import pyarrow as pa
import pytest

import acierto

ROWS = {"y": [1, 1, 0, 0], "pred": [1, 0, 0, 0]}


def test_sqlalchemy_engines_and_connections_are_read(tmp_path):
    sqlalchemy = pytest.importorskip("sqlalchemy")
    engine = sqlalchemy.create_engine(f"sqlite:///{tmp_path}/rows.db")
    with engine.begin() as connection:
        connection.exec_driver_sql("CREATE TABLE t (y, pred)")
        connection.exec_driver_sql("INSERT INTO t VALUES (1, 1), (1, 0), (0, 0), (0, 0)")
        assert acierto.evaluate(data=connection, table="t")["accuracy"].value == 0.75
    assert acierto.evaluate(data=engine, query="SELECT * FROM t")["accuracy"].value == 0.75
    assert engine.pool.checkedout() == 0
    engine.dispose()


def test_an_arrow_stream_is_read_once():
    stream = pa.table(ROWS).to_reader(1)
    assert acierto.evaluate(data=stream)["accuracy"].value == 0.75


def test_mysql_in_its_default_mode_is_refused_with_a_way_out():
    class Cursor(sqlite3.Cursor):
        def execute(self, statement):
            return super().execute(statement.replace("@@SESSION.sql_mode", "'STRICT_TRANS_TABLES'"))

    class Connection(sqlite3.Connection):
        __module__ = "pymysql.connections"

        def cursor(self):
            return super().cursor(Cursor)

    connection = Connection(":memory:")
    with pytest.raises(acierto.InputError, match=r"(?s)MySQL.*read_database"):
        acierto.evaluate(data=connection, table="t")
    connection.close()


def test_narrow_dictionaries_may_differ_between_chunks():
    names = [f"c{n}" for n in range(200)]
    kind = pa.dictionary(pa.int8(), pa.string())
    truth = pa.chunked_array([pa.array(names[:100], kind), pa.array(names[100:], kind)])
    assert acierto.evaluate(truth, names[:150] + ["c0"] * 50)["accuracy"].value == 0.75


def test_arrow_booleans_of_one_byte_are_labels():
    truth = pa.ExtensionArray.from_storage(pa.bool8(), pa.array([1, 5, 0, 0], pa.int8()))
    assert acierto.evaluate(truth, ROWS["pred"])["accuracy"].value == 0.75


def test_a_sparse_tensor_is_made_dense():
    class Tensor:
        layout = "torch.sparse_coo"
        detach = cpu = lambda self: self

        def to_dense(self):
            return np.array(ROWS["y"])

    assert acierto.evaluate(Tensor(), ROWS["pred"])["accuracy"].value == 0.75
