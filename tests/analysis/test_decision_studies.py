"""A threshold under clusters, another prevalence, rules that may not hold, and shifted scores."""

import numpy as np
import pytest

import acierto
from benchmarks.coverage import decisions

TRUTH, SCORE, *_ = decisions.clients(400, np.random.default_rng(0), centre=-1)


def codes(result):
    return [finding.code for finding in result.findings]


@pytest.mark.parametrize("design", [{}, {"cluster": np.arange(400) // 4}, {"prevalence": 0.05}])
def test_a_tuned_rule_comes_with_its_safe_form(design):
    def decided(rule):
        return acierto.decide(TRUTH, score=SCORE, maximize="recall", subject_to=rule, **design)

    tuned, safe = decided("specificity.value >= 90%"), decided("specificity >= 90%")
    assert ("rule_may_not_hold" in codes(tuned), "rule_may_not_hold" in codes(safe)) == (
        True,
        False,
    )
    assert '"specificity.low >= 90%"' in " ".join(tuned.render().split())
    assert "count on at least 0.9 for specificity" in " ".join(safe.render().split())
    assert "count on" not in tuned.render()
    assert tuned.to_dict()["plans"]["cautious"]["threshold"] == safe.threshold > tuned.threshold


def test_copies_of_rows_in_one_cluster_add_no_evidence():
    def expected(times, **options):
        return acierto.decide(TRUTH.repeat(times), score=SCORE.repeat(times), **options).expected

    once, naive = expected(1), expected(10)
    clustered = expected(10, cluster=np.arange(4000) // 10)
    assert naive.high - naive.low < 0.5 * (once.high - once.low)
    assert clustered.high - clustered.low == pytest.approx(once.high - once.low, rel=0.25)
    assert clustered.value < naive.value  # halves that share no cluster show the optimism


def test_at_another_prevalence_the_counts_stay_real():
    # At 10%, the two positives weigh 0.2 each and the two negatives 1.8.
    decision = acierto.decide(
        [1, 0, 1, 0], score=[0.9, 0.6, 0.4, 0.1], gain=10, cost=1.5, prevalence=0.1
    )
    data = decision.to_dict()
    assert (decision.threshold, decision["profit"].value) == (0.9, pytest.approx(0.2 * 8.5))
    assert data["counts"] == {"tp": 1, "fp": 0, "fn": 1, "tn": 2}
    assert "flags 500 and reaches 500 of the 1,000" in " ".join(decision.render().split())


def test_moved_scores_are_reported_when_the_threshold_is_applied(tmp_path):
    def applied(centre):
        new = {"score": decisions.clients(1000, np.random.default_rng(1), centre=centre)[1]}
        return codes(acierto.decide(TRUTH, score=SCORE, apply=new, selected=tmp_path / "out.csv"))

    assert ["scores_shifted" in applied(centre) for centre in (-1, 1)] == [False, True]


def test_a_shortened_threshold_picks_the_same_new_rows(tmp_path):
    options = {"apply": {"score": [0.44, 0.9]}, "selected": tmp_path / "out.csv"}
    texts = [acierto.decide([0, 1], score=[0.1, 0.4567], **more).render() for more in ({}, options)]
    assert "0.4 or more" in texts[0]
    assert "0.45 or more" in texts[1]


def test_deciles_are_those_of_evaluate():
    decided, evaluated = (
        f(TRUTH, score=SCORE, deciles=True) for f in (acierto.decide, acierto.evaluate)
    )
    assert decided.to_dict()["deciles"] == evaluated.to_dict()["deciles"]
    assert decided.table("deciles")["positives"][0] == TRUTH[SCORE.argsort()[-40:]].sum()


def test_a_rule_holds_on_new_rows_unless_it_asks_only_for_the_value():
    assert decisions.rule_fails("specificity>=0.9", 300, None, repeats=40) <= 0.06
    assert decisions.rule_fails("specificity.value>=0.9", 300, None, repeats=20) > 0.25


def test_a_limit_met_by_luck_is_no_promise():
    # Wilson's limit for 61 of 100 is 0.512, which one of so many thresholds may reach by chance.
    truth = np.concatenate([np.resize([1, 0, 1, 0, 1], 99), [1, 1], np.zeros(400, int)])
    decision = acierto.decide(truth, score=-np.arange(501), subject_to="precision>=0.5")
    (requirement,) = decision.to_dict()["requirements"]
    assert (decision.passed, requirement["passed"], requirement["low"] > 0.5) == (
        False,
        False,
        True,
    )
    assert "Not proven: precision.low>=0.5" in decision.render()
    assert "Failed" not in decision.render()


def test_a_rule_on_recall_needs_only_its_own_interval():
    # With all of 16 positives found, Wilson's limit is 16 / (16 + 1.96²) = 0.806.
    truth = np.repeat([0, 1], [400, 16])
    assert acierto.decide(truth, score=np.arange(416), subject_to="recall>=0.8").threshold == 400


def test_a_rule_that_few_rows_cannot_promise_offers_what_they_can():
    rows = {"truth": [0, 1, 0, 1], "score": [0.2, 0.3, 0.6, 0.9]}
    for budget, needed in ((None, None), (1, 3)):
        found = acierto.decide(**rows, subject_to="recall>=0.9", budget=budget).findings[0].values
        assert found.get("needed") == needed
        assert acierto.decide(**rows, subject_to=found["instead"], budget=needed).passed


def test_a_rule_with_room_to_spare_changes_nothing():
    truth, score, *_ = decisions.clients(20_000, np.random.default_rng(0))
    options = {"score": score, "gain": 60, "cost": 5, "budget": 1234}
    ruled = acierto.decide(truth, subject_to="recall>=0.1", **options)
    assert ruled.threshold == acierto.decide(truth, **options).threshold


def test_the_limit_that_meets_a_rule_is_the_one_reported():
    decision = acierto.decide(TRUTH, score=SCORE, maximize="recall", subject_to="f1>=0.5")
    assert 0.5 <= decision.to_dict()["requirements"][0]["low"] == decision["f1"].low < 0.51


def test_the_objective_s_interval_allows_for_its_tuning():
    assert decisions.objective_is_held("balanced_accuracy", 200, True, repeats=40) >= 0.9
