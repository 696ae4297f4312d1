import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import acierto
from acierto._sources import repeats
from acierto._sources.counting import read
from acierto._sources.location import Location, open_table
from acierto._sources.reading import ReadingOptions
from acierto._tally.counted import Settings
from acierto._tally.schema import Columns


@pytest.fixture(params=["csv", "parquet", "dict", "pandas", "polars", "arrow"])
def place(request, tmp_path):
    def put(columns):
        frame = pl.DataFrame(columns)
        if request.param in ("csv", "parquet"):
            getattr(frame, f"write_{request.param}")(path := tmp_path / f"rows.{request.param}")
            return path
        return {"dict": dict, "pandas": pd.DataFrame, "polars": pl.DataFrame, "arrow": pa.table}[
            request.param
        ](columns)

    return put


def repeated(place, name, ids, **roles):
    rows = range(len(ids))
    data = {name: ids, "y": [n % 2 for n in rows], "p": [n % 3 % 2 for n in rows]}
    data["fold"] = [2 * n // len(ids) for n in rows]
    columns = Columns("y", **(roles if "score" in roles else {"predicted": ("p",), **roles}))
    with open_table(Location(place(data))) as table:
        return read(table, columns, ReadingOptions(Settings())).provenance.repeated


@pytest.mark.parametrize("roles", [{}, {"score": ("p",)}], ids=["labels", "scores"])
@pytest.mark.parametrize(
    ("ids", "by", "expected"),
    [
        (["a", "b", "c", "a"], (), ("patient_id", 3)),
        ([7, 7, 8, 8], (), ("patient_id", 2)),
        ([1, 2, 3, 4], (), None),
        (["a", None, "b", None], (), None),
        ([5, 5, 5, 5], (), None),
        ([1, 2, 1, 2], ("fold",), None),
        ([1, 1, 2, 2], ("fold",), ("patient_id", 2)),
    ],
)
def test_ids_that_repeat_within_a_slice_are_noticed(place, ids, by, expected, roles):
    assert repeated(place, "patient_id", ids, by=by, **roles) == expected


def test_clusters_explain_the_repeats(place):
    assert repeated(place, "id", [1, 1, 2, 2], cluster="fold") is None


@pytest.mark.parametrize(("distinct", "expected"), [(30, 30), (2000, 2000), (3999, None)])
def test_a_large_table_is_sampled_first(place, monkeypatch, distinct, expected):
    monkeypatch.setattr(repeats, "FEW_ROWS", 10)
    monkeypatch.setattr(repeats, "_PAIRS_SAMPLED", 200)
    monkeypatch.setattr("acierto._sources.files.repeated_ids._BYTES_PER_ROW", 1)
    ids = (np.arange(4000) % distinct).tolist()
    assert repeated(place, "user", ids) == (expected and ("user", expected))


def test_only_names_of_units_count():
    units = ["ID", "patientId", "Cliente", "nro_cliente", "subject", "userid"]
    others = ["class_id", "run_id", "user_age", "fold", "valid", "index"]
    assert [n for n in units + others if repeats.id_columns([n], Columns("y"))] == units


def test_a_total_in_the_id_column_is_still_skipped(tmp_path):
    rows = "".join(f"{n},{n % 2},1\n" for n in range(20_000))
    (path := tmp_path / "rows.csv").write_text(f"id,truth,pred\n{rows}Total,10000,20000\n{rows}")
    assert acierto.evaluate(data=path).to_dict()["rows"] == 40_000
