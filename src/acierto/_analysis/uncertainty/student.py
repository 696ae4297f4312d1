"""Student's t by Wallace's approximation, which inverts exactly: intervals and p-values agree."""

import math

import numpy as np

from acierto._types import Floats


def as_normal(t: float, freedom: float) -> float:
    """The normal deviate with the same tail."""
    if math.isinf(freedom):
        return t
    return float(_shrinkage(freedom)) * math.sqrt(freedom * math.log1p(t * t / freedom))


def as_student(z: float, freedom: Floats | float) -> Floats:
    """The t with the same tail; NaN with less than one degree of freedom."""
    freedom = np.where(freedom >= 1, np.minimum(freedom, 1e18), np.nan)
    return np.sqrt(freedom * np.expm1((z / _shrinkage(freedom)) ** 2 / freedom))


def _shrinkage(freedom: Floats | float) -> Floats | float:
    return (8 * freedom + 1) / (8 * freedom + 3)


def normal_tail(z: float) -> float:
    return math.erfc(z / math.sqrt(2)) / 2
