"""An evaluation's conclusion must be true of the figures beside it, in every format."""

import html
import re

import numpy as np
import pytest

import acierto

FORMATS = ("text", "markdown", "html")
USELESS = ("tells nothing", "told apart from guessing", "not shown to beat guessing")
RANKING = "The scores put a positive row above a negative one"

# Every positive outranks 90 of the 100 negatives, so ROC AUC is 0.9; no score reaches 0.5.
TRUTH = np.repeat([0, 1, 0], [90, 20, 10])
LOW = np.linspace(0.01, 0.4, 120)


def prose(result, format="text"):
    text = result.render(format, lang="en")
    if format == "html":
        text = html.unescape(re.sub(r"(?s)<(head|script|style)\b.*?</\1>|<[^>]+>", " ", text))
    return " ".join(text.replace("\\", "").replace("`", '"').replace('""', '"').split())


def findings(result):
    return {finding.code: finding.values for finding in result.findings}


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize(
    ("options", "kind", "share"),
    [
        ({"score": LOW}, "too_few", 0),
        ({"score": np.append(LOW[:-1], 0.6)}, "too_few", 1 / 120),
        ({"score": LOW + 0.55}, "too_many", 1),
        ({"score": LOW + 0.55, "weight": np.full(120, 0.1)}, "too_many", 1),
        ({"score": LOW, "predicted": 0 * TRUTH}, "too_few", 0),
    ],
)
def test_a_ranking_that_the_default_threshold_wastes_leads(options, kind, share, format):
    result = acierto.evaluate(TRUTH, **options)
    expected = {"kind": kind, "roc_auc": pytest.approx(0.9), "share": pytest.approx(share)}
    assert findings(result)["threshold_misses"] == expected
    assert "no_skill" not in findings(result)
    said = prose(result, format)
    assert said.index(f"{RANKING} 90%") < said.index("Let decide") < said.index("It f")
    assert said.count("The default threshold") == 1
    assert not any(phrase in said for phrase in USELESS)


def test_deciding_as_advised_recovers_the_skill():
    threshold = acierto.decide(TRUTH, score=LOW).threshold
    result = acierto.evaluate(TRUTH, score=LOW, threshold=threshold)
    assert result["f1"].value == pytest.approx(40 / 50)
    assert "clearly better than guessing" in prose(result)


def test_the_default_is_not_blamed_for_a_threshold_that_was_given():
    result = acierto.evaluate(TRUTH, score=LOW, threshold=0.45)
    assert not {"threshold_misses", "no_skill"} & set(findings(result))
    assert prose(result).startswith(RANKING)
    assert "Let decide" in prose(result)


def test_the_default_is_not_blamed_if_the_predictions_were_cut_elsewhere():
    assert "threshold_misses" not in findings(acierto.evaluate(TRUTH, LOW > 0.3, score=LOW))


def test_scores_with_no_skill_are_still_called_useless():
    result = acierto.evaluate([0, 1] * 60, score=LOW)
    assert "threshold_misses" not in findings(result)
    assert "tells nothing" in prose(result)


def test_class_scores_that_always_pick_one_class_are_not_called_useless():
    truth = np.repeat([0, 1, 2], [60, 20, 20])
    score = np.array([[0.9, 0.05, 0.05], [0.6, 0.3, 0.1], [0.6, 0.1, 0.3]])[truth]
    result = acierto.evaluate(truth, score=score)
    assert "no_skill" not in findings(result)
    assert prose(result).startswith(f"{RANKING} 100%")
    assert "threshold" not in prose(result)  # which only two classes have


def test_label_scores_that_the_default_threshold_wastes():
    truth = np.tile([[1, 0], [0, 1], [1, 1], [0, 0]], (15, 1))
    result = acierto.evaluate(truth, score=0.1 + 0.2 * truth)
    assert findings(result)["threshold_misses"]["kind"] == "multilabel"
    assert prose(result).startswith(RANKING)
    assert "assigns no label" in prose(result)
    assert acierto.evaluate(truth, score=0.1 + 0.2 * truth, threshold=0.2)["accuracy"].value == 1


