"""The limits of score metrics, worked out again row by row from the methods in the manual."""

import numpy as np
import pytest
from scipy import optimize, special, stats
from sklearn import metrics as sk

import acierto

Z = stats.norm.ppf(0.975)


@pytest.fixture(params=[(40, 2), (40, 12), (600, 1), (600, 12)], ids=str)
def sample(request):
    rows, decimals = request.param
    generator = np.random.default_rng(rows)
    truth = np.arange(rows) % 3 == 0
    score = special.expit(generator.normal(1.5 * truth - 1)).round(decimals).clip(0.01, 0.99)
    return truth, score, acierto.evaluate(truth, score=score)


def on_logit_scale(share, error):
    return special.expit(special.logit(share) + np.array([-Z, Z]) * error / (share * (1 - share)))


def test_roc_auc_has_the_wider_of_delongs_and_the_score_limits(sample):
    truth, score, result = sample
    wins = (np.sign(score[truth][:, None] - score[~truth]) + 1) / 2
    (positives, negatives), area = wins.shape, wins.mean()
    variance = wins.mean(1).var(ddof=1) / positives + wins.mean(0).var(ddof=1) / negatives
    delong = on_logit_scale(area, np.sqrt(variance))

    def beyond(a):  # Hanley and McNeil's variance, with Newcombe's mean of the class sizes
        others = ((positives + negatives) / 2 - 1) * (a / (2 - a) + 2 * a * a / (1 + a) - 2 * a * a)
        return abs(area - a) - Z * np.sqrt((a * (1 - a) + others) / wins.size)

    low, high = optimize.brentq(beyond, 0, area), optimize.brentq(beyond, area, 1)
    expected = min(delong[0], low), max(delong[1], high)
    assert (result["roc_auc"].low, result["roc_auc"].high) == pytest.approx(expected)


def test_average_precision_has_the_logit_limits_of_a_share_of_the_positives(sample):
    truth, score, result = sample
    value, found = sk.average_precision_score(truth, score), result["average_precision"]
    expected = on_logit_scale(value, np.sqrt(value * (1 - value) / truth.sum()))
    assert (found.low, found.high) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("name", "loss"), [("log_loss", lambda p: -np.log(p)), ("brier", lambda p: (1 - p) ** 2)]
)
def test_losses_have_log_normal_limits_with_room_for_one_more_bad_row(sample, name, loss):
    truth, score, result = sample
    losses = loss(np.where(truth, score, 1 - score))
    mean, below = losses.mean(), stats.sem(losses, ddof=0)
    above = np.hypot(below, losses.max() / len(losses))
    expected = mean * np.exp(-Z * below / mean), mean * np.exp(Z * above / mean)
    assert (result[name].low, result[name].high) == pytest.approx(expected)
