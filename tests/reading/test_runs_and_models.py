"""Runs and long tables of models give one answer on every route, and are never pooled unseen."""

import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest

import acierto

ROWS, SEEDS = 60, 3


@pytest.fixture(scope="module")
def long():
    generator = np.random.default_rng(0)
    model, seed, id = np.indices((2, SEEDS, ROWS)).reshape(3, -1)
    score = (generator.random(len(id)) + (0.2 + 0.3 * model) * (id % 2)) / 1.5
    columns = {"model": np.array(["old", "new"])[model], "seed": seed, "id": id, "truth": id % 2}
    table = pd.DataFrame(columns | {"predicted": (score > 0.45) * 1, "score": score})
    return pd.concat([table[:1], table[1:].sample(frac=1, random_state=0)])


@pytest.fixture(scope="module")
def expected(long):
    """The same rows as arrays, paired by pandas."""
    old, new = (long[long.model == name].sort_values(["seed", "id"]) for name in ("old", "new"))
    outputs = {
        role: {"old": old[role].to_numpy(), "new": new[role].to_numpy()}
        for role in ("predicted", "score")
    }
    rows = {role: old[name].to_numpy() for role, name in (("run", "seed"), ("id", "id"))}
    return figures(acierto.compare(old.truth.to_numpy(), **outputs, **rows))


def figures(result):
    assert result.to_dict()["runs"] == SEEDS
    found = (result["new"][name] for name in ("accuracy", "roc_auc"))
    return [number for one in found for number in (one.difference, one.low, one.p_value)]


def saved(table, path):
    table.to_csv(path, index=False)
    return path


def test_a_long_table_on_every_route(long, expected, tmp_path):
    with closing(sqlite3.connect(tmp_path / "rows.db")) as database:
        long.to_sql("rows", database, index=False)
    parts = [
        saved(part, tmp_path / f"{at}.csv") for at, (_, part) in enumerate(long.groupby("seed"))
    ]
    truth = saved(long[["id", "truth"]].drop_duplicates(), tmp_path / "truth.csv")
    routes = [
        {"data": long, "run": "seed", "id": "id"},
        {"data": pl.DataFrame(long.to_dict("list")).lazy()},
        {"data": parts},
        {
            "data": saved(long.drop(columns="truth"), tmp_path / "p.csv"),
            "truth_file": truth,
            "id": "id",
        },
        {"database": f"sqlite:///{tmp_path / 'rows.db'}", "table": "rows"},
    ]
    for route in routes:
        assert figures(acierto.compare(**route, model="model")) == pytest.approx(expected)


def test_a_file_for_each_model(long, expected, tmp_path):
    files = [
        saved(long[long.model == name].drop(columns="model"), tmp_path / f"{name}.csv")
        for name in ("old", "new")
    ]
    assert figures(acierto.compare(data=files, id="id")) == pytest.approx(expected)


def test_the_models_seeds_need_not_have_the_same_names(long, expected):
    table = long.assign(seed=long.seed + 10 * (long.model == "new"))
    assert figures(acierto.compare(data=table, model="model")) == pytest.approx(expected)


def test_a_long_table_keeps_its_clusters(long):
    table = long.assign(patient_id=long.id // 2)
    assert acierto.compare(data=table, model="model").to_dict()["clusters"] == ROWS // 2


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda t: t[:-1], "same rows in each run"),
        (lambda t: t[(t.model == "old") | (t.seed > 0)], '"new" has 2 runs and "old" has 3'),
        (lambda t: t.assign(truth=t.truth ^ (t.model == "new")), 'differ in "truth"'),
        (lambda t: t.assign(seed=t.seed.mask(t.id == 5)), '"seed" is empty'),
    ],
)
def test_rows_that_do_not_pair_are_refused(long, change, words):
    with pytest.raises(acierto.InputError, match=words):
        acierto.compare(data=change(long), model="model", run="seed", id="id")


def test_saved_tallies_keep_their_runs(long, tmp_path):
    old, paths = long[long.model == "old"], []
    for seed, part in old.groupby("seed"):
        paths.append(tmp_path / f"{seed}.tally")
        acierto.tally(part.truth, part.predicted, run=seed, id=part.id).save(paths[-1])
    each = (old.truth == old.predicted).groupby(old.seed).mean()
    found = acierto.evaluate(data=paths)["accuracy"]
    assert (found.value, found.spread) == pytest.approx((each.mean(), each.std()))
    assert found.low == pytest.approx(acierto.evaluate(data=old)["accuracy"].low)
    pooled = acierto.evaluate(data=paths, run=False).to_dict()
    assert (pooled["runs"], pooled["clusters"]) == (None, ROWS)


def test_a_seed_is_a_run_only_if_it_repeats_the_rows(long):
    old = long[long.model == "old"].rename(columns={"seed": "Semilla"})

    def runs(table, **options):
        return acierto.evaluate(data=table, **options).to_dict()["runs"]

    assert runs(old) == SEEDS
    assert runs(old, run=False) is None
    assert runs(old.assign(Semilla=np.arange(len(old)))) is None
    assert runs(old.assign(id=np.arange(len(old)))) is None
    assert runs(old.assign(id=old.id + old.Semilla)) is None  # each id has both truths


def test_models_are_pooled_only_if_they_are_a_feature(long):
    with pytest.raises(acierto.InputError, match="answers of 2 models"):
        acierto.evaluate(data=long)
    assert acierto.evaluate(data=long, by="model").to_dict()["runs"] == SEEDS
    phones = long.drop(columns="seed").assign(model=np.arange(len(long)) % 40)
    assert acierto.evaluate(data=phones).rows == len(long)


def test_runs_that_were_saved_in_version_3_still_open():
    """Three seeds, with 2, 4 and 6 errors in 20 rows."""
    found = acierto.evaluate(data=Path(__file__).parents[1] / "tally/saved/runs.tally")["accuracy"]
    assert (found.value, found.spread) == pytest.approx((0.8, 0.1))
