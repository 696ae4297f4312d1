"""Later rows, judged and watched under a saved decision."""

import numpy as np
import pytest

import acierto
from acierto import InputError


def month(rows, seed, power=1.0, worth=1.0):
    random = np.random.default_rng(seed)
    chance = random.beta(1, 3, rows)
    return {
        "bought": (random.random(rows) < chance).astype(int),
        "score": (chance**power).round(6),
        "value": worth * random.uniform(10, 50, rows).round(),
        "week": random.integers(1, 3, rows),
    }


def decided(rows, **options):
    return acierto.decide("bought", score="score", data=rows, **options)


OLD, NEW = month(3000, 0), month(1000, 1)


@pytest.mark.parametrize("power", [1.0, 0.4])
@pytest.mark.parametrize(
    "prices",
    [{"gain": 30, "cost": 6}, {"gain": "value", "cost": 6}, {"miss_cost": "value", "cost": 6}],
)
def test_profit_is_what_the_policy_s_own_flags_earn(prices, power):
    old, new = month(3000, 0, power), month(1000, 1, power)
    decision = decided(old, **prices)
    amounts = {name: new[one] for name, one in prices.items() if one == "value"}
    flags, truth = decision.policy.predict(new["score"], **amounts), new["bought"]
    each = {"gain": 0, "miss_cost": 0} | prices | amounts
    earned = flags * (truth * each["gain"] - 6) - (1 - flags) * truth * each["miss_cost"]
    result = acierto.evaluate(data=new, policy=decision.policy, by="week")
    assert result["profit"].value == pytest.approx(earned.sum())
    assert result.table("slices")["profit"] == pytest.approx(np.bincount(new["week"], earned)[1:])
    everybody = (truth * each["gain"] - 6).sum()
    assert result.to_dict()["baselines"]["everybody"]["profit"] == pytest.approx(everybody)
    chances = decision.policy.probability(new["score"])
    assert result["brier"].value == pytest.approx(np.mean((chances - truth) ** 2))
    assert result.render().startswith("Under the policy")

    from_arrays = acierto.evaluate(truth, score=new["score"], policy=decision, **amounts)
    assert from_arrays["profit"].value == pytest.approx(earned.sum())
    again = acierto.evaluate(data=old, policy=decision.policy)
    assert again["profit"].value == pytest.approx(decision["profit"].value)


@pytest.mark.parametrize("gain", [30, "value"])
def test_monitor_compares_profit_for_each_row(gain):
    policy = decided(OLD, gain=gain, cost=6).policy
    then, now = (acierto.evaluate(data=one, policy=policy)["profit"].value for one in (OLD, NEW))
    options = {"reference": OLD, "policy": policy, "fail_if_worse": "profit"}
    watched = acierto.monitor(data=NEW, period="week", **options)
    assert watched.passed
    assert (watched["profit"].reference, watched["profit"].value) == pytest.approx(
        (then / 3000, now / 1000)
    )
    shuffled = NEW | {"bought": NEW["bought"][::-1]}
    assert not acierto.monitor(data=shuffled, **options).passed


def test_a_fall_in_the_amounts_alone_fails_the_gate():
    options = {"reference": OLD, "policy": decided(OLD, gain="value", cost=6)}
    assert not acierto.monitor(data=month(2000, 2, worth=0.6), fail_if_worse="profit", **options)


@pytest.mark.parametrize("gain", [30, "value"])
def test_when_only_the_flagged_rows_have_outcomes_profit_is_for_each_of_those(gain):
    policy = decided(OLD, gain=gain, cost=6).policy
    values = NEW["value"] if gain == "value" else 30
    called = policy.predict(NEW["score"], gain=None if gain == 30 else values) == 1
    new = NEW | {"bought": np.where(called, NEW["bought"], None)}
    watched = acierto.monitor(
        data=new, reference=OLD, policy=policy, missing="drop", fail_if_worse="profit"
    )
    assert watched["profit"].value == pytest.approx((NEW["bought"] * values - 6)[called].mean())
    assert watched.passed


def test_rows_with_no_outcomes_yet_show_what_the_policy_flags():
    policy = decided(OLD, gain="value", cost=6).policy
    blind = {"score": NEW["score"], "value": NEW["value"]}
    watched = acierto.monitor(data=blind, reference=OLD, policy=policy)
    assert watched["flag_rate"].value == policy.predict(NEW["score"], gain=NEW["value"]).mean()
    assert "profit" not in list(watched)
    assert "It flags" in watched.render()


def test_under_accept_only_the_accepted_rows_are_judged():
    policy = decided(OLD, accept="accuracy>=0.85").policy
    accepted, right = policy.predict(NEW["score"]), (NEW["score"] >= 0.5) == NEW["bought"]
    result = acierto.evaluate(data=NEW, policy=policy)
    assert result["accuracy"].value == pytest.approx(right[accepted].mean())
    assert f"accepts {accepted.sum()} of the 1,000 rows" in " ".join(result.render().split())
    watched = acierto.monitor(data=NEW, reference=OLD, policy=policy)
    assert watched["accuracy"].value == pytest.approx(right[accepted].mean())


