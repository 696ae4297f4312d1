"""Advice on tags and spans."""

import json

from tests.advice import add, adding, drop, swap


def lines(*pairs):
    return "".join(json.dumps({"truth": t, "predicted": p}) + "\n" for t, p in pairs * 3)


FILES = {
    "ner.jsonl": lines((["B-a", "O"], ["B-a", "O"]), (["B-a", "I-a"], ["B-a", "O"])),
    "ner_iobes.jsonl": lines((["S-a", "O"], ["S-a", "O"])),
    "ner_odd.jsonl": lines((["B-a", "O"], ["a", "O"])),
    "ner_gap.jsonl": lines((["B-a", "O"], ["B-a", "O"]), (["B-a"], None)),
    "ner_outside.jsonl": lines((["O"], ["O"])),
    "ner_spans.jsonl": lines(([[0, 2, "a"]], [[0, 2, "a"]])),
}
STRICT = "--scheme iob2"

ERRORS = [
    ("entities.errors.tag", "evaluate ner_odd.jsonl", add("--multilabel ,")),
    (
        "entities.errors.other_scheme",
        f"evaluate ner_iobes.jsonl {STRICT}",
        swap("iob2", "iobes"),
        drop(STRICT),
    ),
    ("entities.errors.none_whole", "evaluate ner.jsonl --scheme iobes", swap("iobes", "iob2")),
    ("entities.errors.option", "evaluate ner.jsonl --positive a", drop("--positive a")),
    ("entities.errors.missing", "evaluate ner_gap.jsonl", add("--missing drop")),
    ("entities.errors.scheme_needs_tags", f"evaluate ner_spans.jsonl {STRICT}", drop(STRICT)),
    ("errors.cannot_add.scheme", adding(f"ner.jsonl {STRICT}", "ner_spans.jsonl"), drop(STRICT)),
    (
        "errors.cannot_add.entities",
        adding("ner.jsonl", "ner_outside.jsonl"),
        swap(".jsonl", f".jsonl {STRICT}"),
    ),
    (
        "entities.errors.other_side",
        f"tally ner.jsonl {STRICT} -o 1.tally && monitor 1.tally --reference ner_spans.jsonl",
        drop(STRICT),
    ),
]
