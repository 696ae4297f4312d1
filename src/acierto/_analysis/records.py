"""Figures with their uncertainty, and findings."""

import math
import operator
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple, Self, SupportsFloat

import numpy as np

from acierto._analysis.explore.conditions import in_words
from acierto._measures.titles import title
from acierto._messages import Language, Message, message
from acierto._types import Floats, Mask

Operation = Callable[[float, float], float]
Method = Callable[["Estimate", SupportsFloat], float]


def _on_values(operation: Operation) -> tuple[Method, Method]:
    """An operator's method and its reflection. The result is a plain number, with no interval."""

    def plain(one: Any) -> Any:
        return one.value if isinstance(one, Estimate) else one

    return (
        lambda self, other: operation(self.value, plain(other)),
        lambda self, other: operation(plain(other), self.value),
    )


@dataclass(frozen=True)
class Estimate:
    """A metric's value and its interval. What cannot be given is NaN, and `reason` says why.

    Beside a number it equals, compares and calculates as its value, and it is formatted as one.

    >>> import acierto
    >>> recall = acierto.evaluate(acierto.Tally.from_counts(tp=5, fp=10, fn=15, tn=70))["recall"]
    >>> float(recall), round(recall.low, 2), round(recall.high, 2), recall.method
    (0.25, 0.11, 0.47, 'wilson')
    """

    value: float
    low: float = math.nan
    high: float = math.nan
    method: str | None = None
    reason: str | None = None

    def __float__(self) -> float:
        return self.value

    def __int__(self) -> int:
        return int(self.value)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Floats:
        return np.array(self.value, dtype, copy=copy)

    __add__, __radd__ = _on_values(operator.add)
    __sub__, __rsub__ = _on_values(operator.sub)
    __mul__, __rmul__ = _on_values(operator.mul)
    __truediv__, __rtruediv__ = _on_values(operator.truediv)
    __floordiv__, __rfloordiv__ = _on_values(operator.floordiv)
    __mod__, __rmod__ = _on_values(operator.mod)
    __pow__, __rpow__ = _on_values(operator.pow)

    def __pos__(self) -> float:
        return self.value

    def __neg__(self) -> float:
        return -self.value

    def __abs__(self) -> float:
        return abs(self.value)

    def __eq__(self, other: object) -> bool:
        """Two estimates are equal only if their intervals are too."""
        return vars(self) == vars(other) if isinstance(other, Estimate) else self.value == other

    def __hash__(self) -> int:
        return hash(self.value)

    def __lt__(self, other: SupportsFloat) -> bool:
        return self.value < float(other)

    def __le__(self, other: SupportsFloat) -> bool:
        return self.value <= float(other)

    def __gt__(self, other: SupportsFloat) -> bool:
        return self.value > float(other)

    def __ge__(self, other: SupportsFloat) -> bool:
        return self.value >= float(other)

    def __round__(self, digits: int | None = None) -> float:
        return round(self.value, digits)

    def __format__(self, spec: str) -> str:
        return format(self.value, spec) if spec else str(self)


@dataclass(frozen=True)
class Finding:
    """Something that the reader should know. `str()` gives its sentence, in the result's language.

    >>> import acierto
    >>> result = acierto.evaluate(acierto.Tally.from_counts(tp=5, fp=10, fn=15, tn=70))
    >>> [finding.code for finding in result.findings]
    ['no_skill', 'below_baseline', 'accuracy_misleads']
    """

    code: str
    severity: Literal["warning", "note"]
    values: Mapping[str, Any] = field(default_factory=dict, hash=False)
    _lang: str | None = field(default=None, repr=False, compare=False, kw_only=True)

    def __str__(self) -> str:
        return Language.choose(self._lang).show(sentence_of(self))


def sentence_of(finding: Finding) -> Message:
    """A finding's `kind`, where it has one, picks among the sentences of its code."""
    values = dict(finding.values)
    for key, word in _IN_WORDS.items():
        if key in values:
            values[key] = word(values[key])
    kind = values.get("kind")
    sentence = Message(f"findings.{finding.code}" + (f".{kind}" if kind else ""), values)
    if values.get("side") == "reference":
        return message("monitor.of_reference", finding=sentence)
    if values.get("side") == "all_periods":
        return message("monitor.of_all_periods", finding=sentence)
    if values.get("side") == "sheet":
        sentence = message("few_labels.of_sheet", finding=sentence)
    if "model" in values:  # in a comparison, it may hold of one model only
        return message("compare.of_model", model=values["model"], finding=sentence)
    return sentence


