"""What one row loses, given the probability that it gave to what happened."""

import numpy as np

from acierto._types import Floats

_EPSILON = float(np.finfo(np.float64).eps)

# What a binned score table sums for each cell before its scores are coarsened.
SUMS = (
    "log_loss_if_positive",
    "log_loss_if_negative",
    "brier_if_positive",
    "brier_if_negative",
    "score",
    "outside_unit_range",
)


def log_loss(probability: Floats, epsilon: float = _EPSILON) -> Floats:
    """Clipped, so that one confident miss is very costly but not infinite."""
    return -np.log(np.clip(probability, epsilon, 1 - epsilon))


def squared_error(probability: Floats) -> Floats:
    return np.square(1 - probability)
