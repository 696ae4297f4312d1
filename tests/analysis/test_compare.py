"""`compare` as its users meet it: verdicts, gates, reports and refusals."""

import json
import math
import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import acierto

TRUTH = [0, 0, 1, 1] * 10
HALF = [0, 0, 0, 1] * 10
LOW, HIGH = [0.1, 0.6, 0.4, 0.8] * 10, [0.2, 0.3, 0.7, 0.9] * 10
LOWER_IS_BETTER = ("log_loss", "brier", "fpr", "hamming_loss", "lr_negative")


def codes(result):
    return [finding.code for finding in result.findings]


def figures(result, model="new"):
    return np.array([(d.difference, d.low, d.high, d.p_value) for d in result[model].values()])


def random_call(seed):
    generator = np.random.default_rng(seed)
    rows, classes = int(generator.choice([6, 25, 90])), int(generator.choice([2, 2, 4]))
    truth = np.r_[np.arange(classes), generator.integers(0, classes, rows - classes)]
    skills = dict(enumerate(generator.random(generator.integers(2, 6))))
    call = {"truth": truth, "confidence": generator.choice([0.8, 0.95, 0.99])}
    call["metric"] = ["fpr", "hamming_loss", "kappa_linear", "lr_negative"]
    if seed % 3 == 0:
        call["weight"] = generator.exponential(size=rows) * (generator.random(rows) < 0.9)
    if classes == 2 and seed % 2:
        scores = {k: s * truth / 2 + generator.random(rows) / 2 for k, s in skills.items()}
        return call | {"score": scores, "gain": 5, "cost": 2}
    guesses = {k: generator.integers(0, classes, rows) for k in skills}
    knows = {k: generator.random(rows) < skill for k, skill in skills.items()}
    return call | {"predicted": {k: np.where(knows[k], truth, guesses[k]) for k in skills}}


@pytest.mark.parametrize("seed", range(60))
def test_verdict_interval_and_p_value_agree(seed):
    call = random_call(seed)
    result = acierto.compare(**call)
    for model in result:
        for name, one in result[model].items():
            if one.method is None:
                assert (one.verdict, bool(one.reason)) == ("undecided", True)
                continue
            assert one.low - 1e-12 <= one.difference <= one.high + 1e-12
            is_clear = one.p_value < 1 - call["confidence"]
            assert (one.low > 0 or one.high < 0) == is_clear
            gained = (one.difference > 0) != name.startswith(LOWER_IS_BETTER)
            assert one.verdict == (("better" if gained else "worse") if is_clear else "undecided")
    assert json.loads(result.render("json")) == result.to_dict()
    assert result.render(lang="es") != result.render(lang="en")


def test_the_bank_models_tie_on_accuracy_and_differ_on_recall_and_area(shared_data):
    result = acierto.compare(
        "y", score=["score_logit", "score_boost"], data=shared_data / "bank.csv"
    )
    found = result["score_boost"]
    verdicts = [found[name].verdict for name in ("accuracy", "recall", "roc_auc")]
    assert verdicts == ["undecided", "better", "better"]
    assert found["roc_auc"].p_value == pytest.approx(6.2303e-12, rel=1e-4, abs=0)  # R's pROC


def test_the_conclusion_comes_first_with_its_figures():
    result = acierto.compare(TRUTH, {"old": HALF, "new": TRUTH})
    english, spanish = (" ".join(result.render(lang=lang).split()) for lang in ("en", "es"))
    assert english.startswith('Ship "new": it is the best on F1.')
    assert '"new" is better than "old" on accuracy (1.000 against 0.750)' in english
    assert spanish.startswith("Despliega «new»: es el mejor según el valor F1.")
    assert "«new» es mejor que «old» en exactitud (1,000 frente a 0,750)" in spanish
    assert '"new" gets 10 rows right that "old" gets wrong, and 0 wrong' in english


def test_the_conclusion_counts_a_metric_once_under_two_names():
    result = acierto.compare(TRUTH, {"old": HALF, "new": TRUTH}, metric="sensitivity")
    conclusion = " ".join(result.render().split("\n\n")[0].split())
    assert "sensitivity (1.000 against 0.500)" in conclusion
    assert "recall" not in conclusion


