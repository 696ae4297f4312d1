"""KS, which at the threshold where it is reached is twice the balanced accuracy, less one."""

import math
from dataclasses import replace

from acierto._analysis.records import Estimate
from acierto._analysis.uncertainty.labels import LabelEstimator
from acierto._measures.catalogue import find


def estimate_ks(gap: float, at_gap: LabelEstimator) -> Estimate:
    """The widest gap in a sample flatters, so the lower limit holds at all thresholds together."""
    sampling = at_gap.sampling
    # Kolmogorov's critical value, in standard errors of the gap where that varies most.
    deviate = math.sqrt(-2 * math.log(sampling.tail))
    strict = replace(sampling, confidence=math.erf(deviate / math.sqrt(2)))
    cautious, usual = (
        replace(at_gap, sampling=one).estimate(find("balanced_accuracy"))[0]
        for one in (strict, sampling)
    )
    if usual.reason:
        return Estimate(abs(gap), reason=usual.reason)
    low, high = (cautious.low, usual.high) if gap >= 0 else (1 - cautious.high, 1 - usual.low)
    value = min(abs(gap), 1.0)
    return Estimate(value, min(max(2 * low - 1, 0), value), max(2 * high - 1, value), "kolmogorov")
