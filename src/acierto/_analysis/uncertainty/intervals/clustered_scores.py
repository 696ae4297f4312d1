"""Score metrics of clustered rows, from the sums of the rows' influences within each cluster."""

import math

import numpy as np

from acierto._analysis.records import Estimate
from acierto._analysis.uncertainty.clusters import FEWEST_CLUSTERS, UNSEEN, rows_worth
from acierto._analysis.uncertainty.influence import ClusterSpread
from acierto._analysis.uncertainty.intervals.means import FEWEST_FOR_A_LOSS
from acierto._analysis.uncertainty.intervals.wilson import wilson
from acierto._analysis.uncertainty.student import as_student
from acierto._measures.measure import Family, Measure


def clustered_estimate(measure: Measure, value: float, spread: ClusterSpread, z: float) -> Estimate:
    """The limits of any score metric, on the scale that suits its range."""
    is_loss = measure.statistic == "mean_loss"
    if not spread.fewest >= (FEWEST_FOR_A_LOSS if measure.needs_probabilities else FEWEST_CLUSTERS):
        return Estimate(value, reason="few_clusters")
    t = float(as_student(z, spread.clusters - 1))
    if is_loss:
        # The upper limit allows for one more cluster as costly as the worst that was seen.
        below, above = (math.sqrt(spread.variance + more * spread.largest) for more in (0, 2))
        low, high = (value * math.exp(min(t * error / value, 500)) for error in (-below, above))
    elif measure.range == (0, 1):
        unseen = UNSEEN
        if measure.family is Family.CURVE:  # a bad cluster spoils only the pairs that it is in
            unseen *= 2 * value * (1 - value) + 1 / (spread.fewest + 1)
        share, clusters = np.asarray(value), np.asarray(spread.fewest)
        worth = rows_worth(share, np.asarray(spread.variance), clusters, np.inf, unseen)
        low, high = map(float, wilson(share, worth, t)[:2])
    else:
        reach = float(as_student(z, spread.fewest - 1)) * math.sqrt(spread.variance)
        low, high = value - reach, value + reach
    least, most = measure.range
    return Estimate(value, max(min(low, value), least), min(max(high, value), most), "cluster_sums")
