"""How often the interval of one metric at another's level holds the truth, on synthetic scores."""

from collections.abc import Iterator
from itertools import product
from statistics import NormalDist

import numpy as np

from acierto._analysis.uncertainty.clustered import Clustered
from acierto._analysis.uncertainty.design import Design
from acierto._analysis.uncertainty.influence import ScoredRows
from acierto._measures.catalogue import find
from acierto._tally.amounts import Amounts
from acierto._tally.ranking import Ranking
from benchmarks.coverage.record import Record
from benchmarks.harness import Figure

NAMES = (
    "sensitivity_at_specificity_0.95",
    "specificity_at_sensitivity_0.8",
    "tpr_at_fpr_0.01",
    "precision_at_recall_0.8",
    "recall_at_precision_0.8",
)
_SIZES = ((50, 50), (50, 500), (500, 500))  # positives and negatives
_AREAS = (0.75, 0.95)
_CLUSTERS = (10, 50)  # each with 5 rows of each class on average, and half the variance
_SHARED = 0.5
_POPULATION = 400_000


def figures(repeats: int = 1000) -> Iterator[Figure]:
    for kind in ("rows", "clusters"):
        yield from alone(repeats, kind)
        yield from paired(repeats // 2, kind)


def alone(repeats, kind):
    record = Record()
    for scenario, truths, design, (rows, _) in _samples(repeats, kind):
        for name in NAMES:
            found = design.curve(find(name).measure, _ranking(rows))
            record.add(scenario, name, truths[name][0], found.low, found.high)
    yield from record.figures(f"One metric at another's level, {kind}", NAMES, 0.90, 0.94)


def paired(repeats, kind):
    record = Record()
    for scenario, truths, design, models in _samples(repeats, kind):
        for name in NAMES:
            old, new = _values(name, models)
            test = design.paired_scores(*models).evidence(find(name), new - old)
            if not isinstance(test, str):
                record.add(scenario, name, np.diff(truths[name])[0], *test.limits(0.05))
    yield from record.figures(f"Paired difference at a level, {kind}", NAMES, 0.90, 0.94)


def _samples(repeats, kind):
    generator, is_clustered = np.random.default_rng(0), kind == "clusters"
    sizes = [(5 * count, 5 * count) for count in _CLUSTERS] if is_clustered else _SIZES
    for size, area in product(sizes, _AREAS):
        population = _models(generator, np.multiply(size, _POPULATION // sum(size)), area, None)
        truths = {name: _values(name, population) for name in NAMES}
        for seed in range(repeats):
            design = (Clustered if is_clustered else Design)(seed=seed)
            clusters = size[0] // 5 if is_clustered else None
            yield (size, area), truths, design, _models(generator, size, area, clusters)


def _models(generator, size, area, clusters):
    """Two models with correlated normal noise. The second separates the classes a fifth more."""
    is_positive, cluster = np.repeat([True, False], size), None
    noise = generator.standard_normal((3, sum(size)))
    if clusters:
        cluster = generator.integers(clusters, size=sum(size))
        of_clusters = generator.standard_normal((3, clusters))[:, cluster]
        noise = _SHARED**0.5 * of_clusters + (1 - _SHARED) ** 0.5 * noise
    apart = 2**0.5 * NormalDist().inv_cdf(area) * np.array([[1], [1.2]])
    scores = _SHARED**0.5 * noise[0] + (1 - _SHARED) ** 0.5 * noise[1:] + apart * is_positive
    return [ScoredRows(own, is_positive, Amounts.ones(sum(size)), cluster) for own in scores]


def _ranking(rows):
    order = rows.scores.argsort()
    return Ranking(*(rows.run(order[rows.is_positive[order] == side]) for side in (True, False)))


def _values(name, models):
    return [float(find(name).measure(_ranking(rows))) for rows in models]
