"""Beside plain labels and scores: clusters, a judge and many classes."""

import math
from collections.abc import Iterator
from functools import partial
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from scipy.special import softmax
from sklearn.metrics import roc_auc_score

import acierto
from benchmarks import samples
from benchmarks.harness import Figure, Race, best_times, check_agreement, peak_bytes

ROWS = 1_000_000


def figures() -> Iterator[Figure]:
    for part in (
        _clusters,
        _judge,
        _class_scores,
        _pairs_of_classes,
        _slices_of_classes,
    ):
        yield from part()


def _clusters() -> Iterator[Figure]:
    truth, score = samples.scores(ROWS)
    cluster = np.random.default_rng(1).integers(0, 100_000, ROWS)
    plain = partial(acierto.evaluate, truth, score=score)
    yield Race(
        "1M scores in 100,000 clusters",
        partial(plain, cluster=cluster),
        "independent rows",
        plain,
        1 / 10,
        lambda ours, peer: math.isclose(ours["roc_auc"].value, peer["roc_auc"].value),
    ).run()


def _judge() -> Iterator[Figure]:
    truth, score = samples.scores(ROWS)
    is_wrong, is_labelled = np.random.default_rng(1).random((2, ROWS)) < [[0.1], [0.001]]
    columns = {"truth": truth * 1.0, "score": score, "grader": (truth ^ is_wrong) * 1.0}
    with TemporaryDirectory() as folder:
        whole, few = (f"{folder}/{name}.parquet" for name in ("whole", "few"))
        pd.DataFrame(columns).to_parquet(whole)
        pd.DataFrame(columns | {"truth": np.where(is_labelled, truth, np.nan)}).to_parquet(few)
        evaluate = partial(acierto.evaluate, "truth", score="score")
        yield Race(
            "A judge and 1,000 labels on 1M scores in Parquet",
            partial(evaluate, data=few, judge="grader"),
            "every row labelled",
            partial(evaluate, data=whole),
            1 / 2,
            lambda ours, peer: abs(ours["accuracy"].value - peer["accuracy"].value) < 0.05,
        ).run()


def _scored_classes(rows: int, classes: int) -> tuple[np.ndarray, np.ndarray]:
    random = np.random.default_rng(0)
    truth, logits = np.arange(rows) % classes, random.standard_normal((rows, classes), np.float32)
    logits[np.arange(rows), truth] += 4
    return truth, softmax(logits, axis=1)


def _class_scores() -> Iterator[Figure]:
    truth, scores = _scored_classes(50_000, 1000)
    work, ours = (
        "50,000 rows of 1,000 float32 scores",
        partial(acierto.evaluate, truth, score=scores),
    )
    accuracy = np.mean(scores.argmax(axis=1) == truth)
    yield Race(
        work,
        ours,
        "`np.sort(axis=0)`",
        partial(np.sort, scores, axis=0),
        1 / 3,
        lambda result, _: math.isclose(result["accuracy"].value, accuracy),
    ).run()
    yield Figure(
        work, "peak extra memory over the input's", peak_bytes(ours) / scores.nbytes, None, 2.5
    )


def _pairs_of_classes() -> Iterator[Figure]:
    few, many = (_scored_classes(10_000, classes) for classes in (30, 300))
    jobs = (partial(acierto.evaluate, t, score=s, metric="roc_auc_ovo") for t, s in (few, many))
    (short, result), (long, _) = best_times(*jobs)
    check_agreement(result["roc_auc_ovo"].value, roc_auc_score(*few, multi_class="ovo"))
    yield Figure("`roc_auc_ovo`, 30 to 300 classes", "growth of the time", long / short, at_most=15)


def _slices_of_classes() -> Iterator[Figure]:
    by = np.random.default_rng(1).integers(0, 5000, ROWS)
    peak = peak_bytes(partial(acierto.evaluate, *samples.labels(ROWS, 1000), by=by))
    yield Figure("5,000 slices of 1,000 classes", "peak extra MB", peak / 1e6, at_most=1000)
