"""KS, calibration slope and intercept, lift, net benefit and the flag rate: coverage."""

from collections.abc import Iterator

import numpy as np

from acierto._analysis.records import Sampling
from acierto._measures.catalogue import find
from acierto._measures.labels import net_benefit
from acierto._measures.metric import Metric
from benchmarks.coverage.record import Record
from benchmarks.coverage.studies import of_labels, of_scores
from benchmarks.coverage.study_samples import Design, draw
from benchmarks.harness import Figure

OF_SCORES = [find(name) for name in ("ks", "calibration_slope", "calibration_intercept")]
OF_LABELS = [find("lift"), find("flag_rate"), Metric("net_benefit", net_benefit.at_threshold(0.5))]
NAMES = [metric.name for metric in (*OF_SCORES, *OF_LABELS)]
INDEPENDENT = [Design(rows, 1, 0, True, skill) for rows in (60, 400) for skill in (0.1, 0.7, 1.5)]
CLUSTERED = [Design(40, size, 0.5, size == 3, 0.7) for size in (3, 20)]
STUDIES = {
    "independent rows": (INDEPENDENT, {}),
    "weighted rows": (INDEPENDENT[3:], {"is_weighted": True}),
    "a prevalence of 10%": (INDEPENDENT[3:], {"prevalence": 0.1}),
    "a prevalence of 2%": (INDEPENDENT[3:], {"prevalence": 0.02}),
    "clusters": (CLUSTERED, {}),
}


def estimates(sample, sampling):
    return [*of_scores(sample, OF_SCORES, sampling), *of_labels(sample, OF_LABELS, sampling)]


def record_of(designs, options, repeats, population=400_000):
    record, generator = Record(), np.random.default_rng(0)
    sampling = Sampling(prevalence=options.get("prevalence"))
    for design in designs:
        everyone = design._replace(clusters=population, size=1)
        truths = estimates(draw(everyone, generator, **options), sampling)
        for _ in range(repeats):
            found = estimates(draw(design, generator, **options), sampling)
            for name, (truth, *_), (_, low, high) in zip(NAMES, truths, found, strict=True):
                record.add(design, name, truth, low, high)
    return record


def figures(repeats: int) -> Iterator[Figure]:
    for study, (designs, options) in STUDIES.items():
        record = record_of(designs, options, repeats)
        for name in dict.fromkeys(
            name for (name, _), held in record.held.items() if len(held) >= 50
        ):
            yield from record.figures(f"{name}, {study}", [name], 0.88, 0.93)
