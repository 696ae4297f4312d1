"""Advice on choosing rows to label, and on sizing a study."""

from tests.advice import add, drop, rows, swap

FILES = {
    "plan_rows.csv": rows("pred,other,grader,score", "1,1,yes,.9 0,1,no,.2 0,0,no,.1", 10),
    "plan_margins.csv": rows("score", ".9 .2 .1", 10),
    "plan_cats.csv": rows("pred", "cat", 30),
    "plan_texts.csv": rows("pred,kind", " ".join(f"text{n},{n % 2}" for n in range(1100))),
    "plan_pilot.csv": rows("truth,pred,w", "1,1,1 1,1,2 0,0,1 0,0,3 0,1,1 1,0,1", 20),
}
_TO = "--budget 12 --selected plan_sheet.csv"
_SHEET, _STUDY = f"plan plan_rows.csv {_TO}", "plan plan_pilot.csv"
_RULE, _WITHIN = "--require recall.low>=0.5", "--metric recall --within 0.05"

ERRORS = [
    ("plan.errors.no_goal", _STUDY, add(_TO), add(_RULE), add(_WITHIN)),
    ("plan.errors.budget_needs_selected", f"{_STUDY} --budget 12", swap("--budget 12", _TO)),
    ("plan.errors.within_needs_metric", f"{_STUDY} --metric f1", add("--within 0.05"), add(_TO)),
    (
        "plan.errors.power_needs_rule",
        f"{_STUDY} {_WITHIN} --power 0.9",
        drop("--power 0.9"),
        add(_RULE),
    ),
    ("plan.errors.low_power", f"{_STUDY} {_RULE} --power 0.3", swap("0.3", "0.8")),
    ("plan.errors.only_for_sheet", f"{_STUDY} {_RULE} --judge w", drop("--judge w")),
    ("plan.errors.only_for_study", f"{_SHEET} --prevalence 0.1", drop("--prevalence 0.1")),
    ("plan.errors.small_budget", _SHEET.replace("12", "3"), swap("3", "12")),
    ("plan.errors.one_metric", f"{_SHEET} --metric f1 --metric mcc", drop("--metric mcc")),
    ("plan.errors.not_of_labels", f"{_SHEET} --metric roc_auc", drop("--metric roc_auc")),
    (
        "plan.errors.prevalence_of_design",
        f"{_STUDY} --weight w --metric f1 --within 0.05 --prevalence 0.1",
        drop("--prevalence 0.1"),
    ),
    (
        "plan.errors.models_of_two_kinds",
        f"{_SHEET} --predicted pred --predicted other --score score",
        drop("--score score"),
        drop("--predicted pred --predicted other"),
    ),
    ("plan.errors.many_classes", f"plan plan_texts.csv {_TO}", add("--predicted kind")),
    ("plan.errors.which_classes", f"plan plan_cats.csv {_TO}", add("--labels cat,dog")),
    (
        "plan.errors.which_positive",
        f"plan plan_margins.csv {_TO} --labels ham,spam",
        add("--positive spam"),
    ),
    (
        "plan.errors.judge_classes",
        f"{_SHEET} --judge grader",
        add("--rename yes=1 --rename no=0"),
    ),
]
