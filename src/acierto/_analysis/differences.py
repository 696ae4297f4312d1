"""A metric's difference between two models or two times, and the gate on it."""

import math
from dataclasses import dataclass, field, replace
from typing import Literal

from acierto._analysis.model.base import Model
from acierto._analysis.uncertainty.paired.evidence import Evidence, gap
from acierto._analysis.uncertainty.sample_size import Pilot, Size
from acierto._errors import refusal
from acierto._measures.catalogue import traits_of
from acierto._measures.metric import Metric

Verdict = Literal["better", "worse", "higher", "lower", "undecided"]


@dataclass(frozen=True)
class Difference:
    """A model's value less the reference's. What cannot be given is NaN, and `reason` says why."""

    reference: float
    value: float
    difference: float
    low: float = math.nan
    high: float = math.nan
    p_value: float = math.nan
    method: str | None = None
    verdict: Verdict = "undecided"
    reason: str | None = None

    @property
    def is_tested(self) -> bool:
        return self.method is not None


def difference_of(
    metric: Metric, reference: float, value: float, evidence: Evidence | str, confidence: float
) -> Difference:
    """`evidence` is the test, or the reason that there is none."""
    untested = Difference(reference, value, gap(reference, value))
    if isinstance(evidence, str):
        return replace(untested, reason=evidence)
    least, most = metric.measure.range
    low, high = evidence.limits(1 - confidence)
    verdict: Verdict = "undecided"
    if low > 0 or high < 0:
        verdict = "higher" if low > 0 else "lower"
        if metric.measure.better != "neither":
            verdict = "better" if verdict == metric.measure.better else "worse"
    return replace(
        untested,
        low=max(low, least - most),
        high=min(high, most - least),
        p_value=evidence.p_value,
        method=evidence.method,
        verdict=verdict,
    )


@dataclass(frozen=True)
class Gate:
    """That a model is not shown to be worse or, with a margin, that a larger drop is ruled out."""

    model: str
    metric: str
    outcome: Difference
    margin: float | None = None
    pilot: Pilot | None = None  # the rows that the outcome rests on, if they can be scaled
    passes_at: Size | None = field(default=None, kw_only=True)  # if the test was tried on more rows
    on_all_rows: bool = field(default=False, kw_only=True)  # dropped answers count as wrong

    @property
    def drop(self) -> float:
        """How much worse the value is than the reference's; negative if it is better."""
        return self._towards_worse * self.outcome.difference

    @property
    def largest_drop(self) -> float:
        """The largest that the interval allows."""
        return max(self._towards_worse * limit for limit in (self.outcome.low, self.outcome.high))

    @property
    def passed(self) -> bool:
        if self.margin is not None:
            return self.largest_drop <= self.margin
        return self.outcome.is_tested and self.outcome.verdict != "worse"

    @property
    def needed(self) -> Size | None:
        """The size of a study that would pass, if only the interval's width fails the gate."""
        if self.margin is None or not (self.pilot and self.drop < self.margin < self.largest_drop):
            return None
        return self.passes_at or self.pilot.needed(
            self.drop, self.largest_drop, self.margin, fixed=self._fixed_reach
        )

    @property
    def _fixed_reach(self) -> float:
        """The part of the interval that more rows cannot narrow."""
        return 0.0

    @property
    def _towards_worse(self) -> int:
        return 1 if traits_of(self.metric).measure.better == "lower" else -1


def check_gate(metric: Metric, reference: Model) -> None:
    if metric.of_one_class and reference.positive_index is None:
        average = reference.usual_average
        raise refusal("compare.errors.gate_needs_average", name=metric.name, average=average)
    if metric.of_one_class or reference.scores:
        reference.check_positive_is_known()
