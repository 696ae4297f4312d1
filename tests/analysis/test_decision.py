import csv
import math

import numpy as np
import pytest
from sklearn import metrics as sk

import acierto
from acierto import InputError

TRUTH, SCORE = [0, 1, 0, 1], [0.2, 0.3, 0.6, 0.9]


def brute_force(truth, score, objective, allowed):
    plans = [(None, np.zeros(len(truth), bool))] + [
        (at, score >= at) for at in np.unique(score)[::-1]
    ]
    merits = [(round(objective(flags), 9), at) for at, flags in plans if allowed(flags)]
    return max(merits, key=lambda merit: merit[0], default=None), merits


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("seed", range(36))
def test_the_choice_is_that_of_a_search_over_every_threshold(seed):
    generator = np.random.default_rng(seed)
    truth = np.append([0, 1], generator.random(40) < 0.4)
    score = (0.25 * truth + 0.75 * generator.random(42)).round(1)
    weight = generator.integers(1, 4, 42) if seed % 2 else np.ones(42)
    options, objective = [
        ({}, lambda f: sk.f1_score(truth, f, sample_weight=weight)),
        (
            {"maximize": "balanced_accuracy"},
            lambda f: sk.balanced_accuracy_score(truth, f, sample_weight=weight),
        ),
        (
            {"gain": 5, "cost": 3, "miss_cost": 1},
            lambda f: weight @ (5 * truth * f - 3 * f - truth * ~f),
        ),
    ][seed % 3]
    budget, floor = (None, 25)[seed // 6 % 2], (0, 0.5, 0.9)[seed // 12]

    def allowed(flags):
        return weight @ flags <= (budget or math.inf) and weight @ (truth * flags) >= floor * (
            weight @ truth
        )

    best, merits = brute_force(truth, score, objective, allowed)
    decision = acierto.decide(
        truth,
        score=score,
        weight=weight if seed % 2 else None,
        budget=budget,
        subject_to=f"recall.value>={floor}",
        **options,
    )
    assert decision.passed == (best is not None)
    if best:
        assert decision.threshold == best[1]
        near = [
            at for merit, at in merits if at is not None and merit >= best[0] - 0.01 * abs(best[0])
        ]
        assert decision.to_dict()["near_optimal"] == ([min(near), max(near)] if near else None)


def test_a_long_curve_gives_the_best_of_its_whole_table():
    generator = np.random.default_rng(0)
    truth = generator.random(200_000) < 0.2
    decision = acierto.decide(truth, score=truth + generator.normal(size=len(truth)))
    table = decision.table()
    near = table["threshold"][table["f1"] >= 0.99 * table["f1"].max()]
    assert decision.threshold == table["threshold"][table["f1"].argmax()]
    assert decision.to_dict()["near_optimal"] == [near.min(), near.max()]


def test_the_printed_threshold_gives_the_same_counts():
    score = np.array(SCORE, np.float32)
    decision = acierto.decide(TRUTH, score=score)
    printed = decision.render().split("score ")[1].split()[0]
    assert (
        acierto.evaluate(TRUTH, score=score, threshold=float(printed)).to_dict()["counts"]
        == decision.to_dict()["counts"]
    )


def test_a_rule_may_bound_the_interval_or_the_other_class():
    rows = {
        "truth": [1, 1, 1, 0, 0],
        "score": [0.9, 0.6, 0.3, 0.7, 0.1],
        "count": [82, 8, 10, 20, 80],
    }
    assert (
        acierto.decide(**rows, maximize="precision", subject_to="recall.value>=0.8").threshold
        == 0.9
    )
    for rule in ("recall>=0.8", "recall.low>=0.8"):  # Wilson's limit is 0.73 for 82 of 100
        assert acierto.decide(**rows, maximize="fpr", subject_to=rule).threshold == 0.6
    assert acierto.decide(**rows, maximize="recall", subject_to="recall[0]>=0.9").threshold == 0.9


def test_with_no_feasible_threshold_it_says_how_close_one_can_get():
    decision = acierto.decide(TRUTH, score=SCORE, subject_to=["precision>=0.9", "recall>=0.9"])
    assert not decision.passed
    assert decision.to_dict()["plans"]["closest"]["threshold"] == 0.3
    assert "0.667" in decision.render()


def test_noise_is_no_better_than_a_trivial_plan():
    generator = np.random.default_rng(1)
    decision = acierto.decide(generator.random(300) < 0.5, score=generator.random(300))
    assert decision.expected.value < decision["f1"].value
    assert "no_better_than_trivial" in [finding.code for finding in decision.findings]


def text(result, *args, **options):
    return " ".join(result.render(*args, **options).split())


def finding(result, code):
    return next((one.values for one in result.findings if one.code == code), None)


def test_a_budget_that_blocks_a_rule_is_named_with_the_budget_that_would_do():
    call = {"truth": TRUTH, "score": SCORE, "subject_to": "recall.value>=0.9"}
    blocked = acierto.decide(**call, budget=2)
    assert not blocked.passed
    assert finding(blocked, "no_threshold_fits")["needed"] == 3
    for shown in (text(blocked), text(blocked, "html")):
        assert "The budget of 2 is too small" in shown
        assert "No threshold meets" not in shown
    assert "El presupuesto de 2" in text(blocked, lang="es")
    assert acierto.decide(**call, budget=3).passed


def test_the_budget_that_would_do_covers_fractional_weights():
    call = {"truth": TRUTH, "score": SCORE, "weight": [1.1] * 4, "subject_to": "recall.value>=0.9"}
    assert finding(acierto.decide(**call, budget=3), "no_threshold_fits")["needed"] == 4


def test_the_budget_is_not_blamed_for_rules_that_nothing_meets():
    rules = ["precision>=0.9", "recall>=0.9"]
    decision = acierto.decide(TRUTH, score=SCORE, subject_to=rules, budget=1)
    assert text(decision).startswith("No threshold meets")
    assert "The closest within the budget is" in text(decision)


@pytest.mark.parametrize(
    ("call", "words", "remedy"),
    [
        ({"subject_to": "fpr.value<=0"}, "Loosen subject_to", {"subject_to": "fpr<=1"}),
        ({"budget": 1}, "every plan within the budget", {"budget": 2}),
        ({"budget": 1, "subject_to": "fpr<=1"}, "meets .* within the budget", {"budget": 2}),
        ({"score": [0.5] * 4, "maximize": "mcc"}, "at any threshold", {"maximize": "f1"}),
    ],
)
def test_an_objective_with_no_value_is_blamed_on_the_limit_that_causes_it(call, words, remedy):
    call = {"truth": TRUTH, "score": [0.2, 0.3, 0.9, 0.9], "maximize": "precision"} | call
    with pytest.raises(InputError, match=words):
        acierto.decide(**call)
    assert acierto.decide(**call | remedy).passed


@pytest.mark.parametrize("name", ["lr_positive", "lr_positive_macro", "lr_positive_micro"])
@pytest.mark.parametrize("score", [np.repeat([0.1, 0.6], 50), np.arange(10, 110) / 100])
def test_a_perfect_model_is_cut_where_its_likelihood_ratio_has_no_bound(name, score):
    decision = acierto.decide(np.repeat([0, 1], 50), score=score, maximize=name)
    assert (decision.threshold, decision.flagged) == (0.6, 50)
    assert finding(decision, "no_better_than_trivial") is None
    assert "no upper bound" in text(decision)
    assert "no tiene tope" in text(decision, "html", lang="es")


def test_a_ratio_with_no_bound_meets_a_rule_on_it():
    decision = acierto.decide(
        [0, 1] * 50, score=[0.1, 0.9] * 50, subject_to="lr_positive.value>=10"
    )
    assert (decision.passed, decision.threshold) == (True, 0.9)
    assert "(it is ∞)" in text(decision)


def test_a_break_even_above_one_is_not_called_a_probability():
    shown = text(acierto.decide(TRUTH, score=SCORE, gain=1, cost=5))
    assert "does not pay even when" in shown
    assert "is the probability" not in shown


def test_a_tie_with_a_trivial_plan_names_the_metric_on_which_it_ties():
    decision = acierto.decide([0, 1] * 50, score=[0.1, 0.9] * 50, maximize="recall")
    assert "On recall, expect the model to do no better than flagging everybody" in text(decision)


@pytest.mark.parametrize("goal", [{}, {"gain": 5, "cost": 2}, {"maximize": "accuracy"}])
@pytest.mark.parametrize("is_weighted", [False, True])
def test_noise_seldom_passes_for_better_than_trivial_and_skill_always_does(goal, is_weighted):
    generator = np.random.default_rng(0)

    def is_warned(skill):
        truth = generator.random(400) < 0.4
        score = skill * truth + generator.normal(size=400)
        weight = generator.uniform(1, 3, 400) / 800 if is_weighted else None
        decision = acierto.decide(truth, score=score, weight=weight, **goal)
        return finding(decision, "no_better_than_trivial") is not None

    assert sum(is_warned(0) for _ in range(40)) >= 37
    assert not any(is_warned(2) for _ in range(10))


def test_a_lead_within_chance_on_the_banks_later_rows_is_warned_of(shared_data):
    data = shared_data / "bank_future.csv"
    decision = acierto.decide("y", score="score_boost", data=data, gain=60, cost=5)
    assert decision.flagged == 8082
    assert finding(decision, "no_better_than_trivial")["kind"] == "everybody_unproven"
    assert "flagging everybody gives a profit of 111,210" in text(decision)


def test_what_to_expect_stays_within_the_metrics_range():
    # Each half's best threshold finds its own positive, and often misses the other half's.
    truth, expected = np.r_[1, 1, np.zeros(58, int)], []
    for seed in range(30):
        score = np.random.default_rng(seed).random(60)
        expected.append(acierto.decide(truth, score=score, budget=20).expected)
    assert all(0 <= one.low <= one.value <= one.high <= 1 for one in expected)


def test_the_footer_owns_up_to_rows_that_weigh_nothing():
    decision = acierto.decide([*TRUTH, 1, 1], score=[*SCORE, 0.5, 0.5], weight=[1, 1, 1, 1, 0, 0])
    assert '6 rows; weighted by "weight"; 2 ' in text(decision)


def test_small_prices_do_not_earn_nothing():
    decision = acierto.decide(TRUTH, score=SCORE, gain=0.001, cost=0.0001)
    assert "earns 0.0017" in text(decision)


def test_a_profit_that_just_misses_its_rule_is_not_rounded_onto_it():
    decision = acierto.decide(TRUTH, score=SCORE, gain=999.8, subject_to="profit.value>=2000")
    assert "(it is 1,999.600;" in text(decision)


def test_break_even_is_compared_in_the_scores_own_precision():
    score = np.array([0.1, 0.7, 0.2, 0.9], np.float32)
    plan = acierto.decide(TRUTH, score=score, gain=10, cost=7).to_dict()["plans"]["break_even"]
    assert (plan["threshold"], plan["flagged"]) == (0.7, 2)


def test_break_even_is_printed_with_the_digits_that_flag_the_same_rows():
    decision = acierto.decide(TRUTH, score=[0.1, 0.33332, 0.2, 0.9], gain=3, cost=1)
    assert "Break-even 0.33333 1 " in text(decision)


def test_the_banks_campaign(shared_data):
    decision = acierto.decide(
        "y", score="score_boost", data=shared_data / "bank.csv", gain=60, cost=5
    )
    assert (decision.threshold, decision["profit"].value) == (0.110312, 140_090)
    assert finding(decision, "no_better_than_trivial") is None
    assert (
        130_000
        < decision.expected.low
        < decision.expected.value
        < 140_090
        < decision.expected.high
        < 150_000
    )


def read(path):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def test_selected_rows_come_highest_first_within_the_budget_and_stay_text(tmp_path):
    new, out = tmp_path / "new.csv", tmp_path / "out.csv"
    new.write_text("name,balance,score\nlow,1,0.1\n=1+1,-5,0.5\ntop,2,0.95\ntie,3,0.4\ntoo,4,0.4\n")
    acierto.decide(TRUTH, score=SCORE, budget=3, apply=new, selected=out)
    assert [row[:2] for row in read(out)[1:]] == [["top", "2"], ["'=1+1", "-5"], ["tie", "3"]]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("id,score\n1,0.5\n2,\n", "line 3"),
        ("id,score\n1,55\n", "same scale"),
        ("id,p\n1,0.5\n", "no column"),
    ],
)
def test_bad_new_rows_write_nothing(tmp_path, content, words):
    (tmp_path / "new.csv").write_text(content)
    with pytest.raises(InputError, match=words):
        acierto.decide(
            TRUTH, score=SCORE, apply=tmp_path / "new.csv", selected=tmp_path / "out.csv"
        )
    assert not (tmp_path / "out.csv").exists()


