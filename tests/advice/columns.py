"""Advice on columns that are spelt or laid out as other tools write them."""

from tests.advice import add, rows, swap

FILES = {
    "worded.csv": rows(
        "truth,label,score", "0,NEG,.9 1,POS,.8 0,NEG,.85 1,POS,.95 1,NEG,.6 0,POS,.7", 10
    ),
    "reworded.csv": rows("truth,label,score", "0,0,.9 1,1,.8 0,0,.85 1,1,.95 1,0,.6 0,1,.7", 10),
}

ERRORS = [
    (
        "columns.confidence_in_other_spelling",
        "evaluate worded.csv --truth truth",
        swap("worded.csv", "reworded.csv --predicted label"),
        add("--score 1=score"),
    ),
]
