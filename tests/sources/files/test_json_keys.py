"""JSON keeps its keys: those that name items, and those that first appear late."""

import json

import pandas as pd
import pytest

import acierto

ORIENTS = ["columns", "index", "split"]
TRUTH = pd.DataFrame({"truth": list("aabbab")}, index=[f"q{n}" for n in range(6)])
PREDICTED = pd.DataFrame({"predicted": list("aabbaa")}, index=TRUTH.index)  # 5 of 6 are right


def accuracy(predictions, truths, **options):
    return acierto.evaluate(data=predictions, truth_file=truths, **options)["accuracy"].value


@pytest.mark.parametrize("is_numbered", [False, True])
@pytest.mark.parametrize("truth_orient", ORIENTS)
@pytest.mark.parametrize("orient", ORIENTS)
def test_the_index_of_a_frame_pairs_its_rows(orient, truth_orient, is_numbered, write):
    truth, predicted = (f.reset_index(drop=True) if is_numbered else f for f in (TRUTH, PREDICTED))
    predictions = write(predicted[::-1].to_json(orient=orient), "p.json")
    assert accuracy(predictions, write(truth.to_json(orient=truth_orient), "t.json")) == 5 / 6


def test_one_object_of_items_and_labels(write):
    predictions = write(PREDICTED.predicted[::-1].to_json(), "p.json")
    truths = write(TRUTH.truth.to_json(), "t.json")
    assert accuracy(predictions, truths) == 5 / 6
    with pytest.raises(acierto.InputError, match="q5"):
        accuracy(predictions, write(TRUTH.truth[:5].to_json(), "fewer.json"))


def test_one_object_of_items_and_lists(write):
    predictions = write('{"predicted": {"c": ["y"], "b": ["x"], "a": ["x", "y"]}}', "p.json")
    truths = write('{"a": ["x", "y"], "b": ["x"], "c": ["y"]}', "t.json")
    result = acierto.evaluate(data=predictions, truth_file=truths, multilabel=True)
    assert (result.rows, result["f1_micro"].value) == (3, 1)


def test_keys_answer_to_the_name_of_the_other_files_ids(write):
    predictions = write(PREDICTED.predicted[::-1].to_json(), "p.json")
    truths = write(TRUTH.to_csv(index_label="question"), "t.csv")
    with pytest.raises(acierto.InputError, match='"question" shows'):
        accuracy(predictions, truths)
    assert accuracy(predictions, truths, id="question") == 5 / 6


def test_a_reset_index_does_not_overrule_the_ids(write):
    truths = write(TRUTH.reset_index(names="id").to_json(), "t.json")
    predictions = write(PREDICTED[::-1].reset_index(names="id").to_json(), "p.json")
    with pytest.raises(acierto.InputError, match="same order"):
        accuracy(predictions, truths)
    assert accuracy(predictions, truths, id="id") == 5 / 6


def test_a_file_for_each_model_is_paired_by_its_keys(write):
    old = write(PREDICTED.predicted[::-1].to_json(), "old.json")
    new = write(PREDICTED.predicted.to_json(), "new.json")
    result = acierto.compare(data=[old, new], truth_file=write(TRUTH.truth.to_json(), "t.json"))
    change = result["new"]["accuracy"]
    assert (change.reference, change.value) == (5 / 6, 5 / 6)


@pytest.mark.parametrize(
    ("late", "column"),
    [({"team": "x"}, "team"), ({"about": {"team": "x"}}, "about.team"), ({"Truth": "x"}, "Truth")],
)
def test_a_key_that_first_appears_late_is_a_column(late, column, write, tmp_path):
    rows = [{"truth": n % 2, "pred": n % 2} for n in range(1500)] + [{"truth": 1, "pred": 0} | late]
    path, errors = write("\n".join(map(json.dumps, rows)), "a.jsonl"), tmp_path / "errors.csv"
    acierto.evaluate("truth", "pred", data=path, errors=errors)
    assert pd.read_csv(errors)[column].tolist() == ["x"]