def test_the_json_has_the_fields_of_the_records():
    result = acierto.compare(TRUTH, {"old": HALF, "new": TRUTH})
    data = pickle.loads(pickle.dumps(result)).to_dict()
    assert (data["kind"], data["reference"], data["rows"]) == ("comparison", "old", 40)
    assert data["models"]["new"]["accuracy"] == vars(result["new"]["accuracy"])
    assert data["models"]["new"]["accuracy"]["p_value"] == pytest.approx(2 / 2**10)


def test_more_models_raise_the_p_value_and_widen_the_interval():
    alone = acierto.compare(TRUTH, {"old": HALF, "new": TRUTH})["new"]["accuracy"]
    among = acierto.compare(TRUTH, {"old": HALF, "new": TRUTH, "same": HALF})["new"]["accuracy"]
    assert among.p_value == pytest.approx(2 * alone.p_value)
    assert among.low < alone.low < alone.high < among.high


@pytest.mark.parametrize(
    "models", [{"predicted": HALF}, {"predicted": [0, 1, 2, 1] * 10}, {"score": LOW}]
)
def test_identical_models_are_undecided_and_keep_some_doubt(models):
    ((role, values),) = models.items()
    result = acierto.compare(TRUTH, **{role: {"old": values, "new": values}})
    for one in result["new"].values():
        assert (one.difference, one.p_value, one.verdict) == (0, 1, "undecided")
        assert one.low < 0 < one.high


def test_three_rows_won_and_none_lost_prove_nothing():
    old = [0] * 20 + [0] * 3 + [1] * 17
    result = acierto.compare(sorted(TRUTH), {"old": old, "new": sorted(TRUTH)})
    assert result["new"]["recall"].verdict == "undecided"


def test_accuracy_gets_one_test_under_every_name():
    names = ["f1_micro", "recall_weighted", "hamming_loss"]
    found = acierto.compare(TRUTH, {"old": HALF, "new": TRUTH}, metric=names)["new"]
    assert {(found[n].p_value, found[n].verdict) for n in names} == {(2 / 2**10, "better")}
    assert found["hamming_loss"].high == -found["accuracy"].low


@pytest.mark.parametrize("role", ["predicted", "score"])
def test_counts_stand_for_rows_and_the_scale_of_weights_is_nothing(role):
    old, new = (HALF, TRUTH) if role == "predicted" else (LOW, HIGH)
    whole = figures(acierto.compare(TRUTH, **{role: {"old": old, "new": new}}))
    counted = acierto.compare(TRUTH[:4], **{role: {"old": old[:4], "new": new[:4]}}, count=[10] * 4)
    weighted = acierto.compare(TRUTH, **{role: {"old": old, "new": new}}, weight=[1024.0] * 40)
    assert figures(counted) == pytest.approx(whole)
    assert figures(weighted) == pytest.approx(whole)


def test_weighted_scores_have_scikit_learns_values():
    weight = np.arange(40.0)
    found = acierto.compare(TRUTH, score={"old": HIGH, "new": LOW}, weight=weight)["new"]
    area = metrics.roc_auc_score(TRUTH, LOW, sample_weight=weight)
    assert found["roc_auc"].value == pytest.approx(area)


@pytest.mark.parametrize("truth", [TRUTH, [0, 1, 2, 2] * 10])
def test_a_missing_prediction_can_count_as_wrong(truth):
    result = acierto.compare(truth, {"old": truth, "new": [None] * 8 + truth[8:]}, missing="wrong")
    accuracy = result["new"]["accuracy"]
    assert (accuracy.value, accuracy.verdict) == (0.8, "worse")
    assert accuracy.p_value == pytest.approx(2 / 2**8)
    (finding,) = (one for one in result.findings if one.code == "missing_as_wrong")
    assert (finding.values["model"], finding.values["rows"]) == ("new", 8)


