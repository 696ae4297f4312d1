"""Spark beside its own evaluator, which scans the rows again for each metric."""

import os
import sys
import tempfile
import timeit
from collections.abc import Callable, Iterator
from pathlib import Path

from pyspark.ml.evaluation import MulticlassClassificationEvaluator
from pyspark.sql import SparkSession

import acierto
from benchmarks import samples
from benchmarks.harness import Figure, check_agreement

_REPEATS = 3
_NUMBERS = "[0e0, 1e0, 2e0]"  # MLlib takes its labels as doubles
_MLLIB_NAMES = {
    "accuracy": "accuracy",
    "precision_weighted": "weightedPrecision",
    "recall_weighted": "weightedRecall",
    "f1_weighted": "f1",
}


def figures(rows: int = 20_000_000) -> Iterator[Figure]:
    """Four metrics from one Parquet file, on two executor processes that are already running."""
    os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
    os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    settings = {"spark.ui.enabled": "false", "spark.ui.showConsoleProgress": "false"}
    builder = SparkSession.builder.master("local-cluster[2,1,1024]").config(map=settings)
    with (
        tempfile.TemporaryDirectory(prefix="acierto-bench-") as folder,
        builder.getOrCreate() as spark,
    ):
        path = samples.file(Path(folder, "labels.parquet"), rows, "y, pred", _NUMBERS)
        frame = spark.read.parquet(str(path))

        def with_acierto() -> list[float]:
            result = acierto.evaluate("y", "pred", data=frame)
            return [result[name].value for name in _MLLIB_NAMES]

        def with_mllib() -> list[float]:
            evaluator = MulticlassClassificationEvaluator(labelCol="y", predictionCol="pred")
            return [evaluator.setMetricName(name).evaluate(frame) for name in _MLLIB_NAMES.values()]

        (ours, found), (theirs, expected) = _timed(with_acierto), _timed(with_mllib)
    for one, other in zip(found, expected, strict=True):
        check_agreement(one, other)
    work = f"Spark, four metrics on {rows:,} rows"
    yield Figure(work, "seconds", ours)
    yield Figure(work, "seconds for MLlib's evaluator", theirs)
    yield Figure(work, "times as fast as MLlib's evaluator", theirs / ours, at_least=3)


def _timed(work: Callable[[], list[float]]) -> tuple[float, list[float]]:
    """The best time, after a first run that warms the JVM."""
    answer = work()
    return min(timeit.repeat(work, number=1, repeat=_REPEATS)), answer
