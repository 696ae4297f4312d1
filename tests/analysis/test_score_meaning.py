"""Whether a score is the positive class's, confidence in the prediction, or neither."""

import csv
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import acierto
from acierto import InputError


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def model(rows=400, seed=0, centre=0.0, spread=1.5):
    """The truth, and calibrated probabilities of it."""
    random = np.random.default_rng(seed)
    chance = 1 / (1 + np.exp(-random.normal(centre, spread, rows)))
    return (random.random(rows) < chance).astype(int), chance


def with_confidence(chance, cut=0.5):
    predicted = (chance >= cut).astype(int)
    return predicted, np.where(predicted, chance, 1 - chance)


def codes(result):
    return {finding.code for finding in result.findings}


def area(result):
    return pytest.approx(result["roc_auc"].value)


def first_cells(path):
    with open(path, newline="") as file:
        return [row[0] for row in csv.reader(file)][1:]


@pytest.mark.parametrize("scale", [1, 100])
@pytest.mark.parametrize("cut", [0.1, 0.3, 0.5, 0.7])
def test_confidence_is_found_wherever_the_model_was_cut(cut, scale):
    truth, chance = model()
    predicted, confidence = with_confidence(chance, cut)
    result = acierto.evaluate(truth, predicted, score=scale * confidence)
    assert "score_is_confidence" in codes(result)
    assert area(result) == roc_auc_score(truth, chance)


def test_a_tie_at_the_cut_does_not_make_a_confidence():
    truth, chance = model()
    score = np.round(0.5 + chance / 2, 2)
    result = acierto.evaluate(truth, chance >= 0.4, score=score)
    assert set((chance >= 0.4)[score == 0.7]) == {False, True}
    assert area(result) == roc_auc_score(truth, score)


def test_a_bin_shared_at_the_cut_does_not_make_a_confidence():
    truth, chance = model()
    result = acierto.evaluate(truth, chance >= 0.4, score=0.5 + chance / 2, max_bins=16)
    assert "score_is_confidence" not in codes(result)
    assert result["roc_auc"].value == pytest.approx(roc_auc_score(truth, chance), abs=0.01)


def test_a_missing_prediction_does_not_make_a_confidence():
    truth, chance = model()
    predicted = (chance >= 0.5).astype(int).tolist()
    predicted[chance.argmax()] = None
    result = acierto.evaluate(truth, predicted, score=0.5 + chance / 2, missing="wrong")
    assert area(result) == roc_auc_score(truth, chance)


def test_a_confidence_with_no_prediction_is_refused_until_its_row_is_dropped():
    truth, chance = model()
    predicted, confidence = with_confidence(chance)
    predicted = [None, *predicted[1:].tolist()]
    with pytest.raises(InputError, match='missing="drop"'):
        acierto.evaluate(truth, predicted, score=confidence, missing="wrong")
    result = acierto.evaluate(truth, predicted, score=confidence, missing="drop")
    assert area(result) == roc_auc_score(truth[1:], chance[1:])


def test_one_stray_row_is_asked_about_and_either_answer_is_obeyed():
    truth, chance = model()
    predicted, score = (chance >= 0.5).astype(int), 0.5 + chance / 2
    predicted[chance.argmax()] = 0
    with pytest.raises(InputError, match="score_is_confidence"):
        acierto.evaluate(truth, predicted, score=score)
    as_score = acierto.evaluate(truth, predicted, score={1: score})
    as_confidence = acierto.evaluate(truth, predicted, score=score, score_is_confidence=True)
    assert area(as_score) == roc_auc_score(truth, score)
    assert area(as_confidence) == roc_auc_score(truth, np.where(predicted, score, 1 - score))


def test_another_model_s_high_score_is_not_converted_against_the_truth():
    truth, chance = model(2000)
    predicted = np.roll(chance, 1) >= 0.5
    with pytest.raises(InputError, match="score_is_confidence"):
        acierto.evaluate(truth, predicted, score=0.5 + chance / 2)


def test_a_confidence_that_is_also_a_clean_cut_is_given_away_by_the_truth():
    truth, chance = model(4000)
    truth, chance = truth[chance > 0.3], chance[chance > 0.3]
    predicted, confidence = with_confidence(chance, 0.7)
    with pytest.raises(InputError, match="score_is_confidence"):
        acierto.evaluate(truth, predicted, score=confidence)


def test_one_class_s_probability_among_three_is_no_confidence():
    columns = {"truth": list("abcacb"), "pred": list("abcbcb"), "u": [0.7, 0.2, 0.1, 0.3, 0.2, 0.1]}
    with pytest.raises(InputError, match="cannot choose among the classes"):
        acierto.evaluate(data=pd.DataFrame(columns), score="u")


