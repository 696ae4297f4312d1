"""Advice on files that are paired row by row."""

from tests.advice import add, drop, rows, swap

FILES = {
    "in_cells.csv": rows("truth,prob", '0,"[0.8,0.2]" 1,"[0.3,0.7]"'),
    "turn_a.csv": rows("truth,pred,case", "0,0,a 1,1,b 1,0,c"),
    "turn_b.csv": rows("truth,pred,case", "1,1,b 0,0,a 1,1,c"),
    "cut_high.csv": rows("truth,pred,score", "0,0,.2 1,0,.6 1,1,.9", 10),
    "cut_low.csv": rows("truth,pred,score", "0,0,.2 1,1,.6 1,1,.9", 10),
    "one_hot.csv": rows("true_a,true_b,prob_a,prob_b", "1,0,.8,.2 0,1,.3,.7 0,1,.6,.4"),
    "with_owner.csv": rows("owner,score", "0,.1 1,.3 0,.4 1,.9", 5),
    "with_owner_too.csv": rows("owner,score", "0,.2 1,.3 0,.4 1,.8", 5),
    "four_truths.csv": rows("truth", "0 0 1 1", 5),
    "all_cases.csv": rows("id,pred", "1,0 2,1 3,1 4,0"),
    "some_cases.csv": rows("id,truth", "1,0 2,1"),
}

ERRORS = [
    (
        "columns.prediction_or_feature",
        "compare with_owner.csv with_owner_too.csv --truth-file four_truths.csv",
        add("--predicted owner"),
        add("--score score"),
    ),
    ("reading.rename_of_columns", "evaluate one_hot.csv --rename a=b", drop("--rename a=b")),
    (
        "compare.errors.gate_on_other_cut",
        "compare cut_high.csv cut_low.csv --score score --fail-if-worse recall",
        swap("--score score", "--predicted pred"),
        add("--threshold 0.5"),
    ),
    ("files.vector_in_bins", "evaluate in_cells.csv --max-bins 99", drop("--max-bins 99")),
    ("files.truths_differ_by_position", "compare turn_a.csv turn_b.csv", add("--id case")),
    (
        "files.unlabelled_ids",
        "evaluate all_cases.csv --truth-file some_cases.csv --id id",
        add("--missing drop"),
    ),
]
