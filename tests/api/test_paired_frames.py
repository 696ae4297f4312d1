"""Frames pair by `id` as files do."""

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import acierto

TRUTHS = {"id": [1, 2, 3, 4], "truth": ["no", "no", "yes", "yes"]}
OLD = {"id": [4, 3, 2, 1], "pred": ["no", "yes", "no", "no"]}
NEW = {"id": [2, 1, 4, 3], "pred": ["no", "no", "yes", "yes"]}


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, pa.table, dict])
def test_a_frame_takes_its_truth_from_another(frame):
    result = acierto.evaluate(data=frame(OLD), truth_file=frame(TRUTHS), id="id")
    assert result.matrix.tolist() == [[2, 0], [1, 1]]
    assert "parquet" not in result.render()


def test_a_file_and_a_frame_pair_by_an_index(tmp_path):
    pd.DataFrame(OLD).to_csv(path := tmp_path / "old.csv", index=False)
    truths = pd.DataFrame(TRUTHS).set_index("id")
    assert acierto.evaluate(data=path, truth_file=truths, id="id")["recall"] == 0.5


def test_each_frame_in_a_dict_is_a_model():
    models = {"old": pd.DataFrame(OLD), "new": pl.DataFrame(NEW)}
    result = acierto.compare(data=models, truth_file=pd.DataFrame(TRUTHS), id="id")
    assert result["new"]["recall"].difference == 0.5


def test_an_id_that_one_frame_lacks_is_named():
    with pytest.raises(acierto.InputError, match=r'truth_file.*"4"'):
        acierto.evaluate(data=pd.DataFrame(OLD), truth_file=pd.DataFrame(TRUTHS)[:3], id="id")


def test_what_is_no_table_is_refused():
    with pytest.raises(acierto.InputError, match="cannot be paired"):
        acierto.evaluate(data=pd.DataFrame(OLD), truth_file=[0, 1, 1, 0], id="id")
