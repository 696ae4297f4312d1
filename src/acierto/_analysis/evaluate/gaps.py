"""Each slice less all the other rows, with intervals that all hold at once."""

from dataclasses import replace

import numpy as np

from acierto._analysis.model.subject import Subject
from acierto._analysis.records import Estimates, Limits, reason_at
from acierto._analysis.uncertainty.intervals.wilson import newcombe, wilson
from acierto._measures.catalogue import find
from acierto._types import Floats

_OF_TWO_CLASSES = ("accuracy", "recall", "fpr", "precision", "flag_rate")


def gaps_of(subject: Subject, slices: int) -> dict[str, Estimates]:
    """Each slice less all the other rows, with intervals that all hold at once."""
    if subject.counts is None or slices < 2:
        return {}
    names = _OF_TWO_CLASSES if subject.task == "binary" else _OF_TWO_CLASSES[:1]
    # Of two slices, one's gap is the other's with its sign changed.
    strict = subject.slice_sampling.for_tests(len(names) * (slices if slices > 2 else 1))
    estimator = replace(subject.estimator(by_group=True), sampling=strict)
    return {name: _gap(*estimator.against_rest(find(name)), strict.z) for name in names}


def _gap(values: Floats, rows: Floats, z: float) -> Estimates:
    own, rest = (Estimates(v, *wilson(v, n, z), {}) for v, n in zip(values, rows, strict=True))
    gap, (below, above) = own.value - rest.value, newcombe(own, rest)
    limits = Limits(gap - below, gap + above, "newcombe")
    return Estimates.within(gap, limits, reason_at(np.isnan(limits.low), "no_valid_interval"))
