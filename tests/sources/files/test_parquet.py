import sys

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import acierto
from acierto._sources.files import open_files
from acierto._sources.table import Request
from acierto._tally.schema import Role
from acierto._tally.streams import Wanted
from tests.sources.files.reading import listed, read

ORDER = ["low", "mid", "high"]
GRADES = {"truth": ["high", "low", "high", "low"], "pred": ["mid", "low", "high", "high"]}
ORDERED = pd.DataFrame(GRADES).astype(pd.CategoricalDtype(ORDER, ordered=True))


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a.parquet"


def labels_of(data, **options):
    return list(acierto.evaluate(data=data, **options).labels)


@pytest.mark.parametrize(("name", "value"), [("Pred", 0), ("pred", 1), ("pred_1", 2)])
def test_names_that_differ_in_case_are_different_columns(path, name, value):
    nested = {"notes": [{"pred": [7], "more": {"a": 1}}]}
    pq.write_table(pa.table(nested | {"truth": [1], "Pred": [0], "pred": [1], "pred_1": [2]}), path)
    assert read(path, request=Request("truth", (name,))) == {(1, value): 1}


def test_text_stored_as_bytes_is_text(path):
    columns = {"truth": ["caña".encode()], "pred": ["caña"], "tags": [["sí".encode()]]}
    pq.write_table(pa.table(columns | {"image": [b"\xff\xd8"]}), path)
    assert read(path, request=Request("truth", ("pred",), by=("tags",))) == {
        ("caña", "caña", ("sí",)): 1
    }


@pytest.mark.parametrize(
    "save",
    [
        ORDERED.to_parquet,
        lambda path: ORDERED.to_parquet(path, row_group_size=1),
        lambda path: ORDERED.assign(day=[1, 1, 2, 2]).to_parquet(path, partition_cols=["day"]),
        pl.DataFrame(GRADES).cast(pl.Enum(ORDER)).write_parquet,
    ],
)
def test_an_ordered_category_keeps_its_order(path, save):
    save(path)
    result = acierto.evaluate(data=path).to_dict()
    assert result["labels"] == ORDER
    assert result["matrix"] == [[1, 0, 1], [0, 0, 0], [0, 1, 1]]


def test_a_truth_file_keeps_its_order(path, write):
    ORDERED[["truth"]].to_parquet(path)
    assert labels_of(write("pred\nmid\nlow\nhigh\nhigh\n"), truth_file=path) == ORDER


def test_no_order_is_taken_from_parts_that_disagree(path, tmp_path):
    ORDERED.to_parquet(path)
    backwards = ORDERED.apply(lambda column: column.cat.reorder_categories(ORDER[::-1]))
    backwards.to_parquet(tmp_path / "b.parquet")
    assert labels_of(tmp_path, truth="pred", predicted="truth") == sorted(ORDER)


def test_no_order_is_taken_from_a_file_that_did_not_store_it(path):
    ORDERED[::-1].to_parquet(path, use_dictionary=False)
    assert labels_of(path, truth="pred", predicted="truth") == sorted(ORDER)
    ORDERED.to_parquet(path, use_dictionary=False)
    assert labels_of(path, truth="pred", predicted="truth") == sorted(ORDER)


def test_categories_are_read_without_pyarrow(path, monkeypatch):
    ORDERED.to_parquet(path)
    monkeypatch.setitem(sys.modules, "pyarrow.parquet", None)
    assert labels_of(path, truth="pred", predicted="truth") == sorted(ORDER)


@pytest.mark.parametrize("kind", ["float16", "float32", "float64"])
def test_a_score_has_the_precision_in_which_it_was_stored(path, write, kind):
    pq.write_table(pa.table({"score": np.array([0.7], kind)}), path)
    with open_files([path], truth_file=write("truth\n1\n")) as table:
        assert table.score_type("score") == kind


@pytest.mark.parametrize(("kind", "threshold"), [("float32", 0.7), ("float16", 0.9)])
def test_a_narrow_score_reaches_its_threshold_among_wider_ones(
    path, write, tmp_path, kind, threshold
):
    pq.write_table(pa.table({"truth": [1, 0], "score": np.array([threshold, 0.1], kind)}), path)
    files, errors = [path, write(f"truth,score\n1,{threshold}\n0,0.1\n")], tmp_path / "errors.csv"
    assert acierto.evaluate(data=files, threshold=threshold, errors=errors)["recall"].value == 1
    assert len(errors.read_text().splitlines()) == 1


@pytest.mark.parametrize("kind", ["float16", "float32"])
def test_among_wider_scores_a_narrow_one_is_read_as_it_prints(path, write, kind):
    rng = np.random.default_rng(0)
    scores = np.array([*rng.random(500), *rng.normal(0, 300, 500), 0, 1, 1e-6, -np.inf], kind)
    pq.write_table(pa.table({"truth": ["a"] * len(scores), "score": scores}), path)
    with open_files([path, write("truth,score\na,0.5\n")]) as table:
        found = [row[-1] for row in listed(table, Wanted("score", Role.SCORE))[1]]
    assert found == [*(float(str(score)) for score in scores), 0.5]
