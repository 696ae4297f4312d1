"""The status of a monitoring, and gates on rows that lack an answer or an outcome."""

import numpy as np
import pandas as pd
import pytest

import acierto
from tests.analysis.test_monitor import THEN, answers, codes, rows


def text(result):
    return " ".join(str(result).split())


def by_month(*months):
    return pd.concat(one.assign(month=at) for at, one in enumerate(months, 1))


GOOD = answers(aa=900, ab=100, bb=900, ba=100)
BAD = answers(aa=600, ab=400, bb=600, ba=400)
BETTER = answers(aa=990, ab=10, bb=990, ba=10)
RICHER = answers(aa=1800, ab=200, bb=450, ba=50)
FEW = answers(aa=2, ab=1, bb=2)


@pytest.mark.parametrize(
    ("months", "status", "says"),
    [
        ((GOOD, GOOD), "steady", "is not shown to be worse than on the reference in 2, the latest"),
        ((GOOD, BAD, BAD), "worse", "It first went wrong in 2, and has been worse ever since."),
        ((BAD, GOOD, BAD), "worse", "It first went wrong in 1, and 2 of the 3 periods are worse"),
        ((BAD, BAD, GOOD, GOOD), "recovered", "The model has recovered: from 3 on"),
        ((BAD, GOOD, FEW), "recovered", "It was worse in 1, when balanced accuracy fell"),
        ((GOOD, BAD, FEW), "worse", "got worse in 2, and is not shown to have recovered since"),
        ((BAD, BETTER), "better", "The model got better in 2, the latest period"),
        ((GOOD, RICHER), "moved", "The mix changed, and the model is not shown to be worse in 2"),
    ],
)
def test_the_status_is_that_of_the_latest_period(months, status, says):
    result = acierto.monitor(data=by_month(*months), reference=GOOD, period="month", positive="a")
    assert (result.status, result.to_dict()["status"]) == (status, status)
    assert says in text(result)
    assert "{" not in result.render(lang="es")


def test_a_drop_that_shows_only_in_all_the_periods_together_is_worse():
    month = answers(aa=43, ab=7, bb=43, ba=7)
    result = acierto.monitor(data=by_month(*[month] * 30), reference=GOOD, period="month")
    assert text(result).startswith("The model got worse over all the periods together")


def test_a_class_that_fell_and_came_back_has_recovered():
    then = answers(aa=700, ab=300, bb=700, bc=300, cc=900, ca=100)
    bad = answers(aa=950, ab=50, bb=950, bc=50, cc=400, ca=600)
    result = acierto.monitor(data=by_month(bad, then), reference=then, period="month")
    assert result.status == "recovered"


def test_one_marginal_figure_among_many_changes_no_status():
    # Recall falls from 90% to 86.7% of 1,000: z is 2.3, beyond 1.96 but not beyond 2.6.
    now = answers(aa=867, ab=133, bb=910, ba=90)
    result = acierto.monitor(data=now, reference=GOOD, positive="a")
    assert (result["recall"].verdict, result.status) == ("worse", "steady")
    assert "among so many figures that may be chance" in text(result)


