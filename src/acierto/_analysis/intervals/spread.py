"""From an estimate's bias and variance to limits that respect its range."""

import math
from typing import NamedTuple

import numpy as np

from acierto._analysis.intervals.wilson import wilson
from acierto._analysis.records import Limits
from acierto._measures.counts import ratio
from acierto._types import Floats


class Spread(NamedTuple):
    """One side of an interval: the estimate less its bias, and its variance towards that side."""

    centre: Floats
    variance: Floats


def spread_limits(below: Spread, above: Spread, bounds: tuple[float, float], z: float) -> Limits:
    return Limits(_limit(below, bounds, -z), _limit(above, bounds, z), "jackknife")


def _limit(spread: Spread, bounds: tuple[float, float], z: float) -> Floats:
    least, most = bounds
    centre, reach = np.clip(spread.centre, least, most), z * np.sqrt(spread.variance)
    if math.isinf(least):
        return centre + reach
    if math.isinf(most):  # a ratio, which varies by factors
        with np.errstate(over="ignore", invalid="ignore"):
            scaled = centre * np.exp(ratio(reach, centre))
        return np.where(centre > 0, scaled, 0 if z < 0 else np.inf)
    # The farther of the normal limit and Wilson's, which leans away from a bound.
    share, reach = (centre - least) / (most - least), reach / (most - least)
    rows = ratio(np.maximum(share * (1 - share), np.abs(reach)), np.square(reach / z))
    leaning = wilson(share, rows, abs(z))
    limit = np.fmin(share + reach, leaning.low) if z < 0 else np.fmax(share + reach, leaning.high)
    return np.asarray(least + (most - least) * limit.clip(0, 1))
