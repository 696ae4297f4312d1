"""Limits for a sum of money over rows, most of which comes from a few large ones."""

import math

import numpy as np

from acierto._analysis.records import Estimate, Sampling
from acierto._analysis.uncertainty.influence import ScoredRows
from acierto._analysis.uncertainty.student import as_student
from acierto._tally.amounts import row_weight
from acierto._types import Floats

_UNSEEN = 0.5  # rows or clusters that might have gone the other way


def skewed_total(values: Floats, rows: ScoredRows, stakes: Floats, sampling: Sampling) -> Estimate:
    """The sum of `values` over as many new rows. `stakes` is what each entry turns on its outcome.

    As in Wilson's interval, the variance is the one at each limit: it grows towards the long tail
    by the third moment over the second.
    """
    mass, squares, z = rows.mass, rows.amounts.squared_mass, sampling.z
    total = float(mass @ values)
    apart = rows.within_classes(values) if sampling.fixed_classes else values - total / mass.sum()
    variance = rows.variance(apart)
    third = float((squares * row_weight(squares, mass)) @ apart**3)
    surprise = _size_biased_mean(squares @ np.square(stakes), mass @ stakes)
    if rows.clusters is not None:
        own = np.bincount(rows.clusters, mass * stakes).astype(np.float64)
        surprise = max(surprise, _size_biased_mean(own @ own, own.sum()))
        clusters = int(np.count_nonzero(np.bincount(rows.clusters)))
        if clusters < 2:
            return Estimate(total, reason="few_clusters")
        sums = np.bincount(rows.clusters, mass * apart)
        z = float(as_student(z, clusters - 1))
        if (between := float(sums @ sums) * clusters / (clusters - 1)) > variance:
            variance, third = between, float((sums**3).sum())
    growth = third / variance if variance else 0.0
    variance += _UNSEEN * surprise**2

    def reach(growth: float) -> float:
        pull = z * z * growth / 2
        return pull + math.sqrt(z * z * variance + pull * pull)

    # A sample that lacks its large hits also hides its skew, which the stakes of the misses show.
    low, high = total - reach(-growth), total + reach(max(growth, surprise))
    return Estimate(total, low, high, "skewed_total")


def _size_biased_mean(squares: Floats, total: Floats) -> float:
    """The stake of the row or cluster in which a typical unit of money lies."""
    return float(squares / total) if total else 0.0
