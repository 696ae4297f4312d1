"""The change in a figure between two samples that share no row."""

import math
from dataclasses import dataclass, field

from acierto._analysis.differences import Difference, Gate, difference_of
from acierto._analysis.records import Estimate, Sampling
from acierto._analysis.uncertainty.intervals.wilson import newcombe
from acierto._analysis.uncertainty.paired.evidence import Evidence, deviate, gap
from acierto._analysis.uncertainty.student import normal_tail
from acierto._measures.metric import Metric


def unpaired(then: Estimate, now: Estimate, sampling: Sampling) -> Evidence | str:
    """Newcombe's hybrid of the two intervals, or the reason that there is none.

    It inherits whatever they allow for: small counts, weights and clusters.
    """
    for one in (now, then):
        if math.isnan(one.low) or math.isinf(one.high):
            return one.reason or "no_valid_interval"
    difference = gap(then.value, now.value)
    below, above = (float(reach) / sampling.z for reach in newcombe(now, then))

    def limits(alpha: float) -> tuple[float, float]:
        return difference - deviate(alpha) * below, difference + deviate(alpha) * above

    towards_zero = below if difference > 0 else above
    distance = abs(difference) / towards_zero if towards_zero else math.inf if difference else 0.0
    return Evidence("newcombe", 2 * normal_tail(distance), limits)


def change_in(metric: Metric, then: Estimate, now: Estimate, sampling: Sampling) -> Difference:
    evidence = unpaired(then, now, sampling)
    return difference_of(metric, then.value, now.value, evidence, sampling.confidence)


@dataclass(frozen=True)
class GateOverTime(Gate):
    reference: Estimate = field(default=Estimate(math.nan))

    @property
    def _fixed_reach(self) -> float:
        """More new rows narrow only their own side, so a small reference may leave no size."""
        then = self.reference
        return then.high - then.value if self._towards_worse < 0 else then.value - then.low
