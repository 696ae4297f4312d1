"""Frames, series and engines that hold their rows in less usual ways."""

import sqlite3
from contextlib import closing
from datetime import datetime
from decimal import Decimal

import duckdb
import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import sqlalchemy

import acierto

ROWS = {"truth": [1, 0, 0], "predicted": [1, 1, 0]}
VECTORS = [[0.2, 0.8], [0.7, 0.3], [0.4, 0.6]]


@pytest.mark.parametrize("kind", [pa.decimal32(5, 2), pa.decimal64(5, 2)])
def test_a_narrow_arrow_decimal_is_read_or_left_alone(kind):
    table = pa.table(ROWS | {"fee": pa.array([Decimal("1.5"), None, Decimal("1.5")], kind)})
    assert acierto.evaluate(data=table).matrix.tolist() == [[1, 1], [0, 1]]
    assert len(acierto.evaluate(data=table, by="fee").to_dict()["slices"]) == 2


@pytest.mark.parametrize(
    "score",
    [
        pl.Series(VECTORS),
        pl.Series(VECTORS, dtype=pl.Array(pl.Float32, 2)),
        pl.Series([row[1:] for row in VECTORS]),
        [row[1:] for row in VECTORS],
        pd.Series(VECTORS, index=[7, 8, 9]),
        pa.array(VECTORS),
        pa.chunked_array([VECTORS[:1], VECTORS[1:]]),
    ],
)
def test_a_series_of_lists_holds_a_score_for_each_class(score):
    assert acierto.evaluate(ROWS["truth"], score=score).matrix.tolist() == [[1, 1], [0, 1]]


@pytest.mark.parametrize("pool", [sqlalchemy.StaticPool, sqlalchemy.SingletonThreadPool])
def test_a_pool_of_one_connection_keeps_its_open_transaction(pool):
    engine = sqlalchemy.create_engine("sqlite://", poolclass=pool)
    with engine.connect() as mine:
        mine.exec_driver_sql("CREATE TABLE t (truth, predicted)")
        mine.exec_driver_sql("INSERT INTO t VALUES (1, 1), (0, 1), (0, 0)")
        assert acierto.evaluate(data=engine, table="t").rows == 3
        assert mine.exec_driver_sql("SELECT count(*) FROM t").scalar() == 3
        mine.rollback()
        assert mine.exec_driver_sql("SELECT count(*) FROM t").scalar() == 0
    engine.dispose()


@pytest.mark.parametrize("name", ["a;b", "it's", "a--b", 'a"b"', "a`b"])
def test_sqlite_takes_a_name_in_brackets(name):
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute(f"CREATE TABLE t AS SELECT 1 AS [{name}], '[x;y]' AS note")
        query = f"SELECT [{name}] AS truth, 1 AS predicted FROM t WHERE note = '[x;y]';"
        assert acierto.evaluate(data=database, query=query, labels=[0, 1]).rows == 1


def test_a_zoned_column_in_duckdb_needs_no_other_package():
    with duckdb.connect() as database:
        rows = database.sql(
            "SELECT range % 2 AS truth, 1 AS predicted, now() AS seen FROM range(4)"
        )
        assert acierto.evaluate(data=rows).rows == 4


def test_binning_a_lazy_frame_names_the_polars_that_it_needs(monkeypatch):
    monkeypatch.delattr(pl.LazyFrame, "collect_batches")
    frame = pl.LazyFrame({"truth": [0, 1], "score": [0.1, 0.9]})
    with pytest.raises(acierto.InputError, match=r"Polars 1\.34"):
        acierto.evaluate(data=frame, max_bins=10)


@pytest.mark.parametrize("form", ["pandas", "arrow", "parquet"])
def test_written_cells_are_what_a_frame_shows(tmp_path, form):
    data = frame = pd.DataFrame(
        {
            "truth": [0, 1],
            "score": np.float32([0.7, 0.9]),
            "half": np.float16([0.1, 0.2]),
            "vector": [np.float32([0.3, 0.7])] * 2,
            "day": pd.to_datetime(["2026-01-02", None]).as_unit("ns"),
            "seen": pd.to_datetime(["2026-01-02 10:30"] * 2),
            "month": pd.period_range("2026-01", periods=2, freq="M"),
        }
    )
    if form == "arrow":
        data = pa.table(frame)
    elif form == "parquet":
        frame.to_parquet(data := tmp_path / "rows.parquet")
    acierto.evaluate("truth", score="score", data=data, errors=tmp_path / "wrong.xlsx")
    _, row = openpyxl.load_workbook(tmp_path / "wrong.xlsx").active
    day, seen = datetime(2026, 1, 2), datetime(2026, 1, 2, 10, 30)
    assert [cell.value for cell in row] == [0, 0.7, 0.1, "[0.3, 0.7]", day, seen, "2026-01"]
    assert row[4].number_format == "yyyy-mm-dd"


def test_emoji_in_a_slice_fit_in_the_name_of_its_sheet(tmp_path):
    result = acierto.evaluate([0, 1, 1, 0], [0, 1, 0, 0], by={"📊" * 20: list("abab")})
    result.save(tmp_path / "report.xlsx")
    names = openpyxl.load_workbook(tmp_path / "report.xlsx").sheetnames
    assert any("📊" in name for name in names)
    assert max(len(name.encode("utf-16-le")) for name in names) <= 62
