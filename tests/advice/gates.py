"""Gates on a difference between models."""

from tests.advice import add, drop, rows, swap

FILES = {"releases.csv": rows("truth,old,new", "1,1,1 1,1,0 1,0,1 0,0,0 0,1,0 0,0,0", 20)}
BOTH = "compare releases.csv --predicted old --predicted new"

ERRORS = [
    (
        "compare.errors.gate_undirected",
        f"{BOTH} --fail-if-worse flag_rate",
        swap("flag_rate", "recall"),
    ),
    (
        "compare.errors.margin_alone",
        f"{BOTH} --margin 0.3",
        add("--fail-if-worse recall"),
        drop("--margin 0.3"),
    ),
    (
        "compare.errors.margin_of_two_units",
        f"{BOTH} --gain 1 --cost 1 --fail-if-worse profit --fail-if-worse f1 --margin 0.3",
        drop("--fail-if-worse profit"),
        drop("--fail-if-worse f1"),
        add("--margin profit=5"),
    ),
    (
        "compare.errors.margin_of_no_gate",
        f"{BOTH} --fail-if-worse f1 --margin recall=0.3",
        add("--fail-if-worse recall"),
        drop("--margin recall=0.3"),
    ),
    (
        "compare.errors.margin_twice",
        f"{BOTH} --fail-if-worse f1 --fail-if-worse recall --margin 0.3 --margin 0.2",
        swap("0.2", "recall=0.4"),
    ),
    (
        "compare.errors.margin_too_large",
        f"{BOTH} --fail-if-worse precision --margin 2",
        swap("--margin 2", "--margin 0.02"),
    ),
]
OUT_OF_REACH = {"compare.gate.undecided": "a passed gate's sentence, neither error nor finding"}
