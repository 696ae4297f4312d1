"""Advice on clusters, amounts for each row, stray answers and labels under other names."""

from functools import partial

import acierto
from tests.advice import add, adding, drop, instead, rows, swap, using

FILES = {
    "visits.csv": rows("truth,pred,score,person,worth", "0,0,.2,a,5 1,1,.8,b,9 1,0,.4,c,7", 10),
    "strays.csv": rows("truth,pred", "a,a b,b c,c a,b c,x", 10),
    "maybe.csv": rows("truth,pred", "a,a b,b a,b b,x", 10),
    "one_truth.csv": rows("truth,pred", "a,a a,x", 10),
    "unanswered.csv": rows("truth,pred", "a,a b,b b,", 10),
    "all_strays.csv": rows("truth,pred", "a,x b,y", 10),
    "tagged.csv": rows("truth,pred", "a|b,a b,b", 10),
}

ERRORS = [
    (
        "reading.prices_need_exact_scores",
        "decide visits.csv --gain worth --cost 1 --max-bins 8",
        swap("worth", "7"),
        drop("--max-bins 8"),
    ),
    (
        "reading.cannot_add_clusters",
        adding("visits.csv --cluster person", "visits.csv --no-cluster"),
        instead(adding("visits.csv --cluster person", "visits.csv --cluster person")),
    ),
    (
        "errors.cannot_add.invalid",
        adding("strays.csv --invalid wrong", "strays.csv --invalid drop"),
        swap("drop", "wrong"),
        instead(adding("strays.csv", "strays.csv") + " --invalid wrong"),
    ),
    (
        "errors.cannot_add.missing",
        adding("unanswered.csv --missing wrong", "unanswered.csv --missing drop"),
        swap("drop", "wrong"),
    ),
    (
        "reading.invalid_needs_predictions",
        "evaluate visits.csv --score score --invalid wrong",
        drop("--invalid wrong"),
        add("--predicted pred"),
    ),
    (
        "reading.all_invalid",
        "evaluate all_strays.csv --labels a,b --invalid drop",
        swap("a,b", "a,b,x,y --metric accuracy"),
        add("--rename x=a --rename y=b"),
    ),
    (
        "reading.not_for_sets",
        "evaluate tagged.csv --multilabel | --invalid wrong",
        drop("--invalid wrong"),
    ),
    (
        "reading.rename_moves_scores",
        partial(acierto.evaluate, [0, 1], score=[[0.9, 0.1], [0.2, 0.8]], rename={0: "z"}),
        using(labels=["z", 1]),
    ),
]

FINDINGS = [
    (
        "findings.never_true.wrong",
        "evaluate strays.csv",
        add("--rename x=c"),
        add("--labels a,b,c,x"),
    ),
    (
        "findings.never_true.other_class",
        "evaluate maybe.csv",
        add("--rename x=b"),
        add("--labels a,b,x"),
    ),
    ("findings.never_true.classes", "evaluate one_truth.csv", add("--invalid wrong")),
    (
        "findings.class_never_predicted.placeholder",
        "evaluate doubt_marks.csv",
        add("--missing-value=? --missing drop"),
    ),
]
