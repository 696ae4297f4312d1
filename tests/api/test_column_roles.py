"""Which column plays which role, on synthetic exports shaped like those of real tools."""

import numpy as np
import pytest
from sklearn.metrics import accuracy_score, roc_auc_score

import acierto

RANDOM = np.random.default_rng(5)
ROWS = 400
P = RANDOM.beta(1.2, 1.8, ROWS).round(4)
TRUTH = (RANDOM.random(ROWS) < P).astype(int)
PREDICTED = (P >= 0.5).astype(int)
CONFIDENCE = np.maximum(P, 1 - P).round(4)
FEATURE = RANDOM.integers(0, 2, ROWS)
MARKS = (TRUTH == PREDICTED).astype(int)
PETS = np.array(["cat", "dog"])
AUC, ACCURACY = roc_auc_score(TRUTH, P), accuracy_score(TRUTH, PREDICTED)
PYCARET = {"renewed": TRUTH, "prediction_label": PREDICTED, "prediction_score": CONFIDENCE}
NAMED = {"truth": "renewed", "score": "prediction_score"}


def figures(result):
    return pytest.approx((result["accuracy"].value, result["roc_auc"].value))


def test_azure_scored_labels_are_the_prediction():
    data = {"renewed": TRUTH, "Scored Labels": PREDICTED, "Scored Probabilities": P}
    assert figures(acierto.evaluate(data=data)) == (ACCURACY, AUC)


@pytest.mark.parametrize(
    "outputs",
    [
        {"Label": PREDICTED, "Score": CONFIDENCE},
        {"Label": PREDICTED, "Score": P},
        {"class": PREDICTED, "confidence": CONFIDENCE * 100},
        {"bert_label": PREDICTED, "bert_score": P},
        {"label": PREDICTED, "prob_0": 1 - P, "prob_1": P},
    ],
)
def test_a_prediction_is_not_taken_for_the_truth(outputs):
    data = {"member": FEATURE, "renewed": TRUTH} | outputs
    with pytest.raises(acierto.InputError, match=r"may be the model's prediction.*\n.*truth="):
        acierto.evaluate(data=data)
    assert figures(acierto.evaluate(data=data, truth="renewed")) == (ACCURACY, AUC)


@pytest.mark.parametrize("score", [P, CONFIDENCE])
def test_a_useless_model_is_not_judged_against_itself(score):
    with pytest.raises(acierto.InputError, match="truth="):
        acierto.evaluate(data={"renewed": FEATURE, "Label": PREDICTED, "Score": score})


@pytest.mark.parametrize("score", [P, CONFIDENCE])
def test_first_rows_of_one_predicted_class_are_no_truth(score):
    order = np.argsort(np.tile(PREDICTED, 8), kind="stable")
    data = {"renewed": TRUTH, "Label": PREDICTED, "Score": score}
    with pytest.raises(acierto.InputError, match="truth="):
        acierto.evaluate(data={name: np.tile(values, 8)[order] for name, values in data.items()})


@pytest.mark.parametrize("score", [P, 0.5 + P / 2, 0.7 * TRUTH + 0.3 * P])
def test_a_true_label_beside_a_feature_is_still_the_truth(score):
    result = acierto.evaluate(data={"member": FEATURE, "label": TRUTH, "score": score})
    assert result["roc_auc"].value == pytest.approx(roc_auc_score(TRUTH, score))


def test_a_plainly_named_truth_is_believed_of_a_perfect_model():
    result = acierto.evaluate(data={"member": TRUTH, "actual": PREDICTED, "score": P})
    assert result["accuracy"].value == 1


@pytest.mark.parametrize("options", [{}, {"threshold": 0.3}, {"by": "prediction_label"}])
def test_a_named_score_is_still_seen_to_be_a_confidence(options):
    accuracy = accuracy_score(TRUTH, options.get("threshold", 0.5) <= P)
    assert figures(acierto.evaluate(data=PYCARET, **NAMED, **options)) == (accuracy, AUC)
    tally = acierto.tally(data=PYCARET, **NAMED, **options)
    assert figures(acierto.evaluate(tally)) == (accuracy, AUC)


def test_decide_converts_a_named_confidence():
    decision = acierto.decide(data=PYCARET, **NAMED)
    assert decision.flagged == np.sum(decision.threshold <= P)


def test_a_named_confidence_of_a_model_cut_elsewhere():
    data = {"y": TRUTH, "pred": (P >= 0.3).astype(int), "s": np.where(P >= 0.3, P, 1 - P).round(4)}
    assert acierto.evaluate(data=data, score="s")["roc_auc"].value == pytest.approx(AUC)


def test_an_unnamed_prediction_of_class_names_reveals_a_confidence():
    data = {"truth": PETS[TRUTH], "bert": PETS[PREDICTED], "score": CONFIDENCE}
    assert figures(acierto.evaluate(data=data, positive="dog")) == (ACCURACY, AUC)