def test_no_model_is_called_useless_beside_an_area_that_shows_skill():
    generator, wasted = np.random.default_rng(0), 0
    for _ in range(60):
        truth = generator.random(150) < generator.uniform(0.1, 0.9)
        margin = generator.normal(generator.uniform(-5, 4) + generator.uniform(0, 2) * truth)
        threshold = generator.choice([None, 0.2, 0.9])
        result = acierto.evaluate(truth, score=1 / (1 + np.exp(-margin)), threshold=threshold)
        if result["roc_auc"].low > 0.5:
            wasted += not result["mcc"].low > 0
            assert "no_skill" not in findings(result)
            assert not any(phrase in prose(result) for phrase in USELESS)
    assert wasted > 10


@pytest.mark.parametrize("format", FORMATS)
def test_rows_with_no_prediction_are_not_said_to_be_flagged(format):
    truth = [1] * 10 + [0] * 10
    predicted = [1] * 7 + [0, None, None] + [1, 1, None, None, None] + [0] * 5
    result = acierto.evaluate(truth, predicted, missing="wrong")
    assert result.to_dict()["counts"] == {"tp": 7, "fp": 5, "fn": 3, "tn": 5}
    said = prose(result, format)
    assert ("with 2 false alarms" if format == "html" else "7 of the 9 that it flags") in said
    assert "as false positives 3 negative rows with no prediction" in said


def test_weighted_rows_with_no_prediction_are_not_said_to_be_flagged():
    truth, predicted, weight = [1, 0, 0, 0], [0, None, None, 0], [1, 0.1, 0.2, 1]
    assert "It flags no row" in prose(
        acierto.evaluate(truth, predicted, weight=weight, missing="wrong")
    )


def test_missing_predictions_are_not_taken_for_swapped_labels():
    truth, predicted = [0, 1] * 50, [0, 1] * 5 + [None] * 90
    said = prose(acierto.evaluate(truth, predicted, missing="wrong"))
    assert "swapped" not in said
    assert 'missing="drop"' in said
    assert acierto.evaluate(truth, predicted, missing="drop")["accuracy"].value == 1


@pytest.mark.parametrize("format", FORMATS)
def test_the_class_called_weakest_heads_the_table(format):
    # c00 has the lowest recall, but its misses ruin the precision of the nine small classes.
    matrix = np.diag([400] + [10] * 9 + [50] * 4)
    matrix[0, 1:10] = [61, *[60] * 8]
    result = acierto.evaluate(matrix=matrix, labels=[f"c{at:02}" for at in range(14)])
    said = prose(result, format)
    assert 'weakest on "c01": it finds 10 of 10, and 10 of the 71' in said
    assert re.search(r"weakest of 14 classes.*?(c\d\d)", said)[1] == "c01"


@pytest.mark.parametrize(
    ("predicted", "sentence"),
    [("abcx", '"x": no row belongs there'), ("abbb", '"c": it finds 0 of 2, as it never')],
)
def test_a_weakest_class_may_lack_rows_or_answers(predicted, sentence):
    labels = sorted({*"abc", *predicted})
    assert sentence in prose(acierto.evaluate(list("abcc"), list(predicted), labels=labels))


def test_the_slice_called_weak_is_in_the_table():
    # Slice 19 has the best recall, by which the table is sorted, and flags every negative.
    by, truth = np.repeat(np.arange(20), 40), np.tile([1, 0], 400)
    predicted = np.where(by == 19, 1, truth * (np.arange(800) % 40 > 0))
    result = acierto.evaluate(truth, predicted, by=by)
    assert list(findings(result)["weak_slice"]["by"].values()) == [19]
    assert re.search(r"^ *19 .*\d +! ", result.render(), re.MULTILINE)


def test_rows_of_no_weight_are_no_evidence():
    truth = [0, 1] * 50
    assert "With 60 rows" in prose(acierto.evaluate(truth, truth, weight=[1] * 60 + [0] * 40))


def test_a_decision_at_another_prevalence_keeps_the_number_of_positives():
    # 1.25% of 10,000 is 125. Half are found: 62.5, which may round either way.
    truth, score = [1, 1, 0, 0, 0, 0], [0.9, 0.1, 0.2, 0.3, 0.4, 0.5]
    result = acierto.decide(truth, score=score, maximize="precision", prevalence=0.0125)
    assert re.search('reaches 6[23] of the 125 "1"', prose(result))