def test_each_model_answers_for_its_own_missing_predictions(tmp_path):
    rows = ["y,a,b,c", *["1,1,,", "0,0,0, ", "1,1,1,1", "0,0,0,0"] * 3]
    (tmp_path / "rows.csv").write_text("\n".join(rows))
    result = acierto.compare("y", ["a", "b", "c"], data=tmp_path / "rows.csv", missing="wrong")
    found = [one.values for one in result.findings if one.code == "missing_as_wrong"]
    assert {one["model"]: one["rows"] for one in found} == {"b": 3, "c": 6}


def test_the_page_does_not_call_a_missing_prediction_a_false_alarm():
    result = acierto.compare(TRUTH, {"old": TRUTH, "new": [None] * 8 + TRUTH[8:]}, missing="wrong")
    assert "It gets 32 of the 40 rows right, against 40." in result.render("html")


def test_twenty_thousand_classes_need_no_cube():
    truth = np.tile(np.arange(20_000), 3)
    new = np.where(np.arange(60_000) < 6000, truth + 1, truth)
    recall = acierto.compare(truth, {"old": truth, "new": new})["new"]["recall_macro"]
    assert (recall.difference, recall.verdict) == (pytest.approx(-0.1), "worse")


def test_profit_is_compared_at_the_threshold_given():
    result = acierto.compare(TRUTH, score={"old": LOW, "new": HIGH}, threshold=0.6, gain=10, cost=1)
    profit = result["new"]["profit"]
    assert (profit.reference, profit.value, profit.verdict) == (100 - 20, 200 - 20, "better")


def test_one_score_beyond_probabilities_leaves_only_the_ranking():
    result = acierto.compare(TRUTH, score={"old": LOW, "new": np.array(HIGH) * 9})
    assert list(result["new"]) == ["roc_auc", "average_precision"]
    assert "threshold_needed" in codes(result)
    assert result.to_dict()["threshold"] is None


@pytest.mark.parametrize("threshold", [None, 0.5])
def test_a_third_model_beyond_probabilities_takes_nothing_from_the_other_two(threshold):
    two = {"old": LOW, "new": HIGH}
    three = {"old": LOW, "margin": np.array(HIGH) * 9 - 4, "new": HIGH}
    alone, among = (acierto.compare(TRUTH, score=s, threshold=threshold) for s in (two, three))
    assert list(among["new"]) == list(alone["new"])
    assert among["new"]["brier"] == alone["new"]["brier"]
    assert "brier" not in among["margin"]
    assert ("accuracy" in among["margin"]) == (threshold is not None)
    assert among.to_dict()["threshold"] == 0.5
    assert "Brier" in among.render("html")


def test_a_reference_beyond_probabilities_has_a_page():
    result = acierto.compare(TRUTH, score={"old": np.array(LOW) * 9, "new": HIGH})
    assert "is better than" in result.render("html")


def test_scores_that_are_labels_are_noticed_in_the_model_that_has_them():
    result = acierto.compare(TRUTH, score={"old": LOW, "new": HALF})
    (finding,) = (one for one in result.findings if one.code == "scores_are_labels")
    assert finding.values["model"] == "new"


def test_each_score_meets_the_threshold_in_its_own_precision():
    single = np.array([0.1, 0.2, 0.7, 0.9] * 10, np.float32)
    scores = {"double": single.astype(np.float64), "single": single}
    found = acierto.compare(TRUTH, score=scores, threshold=0.7)["single"]["accuracy"]
    assert (found.reference, found.value) == (0.75, 1)
    assert found.p_value == pytest.approx(2 / 2**10)


def test_columns_that_all_name_one_class_make_it_the_positive_one():
    truth = ["stay", "stay", "stay", "leave"] * 10
    result = acierto.compare(truth, score={"p_stay_old": LOW, "p_stay_new": HIGH})
    assert result.to_dict()["positive"] == "stay"
    assert "positive_assumed" not in codes(result)


def test_a_finding_about_one_model_names_it():
    result = acierto.compare(TRUTH, {"old": HALF, "new": np.array(TRUTH) + 1})
    (finding,) = (one for one in result.findings if one.code == "labels_shifted")
    assert finding.values["model"] == "new"
    assert 'Model "new": The truth has' in result.render()


