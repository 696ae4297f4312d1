"""The paired test of any two models on any metric, each made once."""

import math
from collections.abc import Mapping
from functools import cache, lru_cache

from acierto._analysis.compare.rivals import Rivals
from acierto._analysis.records import Estimate
from acierto._analysis.uncertainty.paired.evidence import Evidence, gap
from acierto._measures.metric import Metric


class Duels:
    def __init__(self, rivals: Rivals, estimates: Mapping[str, Mapping[str, Estimate]]) -> None:
        """`estimates` are by model, in the rivals' order, and then by metric."""
        self._models, self._estimates = list(estimates), list(estimates.values())
        self._tests: dict[tuple[str, int, int], Evidence | str] = {}
        self.labels = cache(rivals.labels)
        self._scores = lru_cache(1)(rivals.scores)  # these hold several numbers for every row

    def test(self, metric: Metric, *models: str) -> Evidence | str:
        """The later model against the earlier, or the reason that there is no test."""
        first, second = sorted(map(self._models.index, models))
        if (key := (metric.name, first, second)) not in self._tests:
            self._tests[key] = self._test(metric, (first, second))
        return self._tests[key]

    def _test(self, metric: Metric, pair: tuple[int, int]) -> Evidence | str:
        old, new = (self._estimates[at][metric.name] for at in pair)
        if undefined := [one for one in (old, new) if math.isnan(one.value)]:
            return undefined[0].reason or "empty_denominator"
        if "thin_classes" in (old.reason, new.reason):  # their biases do not cancel
            return "thin_classes"
        paired = self._scores(pair) if metric.measure.family.needs_scores else self.labels(pair)
        assert paired is not None
        return paired.evidence(metric, gap(old.value, new.value))
