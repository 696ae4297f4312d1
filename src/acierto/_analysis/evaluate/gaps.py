"""Each slice less all the other rows, with intervals that all hold at once."""

from dataclasses import replace

import numpy as np

from acierto._analysis.evaluate.shortfall import Proportion
from acierto._analysis.model.subject import Subject
from acierto._analysis.records import Estimates, Limits
from acierto._analysis.uncertainty.intervals.wilson import wilson
from acierto._measures.catalogue import find

_OF_TWO_CLASSES = ("accuracy", "recall", "fpr", "precision", "flag_rate")


def gaps_of(subject: Subject, slices: int) -> dict[str, Estimates]:
    if subject.counts is None or slices < 2:
        return {}
    names = _OF_TWO_CLASSES if subject.task == "binary" else _OF_TWO_CLASSES[:1]
    # Bonferroni's correction. Of two slices, one's gap is the other's with its sign changed.
    intervals = len(names) * (slices if slices > 2 else 1)
    strict = replace(subject.slice_sampling, confidence=1 - 2 * subject.sampling.tail / intervals)
    estimator = replace(subject.estimator(by_group=True), sampling=strict)
    sides = {name: map(Proportion, *estimator.against_rest(find(name))) for name in names}
    return {name: _difference(own, rest, strict.z) for name, (own, rest) in sides.items()}


def _difference(own: Proportion, rest: Proportion, z: float) -> Estimates:
    """Newcombe's interval, which adds the distances to Wilson's limits in quadrature."""
    first, second = (wilson(one.value, one.rows, z) for one in (own, rest))
    gap = own.value - rest.value
    low = gap - np.hypot(own.value - first.low, second.high - rest.value)
    high = gap + np.hypot(first.high - own.value, rest.value - second.low)
    reasons = dict.fromkeys(np.flatnonzero(np.isnan(low)).tolist(), "no_valid_interval")
    return Estimates.within(gap, Limits(low, high, "newcombe"), reasons)
