"""Repeating a cluster's rows adds no examples, and binned scores give no calibration fit."""

import numpy as np
import pytest

import acierto


def patients(ill, count=100, times=10):
    truth = np.arange(count) < ill
    rows = {"y": truth * 1, "p": (truth ^ (np.arange(count) % 7 == 0)) * 1, "pid": np.arange(count)}
    return {name: np.repeat(v, times) for name, v in (rows | {"g": np.arange(count) % 2}).items()}


def finding(result, code):
    return next((one for one in result.findings if one.code == code), None)


@pytest.mark.parametrize(("ill", "is_few"), [(9, True), (10, False)])
def test_few_examples_counts_clusters(ill, is_few):
    found = finding(acierto.evaluate("y", "p", data=patients(ill), cluster="pid"), "few_examples")
    assert ('fewer than 10 values of "pid"' in str(found)) == is_few


def test_few_examples_counts_the_clusters_of_each_label():
    tags = np.repeat(["a|b"] * 3 + ["a"] * 27, 10)
    result = acierto.evaluate(tags, tags, multilabel="|", cluster=np.arange(300) // 10)
    assert finding(result, "few_examples").values["labels"] == ["b"]


@pytest.mark.parametrize("rule", ["recall>=0.5", "f1>=0.3"])
def test_a_slice_with_few_ill_patients_is_too_small_however_many_rows_they_have(rule):
    options = {"data": patients(19), "cluster": "pid", "by": "g", "require_each": rule}
    report = acierto.evaluate("y", "p", **options).to_dict()
    assert [one["small"] for one in report["slices"]] == [False, True]
    assert report["requirements"][0]["unjudged_slices"] == [{"g": 1}]


def test_three_clusters_that_hold_most_rows_are_few():
    random = np.random.default_rng(0)
    score = np.append([0.75, 0.25, 0.45], random.random(117))
    truth = np.append([0, 1, 1], random.random(117) < score[3:])
    at = np.append(np.arange(120), np.tile([0, 1, 2], 300))
    result = acierto.evaluate(truth[at], score=score[at], cluster=at)
    # 1020² / (3 × 301² + 117) is 3.8.
    assert finding(result, "few_clusters").values["effective"] == 4
    assert finding(result, "miscalibrated") is None
    assert np.isnan(result["roc_auc"].low)
    assert "there are too few clusters for an interval" in " ".join(result.render().split())


def test_binned_scores_give_no_calibration_fit():
    random = np.random.default_rng(0)
    score = random.random(1000)
    with pytest.raises(acierto.InputError, match="needs exact scores"):
        acierto.evaluate(
            random.random(1000) < score, score=score, max_bins=100, metric="calibration_slope"
        )
