"""A column that names the unit sampled, and repeats, is the cluster unasked."""

import sqlite3

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import acierto
from acierto._reading import default_cluster
from acierto._reading.unit_names import names_person, unit_columns
from acierto._sources import repeats
from acierto._sources.files.stack import Stack


def visits(patients=30, each=4, name="patient_id"):
    """Every patient's first visit, then every second one, and so on."""
    generator = np.random.default_rng(0)
    patient = np.tile(np.arange(patients), each)
    score = generator.random(patients)[patient] * 0.6 + patient % 2 * 0.3
    return pd.DataFrame({name: patient, "truth": patient % 2, "score": score.round(3)})


def report(data, **options):
    return acierto.evaluate(data=data, **options).to_dict()


def codes(result):
    return [finding["code"] for finding in result["findings"]]


def limits(result):
    return [result["metrics"]["accuracy"][end] for end in ("value", "low", "high")]


@pytest.fixture(params=["csv", "parquet", "pandas", "polars", "arrow", "lazy", "duckdb", "sqlite"])
def route(request, tmp_path):
    def judge(frame, **options):
        if request.param in ("csv", "parquet"):
            path = tmp_path / f"rows.{request.param}"
            getattr(frame, f"to_{request.param}")(path, index=False)
            return report(path, **options)
        if request.param == "sqlite":
            frame.to_sql("rows", connection := sqlite3.connect(":memory:"), index=False)
            try:
                return report(connection, table="rows", **options)
            finally:
                connection.close()
        made = {
            "pandas": lambda frame: frame,
            "polars": pl.from_pandas,
            "arrow": pa.table,
            "lazy": lambda frame: pl.from_pandas(frame).lazy(),
            "duckdb": duckdb.from_df,
        }
        return report(made[request.param](frame), **options)

    return judge


def test_every_route_takes_the_ids_as_if_they_were_named(route):
    rows = visits()
    found, independent = route(rows), route(rows, cluster=False)
    named = acierto.evaluate(rows.truth, score=rows.score, cluster=rows.patient_id).to_dict()
    assert (found["clusters"], independent["clusters"]) == (30, None)
    assert limits(found) == pytest.approx(limits(named))
    assert "rows_repeat" in codes(found)
    assert "rows_repeat" not in codes(independent)
    assert route(visits(each=1))["clusters"] is None


def test_a_row_with_no_id_is_a_cluster_of_its_own(route):
    rows = visits().assign(patient_id=lambda rows: "p" + rows.patient_id.astype(str))
    lacks_id = rows.index % 3 == 0  # all the visits of 10 patients
    filled = rows.assign(patient_id=rows.patient_id.mask(lacks_id, rows.index.astype(str)))
    found = route(rows.assign(patient_id=rows.patient_id.mask(lacks_id)))
    assert found["clusters"] == 20 + 40
    assert limits(found) == pytest.approx(limits(report(filled, cluster="patient_id")))


def test_names():
    people = ["patientId", "Cliente", "nro_cliente", "userid", "subject_id", "MRN", "NHC"]
    units = ["ID", "subject", "cluster", "rowIndex", ".row", "hospital_id"]
    others = ["class_id", "run_id", "user_age", "fold", "valid", "index", "row", "country_id"]
    assert unit_columns(others + units + people) == people + units
    assert list(filter(names_person, others + units + people)) == people


@pytest.mark.parametrize(
    ("name", "values", "clusters"),
    [("cluster", 19, None), ("cluster", 20, 20), ("user", 4, 4), ("user", 1, None)],
)
def test_few_values_are_a_feature_unless_they_are_people(name, values, clusters):
    assert report(visits(values, name=name))["clusters"] == clusters


def test_the_coarsest_unit_is_taken():
    rows = visits(100).assign(
        hospital_id=lambda rows: rows.patient_id // 4, cluster=lambda rows: rows.patient_id % 5
    )
    assert report(rows)["clusters"] == 25


