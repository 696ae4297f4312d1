"""acierto.sklearn against scikit-learn, rapidstats and a bare sort, on synthetic data."""

import inspect
from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import rapidstats.metrics
import sklearn.metrics

import acierto.sklearn
from benchmarks import samples
from benchmarks.harness import Figure, Race

LARGE = 10_000_000
TAKE_LABELS = {"y_pred", "y2"}


class Sample(NamedTuple):
    truth: np.ndarray
    predicted: np.ndarray
    scores: np.ndarray


def figures() -> Iterator[Figure]:
    return (race.run() for race in _races())


def _races() -> Iterator[Race]:
    yield _against_scikit_learn("f1_score", _sample(100), at_least=50)
    for rows in (100, 10_000, 1_000_000):
        sample = _sample(rows)
        for name in filter(str.islower, acierto.sklearn.__all__):
            yield _against_scikit_learn(name, sample, at_least=1)
    sample = _sample(LARGE)
    for name in ("f1_score", "confusion_matrix", "classification_report"):
        yield _against_scikit_learn(name, sample, at_least=100)
    truth, _, scores = sample
    work, ours = (
        f"roc_auc_score, {LARGE:,} rows",
        partial(acierto.sklearn.roc_auc_score, truth, scores),
    )
    yield Race(
        work, ours, "rapidstats", partial(rapidstats.metrics.roc_auc, truth, scores), 4, _same
    )
    yield Race(work, ours, "np.sort", partial(np.sort, scores), 1 / 2.5)


def _sample(rows: int) -> Sample:
    truth, scores = samples.scores(rows)
    return Sample(truth, (scores >= 0.5).astype(np.int64), scores)


def _against_scikit_learn(name: str, sample: Sample, at_least: float) -> Race:
    ours, peer = (_call(module, name, sample) for module in (acierto.sklearn, sklearn.metrics))
    return Race(f"{name}, {len(sample.truth):,} rows", ours, "scikit-learn", peer, at_least, _same)


def _call(module: Any, name: str, sample: Sample) -> partial[Any]:
    function, (truth, predicted, scores) = getattr(module, name), sample
    if name == "auc":
        return partial(function, np.sort(scores), scores)
    if name == "metric_at_thresholds":
        # scikit-learn counts all the rows again at each distinct score, so there are few.
        return partial(function, truth, scores.round(1), module.f1_score)
    options = {"fbeta_score": {"beta": 2}, "top_k_accuracy_score": {"k": 1}}.get(name, {})
    second = list(inspect.signature(function).parameters)[1]
    return partial(function, truth, predicted if second in TAKE_LABELS else scores, **options)


def _same(ours: Any, peer: Any) -> bool:
    if isinstance(peer, str):
        return bool(ours == peer)
    if isinstance(peer, tuple):
        return len(ours) == len(peer) and all(map(_same, ours, peer))
    return np.shape(ours) == np.shape(peer) and np.allclose(ours, peer, rtol=1e-9, atol=0)
