"""Answers that are missing or no class: wrong by default, counted, and no way to win a gate."""

import pandas as pd
import pytest
from statsmodels.stats.proportion import proportion_confint

import acierto

TRUTH = [*"aabbcc"] * 10
STRAYING = ["pass", *TRUTH[1:]]


def codes(result):
    return {finding.code for finding in result.findings}


def test_a_stray_answer_is_a_miss_and_no_class():
    result = acierto.evaluate(TRUTH, STRAYING)
    assert result.labels == ("a", "b", "c")
    assert result["f1_macro"].value == pytest.approx((38 / 39 + 2) / 3)
    assert "never_true" in codes(result)


@pytest.mark.parametrize(
    "declared",
    [
        {"labels": [*"abc", "pass"]},
        {"truth": pd.Categorical(TRUTH, [*"abc", "pass"])},
        {"score": {label: [0.25] * 60 for label in (*"abc", "pass")}},
    ],
)
def test_a_declared_class_stays_one(declared):
    result = acierto.evaluate(**{"truth": TRUTH, "predicted": STRAYING} | declared)
    assert result["f1_macro"].value == pytest.approx((38 / 39 + 2) / 4)


def test_a_truth_of_one_class_does_not_tell_what_the_classes_are():
    assert acierto.evaluate([*"aaa"], [*"aab"]).labels == ("a", "b")


@pytest.mark.parametrize("truth", [TRUTH, [*"ab"] * 30])
@pytest.mark.parametrize("how", ["wrong", "drop"])
def test_the_invalid_rate_counts_missing_and_stray_answers_whatever_is_done_with_them(truth, how):
    predicted = ["pass"] * 4 + [None] * 2 + truth[6:]
    by = ["early"] * 20 + ["late"] * 40
    result = acierto.evaluate(
        truth, predicted, by=by, missing=how, invalid=how, metric="invalid_rate"
    )
    rate = result["invalid_rate"]
    assert (rate.value, rate.low, rate.high) == pytest.approx(
        (0.1, *proportion_confint(6, 60, method="wilson"))
    )
    rates = [one["metrics"]["invalid_rate"]["value"] for one in result.to_dict()["slices"]]
    assert rates == pytest.approx([0.3, 0])


def test_a_saved_tally_still_knows_the_rows_that_it_drops(tmp_path):
    acierto.tally(TRUTH, [None] * 6 + TRUTH[6:], missing="drop").save(tmp_path / "rows.tally")
    loaded = acierto.Tally.load(tmp_path / "rows.tally")
    result = acierto.evaluate(loaded)
    assert (loaded.rows, result["accuracy"].value) == (54, 1)
    assert result["invalid_rate"].value == pytest.approx(0.1)


def test_confidence_in_stray_answers_to_a_yes_or_no_question_is_judged_for_calibration():
    truth, confidence = ["yes", "no"] * 30, [0.9, 0.8, 0.7] * 20
    given = {"score": confidence, "score_is_confidence": True}
    result = acierto.evaluate(truth, ["pass"] * 6 + truth[6:], **given)
    assert result["accuracy"].value == pytest.approx(0.9)
    assert "roc_auc" not in result.to_dict()["metrics"]
    with pytest.raises(acierto.InputError, match="no class"):
        acierto.decide(truth, ["pass"] * 6 + truth[6:], **given)


@pytest.mark.parametrize(("gap", "option"), [(None, "missing"), ("pass", "invalid")])
def test_dodging_the_hard_rows_wins_no_verdict_and_no_gate(gap, option):
    truth = [0, 1] * 200
    old = [1 - label for label in truth[:40]] + truth[40:]
    models = {"old": old, "new": truth[:280] + [gap] * 120}
    result = acierto.compare(truth, models, fail_if_worse="accuracy", **{option: "drop"})
    assert not result.passed
    assert result["new"]["accuracy"].verdict == "undecided"
    assert result["new"]["invalid_rate"].verdict == "worse"
    assert "Ship" not in str(result)


def test_rows_that_every_model_left_unanswered_change_no_verdict():
    truth = [0, 1] * 100
    old = [1 - label for label in truth[:40]] + truth[40:150] + [None] * 50
    models = {"old": old, "new": truth[:150] + [None] * 50}
    assert acierto.compare(truth, models, missing="drop")["new"]["accuracy"].verdict == "better"


def test_counting_missing_answers_as_wrong_drops_the_rows_with_no_truth():
    result = acierto.evaluate([0, 1, 1, None], [0, 1, None, 1], missing="wrong")
    assert (result.rows, result.to_dict()["dropped"]) == (3, 1)
    assert result["accuracy"].value == pytest.approx(2 / 3)


def test_a_long_list_of_classes_says_how_many_it_leaves_out():
    result = acierto.evaluate(list(range(300)), list(range(300)))
    assert "and 289 more" in str(result).replace("\n ", "")


def test_an_invalid_answer_is_no_flag():
    truth, old = ["yes"] * 20 + ["no"] * 80, ["yes"] * 20 + ["no"] * 80
    new = ["pass"] * 10 + ["yes"] * 10 + ["no"] * 40 + ["pass"] * 40
    halves = acierto.evaluate(truth, new, by=[0] * 50 + [1] * 50, metric="flag_rate")
    assert halves["flag_rate"].value == pytest.approx(0.1)
    assert halves.to_dict()["slices"][1]["gaps"]["flag_rate"]["value"] == pytest.approx(-0.2)
    change = acierto.compare(truth, {"old": old, "new": new}, metric="flag_rate")["new"][
        "flag_rate"
    ]
    assert (change.difference, change.verdict) == (pytest.approx(-0.1), "lower")


def test_invalid_answers_do_not_move_a_stated_prevalence():
    truth, answers = ["yes"] * 50 + ["no"] * 50, ["yes"] * 50 + ["no"] * 25 + ["pass"] * 25
    report = " ".join(str(acierto.evaluate(truth, answers, prevalence=0.1)).split())
    assert "Of every 1,000 rows, 100 would be" in report