@pytest.mark.parametrize(
    ("new", "metric", "passed"),
    [
        (HALF, "recall", False),
        (HALF, "fnr", False),
        (HALF, "precision", True),
        ([1, *TRUTH[1:]], "accuracy", True),
        ([0] * 40, "precision", False),
    ],
)
def test_a_gate_fails_on_a_real_drop_or_an_undefined_one(new, metric, passed):
    result = acierto.compare(TRUTH, {"old": TRUTH, "new": new}, fail_if_worse=metric)
    assert result.passed is passed
    assert result.to_dict()["requirements"][0]["passed"] is passed


def test_too_few_rows_give_values_but_no_test():
    scores = {"old": LOW[:4], "new": HIGH[:4]}
    result = acierto.compare(TRUTH[:4], score=scores, fail_if_worse="roc_auc")
    area = result["new"]["roc_auc"]
    assert (area.difference, area.reason, math.isnan(area.p_value)) == (0.25, "few_rows", True)
    assert not result.passed


@pytest.mark.parametrize(("old", "new"), [(HALF, TRUTH), (LOW, HIGH)])
def test_plainly_named_models_are_detected(old, new):
    data = {"y": TRUTH, "age": range(40), "pred_old": old, "pred_new": new}
    assert acierto.compare(data=data)["pred_new"]["accuracy"].value == 1


FRAME = pd.DataFrame({"y": TRUTH, "pred_a": HALF, "pred_b": TRUTH, "p_a": LOW, "p_b": HIGH})
LABELS, SCORES = {"old": HALF, "new": TRUTH}, {"old": LOW, "new": HIGH}
THREE = {"truth": [0, 1, 2, 2] * 10, "predicted": LABELS}
PETS = ["cat", "dog"] * 20


@pytest.mark.parametrize(
    ("call", "words"),
    [
        ({"predicted": HALF}, "two models or more"),
        ({"predicted": [FRAME.pred_a, FRAME.pred_b.rename("pred_a")]}, "Two of the models"),
        ({"predicted": LABELS, "threshold": 0.3}, "Keep one of the two"),
        ({"predicted": LABELS, "metric": "roc_auc"}, "needs scores"),
        ({"predicted": LABELS, "metric": "profit"}, "needs prices"),
        ({"score": {"a": LOW, "b": 1 - np.array(LOW)}}, "score for each class"),
        ({"score": {"logit_0": -np.array(LOW), "logit_1": LOW}}, "score for each class"),
        ({"truth": PETS, "score": {"p_cat": LOW, "p_dog": HIGH}}, "score for each class"),
        ({"score": np.c_[LOW, HIGH]}, "dict by model name"),
        ({"score": {"a": LOW, "b": np.array(LOW) * 9}, "gain": 1}, "where to cut"),
        ({"score": SCORES, "fail_if_worse": "calibration_error"}, "no paired test"),
        ({"truth": THREE["truth"], "score": SCORES}, "only for two classes"),
        (THREE | {"gain": 1}, "Profit needs two"),
        (THREE | {"fail_if_worse": "f1"}, "as f1_macro"),
        ({"truth": PETS, "score": SCORES, "fail_if_worse": "f1"}, "must not guess"),
        ({"truth": "y", "data": FRAME}, '"pred_a", "pred_b", "p_a" and "p_b"'),
        (
            {"truth": "y", "data": FRAME.iloc[:, :3], "fail_if_worse": "f1"},
            "which is the reference",
        ),
        ({"truth": "y", "data": FRAME, "score": ["p_a", "p_a"]}, "given for two models"),
        ({"truth": "y", "data": FRAME, "predicted": ["pred_a", 2]}, "given for two models"),
    ],
)
def test_what_cannot_be_compared_is_refused_in_both_languages(call, words):
    with pytest.raises(acierto.InputError, match=words):
        acierto.compare(**{"truth": TRUTH} | call)
    with pytest.raises(acierto.InputError) as refused:
        acierto.compare(**{"truth": TRUTH} | call, lang="es")
    assert words not in str(refused.value)


def test_the_reference_is_not_among_the_results():
    with pytest.raises(acierto.InputError, match='Choose among "new"'):
        acierto.compare(TRUTH, LABELS)["old"]
