"""Advice on a calibration fit of binned scores."""

from tests.advice import drop, rows

FILES = {
    "fine_scores.csv": rows(
        "truth,score", " ".join(f"{int(n % 5 < n // 100 + 1)},{n / 400}" for n in range(1, 400))
    )
}

ERRORS = [
    (
        "studies.errors.binned_fit",
        "evaluate fine_scores.csv --metric calibration_slope --max-bins 100",
        drop("--max-bins 100"),
    )
]
