"""The inputs that people pass, each against the fastest peer that does the same job on it."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any

import mmu
import numpy as np
import pandas as pd
import polars as pl
import polars_ds
import pyarrow as pa
import pycm
import rapidstats.metrics
import scors
import sklearn.metrics

import acierto
import acierto.sklearn
from benchmarks import samples
from benchmarks.harness import Figure, best_times, duration

Job = Callable[..., Any]

_AHEAD_FROM = 10_000
_SIZES = (10_000, 1_000_000)
_MORE_SIZES = (100, 10_000_000, 100_000_000)
_MOST_ROWS_FOR_SLOW_PEERS = 1_000_000
_SLOW = ("scikit-learn", "PyCM")


def figures() -> Iterator[Figure]:
    for rows in sorted(_SIZES + _MORE_SIZES):
        every_kind = rows in _SIZES
        for kind, columns, weight in _label_inputs(rows, every_kind):
            yield _race(
                f"Matrix, {kind}",
                partial(acierto.sklearn.confusion_matrix, sample_weight=weight),
                partial(acierto.evaluate, *columns, weight=weight),
                _matrix_peers(weight, is_binary="text" not in kind),
                columns,
            )
        for kind, columns, weight in _score_inputs(rows, every_kind):
            yield _race(
                f"ROC AUC, {kind}",
                partial(acierto.sklearn.roc_auc_score, sample_weight=weight),
                partial(acierto.evaluate, columns[0], score=columns[1], weight=weight),
                _area_peers(weight),
                columns,
            )


def _label_inputs(rows: int, every_kind: bool) -> Iterator[tuple[str, list[Any], Any]]:
    numbers = samples.labels(rows)
    yield "int64", list(numbers), None
    if not every_kind:
        return
    yield "int64 with weights", list(numbers), np.random.default_rng(1).random(rows)
    of_numbers = {
        "booleans": lambda column: column.astype(bool),
        "int32": lambda column: column.astype(np.int32),
        "lists": np.ndarray.tolist,
        "pandas": pd.Series,
        "Polars": pl.Series,
        "Arrow": pa.array,
    }
    of_words = {
        "lists of text": np.ndarray.tolist,
        "fixed-width text": lambda column: column.astype(str),
        "pandas text": partial(pd.Series, dtype="str"),
        "pandas categorical text": partial(pd.Series, dtype="category"),
        "Polars text": lambda column: pl.Series(column.tolist()),
        "Arrow text": pa.array,
    }
    for columns, kinds in ((numbers, of_numbers), (samples.words(rows), of_words)):
        for kind, convert in kinds.items():
            yield kind, [convert(column) for column in columns], None


def _score_inputs(rows: int, every_kind: bool) -> Iterator[tuple[str, list[Any], Any]]:
    truth, score = samples.scores(rows)
    yield "float64", [truth, score], None
    if every_kind:
        yield "float32", [truth.astype(bool), score.astype(np.float32)], None
        yield "with weights", [truth, score], np.random.default_rng(1).random(rows)
        yield "lists", [truth.tolist(), score.tolist()], None
        yield "Polars", [pl.Series(truth), pl.Series(score)], None


def _matrix_peers(weight: Any, *, is_binary: bool) -> dict[str, Job]:
    def with_rapidstats(truth: Any, predicted: Any) -> Any:
        found = rapidstats.metrics.confusion_matrix(truth, predicted, sample_weight=weight)
        return [[found.tn, found.fp], [found.fn, found.tp]]

    def with_polars_ds(truth: Any, predicted: Any) -> Any:
        frame = pl.DataFrame({"truth": truth, "predicted": predicted})
        found = frame.select(polars_ds.query_confusion_matrix("truth", "predicted")).item()
        return [[found["tn"], found["fp"]], [found["fn"], found["tp"]]]

    def with_pycm(truth: Any, predicted: Any) -> Any:
        columns = (c if isinstance(c, list) else np.asarray(c) for c in (truth, predicted))
        return pycm.ConfusionMatrix(*columns, sample_weight=weight, metrics_off=True).to_array()

    peers = {
        "scikit-learn": partial(sklearn.metrics.confusion_matrix, sample_weight=weight),
        "PyCM": with_pycm,
    }
    if is_binary:
        peers["rapidstats"] = with_rapidstats
    if is_binary and weight is None:
        peers["mmu"] = lambda *columns: mmu.confusion_matrix(*map(np.asarray, columns))
        peers["polars-ds"] = with_polars_ds
    return peers


def _area_peers(weight: Any) -> dict[str, Job]:
    def with_polars_ds(truth: Any, score: Any) -> Any:
        frame = pl.DataFrame({"truth": truth, "score": score})
        return frame.select(polars_ds.query_roc_auc("truth", "score")).item()

    peers = {
        "scikit-learn": partial(sklearn.metrics.roc_auc_score, sample_weight=weight),
        "rapidstats": partial(rapidstats.metrics.roc_auc, sample_weight=weight),
        "scors": lambda *columns: scors.roc_auc(*map(np.asarray, columns), weights=weight),
    }
    return peers | ({"polars-ds": with_polars_ds} if weight is None else {})


def _race(work: str, job: Job, whole: Job, peers: Mapping[str, Job], columns: list[Any]) -> Figure:
    rows = len(columns[0])
    names = [name for name in peers if rows <= _MOST_ROWS_FOR_SLOW_PEERS or name not in _SLOW]
    rivals = (partial(peers[name], *columns) for name in names)
    (ours, answer), (everything, _), *timed = best_times(partial(job, *columns), whole, *rivals)
    times = {}
    for name, (seconds, theirs) in zip(names, timed, strict=True):
        times[name] = seconds
        np.testing.assert_allclose(answer, theirs, rtol=1e-5, err_msg=f"{work}: {name}")
    fastest = min(times, key=times.__getitem__)
    measure = (
        f"{fastest} ({duration(times[fastest])}) over ours ({duration(ours)});"
        f" a whole `evaluate` takes {duration(everything)}"
    )
    target = 1 if rows >= _AHEAD_FROM else None
    return Figure(f"{work}, {rows:,} rows", measure, times[fastest] / ours, target)
