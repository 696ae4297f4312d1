"""Advice on applying a saved decision, and on judging later rows under it."""

from functools import partial

import acierto
from tests.advice import add, drop, rows, swap, using

FILES = {
    "called.csv": rows("truth,score,worth", "0,.2,5 1,.7,9 0,.6,7 1,.9,3 0,.1,6 1,.8,6", 20),
    "to_call.csv": rows("id,area,score,worth,calls", "1,n,.9,8,1 2,s,.8,9,2 1,n,.7,8,1"),
    "no_worth.csv": rows("score,worth", ".9,8 .8,"),
}
DECIDED = "decide called.csv --gain worth --cost 1 -o plan.json"
APPLIED = f"{DECIDED} && apply plan.json to_call.csv --selected to_do.csv"


def predicted(**amounts):
    return acierto.decide(data="called.csv", gain="worth", cost=1).policy.predict(0.9, **amounts)


ERRORS = [
    ("apply.errors.no_rows", f"{DECIDED} && apply plan.json", add("to_call.csv --selected do.csv")),
    (
        "apply.errors.no_target",
        f"{DECIDED} && apply plan.json to_call.csv",
        add("--selected do.csv"),
    ),
    ("apply.errors.one_by", f"{APPLIED} --by area --by calls", drop("--by calls")),
    ("apply.errors.budgets_differ", f"{APPLIED} --budget calls", add("--by area")),
    (
        "apply.errors.no_budget",
        APPLIED.replace("--gain worth --cost 1", "--accept accuracy>=0.6") + " --budget 1",
        drop("--budget 1"),
    ),
    ("apply.errors.missing_number", APPLIED.replace("to_call", "no_worth"), add("--missing drop")),
    (
        "policy.errors.settled",
        f"{DECIDED} && evaluate called.csv --policy plan.json --threshold 0.5",
        drop("--threshold 0.5"),
        drop("--policy plan.json"),
    ),
    (
        "policy.errors.not_by_row",
        f"{DECIDED} && evaluate called.csv --policy plan.json --errors wrong.csv",
        drop("--errors wrong.csv"),
        lambda _: f"{APPLIED} --all",
    ),
    ("policy.errors.needs", partial(predicted), using(gain=8)),
    ("policy.errors.takes_no", partial(predicted, gain=8, cost=1), using(cost=None)),
]
FINDINGS = [
    ("findings.rows_repeat.listed_once", APPLIED, add("--no-id")),
    (
        "apply.next",
        APPLIED,
        swap(
            "apply plan.json to_call.csv --selected to_do.csv",
            "evaluate called.csv --policy plan.json",
        ),
    ),
]
