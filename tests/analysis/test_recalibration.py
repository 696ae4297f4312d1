"""Scores are recalibrated before they meet money, and only when they need it."""

import numpy as np
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

import acierto
from acierto import InputError

RANDOM = np.random.default_rng(0)
ODDS = RANDOM.normal(-2, 1.5, 6000)
CHANCES, WORTH = expit(ODDS), RANDOM.lognormal(3.6, 0.8, 6000)
TRUTH = (RANDOM.random(6000) < CHANCES) * 1
KEPT = (TRUTH == 1) | (RANDOM.random(6000) < 0.25)
BENT = {
    "too sure": expit(2 * ODDS),
    "too high": expit(ODDS + 2),
    "rounded to 0": expit(3 * ODDS).round(4),
    "logits": ODDS,
    "points": 600 + 40 * ODDS,
    "percent": 100 * CHANCES,
    "odds": np.exp(ODDS),
}


def codes(result):
    return [one.code for one in result.findings]


@pytest.mark.parametrize("scores", BENT.values(), ids=BENT)
def test_scores_of_any_shape_become_the_true_chances(scores):
    decision = acierto.decide(TRUTH, score=scores, gain=WORTH, cost=5)
    assert "scores_recalibrated" in codes(decision)
    assert "miscalibrated" not in codes(decision)
    policy = acierto.Policy.load(decision.to_dict())
    assert np.abs(policy.probability(scores) - CHANCES).mean() < 0.012
    flags = policy.predict(scores, gain=WORTH)
    assert flags @ (TRUTH * WORTH - 5) == pytest.approx(decision["profit"].value)
    assert decision.expected.value < decision["profit"].value


def test_the_fit_is_the_logistic_regression_on_both_logs():
    scores = BENT["too sure"]
    terms = np.column_stack([np.log(scores), -np.log1p(-scores)])
    theirs = LogisticRegression(C=1e9, tol=1e-9).fit(terms, TRUTH).predict_proba(terms)[:, 1]
    ours = acierto.decide(TRUTH, score=scores, calibrate=True).policy.probability(scores)
    assert ours == pytest.approx(theirs, abs=0.005)


@pytest.mark.parametrize(("scores", "calibrate"), [(CHANCES, None), (BENT["too sure"], False)])
def test_sound_scores_are_left_alone_and_so_are_any_on_request(scores, calibrate):
    decision = acierto.decide(TRUTH, score=scores, gain=WORTH, cost=5, calibrate=calibrate)
    assert "scores_recalibrated" not in codes(decision)
    assert decision.policy.probability(scores).tolist() == scores.tolist()


@pytest.mark.parametrize("shift", [0, np.log(4), -1])
@pytest.mark.parametrize(
    "design", [{"prevalence": TRUTH.mean()}, {"weight": np.where(TRUTH, 1, 4)[KEPT]}]
)
def test_a_case_control_sample_gives_the_chances_of_its_population(design, shift):
    scores = expit(ODDS + shift)
    decision = acierto.decide(TRUTH[KEPT], score=scores[KEPT], gain=60, cost=5, **design)
    assert np.abs(decision.policy.probability(scores) - CHANCES).mean() < 0.015
    assert shift or "scores_recalibrated" not in codes(decision)


def test_copies_of_a_row_are_no_evidence_if_they_share_a_cluster():
    copied = np.repeat(np.arange(150), 40)
    given = {"score": CHANCES[copied], "gain": 60, "cost": 5}
    assert "scores_recalibrated" in codes(acierto.decide(TRUTH[copied], **given))
    assert "scores_recalibrated" not in codes(
        acierto.decide(TRUTH[copied], cluster=copied, **given)
    )


def test_many_rows_are_fitted_as_well_and_in_any_order():
    random = np.random.default_rng(1)
    odds = random.normal(-1, 1.5, 120_000)
    truth, scores = (random.random(len(odds)) < expit(odds)) * 1, expit(2 * odds)
    first, second = (
        acierto.decide(truth[::step], score=scores[::step], calibrate=True).policy
        for step in (1, -1)
    )
    assert np.abs(first.probability(scores) - expit(odds)).max() < 0.01
    assert first.probability(scores).tolist() == second.probability(scores).tolist()


@pytest.mark.parametrize("scores", [[-5, -4, 4, 5], [-np.inf, 0, 3, np.inf], [7, 7, 7, 7]])
def test_separated_infinite_or_equal_scores_stay_short_of_certainty(scores):
    decision = acierto.decide([0, 0, 1, 1], score=scores, calibrate=True)
    chances = acierto.Policy.load(decision.to_dict()).probability(scores[1:3])
    assert 0.01 < chances[0] <= chances[1] < 0.99


def test_turning_it_off_where_it_is_never_on_is_refused():
    with pytest.raises(InputError, match="calibrate=False"):
        acierto.decide(TRUTH, score=CHANCES, calibrate=False)
