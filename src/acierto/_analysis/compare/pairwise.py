"""The paired test of any two rivals, made only once."""

import math
from dataclasses import replace

from acierto._analysis.compare.rivals import Rivals
from acierto._analysis.records import Estimate
from acierto._analysis.uncertainty.paired.evidence import Evidence, gap, weaker
from acierto._analysis.uncertainty.runs import PairedRuns, Remedy
from acierto._measures.metric import Metric


class PairwiseTests:
    def __init__(self, rivals: Rivals) -> None:
        self._rivals, self._names = rivals, list(rivals.models)
        self._estimates: dict[tuple[str, str], Estimate] = {}
        self._tests: dict[tuple[str, int, int], Evidence | PairedRuns | str] = {}
        self.on_all_rows = rivals.on_all_rows and PairwiseTests(rivals.on_all_rows)

    def estimate(self, metric: Metric, model: str) -> Estimate:
        if metric.of_one_class and self._rivals.models[model].positive_index is None:
            return Estimate(math.nan, reason="class_dropped")
        if (key := (metric.name, model)) not in self._estimates:
            self._estimates[key] = self._rivals.models[model].estimate(metric)
        return self._estimates[key]

    def test(self, metric: Metric, *models: str) -> Evidence | str:
        """The later model against the earlier, or the reason that there is no test."""
        first, second = sorted(map(self._names.index, models))
        if (key := (metric.name, first, second)) not in self._tests:
            self._tests[key] = self._test(metric, (first, second))
        found = self._tests[key]
        return found.evidence() if isinstance(found, PairedRuns) else found

    def remedy(self, metric: Metric, *models: str) -> Remedy | None:
        """With runs, what would settle a difference that has been tested."""
        first, second = sorted(map(self._names.index, models))
        found = self._tests.get((metric.name, first, second))
        return found.remedy() if isinstance(found, PairedRuns) and found.difference else None

    def either_way(self, metric: Metric, *models: str) -> Evidence | str:
        """Claims only what also holds when the rows that a model left unanswered count as wrong."""
        answered = self.test(metric, *models)
        if isinstance(answered, str) or not self.on_all_rows:
            return answered
        if isinstance(whole := self.on_all_rows.test(metric, *models), str):
            return whole
        both = weaker(answered, whole)
        agree = self._gap(metric, *models) * self.on_all_rows._gap(metric, *models) > 0
        return both if agree else replace(both, p_value=1.0)

    def _gap(self, metric: Metric, first: str, second: str) -> float:
        return gap(self.estimate(metric, first).value, self.estimate(metric, second).value)

    def _test(self, metric: Metric, pair: tuple[int, int]) -> Evidence | PairedRuns | str:
        old, new = (self.estimate(metric, self._names[at]) for at in pair)
        if undefined := [one for one in (old, new) if math.isnan(one.value)]:
            return undefined[0].reason or "empty_denominator"
        if "thin_classes" in (old.reason, new.reason):  # their biases do not cancel
            return "thin_classes"
        if not self._rivals.can_test(metric):
            return "no_valid_interval"
        difference = gap(old.value, new.value)
        on_rows = self._rivals.evidence(metric, pair, difference)
        if isinstance(on_rows, str) or not self._rivals.sample.runs:
            return on_rows
        first, second = (self._rivals.models[self._names[at]].over_runs(metric) for at in pair)
        return PairedRuns(first, second, difference, on_rows)
