"""How often `monitor` raises an alarm when nothing changed, and passes a drop of the margin."""

from collections.abc import Iterator

import numpy as np
from scipy.special import expit

import acierto
from benchmarks.harness import Figure


def calls(generator, rows, prevalence):
    truth = generator.random(rows) < prevalence
    return {"truth": truth, "score": expit(generator.normal(2 * truth - 1.5))}


def steady_years(repeats: int) -> Iterator[Figure]:
    generator = np.random.default_rng(0)
    for month, reference, prevalence in ((100, 500, 0.1), (1500, 5000, 0.3)):
        alarms = []
        for _ in range(repeats):
            year = calls(generator, 12 * month, prevalence) | {"month": np.arange(12 * month) % 12}
            then = calls(generator, reference, prevalence)
            result = acierto.monitor(
                data=year, reference=then, period="month", fail_if_worse="roc_auc"
            )
            report = result.to_dict()
            verdicts = [one["verdict"] for p in report["periods"] for one in p["changes"].values()]
            is_told = not str(result).startswith(
                ("The model is not", "The model got better", "The mix")
            )
            shifted = any(finding.code == "scores_shifted" for finding in result.findings)
            alarms.append("worse" in verdicts or is_told or shifted or not result.passed)
        work = f"monitor: a steady year of {month:,} rows a month"
        yield Figure(work, "any alarm", np.mean(alarms), at_most=0.06)


def steady_classes(repeats: int) -> Iterator[Figure]:
    """Every class of every month is a chance of a false alarm."""
    generator = np.random.default_rng(4)

    def side(rows, classes):
        truth, guess = generator.integers(classes, size=(2, rows))
        return {"truth": truth, "predicted": np.where(generator.random(rows) < 0.8, truth, guess)}

    for classes, month in ((3, 60), (20, 400)):
        alarms = []
        for _ in range(repeats):
            year = side(12 * month, classes) | {"month": np.arange(12 * month) % 12}
            result = acierto.monitor(data=year, reference=side(2000, classes), period="month")
            alarms.append(str(result).startswith(("It first went wrong", "The model got worse")))
        work = f"monitor: a steady year of {classes} classes"
        yield Figure(work, "called worse", np.mean(alarms), at_most=0.06)


def steady_answers(repeats: int) -> Iterator[Figure]:
    """A year of predictions with no outcomes, in months so small that ten points is mere noise."""
    generator = np.random.default_rng(3)
    for classes, month in ((3, 50), (20, 100)):
        shares, alarms = generator.dirichlet(np.full(classes, 5.0)), []
        for _ in range(repeats):
            then, now = (generator.choice(classes, size, p=shares) for size in (1000, 12 * month))
            year = {"predicted": now, "month": np.arange(len(now)) % 12}
            reference = {"truth": then, "predicted": then}
            result = acierto.monitor(data=year, reference=reference, period="month")
            alarms.append(any(finding.code == "scores_shifted" for finding in result.findings))
        work = f"monitor: a steady year of {classes} classes with no outcomes"
        yield Figure(work, "any alarm", np.mean(alarms), at_most=0.06)


def steady_label_sets(repeats: int) -> Iterator[Figure]:
    """A row's labels are easy or hard together, and the new rows may hold more of every label."""
    generator = np.random.default_rng(2)

    def side(rows, prevalence):
        truth = generator.random((rows, 6)) < prevalence
        is_wrong = generator.random((rows, 6)) < generator.beta(1, 6, (rows, 1))
        return acierto.tally(truth, truth ^ is_wrong, multilabel=True)

    for rows, prevalence in ((100, 0.2), (2000, 0.35)):
        results = (
            acierto.monitor(side(rows, prevalence), reference=side(rows, 0.2))
            for _ in range(repeats)
        )
        alarms = [str(one).startswith(("The model got worse", "The model now")) for one in results]
        work = f"monitor: steady sets of labels, {rows:,} rows"
        # Micro recall, micro specificity and the labels' recalls each have 2.5%; chance adds more.
        yield Figure(work, "any alarm", np.mean(alarms), at_most=0.09)


def drops_of_the_margin(repeats: int) -> Iterator[Figure]:
    generator = np.random.default_rng(1)

    def side(positives, recall):
        found = int(generator.binomial(positives, recall))
        return acierto.Tally.from_counts(tp=found, fn=positives - found, fp=50, tn=500)

    for positives in (30, 1000):
        passed = [
            acierto.monitor(
                side(positives, 0.85),
                reference=side(positives, 0.9),
                fail_if_worse="recall",
                margin=0.05,
            ).passed
            for _ in range(repeats)
        ]
        work = f"monitor: a drop of the margin, {positives:,} positives"
        yield Figure(work, "passes", np.mean(passed), at_most=0.06)


def figures(repeats: int) -> Iterator[Figure]:
    yield from steady_years(repeats // 3)
    yield from steady_classes(repeats // 3)
    yield from steady_answers(repeats)
    yield from steady_label_sets(repeats)
    yield from drops_of_the_margin(repeats)
