"""Predictions that are no class, labels under other names, and placeholders."""

import sqlite3

import pandas as pd
import pytest

import acierto

TRUTH = ["a", "a", "a", "b", "b", "c", "c", "c"]
ANSWERS = ["a", "a", "no idea", "b", "a", "c", "no idea", "0.5"]


@pytest.fixture(params=["frame", "csv", "sql"])
def source(request, tmp_path):
    def options(truth, predicted):
        frame = pd.DataFrame({"y": truth, "pred": predicted})
        place = {"data": frame}
        if request.param == "csv":
            frame.to_csv(tmp_path / "rows.csv", index=False)
            place = {"data": tmp_path / "rows.csv"}
        elif request.param == "sql":
            place = {"data": sqlite3.connect(":memory:"), "table": "t"}
            request.addfinalizer(place["data"].close)
            frame.to_sql("t", place["data"], index=False)
        return {"truth": "y", "predicted": "pred", **place}

    return options


def test_a_wrong_answer_is_a_miss_of_its_true_class(source):
    result = acierto.evaluate(**source(TRUTH, ANSWERS), invalid="wrong")
    assert list(result.labels) == ["a", "b", "c"]
    assert result["accuracy"].value == 4 / 8
    assert result["f1_macro"].value == pytest.approx((4 / 6 + 2 / 3 + 2 / 4) / 3)


def test_dropped_answers_are_counted(source):
    report = acierto.evaluate(**source(TRUTH, ANSWERS), invalid="drop").to_dict()
    assert (report["rows"], report["dropped"]) == (5, 3)
    assert report["metrics"]["accuracy"]["value"] == 4 / 5


def test_a_declared_class_is_valid_though_it_is_never_the_truth():
    result = acierto.evaluate(["a", "b", "b"], ["a", "c", "x"], labels=list("abc"), invalid="drop")
    assert (result.rows, list(result.labels)) == (2, ["a", "b", "c"])


def test_the_other_class_of_a_known_pair_is_valid():
    result = acierto.evaluate([0, 0, 0], [0, 1, 7], invalid="drop")
    assert result.to_dict()["counts"] == {"tp": 0, "fp": 1, "fn": 0, "tn": 1}


def test_a_word_among_numbers_leaves_the_classes_numbers(source):
    given = source([0, 1, 2, 2], ["0", "1", "2", "dunno"])
    if not str(given["data"]).endswith(".csv"):
        given = {"truth": [0, 1, 2, 2], "predicted": [0, 1, 2, "dunno"]}
    assert list(acierto.evaluate(**given, invalid="wrong").labels) == [0, 1, 2]


def test_what_is_a_class_is_settled_after_batches_are_added(tmp_path):
    acierto.tally(["a", "a"], ["a", "b"], invalid="drop").save(tmp_path / "first.tally")
    total = acierto.Tally.load(tmp_path / "first.tally") + acierto.tally(["b", "b"], ["b", "x"])
    result = acierto.evaluate(total)
    assert (result.rows, result["accuracy"].value) == (3, pytest.approx(2 / 3))


def test_a_column_with_no_class_at_all_is_still_refused():
    with pytest.raises(acierto.InputError, match="share no label"):
        acierto.evaluate(["a", "b"], ["x", "y"], invalid="wrong")


def test_new_names_join_two_vocabularies(source):
    given = source([0, 0, 1, 2], ["L0", "L1", "L1", "L2"])
    result = acierto.evaluate(**given, rename=["L0=0", "L1=1", "L2=2"])
    assert (list(result.labels), result["accuracy"].value) == ([0, 1, 2], 3 / 4)


def test_two_classes_can_become_one(source):
    result = acierto.evaluate(**source(list("abcc"), list("baca")), rename={"b": "a"})
    assert (list(result.labels), result["accuracy"].value) == (["a", "c"], 3 / 4)


@pytest.mark.parametrize("step", [1, -1])
def test_a_tally_is_renamed_once_and_its_neighbour_never(step, tmp_path):
    shifted = acierto.tally([2, 2, 1], [2, 1, 1], rename={1: 0, 2: 1})
    shifted.save(tmp_path / "shifted.tally")
    for one in (shifted, acierto.Tally.load(tmp_path / "shifted.tally")):
        total = sum([one, acierto.tally([1, 0], [1, 1])][::step])
        assert acierto.evaluate(total).to_dict()["counts"] == {"tp": 2, "fp": 1, "fn": 1, "tn": 1}


@pytest.mark.parametrize("placeholder", [-100, "-100"])
def test_a_placeholder_is_a_missing_label(source, placeholder):
    given = source([0, 1, -100, -100], [0, 0, 1, 0]) | {"missing_value": placeholder}
    report = acierto.evaluate(**given, missing="drop").to_dict()
    assert (report["rows"], report["dropped"], report["labels"]) == (2, 2, [0, 1])
    with pytest.raises(acierto.InputError, match=r"-100.*2 rows") as error:
        acierto.evaluate(**given)
    assert "labels" not in str(error.value)


@pytest.mark.parametrize(
    "option", [{"invalid": "drop"}, {"rename": {"a": "b"}}, {"missing_value": "."}]
)
def test_sets_of_labels_refuse_these_options(option):
    with pytest.raises(acierto.InputError, match="several labels"):
        acierto.evaluate([{"a"}, {"b"}], [{"a"}, {"a", "b"}], **option)


def test_unnamed_scores_need_their_classes_listed_once_those_are_renamed():
    given = {"score": [[0.9, 0.1], [0.2, 0.8]], "rename": {0: "z", 1: "a"}, "positive": "a"}
    with pytest.raises(acierto.InputError, match="order"):
        acierto.evaluate([0, 1], **given)
    assert acierto.evaluate([0, 1], **given, labels=["z", "a"])["roc_auc"].value == 1
