"""Choosing among models: the ranking, gates with a margin, and long tails of classes."""

from collections.abc import Iterator
from itertools import product
from statistics import NormalDist

import numpy as np

import acierto
from benchmarks.coverage.labels import true_value
from benchmarks.coverage.record import Record
from benchmarks.harness import Figure

_NORMAL = NormalDist()


def rivals(rows, separations, generator):
    """The truth, and the scores of models that share half their noise. Over 0, a score flags."""
    truth = np.arange(rows) < 0.3 * rows
    noise = generator.normal(size=rows) + generator.normal(size=(len(separations), rows))
    scores = noise / 2**0.5 + np.outer(separations, truth - 0.5)
    return truth, {f"model {at}": own for at, own in enumerate(scores)}


def compared(truth, scores, metric, **options):
    if metric == "roc_auc":
        return acierto.compare(truth, score=scores, **options)
    return acierto.compare(truth, {name: own > 0 for name, own in scores.items()}, **options)


def best_is_marked(models, rows, metric, repeats, generator):
    """The hardest case: the last model is the best by a hair, and the others are level."""

    def is_marked():
        truth, scores = rivals(rows, [1.5] * (models - 1) + [1.501], generator)
        places = compared(truth, scores, metric).to_dict()["ranking"]["models"]
        return next(one["may_be_best"] for one in places if one["model"] == f"model {models - 1}")

    return np.mean([is_marked() for _ in range(repeats)])


def drop_passes(rows, metric, old, margin, repeats, generator):
    """How often a gate passes a model that is truly worse by exactly the margin."""
    scale = 2**0.5 if metric == "roc_auc" else 2  # for recall and accuracy
    separations = [scale * _NORMAL.inv_cdf(value) for value in (old, old - margin)]
    samples = (rivals(rows, separations, generator) for _ in range(repeats))
    gates = (compared(*one, metric, fail_if_worse=metric, margin=margin) for one in samples)
    return np.mean([gate.passed for gate in gates])


def long_tails(repeats, generator):
    """Class sizes that fall as 1 / rank. Only the intervals that are given count."""
    record, names = Record(), ("mcc", "precision_macro", "recall_macro", "f1_macro")
    sizes = ((20, 100), (50, 200), (50, 1000), (200, 3000), (1000, 40_000))
    for (classes, rows), kept in product(sizes, ((0.4, 0.6), (0.8, 0.9))):
        shares = 1 / np.arange(1, classes + 1)
        shares /= shares.sum()
        old, new = (k * np.diag(shares) + (1 - k) * np.outer(shares, shares) for k in kept)
        real = {name: true_value(name, new) - true_value(name, old) for name in names}
        for _ in range(repeats):
            truth, *guesses = generator.choice(classes, (3, rows), p=shares)
            predicted = np.where(generator.random(rows) < np.c_[list(kept)], truth, guesses)
            found = acierto.compare(truth, dict(zip(("old", "new"), predicted, strict=True)))["new"]
            for name in names:
                record.add(
                    (classes, rows, kept), name, real[name], found[name].low, found[name].high
                )
    return record, names


def figures(repeats: int = 1000) -> Iterator[Figure]:
    generator = np.random.default_rng(0)
    grid = product((2, 5, 10), (60, 600), ("roc_auc", "f1"))
    marked = [best_is_marked(*one, repeats // 4, generator) for one in grid]
    yield Figure("2 to 10 models", "the best is marked, at worst", min(marked), 0.94)
    grid = product((60, 600), ("roc_auc", "recall", "accuracy"), (0.75, 0.95), (0.02, 0.1))
    passed = [drop_passes(*one, repeats // 2, generator) for one in grid]
    yield Figure("A true drop of the margin", "passes, at worst", max(passed), at_most=0.06)
    record, names = long_tails(repeats // 4, generator)
    yield from record.figures("Paired differences, long tails", names, 0.88, 0.94)
