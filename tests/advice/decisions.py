"""Advice on amounts for each row, and on accepting the surest answers."""

from tests.advice import add, drop, rows, swap

ACCEPT = "--accept accuracy>=0.6"
FILES = {
    "sure.csv": rows("truth,answer,sure", "0,0,90 1,1,95 0,0,80 1,1,85", 20),
    "worth.csv": rows("truth,score,worth", "0,.2,5 1,.7,9 0,.6,7 1,.9,3", 20),
    "fine.csv": rows("truth,score", " ".join(f"{n // 50},{n / 100}" for n in range(100))),
    "answers_only.csv": rows("truth,pred,x,z", "0,0,.9,3 1,1,.95,1 0,0,.8,4 1,1,.85,2", 20),
}
ERRORS = [
    (
        "accept.errors.with_other",
        f"decide worth.csv {ACCEPT} --budget 9",
        drop("--budget 9"),
        drop(ACCEPT),
    ),
    (
        "accept.errors.needs_confidence",
        f"tally answers_only.csv -o a.tally && decide a.tally {ACCEPT}",
        swap("-o a.tally", "--score x --predicted pred -o a.tally"),
    ),
    (
        "accept.errors.needs_probability",
        f"decide sure.csv --score sure {ACCEPT}",
        add("--predicted answer --score-is-confidence"),
    ),
    ("accept.errors.binned", f"decide fine.csv {ACCEPT} --max-bins 4", drop("--max-bins 4")),
    ("accept.errors.not_a_share", "decide worth.csv --accept mcc>=0.2", swap("mcc", "accuracy")),
    (
        "decide.errors.one_price",
        "evaluate worth.csv --gain worth",
        swap("--gain worth", "--gain 6"),
        swap("evaluate", "decide"),
    ),
    (
        "decide.errors.prices_with_tally",
        "tally worth.csv -o w.tally && decide w.tally --gain worth",
        swap("--gain worth", "--gain 6"),
        swap("decide w.tally", "decide worth.csv"),
    ),
    (
        "decide.errors.no_direction",
        "decide worth.csv --maximize flag_rate",
        swap("flag_rate", "f1 --subject-to flag_rate<=0.5"),
    ),
]
FINDINGS = [
    (
        "decide.next.command",
        "decide worth.csv --gain 9 --cost 1",
        add("-o policy.json && apply policy.json worth.csv --selected listed.csv"),
    ),
    (
        "decide.prices.weight",
        "decide worth.csv --weight worth --gain 9 --cost 1",
        swap("--weight worth --gain 9", "--gain worth"),
    ),
]
