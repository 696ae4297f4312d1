"""Paired tests of sets of labels, and of scores for each class, on synthetic rows."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from acierto._analysis.compare.entrants import rivals_of
from acierto._analysis.compare.pairwise import PairwiseTests
from acierto._analysis.records import Sampling
from acierto._measures.catalogue import find
from acierto._sources.memory.separate_arrays import read_arrays
from acierto._sources.reading import ReadingOptions
from acierto._tally.schema import Roles
from benchmarks.coverage.record import Record
from benchmarks.harness import Figure

_OF_SETS = ("f1_micro", "precision_micro", "f1_samples", "hamming_loss")
_OF_CLASSES = ("roc_auc_macro", "average_precision_macro", "log_loss")
_SAMPLES = ((50, 1), (500, 1), (300, 10))  # rows, and rows in each cluster
_WIDTH = 4  # labels or classes
_POPULATION = 100_000


def figures(repeats: int = 1000) -> Iterator[Figure]:
    yield from _coverage("sets of labels", _sets, _OF_SETS, repeats)
    yield from _coverage("scores for each class", _classes, _OF_CLASSES, repeats)


def _coverage(kind, draw, names, repeats):
    generator, record = np.random.default_rng(0), Record()
    for skill, (rows, size) in product((1.5, 3.0), _SAMPLES):
        whole = _rivals(draw(generator, _POPULATION, 1, skill))
        truths = {name: _difference(whole, name) for name in names}
        for _ in range(repeats):
            rivals = _rivals(draw(generator, rows, size, skill))
            for name in names:
                test = PairwiseTests(rivals).test(find(name), "old", "new")
                if not isinstance(test, str):
                    record.add((skill, rows, size), name, truths[name], *test.limits(0.05))
    yield from record.figures(f"Paired difference, {kind}", names, 0.89, 0.94)


def _rivals(roles):
    return rivals_of(read_arrays(roles, ReadingOptions(), rivals=True)[0], Sampling())


def _difference(rivals, name):
    old, new = (model.estimate(find(name)).value for model in rivals.models.values())
    return new - old


def _evidence(generator, held, size, skill):
    """Each model's evidence for each label. A row's labels share luck, as a cluster's rows do."""
    rows = len(held)
    shared, *own = generator.standard_normal((3, rows, _WIDTH))
    of_clusters = generator.standard_normal((2, rows // size, _WIDTH)).repeat(size, axis=1)
    of_rows = generator.standard_normal((2, rows, 1)) * (held - 0.5) * 2
    noise = (shared + own + of_clusters + of_rows) / 2
    return {"old": noise[0] + skill * (held - 0.5), "new": noise[1] + 1.2 * skill * (held - 0.5)}


def _roles(truth, predicted, score, size):
    cluster = np.arange(len(truth)) // size if size > 1 else None
    return Roles(truth, predicted, score, None, cluster=cluster, run=None)


def _sets(generator, rows, size, skill):
    held = generator.random((rows, _WIDTH)) < np.geomspace(0.5, 0.05, _WIDTH)
    evidence = _evidence(generator, held, size, skill)
    return _roles(held, {name: one > 0 for name, one in evidence.items()}, None, size)


def _classes(generator, rows, size, skill):
    truth = generator.integers(_WIDTH, size=rows)
    evidence = _evidence(generator, np.eye(_WIDTH)[truth], size, skill)
    odds = {name: np.exp(one) for name, one in evidence.items()}
    score = {name: one / one.sum(axis=1, keepdims=True) for name, one in odds.items()}
    return _roles(truth, None, score, size)
