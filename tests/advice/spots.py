"""Advice on searching for weak spots, and on rules for every slice."""

from tests.advice import add, rows, swap

_PAIRS = "1,1,a 0,0,a 1,0,b 0,0,b"
_WIDE = ",".join(f"c{n}" for n in range(51))

FILES = {
    "unsure_answers.csv": rows(
        "truth,predicted,confidence",
        "yes,yes,.9 no,no,.8 yes,no,.6 no,no,.95 yes,yes,.7 no,dunno,.7",
        10,
    ),
    "described.csv": rows("truth,predicted,plan", _PAIRS, 20),
    "undescribed.csv": rows("truth,predicted", "1,1 0,0 1,0", 20),
    "one_plan.csv": rows("truth,predicted,plan", "1,1,a 0,0,a 1,0,a", 20),
    "described_logits.csv": rows("truth,score,plan", "1,2.5,a 0,-1.5,a 1,-0.5,b 0,-2.5,b", 20),
    "described_tags.csv": rows("truth,predicted,plan", "x|y,x,a x,x,a y,x|y,b y,y,b", 20),
    "overdescribed.csv": rows(f"truth,predicted,{_WIDE}", f"1,1{',a' * 51} 0,1{',b' * 51}", 20),
}

_TAGS = "evaluate described_tags.csv --multilabel '|'"

ERRORS = [
    ("meaning.invalid", "decide unsure_answers.csv", add("--invalid drop")),
    ("explore.no_columns", "evaluate undescribed.csv --explore", swap("undescribed", "described")),
    ("explore.all_skipped", "evaluate one_plan.csv --explore", swap("one_plan", "described")),
    (
        "explore.too_many_columns",
        "evaluate overdescribed.csv --explore",
        swap("overdescribed", "described"),
        swap("--explore", "--by c0"),
    ),
    ("explore.needs_threshold", "evaluate described_logits.csv --explore", add("--threshold 0")),
    ("explore.multilabel", f"{_TAGS} --explore", swap("--explore", "--by plan")),
    (
        "explore.needs_rows",
        "tally described.csv -o d.tally && evaluate d.tally --explore",
        swap("evaluate d.tally", "evaluate described.csv"),
    ),
    (
        "slices.gate.needs_slices",
        "evaluate described.csv --require-each 'accuracy>=0.4'",
        add("--by plan"),
        swap("--require-each", "--require"),
    ),
    (
        "slices.gate.of_one_label",
        f"{_TAGS} --by plan --require-each 'recall[x]>=0.1'",
        swap("recall[x]", "recall_micro"),
    ),
]

_GATED = "evaluate described.csv --by plan --require 'accuracy>=0.4'"

FINDINGS = [
    ("report.folded", "evaluate described.csv --by plan", add("--full")),
    ("slices.gate.whole_only", _GATED, swap("--require", "--require-each")),
    (
        "slices.gate.whole",
        f"{_GATED} --require-each 'accuracy>=0.4'",
        swap("--require 'accuracy>=0.4' ", ""),
    ),
]

OUT_OF_REACH = {"explore.in_engine": "needs an engine; see tests/sources/test_explored_columns.py"}
