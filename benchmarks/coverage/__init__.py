"""How often the 95% intervals hold the truth, and how wide they are, on synthetic samples.

REPEATS in the environment sets the size of the run. Below 200, scenarios have too few samples.
"""

import os
from collections.abc import Iterator

from benchmarks.coverage import (
    actions,
    choosing,
    decisions,
    entities,
    few_labels,
    labels,
    lists,
    monitoring,
    operating_points,
    paired,
    paired_shapes,
    plans,
    runs,
    scores,
    sizes,
    spots,
    studies,
    study_metrics,
)
from benchmarks.harness import Figure

PARTS = (
    labels.labels,
    labels.jackknife,
    labels.long_tails,
    labels.weighted,
    labels.multilabel,
    labels.weak_slices,
    scores.scores,
    scores.deciles,
    scores.tuning,
    paired.figures,
    paired_shapes.figures,
    operating_points.figures,
    runs.figures,
    studies.figures,
    study_metrics.figures,
    choosing.figures,
    sizes.figures,
    plans.figures,
    spots.figures,
    monitoring.figures,
    decisions.figures,
    actions.figures,
    lists.figures,
    few_labels.figures,
    entities.coverage,
    entities.false_alarms,
)


def figures() -> Iterator[Figure]:
    repeats = int(os.environ.get("REPEATS", "1000"))
    for part in PARTS:
        yield from part(repeats)
