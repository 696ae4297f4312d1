"""A gain or a cost for each row."""

import csv
import pickle

import numpy as np
import pytest

import acierto
from benchmarks.coverage import decisions

TRUTH = [1, 0, 1, 1, 0, 0]
SCORE = [0.9, 0.8, 0.5, 0.2, 0.3, 0.1]
VALUE = [4, 10, 100, 200, 5, 20]  # at a cost of 5, expected: -1.4, 3, 45, 35, -3.5, -3


def codes(result):
    return [finding.code for finding in result.findings]


def test_rows_are_ranked_by_their_expected_profit():
    decision = acierto.decide(TRUTH, score=SCORE, gain=VALUE, cost=5)
    data = decision.to_dict()
    assert (data["ranked_by"], decision.threshold, decision.flagged) == ("expected_profit", 35, 2)
    profits = {name: plan["profit"] for name, plan in data["plans"].items()}
    assert decision["profit"].value == 290
    assert profits == {
        "nobody": 0,
        "everybody": 274,
        "default": 89,
        "break_even": 285,
        "by_score": 279,
    }
    assert decision.table()["profit"].tolist() == [95, 290, 285, 284, 279, 274]
    assert pickle.loads(pickle.dumps(decision)).to_dict() == data


@pytest.mark.parametrize("seed", range(12))
def test_no_cut_earns_more(seed):
    generator = np.random.default_rng(seed)
    truth, score, gain, _ = decisions.clients(80, generator, centre=-1)
    cost, miss, weight = generator.uniform(1, [[30], [20], [3]], (3, 80))
    cluster = np.arange(80) // 2 if seed % 2 else None
    budget, least_recall = (90, 0.3) if seed % 3 else (1000, 0)
    prices = {"gain": gain, "cost": cost, "miss_cost": miss}
    rules = {"budget": budget, "subject_to": f"recall.value>={least_recall}"}
    data = acierto.decide(
        truth, score=score, weight=weight, cluster=cluster, **prices, **rules
    ).to_dict()

    def best(rank):
        flags = rank >= np.append(rank, np.inf)[:, None]
        profit = (flags * (gain * truth - cost) - ~flags * miss * truth) @ weight
        recall = (flags & truth) @ weight / (truth @ weight)
        return profit[(flags @ weight <= budget) & (recall >= least_recall)].max()

    most = max(best(score * (gain + miss) - cost), best(score))  # under a rule, either may win
    assert data["metrics"]["profit"]["value"] == pytest.approx(most)
    assert data["plans"]["by_score"]["profit"] == pytest.approx(best(score))


@pytest.mark.parametrize(
    ("options", "why"),
    [
        ({"score": np.array(SCORE) * 10, "calibrate": False}, "not a probability"),
        ({"maximize": "f1"}, "the goal is not profit"),
        ({"gain": np.multiply(VALUE, TRUTH)}, "known only after the outcome"),
    ],
)
def test_the_score_ranks_where_an_expected_profit_cannot(options, why):
    decision = acierto.decide(TRUTH, **{"score": SCORE, "gain": VALUE, "cost": 5, **options})
    assert decision.to_dict()["ranked_by"] == "score"
    assert why in " ".join(decision.render().split())


def test_a_cost_that_follows_the_outcome_is_noticed():
    truth, score, *_ = decisions.clients(300, np.random.default_rng(0))
    minutes = np.random.default_rng(1).uniform(1, 3, 300)
    assert "amount_reveals_truth" in codes(
        acierto.decide(truth, score=score, gain=60, cost=minutes + 5 * truth)
    )
    assert "amount_reveals_truth" not in codes(
        acierto.decide(truth, score=score, gain=60, cost=minutes)
    )


def test_new_rows_are_chosen_by_their_own_amounts(tmp_path):
    old = {"truth": TRUTH, "score": SCORE, "value": VALUE}
    new, out = tmp_path / "new.csv", tmp_path / "out.csv"
    options = {"data": old, "gain": "value", "cost": 5, "apply": new, "selected": out}
    new.write_text("name,score,value\na,0.9,10\nb,0.1,500\nc,0.5,200\nd,0.5,79\n")
    acierto.decide(**options)
    assert [row[0] for row in csv.reader(out.read_text().splitlines())] == ["name", "c", "b"]
    new.write_text("name,score,value\na,0.9,10\nb,0.1,-1\n")
    with pytest.raises(acierto.InputError, match="line 3"):
        acierto.decide(**options)
    new.write_text("name,score\na,0.9\n")
    with pytest.raises(acierto.InputError, match='no column "value"'):
        acierto.decide(**options)