def test_an_id_that_the_class_decides_is_no_unit():
    breed = np.arange(120) % 30
    rows = {"breed_id": breed, "truth": breed, "pred": breed // 2 * 2, "user": np.arange(120) // 2}
    assert report(rows)["clusters"] == 60


def test_slices_do_not_hide_the_repeats():
    assert report(visits().assign(visit=np.arange(120) // 30), by="visit")["clusters"] == 30


def test_a_count_repeats_its_person():
    assert report(visits(each=1).assign(n=3), count="n")["clusters"] == 30


@pytest.mark.parametrize("size", [7, 30, 50])
def test_batches_add_up_to_the_whole(size):
    rows = visits()
    total = sum(acierto.tally(data=rows[at : at + size]) for at in range(0, 120, size))
    assert limits(report(total)) == pytest.approx(limits(report(rows)))
    assert "rows_repeat" in codes(report(total))
    assert report(total, cluster=False)["clusters"] is None


def test_a_saved_tally_holds_ids_only_if_they_repeat(tmp_path):
    once = visits(each=1).assign(patient_id=lambda rows: "mrn" + rows.patient_id.astype(str))
    paths = [tmp_path / "once.tally", tmp_path / "again.tally"]
    for rows, path in zip((once, visits()), paths, strict=True):
        acierto.tally(data=rows).save(path)
    assert b"mrn" not in paths[0].read_bytes()
    assert [report(one)["clusters"] for one in (paths[0], paths, paths[::-1])] == [None, 60, 60]


def test_batches_with_different_units_do_not_add():
    with pytest.raises(acierto.InputError, match="different columns"):
        acierto.tally(data=visits()) + acierto.tally(data=visits(name="user"))


def test_the_other_commands():
    rows = visits().assign(other=lambda rows: rows.score**2)
    for options in ({}, {"cluster": False}):
        results = (
            acierto.decide(data=rows, **options),
            acierto.compare(data=rows, score=["score", "other"], **options),
            acierto.monitor(data=rows, reference=rows.copy(), **options),
            acierto.monitor(data=rows.drop(columns="truth"), reference=rows, **options),
        )
        assert {one.to_dict()["clusters"] for one in results} == {None if options else 30}


def test_too_many_ids_are_only_reported(monkeypatch):
    monkeypatch.setattr(default_cluster, "MOST_CLUSTERS", 29)
    found = report(visits())
    assert found["clusters"] is None
    assert "rows_repeat" in codes(found)


@pytest.fixture
def sampled(monkeypatch):
    monkeypatch.setattr(repeats, "FEW_ROWS", 10)
    monkeypatch.setattr(repeats, "_PAIRS_SAMPLED", 20)


@pytest.mark.parametrize(("ids", "clusters"), [(3, 3), (2000, 2000), (3999, None)])
@pytest.mark.parametrize("output", ["score", "pred"])
def test_a_large_file_gives_one_answer_in_any_order(sampled, tmp_path, ids, clusters, output):
    row = np.arange(4000)
    rows = pd.DataFrame({"user": row % ids, "truth": row // 7 % 2, output: row // 5 % 2})
    for ordered in (rows, rows.sort_values("user")):
        ordered.to_csv(path := tmp_path / "rows.csv", index=False)
        assert report(path)["clusters"] == clusters


def test_a_file_whose_ids_do_not_repeat_is_scanned_once(sampled, tmp_path, monkeypatch):
    scans, select = [], Stack.select
    monkeypatch.setattr(Stack, "select", lambda *given: scans.append(1) or select(*given))
    visits(4000, 1).to_csv(path := tmp_path / "rows.csv", index=False)
    assert report(path, truth="truth", score="score")["clusters"] is None
    assert len(scans) == 1


def test_a_total_in_the_id_column_is_still_skipped(tmp_path):
    rows = "".join(f"{n},{n % 2},1\n" for n in range(20_000))
    (path := tmp_path / "rows.csv").write_text(f"id,truth,pred\n{rows}Total,10000,20000\n{rows}")
    assert report(path)["rows"] == 40_000
