"""The tails of the normal distribution and of Student's t. SciPy is loaded only for the latter."""

import math

import numpy as np

from acierto._types import Floats


def normal_tail(z: float) -> float:
    return math.erfc(z / math.sqrt(2)) / 2


def student_tail(t: float, freedom: float) -> float:
    if math.isinf(freedom):
        return normal_tail(t)
    from scipy.special import stdtr

    return float(stdtr(freedom, -t))


def as_student(z: float, freedom: Floats | float) -> Floats:
    """The t with the same tail as z; NaN with less than one degree of freedom."""
    if np.isinf(freedom).all():
        return np.full(np.shape(freedom), z)
    from scipy.special import stdtrit

    # Each quantile is a search, and thousands of slices share a few numbers of clusters.
    distinct, place = np.unique(np.where(freedom >= 1, freedom, np.nan), return_inverse=True)
    quantiles = np.asarray(-stdtrit(distinct, normal_tail(z)), np.float64)
    return quantiles[place.reshape(np.shape(freedom))]
