"""Score metrics and tuned thresholds, for independent rows."""

from collections.abc import Iterator
from itertools import product
from statistics import NormalDist

import numpy as np

import acierto
from acierto._analysis.deciles import deciles_for
from acierto._analysis.model.models import model_of
from acierto._analysis.records import Sampling
from benchmarks.coverage.record import PREVALENCES, SIZES, Record
from benchmarks.harness import Figure


def scored_rows(rows, prevalence, area, generator):
    """Calibrated probabilities from two normal classes whose ROC AUC is `area`."""
    gap = 2**0.5 * NormalDist().inv_cdf(area)
    truth = generator.random(rows) < prevalence
    evidence = gap * (generator.normal(size=rows) + gap * truth - gap / 2)
    return truth, 1 / (1 + (1 - prevalence) / prevalence * np.exp(-evidence))


def scores(repeats) -> Iterator[Figure]:
    names, generator = (
        ("roc_auc", "average_precision", "log_loss", "brier"),
        np.random.default_rng(0),
    )
    plain, with_weights = Record(), Record()
    for prevalence, area in product(PREVALENCES, (0.65, 0.85, 0.98)):
        truth, score = scored_rows(2_000_000, prevalence, area, generator)
        population = acierto.evaluate(truth, score=score)
        for rows, repeat in product(SIZES, range(repeats)):
            truth, score = scored_rows(rows, prevalence, area, generator)
            weight = generator.lognormal(0, 1, rows) if repeat % 3 == 0 else None
            result, record = (
                acierto.evaluate(truth, score=score, weight=weight),
                plain if weight is None else with_weights,
            )
            for name in names:
                record.add(
                    (rows, prevalence, area),
                    name,
                    population[name].value,
                    result[name].low,
                    result[name].high,
                )
    yield from plain.figures("ROC AUC", names[:1], 0.87, 0.95)
    yield from plain.figures("Average precision", names[1:2], 0.75, 0.95)
    yield from plain.figures("Log loss and Brier", names[2:], 0.85, 0.93)
    yield from with_weights.figures("Weighted: the four score metrics", names, 0.75, 0.93)


def deciles(repeats) -> Iterator[Figure]:
    """The intervals are for new rows that are cut at the sample's scores, so the truth is too."""
    record, generator = Record(), np.random.default_rng(0)
    for prevalence, area in product((0.5, 0.05), (0.65, 0.9)):
        truth, score = scored_rows(1_000_000, prevalence, area, generator)
        classes = [np.sort(-score[side]) for side in (truth, ~truth)]
        for rows, _ in product((200, 2000), range(repeats // 4)):
            truth, score = scored_rows(rows, prevalence, area, generator)
            if not truth.any():
                continue
            model = model_of(acierto.tally(truth, score=score)._counted, Sampling())
            cuts = [-np.inf, *np.sort(-score)[rows // 10 - 1 : -1 : rows // 10], np.inf]
            tp, fp = (np.diff(one.searchsorted(cuts)) for one in classes)
            rate, share = tp / (tp + fp), tp.sum() / (tp + fp).sum()
            real = {"rate": rate, "lift": rate / share, "gain": np.cumsum(tp) / tp.sum()}
            for (name, found), at in product(deciles_for(model).figures.items(), range(10)):
                scenario = (rows, prevalence, area, at)
                record.add(scenario, name, real[name][at], found.low[at], found.high[at])
    for name in ("rate", "lift", "gain"):
        yield from record.figures(f"Deciles: {name}", [name], 0.85, 0.94)


def tuning(repeats) -> Iterator[Figure]:
    generator = np.random.default_rng(0)
    truth, score = scored_rows(1_000_000, 0.2, 0.8, generator)
    curve = acierto.evaluate(truth, score=score).table("thresholds")
    for rows in (100, 1000):
        errors, held = [], []
        for _ in range(repeats // 2):
            truth, score = scored_rows(rows, 0.2, 0.8, generator)
            decision = acierto.decide(truth, score=score)
            real = curve["f1"][np.searchsorted(-curve["threshold"], -decision.threshold)]
            errors.append((decision["f1"].value - real, decision.expected.value - real))
            held.append(decision["f1"].low <= real <= decision["f1"].high)
        before, after = np.mean(errors, axis=0)
        work = f"F1 of a threshold tuned on {rows:,} rows"
        yield Figure(work, "bias, uncorrected", before)
        yield Figure(work, "bias, corrected", after, -0.02, 0.02)
        yield Figure(work, "coverage", np.mean(held), 0.92)
