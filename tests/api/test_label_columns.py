"""A column for each label or class, on synthetic rows, against scikit-learn."""

import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import accuracy_score, f1_score, roc_auc_score

import acierto
from acierto import InputError

RANDOM = np.random.default_rng(3)
ROWS, LABELS = 300, ["loan", "card", "positive"]
CHANCES = RANDOM.random((ROWS, 3)).round(3)
TRUTH = (RANDOM.random((ROWS, 3)) < CHANCES).astype(int)
PREDICTED = (CHANCES >= 0.5).astype(int)
EXPECTED = accuracy_score(TRUTH, PREDICTED), f1_score(TRUTH, PREDICTED, average="macro")


def columns(pattern, grid):
    return {pattern.replace("*", label): grid[:, at] for at, label in enumerate(LABELS)}


WIDE = columns("true_*", TRUTH) | columns("pred_*", PREDICTED)


def figures(result):
    return pytest.approx((result["accuracy"].value, result["f1_macro"].value))


def unused(result):
    found = (one for one in result.findings if one.code == "columns_unused")
    return [name for one in found for name in one.values["columns"]]


def saved(path, table):
    pd.DataFrame(table).to_csv(path, index=False)
    return path


@pytest.mark.parametrize(
    ("truth", "output", "grid"),
    [
        ("true_*", "pred_*", PREDICTED),
        ("y_true_*", "y_pred_*", PREDICTED.astype(bool)),
        ("*_real", "*_predicho", np.array(["no", "sí"])[PREDICTED]),
        ("*", "pred_*", CHANCES),
        ("label_*", "prob_*", CHANCES),
    ],
)
def test_labels_are_found_with_no_flags(truth, output, grid, tmp_path):
    table = columns(truth, TRUTH) | columns(output, grid) | {"credit_score": range(ROWS)}
    for data in (table, saved(tmp_path / "wide.csv", table)):
        result = acierto.evaluate(data=data)
        assert result.labels == tuple(LABELS)
        assert figures(result) == EXPECTED


def test_a_database_counts_them_with_scores_weights_and_slices():
    weights = RANDOM.integers(1, 4, ROWS)
    table = WIDE | columns("prob_*", CHANCES) | {"w": weights, "half": np.arange(ROWS) % 2}
    with closing(sqlite3.connect(":memory:")) as connection:
        pd.DataFrame(table).to_sql("t", connection, index=False)
        result = acierto.evaluate(data=connection, table="t", weight="w", by="half")
    area = roc_auc_score(TRUTH, CHANCES, sample_weight=weights)
    assert result["roc_auc_macro"].value == pytest.approx(area)
    assert [one["rows"] for one in result.to_dict()["slices"]] == [150, 150]


def test_patterns_name_columns_that_say_no_role():
    data = columns("a.*", TRUTH) | columns("b.*", PREDICTED)
    assert figures(acierto.evaluate("a.*", "b.*", data=data)) == EXPECTED


def test_a_label_that_no_row_has_is_still_a_label():
    none = np.zeros(ROWS, int)
    assert acierto.evaluate(data=WIDE | {"true_x": none, "pred_x": none}).labels == (*LABELS, "x")


@pytest.mark.parametrize("grid", [PREDICTED, CHANCES])
def test_two_files_pair_labels_by_name_and_mention_the_others(grid, tmp_path):
    truth = {"k": range(ROWS), **columns("*", TRUTH), "extra": TRUTH[:, 0]}
    predicted = pd.DataFrame({"k": range(ROWS), **columns("*", grid)}).iloc[::-1, ::-1]
    result = acierto.evaluate(
        data=saved(tmp_path / "p.csv", predicted),
        truth_file=saved(tmp_path / "t.csv", truth),
        id="k",
    )
    assert figures(result) == EXPECTED
    assert unused(result) == ["extra"]


def test_features_that_both_files_carry_are_not_taken_for_labels(tmp_path):
    features = {"smoker": TRUTH[:, 0], "urban": TRUTH[:, 1]}
    files = {
        "data": saved(tmp_path / "p.csv", features | {"ill": PREDICTED[:, 2]}),
        "truth_file": saved(tmp_path / "t.csv", features | {"ill": TRUTH[:, 2]}),
    }
    with pytest.raises(InputError, match="could be the truth"):
        acierto.evaluate(**files)


@pytest.mark.parametrize(("cell", "said"), [("2", "must hold 0 or 1"), ("", "is empty")])
def test_a_cell_that_is_no_indicator_is_refused_with_its_line(cell, said, tmp_path):
    table = pd.DataFrame(WIDE).astype(str)
    table.loc[3, "pred_card"] = cell
    with pytest.raises(InputError, match=f"line 5.*{said}"):
        acierto.evaluate("true_*", data=saved(tmp_path / "wide.csv", table))


def test_a_row_with_a_missing_label_can_be_dropped():
    data = WIDE | {"true_card": [None, *TRUTH[1:, 1].tolist()]}
    result = acierto.evaluate(data=data, missing="drop")
    assert result["accuracy"].value == pytest.approx(accuracy_score(TRUTH[1:], PREDICTED[1:]))


def test_scores_against_one_true_label_in_each_row_are_scores_of_classes(tmp_path):
    classes, shares = RANDOM.integers(0, 3, ROWS), RANDOM.dirichlet([1, 1, 1], ROWS)
    data = columns("true_*", np.eye(3, dtype=int)[classes]) | columns("prob_*", shares)
    result = acierto.evaluate(data=data, errors=tmp_path / "errors.csv")
    is_right = shares.argmax(axis=1) == classes
    assert result["accuracy"].value == pytest.approx(is_right.mean())
    assert len(pd.read_csv(tmp_path / "errors.csv")) == (~is_right).sum()
    assert acierto.evaluate(data=data, multilabel=True).to_dict()["task"] == "multilabel"


