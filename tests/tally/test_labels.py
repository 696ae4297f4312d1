"""Which spellings are one label, and which label is positive."""

import pytest

import acierto


@pytest.fixture
def from_file(tmp_path):
    def evaluate(truth, predicted, **options):
        rows = "".join(f"{a},{b}\n" for a, b in zip(truth, predicted, strict=True))
        (tmp_path / "rows.csv").write_text(f"truth,predicted\n{rows}", encoding="utf-8")
        return acierto.evaluate(data=tmp_path / "rows.csv", **options)

    return evaluate


def codes(result):
    return {finding.code for finding in result.findings}


@pytest.mark.parametrize(
    ("truth", "predicted", "labels", "finding"),
    [
        (["1", "0"], ["1.0", "False"], (0, 1), None),
        (["1", "0"], ["1.000000000000000000e+00", "0.0"], (0, 1), None),
        (
            ["01", "1", "1.1", "1.10"],
            ["01", "1.0", "1.10", "1.1"],
            ("01", "1", "1.1", "1.10"),
            None,
        ),
        (["cat", "cat", "dog"], [" Cat", "CAT", "dog"], ("cat", "dog"), "labels_merged"),
        (["si\u0301", "no"], ["Si", "NO"], ("no", "sí"), "labels_merged"),
        (["Yes", "yes", "yes", "no"], ["Yes", "yes", "no", "no"], ("no", "yes"), "labels_merged"),
        (["us", "US", "uk"], ["us", "US", "uk"], ("US", "uk", "us"), "labels_similar"),
        (["o", "x"], ["O", "x"], ("o", "x"), "labels_similar"),
        (["None", "Low"], ["None", "Low"], ("Low", "None"), None),
        (["0", "1"], ["1", "2"], (0, 1, 2), "labels_shifted"),
    ],
)
def test_spellings_in_files(from_file, truth, predicted, labels, finding):
    result = from_file(truth, predicted)
    assert result.labels == labels
    assert codes(result) & {"labels_merged", "labels_similar", "labels_shifted"} == {finding} - {
        None
    }


def test_exact_labels_keeps_spellings_apart(from_file):
    assert from_file(["cat", "dog"], ["Cat", "dog"], exact_labels=True)["accuracy"].value == 0.5


def test_flags_name_labels_as_people_type_them(from_file):
    assert from_file(["1", "2"], ["1.0", "2.0"], labels=["2", "1", "3"]).labels == (2, 1, 3)
    assert from_file(["Fraud", "ok"], ["Fraud", "ok"], positive="fraud").positive == "Fraud"


@pytest.mark.parametrize(
    ("negative", "positive"),
    [
        (0, 1),
        (-1, 1),
        (False, True),
        ("No", "Yes"),
        ("no", "sí"),
        ("negative", "positive"),
        ("not spam", "spam"),
        ("no_compra", "compra"),
    ],
)
def test_a_known_pair_needs_no_guess_even_with_one_label(negative, positive):
    rows = [positive, positive, negative]
    result = acierto.evaluate(rows, rows)
    assert (result.positive, "positive_assumed" in codes(result)) == (positive, False)
    assert acierto.evaluate([negative], [negative]).to_dict()["counts"] == {
        "tp": 0,
        "fp": 0,
        "fn": 0,
        "tn": 1,
    }


def test_otherwise_the_rarer_class_is_assumed():
    result = acierto.evaluate(["z", "z", "a"], ["z", "a", "a"])
    assert (result.positive, "positive_assumed" in codes(result)) == ("a", True)


@pytest.mark.parametrize(
    ("labels", "column", "positive"),
    [
        (["cat", "dog"], "probDog", "dog"),
        ([0, 1], "prob_0", 0),
        ([0, 1], "fold_0", 1),
        (["buy", "no buy"], "p_no_buy", "no buy"),
    ],
)
def test_a_score_column_may_name_the_positive_class(labels, column, positive):
    assert (
        acierto.evaluate("y", score=column, data={"y": labels, column: [0.1, 0.9]}).positive
        == positive
    )


@pytest.mark.parametrize(("no", "yes"), [("no", "yes"), (0, 1), ("not spam", "spam")])
def test_a_score_named_after_the_negative_class_is_a_guess_that_no_gate_takes(no, yes):
    column = f"prob_{no}"
    given = {"truth": "y", "data": {"y": [no, no, yes], column: [0.9, 0.2, 0.1]}}
    result = acierto.evaluate(**given, score=column)
    assert (result.positive, "positive_assumed" in codes(result)) == (no, True)
    with pytest.raises(acierto.InputError, match="must not guess"):
        acierto.evaluate(**given, score=column, require="recall>=0.4")
    for confirmed in ({"score": column, "positive": no}, {"score": {no: column}}):
        result = acierto.evaluate(**given, **confirmed, require="recall>=0.4")
        assert (result["recall"].value, "positive_assumed" in codes(result)) == (0.5, False)


def test_a_missing_prediction_of_two_classes_is_the_wrong_one():
    result = acierto.evaluate([0, 1, 1], [None, None, 1], missing="wrong")
    assert result.to_dict()["counts"] == {"tp": 1, "fp": 1, "fn": 1, "tn": 0}
