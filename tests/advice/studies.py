"""Advice on another prevalence, deciles, prices and net benefit."""

from tests.advice import add, adding, drop, rows, swap

_BODY = "1,1,.9 1,0,.4 0,0,.2 0,1,.6 0,0,.1"
FILES = {
    "study_visits.csv": rows(
        "patient_id,truth,pred", " ".join(f"{n},{n % 2},{int(n % 3 > 0)}" for n in range(40)), 3
    ),
    "study_users.csv": rows("user,truth,pred", "a,0,0 b,1,1 c,1,0", 3),
    "study_guests.csv": rows("user,truth,pred", "a,0,0 b,1,1 c,1,0 ,1,1", 3),
    "study.csv": rows("truth,pred,marker", _BODY, 10),
    "study_scores.csv": rows("truth,score", "1,.9 1,.4 0,.2 0,.6", 10),
    "study_three.csv": rows("truth,pred", "a,a b,b c,a c,c", 10),
    "study_healthy.csv": rows("truth,pred", "0,0 0,1", 10),
}
_LABELS = "evaluate study.csv --truth truth --predicted pred"

ERRORS = [
    ("cli.opposites", "evaluate study_visits.csv --cluster 1 --no-cluster", drop("--no-cluster")),
    (
        "reading.cannot_add_units",
        adding("study_visits.csv", "study_users.csv"),
        swap(" -o", " --cluster 1 -o"),
    ),
    (
        "studies.errors.prevalence_needs_two",
        "evaluate study_three.csv --prevalence 0.1",
        drop("--prevalence 0.1"),
    ),
    (
        "studies.errors.prevalence_needs_both",
        "evaluate study_healthy.csv --prevalence 0.1",
        drop("--prevalence 0.1"),
    ),
    (
        "studies.errors.needs_threshold",
        f"{_LABELS} --metric net_benefit",
        swap("--predicted pred", "--score marker --threshold 0.3"),
    ),
    ("studies.errors.needs_two", "evaluate study_three.csv --gain 5", drop("--gain 5")),
    (
        "studies.errors.positive_only",
        "evaluate study_scores.csv --metric net_benefit_macro",
        drop("_macro"),
    ),
    (
        "deciles.errors.needs_ranking",
        f"{_LABELS} --deciles",
        add("--score marker"),
        drop("--deciles"),
    ),
]

FINDINGS = [
    ("findings.rows_repeat.clustered", "evaluate study_visits.csv", add("--no-cluster")),
    ("findings.rows_repeat.some_unnamed", "evaluate study_guests.csv", add("--no-cluster")),
]

OUT_OF_REACH = {"deciles.errors.no_metrics": "only a result's table() takes a metric"}
