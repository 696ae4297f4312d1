"""How often `monitor` raises an alarm when nothing changed, and passes a drop of the margin."""

from collections.abc import Iterator
from functools import partial
from itertools import product

import numpy as np
from scipy.special import expit

import acierto
from benchmarks.harness import Figure


def scores(generator, rows, prevalence=0.3, skill=2.0):
    truth = generator.random(rows) < prevalence
    return {"truth": truth, "score": expit(generator.normal(skill * truth - 1.5))}


def answers(generator, rows, classes, refused=0.0):
    truth, guess = generator.integers(classes, size=(2, rows))
    predicted = np.where(generator.random(rows) < 0.8, truth, guess)
    return {"truth": truth, "predicted": np.where(generator.random(rows) < refused, -9, predicted)}


def label_sets(generator, rows):
    """A row's labels are easy or hard together."""
    truth = generator.random((rows, 6)) < 0.2
    predicted = truth ^ (generator.random((rows, 6)) < generator.beta(1, 6, (rows, 1)))
    sides = {"true": truth, "pred": predicted}
    return {
        f"{side}_{n}": held[:, at] for side, held in sides.items() for at, n in enumerate("abcdef")
    }


# How each kind of rows is drawn, and how many the reference and the new rows have.
POPULATIONS = {
    "scores, 10% positive": (partial(scores, prevalence=0.1), 500, 1200),
    "scores, 30% positive": (scores, 5000, 6000),
    "3 classes, 5% refused": (partial(answers, classes=3, refused=0.05), 2000, 1200),
    "20 classes": (partial(answers, classes=20), 2000, 4800),
    "few sets of labels": (label_sets, 100, 120),
    "sets of labels": (label_sets, 2000, 2400),
}


def one_population(repeats: int, populations=POPULATIONS) -> Iterator[Figure]:
    """The reference and the new rows are drawn alike, so any status but steady is false."""
    for name, has_outcomes, months in product(populations, (True, False), (0, 12)):
        generator, alarms = np.random.default_rng(0), []
        draw, earlier, later = POPULATIONS[name]
        for _ in range(runs := max(repeats // 3, 4) if months else repeats):
            now = {
                column: values
                for column, values in draw(generator, later).items()
                if has_outcomes or not column.startswith("tru")
            }
            now |= {"month": np.arange(later) % months} if months else {}
            period = "month" if months else None
            result = acierto.monitor(data=now, reference=draw(generator, earlier), period=period)
            alarms.append(result.status != "steady")
        rows = f"{name}{'' if has_outcomes else ', no outcomes'}{', by month' if months else ''}"
        yield Figure(f"monitor: {rows}", "not steady", sum(alarms) / runs, at_most=0.06)


def lasting_drops(repeats: int) -> Iterator[Figure]:
    """The model weakens in the third of six months, so little that single months often hide it."""
    generator, statuses = np.random.default_rng(5), []
    for _ in range(repeats):
        months = [scores(generator, 500, skill=2.0 if month < 2 else 1.5) for month in range(6)]
        now = {name: np.concatenate([one[name] for one in months]) for name in months[0]}
        now["month"] = np.repeat(range(6), 500)
        statuses.append(
            acierto.monitor(data=now, reference=scores(generator, 3000), period="month").status
        )
    work = "monitor: a small drop that lasts"
    yield Figure(work, "called recovered", statuses.count("recovered") / repeats, at_most=0.06)


def outcomes_lost_at_random(repeats: int) -> Iterator[Figure]:
    generator, alarms = np.random.default_rng(6), []
    for _ in range(repeats):
        now = scores(generator, 600)
        now["truth"] = np.where(generator.random(600) < 0.3, now["truth"], np.nan)
        result = acierto.monitor(data=now, reference=scores(generator, 500), missing="drop")
        alarms.append(any(finding.code == "outcomes_selected" for finding in result.findings))
    work = "monitor: 70% of outcomes lost at random"
    yield Figure(work, "called selected", np.mean(alarms), at_most=0.01)


def call_lists(repeats: int) -> Iterator[Figure]:
    """One population, in which only the top tenth of the scores get an outcome."""
    generator, alarms = np.random.default_rng(7), []
    for _ in range(repeats):
        now = scores(generator, 1500)
        is_called = now["score"] >= np.quantile(now["score"], 0.9)
        now["truth"] = np.where(is_called, now["truth"], np.nan)
        result = acierto.monitor(data=now, reference=scores(generator, 1500), missing="drop")
        alarms.append(result.status != "steady")
    yield Figure("monitor: a call list with a budget", "not steady", np.mean(alarms), at_most=0.06)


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
    yield from one_population(repeats)
    yield from lasting_drops(repeats // 3)
    yield from outcomes_lost_at_random(repeats)
    yield from call_lists(repeats)
    yield from drops_of_the_margin(repeats)
