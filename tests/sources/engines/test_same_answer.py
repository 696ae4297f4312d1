"""Every engine gives the answer that the same rows give in memory."""

import math
from datetime import date

import numpy as np
import pyarrow as pa
import pytest

import acierto
from acierto._sources.engines.plan import BATCH_GROUPS
from acierto._sources.location import Location
from acierto._sources.opening import open_table
from acierto._tally.schema import Columns


def synthetic(size=240):
    random = np.random.default_rng(3)
    truth = random.integers(0, 2, size)
    old, new = (1 / (1 + np.exp(-random.normal(gap * (truth - 0.5)))) for gap in (1, 2))
    animal = random.choice(["cat", "Cat", "ñu", "o'x"], size)
    return pa.table(
        {
            "y": truth,
            "pred": (new >= 0.5).astype(np.int64),
            "rival": (old >= 0.5).astype(np.int64),
            "old": old.round(1).astype(np.float32),
            "new": new,
            "animal": animal,
            "guess": np.where(random.random(size) < 0.7, animal, random.permutation(animal)),
            "w": random.exponential(size=size).astype(np.float32),
            "n": random.integers(0, 5, size),
            "region": pa.array(random.choice(["north", "south"], size), mask=old < 0.2),
            "p_0": 1 - new,
            "p_1": new,
            "y_gaps": pa.array(truth, mask=random.random(size) < 0.1),
            "pred_gaps": pa.array(np.where(old > 0.8, np.nan, new >= 0.5), mask=old < 0.2),
        }
    )


ROWS = synthetic()
CALLS = {
    "labels": ("evaluate", "animal", {"predicted": "guess"}),
    "scores": ("evaluate", "y", {"score": "old", "threshold": 0.65}),
    "weights": ("evaluate", "y", {"score": "new", "weight": "w"}),
    "counts": ("evaluate", "y", {"predicted": "pred", "count": "n", "weight": "w"}),
    "slices": ("evaluate", "y", {"predicted": "pred", "by": ["region", "animal"]}),
    "dropped": ("evaluate", "y_gaps", {"predicted": "pred_gaps", "missing": "drop"}),
    "wrong": ("evaluate", "y", {"predicted": "pred_gaps", "missing": "wrong"}),
    "binned": ("evaluate", "y", {"score": "new", "max_bins": 20}),
    "class_scores": ("evaluate", "y", {"score": ["p_0", "p_1"]}),
    "sliced_scores": ("evaluate", "y_gaps", {"score": "new", "by": "region", "missing": "drop"}),
    "decided": ("decide", "y", {"score": "old", "gain": 3, "cost": 1}),
    "compared_gaps": (
        "compare",
        "y_gaps",
        {"predicted": ["rival", "pred_gaps"], "weight": "w", "missing": "drop"},
    ),
    "compared_labels": ("compare", "y", {"predicted": ["rival", "pred"]}),
    "compared_scores": ("compare", "y", {"score": ["old", "new"]}),
}


def leaves(value, path=""):
    if isinstance(value, dict | list):
        items = value.items() if isinstance(value, dict) else enumerate(value)
        return {at: leaf for key, x in items for at, leaf in leaves(x, f"{path}/{key}").items()}
    return {path: value}


def assert_same(result, expected):
    found, wanted = leaves(result.to_dict()), leaves(expected.to_dict())
    for one in (found, wanted):
        one.pop("/policy/scale/stored_as", None)  # SQLite has no float32
    assert found == pytest.approx(wanted)


@pytest.mark.parametrize("call", CALLS)
def test_the_whole_result_is_as_in_memory(place, call):
    function, truth, options = CALLS[call]
    run = getattr(acierto, function)
    assert_same(run(truth, **options, **place(ROWS)), run(truth, **options, data=ROWS))


def test_columns_are_detected(place, ten_rows):
    result = acierto.evaluate(**place(ten_rows)).to_dict()
    assert result["counts"] == {"tp": 3, "fn": 1, "fp": 2, "tn": 4}


