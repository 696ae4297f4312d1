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
