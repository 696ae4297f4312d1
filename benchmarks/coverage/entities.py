"""Entities: coverage, and false alarms of slices and of `compare`. Synthetic sentences."""

from collections.abc import Iterator
from itertools import product

import numpy as np

import acierto
from benchmarks.coverage.record import Record
from benchmarks.harness import Figure

# Each type's share. Two types err together, since each is mistaken for the other.
MIXES = ((0.6, 0.3, 0.1), (0.5, 0.5), tuple(0.7 ** np.arange(12)))
CHANCES = np.array([0.2, 0.4, 0.2, 0.2])  # of a wrong type, a wrong boundary, a miss and an extra
# The rows, the entities in a typical one, and the rows in a cluster.
SHAPES = ((30, 2, 1), (200, 1, 1), (30, 15, 1), (240, 2, 8))
ERROR_RATES = (0.05, 0.4)


def sample(generator, rows, entities, together, error_rate, mix, models=1):
    """A cluster's entities are easy or hard together, and their number varies widely."""
    hardness = generator.beta(2 * error_rate, 2 - 2 * error_rate, rows // together).repeat(together)
    sizes = generator.poisson(generator.gamma(2, entities / 2, rows))
    row = np.arange(rows).repeat(sizes)
    types = generator.choice(len(mix), len(row), p=np.divide(mix, sum(mix)))
    sides = [[[] for _ in range(rows)] for _ in range(1 + models)]
    for at, (one, own) in enumerate(zip(row.tolist(), types.tolist(), strict=True)):
        sides[0][one].append((4 * at, 4 * at + 1, own))
    for side in sides[1:]:
        errs = generator.random(len(row)) < hardness[row]
        fates = np.where(errs, generator.choice(4, len(row), p=CHANCES), -1).tolist()
        for at, (one, own, fate) in enumerate(
            zip(row.tolist(), types.tolist(), fates, strict=True)
        ):
            if fate != 2:
                side[one].append((4 * at, 4 * at + 1 + (fate == 1), (own + (fate == 0)) % len(mix)))
            if fate == 3:
                side[one].append((4 * at + 2, 4 * at + 3, own))
    return sides


def true_values(error_rate, mix):
    (retyped, moved, missed, extra), shares = error_rate * CHANCES, np.divide(mix, sum(mix))
    hits = shares * (1 - retyped - moved - missed)
    marked = shares * (1 - retyped - missed + extra) + np.roll(shares, 1) * retyped
    of_types = 2 * hits / (shares + marked)
    micro = {"precision": hits.sum() / marked.sum(), "recall": hits.sum()}
    micro["f1"] = 2 * hits.sum() / (1 + marked.sum())
    overall = {f"{name}_micro": value for name, value in micro.items()}
    overall |= {"precision_macro": (hits / marked).mean(), "recall_macro": (hits / shares).mean()}
    return overall | {"f1_macro": of_types.mean(), "f1_weighted": of_types @ shares}, of_types


def coverage(repeats: int) -> Iterator[Figure]:
    record, generator = Record(), np.random.default_rng(0)
    for scenario in product(SHAPES, ERROR_RATES, MIXES):
        (rows, _, together), (overall, of_types) = scenario[0], true_values(*scenario[1:])
        cluster = np.arange(rows) // together if together > 1 else None
        for _ in range(repeats):
            result = acierto.evaluate(
                *sample(generator, *scenario[0], *scenario[1:]), cluster=cluster
            )
            for name, truth in overall.items():
                record.add(scenario, name, truth, result[name].low, result[name].high)
            table = result.table("classes")
            for label, *limits in zip(
                table["label"], table["f1_low"], table["f1_high"], strict=True
            ):
                record.add((scenario, label), "f1", of_types[label], *limits)
    micro = ["f1_micro", "precision_micro", "recall_micro"]
    macro = ["f1_macro", "precision_macro", "recall_macro", "f1_weighted"]
    for work, names in (("micro averages", micro), ("each type", ["f1"]), ("macro", macro)):
        yield from record.figures(f"Entities: {work}", names, 0.88, 0.94)


def false_alarms(repeats: int) -> Iterator[Figure]:
    generator, weak, different = np.random.default_rng(0), [], []
    for (rows, entities, together), *errors in product(SHAPES, ERROR_RATES, MIXES):
        cluster, alarms = np.arange(rows) // together, []
        unit = cluster if together > 1 else None
        for _ in range(repeats // 2):
            truth, old, new = sample(generator, rows, entities, together, *errors, models=2)
            sliced = acierto.evaluate(truth, old, by=cluster % 3, cluster=unit)
            models = {"old": old, "new": new}
            changes = acierto.compare(truth, models, cluster=unit, metric="f1_macro")["new"]
            is_weak = any(finding.code == "weak_slice" for finding in sliced.findings)
            verdicts = (changes[name].verdict for name in ("f1_micro", "f1_macro"))
            alarms.append((is_weak, *(one in ("better", "worse") for one in verdicts)))
        for rates, rate in zip((weak, different, different), np.mean(alarms, axis=0), strict=True):
            rates.append(rate)
    yield Figure("Entities: equal slices", "most often called weak", max(weak), at_most=0.08)
    yield Figure(
        "Entities: equal models", "most often called different", max(different), at_most=0.08
    )
