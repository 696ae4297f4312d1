"""An answer in a list is missing if the list is empty, or holds a missing label."""

import json

import pandas as pd
import pytest

import acierto

TRUTH = ["a", "b", "c", "a", "b", "c"]
ANSWERS = [["a"], ["b"], ["c"], ["??"], [None], []]


@pytest.fixture(params=["frame", "parquet", "csv"])
def data(request, tmp_path):
    frame, path = pd.DataFrame({"label": TRUTH, "prediction": ANSWERS}), tmp_path / "rows"
    if request.param == "parquet":
        frame.to_parquet(path := path.with_suffix(".parquet"))
    elif request.param == "csv":
        frame["prediction"] = list(map(json.dumps, ANSWERS))
        frame.to_csv(path := path.with_suffix(".csv"), index=False)
    return frame if request.param == "frame" else path


@pytest.mark.parametrize(("missing", "rows", "accuracy"), [("drop", 3, 1), ("wrong", 6, 0.5)])
def test_it_is_dropped_or_wrong_and_never_a_class(data, missing, rows, accuracy):
    result = acierto.evaluate(data=data, missing=missing, missing_value="??")
    assert (result.labels, result.rows) == (("a", "b", "c"), rows)
    assert result["accuracy"].value == accuracy


def test_by_default_it_is_refused_with_its_place(data):
    with pytest.raises(acierto.InputError, match=r"(?i)(position 3|line 5|row 4)"):
        acierto.evaluate(data=data, missing_value="??")


def test_a_column_of_listed_answers_is_found_beside_its_confidence():
    table = {"label": TRUTH * 20, "prediction": [[label] for label in TRUTH] * 20}
    decision = acierto.decide(data=table | {"confidence": [0.9] * 120}, accept="accuracy>=0.8")
    assert decision.flagged == 120
