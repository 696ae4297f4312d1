"""The calls that people make most often: small inputs, areas, two scores, slices, a judge."""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np
import scors
from sklearn.metrics import classification_report, roc_auc_score

import acierto
import acierto.sklearn
from benchmarks import samples
from benchmarks.harness import Figure, Race

ROWS = 1_000_000


def figures() -> Iterator[Figure]:
    for part in (_small, _areas, _rivals, _plain_slices, _designed_slices, _judge):
        yield from part()


def _small() -> Iterator[Figure]:
    for classes, at_least in ((2, 5), (10, 2)):
        rows = samples.labels(1000, classes)
        yield Race(
            f"A whole `to_dict()`, 1,000 rows, {classes} classes",
            lambda rows=rows: acierto.evaluate(*rows).to_dict(),
            "`classification_report`",
            partial(classification_report, *rows, output_dict=True),
            at_least,
            lambda ours, peer: math.isclose(ours["metrics"]["accuracy"]["value"], peer["accuracy"]),
        ).run()


def _areas() -> Iterator[Figure]:
    for rows in (100, 10_000, ROWS):
        truth, score = samples.scores(rows)
        inputs = {
            "float64": (truth, score, None),
            "float32": (truth.astype(bool), score.astype(np.float32), None),
            "with weights": (truth, score, np.random.default_rng(1).random(rows)),
        }
        for kind, (*columns, weight) in inputs.items():
            yield Race(
                f"`roc_auc_score`, {kind}, {rows:,} rows",
                partial(acierto.sklearn.roc_auc_score, *columns, sample_weight=weight),
                "scors",
                partial(scors.roc_auc, *columns, weights=weight),
                1,
                partial(math.isclose, rel_tol=1e-5),
            ).run()


def _rivals() -> Iterator[Figure]:
    truth, old = samples.scores(ROWS)
    new = 0.8 * old + 0.2 * np.random.default_rng(1).random(ROWS)
    area = roc_auc_score(truth, new)
    yield Race(
        "`compare`, two scores, 1M rows",
        partial(acierto.compare, truth, score={"old": old, "new": new}),
        "two `argsort`s",
        lambda: (old.argsort(), new.argsort()),
        1 / 3,
        lambda result, _: math.isclose(result["new"]["roc_auc"].value, area),
    ).run()


def _plain_slices() -> Iterator[Figure]:
    truth, score = samples.scores(ROWS)
    group = np.random.default_rng(1).integers(0, 10_000, ROWS)
    first = roc_auc_score(truth[group == 0], score[group == 0])
    yield Race(
        "1M scores in 10,000 slices",
        partial(acierto.evaluate, truth, score=score, by=group),
        "`np.lexsort`",
        partial(np.lexsort, (score, group)),
        1 / 1.5,
        lambda result, _: math.isclose(result.table("slices")["roc_auc"][0], first),
    ).run()


def _designed_slices() -> Iterator[Figure]:
    (truth, score), random = samples.scores(ROWS), np.random.default_rng(1)
    group, cluster = random.integers(0, [[1000], [100_000]], (2, ROWS))
    designs = {
        "weights": (group, {"weight": 0.5 + random.random(ROWS)}),
        "100,000 clusters, each within a slice": (cluster % 1000, {"cluster": cluster}),
        "100,000 clusters that cross the slices": (group, {"cluster": cluster}),
    }
    for design, (by, options) in designs.items():
        weight = options["weight"][by == 0] if "weight" in options else None
        first = roc_auc_score(truth[by == 0], score[by == 0], sample_weight=weight)
        whole = partial(acierto.evaluate, truth, score=score, **options)
        yield Race(
            f"1M scores in 1,000 slices, with {design}",
            partial(whole, by=by),
            "no slices",
            whole,
            1 / 3,
            lambda ours, _, first=first: math.isclose(ours.table("slices")["roc_auc"][0], first),
        ).run()


def _judge() -> Iterator[Figure]:
    truth, predicted = samples.labels(ROWS)
    is_wrong, is_labelled = np.random.default_rng(1).random((2, ROWS)) < [[0.1], [0.001]]
    few = np.where(is_labelled, truth, np.nan)
    yield Race(
        "A judge and 1,000 labels on 1M bare labels",
        partial(acierto.evaluate, few, predicted, judge=truth ^ is_wrong),
        "every row labelled",
        partial(acierto.evaluate, truth, predicted),
        1 / 2,
        lambda ours, peer: abs(ours["accuracy"].value - peer["accuracy"].value) < 0.05,
    ).run()
