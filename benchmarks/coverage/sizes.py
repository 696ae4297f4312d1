"""Whether a study of the size that a gate asks for passes it, and average precision's bias."""

from collections.abc import Iterator
from itertools import product

import numpy as np

import acierto
from acierto._analysis.uncertainty.design import Design
from acierto._measures.scores import average_precision
from acierto._tally.amounts import Amounts
from acierto._tally.ranking import Ranking, Run
from benchmarks.harness import Figure


def _pilot(rows, cluster_size):
    """Two models' answers. The rows of a cluster share their truth, and tend to err together."""
    generator, clusters = np.random.default_rng(0), rows // cluster_size
    truth = np.repeat(np.arange(clusters) % 2, cluster_size)
    hard = np.repeat(generator.normal(size=clusters), cluster_size) + generator.normal(size=rows)
    old, new = (truth ^ (hard + 0.5 * generator.normal(size=rows) > 1.5) for _ in range(2))
    return np.array([truth, old, new]).reshape(3, clusters, cluster_size)


def _gate(kind, metric, sample, bound):
    truth, old, new = sample.reshape(3, -1)
    clusters, size = sample.shape[1:]
    cluster = np.repeat(np.arange(clusters), size) if size > 1 else None
    if kind == "rule":
        result = acierto.evaluate(truth, old, cluster=cluster, require=f"{metric}.low>={bound:f}")
    else:
        models = {"old": old, "new": new}
        result = acierto.compare(truth, models, cluster=cluster, fail_if_worse=metric, margin=bound)
    return result.to_dict()["requirements"][0]


def power(kind, metric, rows, cluster_size, repeats):
    """The pilot is the population, so its value is the true one, as the report supposes."""
    pilot, generator = _pilot(rows, cluster_size), np.random.default_rng(1)
    if kind == "rule":
        seen = _gate(kind, metric, pilot, 0.0)
        bound = seen["low"] + 0.4 * (_value(metric, pilot) - seen["low"])
    else:
        seen = _gate(kind, metric, pilot, 0.5)
        bound = max(-seen["low"] - 0.4 * (seen["value"] - seen["low"]), -seen["low"] / 2)
    asked = _gate(kind, metric, pilot, bound)
    size = asked["clusters_needed"] or asked["rows_needed"]
    studies = (pilot[:, generator.integers(0, pilot.shape[1], size)] for _ in range(repeats))
    return np.mean([_gate(kind, metric, study, bound)["passed"] for study in studies])


def _value(metric, pilot):
    return acierto.evaluate(*pilot.reshape(3, -1)[:2])[metric].value


def restated_precision(rows, prevalence, separation, repeats):
    """The mean value over the true one, from samples with 30% of positives."""
    generator, design = np.random.default_rng(0), Design(prevalence=prevalence, is_reweighted=True)

    def ranking(rows):
        def run(size, share, centre):
            weights = np.full(size, rows * share / size)
            amounts = Amounts(np.ones(size, np.int64), weights, weights**2)
            return Run(np.sort(generator.normal(centre, 1, size)), amounts)

        positives = round(0.3 * rows)
        return Ranking(
            run(positives, prevalence, separation), run(rows - positives, 1 - prevalence, 0)
        )

    truth = float(average_precision(ranking(1_000_000)))
    values = [design.curve(average_precision, ranking(rows)).value for _ in range(repeats)]
    return np.mean(values) / truth


def figures(repeats: int) -> Iterator[Figure]:
    for kind, (unit, rows, size) in product(
        ("rule", "margin"), (("rows", 300, 1), ("clusters", 480, 6))
    ):
        found = [power(kind, metric, rows, size, repeats // 2) for metric in ("recall", "mcc")]
        work = f"A study of the {unit} that a {kind} asks for"
        yield Figure(work, "passes, at worst", min(found), 0.75)
        yield Figure(work, "passes, at best", max(found))
    smallest = ((10_700, 0.01), (2050, 0.05), (970, 0.1))  # the fewest rows that get a value
    scenarios = product(smallest, (1.0, 1.7, 2.5))
    ratios = np.array([restated_precision(*size, gap, repeats // 2) for size, gap in scenarios])
    work = "Average precision at a prevalence, where given"
    yield Figure(work, "worst relative bias", np.max(np.abs(ratios - 1)), at_most=0.1)
