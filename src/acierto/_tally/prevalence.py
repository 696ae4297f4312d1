"""A tally of two classes, reweighted to another share of positives."""

from dataclasses import replace

import numpy as np

from acierto._tally.amounts import sum_by
from acierto._tally.operations import reweight
from acierto._tally.task import Settled


def reweighted(settled: Settled, prevalence: float) -> Settled:
    """The total mass and the rows stay as they were. Both classes must have some mass."""
    is_positive = (settled.truth == settled.positive_index).astype(np.int64)
    mass = sum_by(is_positive, settled.amounts.mass, 2)
    factors = mass.sum() * np.array([1 - prevalence, prevalence]) / mass
    cells = reweight(settled.counted.cells, factors[is_positive])
    return replace(settled, counted=replace(settled.counted, cells=cells))
