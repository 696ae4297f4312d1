"""Advice on columns that are spelt or laid out as other tools write them."""

from functools import partial

import acierto
from tests.advice import add, rows, swap, using

FILES = {
    "wide.csv": rows("a_x,a_z,b_x,b_z", "0,1,0,1 1,1,1,0 1,0,1,0"),
    "wide_features.csv": rows("true_x,true_z,pred_x,pred_z,label,y", "0,1,0,1,0,0 1,1,1,0,1,0"),
    "copied.csv": rows("truth,copy", "a,a b,b", 10),
    "risk.csv": rows("truth,pred,risk", "0,0,.2 1,1,.8 1,0,.4 0,1,.6", 10),
    "worded.csv": rows(
        "truth,label,score", "0,NEG,.9 1,POS,.8 0,NEG,.85 1,POS,.95 1,NEG,.6 0,POS,.7", 10
    ),
}

FINDINGS = [("findings.columns_unused.scores", "evaluate risk.csv", add("--score risk"))]

ERRORS = [
    (
        "errors.text_against_numbers",
        partial(acierto.evaluate, [0, 1], ["0", "1"]),
        using(rename={"0": 0, "1": 1}),
    ),
    ("errors.option.rename", "evaluate disjoint.csv --rename c", swap("rename c", "rename c=a")),
    (
        "errors.option.renamed_twice",
        "evaluate disjoint.csv --rename c=a --rename c=b",
        swap("c=b", "d=b"),
    ),
    ("errors.no_shared_label", "evaluate disjoint.csv", add("--rename c=a --rename d=b")),
    ("columns.several_truth", "evaluate wide_features.csv", add("--truth 'true_*'")),
    ("columns.copy_of_truth", "evaluate copied.csv", add("--predicted copy")),
    ("columns.too_few_labels", "evaluate wide.csv --truth 'a_*'", add("--predicted 'b_*'")),
    (
        "columns.confidence_in_other_spelling",
        "evaluate worded.csv --truth truth",
        add("--rename NEG=0 --rename POS=1"),
        add("--score 1=score"),
    ),
]
