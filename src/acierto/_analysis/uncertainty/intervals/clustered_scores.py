"""Score metrics of clustered rows, from the sums of the rows' influences within each cluster."""

import numpy as np

from acierto._analysis.records import Estimate, Limits
from acierto._analysis.uncertainty.clusters import FEWEST_CLUSTERS, UNSEEN, rows_worth
from acierto._analysis.uncertainty.influence import ClusterSpread
from acierto._analysis.uncertainty.intervals.means import FEWEST_FOR_A_LOSS
from acierto._analysis.uncertainty.intervals.wilson import wilson
from acierto._analysis.uncertainty.student import as_student
from acierto._measures.measure import Family, Measure
from acierto._types import Floats


def clustered_estimate(
    measure: Measure, value: float, spread: ClusterSpread[float], z: float
) -> Estimate:
    spreads = ClusterSpread(*map(np.asarray, spread))
    with np.errstate(divide="ignore", invalid="ignore"):  # the limits are then withheld
        limits = clustered_limits(measure, np.asarray(value), spreads, z)
    return Estimate(value, reason="few_clusters") if np.isnan(limits.low) else limits.around(value)


def clustered_limits(
    measure: Measure, value: Floats, spread: ClusterSpread[Floats], z: float
) -> Limits:
    """The limits of any score metric, on the scale that suits its range; NaN with few clusters."""
    t = as_student(z, spread.clusters - 1)
    if measure.statistic == "mean_loss":
        # The upper limit allows for one more cluster as costly as the worst that was seen.
        below, above = (np.sqrt(spread.variance + more * spread.largest) for more in (0, 2))
        low, high = (
            value * np.exp(np.minimum(t * error / value, 500)) for error in (-below, above)
        )
    elif measure.range == (0, 1):
        unseen: Floats | float = UNSEEN
        if measure.family is Family.CURVE:  # a bad cluster spoils only the pairs that it is in
            unseen *= 2 * value * (1 - value) + 1 / (spread.fewest + 1)
        low, high, _ = wilson(
            value, rows_worth(value, spread.variance, spread.fewest, np.inf, unseen), t
        )
    else:
        reach = as_student(z, spread.fewest - 1) * np.sqrt(spread.variance)
        low, high = value - reach, value + reach
    needed = FEWEST_FOR_A_LOSS if measure.needs_probabilities else FEWEST_CLUSTERS
    low, high = np.where(spread.fewest >= needed, np.clip([low, high], *measure.range), np.nan)
    return Limits(low, high, "cluster_sums")