@pytest.mark.parametrize("actions", [(0, 1), (0, 1, "review")])
def test_the_cheapest_actions_are_judged_by_their_cost(actions):
    costs = {
        0: dict(zip(actions, (0, 3, 1), strict=False)),
        1: dict(zip(actions, (6, 0, 1), strict=False)),
    }
    policy = decided(OLD, costs=costs).policy
    pairs = zip(NEW["bought"], policy.predict(NEW["score"]), strict=True)
    mean = pytest.approx(np.mean([costs[truth][action] for truth, action in pairs]))
    assert acierto.evaluate(data=NEW, policy=policy)["cost"].value == mean
    assert acierto.monitor(data=NEW, reference=OLD, policy=policy)["cost"].value == mean


def test_each_label_is_judged_at_its_own_threshold():
    def tagged(seed):
        chances = np.random.default_rng(seed).beta([1, 2, 3], 3, (800, 3))
        return np.random.default_rng(seed + 9).random((800, 3)) < chances, chances

    (truth, scores), (later, new) = tagged(0), tagged(1)
    policy = acierto.decide(truth, score=scores, maximize="f1_macro").policy
    given = policy.predict(new)
    f1 = 2 * (given & later).sum(axis=0) / (given.sum(axis=0) + later.sum(axis=0))
    result = acierto.evaluate(later, score=new, policy=policy)
    assert result["f1_macro"].value == pytest.approx(f1.mean())


def test_a_saved_tally_serves_as_the_reference_and_errors_follow_the_threshold(tmp_path):
    old, new = month(3000, 0, 0.4), month(1000, 1, 0.4)
    policy = decided(old, gain=30, cost=6).policy
    kept = acierto.tally("bought", score="score", data=old)
    assert "profit" in list(acierto.monitor(data=new, reference=kept, policy=policy))
    acierto.evaluate(data=new, policy=policy, errors=tmp_path / "wrong.csv")
    wrong = (policy.predict(new["score"]) != new["bought"]).sum()
    assert len((tmp_path / "wrong.csv").read_text().splitlines()) == 1 + wrong
    with pytest.raises(InputError, match='reads "gain" for each row'):
        acierto.evaluate(kept, policy=decided(old, gain="value", cost=6))


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"threshold": 0.3}, "settles what threshold="),
        ({"cost": 1}, "settles what cost="),
        ({"positive": 0}, "settles what positive="),
        ({"explore": True}, "goes back to single rows"),
        ({"data": NEW | {"score": 100 * NEW["score"]}}, "same scale"),
        ({"data": {"bought": [0, 1], "score": [0.1, 0.9]}}, 'no column "value"'),
    ],
)
def test_what_clashes_with_the_policy_is_refused(options, words):
    with pytest.raises(InputError, match=words):
        acierto.evaluate(policy=decided(OLD, gain="value", cost=6), **{"data": NEW} | options)


def test_a_truth_that_is_not_the_policy_s_is_refused():
    policy = decided(OLD, gain=30, cost=6).policy
    coded = NEW | {"bought": NEW["bought"] + 1}
    with pytest.raises(InputError, match='holds "1" and "2"'):
        acierto.evaluate(data=coded, policy=policy)
    flags = policy.predict(NEW["score"])
    result = acierto.evaluate(data=coded, policy=policy, rename={1: 0, 2: 1})
    assert result["profit"].value == flags @ (30 * NEW["bought"] - 6)


def test_a_tally_is_never_renamed_twice(tmp_path):
    coded, rename = OLD | {"bought": OLD["bought"] + 1}, {1: 0, 2: 1}
    policy = decided(coded, gain=30, cost=6, rename=rename).policy
    counted = acierto.tally("bought", score="score", data=coded, rename=rename)
    earned = policy.predict(OLD["score"]) @ (30 * OLD["bought"] - 6)
    assert acierto.evaluate(counted, policy=policy)["profit"].value == earned
    counted.save(tmp_path / "renamed.tally")  # under the new names
    with pytest.raises(InputError, match="whether that was done already"):
        acierto.evaluate(data=tmp_path / "renamed.tally", policy=policy)


def test_an_amount_that_is_known_only_afterwards_is_refused():
    policy = decided(OLD, gain="value", cost=6).policy
    with pytest.raises(InputError, match='"value" gives the outcome away'):
        acierto.evaluate(data=NEW | {"value": NEW["value"] * NEW["bought"]}, policy=policy)


