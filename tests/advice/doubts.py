"""Advice on readings that would give plausible wrong figures."""

from tests.advice import add, rows, swap

FILES = {
    "doubt_pets.csv": rows("truth,score", "dog,.9 dog,.8 dog,.4 cat,.2", 10),
    "doubt_marks.csv": rows("truth,pred", "a,a b,b ?,a", 10),
    "doubt_padding.csv": rows("truth,pred", "0,0 1,1 -100,0", 10),
    "doubt_levels.csv": rows("truth,pred", "low,low mid,high high,high", 10),
}

ERRORS = [
    ("meaning.positive_ranks_last", "evaluate doubt_pets.csv", add("--positive dog")),
    (
        "meaning.threshold_scale",
        "evaluate doubt_pets.csv --positive dog --threshold 30",
        swap("30", "0.3"),
    ),
    (
        "meaning.placeholder",
        "evaluate doubt_padding.csv",
        add("--missing-value=-100 --missing drop"),
        add("--labels=-100,0,1"),
    ),
    (
        "meaning.order_needed",
        "evaluate doubt_levels.csv --metric kappa_linear",
        add("--labels low,mid,high"),
    ),
]