def _places_in_words(places: Sequence[Mapping[str, object]]) -> object:
    each = [
        message(f"common.{unit}", source=place["source"], number=str(place[unit]))
        for place in places
        for unit in ("line", "row")
        if unit in place
    ]
    return message("findings.rows_skipped.at", places=each) if each else ""


_IN_WORDS: Mapping[str, Callable[[Any], object]] = {
    "metric": title,
    "other_metric": title,
    "traded_slices": lambda count: message("findings.traded_slices", count=count) if count else "",
    "can_recalibrate": lambda can: message("findings.miscalibrated.remedy") if can else "",
    "where": in_words,
    "skipped_at": _places_in_words,
    "metrics": lambda names: [title(name) for name in names],
    "reason": lambda reason: message(f"findings.reasons.{reason}"),
    "by": lambda by: [
        message(
            "findings.slice_empty" if value is None else "findings.slice", name=name, value=value
        )
        for name, value in by.items()
    ],
}


@dataclass(frozen=True)
class Sampling:
    """What the user stated about the sample. `Design` adds what the rows show, and the methods."""

    confidence: float = 0.95
    seed: int = 0
    prevalence: float | None = None  # the share of positives that the figures are restated for

    @property
    def fixed_classes(self) -> bool:
        """At a stated prevalence, chance has no say in the sizes of the two classes."""
        return self.prevalence is not None

    @property
    def tail(self) -> float:
        return (1 - self.confidence) / 2

    @cached_property
    def z(self) -> float:
        from statistics import NormalDist

        return -NormalDist().inv_cdf(self.tail)

    def for_tests(self, tests: float) -> Self:
        """Bonferroni's level, at which so many intervals all hold as often as one did."""
        return replace(self, confidence=1 - (1 - self.confidence) / tests)

    def for_one_sided(self, tests: int) -> Self:
        """The same for tests that look at one tail only."""
        return self.for_tests(max(tests, 1) / 2)

    def generator(self) -> "np.random.Generator":
        return np.random.default_rng(self.seed)


class Limits(NamedTuple):
    low: Floats
    high: Floats
    method: str

    def around(self, value: float) -> Estimate:
        """An interval always holds its value."""
        return Estimate(
            value, min(value, float(self.low)), max(value, float(self.high)), self.method
        )


@dataclass(frozen=True)
class Estimates:
    """One metric for each of many classes, slices or thresholds."""

    value: Floats
    low: Floats
    high: Floats
    method: str | None
    reasons: Mapping[int, str]  # by place, where a value or its interval is absent

    def __getitem__(self, place: int) -> Estimate:
        low = float(self.low[place])
        method = None if math.isnan(low) else self.method
        value, high = float(self.value[place]), float(self.high[place])
        return Estimate(value, low, high, method, self.reasons.get(place))

    @classmethod
    def without_limits(cls, value: Floats, reason: str, reasons: Mapping[int, str]) -> Self:
        """`reason` is why there is no interval, where `reasons` gives none for the value."""
        absent = np.full_like(value, np.nan)
        return cls(value, absent, absent, None, reason_at(np.isnan(absent), reason) | dict(reasons))

    @classmethod
    def within(cls, value: Floats, limits: Limits, reasons: Mapping[int, str]) -> Self:
        """An interval always holds its value, and an undefined value has none."""
        low, high = np.minimum(limits.low, value), np.maximum(limits.high, value)
        return cls(value, low, high, limits.method, reasons)

    @classmethod
    def stacked(cls, estimates: Sequence[Estimate]) -> Self:
        value, low, high = np.array([(e.value, e.low, e.high) for e in estimates]).T
        method = next((estimate.method for estimate in estimates if estimate.method), None)
        reasons = {at: estimate.reason for at, estimate in enumerate(estimates) if estimate.reason}
        return cls(value, low, high, method, reasons)


def reason_at(chosen: Mask, reason: str) -> dict[int, str]:
    return dict.fromkeys(np.flatnonzero(chosen).tolist(), reason)


def changed(estimate: Estimate, change: Callable[[Floats], Floats]) -> Estimate:
    """With the same change made to the value and to both limits."""
    value, low, high = change(np.array([estimate.value, estimate.low, estimate.high])).tolist()
    return replace(estimate, value=value, low=low, high=high)