def test_an_ambiguous_number_is_not_taken_for_a_column():
    with pytest.raises(acierto.InputError, match="takes an amount"):
        acierto.decide(TRUTH, score=SCORE, gain="1,500")


def test_an_interval_stays_within_what_the_budget_can_earn():
    truth, score, *_ = decisions.clients(1000, np.random.default_rng(0))
    decision = acierto.decide(truth, score=score, gain=60, cost=5, budget=10)
    assert max(decision.expected.high, decision["profit"].high) == 10 * (60 - 5)


def test_the_conclusion_names_the_prices_and_what_the_budget_costs():
    # The best two rows earn 10 - 2 = 8 at most; without the budget, five rows earn 30 - 10.
    text = " ".join(acierto.decide(TRUTH, score=SCORE, gain=10, cost=2, budget=2).render().split())
    assert "Profit is 10 for each one found, less 2 for each flagged." in text
    assert (
        "The budget of 2 rows costs 12: without it, flagging 5 would give a profit of 20." in text
    )


def test_the_range_holds_the_next_campaign_with_log_normal_amounts():
    assert decisions.next_profit_is_held(500, 1, 1.0, None, None, repeats=40) >= 0.92


@pytest.mark.parametrize(("prevalence", "variance"), [(None, 2 * 5000), (0.01, 19_800 / 100)])
def test_the_range_adds_the_luck_of_the_new_rows(prevalence, variance):
    # The model is perfect, so the profit is a binomial count of positives among 20,000 rows.
    # At a stated prevalence, only the new rows' count is in doubt.
    rows = {"truth": [0, 1], "score": [0.1, 0.9], "count": [10_000, 10_000]}
    expected = acierto.decide(**rows, gain=1, prevalence=prevalence).expected
    assert expected.value - expected.low == pytest.approx(1.96 * variance**0.5, rel=0.03)


def test_a_rule_on_profit_is_promised_with_an_amount_for_each_row():
    truth, score, value, _ = decisions.clients(300, np.random.default_rng(0), centre=-1)
    options = {"score": score, "gain": value, "cost": 8}
    best = acierto.decide(truth, **options)["profit"]
    passed = [
        acierto.decide(truth, subject_to=f"profit{part}>={0.9 * best.value:.0f}", **options).passed
        for part in ("", ".value")
    ]
    assert (passed, best.low < 0.9 * best.value) == ([False, True], True)


def test_a_rule_that_only_the_score_can_meet_is_met_by_it():
    # By expected profit the negative of value 100 comes first, so precision is never 1.
    options = {"score": [0.9, 0.8, 0.3, 0.1], "gain": [10, 10, 100, 10], "cost": 1}
    decision = acierto.decide([1, 1, 0, 0], subject_to="precision.value>=0.9", **options)
    assert (decision.passed, decision.threshold, decision["profit"].value) == (True, 0.8, 18)
    assert decision.to_dict()["ranked_by"] == "score"
    assert "under the rules" in " ".join(decision.render().split())
    free = acierto.decide([1, 1, 0, 0], **options)
    assert free["profit"].value == 17
    assert "The score alone earns more" in " ".join(free.render().split())


@pytest.mark.parametrize("fits_the_sample", [True, False])
def test_expected_profit_uses_the_chances_at_the_stated_prevalence(fits_the_sample, tmp_path):
    # Half of the rows are positive. At 10% the odds of 4 and 1/4 become 4/9 and 1/36.
    truth = np.repeat([1, 0, 1, 0], [40, 10, 10, 40])
    score = np.repeat([0.8, 0.2] if fits_the_sample else [4 / 13, 1 / 37], 50)
    old = {"truth": truth, "score": score, "value": np.full(100, 13.0)}
    options = {"apply": old, "selected": tmp_path / "out.csv", "prevalence": 0.1}
    data = acierto.decide(data=old, gain="value", cost=1, **options).to_dict()
    assert (data["threshold"], data["selected"]) == (pytest.approx(4 - 1), 50)
