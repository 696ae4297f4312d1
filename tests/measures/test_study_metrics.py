"""KS, net benefit and the calibration slope and intercept, against other calculations."""

import math

import numpy as np
import pytest
from scipy.optimize import brentq
from scipy.special import expit, logit
from scipy.stats import ks_2samp
from sklearn.linear_model import LogisticRegression

import acierto


def sample(rows=500):
    generator = np.random.default_rng(0)
    score = expit(generator.normal(size=rows) * 2).round(2).clip(0.01, 0.99)
    truth = (generator.random(rows) < expit(0.6 * logit(score) - 0.4)) * 1
    return truth, score, generator.lognormal(size=rows)


def test_the_slope_and_the_intercept_are_those_of_logistic_regressions():
    truth, score, weight = sample()
    result = acierto.evaluate(truth, score=score, weight=weight)
    model = LogisticRegression(C=1e12, tol=1e-10).fit(logit(score)[:, None], truth, weight)
    assert result["calibration_slope"].value == pytest.approx(model.coef_.item(), abs=1e-5)
    shift = brentq(lambda a: weight @ (truth - expit(a + logit(score))), -9, 9)
    assert result["calibration_intercept"].value == pytest.approx(shift)


def test_a_certain_score_changes_nothing_if_right_and_leaves_no_slope_if_wrong():
    truth, score, _ = sample()
    plain = acierto.evaluate(truth, score=score)["calibration_slope"]
    right, wrong = (
        acierto.evaluate([*truth, outcome], score=[*score, 0.0])["calibration_slope"]
        for outcome in (0, 1)
    )
    assert right.value == pytest.approx(plain.value)
    assert (math.isnan(wrong.value), wrong.reason) == (True, "certain_and_wrong")


@pytest.mark.parametrize("score", [[0.1, 0.2, 0.7, 0.8], [0.3] * 4, [0.1, 0.5, 0.5, 0.8]])
def test_classes_that_do_not_overlap_have_no_slope(score):
    assert acierto.evaluate([0, 0, 1, 1], score=score)["calibration_slope"].reason == "no_overlap"


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("rows", [500, 100_000])
def test_ks_is_the_two_sample_statistic(rows, sign):
    truth, score, _ = sample(rows)
    expected = ks_2samp(score[truth == 1], score[truth == 0], method="asymp").statistic
    found = acierto.evaluate(truth, score=sign * score)["ks"]
    assert found.value == pytest.approx(expected)
    assert 0 < found.low < expected < found.high


def test_net_benefit_prices_a_false_alarm_at_the_odds_of_the_threshold():
    truth, score = [1, 1, 0, 0, 0], [0.9, 0.1, 0.3, 0.2, 0.1]
    result = acierto.evaluate(truth, score=score, threshold=0.2, metric="net_benefit")
    assert result["net_benefit"].value == pytest.approx((1 - 2 / 4) / 5)
    everybody = result.to_dict()["baselines"]["everybody"]["net_benefit"]
    assert everybody == pytest.approx((2 - 3 / 4) / 5)
    curve = result.table("thresholds", metric="net_benefit")["net_benefit"]
    assert curve == pytest.approx([1 / 5, (1 - 3 / 7) / 5, (1 - 2 / 4) / 5, (2 - 3 / 9) / 5])


@pytest.mark.parametrize(
    "options",
    [
        {"predicted": [0, 1]},
        {"score": [-2, 3], "threshold": 0.5},
        {"score": [0.2, 1], "threshold": 1},
    ],
)
def test_net_benefit_needs_a_threshold_on_probabilities(options):
    with pytest.raises(acierto.InputError, match="one threshold on probabilities"):
        acierto.evaluate([0, 1], metric="net_benefit", lang="en", **options)