@pytest.mark.parametrize("format", ["text", "markdown", "html"])
def test_actions_that_are_no_classes_are_judged_by_cost_alone(format):
    costs = {0: {"skip": 0, "call": 2}, 1: {"skip": 8, "call": 0}}
    policy = decided(OLD, costs=costs).policy
    result = acierto.evaluate(data=NEW, policy=policy, by="week")
    paid = [costs[y][a] for y, a in zip(NEW["bought"], policy.predict(NEW["score"]), strict=True)]
    assert {name: one.value for name, one in result.metrics.items()} == {"cost": np.mean(paid)}
    watched = acierto.monitor(data=NEW, reference=OLD, policy=policy, period="week")
    for text in (result.render(format), watched.render(format)):
        assert "never predicts" not in text
        assert "ccuracy" not in text
    assert "A rise of up to" in watched.render(format)


def test_a_policy_of_labels_finds_its_own_scores():
    scores = np.random.default_rng(0).random((300, 2))
    rows = {"truth": ["|".join(np.array(["a", "b"])[row > 0.7]) for row in scores]}
    rows |= {"score_a": scores[:, 0], "score_b": scores[:, 1]}
    policy = acierto.decide(data=rows, score=["score_a", "score_b"], multilabel="|").policy
    assert acierto.evaluate(data=rows, policy=policy, multilabel="|")["f1_macro"].value == 1
    with pytest.raises(InputError, match='how "truth" separates them'):
        acierto.evaluate(data=rows, policy=policy)


def test_calls_under_a_tighter_budget_are_compared_in_money():
    policy, later = decided(OLD, gain=30, cost=6).policy, month(6000, 2)
    is_called = later["score"] >= 0.6
    called = later | {"bought": np.where(is_called, later["bought"], np.nan)}
    watched = acierto.monitor(
        data=called, reference=OLD, policy=policy, missing="drop", fail_if_worse="profit"
    )
    profit, before = watched["profit"], OLD["bought"][OLD["score"] >= 0.6]
    assert profit.value == pytest.approx(30 * later["bought"][is_called].mean() - 6)
    assert profit.reference == pytest.approx(30 * before.mean() - 6, abs=0.2)
    assert profit.low < profit.difference < profit.high


def test_a_list_of_calls_does_not_show_that_everybody_is_flagged():
    policy = decided(OLD, gain=30, cost=6).policy
    called = NEW | {"bought": np.where(policy.predict(NEW["score"]), NEW["bought"], np.nan)}
    text = " ".join(acierto.evaluate(data=called, policy=policy, missing="drop").render().split())
    assert "Label a random sample of the rest" in text
    assert "never predicts" not in text


def test_the_cost_of_actions_that_are_no_classes_is_covered_on_both_sides():
    # Half the rows are reviewed at a cost of 1, and the others get the action that costs nothing.
    costs = {0: {"pass": 0, "block": 5, "review": 1}, 1: {"pass": 50, "block": 0, "review": 1}}
    random, held = np.random.default_rng(0), 0
    for _ in range(100):
        truth = (random.random(600) < 0.2) * 1
        actions = np.where(random.random(600) < 0.5, "review", np.array(["pass", "block"])[truth])
        found = acierto.evaluate(truth.astype(object), actions.astype(object), costs=costs)["cost"]
        held += found.low <= 0.5 <= found.high
    assert held >= 92


CALLS = {0: {"skip": 0, "call": 2}, 1: {"skip": 8, "call": 0}}


def test_a_recalibrated_policy_renames_the_truth_and_not_its_actions():
    swap, rows = {0: 1, 1: 0}, month(3000, 0, power=0.4)
    swapped = rows | {"bought": 1 - rows["bought"]}
    decision = decided(swapped, gain=30, cost=6, rename=swap, positive=1)
    assert "scores_recalibrated" in [one.code for one in decision.findings]
    earned = decision.policy.predict(rows["score"]) @ (30 * rows["bought"] - 6)
    assert acierto.evaluate(data=swapped, policy=decision.policy)["profit"].value == earned


def test_outcomes_of_one_action_alone_cannot_pass_a_gate_on_cost():
    policy = decided(OLD, costs=CALLS).policy
    is_called = policy.predict(OLD["score"]) == "call"
    called = OLD | {"bought": np.where(is_called, OLD["bought"], np.nan)}
    watched = acierto.monitor(
        data=called, reference=OLD, policy=policy, missing="drop", fail_if_worse="cost"
    )
    assert (watched.passed, watched.status) == (False, "steady")
    assert "outcomes_selected" in [one.code for one in watched.findings]


def test_a_cost_that_moves_with_the_mix_is_not_blamed_on_the_model():
    times = np.where(OLD["bought"] == 0, 4, 1)
    diluted = {name: np.repeat(column, times) for name, column in OLD.items()}
    watched = acierto.monitor(data=diluted, reference=OLD, policy=decided(OLD, costs=CALLS).policy)
    assert watched.status == "moved"
