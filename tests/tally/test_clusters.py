"""Clusters, prices and reweighting, as a tally keeps them."""

from pathlib import Path
from uuid import UUID

import numpy as np
import pandas as pd
import pytest

import acierto
from acierto._analysis.model.models import at_prevalence
from acierto._analysis.records import Sampling
from acierto._sources.counting import read
from acierto._sources.memory.memory_table import frame_table
from acierto._sources.reading import ReadingOptions
from acierto._tally.adding import add
from acierto._tally.clusters import cluster_numbers
from acierto._tally.counted import Settings
from acierto._tally.schema import Columns, Role
from acierto._tally.storage import load, save
from acierto._tally.task import task_of

SAVED = Path(__file__).with_name("saved") / "clustered.tally"
ROWS = {"y": [1, 1, 0, 0, 0], "p": [0.9, 0.3, 0.6, 0.2, 0.2], "id": [7, 30, 7, 30, 4]}


def counted(data, max_bins=None, **roles):
    options = ReadingOptions(Settings(), max_bins=max_bins)
    return read(frame_table(data), Columns("y", score=("p",), **roles), options)


def entries(task):
    """Each row as (truth, score, cluster)."""
    table = task.scores
    columns = (table.spread(task.truth), table.values, table.spread(task.clusters))
    rows = table.entry_amounts.rows
    return sorted(zip(*(np.repeat(column, rows).tolist() for column in columns), strict=True))


def test_a_cluster_spans_batches_and_survives_saving(tmp_path):
    frame = pd.DataFrame(ROWS)
    total = add([counted(frame[2:], cluster="id"), counted(frame[:2], cluster="id")])
    save(total, tmp_path / "sum.tally")
    assert (tmp_path / "sum.tally").read_bytes()[8] == 2
    for one in (total, load(tmp_path / "sum.tally"), load(SAVED)):
        expected = [(0, 0.2, 0), (0, 0.2, 2), (0, 0.6, 1), (1, 0.3, 2), (1, 0.9, 1)]
        assert entries(task_of(one)) == expected


@pytest.mark.parametrize("weight", [None, "w"])
def test_many_small_cells_are_sorted_and_cut_like_a_few_large_ones(weight):
    random = np.random.default_rng(5)
    y, ids = random.integers(2, size=6000), np.arange(6000) % 900
    p, w = random.normal(size=6000).round(2), random.random(6000)
    task = task_of(counted({"y": y, "p": p, "id": ids, "w": w}, cluster="id", weight=weight))
    assert entries(task) == sorted(zip(y.tolist(), p.tolist(), ids.tolist(), strict=True))
    table, mass = task.scores, w if weight else np.ones(6000)
    assert np.isin(np.flatnonzero(np.diff(table.values) < 0) + 1, table.offsets).all()
    above = np.bincount(task.clusters, table.cut(0.25)[1].mass)
    assert above == pytest.approx(np.bincount(ids, mass * (p >= 0.25)))


def test_a_file_joins_only_spellings_of_one_number(tmp_path):
    path = tmp_path / "rows.csv"
    path.write_text("y,pred,id\n" + "".join(f"1,1,{x}\n" for x in ("7", "7.0", "007", "a", "A")))
    assert cluster_numbers(acierto.tally(data=path, cluster="id")._counted).max() + 1 == 4


def test_a_cluster_with_no_rows_is_not_counted():
    task = task_of(counted(ROWS | {"n": [1, 1, 1, 1, 0]}, cluster="id", count="n"))
    assert set(task.clusters) == {0, 1}


@pytest.mark.parametrize("missing", ["error", "drop"])
def test_a_missing_cluster_is_refused_with_its_line(missing, tmp_path):
    (tmp_path / "rows.csv").write_text("y,pred,id\n1,1,a\n0,1,\n0,0,b\n")
    with pytest.raises(acierto.InputError, match=r"line 3.*cluster is missing"):
        acierto.tally(data=tmp_path / "rows.csv", cluster="id", missing=missing)


def test_clustered_and_independent_rows_do_not_add():
    with pytest.raises(acierto.InputError, match="one has clusters"):
        add([counted(ROWS, cluster="id"), counted(ROWS)])


def test_each_price_stays_with_its_score_when_batches_are_added():
    batch = counted(ROWS | {"g": [5, 6, 7, 8, 9]}, gain="g")
    table = add([batch] * 4).cells.scores
    found = {}
    for *row, rows in zip(
        table.values, table.prices[Role.GAIN], table.entry_amounts.rows, strict=True
    ):
        found[tuple(row)] = found.get(tuple(row), 0) + rows
    assert found == dict.fromkeys([(0.9, 5), (0.3, 6), (0.6, 7), (0.2, 8), (0.2, 9)], 4)


@pytest.mark.parametrize("bad", [-1, None, np.inf])
def test_a_bad_price_is_refused_with_its_place(bad):
    with pytest.raises(acierto.InputError, match=r"Position 2.*money"):
        counted(ROWS | {"c": [1, 1, bad, 1, 1]}, cost="c")


@pytest.mark.parametrize("max_bins", [None, 4])
def test_reweighting_keeps_the_rows_and_their_total(max_bins):
    task = at_prevalence(task_of(counted(pd.DataFrame(ROWS), max_bins)), Sampling(prevalence=0.1))
    assert task.amounts.rows.tolist() == [3, 2]
    assert task.amounts.mass == pytest.approx([4.5, 0.5])
    assert task.amounts.squared_mass == pytest.approx([3 * 1.5**2, 2 * 0.25**2])
    assert task.scores.cut(0.5)[1].mass == pytest.approx([1.5, 0.25])
    if max_bins:
        assert task.scores.grid.sums[:, 4] == pytest.approx([1.5 * 1.0, 0.25 * 1.2])


@pytest.mark.parametrize(
    ("ids", "again"),
    [
        ([7, 0], ["7", "0"]),
        ([7, 0], ["007", "000"]),
        (["7", "0"], ["7.0", "0.0"]),
        ([7.5, 1], ["7.5", "1"]),
        ([UUID(int=7), UUID(int=1)], [str(UUID(int=7)), str(UUID(int=1))]),
    ],
)
def test_an_id_is_one_cluster_however_it_is_stored(ids, again):
    batches = sum(acierto.tally([0, 1], [0, 1], cluster=own) for own in (ids, again))
    one_column = acierto.tally([0, 1] * 2, [0, 1] * 2, cluster=[*ids, *again])
    for total in (batches, one_column):
        assert acierto.evaluate(total).to_dict()["clusters"] == 2
