"""A whole `evaluate` or `decide`, intervals included, against peers that compute one figure."""

import math
from collections.abc import Callable, Iterator
from functools import partial

import mmu
import numpy as np
import pandas as pd
import rapidstats
import rapidstats.metrics
from sklearn.metrics import f1_score

import acierto
from benchmarks import samples
from benchmarks.harness import Figure, Race, best_times, peak_bytes

LARGE = 10_000_000


def figures() -> Iterator[Figure]:
    for part in (_two_classes, _many_classes, _intervals, _scores, _slices, _growth):
        yield from part()


def _agrees_on(metric: str) -> Callable[[acierto.Evaluation, float], bool]:
    return lambda result, value: math.isclose(result[metric].value, value, rel_tol=1e-9)


def _two_classes() -> Iterator[Figure]:
    truth, predicted = samples.labels(LARGE)
    race = partial(Race, "10M int64 rows, 2 classes", partial(acierto.evaluate, truth, predicted))
    yield race("two `max()`", lambda: (truth.max(), predicted.max()), 1 / 1.25).run()
    yield race(
        "mmu",
        partial(mmu.confusion_matrix, truth, predicted),
        1.5,
        lambda result, matrix: np.array_equal(result.matrix, matrix),
    ).run()
    yield race("scikit-learn", partial(f1_score, truth, predicted), 100, _agrees_on("f1")).run()


def _many_classes() -> Iterator[Figure]:
    ten, many = samples.labels(LARGE, 10), samples.labels(1_000_000, 100_000)
    cases = {"10M int64 rows, 10 classes": ten, "1M text labels": samples.words(1_000_000)}
    for work, rows in cases.items():
        ours, peer = partial(acierto.evaluate, *rows), partial(f1_score, *rows, average="macro")
        yield Race(work, ours, "scikit-learn", peer, 100, _agrees_on("f1_macro")).run()
    of_true_classes = f1_score(*many, average="macro", labels=np.unique(many[0]))
    work, ours = "1M rows, 100,000 classes", partial(acierto.evaluate, *many)
    yield Race(
        work,
        ours,
        "10 classes on 10M rows",
        partial(acierto.evaluate, *ten),
        1 / 20,
        lambda result, _: _agrees_on("f1_macro")(result, of_true_classes),
    ).run()
    yield Figure(work, "peak extra MB", peak_bytes(ours) / 1e6, at_most=500)


def _intervals() -> Iterator[Figure]:
    truth, predicted = samples.labels(100_000)
    yield Race(
        "100,000 rows, all intervals",
        partial(acierto.evaluate, truth, predicted),
        "rapidstats' bootstrap",
        lambda: rapidstats.Bootstrap(1000, seed=0).confusion_matrix(truth, predicted),
        100,
        lambda result, drawn: math.isclose(result["mcc"].low, drawn.mcc[0], abs_tol=1e-3),
    ).run()


def _scores() -> Iterator[Figure]:
    truth, score = samples.scores(LARGE)
    work, ours = "10M distinct scores", partial(acierto.evaluate, truth, score=score)
    peer = partial(rapidstats.metrics.roc_auc, truth, score)
    yield Race(work, ours, "rapidstats' AUC", peer, 1.5, _agrees_on("roc_auc")).run()
    yield Figure(
        work, "peak extra memory over the scores'", peak_bytes(ours) / score.nbytes, None, 5
    )
    yield Race(
        f"{work}, `decide`",
        partial(acierto.decide, truth, score=score),
        "`evaluate`",
        ours,
        1 / 3,
        lambda plan, _: _agrees_on("f1")(plan, f1_score(truth, score >= plan.threshold)),
    ).run()


def _slices() -> Iterator[Figure]:
    truth, predicted = samples.labels(1_000_000)
    group = np.random.default_rng(1).integers(0, 10_000, len(truth))
    frame = pd.DataFrame({"truth": truth, "predicted": predicted, "group": group})
    yield Race(
        "1M rows in 10,000 slices",
        partial(acierto.evaluate, "truth", "predicted", data=frame, by="group"),
        "pandas and scikit-learn",
        lambda: frame.groupby("group").apply(lambda rows: f1_score(rows.truth, rows.predicted)),
        20,
        lambda result, values: np.allclose(result.table("slices")["f1"], values),
    ).run()


def _growth() -> Iterator[Figure]:
    """Ten times the rows. Sorting may cost a little more than ten times as much."""

    def of_labels(rows: int) -> Callable[[], object]:
        return partial(acierto.evaluate, *samples.labels(rows))

    def of_scores(rows: int) -> Callable[[], object]:
        truth, score = samples.scores(rows)
        return partial(acierto.evaluate, truth, score=score)

    def of_batches(batches: int) -> Callable[[], object]:
        parts = np.reshape(samples.labels(32 * batches, 10), (2, batches, 32)).swapaxes(0, 1)
        return lambda: acierto.evaluate(sum(acierto.tally(*part) for part in parts))

    for work, make, size in (
        ("Labels, 10M to 100M rows", of_labels, LARGE),
        ("Scores, 10M to 100M rows", of_scores, LARGE),
        ("Batches of 32 rows, 1,000 to 10,000", of_batches, 1000),
    ):
        jobs = make(size), make(10 * size)
        (small, _), (large, _) = best_times(*jobs)
        yield Figure(work, "growth of the time", large / small, at_most=14)
        small, large = map(peak_bytes, jobs)
        yield Figure(work, "growth of the peak extra memory", large / small, at_most=11)
