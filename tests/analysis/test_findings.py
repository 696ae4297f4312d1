import math

import numpy as np
import pytest

import acierto
from acierto import InputError, Tally


def codes(result):
    return [finding.code for finding in result.findings]


def calibrated(rows=2000):
    generator = np.random.default_rng(0)
    score = generator.random(rows)
    return generator.random(rows) < score, score


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ((5, 10, 15, 70), ["no_skill", "below_baseline", "accuracy_misleads"]),
        ((450, 50, 50, 450), []),
        ((9, 0, 0, 91), ["few_examples"]),
        (
            (0, 0, 20, 80),
            [
                "no_skill",
                "below_baseline",
                "accuracy_misleads",
                "class_never_predicted",
                "undefined_metric",
                "undefined_metric",
            ],
        ),
        ((90, 200, 10, 700), ["below_baseline"]),
    ],
)
def test_findings_about_labels(cells, expected):
    assert (
        codes(acierto.evaluate(counts=dict(zip(("tp", "fp", "fn", "tn"), cells, strict=True))))
        == expected
    )


def test_baselines_by_hand():
    baselines = acierto.evaluate(Tally.from_counts(tp=5, fp=10, fn=15, tn=70)).to_dict()[
        "baselines"
    ]
    assert (baselines["majority"]["accuracy"], baselines["majority"]["precision"]) == (0.8, None)
    assert baselines["everybody"]["f1"] == pytest.approx(1 / 3)
    assert baselines["random"]["accuracy"] == pytest.approx(0.8**2 + 0.2**2)


def test_findings_about_scores():
    truth, score = calibrated()
    assert codes(acierto.evaluate(truth, score=score)) == []
    assert "score_reversed" in codes(acierto.evaluate(truth, score=1 - score))
    assert "miscalibrated" in codes(acierto.evaluate(truth, score=score**2))
    assert "scores_are_labels" in codes(acierto.evaluate(truth, score=score.round()))


def test_a_large_calibration_error_on_few_rows_may_be_chance():
    truth, score = calibrated(40)
    result = acierto.evaluate(truth, score=score)
    assert result["calibration_error"].value > 0.05
    assert "miscalibrated" not in codes(result)


def test_the_reliability_table_by_hand():
    result = acierto.evaluate([0, 1, 1, 1], score=[0.1, 0.15, 0.9, 1.0])
    table = {name: values.tolist() for name, values in result.table("reliability").items()}
    assert table == {
        "low": [0.1, 0.9],
        "high": [0.2, 1],
        "rows": [2, 2],
        "mean_score": [0.125, 0.95],
        "observed": [0.5, 1],
    }
    assert result["calibration_error"].value == pytest.approx((0.375 + 0.05) / 2)


def test_logits_rank_but_need_a_threshold():
    truth, score = [0, 0, 1, 1], [-np.inf, 1.5, 2, np.inf]
    result = acierto.evaluate(truth, score=score)
    assert (result["roc_auc"].value, result["log_loss"].reason) == (1, "not_probabilities")
    assert "threshold_needed" in codes(result)
    assert "recall" not in result
    assert acierto.evaluate(truth, score=score, threshold=2)["accuracy"].value == 1


@pytest.mark.parametrize("scale", [1, 100])
def test_confidence_in_the_prediction_is_converted(scale):
    truth, score = calibrated()
    result = acierto.evaluate(truth, score >= 0.5, score=scale * np.maximum(score, 1 - score))
    assert "score_is_confidence" in codes(result)
    assert result["roc_auc"].value == pytest.approx(
        acierto.evaluate(truth, score=score)["roc_auc"].value
    )


def test_a_score_that_merely_stays_above_a_half_is_left_alone():
    result = acierto.evaluate([0, 0, 1, 1], [0, 0, 1, 1], score=[0.6, 0.7, 0.8, 0.9])
    assert "score_is_confidence" not in codes(result)


def test_confidence_among_many_classes_serves_calibration_only():
    result = acierto.evaluate([0, 1, 2, 2], [0, 1, 2, 0], score=[0.95] * 4)
    assert result["calibration_error"].value == pytest.approx(0.2)
    assert "roc_auc_macro" not in result


@pytest.mark.parametrize(
    ("rule", "passed"),
    [
        ("recall>=0.25", True),
        ("recall > 0.25", False),
        ("recall>=25%", True),
        ("recall.low>=0.25", False),
        ("recall[0]>=0.875", True),
        ("recall[0].high<0.9", False),
        ("f0.5.low>=0.1", True),
        ("fpr<=0,2", True),
    ],
)
def test_requirements(rule, passed):
    assert (
        acierto.evaluate(Tally.from_counts(tp=5, fp=10, fn=15, tn=70), require=rule).passed
        is passed
    )


def test_an_undefined_value_fails_in_either_direction():
    for rule in ("precision>=0", "precision<=1"):
        result = acierto.evaluate([0, 1], [0, 0], require=rule)
        assert math.isnan(result["precision"].value)
        assert not result.passed


@pytest.mark.parametrize(
    "rule",
    [
        "recall",
        "recall=0.8",
        "recall>=80",
        "accuracy[a]>0.1",
        "recall[d]>0.1",
        "recall>0.1",
        "__import__('os')>0",
    ],
)
def test_a_rule_that_makes_no_sense_is_refused(rule):
    with pytest.raises(InputError):
        acierto.evaluate(["a", "b", "c"], ["a", "b", "c"], require=rule)
