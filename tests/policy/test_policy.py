"""A policy gives the rows that its decision counted, from memory or from its file."""

import json
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import acierto
from acierto import InputError, Policy

RANDOM = np.random.default_rng(4)
SCORE = RANDOM.beta(1, 3, 600).round(3)
TRUTH = (RANDOM.random(600) < SCORE).astype(int)
VALUE = RANDOM.lognormal(3, 1, 600).round(2)
ANSWERS = np.where(RANDOM.random(600) < 1 - SCORE / 2, TRUTH, 1 - TRUTH)


def reloaded(decision):
    return Policy.load(json.loads(decision.render("json")))


@pytest.mark.parametrize("kind", [np.float64, np.float32, np.float16])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"gain": 60, "cost": 5, "budget": 50},
        {"gain": VALUE, "cost": 5},
        {"gain": VALUE, "cost": 1, "miss_cost": 2, "prevalence": 0.05},
        {"gain": 1, "cost": 5},
    ],
)
def test_it_flags_the_rows_that_the_report_counted(options, kind):
    scores = SCORE.astype(kind)
    decision = acierto.decide(TRUTH, score=scores, **options)
    amounts = {"gain": VALUE} if options.get("gain") is VALUE else {}
    policy, counts = reloaded(decision), decision.to_dict()["counts"]
    flagged = policy.predict(scores, **amounts)
    assert (flagged @ TRUTH, flagged @ (1 - TRUTH)) == (counts["tp"], counts["fp"])
    assert policy._record == decision.policy._record
    alone = [
        policy.predict(scores[at], **{k: v[at] for k, v in amounts.items()}) for at in range(600)
    ]
    assert alone == flagged.tolist()


def test_it_answers_with_the_classes_and_takes_a_column_for_each():
    truth = ["no", "yes", "no", "yes"]
    policy = acierto.decide(truth, score=[0.2, 0.3, 0.6, 0.9]).policy
    assert policy.predict([[0.8, 0.2], [0.7, 0.3]]).tolist() == ["no", "yes"]
    other = acierto.decide(truth, score=[0.9, 0.1, 0.8, 0.2], positive="no").policy
    assert other.predict([[0.8, 0.2], [0.7, 0.3]]).tolist() == ["no", "yes"]


def test_a_threshold_in_float32_is_reached_by_the_same_decimal_in_float64():
    policy = acierto.decide([0, 1, 0, 1], score=np.float32([0.2, 0.3, 0.6, 0.9])).policy
    assert policy.predict([0.3, 0.2999]).tolist() == [1, 0]


def test_accepting_makes_a_policy_too():
    sure = 1 - SCORE / 2
    decision = acierto.decide(
        TRUTH, ANSWERS, score=sure, score_is_confidence=True, accept="accuracy>=0.88"
    )
    assert 0 < reloaded(decision).predict(sure).sum() == decision.flagged < 600
    assert reloaded(decision).predict([1, 1], predicted=[1, "?"]).tolist() == [True, False]


def test_a_decision_that_fails_has_no_policy():
    decision = acierto.decide(TRUTH, score=SCORE, subject_to=["recall>0.9", "precision>0.9"])
    assert decision.policy is None
    with pytest.raises(InputError, match="no threshold met the rules"):
        reloaded(decision)


@pytest.mark.parametrize(
    ("scores", "options", "words"),
    [
        ([0.5], {}, "needs gain="),
        ([0.5], {"gain": 1, "cost": 1}, "reads no cost="),
        ([0.5], {"gain": 1, "predicted": [1]}, "reads no predicted="),
        ([0.5], {"gain": [1, 2]}, "has 2 values"),
        ([0.5], {"gain": -1}, '"gain" holds -1'),
        ([0.5, np.nan], {"gain": 1}, "holds nan"),
        (55, {"gain": 1}, "holds 55"),
        ([[0.1, 0.2, 0.7]], {"gain": 1}, r"shape \(1, 3\)"),
        (["high"], {"gain": 1}, "must hold numbers"),
    ],
)
def test_bad_rows_are_refused(scores, options, words):
    policy = acierto.decide(TRUTH, score=SCORE, gain=VALUE, cost=5).policy
    with pytest.raises(InputError, match=words):
        policy.predict(scores, **options)


def test_a_service_loads_nothing_but_numpy(tmp_path):
    acierto.decide(TRUTH, score=SCORE).save(tmp_path / "policy.json")
    script = (
        "import sys; before = set(sys.modules); from acierto import Policy;"
        "policy = Policy.load(sys.argv[1]); policy.predict(0.5); policy.probability([0.5]);"
        "print(*set(sys.modules) - before)"
    )
    command = [sys.executable, "-c", script, tmp_path / "policy.json"]
    loaded = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    packages = {name.split(".")[0] for name in loaded if not name.startswith("_")}
    assert packages - sys.stdlib_module_names == {"acierto", "numpy"}
    assert not [name for name in loaded if name.startswith("acierto._analysis")]


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, pa.table, dict])
@pytest.mark.parametrize("prefix", ["p_", ""])
def test_scores_with_names_are_taken_by_name(frame, prefix):
    truth = np.repeat(["low", "mid", "high"], 30)
    rows = {f"p_{name}": 0.1 + 0.7 * (truth == name) for name in ("low", "mid", "high")}
    policy = acierto.decide(data=rows | {"truth": truth}, calibrate=False).policy
    named = {name.replace("p_", prefix): column for name, column in rows.items()}
    assert policy.predict(frame(named)).tolist() == truth.tolist()
    assert policy.predict(pd.DataFrame(named).iloc[0]) == "low"
    with pytest.raises(InputError, match='named "a", "b" and "c"'):
        policy.predict(frame(dict(zip("abc", rows.values(), strict=True))))


def test_one_index_in_two_orders_is_refused():
    policy = acierto.decide(TRUTH, score=SCORE, gain=VALUE, cost=5).policy
    with pytest.raises(InputError, match="in another order"):
        policy.predict(pd.Series(SCORE), gain=pd.Series(VALUE)[::-1])


def test_rows_with_names_are_read_by_them_and_masks_are_missing():
    truth = np.repeat(["low", "mid", "high"], 30)
    rows = pd.DataFrame({name: 0.1 + 0.7 * (truth == name) for name in ("low", "mid", "high")})
    policy, top = acierto.decide(truth, score=rows, calibrate=False).policy, rows[:1]
    records = top.to_dict("records")
    for given in (records, pl.Series(records), [top.iloc[0]], list(top.itertuples(index=False))):
        assert policy.predict(given).tolist() == ["low"]
    binary = acierto.decide(TRUTH, score=SCORE).policy
    with pytest.raises(InputError, match="missing"):
        binary.predict(np.ma.array([0.1, 0.9], mask=[False, True]))
    with pytest.raises(InputError, match='named "prob_0"'):
        binary.predict(pd.DataFrame({"prob_0": [0.1, 0.9]}))
