"""Monitoring when the rows that have an outcome were chosen by the model's outputs."""

import pandas as pd
import pytest

import acierto
from tests.analysis.test_monitor import answers, codes, rows
from tests.analysis.test_monitor_status import GOOD, by_month, text

THEN, NOW = rows(3000, 0), rows(3000, 1)


def known(data, where):
    return data.assign(truth=data.truth.where(where))


def only_flagged(data):
    return known(data, data.predicted == "a")


def monitored(now, then=GOOD, **options):
    if "predicted" in then:
        options["positive"] = "a"
    return acierto.monitor(data=now, reference=then, missing="drop", **options)


@pytest.mark.parametrize("answer", ["ERROR", None])
@pytest.mark.parametrize("judged", [GOOD, only_flagged(GOOD)])
def test_refusals_that_have_no_outcome_fail_a_gate(answer, judged):
    now = pd.concat([judged, pd.DataFrame({"predicted": [answer] * 500})])
    result = monitored(now, fail_if_worse="invalid_rate")
    assert (result["invalid_rate"].value, result.status, result.passed) == (0.2, "worse", False)


def test_refusals_count_in_a_period_that_awaits_its_outcomes():
    now = by_month(GOOD, pd.DataFrame({"predicted": ["ERROR"] * 500}))
    result = monitored(now, period="month", fail_if_worse="invalid_rate")
    assert (result["invalid_rate"].value, result.passed) == (0.2, False)


def test_flagging_fewer_rows_more_precisely_is_not_better():
    result = monitored(only_flagged(answers(aa=198, ab=802, ba=2, bb=998)), metric="flag_rate")
    assert (result["flag_rate"].reference, result["flag_rate"].value) == (0.5, 0.1)
    assert (result.status, "scores_shifted" in codes(result)) == ("moved", True)


@pytest.mark.parametrize("latest", [GOOD, answers(aa=990, ab=10, bb=990, ba=10)])
def test_a_period_of_flagged_outcomes_does_not_hide_a_drop_in_another(latest):
    now = by_month(GOOD, answers(aa=270, ab=730, bb=970, ba=30), only_flagged(latest))
    result = monitored(now, period="month")
    changes = [one["changes"] for one in result.to_dict()["periods"]]
    assert [one["recall"]["value"] for one in changes] == [0.9, 0.27, None]
    assert (result.status, result["recall"].value) == ("worse", pytest.approx(0.585))
    assert text(result).startswith("The model got worse in 2")


def test_a_period_of_flagged_outcomes_is_still_judged_on_them():
    now = by_month(GOOD, only_flagged(answers(aa=600, ab=400, bb=600, ba=400)))
    result = monitored(now, period="month", fail_if_worse="precision")
    assert [one["period"] for one in result.to_dict()["requirements"] if not one["passed"]] == [2]
    assert text(result).startswith('The model got worse among the rows predicted "a" in 2')


@pytest.mark.parametrize("are_absent", [False, True])
def test_a_call_list_is_set_against_the_same_scores(are_absent):
    called = NOW.score >= 0.7
    result = monitored(NOW[called] if are_absent else known(NOW, called), THEN)
    expected = THEN.truth[THEN.score >= NOW.score[called].min()].mean(), NOW.truth[called].mean()
    assert (result["precision"].reference, result["precision"].value) == pytest.approx(expected)
    assert (result.status, "scores_shifted" in codes(result)) == ("steady", False)
    assert "among the rows scored from 0.7" in text(result)
    assert "{" not in result.render(lang="es")


def test_budgets_that_differ_by_period_are_compared_on_the_scores_that_all_reach():
    later = rows(3000, 2)
    now = by_month(known(NOW, NOW.score >= 0.8), known(later, later.score >= 0.6))
    result = monitored(now, THEN, period="month")
    least = NOW.score[NOW.score >= 0.8].min()
    assert result["precision"].value == pytest.approx(now.truth[now.score >= least].mean())
    assert result.status == "steady"


def test_outcomes_of_the_doubtful_rows_alone_are_set_against_their_like():
    result = monitored(known(NOW, NOW.score.between(0.35, 0.65)), THEN)
    assert (result.status, "outcomes_selected" in codes(result)) == ("steady", True)


def test_nothing_is_claimed_against_a_reference_with_no_scores():
    then = THEN.assign(predicted=1 * (THEN.score >= 0.5))[["truth", "predicted"]]
    now = known(NOW, NOW.score >= 0.7).assign(month=NOW.index % 2)
    for options in ({}, {"period": "month"}):
        gate = {"missing": "drop", "fail_if_worse": "precision"}
        result = acierto.monitor(data=now, reference=then, **gate, **options)
        assert (list(result), result.passed) == (["flag_rate"], False)
        assert text(result).startswith("These rows allow no test")
        assert "shown to be worse" not in text(result)