def test_numbered_predictions_of_0_and_1_are_a_score_for_each_class():
    truth, predicted = [0, 1, 2, 3, 3], [0, 1, 2, 3, 0]
    data = {f"prediction_{at}": column for at, column in enumerate(np.eye(4)[predicted].T)}
    assert acierto.evaluate(data=data | {"target": truth})["accuracy"].value == 0.8
    with pytest.raises(InputError, match="not like rival models"):
        acierto.compare(data=data | {"target": truth})


def test_labels_are_not_compared_as_models():
    with pytest.raises(InputError, match="hold one model"):
        acierto.compare(data=WIDE)


def test_a_score_that_went_unused_is_mentioned_and_a_feature_is_not():
    data = {"truth": TRUTH[:, 0], "pred": PREDICTED[:, 0], "humidity": CHANCES[:, 1]}
    assert unused(acierto.evaluate(data=data | {"risk": CHANCES[:, 0]})) == ["risk"]
    named = acierto.evaluate("truth", "pred", data=data | {"score": CHANCES[:, 0]})
    assert unused(named) == ["score"]


def test_one_truth_in_two_spellings_is_not_two_labels():
    words = np.array(["no", "yes"])
    data = {"true_code": TRUTH[:, 0], "true_name": words[TRUTH[:, 0]]}
    data |= {"pred_code": PREDICTED[:, 0], "pred_name": words[PREDICTED[:, 0]]}
    with pytest.raises(InputError, match="could be the truth"):
        acierto.evaluate(data=data)


def test_a_file_of_many_labels_keeps_its_rows_together(tmp_path):
    truth = RANDOM.random((ROWS, 12)) < 0.3
    predicted = truth ^ (RANDOM.random(truth.shape) < 0.05)
    sides = {"true": truth, "pred": predicted}
    table = {f"{role}_x{at}": grid[:, at] for role, grid in sides.items() for at in range(12)}
    result = acierto.evaluate(data=saved(tmp_path / "wide.csv", table))
    assert result["accuracy"].value == pytest.approx(accuracy_score(truth, predicted))


@pytest.mark.parametrize("least", [0, 0.1])
def test_scores_named_after_old_labels_follow_them_to_their_new_names(least):
    scores = least + (1 - 3 * least) * np.eye(3)[[0, 1, 2, 0]]
    data = {f"prediction_{at}": scores[:, at] for at in range(3)} | {"target": [0, 1, 2, 2]}
    result = acierto.evaluate(data=data, rename={0: "refund", 1: "card", 2: "loan"})
    assert result.labels == ("card", "loan", "refund")
    assert result.matrix.tolist() == [[1, 0, 0], [0, 1, 1], [0, 0, 1]]


def test_a_column_with_another_role_is_no_label(tmp_path):
    vip = {"vip": np.arange(ROWS) % 2}
    result = acierto.evaluate(
        data=saved(tmp_path / "p.csv", columns("*", PREDICTED) | vip),
        truth_file=saved(tmp_path / "t.csv", columns("*", TRUTH) | vip),
        by="vip",
    )
    assert figures(result) == EXPECTED


def one_hot(truth, answers):
    """A column of 0 and 1 for each class, beside scores that give the answer 0.8."""
    flags, scores = np.eye(3, dtype=int)[truth], 0.1 + 0.7 * np.eye(3)[answers]
    return columns("true_*", flags) | columns("prob_*", scores.round(1))


def test_rows_with_a_column_for_each_class_are_explored(tmp_path):
    # Each class is always missed in the 150 rows of the north, and never in the other 450.
    truth, is_north = np.arange(600) % 3, np.arange(600) < 150
    table = one_hot(truth, (truth + is_north) % 3) | {
        "region": np.where(is_north, "north", "south")
    }
    for data in (table, saved(tmp_path / "wide.csv", table)):
        (spot,) = acierto.evaluate(data=data, explore=True).to_dict()["weak_spots"]
        assert spot["where"] == [{"column": "region", "value": "north"}]
        assert (spot["rows"], spot["value"], spot["rest"]) == (150, 0, 1)


@pytest.mark.parametrize("names", [{}, {"truth": "true_*", "score": "prob_*"}])
def test_monitor_sees_outcomes_in_a_column_for_each_class(names):
    truth = np.arange(300) % 3
    then, now = one_hot(truth, truth), one_hot(truth, (truth + (np.arange(300) < 75)) % 3)
    change = acierto.monitor(data=now, reference=then, **names)["accuracy"]
    assert (change.reference, change.value, change.verdict) == (1, 225 / 300, "worse")

    scores = {name: values for name, values in now.items() if name.startswith("prob_")}
    assert "accuracy" not in acierto.monitor(data=scores, reference=then, **names)


@pytest.mark.parametrize("names", [{}, {"truth": "true_*", "predicted": "pred_*"}])
def test_monitor_sees_outcomes_in_a_column_for_each_label(names):
    truth = np.array([[1, 1, 0], [0, 1, 1], [1, 0, 0], [0, 0, 1]] * 50)
    answers = np.array([[1, 1, 0], [0, 1, 1], [1, 0, 0], [1, 0, 1]] * 50)  # one wrong in four
    then = columns("true_*", truth) | columns("pred_*", truth)
    now = then | columns("pred_*", answers)
    change = acierto.monitor(data=now, reference=then, metric="accuracy", **names)["accuracy"]
    assert (change.reference, change.value) == (1, 0.75)