def test_confidence_of_a_model_that_flags_nobody_is_asked_about():
    truth, chance = model(centre=-3, spread=0.8)
    assert chance.max() < 0.5
    with pytest.raises(InputError, match="score_is_confidence"):
        acierto.evaluate(truth, 0 * truth, score=1 - chance)


@pytest.mark.parametrize("is_confidence", [False, True])
def test_simulated_models_are_seldom_misread_or_asked_about(is_confidence):
    random, outcomes = np.random.default_rng(1), Counter()
    for seed in range(80):
        rows = random.choice([60, 300, 1500])
        truth, chance = model(rows, seed, random.uniform(-2, 2), random.uniform(0.7, 3))
        predicted, confidence = with_confidence(chance, random.choice([0.3, 0.5, 0.5, 0.7]))
        ordinary = random.choice([0, 0.5]) * (1 - chance) + chance
        score = np.round(confidence if is_confidence else ordinary, random.choice([2, 4]))
        if min(predicted.sum(), rows - predicted.sum()) < 5:
            continue
        try:
            found = codes(acierto.evaluate(truth, predicted, score=score))
        except InputError:
            outcomes["asked"] += 1
        else:
            is_right = ("score_is_confidence" in found) == is_confidence
            outcomes["right" if is_right and "score_disagrees" not in found else "wrong"] += 1
    # A few rows from a model cut at 0.7 can be a clean cut under both readings.
    assert outcomes["wrong"] <= 0.02 * outcomes["right"]
    assert outcomes["asked"] < 0.1 * outcomes["right"]


def test_a_stated_confidence_reaches_every_command_and_a_saved_tally():
    # As given these are a clean cut at 0.75; converted they are 0.4, 0.3, 0.8 and 0.9.
    frame = pd.DataFrame({"y": [1, 0, 1, 1], "pred": [0, 0, 1, 1], "score": [0.6, 0.7, 0.8, 0.9]})
    frame.to_csv("rows.csv", index=False)
    stated = {"data": "rows.csv", "score_is_confidence": True}
    acierto.tally(**stated).save("stated.tally")
    acierto.tally(data="rows.csv").save("plain.tally")
    assert acierto.evaluate(data="rows.csv")["roc_auc"].value == pytest.approx(2 / 3)
    assert acierto.evaluate(**stated)["roc_auc"].value == 1
    assert acierto.evaluate(**stated, score="score")["roc_auc"].value == 1
    assert acierto.evaluate(**stated, threshold=0.35)["accuracy"].value == 1
    assert acierto.evaluate(data="stated.tally")["roc_auc"].value == 1
    assert acierto.evaluate(data="plain.tally", score_is_confidence=True)["roc_auc"].value == 1
    assert acierto.decide(**stated).threshold == 0.4


@pytest.mark.parametrize("command", [acierto.evaluate, acierto.tally])
@pytest.mark.parametrize(
    ("given", "complaint"),
    [
        ({"predicted": [0, 1]}, "one predicted label and one score"),
        ({"score": [0.6, 0.7]}, "one predicted label and one score"),
        ({"predicted": [0, 1], "score": [[0.6, 0.4], [0.3, 0.7]]}, "one score"),
        ({"predicted": [0, 1], "score": {1: [0.6, 0.7]}}, "Keep one"),
        ({"predicted": [0, 1], "score": [-2, 3]}, "from -2 to 3"),
        ({"truth": [{"a"}, {"b"}], "predicted": [{"a"}, {"a"}]}, "one predicted label"),
    ],
)
def test_a_stated_confidence_that_cannot_be_one_is_refused(command, given, complaint):
    with pytest.raises(InputError, match=complaint):
        command(**{"truth": [0, 1], **given}, score_is_confidence=True)


def test_a_binned_confidence_is_ranked_but_never_cut():
    truth, chance = model()
    predicted, confidence = with_confidence(chance)
    binned = acierto.tally(truth, predicted, score=confidence, max_bins=32)
    result = acierto.evaluate(binned)
    assert result["roc_auc"].value == pytest.approx(roc_auc_score(truth, chance), abs=0.01)
    for cutting in (
        lambda: acierto.decide(binned),
        lambda: acierto.evaluate(binned, threshold=0.5),
        lambda: result.table("thresholds"),
    ):
        with pytest.raises(InputError, match="without max_bins"):
            cutting()


def test_a_threshold_is_applied_to_confidence_below_a_half():
    truth, chance = model()
    predicted, confidence = with_confidence(chance, 0.3)
    frame = pd.DataFrame({"y": truth, "pred": predicted, "confidence": confidence})
    decision = acierto.decide(
        data=frame, predicted="pred", score="confidence", apply=frame, selected="act.csv"
    )
    assert len(first_cells("act.csv")) == (chance >= decision.threshold - 1e-12).sum()


