"""A score stored as 0.7 reaches the threshold 0.7, in whatever precision it was stored."""

from itertools import permutations

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import acierto

TRUTH = [1, 1, 0, 1, 0, 0]
SCORES = [0.9, 0.7, 0.7, 0.3, 0.69, 0.1]
AT_SEVEN_TENTHS = {"tp": 2, "fp": 1, "fn": 1, "tn": 2}

CONTAINERS = {
    "numpy": lambda scores: scores,
    "big_endian": lambda scores: scores.astype(">f4"),
    "masked": np.ma.array,
    "objects": lambda scores: np.array(list(scores), object),
    "scalars": list,
    "arrays_of_no_dimension": lambda scores: [np.array(score) for score in scores],
    "column": lambda scores: scores[:, None],
    "two_columns": lambda scores: np.column_stack([1 - scores, scores]),
    "rows": lambda scores: list(np.column_stack([1 - scores, scores])),
    "frame": lambda scores: pd.DataFrame({0: 1 - scores.astype(float), 1: scores}),
    "dict": lambda scores: {0: 1 - scores.astype(float), 1: scores},
    "pandas": pd.Series,
    "pandas_nullable": lambda scores: pd.Series(scores, dtype="Float32"),
    "pandas_arrow": lambda scores: pd.Series(scores, dtype="float32[pyarrow]"),
    "pandas_category": lambda scores: pd.Series(scores).astype("category"),
    "pandas_sparse": lambda scores: pd.Series(pd.arrays.SparseArray(scores)),
    "polars": pl.Series,
    "arrow": pa.array,
    "arrow_dictionary": lambda scores: pa.chunked_array([scores]).dictionary_encode(),
}


def counts(*arguments, threshold=0.7, **options):
    return acierto.evaluate(*arguments, threshold=threshold, **options).to_dict()["counts"]


def tally_in(kind, **options):
    return acierto.tally(TRUTH, score=np.array(SCORES, kind), **options)


@pytest.mark.parametrize("container", CONTAINERS)
def test_float32_in_any_container(container):
    assert counts(TRUTH, score=CONTAINERS[container](np.float32(SCORES))) == AT_SEVEN_TENTHS


@pytest.mark.parametrize("frame", [dict, pd.DataFrame, pl.DataFrame, pa.table])
def test_float32_in_any_frame(frame):
    assert counts(data=frame({"y": TRUTH, "score": np.float32(SCORES)})) == AT_SEVEN_TENTHS


def test_float64_just_under_the_threshold_stays_under():
    assert counts(TRUTH, score=np.float32(SCORES).astype(float))["tp"] == 1


@pytest.mark.parametrize("kind", ["float16", "float32"])
@pytest.mark.parametrize("max_bins", [None, 6, 1000])
def test_any_threshold_flags_what_numpy_flags(kind, max_bins):
    scores = (np.arange(101) / 100).astype(kind)
    truth = np.arange(101) % 2
    for threshold in (0.1, 0.3, 0.33, 0.7, 0.9):
        found = counts(truth, score=scores, threshold=threshold, max_bins=max_bins)
        assert found["tp"] + found["fp"] == (scores >= np.array(threshold, kind)).sum()


def test_a_threshold_beyond_the_type_flags_nobody():
    found = counts([0, 1], score=np.array([-2, 3], "float16"), threshold=1e6)
    assert (found["tp"], found["fp"]) == (0, 0)


@pytest.mark.parametrize("max_bins", [None, 4])
def test_a_saved_tally_keeps_its_precision(max_bins, tmp_path):
    tally_in("float32").save(tmp_path / "day.tally")
    assert counts(data=tmp_path / "day.tally", max_bins=max_bins) == AT_SEVEN_TENTHS


@pytest.mark.parametrize("other", ["float16", "float32", "float64"])
@pytest.mark.parametrize("max_bins", [None, 4, 100])
def test_tallies_of_any_precision_add_in_any_order(other, max_bins, tmp_path):
    binned = tally_in("float32", max_bins=max_bins, threshold=0.7)
    for parts in permutations([binned, tally_in("float32"), tally_in(other)]):
        sum(parts).save(tmp_path / "sum.tally")
        tripled = {name: 3 * rows for name, rows in AT_SEVEN_TENTHS.items()}
        assert counts(data=tmp_path / "sum.tally") == tripled


def test_a_score_ties_with_itself_in_another_precision():
    total = acierto.tally([1], score=np.float32([0.7])) + acierto.tally([0], score=[0.7])
    assert acierto.evaluate(total)["roc_auc"].value == 0.5


def test_precision_follows_its_column_when_tallies_list_them_in_other_orders():
    narrow, wide = np.float32(SCORES), 1 - np.array(SCORES)
    first = acierto.tally(TRUTH, score={0: wide, 1: narrow})
    second = acierto.tally(TRUTH, score={1: narrow, 0: wide})
    assert counts(first + second)["tp"] == counts(second + first)["tp"] == 4


def test_multilabel_scores_are_cut_in_their_own_precision():
    truth, scores = np.array([[1, 1], [0, 1]]), np.float32([[0.7, 0.9], [0.69, 0.7]])
    assert acierto.evaluate(truth, score=scores, threshold=0.7)["accuracy"].value == 1
