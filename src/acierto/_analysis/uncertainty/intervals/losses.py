"""The interval of a mean loss, which is skewed: a few rows cost far more than the rest."""

import numpy as np

from acierto._analysis.records import Limits
from acierto._measures.counts import ratio
from acierto._types import Floats

FEWEST_FOR_A_LOSS = 10  # rows of each outcome; with fewer, the costly misses have not been seen


def loss_limits(
    value: Floats | float, variance: Floats | float, worst: Floats | float, most: float, z: float
) -> Limits:
    """Normal on the log scale. `worst` is what the costliest row adds to the mean.

    The upper limit allows for one more such row.
    """
    below, above = (
        z * ratio(np.sqrt(np.maximum(0, part)), value) for part in (variance, variance + worst**2)
    )
    high = np.minimum(value * np.exp(np.minimum(above, 500)), most)
    return Limits(value * np.exp(-below), high, "log_normal")