def test_a_score_given_for_the_negative_class_is_refused():
    frame = pd.DataFrame({"y": ["no", "no", "yes", "yes"], "p_yes": [0.1, 0.6, 0.4, 0.9]})
    with pytest.raises(InputError, match='"p_yes" is the score of "yes"'):
        acierto.evaluate(data=frame, score="yes=p_yes", positive="no")
    assert acierto.evaluate(data=frame, score="yes=p_yes", positive="yes")["roc_auc"].value == 0.75


def test_a_model_s_number_is_not_taken_for_the_negative_class():
    frame = pd.DataFrame({"y": [0, 0, 1, 1], "score_0": [0.1, 0.6, 0.4, 0.9]})
    assert acierto.evaluate(data=frame, score="score_0", positive=1)["roc_auc"].value == 0.75


@pytest.mark.parametrize("predicted", [[0, 1, 1, 0], [0, 2, 1, 0]])
def test_a_score_that_only_marks_the_answers_is_refused(predicted):
    with pytest.raises(InputError, match="right"):
        acierto.evaluate([0, 0, 1, 1], predicted, score=[1, 0, 1, 0])


def test_a_score_from_other_rows_disagrees_and_is_not_sent_to_be_recalibrated():
    truth, chance = model()
    found = codes(acierto.evaluate(truth, chance >= 0.5, score=np.roll(chance, 1)))
    assert "score_disagrees" in found
    assert "miscalibrated" not in found


def test_disagreement_is_the_share_of_pairs_in_the_wrong_order():
    truth, chance = model()
    flagged, score = chance >= 0.5, np.roll(chance, 1)
    findings = acierto.evaluate(truth, flagged, score=score).findings
    (found,) = (finding for finding in findings if finding.code == "score_disagrees")
    assert found.values["backwards"] == pytest.approx(1 - roc_auc_score(flagged, score))


@pytest.mark.parametrize("seed", range(5))
def test_honest_models_may_disagree_a_little(seed):
    truth, chance = model(2000, seed)
    random = np.random.default_rng(seed)
    by_group = chance >= random.choice([0.3, 0.7], len(chance))
    fitted_apart = chance + random.normal(0, 0.1, len(chance)) >= 0.5
    for predicted in (by_group, fitted_apart):
        result = acierto.evaluate(truth, predicted, score=chance)
        assert not codes(result) & {"score_disagrees", "score_is_confidence"}


@pytest.mark.parametrize("stored_as", ["float32", "float64"])
def test_a_score_stored_as_the_threshold_is_flagged_in_the_counts_and_the_errors(stored_as):
    score = np.array([0.7, 0.7, 0.6, 0.9], stored_as)
    result = acierto.evaluate([1, 0, 0, 1], score=score, threshold=0.7, errors="errors.csv")
    assert result.matrix.tolist() == [[1, 1], [0, 2]]
    assert first_cells("errors.csv") == ["1"]


def test_a_float32_confidence_whose_opposite_is_the_threshold_is_flagged():
    confidence = np.array([0.8, 0.9, 0.6, 0.7], "float32")
    counted = acierto.tally([1, 0, 1, 1], [0, 0, 1, 1], score=confidence, score_is_confidence=True)
    assert acierto.evaluate(counted, threshold=0.2)["accuracy"].value == 1


@pytest.mark.parametrize("cut", [0.7, 0.8])  # float32 rounds one down and the other up
@pytest.mark.parametrize(("old", "new"), [("float32", "float64"), ("float64", "float32")])
def test_a_threshold_is_applied_to_the_same_decimal_in_another_type(cut, old, new):
    frame = pd.DataFrame({"id": list("abcd"), "y": [0, 0, 1, 1], "score": [0.1, 0.6, cut, 0.9]})
    then, now = (frame.astype({"score": stored_as}) for stored_as in (old, new))
    acierto.decide(data=then, apply=now, selected="act.csv")
    assert first_cells("act.csv") == ["d", "c"]


def test_an_unrelated_prediction_seldom_makes_a_high_score_pass_for_its_confidence():
    converted = 0
    for seed in range(30):
        generator = np.random.default_rng(seed)
        truth, predicted = generator.integers(0, 2, (2, 40))
        score = 0.5 + 0.5 / (1 + np.exp(1 - 2 * truth + generator.normal(size=40)))
        try:
            result = acierto.evaluate(truth, predicted, score=score)
        except acierto.InputError:
            continue
        converted += any(finding.code == "score_is_confidence" for finding in result.findings)
    assert converted <= 3
