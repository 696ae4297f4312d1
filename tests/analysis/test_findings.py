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


def test_minus_one_against_zero_is_a_shift():
    assert "labels_shifted" in codes(acierto.evaluate([-1, 1, 1, -1], [0, 1, 1, 0]))


def test_a_distance_between_words_needs_their_order():
    truth, predicted = ["low", "mid", "high"] * 4, ["low", "high", "high"] * 4
    with pytest.raises(acierto.InputError, match="order of the classes"):
        acierto.evaluate(truth, predicted, metric="kappa_linear")
    grades = ["G1", "G2", "G3"]
    assert "order_assumed" in codes(acierto.evaluate(grades, grades, metric="kappa_linear"))
    ordered = acierto.evaluate(truth, predicted, metric="kappa_linear", labels=truth[:3])
    assert "order_assumed" not in codes(ordered) + codes(acierto.evaluate(truth, predicted))


def test_logits_for_each_class_are_flagged():
    logits = np.array([[9.0, 8, 7], [-3, -1, -2], [0, 1, 2]])
    softmax = np.exp(logits) / np.exp(logits).sum(axis=1, keepdims=True)
    assert "scores_not_normalised" in codes(acierto.evaluate([0, 1, 2], score=logits))
    assert "scores_not_normalised" not in codes(acierto.evaluate([0, 1, 2], score=softmax))


def test_slices_that_differ_only_in_case_are_flagged():
    assert "labels_similar" in codes(acierto.evaluate([0, 1], [0, 1], by=["North", "north"]))


def test_a_gate_needs_the_positive_class_only_if_it_depends_on_it():
    truth, predicted = ["cat", "dog", "dog"], ["cat", "dog", "cat"]
    assert acierto.evaluate(truth, predicted, require=["accuracy>0.6", "recall[cat]>=1"]).passed
    with pytest.raises(InputError, match="positive class"):
        acierto.evaluate(truth, predicted, require="recall>0.6")


def test_a_failed_rule_is_not_rounded_past_its_bound():
    counted = Tally.from_counts(tp=7237, fp=0, fn=2763, tn=1)
    assert "(it is 0.7237)" in acierto.evaluate(counted, require="recall>=0.7238").render()


def test_a_finding_speaks_the_language_of_its_result():
    english, spanish = (acierto.evaluate([0, 1], [0, 0], lang=lang) for lang in ("en", "es"))
    assert str(english.findings[0]).startswith("It gives every row")
    assert str(spanish.findings[0]).startswith("Da la misma respuesta")
    assert english.findings[0] == spanish.findings[0]


def test_the_order_of_the_slices_is_not_the_order_of_the_classes():
    pandas = pytest.importorskip("pandas")
    truth = ["c", "a", "b"] * 4
    score = {label: [0.8 if row == label else 0.1 for row in truth] for label in truth}
    by = pandas.Series(pandas.Categorical(["s", "l"] * 6, ["s", "l"], ordered=True))
    result = acierto.evaluate(truth, score=score, by=by, metric="kappa_linear")
    assert "order_assumed" in codes(result)


@pytest.mark.parametrize(("encoding", "is_assumed"), [("shift_jis", True), ("utf-8", False)])
def test_an_assumed_encoding_is_noted(tmp_path, encoding, is_assumed):
    path = tmp_path / "rows.csv"
    path.write_bytes("truth,predicted\n犬,犬\n猫,犬\n猫,猫\n".encode(encoding))
    assert ("encoding_assumed" in codes(acierto.evaluate(data=path))) is is_assumed


def test_a_finding_about_one_of_several_models_names_it():
    truth, score = calibrated(200)
    result = acierto.compare(truth, score={"old": score, "new": 0.5 - score / 2}, lang="en")
    place = codes(result).index("score_reversed")
    assert str(result.findings[place]).startswith('Model "new": The scores rank')
    assert result.to_dict()["findings"][place]["message"] == str(result.findings[place])
    assert result.render().count('Model "new": The scores rank') == 1
