"""One metric at another's level."""

import pickle

import numpy as np
import pytest
from sklearn import metrics

import acierto

NAME = "sensitivity_at_specificity_0.95"
RANDOM = np.random.default_rng(5)
TRUTH = RANDOM.integers(2, size=600)
ROUGH, FINE = (
    np.round(1 / (1 + np.exp(RANDOM.normal(size=600) - skill * (TRUTH - 0.5))), 2)
    for skill in (1, 3)
)


@pytest.mark.parametrize("weight", [None, RANDOM.random(600)])
def test_the_values_are_read_off_scikit_learns_curves(weight):
    result = acierto.evaluate(TRUTH, score=ROUGH, weight=weight)
    fpr, tpr, _ = metrics.roc_curve(TRUTH, ROUGH, sample_weight=weight, drop_intermediate=False)
    precision, recall, _ = metrics.precision_recall_curve(TRUTH, ROUGH, sample_weight=weight)
    assert result[NAME] == pytest.approx(tpr[fpr <= 0.05].max())
    assert result["fpr_at_tpr_0.9"] == pytest.approx(fpr[tpr >= 0.9].min())
    assert result["precision_at_recall_0.8"] == pytest.approx(precision[recall >= 0.8].max())


def test_a_level_that_is_met_exactly_counts():
    truth, score = [0] * 19 + [1, 0, 1], np.arange(22)
    assert acierto.evaluate(truth, score=score)[NAME] == 1


def test_the_reported_threshold_gives_the_value():
    result = acierto.evaluate(TRUTH, score=ROUGH, metric=NAME)
    point = result.to_dict()["operating_points"][NAME]
    flagged = point["threshold"] <= ROUGH
    assert flagged[TRUTH == 1].mean() == pytest.approx(result[NAME].value)
    assert 1 - flagged[TRUTH == 0].mean() == pytest.approx(point["level"])
    assert f"at threshold {point['threshold']}" in " ".join(result.render().split())
    assert pickle.loads(pickle.dumps(result))["tpr_at_fpr_0.05"] == result[NAME]


def test_a_level_out_of_reach_gives_the_worst_value_and_says_so():
    result = acierto.evaluate(
        [1, 0, 1, 0], score=[0.1, 0.2, 0.3, 0.4], metric="recall_at_precision_0.9"
    )
    assert result["recall_at_precision_0.9"] == 0
    assert "no threshold brings precision" in " ".join(result.render().split())


def test_the_interval_is_wider_than_at_a_threshold_fixed_beforehand():
    result = acierto.evaluate(TRUTH, score=ROUGH, metric=NAME)
    cut = result.to_dict()["operating_points"][NAME]["threshold"]
    fixed = acierto.evaluate(TRUTH, score=ROUGH, threshold=cut)["recall"]
    assert result[NAME].high - result[NAME].low > 1.2 * (fixed.high - fixed.low)


def test_copies_of_a_row_in_one_cluster_add_no_evidence():
    once = acierto.evaluate(TRUTH, score=ROUGH)[NAME]
    copied = acierto.evaluate(
        np.repeat(TRUTH, 5), score=np.repeat(ROUGH, 5), cluster=np.arange(3000) // 5
    )[NAME]
    assert (copied.low, copied.high) == pytest.approx((once.low, once.high), abs=0.02)


def test_it_serves_in_rules_slices_and_gates():
    halves = np.arange(600) < 300
    result = acierto.evaluate(TRUTH, score=FINE, by=halves, require=f"{NAME}.low>=0.99")
    assert not result.passed
    assert result.table("slices")[NAME][1] == acierto.evaluate(TRUTH[:300], score=FINE[:300])[NAME]
    worse = acierto.compare(TRUTH, score={"fine": FINE, "rough": ROUGH}, fail_if_worse=NAME)
    assert (worse["rough"][NAME].verdict, worse.passed) == ("worse", False)


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("sensitivity_at_specificity_95", "between 0 and 1"),
        ("recall_at_sensitivity_0.5", "two different rates"),
        ("roc_auc_at_recall_0.5", "two different rates"),
    ],
)
def test_a_name_that_means_nothing_is_refused(name, words):
    with pytest.raises(acierto.InputError, match=words):
        acierto.evaluate(TRUTH, score=ROUGH, metric=name)
