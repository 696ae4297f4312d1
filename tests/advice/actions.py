"""Advice on costs, on recalibration, and on thresholds for each label."""

from tests.advice import add, drop, instead, rows, swap

COSTS = "--costs two_costs.csv"
FILES = {
    "two_costs.csv": rows("truth,0,1", "0,0,1 1,5,0"),
    "too_sure.csv": rows("truth,score", "0,.01 1,.02 0,.03 1,.97 0,.98 1,.99", 30),
    "in_points.csv": rows("truth,score", "0,310 1,450 0,520 1,790", 10),
    "every_score.csv": rows("truth,score", " ".join(f"{n % 2},{n / 100}" for n in range(100))),
    "half_known.csv": rows("truth,score", "0,.2 1,.7 0,.6 1,.9 ,.3 ,.8", 20),
    "two_tags.csv": rows("true_a,true_b,prob_a,prob_b", "1,1,.9,.8 0,1,.2,.7 0,0,.3,.1", 10),
}
ERRORS = [
    ("costs.errors.one_label", f"evaluate two_tags.csv {COSTS}", drop(COSTS)),
    ("costs.errors.with_other", f"decide too_sure.csv {COSTS} --budget 9", drop("--budget 9")),
    (
        "costs.errors.needs_probabilities",
        f"decide in_points.csv {COSTS} --no-calibrate",
        drop("--no-calibrate"),
    ),
    ("costs.errors.binned", f"decide every_score.csv {COSTS} --max-bins 4", drop("--max-bins 4")),
    (
        "costs.errors.estimated",
        f"decide half_known.csv {COSTS} --missing estimate",
        swap("estimate", "drop"),
    ),
    (
        "decide.errors.nothing_to_calibrate",
        "decide too_sure.csv --no-calibrate",
        drop("--no-calibrate"),
    ),
    (
        "label_thresholds.errors.with_other",
        "decide two_tags.csv --budget 9",
        drop("--budget 9"),
        add("--truth true_a --score prob_a"),
    ),
]
FINDINGS = [
    (
        "findings.miscalibrated.remedy",
        "evaluate too_sure.csv",
        instead(
            "decide too_sure.csv --calibrate -o p.json "
            "&& apply p.json too_sure.csv --all --selected chances.csv"
        ),
    ),
    (
        "findings.scores_recalibrated.bent",
        "decide too_sure.csv --gain 9 --cost 1 --full",
        add("--no-calibrate"),
    ),
]
OUT_OF_REACH = {
    "costs.errors.not_a_table": "only a Python call gives something other than a file",
    "costs.errors.by_threshold": "only a result's table() raises it",
}
