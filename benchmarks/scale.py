"""Big files in bounded memory. The data is synthetic."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks import samples
from benchmarks.harness import Figure, check_agreement

_REPEATS = 3
_ACIERTO = "from acierto._cli import main; main()"
_BARE_GROUP_BY = """
import duckdb, json, sys
duckdb.execute("SET enable_progress_bar = false")
path = sys.argv[1].replace("'", "''")
cells = duckdb.sql(f"SELECT y, pred, count(*) FROM '{path}' GROUP BY ALL").fetchall()
print(json.dumps(sum(n for y, pred, n in cells if y == pred) / sum(n for _, _, n in cells)))
"""
_PANDAS = """
import json, pandas, sys
from sklearn.metrics import classification_report
frame = pandas.read_csv(sys.argv[1])
print(json.dumps(classification_report(frame.y, frame.pred, output_dict=True)["accuracy"]))
"""
# A child's peak memory starts from its parent's, so a small process stands between the two.
_MEASURE = """
import json, resource, subprocess, sys, time
start = time.perf_counter()
output = subprocess.run(sys.argv[1:], stdout=subprocess.PIPE, check=True).stdout
seconds = time.perf_counter() - start
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print(json.dumps([seconds, peak * (1 if sys.platform == "darwin" else 1024), json.loads(output)]))
"""


@dataclass(frozen=True)
class Run:
    seconds: float
    megabytes: float
    answer: Any


def figures(rows: int = 20_000_000) -> Iterator[Figure]:
    """Whole processes, from their start to their answer."""
    with tempfile.TemporaryDirectory(prefix="acierto-bench-") as folder:
        for kind in ("CSV", "Parquet"):
            yield from _label_figures(Path(folder), kind, rows)
        yield from _score_figures(Path(folder), rows)
        yield from _plan_figures(Path(folder), rows // 2)


def _label_figures(folder: Path, kind: str, rows: int) -> Iterator[Figure]:
    tenth = rows // 10
    big_file = samples.file(folder / f"big.{kind.lower()}", rows, "y, pred")
    small_file = samples.file(folder / f"small.{kind.lower()}", tenth, "y, pred")
    big, small = evaluate_file(big_file), evaluate_file(small_file)
    bare = _run(_BARE_GROUP_BY, big_file)
    check_agreement(_metric(big, "accuracy"), bare.answer)
    work = f"Labels in a {kind} file of {rows:,} rows"
    yield Figure(work, "seconds", big.seconds)
    yield Figure(work, "peak MB", big.megabytes, at_most=400)
    yield Figure(
        work, f"times the peak for {tenth:,} rows", big.megabytes / small.megabytes, at_most=1.7
    )
    if kind != "CSV":
        return
    yield Figure(
        work, "times the time of a bare DuckDB GROUP BY", big.seconds / bare.seconds, at_most=1.1
    )
    pandas = _run(_PANDAS, small_file, repeats=1)
    check_agreement(_metric(small, "accuracy"), pandas.answer)
    work = f"Labels in a CSV file of {tenth:,} rows"
    yield Figure(work, "seconds", small.seconds)
    yield Figure(work, "peak MB", small.megabytes)
    yield Figure(work, "seconds for pandas and classification_report", pandas.seconds)
    yield Figure(work, "peak MB for pandas and classification_report", pandas.megabytes)
    with_total = Path(shutil.copyfile(small_file, folder / "with_total.csv"))
    with with_total.open("a", encoding="utf-8") as file:
        file.write(f"Total,{tenth}\n")
    totalled = evaluate_file(with_total)
    check_agreement(_metric(totalled, "accuracy"), pandas.answer)
    yield Figure(
        work, "times as long with a total row", totalled.seconds / small.seconds, at_most=2
    )


def _score_figures(folder: Path, rows: int) -> Iterator[Figure]:
    path = samples.file(folder / "scores.parquet", rows, "(y = 'cat')::INTEGER y, p")
    exact = evaluate_file(path, "--score", "p", repeats=1)
    binned = evaluate_file(path, "--score", "p", "--max-bins", "100000", repeats=1)
    check_agreement(_metric(binned, "log_loss"), _metric(exact, "log_loss"))
    check_agreement(_metric(binned, "roc_auc"), _metric(exact, "roc_auc"), within=1e-4)
    for how, run in (("exact", exact), ("in 100,000 bins", binned)):
        work = f"Scores in a Parquet file of {rows:,} rows, {how}"
        yield Figure(work, "seconds", run.seconds)
        yield Figure(work, "peak MB", run.megabytes)


def _plan_figures(folder: Path, rows: int) -> Iterator[Figure]:
    path = samples.file(folder / "unlabelled.parquet", rows, "row_number() OVER () AS id, p")
    flags = ("--budget", "300", "--selected", folder / "sheet.csv", "--format", "json")
    run = _run(_ACIERTO, "plan", path, *flags, repeats=1)
    check_agreement(sum(stratum["rows"] for stratum in run.answer["strata"]), rows)
    work = f"300 rows to label, from a Parquet file of {rows:,}"
    yield Figure(work, "seconds", run.seconds)
    yield Figure(work, "peak MB", run.megabytes, at_most=500)


def evaluate_file(path: Path, *flags: str, repeats: int = _REPEATS) -> Run:
    return _run(_ACIERTO, "evaluate", path, "--format", "json", *flags, repeats=repeats)


def _run(program: str, *arguments: str | Path, repeats: int = _REPEATS) -> Run:
    """The best time and the worst peak."""
    command = [sys.executable, "-c", _MEASURE, sys.executable, "-c", program, *arguments]
    # An installed package has its bytecode, so a checkout must not be timed compiling it.
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}
    runs = [json.loads(subprocess.check_output(command, env=environment)) for _ in range(repeats)]
    seconds, peaks, answers = zip(*runs, strict=True)
    return Run(min(seconds), max(peaks) / 1e6, answers[0])


def _metric(run: Run, name: str) -> float:
    return float(run.answer["metrics"][name]["value"])
