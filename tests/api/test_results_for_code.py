"""Results as numbers and tables."""

import pickle

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest

import acierto

TRUTH = [0, 0, 1, 1] * 25
MODELS = {"old": [0, 0, 0, 1] * 25, "new": TRUTH}
PETS = acierto.evaluate(["cat", "cat", "dog", "eel"], ["cat", "dog", "dog", "eel"])


def test_an_estimate_equals_and_calculates_as_its_value():
    recall, precision = PETS["recall[cat]"], PETS["precision[cat]"]
    assert (recall, precision) == (0.5, 1)
    assert (1 - recall, recall + precision, recall / 2, recall**2, -recall) == (
        0.5,
        1.5,
        0.25,
        0.25,
        -0.5,
    )
    assert sum([recall, precision]) == 1.5
    assert {0.5: "half"}[recall] == "half"


@pytest.mark.parametrize(("name", "words"), [("recall[fox]", "fox"), ("accuracy[cat]", "accuracy")])
def test_a_class_that_has_no_such_figure_is_refused(name, words):
    with pytest.raises(acierto.InputError, match=words):
        PETS[name]


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_every_table_goes_straight_into_a_frame(frame):
    mixed = acierto.evaluate([1, "b", 1, "c"], [1, "b", "b", "c"], by=[1, "x", None, 1])
    rows = {"truth": TRUTH, "pred": MODELS["old"], "week": [1] * 40 + [2] * 60}
    monitoring = acierto.monitor(data=rows, reference=rows | {"pred": TRUTH}, period="week")
    assert [len(frame(mixed.table(kind))) for kind in ("classes", "slices")] == [3, 3]
    assert frame(mixed.table("metrics"))["value"][0] == 0.75
    changes = frame(pickle.loads(pickle.dumps(monitoring)).table())
    recalls = [
        d for m, d in zip(changes["metric"], changes["difference"], strict=True) if m == "recall"
    ]
    assert recalls == [-0.5] * 3
    differences = frame(acierto.compare(TRUTH, MODELS).table())
    assert [differences[name][0] for name in ("model", "metric", "difference")] == [
        "new",
        "accuracy",
        0.25,
    ]


def test_the_best_are_all_the_models_that_may_be():
    assert acierto.compare(TRUTH, MODELS).best == ["new"]
    assert acierto.compare(TRUTH, MODELS | {"twin": TRUTH}).best == ["new", "twin"]


def test_errors_come_back_as_columns_with_the_surest_first(tmp_path):
    frame = pd.DataFrame({"note": [*"abcd"], "truth": [0, 1, 0, 1], "score": [0.6, 0.1, 0.2, 0.9]})
    frame.to_csv(path := tmp_path / "rows.csv", index=False)
    for data in (frame, path):
        errors = pl.DataFrame(acierto.evaluate(data=data, errors=True).errors)
        assert (errors["note"].to_list(), errors["score"].to_list()) == (["b", "a"], [0.1, 0.6])
    assert acierto.evaluate(data=frame[2:], errors=True).errors["note"] == []
    assert acierto.evaluate(data=frame).errors is None


@pytest.mark.parametrize(
    ("margin", "passed"),
    [
        ({"sensitivity": 0.7, "accuracy": 0.1}, [True, False]),
        ({"accuracy": 0.4}, [False, True]),
        ([{"recall": 0.7}, 0.4], [True, True]),
    ],
)
def test_each_gate_may_have_its_own_margin(margin, passed):
    gates = {"fail_if_worse": ["recall", "accuracy"], "margin": margin}
    then, now = ({"truth": TRUTH, "pred": MODELS[name]} for name in ("new", "old"))
    for result in (
        acierto.compare(TRUTH, dict(reversed(MODELS.items())), **gates),
        acierto.monitor(data=now, reference=then, **gates),
    ):
        assert [gate["passed"] for gate in result.to_dict()["requirements"]] == passed


def test_numpy_and_the_other_operators_take_an_estimate():
    recall = PETS["recall[cat]"]
    assert (int(recall), +recall, recall // 0.2, 1.25 % recall) == (0, 0.5, 2, 0.25)
    assert (np.square(recall), np.isnan(recall)) == (0.25, False)
    assert np.array([recall, recall]).dtype == np.float64


def test_the_errors_of_a_file_are_plain_values_and_whole_numbers_stay_whole(tmp_path):
    (tmp_path / "rows.csv").write_text("zip,truth,pred\n501,0,1\n502,1,1\n503,0,0\n")
    book = openpyxl.Workbook()
    for row in (["zip", "truth", "pred"], [501, 0, 1], [502, 1, 1], [503, 0, 0]):
        book.active.append(row)
        book.active.cell(book.active.max_row, 1).number_format = "00000"
    book.save(tmp_path / "rows.xlsx")
    for name in ("rows.csv", "rows.xlsx"):
        errors = acierto.evaluate(data=tmp_path / name, errors=True).errors
        assert repr(errors) == repr({"zip": [501], "truth": [0], "pred": [1]})
