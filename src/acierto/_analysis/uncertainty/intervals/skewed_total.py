"""Limits for a sum of money over rows, most of which comes from a few large ones."""

import math

import numpy as np

from acierto._analysis.records import Estimate, Sampling
from acierto._analysis.uncertainty.influence import ScoredRows
from acierto._analysis.uncertainty.student import as_student
from acierto._tally.amounts import row_weight
from acierto._types import Floats

_UNSEEN_ROWS = 0.5


def skewed_total(values: Floats, rows: ScoredRows, surprise: float, sampling: Sampling) -> Estimate:
    """The sum of `values` over as many new rows. `surprise` is the size of a row that none shows.

    As in Wilson's interval, the variance is the one at each limit: it grows towards the long tail
    by the third moment over the second.
    """
    mass, squares, z = rows.mass, rows.amounts.squared_mass, sampling.z
    total = float(mass @ values)
    apart = rows.within_classes(values) if sampling.fixed_classes else values - total / mass.sum()
    variance = rows.variance(apart)
    third = float((squares * row_weight(squares, mass)) @ apart**3)
    if rows.clusters is not None:
        clusters = int(np.count_nonzero(np.bincount(rows.clusters)))
        if clusters < 2:
            return Estimate(total, reason="few_clusters")
        sums = np.bincount(rows.clusters, mass * apart)
        z = float(as_student(z, clusters - 1))
        if (between := float(sums @ sums) * clusters / (clusters - 1)) > variance:
            variance, third = between, float((sums**3).sum())
    growth = third / variance if variance else 0.0
    variance += _UNSEEN_ROWS * surprise**2

    def reach(growth: float) -> float:
        pull = z * z * growth / 2
        return pull + math.sqrt(z * z * variance + pull * pull)

    # A sample that lacks its large hits also hides its skew, which the stakes of the misses show.
    low, high = total - reach(-growth), total + reach(max(growth, surprise))
    return Estimate(total, low, high, "skewed_total")