def test_odd_column_names_are_only_names(place):
    truth, predicted, weight = 'a.b "c" `d`', "^x.*$", "'); DROP TABLE scored; -- 5%s"
    rows = pa.table({truth: [1, 1, 0], predicted: [True, False, False], weight: [1, 3, 4]})
    result = acierto.evaluate(truth, predicted, weight=weight, **place(rows))
    assert result["accuracy"].value == 5 / 8


def test_large_integer_labels_stay_apart(place):
    big = 2**53
    rows = pa.table({"y": [big, big + 1, big + 1, None], "pred": [big, big, big + 1, big]})
    result = acierto.evaluate("y", "pred", missing="drop", **place(rows)).to_dict()
    assert (result["labels"], result["matrix"]) == ([big, big + 1], [[1, 0], [1, 1]])


def test_numbers_stored_as_text_and_infinite_scores_are_read(place):
    rows = pa.table({"y": [0, 1, 1], "p": [0.0, -math.inf, math.inf], "w": ["2", "0.25", "75e-2"]})
    assert acierto.evaluate("y", score="p", weight="w", **place(rows))["roc_auc"].value == 0.75


def test_single_precision_weights_are_summed_as_doubles(place):
    # In single precision, 2**24 + 1 is 2**24.
    weights = np.array([2**24, *[1] * 100, 2**24], np.float32)
    rows = pa.table({"y": [1] * 102, "pred": [1] * 101 + [0], "w": weights})
    result = acierto.evaluate("y", "pred", weight="w", **place(rows))
    assert result.to_dict()["counts"]["tp"] == 2**24 + 100


@pytest.mark.parametrize(
    ("role", "values"),
    [
        ("score", [0.1, 0.9, math.nan, None, math.nan]),
        ("weight", [1.0, 5.0, -1.0, None, math.inf]),
        ("weight", [1e-200, 5.0, math.nan, math.nan, math.nan]),
        ("count", [1.0, 2.0, 0.5, 0.5, -1.0]),
    ],
)
def test_bad_numbers_are_refused_even_when_their_sum_is_fine(place, role, values):
    rows = pa.table({"y": [0, 1, 1, 1, 1], "pred": [0, 1, 1, 1, 1], "x": values})
    with pytest.raises(acierto.InputError, match=r'"x".*3 rows'):
        acierto.evaluate("y", "pred", **{role: "x"}, **place(rows))


def test_text_is_not_a_score_of_zero(place):
    rows = pa.table({"y": [0, 1, 1], "p": ["0.1", "0.8", "0.3 or so"]})
    with pytest.raises(acierto.InputError, match=r"0\.3 or so"):
        acierto.evaluate("y", score="p", **place(rows))


def test_missing_labels_are_counted_in_the_error(place):
    rows = pa.table({"y": [0, 1, 1, 0], "pred": [0.0, None, math.nan, 1.0]})
    with pytest.raises(acierto.InputError, match=r'"pred".*2 rows'):
        acierto.evaluate("y", "pred", **place(rows))


def test_a_misspelt_column_is_refused(place, ten_rows):
    with pytest.raises(acierto.InputError, match="prde"):
        acierto.evaluate("y", "prde", **place(ten_rows))


def test_an_empty_table_is_refused(place, ten_rows):
    with pytest.raises(acierto.InputError, match="no rows"):
        acierto.evaluate("y", "pred", **place(ten_rows.slice(0, 0)))


def aggregated(location, columns, bounded=False):
    with open_table(Location(**location)) as table:
        return list(table.aggregate(columns, bounded))


def test_only_groups_travel(place):
    (groups,) = aggregated(place(ROWS), Columns("y", ("pred",), weight="w"))
    assert (len(groups.count), groups.count.sum()) == (4, len(ROWS))


