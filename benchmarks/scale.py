"""Big files in bounded memory, and Spark beside its own evaluator. The data is synthetic."""

import json
import math
import os
import subprocess
import sys
import tempfile
import timeit
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import duckdb
from benchmarks.harness import Figure

import acierto

_REPEATS = 3
_ANIMALS = "['cat', 'dog', 'bird']"
_NUMBERS = "[0e0, 1e0, 2e0]"  # MLlib takes its labels as doubles
_ACIERTO = "from acierto._cli import main; main()"
_BARE_GROUP_BY = """
import duckdb, json, sys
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
_MLLIB_NAMES = {
    "accuracy": "accuracy",
    "precision_weighted": "weightedPrecision",
    "recall_weighted": "weightedRecall",
    "f1_weighted": "f1",
}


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


def spark_figures(rows: int = 20_000_000) -> Iterator[Figure]:
    """Four metrics from one Parquet file, on two executor processes that are already running."""
    from pyspark.ml.evaluation import MulticlassClassificationEvaluator
    from pyspark.sql import SparkSession

    os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
    os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    settings = {"spark.ui.enabled": "false", "spark.ui.showConsoleProgress": "false"}
    builder = SparkSession.builder.master("local-cluster[2,1,1024]").config(map=settings)
    with (
        tempfile.TemporaryDirectory(prefix="acierto-bench-") as folder,
        builder.getOrCreate() as spark,
    ):
        path = _synthetic(Path(folder, "labels.parquet"), rows, "y, pred", _NUMBERS)
        frame = spark.read.parquet(str(path))

        def with_acierto() -> list[float]:
            result = acierto.evaluate("y", "pred", data=frame)
            return [result[name].value for name in _MLLIB_NAMES]

        def with_mllib() -> list[float]:
            evaluator = MulticlassClassificationEvaluator(labelCol="y", predictionCol="pred")
            return [evaluator.setMetricName(name).evaluate(frame) for name in _MLLIB_NAMES.values()]

        (ours, found), (theirs, expected) = _timed(with_acierto), _timed(with_mllib)
    for one, other in zip(found, expected, strict=True):
        _check_agreement(one, other)
    work = f"Spark, four metrics on {rows:,} rows"
    yield Figure(work, "seconds", ours)
    yield Figure(work, "seconds for MLlib's evaluator", theirs)
    yield Figure(work, "times as fast as MLlib's evaluator", theirs / ours, at_least=3)


def _label_figures(folder: Path, kind: str, rows: int) -> Iterator[Figure]:
    tenth = rows // 10
    big_file = _synthetic(folder / f"big.{kind.lower()}", rows, "y, pred")
    small_file = _synthetic(folder / f"small.{kind.lower()}", tenth, "y, pred")
    big, small = _evaluate(big_file), _evaluate(small_file)
    bare = _run(_BARE_GROUP_BY, big_file)
    _check_agreement(_metric(big, "accuracy"), bare.answer)
    work = f"Labels in a {kind} file of {rows:,} rows"
    yield Figure(work, "seconds", big.seconds)
    yield Figure(work, "peak MB", big.megabytes, at_most=400)
    yield Figure(
        work, f"times the peak for {tenth:,} rows", big.megabytes / small.megabytes, at_most=1.7
    )
    if kind != "CSV":
        return
    yield Figure(
        work, "times the time of a bare DuckDB GROUP BY", big.seconds / bare.seconds, at_most=1.5
    )
    pandas = _run(_PANDAS, small_file, repeats=1)
    _check_agreement(_metric(small, "accuracy"), pandas.answer)
    work = f"Labels in a CSV file of {tenth:,} rows"
    yield Figure(work, "seconds", small.seconds)
    yield Figure(work, "peak MB", small.megabytes)
    yield Figure(work, "seconds for pandas and classification_report", pandas.seconds)
    yield Figure(work, "peak MB for pandas and classification_report", pandas.megabytes)


def _score_figures(folder: Path, rows: int) -> Iterator[Figure]:
    path = _synthetic(folder / "scores.parquet", rows, "(y = 'cat')::INTEGER y, p")
    exact = _evaluate(path, "--score", "p", repeats=1)
    binned = _evaluate(path, "--score", "p", "--max-bins", "100000", repeats=1)
    _check_agreement(_metric(binned, "log_loss"), _metric(exact, "log_loss"))
    _check_agreement(_metric(binned, "roc_auc"), _metric(exact, "roc_auc"), within=1e-4)
    for how, run in (("exact", exact), ("in 100,000 bins", binned)):
        work = f"Scores in a Parquet file of {rows:,} rows, {how}"
        yield Figure(work, "seconds", run.seconds)
        yield Figure(work, "peak MB", run.megabytes)


def _synthetic(path: Path, rows: int, columns: str, names: str = _ANIMALS) -> Path:
    """Three classes, about 87% of them predicted right, and a score for the first."""
    query = f"""
        WITH drawn AS (
            SELECT (hash(i) % 3)::INTEGER AS truth, (hash(i, 'guess') % 15)::INTEGER AS guess,
                   hash(i, 'score') / 2 ** 64 AS uniform
            FROM range({rows}) AS numbers(i)
        ), named AS (
            SELECT {names}[1 + truth] AS y, {names}[1 + if(guess < 3, guess, truth)] AS pred,
                   if(truth = 0, sqrt(uniform), 1 - sqrt(uniform)) AS p
            FROM drawn
        )
        SELECT {columns} FROM named
    """
    with duckdb.connect() as connection:
        connection.execute("SET enable_progress_bar = false")
        relation = connection.sql(query)
        (relation.write_csv if path.suffix == ".csv" else relation.write_parquet)(str(path))
    return path


def _evaluate(path: Path, *flags: str, repeats: int = _REPEATS) -> Run:
    return _run(_ACIERTO, "evaluate", path, "--format", "json", *flags, repeats=repeats)


def _run(program: str, *arguments: str | Path, repeats: int = _REPEATS) -> Run:
    """The best time and the worst peak."""
    command = [sys.executable, "-c", _MEASURE, sys.executable, "-c", program, *arguments]
    runs = [json.loads(subprocess.check_output(command)) for _ in range(repeats)]
    seconds, peaks, answers = zip(*runs, strict=True)
    return Run(min(seconds), max(peaks) / 1e6, answers[0])


def _timed(work: Callable[[], list[float]]) -> tuple[float, list[float]]:
    """The best time, after a first run that warms the JVM."""
    answer = work()
    return min(timeit.repeat(work, number=1, repeat=_REPEATS)), answer


def _metric(run: Run, name: str) -> float:
    return float(run.answer["metrics"][name]["value"])


def _check_agreement(found: float, expected: float, within: float = 1e-9) -> None:
    if not math.isclose(found, expected, abs_tol=within):
        raise AssertionError(f"The answers differ: {found} and {expected}.")
