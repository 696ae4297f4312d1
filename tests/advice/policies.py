"""Advice on applying a saved decision, and on judging later rows under it."""

from functools import partial

import acierto
from tests.advice import add, drop, rows, swap, using

FILES = {
    "called.csv": rows("truth,score,worth", "0,.2,5 1,.7,9 0,.6,7 1,.9,3 0,.1,6 1,.8,6", 20),
    "to_call.csv": rows("id,area,score,worth,calls", "1,n,.9,8,1 2,s,.8,9,2 1,n,.7,8,1"),
    "coded.csv": rows("truth,score,worth", "1,.2,5 2,.7,9 1,.6,7 2,.9,3", 5),
    "only_called.csv": rows("truth,score", ",.2 1,.7 0,.6 1,.9 ,.1", 20),
    "topics.csv": rows("truth,score_a,score_b", "a,.9,.1 b,.2,.8 a|b,.7,.7", 20),
    "no_class.csv": rows("truth,skip,call", "0,0,2 1,8,0"),
    "acted.csv": rows("truth,predicted", "0,skip 1,call 0,call", 5),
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
    (
        "policy.errors.other_truth",
        f"{DECIDED} && evaluate coded.csv --policy plan.json",
        add("--rename 1=0 --rename 2=1"),
    ),
    (
        "policy.errors.needs_separator",
        "decide topics.csv --multilabel '|' --score score_a --score score_b -o plan.json"
        " && evaluate topics.csv --policy plan.json",
        add("--multilabel '|'"),
    ),
    (
        "policy.errors.only_actions",
        "decide called.csv --costs no_class.csv -o plan.json"
        " && evaluate called.csv --metric roc_auc --policy plan.json",
        drop("--policy plan.json"),
    ),
    (
        "costs.errors.no_errors",
        "evaluate acted.csv --truth truth --predicted predicted --costs no_class.csv --explore",
        drop("--explore"),
    ),
    (
        "costs.errors.needs_classes",
        "evaluate acted.csv --truth truth --predicted predicted --costs no_class.csv --positive 1",
        drop("--positive 1"),
    ),
    ("policy.errors.needs", partial(predicted), using(gain=8)),
    ("policy.errors.takes_no", partial(predicted, gain=8, cost=1), using(cost=None)),
]
FINDINGS = [
    (
        "findings.no_better_than_trivial.tied",
        "decide called.csv --gain 9 --cost 1 --budget 3",
        swap("--budget 3", "--budget 20"),
    ),
    (
        "findings.outcomes_selected.one_sided",
        "evaluate only_called.csv --missing drop",
        swap("only_called.csv --missing drop", "called.csv --missing estimate"),
    ),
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