def test_misclassified_rows_come_most_confident_first(tmp_path):
    rows = "id,truth,predicted,score\n1,yes,No,0.4\n2,no,no,0.1\n"
    rows += "3,no, yes,0.99\n4,YES,no,0.2\n5,,no,0.3\n"
    (tmp_path / "rows.csv").write_text(rows)
    acierto.evaluate(data=tmp_path / "rows.csv", missing="drop", errors=tmp_path / "errors.csv")
    assert [row[0] for row in read(tmp_path / "errors.csv")] == ["id", "3", "4", "1"]


def test_misclassified_rows_from_a_score_for_each_class(tmp_path):
    score = [[0.4, 0.5, 0.1], [0.1, 0.8, 0.1], [0.9, 0.0, 0.1]]
    acierto.evaluate(["a", "b", "c"], score=score, errors=tmp_path / "errors.csv")
    assert [row[0] for row in read(tmp_path / "errors.csv")] == ["position", "2", "0"]


def test_a_budget_is_spent_on_the_new_rows_as_long_as_they_pay(tmp_path):
    def report(budget, new_scores):
        truth, score = [0] * 4 + [1] * 6, [0.1, 0.2, 0.3, 0.35, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9]
        files = {"apply": {"score": new_scores}, "selected": tmp_path / "out.csv"}
        decision = acierto.decide(truth, score=score, gain=9, cost=1, budget=budget, **files)
        return " ".join(decision.render().split())

    # A budget of 3 raises the threshold from 0.4 to 0.7, which one of these four reaches.
    assert "Flag 3 of the 4 new rows" in report(3, [0.9, 0.6, 0.5, 0.1])
    assert "budget of 3 leaves out 1 more" in report(3, [0.9, 0.8, 0.7, 0.4])
    assert "budget of 3 is not used up" in report(3, [0.9, 0.6, 0.3, 0.1])


def test_new_rows_must_have_as_many_scores_as_the_old(tmp_path):
    old, new = tmp_path / "old.csv", tmp_path / "new.csv"
    old.write_text('truth,prob\n0,"[0.8,0.2]"\n1,"[0.3,0.7]"\n')
    new.write_text('id,prob\n1,"[0.1,0.8,0.1]"\n')
    with pytest.raises(InputError, match="has 3 scores, but the old rows had 2"):
        acierto.decide(data=old, apply=new, selected=tmp_path / "out.csv")