def with_gaps(unanswered):
    """Right on 95% of the rows that it answers, of 2,000."""
    kept = (2000 - unanswered) // 40
    given = answers(aa=19 * kept, ab=kept, bb=19 * kept, ba=kept)
    return pd.concat([given, pd.DataFrame({"truth": ["a", "b"] * (unanswered // 2)})])


@pytest.mark.parametrize("has_outcomes", [True, False])
def test_a_rise_in_refusals_is_reported_as_that(has_outcomes):
    now = with_gaps(600).fillna("I cannot say")
    result = acierto.monitor(data=now if has_outcomes else now[["predicted"]], reference=GOOD)
    assert (result["invalid_rate"].reference, result["invalid_rate"].value) == (0, 0.3)
    assert result.status == "worse"
    assert text(result).startswith("The model leaves more rows without a valid answer")
    assert "invalid_rate" not in list(acierto.monitor(data=GOOD, reference=GOOD))


@pytest.mark.parametrize("margin", [None, 0.02])
@pytest.mark.parametrize("option", ["missing", "invalid"])
def test_a_gate_must_also_hold_with_dropped_answers_counted_as_wrong(option, margin):
    now = with_gaps(600) if option == "missing" else with_gaps(600).fillna("?!")
    gate = {option: "drop", "fail_if_worse": "accuracy", "margin": margin}
    result = acierto.monitor(data=now, reference=GOOD, **gate)
    assert (result["accuracy"].value, result["accuracy"].verdict) == (0.95, "undecided")
    (told,) = result.to_dict()["requirements"]
    assert (told["passed"], told["value"]) == (False, pytest.approx(0.95 * 0.7 - 0.9))
    # Nor is a model worse for answering what the reference left out.
    assert acierto.monitor(data=GOOD, reference=now, **gate)["accuracy"].verdict == "undecided"


def test_a_gate_on_scores_fails_when_more_answers_were_dropped():
    then = THEN.assign(predicted=1.0 * (THEN.score >= 0.5))
    now = then.assign(predicted=then.predicted.where(then.index % 3 > 0))
    result = acierto.monitor(data=now, reference=then, missing="drop", fail_if_worse="roc_auc")
    passed = {one["rule"]: one["passed"] for one in result.to_dict()["requirements"]}
    assert passed == {"roc_auc": True, "invalid_rate": False}


@pytest.mark.parametrize(
    ("lost", "options"),
    [
        ({"truth": None}, {"missing": "drop"}),
        ({"predicted": None}, {"missing": "drop"}),
        ({"predicted": "timeout"}, {"invalid": "drop"}),
    ],
)
def test_a_margin_is_not_met_by_a_period_with_no_row_left(lost, options):
    now = by_month(GOOD, GOOD[::100].assign(**lost), GOOD)
    gate = {"period": "month", "fail_if_worse": "accuracy", "margin": 0.2}
    result = acierto.monitor(data=now, reference=GOOD, **gate, **options)
    assert [one["period"] for one in result.to_dict()["requirements"] if not one["passed"]] == [2]
    assert 'Failed: "2" cannot be tested on accuracy' in text(result)


def called(data, how):
    is_flagged = data.score >= 0.5
    if how == "absent":
        return data[is_flagged]
    is_known = is_flagged | (how == "few") & (data.index % 10 == 0)
    return data.assign(truth=data.truth.where(is_known))


def precision(data):
    return data.truth[data.score >= 0.5].mean()


@pytest.mark.parametrize("how", ["absent", "empty", "few"])
@pytest.mark.parametrize("column", ["score", "predicted"])
def test_only_flagged_rows_are_compared_when_only_they_have_outcomes(how, column):
    then, now, weaker = (
        one.assign(predicted=1 * (one.score >= 0.5))
        for one in (THEN, rows(3000, 1), rows(3000, 1, skill=0.5))
    )

    def monitored(new, old=then, **options):
        new, old = (one[["truth", column]] for one in (new, old))
        return acierto.monitor(data=new, reference=old, missing="drop", **options)

    result = monitored(called(now, how), fail_if_worse="precision")
    assert (result.status, result.passed, "recall" in list(result)) == ("steady", True, False)
    assert "outcomes_selected" in codes(result)
    assert 'among the rows predicted "1"' in text(result)
    change = result["precision"]
    assert (change.reference, change.value) == pytest.approx((precision(then), precision(now)))
    assert not monitored(called(now, how), fail_if_worse="recall").passed
    assert monitored(called(weaker, how)).status == "worse"
    assert monitored(now, called(then, how)).status == "steady"


def test_outcomes_of_the_unflagged_alone_are_compared_too():
    now = rows(3000, 1)
    granted = now.assign(truth=now.truth.where(now.score < 0.5))
    result = acierto.monitor(data=granted, reference=THEN, missing="drop")
    assert result["npv"].value == pytest.approx(1 - now.truth[now.score < 0.5].mean())
    assert result.status == "steady"


def test_a_model_that_flags_nobody_is_still_worse():
    result = acierto.monitor(data=answers(ab=500, bb=500), reference=GOOD, positive="a")
    assert (result.status, "outcomes_selected" in codes(result)) == ("worse", False)


def test_outcomes_that_are_missing_at_random_or_still_awaited_are_not_selected():
    now, drifted = rows(3000, 1), rows(3000, 2, drift=-2.0).assign(truth=np.nan)
    now = by_month(now.assign(truth=now.truth.where(now.index % 2 == 0)), drifted)
    result = acierto.monitor(data=now, reference=THEN, missing="drop", period="month")
    assert "outcomes_selected" not in codes(result)


def test_evaluate_says_how_much_more_often_flagged_rows_have_outcomes():
    data = pd.concat([answers(aa=80, ba=20, bb=85, ab=5), pd.DataFrame({"predicted": ["b"] * 810})])
    result = acierto.evaluate(data=data, missing="drop", positive="a")
    (told,) = (one.values for one in result.findings if one.code == "outcomes_selected")
    assert (told["label"], told["share"], told["others"]) == ("a", 1.0, 0.1)


@pytest.mark.parametrize("columns", [["truth"], ["truth", "score"], ["score"]])
def test_missing_answers_count_as_wrong_against_a_reference_of_scores(columns):
    now = THEN.assign(predicted=(1.0 * (THEN.score >= 0.5)).where(THEN.index % 10 > 0))
    for reference in (THEN, acierto.tally(data=THEN)):
        options = {"reference": reference, "missing": "wrong"}
        change = acierto.monitor(data=now[[*columns, "predicted"]], **options)["invalid_rate"]
        assert (change.reference, change.value) == (0, pytest.approx(0.1))
    with pytest.raises(acierto.InputError, match="only scores were read"):
        acierto.monitor(data=THEN, **options)


@pytest.mark.parametrize("options", [{}, {"weight": "w"}, {"cluster": "who"}, {"missing": "drop"}])
@pytest.mark.parametrize("column", ["score", "predicted"])
def test_the_flag_rate_is_the_same_with_outcomes_and_without(options, column):
    then, now = (
        one.assign(predicted=1 * (one.score > 0.5), w=1 + one.index % 3, who=one.index // 4)
        for one in (THEN[:600], rows(600, 1, drift=1.0))
    )
    now = now.assign(month=now.index // 300)
    kept = [column, "w", "who", "month"]
    known, unknown = (
        acierto.monitor(
            data=now[columns], reference=then[["truth", *kept[:3]]], period="month", **options
        )
        for columns in (["truth", *kept], kept)
    )
    weights = now.w if "weight" in options else None
    assert unknown["flag_rate"].value == pytest.approx(np.average(now.predicted, weights=weights))
    assert unknown["flag_rate"].low == pytest.approx(known["flag_rate"].low, abs=0.005)
    assert unknown.status == "moved"
