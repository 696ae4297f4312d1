"""A table of costs in evaluate and compare, and the cheapest action for each row."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax

import acierto
from acierto import InputError

COSTS = {
    "low": {"low": 0, "mid": 1, "high": 2, "review": 0.8},
    "mid": {"low": 4, "mid": 0, "high": 1, "review": 0.8},
    "high": {"low": 20, "mid": 6, "high": 0, "review": 0.8},
}
LABELS, ACTIONS = list(COSTS), np.array(list(COSTS["low"]))
AMOUNTS = np.array([list(row.values()) for row in COSTS.values()])
TRUTH, PREDICTED = ["low", "low", "mid", "high", "high"], ["low", "high", "low", "mid", "high"]
LOPSIDED = {0: {0: 0, 1: 1}, 1: {0: 10, 1: 0}}


def cases(rows=1500):
    random = np.random.default_rng(0)
    chances = softmax(random.normal(0, 1.5, (rows, 3)) - [0, 1, 2], axis=1)
    return chances, (random.random((rows, 1)) > chances.cumsum(axis=1)[:, :2]).sum(axis=1)


def decided(scores, truth, **options):
    return acierto.decide(np.array(LABELS)[truth], score=scores, labels=LABELS, **options)


@pytest.mark.parametrize("costs", [COSTS, pd.DataFrame(COSTS).T])
def test_the_cost_is_the_mean_price_of_the_confusions(costs):
    result = pickle.loads(pickle.dumps(acierto.evaluate(TRUTH, PREDICTED, costs=costs)))
    assert result["cost"].value == pytest.approx((2 + 4 + 6) / 5)


def test_without_costs_every_error_costs_one():
    assert acierto.evaluate(TRUTH, PREDICTED, metric="cost")["cost"].value == pytest.approx(3 / 5)


@pytest.mark.parametrize(
    "text",
    [
        "truth,0,1\n0,0,1.5\n1,10,-2\n",
        "real;1;0\n1;-2;10\n0;1,5;0\n",
        "predicted \\ truth,0,1\n0,0,10\n1,1.5,-2\n",
    ],
)
def test_a_file_is_read_by_its_names(text, tmp_path):
    (path := tmp_path / "costs.csv").write_text(text)
    result = acierto.evaluate([0, 0, 1, 1, 1], [0, 1, 0, 0, 1], costs=path)
    assert result["cost"].value == pytest.approx((1.5 + 20 - 2) / 5)
    with pytest.raises(InputError):
        acierto.evaluate([0, 1], [0, 0], costs=path, errors=path)
    assert path.read_text() == text


@pytest.mark.parametrize(
    ("costs", "named"),
    [
        ({k: COSTS[k] for k in ("low", "mid")}, 'no row for the true class "high"'),
        ({k: {"low": 1, "mid": 2} for k in COSTS}, 'no column for the prediction "high"'),
        ({**COSTS, "mid": {"low": 4}}, '"mid" for a row that is "mid"'),
        ({k: dict.fromkeys(LABELS, 3) for k in LABELS}, "is the same"),
        (AMOUNTS, "takes a file"),
    ],
)
def test_a_table_with_a_gap_is_refused(costs, named):
    with pytest.raises(InputError, match=named):
        acierto.evaluate(TRUTH, PREDICTED, costs=costs, lang="en")


def test_a_prediction_may_be_an_action_that_is_no_class():
    answers = ["low", "review", "mid", "review", "high"]
    result = acierto.evaluate(TRUTH * 20, answers * 20, by=[0, 1] * 50, costs=COSTS, lang="en")
    assert result["cost"].value == pytest.approx(2 * 0.8 / 5)
    assert str(result).startswith("At these costs")
    assert "f1_macro" not in result.metrics
    assert "few_examples" not in [one.code for one in result.findings]


@pytest.mark.parametrize("options", [{}, {"prevalence": 0.5}, {"cluster": np.arange(400) // 2}])
def test_the_positive_class_has_no_say_in_cost(options):
    truth, old, new = [0, 0, 1, 1] * 100, [0, 0, 0, 1] * 100, [0, 1, 1, 1] * 100
    for positive in (0, 1):
        given = {"costs": LOPSIDED, "positive": positive, **options}
        alone = acierto.evaluate(truth, old, **given)["cost"]
        assert 1.5 < alone.low < 10 / 4 < alone.high < 3.5
        change = acierto.compare(truth, {"old": old, "new": new}, **given)["new"]["cost"]
        assert -3.5 < change.low < (1 - 10) / 4 < change.high < -1


@pytest.mark.parametrize("cluster", [None, np.arange(200) // 4])
def test_limits_do_not_depend_on_the_currency(cluster):
    def limits(unit):
        costs = (pd.DataFrame(COSTS) * unit).T
        models = {"old": PREDICTED * 40, "new": PREDICTED[::-1] * 40}
        change = acierto.compare(TRUTH * 40, models, costs=costs, cluster=cluster)["new"]["cost"]
        return np.array([change.low, change.high]) / unit

    assert limits(1000) == pytest.approx(limits(0.001), rel=1e-4)


def test_each_row_gets_its_cheapest_action():
    chances, truth = cases()
    decision, cheapest = decided(chances, truth, costs=COSTS), (chances @ AMOUNTS).argmin(axis=1)
    assert decision.policy.predict(chances).tolist() == ACTIONS[cheapest].tolist()
    spent, plans = AMOUNTS[truth, cheapest].mean(), decision.to_dict()["plans"]
    assert decision["cost"].value == pytest.approx(spent)
    assert plans["default"]["cost"] == pytest.approx(AMOUNTS[truth, chances.argmax(axis=1)].mean())
    assert plans["single"]["action"] == "review"
    assert plans["single"]["saving"]["value"] == pytest.approx(0.8 - spent)


@pytest.mark.parametrize("bend", [lambda p: softmax(3 * np.log(p), axis=1), np.log, np.sqrt])
def test_bent_scores_of_many_classes_are_mended_and_saved(bend):
    chances, truth = cases(4000)
    decision = decided(bend(chances), truth, costs=COSTS)
    policy = acierto.Policy.load(decision.to_dict())
    assert np.abs(policy.probability(bend(chances)) - chances).mean() < 0.015
    taken = [ACTIONS.tolist().index(one) for one in policy.predict(bend(chances))]
    assert decision["cost"].value == pytest.approx(AMOUNTS[truth, taken].mean())
    assert decision.expected.value >= decision["cost"].value


def test_many_classes_without_costs_take_the_likeliest():
    chances, truth = cases()
    wrong = np.mean(chances.argmax(axis=1) != truth)
    assert decided(chances, truth)["cost"].value == pytest.approx(wrong)


@pytest.mark.parametrize("positive", [0, 1])
def test_two_classes_are_cut_where_the_costs_break_even(positive):
    random = np.random.default_rng(0)
    chances = random.random(500)
    truth = (random.random(500) < chances) * 1
    scores = chances if positive else 1 - chances
    decision = acierto.decide(truth, score=scores, positive=positive, costs=LOPSIDED)
    flags = chances > 1 / 11
    assert decision.policy.predict(scores).tolist() == (flags * 1).tolist()
    assert decision["cost"].value == pytest.approx(np.where(truth, 10 * ~flags, flags).mean())


def test_the_actions_are_applied_and_judged(tmp_path):
    chances, truth = cases()
    rows = pd.DataFrame(softmax(2 * np.log(chances), axis=1), columns=[f"p_{k}" for k in LABELS])
    named = {"truth": "truth", "score": list(rows)}
    rows["truth"] = np.array(LABELS)[truth]
    decision = acierto.decide(**named, data=rows, costs=COSTS)
    acierto.apply(decision.policy, data=rows, selected=tmp_path / "list.csv")
    listed = pd.read_csv(tmp_path / "list.csv")
    spent = np.mean([COSTS[k][a] for k, a in zip(listed.truth, listed.action, strict=True)])
    judged = acierto.evaluate(data=rows, policy=decision.policy)
    assert spent == pytest.approx(decision["cost"].value) == judged["cost"].value
    assert np.abs(listed["probability_high"] - chances[:, 2]).mean() < 0.02


def test_each_run_is_priced():
    rows = pd.DataFrame({"truth": TRUTH * 2, "predicted": PREDICTED + TRUTH, "id": [*range(5)] * 2})
    result = acierto.evaluate(data=rows.assign(seed=[1] * 5 + [2] * 5), run="seed", costs=COSTS)
    assert result["cost"].value == pytest.approx((2 + 4 + 6) / 10)


def test_a_table_of_costs_may_have_empty_columns(tmp_path):
    (path := tmp_path / "costs.csv").write_text("truth,a,,b,\na,0,,1,\nb,5,,0,\n")
    assert acierto.evaluate([*"aabb"], [*"abab"], costs=path)["cost"].value == (1 + 5) / 4


@pytest.mark.parametrize(
    "options", [{"invalid": "drop"}, {"invalid": "wrong"}, {"labels": ["a", "b"]}, {}]
)
def test_a_priced_action_is_never_an_invalid_answer(options):
    costs = {"a": {"a": 0, "b": 4, "review": 1}, "b": {"a": 6, "b": 0, "review": 1}}
    answers, rename = ["a", "ask", "a", "b"], {"ask": "review", "B": "b"}
    result = acierto.evaluate([*"aaBB"], answers, costs=costs, rename=rename, **options)
    assert result["cost"].value == (0 + 1 + 6 + 0) / 4


def test_an_answer_with_no_price_leaves_the_cost_unknown():
    costs = {"a": {"skip": 0, "call": 2}, "b": {"skip": 8, "call": 0}}
    result = acierto.evaluate(
        [*"aabb"], ["skip", None, "call", "skip"], costs=costs, missing="wrong"
    )
    assert result.render().startswith("No cost can be given")


def test_a_page_does_not_call_an_action_wrong():
    costs = {"a": {"skip": 0, "call": 2}, "b": {"skip": 8, "call": 0}}
    page = acierto.evaluate([*"aabb"], ["skip", "skip", "call", "call"], costs=costs).render("html")
    assert "rows right" not in page
    assert "is wrong" not in page
