"""The change in a figure between two samples that share no row."""

import math

from acierto._analysis.records import Estimate, Sampling
from acierto._analysis.uncertainty.paired.evidence import Evidence, deviate, gap, normal_tail


def unpaired(then: Estimate, now: Estimate, sampling: Sampling) -> Evidence | str:
    """Newcombe's hybrid of the two intervals, or the reason that there is none.

    It inherits whatever they allow for: small counts, weights and clusters.
    """
    for one in (now, then):
        if math.isnan(one.low) or math.isinf(one.high):
            return one.reason or "no_valid_interval"
    difference = gap(then.value, now.value)
    below = math.hypot(now.value - now.low, then.high - then.value) / sampling.z
    above = math.hypot(now.high - now.value, then.value - then.low) / sampling.z

    def limits(alpha: float) -> tuple[float, float]:
        return difference - deviate(alpha) * below, difference + deviate(alpha) * above

    towards_zero = below if difference > 0 else above
    distance = abs(difference) / towards_zero if towards_zero else math.inf if difference else 0.0
    return Evidence("newcombe", 2 * normal_tail(distance), limits)
