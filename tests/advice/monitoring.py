"""Advice on setting new rows against a reference."""

from tests.advice import add, drop, instead, rows, swap

FILES = {
    "then.csv": rows(
        "who,day,truth,pred", "a,2026-01-01,0,0 b,2026-01-02,1,1 c,2026-02-01,1,0", 12
    ),
    "then_words.csv": rows("truth,pred", "ham,ham spam,spam spam,ham", 12),
    "then_feature.csv": rows("owner,pred", "0,0 1,1 1,0", 12),
    "then_cut.csv": rows("truth,pred,score", "0,0,.2 1,1,.9 0,0,.6 1,0,.65", 12),
    "then_uncut.csv": rows("truth,score", "0,.2 1,.9 0,.6 1,.65", 12),
    "then_two.csv": rows("truth,pred_a,pred_b,score", "0,0,0,.2 1,1,1,.9 1,0,1,.6", 12),
    "then_outage.csv": rows("week,truth,pred", "1,0,0 1,1,1 2,1,timeout", 12),
    "then_margins.csv": rows("truth,score", "0,-2 1,3 1,-1.5", 12),
    "then_short.csv": rows("day,truth,pred", "26-01-13,0,0 26-01-14,1,1", 12),
    "then_yearless.csv": rows("day,truth,pred", "28-Mar,0,0 03-Apr,1,1", 12),
    "then_days.csv": rows(
        "day,truth,pred",
        " ".join(f"{2000 + n // 28}-01-{1 + n % 28:02},{n % 2},{n % 2}" for n in range(450)),
    ),
}
FILES["then_again.csv"] = FILES["then.csv"]
BOTH = "monitor then_again.csv --reference then.csv"
SHORT = "monitor then_short.csv --reference then.csv --period day"

ERRORS = [
    (
        "monitor.errors.several_outputs",
        "monitor then_two.csv --reference then_uncut.csv",
        add("--score score"),
    ),
    (
        "monitor.errors.other_cut",
        "monitor then_uncut.csv --reference then_cut.csv",
        add("--threshold 0.7"),
    ),
    (
        "monitor.errors.possible_truth",
        "monitor then_feature.csv --reference then.csv",
        add("--truth truth"),
    ),
    ("monitor.errors.no_reference", "monitor then_again.csv", add("--reference then.csv")),
    (
        "monitor.errors.other_labels",
        "monitor then_words.csv --reference then.csv",
        add("--rename ham=0 --rename spam=1"),
    ),
    (
        "monitor.errors.nothing_shared",
        "monitor then_margins.csv --reference then.csv",
        add("--threshold 0"),
    ),
    (
        "monitor.errors.no_direction",
        f"{BOTH} --fail-if-worse flag_rate",
        instead(f"{BOTH} --fail-if-worse recall"),
    ),
    ("monitor.errors.every_needs_period", f"{BOTH} --every month", add("--period day")),
    (
        "monitor.errors.many_periods",
        "monitor then_days.csv --reference then.csv --period day",
        add("--every month"),
    ),
    ("monitor.errors.ambiguous_dates", SHORT, add("--date-format %y-%m-%d")),
    ("monitor.errors.format_needs_period", f"{BOTH} --date-format %Y-%m-%d", add("--period day")),
    ("monitor.errors.bad_date_format", f"{SHORT} --date-format yymmdd", swap("yymmdd", "%y-%m-%d")),
    ("monitor.errors.other_date_format", f"{SHORT} --date-format %y-%d-%m", swap("d-%m", "m-%d")),
    (
        "monitor.errors.no_year",
        SHORT.replace("short", "yearless") + " --date-format %d-%b --every month",
        drop("--every month"),
    ),
    ("monitor.errors.not_dates", f"{BOTH} --period truth --every day", drop("--every day")),
    (
        "monitor.errors.one_side_clustered",
        "tally then.csv -o then.tally && monitor then.csv --reference then.tally --cluster who",
        drop("--cluster who"),
        lambda command: command.replace("-o ", "--cluster who -o "),
    ),
]


FINDINGS = [
    (
        "findings.invalid_predictions.periods",
        "monitor then_outage.csv --reference then.csv --period week --invalid drop",
        swap("drop", "wrong"),
    ),
]
