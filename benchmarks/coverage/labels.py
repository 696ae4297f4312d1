"""Label metrics and the test of slices, for independent rows."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import product

import numpy as np

import acierto
from acierto._analysis.model.confusion import Confusion
from acierto._analysis.uncertainty.design import Design
from acierto._measures.catalogue import find
from acierto._measures.counts import Counts
from acierto._tally.amounts import Amounts
from benchmarks.coverage.record import PREVALENCES, SIZES, Record
from benchmarks.harness import Figure

QUALITIES = ((0.6, 0.6), (0.85, 0.9), (0.98, 0.995))  # recall and specificity

PROPORTIONS = ("precision", "recall", "specificity", "npv", "accuracy")
WHOLE = ("mcc", "kappa", "balanced_accuracy")
AVERAGES = ("precision_macro", "recall_macro", "f1_macro", "precision_weighted", "f1_weighted")


def two_class_populations():
    for rows, prevalence, (recall, specificity) in product(SIZES, PREVALENCES, QUALITIES):
        rates = np.array([[specificity, 1 - specificity], [1 - recall, recall]])
        yield rows, rates * [[1 - prevalence], [prevalence]]


def many_class_population(classes, recall, skew):
    shares = skew ** np.linspace(0, 1, classes)
    # Most errors go to the next class, and the rest to any.
    errors = 0.5 * np.roll(np.eye(classes), 1, axis=1) + 0.5 * (1 - np.eye(classes)) / (classes - 1)
    return (recall * np.eye(classes) + (1 - recall) * errors) * (shares / shares.sum())[:, None]


def estimator(matrices, weights=None):
    group, truth, predicted = np.nonzero(matrices)
    amounts = Amounts(matrices[matrices > 0], *(part[matrices > 0] for part in weights or ()))
    confusion = Confusion(group, truth, predicted, amounts, *matrices.shape[:2])
    return Design().labels(confusion, 1)


def true_value(name, population):
    return float(find(name)(Counts.from_matrix(population), 1))


def samples(population, rows, repeats, generator):
    return generator.multinomial(rows, population.ravel(), repeats).reshape(-1, *population.shape)


def simulate(populations, names, repeats, *, as_slices=False):
    record, generator = Record(), np.random.default_rng(0)
    for scenario, (rows, population) in enumerate(populations):
        drawn, truths = (
            samples(population, rows, repeats, generator),
            {n: true_value(n, population) for n in names},
        )
        distinct, times = np.unique(drawn, axis=0, return_counts=True)
        for batch, copies in (
            [(drawn, 1)] if as_slices else zip(distinct[:, None], times, strict=True)
        ):
            one = estimator(batch)
            for name in names:
                found = one.estimate(find(name))
                record.add(
                    scenario,
                    name,
                    truths[name],
                    *np.repeat([found.low, found.high], copies, axis=1),
                )
    return record


def labels(repeats) -> Iterator[Figure]:
    record = simulate(two_class_populations(), (*PROPORTIONS, "f1", "f2", *WHOLE), 2 * repeats)
    yield from record.figures("2 classes: proportions", PROPORTIONS, 0.80, 0.93)
    yield from record.figures("2 classes: F1", ["f1"], 0.82, 0.93)
    yield from record.figures(
        "2 classes: F2, MCC, kappa, balanced accuracy", ("f2", *WHOLE), 0.92, 0.95
    )
    for classes in (3, 10):
        grid = product(SIZES, (0.6, 0.85, 0.98), (1, 0.2))
        populations = [(rows, many_class_population(classes, *shape)) for rows, *shape in grid]
        record = simulate(populations, ("accuracy", *WHOLE, *AVERAGES), repeats // 2)
        yield from record.figures(f"{classes} classes: accuracy", ["accuracy"], 0.80, 0.93)
        yield from record.figures(
            f"{classes} classes: MCC, kappa, averages", WHOLE + AVERAGES, 0.92, 0.95
        )


def jackknife(repeats) -> Iterator[Figure]:
    record = simulate(two_class_populations(), ("f2", *WHOLE), max(300, repeats), as_slices=True)
    yield from record.figures(
        "Many slices: F2, MCC, kappa, balanced accuracy", ("f2", *WHOLE), 0.85, 0.95
    )
    plenty = [(20_000, many_class_population(classes, 0.6, 1)) for classes in (2, 10)]
    record = simulate(plenty, WHOLE + AVERAGES, 2 * repeats, as_slices=True)
    yield from record.figures("20,000 rows: MCC, kappa, averages", WHOLE + AVERAGES, 0.92, 0.94)
    yield from nearly_normal(repeats)
    for classes in (20, 100, 1000):
        yield from many_classes(classes, repeats // 4)


def nearly_normal(repeats) -> Iterator[Figure]:
    """Around the fewest errors that get normal limits, where one small class may decide them."""
    two = [
        (round(errors / cells.min()), cells)
        for errors in (40, 55)
        for rows, cells in two_class_populations()
        if rows == SIZES[0]
    ]
    record = simulate(two, ("f2", *WHOLE), repeats)
    yield from record.figures("2 classes, 40 of the rarest outcome", ("f2", *WHOLE), 0.92, 0.94)
    for classes in (3, 10):
        shapes = [many_class_population(classes, *s) for s in product((0.6, 0.95), (1, 0.01))]
        misses = [(one.sum(axis=1) - one.diagonal()).min() for one in shapes]
        sizes = [round(1.6 * 80 / classes / least) for least in misses]
        record = simulate(zip(sizes, shapes, strict=True), WHOLE + AVERAGES, repeats // 2)
        work = f"{classes} classes, just enough errors for normal limits"
        yield from record.figures(work, WHOLE + AVERAGES, 0.92, 0.94)


def many_classes(classes, repeats) -> Iterator[Figure]:
    record, widths, generator = Record(), [], np.random.default_rng(0)
    truth = np.repeat(np.arange(classes), 50)
    for recall in (0.3, 0.6, 0.85, 0.98):
        population, found = many_class_population(classes, recall, 1), defaultdict(list)
        for _ in range(repeats):
            stray = np.where(
                generator.random(len(truth)) < 0.5, 1, generator.integers(1, classes, len(truth))
            )
            predicted = (truth + stray * (generator.random(len(truth)) > recall)) % classes
            result = acierto.evaluate(truth, predicted)
            for name in WHOLE + AVERAGES:
                found[name].append((result[name].value, result[name].low, result[name].high))
        for name, estimates in found.items():
            value, low, high = np.array(estimates).T
            record.add(recall, name, true_value(name, population), low, high)
            widths.append(np.mean(high - low) / (3.92 * value.std()))
    work = f"{classes:,} classes of 50 rows: MCC, kappa, averages"
    yield from record.figures(work, WHOLE + AVERAGES, 0.90)
    yield Figure(work, "worst width over the ideal", max(widths), at_most=2)


def long_tails(repeats) -> Iterator[Figure]:
    """Class sizes that fall as 1 / rank. Only the intervals that are given count."""
    record, generator, names = Record(), np.random.default_rng(0), ("mcc", *AVERAGES)
    sizes = ((20, 100), (50, 200), (200, 3000), (1000, 5000), (1000, 40_000))
    for (classes, rows), kept in product(sizes, (0.4, 0.8, 0.95)):
        shares = 1 / np.arange(1, classes + 1)
        shares /= shares.sum()
        population = kept * np.diag(shares) + (1 - kept) * np.outer(shares, shares)
        real = {name: true_value(name, population) for name in names}
        for _ in range(repeats // 4):
            truth, guess = generator.choice(classes, (2, rows), p=shares)
            result = acierto.evaluate(truth, np.where(generator.random(rows) < kept, truth, guess))
            for name in names:
                found = result[name]
                record.add((classes, rows, kept), name, real[name], found.low, found.high)
    yield from record.figures("Long tails of classes: MCC, averages", names, 0.88, 0.94)


def weighted(repeats) -> Iterator[Figure]:
    record, generator = Record(), np.random.default_rng(0)
    names = (*PROPORTIONS, "f1", "f2", *WHOLE)
    for scenario, ((rows, population), design) in enumerate(
        product(two_class_populations(), range(3))
    ):
        # Weights that are noise, that undo oversampled positives, and that undo oversampled flags.
        rates = np.array([[[1, 1], [1, 1]], [[1, 1], [10, 10]], [[1, 10], [1, 10]]][design])
        sampled = (population * rates).ravel() / (population * rates).sum()
        for _ in range(repeats // 4):
            cells = generator.choice(4, rows, p=sampled)
            weight = generator.lognormal(0, 1 if design == 0 else 0.3, rows) / rates.ravel()[cells]
            sums = [
                np.bincount(cells, part, 4).reshape(1, 2, 2) for part in (None, weight, weight**2)
            ]
            one = estimator(sums[0], sums[1:])
            for name in names:
                found = one.estimate(find(name))
                record.add(scenario, name, true_value(name, population), found.low, found.high)
    yield from record.figures("Weighted: proportions and F1", names[:6], 0.80, 0.93)
    yield from record.figures("Weighted: F2, MCC, kappa, balanced accuracy", names[6:], 0.85, 0.95)


def multilabel(repeats) -> Iterator[Figure]:
    names = (
        "accuracy",
        "hamming_loss",
        "precision_micro",
        "recall_micro",
        "f1_micro",
        "f1_samples",
    )
    record, generator = Record(), np.random.default_rng(0)

    def evaluated(rows, error):
        truth = generator.random((rows, 8)) < generator.uniform(0.05, 0.5, (rows, 1))
        is_hard = generator.random((rows, 1)) < 0.3  # a row's labels go wrong together
        return acierto.evaluate(truth, truth ^ (generator.random((rows, 8)) < is_hard * error))

    for error in (0.5, 0.2, 0.02):
        population = evaluated(500_000, error)
        for rows, _ in product(SIZES, range(repeats // 4)):
            result = evaluated(rows, error)
            for name in names:
                record.add(
                    (rows, error), name, population[name].value, result[name].low, result[name].high
                )
    yield from record.figures(
        "Multilabel: exact match, Hamming loss, micro, samples", names, 0.85, 0.93
    )


def weak_slices(repeats) -> Iterator[Figure]:
    generator, alarms = np.random.default_rng(0), []
    for rows, classes in product((20, 200, 2000), (2, 5)):
        group, fired = np.repeat(np.arange(50), rows), []
        for _ in range(repeats // 2):
            truth = generator.integers(0, classes, len(group)) * (
                generator.random(len(group)) < 0.5
            )
            predicted = np.where(
                generator.random(len(group)) < 0.7,
                truth,
                generator.integers(0, classes, len(group)),
            )
            result = acierto.evaluate(truth, predicted, by=group)
            fired.append(any(finding.code == "weak_slice" for finding in result.findings))
        alarms.append(np.mean(fired))
    yield Figure("50 equal slices", "worst rate of weak_slice", max(alarms), at_most=0.06)
