"""A label metric as a function of sums over the classes, around the observed counts."""

import numpy as np

from acierto._measures.counts import Counts, ratio
from acierto._measures.metric import Metric
from acierto._types import Floats

_NUDGE = 1e-6


class Additive:
    """Terms and sums have the terms on their first axis, then variants, groups and classes."""

    def __init__(self, metric: Metric, positive: int, counts: Counts) -> None:
        self._metric, self._positive = metric, positive
        self._terms = self._terms_of(counts.map(lambda count: count[None]))
        self.sums = self._terms.sum(axis=-1)
        self.value = self.of(self.sums)[0]

    def of(self, sums: Floats) -> Floats:
        if not self._metric.of_one_class:
            return self._metric.combine(tuple(sums))
        # Profit grows with the rows, so every figure is taken on a total of one.
        return self._metric.measure(Counts(*ratio(sums, sums.sum(axis=0))))

    def change(self, variants: Counts) -> Floats:
        """What each class's terms gain if it has these counts instead."""
        terms = self._terms_of(variants)
        terms -= self._terms
        return terms

    def _terms_of(self, counts: Counts) -> Floats:
        if self._metric.of_one_class:
            return np.where(np.arange(counts.tp.shape[-1]) == self._positive, counts, 0.0)
        return np.array(self._metric.terms(counts))


class Tangent:
    """The same, to first order and for one group: a single term, which is the metric itself."""

    def __init__(self, curve: Additive) -> None:
        self._curve, self.value, self.sums = curve, curve.value, curve.value[None, None]
        sums = curve.sums[:, 0]
        steps = _NUDGE * (np.abs(sums) + np.abs(sums[sums != 0]).min(initial=np.inf))[:, 0]
        rise = curve.of(sums + np.diag(steps)) - curve.of(sums - np.diag(steps))
        self._slopes = np.nan_to_num(rise / (2 * steps))

    def of(self, sums: Floats) -> Floats:
        return np.asarray(sums[0])

    def change(self, variants: Counts) -> Floats:
        return np.asarray(
            np.einsum("t,t...->...", self._slopes, self._curve.change(variants))[None]
        )
