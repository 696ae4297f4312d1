"""Advice on rows of which only some are labelled."""

from tests.advice import add, adding, drop, rows, swap

_BODY = "1,1,1,yes 1,1,1,yes 0,1,0,no ,1,1,yes 0,0,0,no 1,0,1,yes" + " ,0,0,no" * 9
FILES = {
    "few.csv": rows("truth,pred,grader,words", _BODY, 20),
    "few_scores.csv": rows("truth,score", "1,.9 0,.7 0,.2 1,.3 ,.1 ,.8", 10),
    "few_sets.csv": rows("truth,pred", "a;b,a b,b a,a;b", 5),
    "few_sheet.csv": rows(
        "truth,pred,site,acierto_stratum,acierto_weight",
        "1,1,a,1,2 0,1,b,1,2 0,0,a,2,9 ,0,b,2,9",
        5,
    ),
}
_FEW, _ESTIMATE = "evaluate few.csv --truth truth --predicted pred", "--missing estimate"

FINDINGS = [
    ("findings.outcomes_selected.uneven", f"{_FEW} --missing drop", swap("drop", "estimate")),
]
ERRORS = [
    ("errors.missing_truth", _FEW, add(_ESTIMATE)),
    ("few_labels.other_missing", f"{_FEW} --judge grader --missing drop", drop("--missing drop")),
    (
        "few_labels.multilabel",
        f"evaluate few_sets.csv --multilabel ; {_ESTIMATE}",
        swap("estimate", "drop"),
    ),
    (
        "few_labels.binned",
        f"evaluate few_scores.csv {_ESTIMATE} --max-bins 8",
        drop("--max-bins 8"),
    ),
    ("few_labels.prevalence", f"{_FEW} {_ESTIMATE} --prevalence 0.1", drop("--prevalence 0.1")),
    ("few_labels.explore", f"{_FEW} {_ESTIMATE} --explore", swap("--explore", "--by words")),
    ("few_labels.judge_is_judged", f"{_FEW} --judge pred", swap("--judge pred", _ESTIMATE)),
    ("few_labels.judge_classes", f"{_FEW} --judge words", add("--rename yes=1 --rename no=0")),
    (
        "few_labels.judge_nowhere",
        "monitor few.csv --reference few_sheet.csv --truth truth --predicted pred --judge grade",
        swap("--judge grade", "--judge grader"),
    ),
    (
        "few_labels.cannot_add",
        adding("few.csv --judge grader", f"./few.csv {_ESTIMATE} --predicted pred"),
        swap(_ESTIMATE, "--judge words --rename yes=1 --rename no=0"),
    ),
    ("few_labels.sheet.own_design", "evaluate few_sheet.csv --strata site", drop("--strata site")),
    (
        "few_labels.sheet.own_design",
        "evaluate few_sheet.csv --missing drop",
        drop("--missing drop"),
    ),
]
