"""The same rows give the same matrix, whatever holds them."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse

import acierto
from acierto import InputError

TRUTH, PREDICTED, MATRIX = [0, 0, 0, 1, 1, 2], [0, 0, 1, 1, 2, 2], [[2, 1, 0], [0, 1, 1], [0, 0, 1]]


class Tensor:
    """As much of a PyTorch tensor as is used."""

    dtype = "torch.int64"

    def __init__(self, values, tracked=True):
        self.values, self.tracked = values, tracked

    def detach(self):
        return Tensor(self.values, tracked=False)

    def cpu(self):
        return self

    def __array__(self, dtype=None, copy=None):
        assert not self.tracked
        return np.array(self.values)


def text(values):
    return [None if value is None else "abc"[value] for value in values]


NULLABLE = {
    "list": list,
    "tuple": tuple,
    "generator": iter,
    "objects": lambda v: np.array(text(v), object),
    "floats": lambda v: np.array(v, float),
    "masked": lambda v: np.ma.masked_invalid(np.array(v, float)),
    "pandas nullable": lambda v: pd.Series(v, dtype="Int64"),
    "pandas text": lambda v: pd.Series(text(v)),
    "pandas python text": lambda v: pd.Series(text(v), dtype="string[python]"),
    "pandas categorical": lambda v: pd.Series(text(v), dtype="category"),
    "bare categorical": lambda v: pd.Categorical(text(v)),
    "pandas arrow": lambda v: pd.Series(v, dtype="int32[pyarrow]"),
    "pandas index": lambda v: pd.Index(text(v)),
    "one-column frame": lambda v: pd.DataFrame({"x": v}),
    "polars": pl.Series,
    "polars text": lambda v: pl.Series(text(v)),
    "polars categorical": lambda v: pl.Series(text(v), dtype=pl.Categorical),
    "polars enum": lambda v: pl.Series(text(v), dtype=pl.Enum(["a", "b", "c"])),
    "arrow": pa.array,
    "arrow chunks": lambda v: pa.chunked_array([text(v[:2]), text(v[2:])]),
    "arrow dictionaries": lambda v: pa.chunked_array(
        [pa.array(text(part)).dictionary_encode() for part in (v[:3], v[3:])]
    ),
    "arrow slice": lambda v: pa.array(text([2, *v]))[1:],
}
OTHERS = {
    **{
        dtype: lambda v, dtype=dtype: np.array(v).astype(dtype)
        for dtype in ("i1", "u8", ">i4", ">f8", "f2", "U3", "S1", "T", "M8[D]")
    },
    "column vector": lambda v: np.array(v)[:, None],
    "list of rows": lambda v: [[value] for value in v],
    "strided": lambda v: np.array([v, v]).T[:, 0],
    "far apart": lambda v: np.array(v) * 10**15 - 7,
    "beyond floats": lambda v: [2**70 + value for value in v],
    "tensor": Tensor,
}


@pytest.mark.parametrize("form", NULLABLE | OTHERS)
def test_any_container(form):
    make = (NULLABLE | OTHERS)[form]
    assert acierto.evaluate(make(TRUTH), make(PREDICTED)).matrix.tolist() == MATRIX


@pytest.mark.parametrize("form", NULLABLE)
def test_a_missing_label_is_found_in_any_container(form):
    def columns():
        return NULLABLE[form]([*TRUTH, 1]), NULLABLE[form]([*PREDICTED, None])

    with pytest.raises(InputError, match=r"(?s)Position 6 .*missing=.drop"):
        acierto.evaluate(*columns())
    assert acierto.evaluate(*columns(), missing="drop").matrix.tolist() == MATRIX
    assert acierto.evaluate(*columns(), missing="wrong")["accuracy"].value == 4 / 7


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, pa.table, dict])
def test_frames_have_their_columns_detected(frame):
    data = frame({"id": list(range(6)), "y_true": TRUTH, "y_pred": PREDICTED})
    assert acierto.evaluate(data=data).matrix.tolist() == MATRIX


def test_a_rare_label_that_a_sample_would_miss_is_counted():
    truth = np.zeros(50_001, int)
    truth[[7, 50_000]] = -3, 900
    assert acierto.evaluate(truth, truth).labels == (-3, 0, 900)


def test_one_and_true_and_one_point_zero_are_one_label():
    assert acierto.evaluate(np.array([True, False]), [1.0, 0.0]).matrix.tolist() == [[1, 0], [0, 1]]


def test_a_declared_order_is_kept_and_numbers_sort_as_numbers():
    levels = pd.Categorical(["high", "low", "mid"], ["low", "mid", "high"])
    assert acierto.evaluate(levels, ["mid", "low", "high"]).labels == ("low", "mid", "high")
    assert acierto.evaluate([10, 9, 100], [10, 9, 9]).labels == (9, 10, 100)


def test_text_in_memory_is_flagged_but_not_altered():
    result = acierto.evaluate(["cat", "dog", "Cat "], ["cat", "dog", "cat"])
    assert result["accuracy"].value == 2 / 3
    assert "labels_similar" in [finding.code for finding in result.findings]


def test_scores_whose_columns_could_be_in_either_order_are_refused():
    truth = pd.Categorical(["low", "mid", "high"], ["low", "mid", "high"])
    with pytest.raises(InputError, match="predict_proba"):
        acierto.evaluate(truth, score=np.eye(3))
    assert (
        acierto.evaluate(truth, score=np.eye(3), labels=["low", "mid", "high"])["accuracy"].value
        == 1
    )


@pytest.mark.parametrize(
    "score",
    [
        {"b": [0.2, 0.7, 0.6], "a": [0.8, 0.3, 0.4]},
        pd.DataFrame({"p_b": [0.2, 0.7, 0.6], "p_a": [0.8, 0.3, 0.4]}),
        [[0.8, 0.2], [0.3, 0.7], [0.4, 0.6]],
        {"b": [0.2, 0.7, 0.6]},
    ],
)
def test_scores_find_their_classes(score):
    assert acierto.evaluate(["a", "b", "a"], score=score).matrix.tolist() == [[1, 1], [0, 1]]


@pytest.mark.parametrize(
    "form",
    [
        np.array,
        list,
        sparse.csr_array,
        sparse.csc_matrix,
        lambda rows: pd.DataFrame(rows, columns=["a", "b", "c"]),
        lambda rows: [{"abc"[at] for at in np.flatnonzero(row)} for row in rows],
        lambda rows: pd.Series([["abc"[at] for at in np.flatnonzero(row)] for row in rows]),
        lambda rows: pl.Series([np.flatnonzero(row).tolist() for row in rows]),
    ],
)
def test_multilabel_in_any_form(form):
    result = acierto.evaluate(
        form([[1, 1, 0], [0, 0, 0], [0, 1, 1]]), form([[1, 0, 0], [0, 0, 0], [1, 1, 1]])
    )
    values = [result[name].value for name in ("f1_micro", "accuracy", "hamming_loss")]
    assert values == pytest.approx([6 / 8, 1 / 3, 2 / 9])


def test_sparse_input_stays_sparse():
    size = 100_000  # dense, this would take 10 GB
    assert acierto.evaluate(sparse.eye_array(size), sparse.eye_array(size))["f1_macro"].value == 1


@pytest.mark.parametrize(
    ("arguments", "options", "words"),
    [
        (([0, 1, 1], [0, 1]), {}, "3 rows"),
        (([], []), {}, "no rows"),
        (([0, 1], [0.2, 0.9]), {}, "score="),
        ((np.arange(9999) % 2, np.linspace(0, 1, 9999)), {}, "score="),
        (([0.2, 0.9], [0, 1]), {}, "swapped"),
        (([0, 1], ["0", "1"]), {}, "text"),
        (([0, 1] * 20, range(40)), {}, "an id"),
        (([0, 1], [0, 1]), {"weight": [1, -2]}, "Position 1"),
        (([0, 1], [0, 1]), {"weight": [0, 0]}, "Every weight"),
        (([0, 1], [0, 1]), {"count": [1, 0.5]}, "whole number"),
        (([0, 1],), {"score": [0.5, np.nan]}, "Position 1"),
        (([0, 1],), {"score": [0.5, "high"]}, "high"),
        (([0, 1, 2],), {"score": np.eye(3)[:, :2]}, "2 columns"),
        (([0, 1, 2],), {"score": [0.1, 0.2, 0.3]}, "each class"),
        (([0, 1], [0, 1]), {"labels": [0, 2]}, "does not list"),
        (([0, 1], [0, 1]), {"positive": 7}, "does not occur"),
        (([0, 1], [0, 1]), {"threshold": 0.5}, "threshold="),
        (([0, 1], [0, 1]), {"metric": "roc_auc"}, "needs scores"),
        (([0, 1], [0, 1]), {"metric": "recal"}, "recall"),
        (([0, 1], [0, 1]), {"missing": "skip"}, "drop"),
        (([0, 1], [0, 1]), {"confidence": 95}, "0.95"),
        (([0, 1], [0, 1]), {"sheet": "a"}, "sheet="),
        (([0, 1],), {}, "predicted="),
        (("truth", "predicted"), {}, "data="),
        (({0, 1}, {0, 1}), {}, "set"),
        ((np.zeros((2, 2, 2)), [0, 1]), {}, "shape"),
        ((np.eye(2), np.full((2, 2), 0.5)), {}, "score="),
        ((pd.Series([0, 1]), pd.Series([1, 0], index=[1, 0])), {}, "another order"),
    ],
)
def test_bad_input_names_the_cause_and_the_way_out(arguments, options, words):
    with pytest.raises(InputError, match=words):
        acierto.evaluate(*arguments, **options)