@pytest.mark.parametrize("score", [P, 0.5 + P / 2])
def test_a_named_ordinary_score_ignores_the_prediction(score):
    predicted = [None, *(P[1:] >= 0.7).astype(int).tolist()]
    result = acierto.evaluate(data={"y": TRUTH, "pred": predicted, "s": score}, score="s")
    assert figures(result) == (accuracy_score(TRUTH, score >= 0.5), AUC)


@pytest.mark.parametrize("score", [CONFIDENCE, 0.5 + P / 2])
def test_compare_tells_a_confidence_from_high_scores(score):
    data = {"y": TRUTH, "pred_a": PREDICTED, "pred_b": FEATURE, "score_b": P, "score_a": score}
    result = acierto.compare(data=data, score=["score_b", "score_a"])
    assert result["score_a"]["roc_auc"].value == pytest.approx(AUC)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"score": "prediction_score"},
        {"predicted": "prediction_label"},
        {"predicted": "prediction_label", "threshold": 0.5},
    ],
)
def test_a_stated_confidence_always_reads_both_columns(options):
    result = acierto.evaluate(data=PYCARET, truth="renewed", score_is_confidence=True, **options)
    assert figures(result) == (ACCURACY, AUC)


@pytest.mark.parametrize(
    "others", [{}, {"member": FEATURE}, {"pred_a": PREDICTED, "pred_b": FEATURE}]
)
def test_a_stated_confidence_asks_for_its_prediction(others):
    with pytest.raises(acierto.InputError, match="predicted="):
        acierto.evaluate(data={"y": TRUTH, "score": CONFIDENCE} | others, score_is_confidence=True)


@pytest.mark.parametrize("answer", ["output", "answer"])
def test_marks_are_no_score(answer):
    data = {"target": PETS[TRUTH], answer: PETS[PREDICTED], "score": MARKS}
    result = acierto.evaluate(data=data)
    assert result["accuracy"].value == ACCURACY
    assert "roc_auc" not in result.metrics
    with pytest.raises(acierto.InputError, match="right or wrong"):
        acierto.evaluate(data=data, score="score")
    with pytest.raises(acierto.InputError, match="looks like scores"):
        acierto.decide(data=data)


def test_a_score_of_0_and_1_that_repeats_the_prediction_is_kept():
    result = acierto.evaluate(data={"y": TRUTH, "pred": PREDICTED, "score": PREDICTED})
    assert result["roc_auc"].value == pytest.approx(roc_auc_score(TRUTH, PREDICTED))


def test_an_abstention_does_not_make_a_named_score_a_confidence():
    predicted = np.where(abs(P - 0.5) < 0.1, "unsure", PETS[PREDICTED])
    data = {"y": PETS[TRUTH], "pred": predicted, "s": P}
    assert figures(acierto.evaluate(data=data, score="s", positive="dog")) == (ACCURACY, AUC)


def test_another_models_prediction_does_not_make_a_high_score_a_confidence():
    data = {"y": TRUTH, "pred": FEATURE, "s": 0.5 + P / 2}
    assert acierto.evaluate(data=data, score="s")["roc_auc"].value == pytest.approx(AUC)


WORDS = np.array(["legit", "fraud"])[PREDICTED]


@pytest.mark.parametrize(
    "outputs",
    [
        {"label": WORDS, "score": P},
        {"label": WORDS, "score": CONFIDENCE},
        {"target": PREDICTED, "probability": P},
    ],
)
def test_a_prediction_is_not_taken_for_the_truth_whatever_it_is_called_or_holds(outputs):
    with pytest.raises(acierto.InputError, match="may be the model's prediction"):
        acierto.evaluate(data={"renewed": TRUTH, **outputs})


def test_a_feature_of_two_values_does_not_put_the_truth_in_doubt():
    data = {"sex": np.array(["f", "m"])[FEATURE], "target": TRUTH, "score": P}
    assert figures(acierto.evaluate(data=data)) == (ACCURACY, AUC)


@pytest.mark.parametrize("function", [acierto.evaluate, acierto.decide])
def test_confidence_in_a_label_that_is_spelt_otherwise_is_not_read_as_a_score(function):
    data = {"renewed": TRUTH, "label": WORDS, "score": CONFIDENCE}
    with pytest.raises(acierto.InputError, match='seems to be the confidence in "label"'):
        function("renewed", data=data)
    ordinary = function("renewed", data=data | {"score": P})
    assert ordinary["roc_auc"].value == pytest.approx(AUC)


def test_decide_warns_of_a_score_that_the_prediction_contradicts():
    data = {"truth": 1 - TRUTH, "pred": 1 - PREDICTED, "confidence": abs(2 * P - 1)}
    assert "score_disagrees" in [finding.code for finding in acierto.decide(data=data).findings]


def test_columns_are_detected_by_their_labels_once_renamed():
    data = {"renewed": TRUTH, "label": WORDS, "score": CONFIDENCE}
    result = acierto.evaluate("renewed", data=data, rename={"legit": 0, "fraud": 1})
    assert result["roc_auc"].value == pytest.approx(AUC)
