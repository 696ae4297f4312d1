"""Figures as points within their intervals, for the page's tracks and for the charts alike."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from acierto._analysis.records import Estimate
from acierto._measures.catalogue import traits_of
from acierto._measures.titles import described
from acierto._messages import Language
from acierto._report import words


@dataclass(frozen=True)
class Range:
    label: str
    metric: str
    estimate: Estimate
    references: Mapping[str, float] = field(default_factory=dict)  # what it is judged against
    tone: str = ""  # "bad" or "unsure"
    change: str = ""  # the value with its sign, if it is a difference between two models
    question: str = ""  # in place of the metric's own, which is about rows

    def figure(self, language: Language) -> str:
        return self.change or words.figure(self.metric, self.estimate.value, language)

    @property
    def is_bounded(self) -> bool:
        return all(map(math.isfinite, traits_of(self.metric).measure.range))

    @property
    def extent(self) -> list[float]:
        own = (self.estimate.value, self.estimate.low, self.estimate.high)
        return [value for value in (*own, *self.references.values()) if math.isfinite(value)]


def span(ranges: Sequence[Range]) -> tuple[float, float]:
    """The ends of an axis that holds zero and all of these. Differences have zero in the middle."""
    values = [0.0, *(value for one in ranges for value in one.extent)]
    if ranges[0].change:
        reach = max(map(abs, values)) or 1.0
        step = 10.0 ** math.floor(math.log10(reach))
        return -math.ceil(reach / step) * step, math.ceil(reach / step) * step
    if any(one.is_bounded for one in ranges) or not any(values):
        values.append(1.0)
    step = 10.0 ** math.floor(math.log10(max(map(abs, values)) / 2))
    # Rounding first keeps a baseline of -1e-17 from opening a negative side.
    low, high = (round(end / step, 6) for end in (min(values), max(values)))
    return math.floor(low) * step, math.ceil(high) * step


def meaning(name: str, language: Language) -> str:
    question = language.show(described(name, "question"))
    is_lower_better = traits_of(name).measure.better == "lower"
    return f"{question} {language.say('charts.lower_is_better')}" if is_lower_better else question
