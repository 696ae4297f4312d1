"""From an estimate's bias and variance to limits that respect its range."""

import math
from typing import NamedTuple

import numpy as np

from acierto._analysis.records import Limits
from acierto._analysis.uncertainty.intervals.wilson import wilson
from acierto._measures.counts import ratio
from acierto._types import Floats


class Spread(NamedTuple):
    """One side of an interval: the estimate less its bias, and its variance towards that side."""

    centre: Floats
    variance: Floats


def spread_limits(below: Spread, above: Spread, bounds: tuple[float, float], z: float) -> Limits:
    centres, variances = np.array([below, above]).swapaxes(0, 1)
    low, high = _limits(np.minimum(np.maximum(centres, bounds[0]), bounds[1]), variances, bounds, z)
    return Limits(low, high, "jackknife")


def _limits(centre: Floats, variance: Floats, bounds: tuple[float, float], z: float) -> Floats:
    """The lower side and the upper are the first axis."""
    least, most = bounds
    reach = np.sqrt(variance) * [[-z], [z]]
    if math.isinf(least):
        return np.asarray(centre + reach)
    if math.isinf(most):  # a ratio, which varies by factors
        with np.errstate(over="ignore", invalid="ignore"):
            scaled = centre * np.exp(ratio(reach, centre))
        return np.where(centre > 0, scaled, [[0.0], [np.inf]])
    # The farther of the normal limit and Wilson's, which leans away from a bound.
    share, reach = (centre - least) / (most - least), reach / (most - least)
    rows = ratio(np.maximum(share * (1 - share), np.abs(reach)), np.square(reach / z))
    normal, leaning = share + reach, wilson(share, rows, z)
    low = np.maximum(np.fmin(normal[0], leaning.low[0]), 0)
    high = np.minimum(np.fmax(normal[1], leaning.high[1]), 1)
    limits: Floats = least + (most - least) * np.array([low, high])
    return limits
