import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import acierto

TRUTH = [0, 0, 1, 1]
PAIRS = [[0.9, 0.1], [0.4, 0.6], [0.7, 0.3], [0.2, 0.8]]  # three of the four pairs are in order


def as_spark_writes(vectors):
    fields = {
        "type": pa.int8(),
        "size": pa.int32(),
        "indices": pa.list_(pa.int32()),
        "values": pa.list_(pa.float64()),
    }
    return pa.array([{"type": 1, "values": one} for one in vectors], pa.struct(fields))


@pytest.fixture(
    params=[
        "csv",
        "numpy text",
        "jsonl",
        "parquet",
        "spark parquet",
        "dict",
        "pandas",
        "pandas text",
        "arrow",
        "polars",
        "lazy",
    ]
)
def place(request, tmp_path):
    def put(truth, vectors):
        form, path = request.param, tmp_path / "rows"
        data = {"label": truth, "probability": vectors}
        if form in ("numpy text", "pandas text"):
            data["probability"] = [str(np.array(one)) for one in vectors]
        if form in ("csv", "numpy text"):
            pd.DataFrame(data).to_csv(path, index=False)
        elif form == "jsonl":
            pl.DataFrame(data).write_ndjson(path)
        elif form.endswith("parquet"):
            data["probability"] = vectors if form == "parquet" else as_spark_writes(vectors)
            pq.write_table(pa.table(data), path)
        else:
            frames = {"dict": dict, "arrow": pa.table, "polars": pl.DataFrame, "lazy": pl.LazyFrame}
            return frames.get(form, pd.DataFrame)(data)
        return path

    return put


@pytest.mark.parametrize("named", [{}, {"truth": "label", "score": "probability"}])
@pytest.mark.parametrize("vectors", [PAIRS, [pair[1:] for pair in PAIRS]], ids=["two", "one"])
def test_a_vector_holds_a_score_for_each_class(place, vectors, named):
    assert acierto.evaluate(data=place(TRUTH, vectors), **named)["roc_auc"].value == 0.75


def test_the_elements_follow_the_labels(place):
    data = place(["a", "b", "c"], [[0.8, 0.1, 0.1], [0.1, 0.8, 0.1], [0.1, 0.1, 0.8]])
    assert acierto.evaluate(data=data)["accuracy"].value == 1
    assert acierto.evaluate(data=data, labels=["c", "b", "a"])["accuracy"].value == 1 / 3


def test_a_vector_of_another_length_is_refused(place):
    with pytest.raises(acierto.InputError, match=r"probability\[0\]"):
        acierto.evaluate(data=place(TRUTH, [*PAIRS[:3], [0.2, 0.7, 0.1]]))


def test_a_decimal_comma_makes_no_vector():
    with pytest.raises(acierto.InputError, match="0,06"):
        acierto.evaluate("y", score="p", data={"y": [0, 1], "p": ["[0,06]", "[0,91]"]})


def test_errors_keep_the_vector_as_it_was(tmp_path):
    (path := tmp_path / "in.csv").write_text('y,prob\n0,"[0.9,0.1]"\n1,"[0.7,0.3]"\n')
    acierto.evaluate(data=path, errors=tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text().splitlines() == ["y,prob", '1,"[0.7,0.3]"']


@pytest.mark.parametrize("form", ["jsonl", "csv", "frame", "lazy"])
def test_an_answer_may_come_in_a_list_of_one(tmp_path, form):
    rows = {"target": ["a", "b", "b", "a"], "prediction": [["a"], ["b"], ["a"], ["a"]]}
    pl.DataFrame(rows).write_ndjson(tmp_path / "jsonl")
    pd.DataFrame(rows).to_csv(tmp_path / "csv", index=False)
    data = {"frame": pd.DataFrame(rows), "lazy": pl.LazyFrame(rows)}.get(form, tmp_path / form)
    errors = None if form == "lazy" else tmp_path / "errors.csv"
    found = acierto.evaluate(data=data, errors=errors).to_dict()
    assert (found["labels"], found["metrics"]["accuracy"]["value"]) == (["a", "b"], 0.75)
    assert errors is None or len(errors.read_text().splitlines()) == 2


@pytest.mark.parametrize("labels", [None, [0, 1]])
def test_monitor_reads_vectors_in_rows_with_no_outcomes(labels):
    then = {"truth": TRUTH * 25, "probability": PAIRS * 25}
    now = {"probability": [[0.9, 0.1], [0.4, 0.6], [0.3, 0.7], [0.2, 0.8]] * 25}
    change = acierto.monitor(data=now, reference=then, labels=labels)["flag_rate"]
    assert (change.reference, change.value) == (2 / 4, 3 / 4)


@pytest.mark.parametrize("kind", ["VARCHAR", "DOUBLE[]"])
def test_an_engine_that_cannot_take_a_vector_apart_does_not_blame_the_rows(kind):
    query = f"SELECT y, p::{kind} AS p FROM (VALUES (0, '[0.7, 0.3]'), (1, '[0.2, 0.8]')) t(y, p)"
    with duckdb.connect() as connection, pytest.raises(acierto.InputError, match="lists of scores"):
        acierto.evaluate("y", score="p", data=connection, query=query)


def test_a_few_bad_vectors_in_a_lazy_frame_are_blamed_on_their_rows():
    frame = pl.LazyFrame({"y": [0, 1, 1], "p": [[0.7, 0.3], [0.2, 0.8], [0.5]]})
    with pytest.raises(acierto.InputError, match="a score must be a number"):
        acierto.evaluate("y", score="p", data=frame)


def test_one_stray_list_among_an_engines_scores_is_blamed_on_its_row():
    frame = pl.LazyFrame({"y": [0, 1, 1], "p": ["0.3", "0.8", "[0.5]"]})
    with pytest.raises(acierto.InputError, match="a score must be a number"):
        acierto.evaluate("y", score="p", data=frame)