def test_many_scores_come_in_batches(place):
    size = BATCH_GROUPS + 10
    rows = pa.table({"y": np.arange(size) % 2, "p": np.arange(size) / size})
    batches = aggregated(place(rows), Columns("y", score=("p",)), bounded=True)
    assert max(len(batch.scores) for batch in batches) <= BATCH_GROUPS
    assert np.array_equal(np.sort(np.concatenate([b.scores for b in batches])), rows["p"])


@pytest.mark.parametrize(
    "engine",
    [
        "duckdb",
        "polars",
        *(pytest.param(n, marks=pytest.mark.engine) for n in ("dask", "ibis", "postgres", "spark")),
    ],
)
def test_lists_are_sets_of_labels(place):
    truth, predicted = [["a", "b"], ["b", "a"], [], None], [["b", "a"], ["a"], ["b"], ["a"]]
    rows = pa.table({"y": truth, "pred": predicted})
    result = acierto.evaluate("y", "pred", missing="drop", **place(rows))
    assert result["f1_micro"].value == 6 / 8  # tp = 3, fp = 1, fn = 1
    assert result.to_dict()["dropped"] == 1


@pytest.mark.parametrize("engine", ["duckdb_relation", "polars"])
def test_a_date_is_not_a_score(place):
    rows = pa.table({"y": [0, 1], "p": [date(2024, 1, 1), date(2024, 1, 2)]})
    with pytest.raises(acierto.InputError, match="its type is Date"):
        acierto.evaluate("y", score="p", **place(rows))


@pytest.mark.parametrize("engine", ["duckdb", "duckdb_relation", "polars"])
def test_single_precision_labels_keep_their_digits(place):
    labels = np.array([0.1, 0.2, 0.2], np.float32)
    result = acierto.evaluate("y", "pred", **place(pa.table({"y": labels, "pred": labels})))
    assert result.to_dict()["labels"] == [0.1, 0.2]


def test_a_float32_score_reaches_the_threshold_that_it_was_stored_as(engine, place):
    rows = pa.table({"y": [1, 1, 0, 0], "p": np.float32([0.7, 0.9, 0.7, 0.1])})
    counts = acierto.evaluate("y", score="p", threshold=0.7, **place(rows)).to_dict()["counts"]
    # SQLite stores doubles only, and an unknown driver does not say what it stores.
    is_double = engine in ("sqlite", "standard_sql")
    assert (counts["tp"], counts["fp"]) == ((1, 0) if is_double else (2, 1))


def test_rows_of_weight_zero_are_as_if_absent(place):
    rows = pa.table(
        {"y": [1, 1, 0, 0] * 40, "pred": [1, 0, 1, 0] * 40, "w": [1.0, 2.0] * 6 + [0.0] * 148}
    )
    found = acierto.evaluate("y", "pred", weight="w", **place(rows))
    expected = acierto.evaluate("y", "pred", weight="w", data=rows.slice(0, 12))
    assert found["recall"].low == pytest.approx(expected["recall"].low)
    assert "few_examples" in [finding.code for finding in found.findings]


def test_scores_need_no_truth(place, ten_rows):
    (groups,) = aggregated(place(ten_rows), Columns(None, score=("pred",)))
    assert groups.keys == ()
    assert sorted(np.repeat(groups.scores, groups.count.astype(int))) == sorted(
        ten_rows["pred"].to_pylist()
    )


def test_clusters_give_the_interval_that_they_give_in_memory(place):
    rng = np.random.default_rng(0)
    truth = rng.integers(0, 2, 200)
    rows = {"y": truth, "s": (truth + rng.normal(size=200)).round(1), "c": np.arange(200) % 40}
    found, expected = (
        acierto.evaluate("y", score="s", cluster="c", **where)["roc_auc"]
        for where in (place(pa.table(rows)), {"data": rows})
    )
    assert (found.low, found.high) == pytest.approx((expected.low, expected.high))
