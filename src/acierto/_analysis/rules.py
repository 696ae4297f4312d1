"""Rules such as recall[fraud].low>=0.8. They are parsed, never run as code."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, Self, cast

import numpy as np

from acierto._analysis.records import Estimate
from acierto._analysis.uncertainty.sample_size import Pilot, Size
from acierto._errors import refusal
from acierto._labels.naming import find_label
from acierto._measures.catalogue import find
from acierto._measures.labels import Prices
from acierto._measures.metric import Metric
from acierto._types import Floats, Label, Mask

Part = Literal["value", "low", "high"]

_TARGET = r"""\s*(?P<name>[A-Za-z][\w.]*?)(?:\.(?P<early>low|high|value))?
    \s*(?:\[(?P<label>.+)\])?(?:\.(?P<late>low|high|value))?\s*"""
_RULE = re.compile(
    _TARGET
    + r"""(?P<sign>>=|<=|>|<|≥|≤)\s*
    (?P<bound>[+-]?(?:[0-9]+\.?[0-9]*|(?:0?\.|0,)[0-9]+)(?:[eE][+-]?[0-9]{1,2})?)\s*(?P<percent>%?)\s*""",
    re.VERBOSE,
)
_COMPARISON = re.compile(r"\s*(?:[<>]=?|[≥≤])[^<>≥≤]*$")
_ROUNDING = 1e-12  # an average that is 0.8 on paper may be 0.7999999999999999 in floating point


@dataclass(frozen=True)
class Rule:
    text: str
    metric: Metric
    label: str | None
    part: Part
    at_least: bool
    strict: bool
    bound: float
    names_part: bool = False  # as recall.value>=0.8 does, and recall>=0.8 does not

    def shortfall(self, values: Floats | float) -> Floats:
        """How far each value is on the wrong side of the bound; infinite if it is undefined."""
        gap = self.bound - values if self.at_least else values - self.bound
        return np.where(np.isnan(gap), np.inf, gap)

    def holds(self, values: Floats | float) -> Mask:
        slack = _ROUNDING * abs(self.bound)
        return self.shortfall(values) < -slack if self.strict else self.shortfall(values) <= slack

    @property
    def cautious(self) -> "Rule":
        """The rule that asks the interval, and not only the value, to meet the bound."""
        return self.about("low" if self.at_least else "high")

    @property
    def promised(self) -> "Rule":
        """As it is read when a threshold is tuned to meet it."""
        return self if self.names_part else self.cautious

    def about(self, part: Part) -> "Rule":
        if part == self.part:
            return self
        label = "" if self.label is None else f"[{self.label}]"
        text = f"{self.metric.name}{label}.{part}{_COMPARISON.findall(self.text)[0]}"
        return replace(self, text=text, part=part, names_part=True)

    def class_in(self, labels: Sequence[Label]) -> int | None:
        return None if self.label is None else class_spelt(self.label, labels, self.text)


def class_spelt(label: str, labels: Sequence[Label], within: str) -> int:
    """The class that stands between the brackets of recall[fraud]."""
    for spelling in (label, label.strip().strip("'\"")):
        if (place := find_label(spelling, labels, loosely=True)) is not None:
            return place
    raise refusal("errors.rule_unknown_label", rule=within, label=label, labels=labels)


@dataclass(frozen=True)
class Requirement:
    rule: Rule
    value: float  # the part of the estimate that the rule is about
    low: float = math.nan
    high: float = math.nan
    needed: Size | None = None  # to meet the rule, if only the interval's width fails it
    is_luck: bool = False  # the limit meets the rule, but so many thresholds were tried

    @classmethod
    def of(cls, rule: Rule, estimate: Estimate, pilot: Pilot | None) -> Self:
        ruled, measure, needed = getattr(estimate, rule.part), rule.metric.measure, None
        # Money grows with the rows, so more of them would change the value as well.
        if pilot and rule.holds(estimate.value) and not (rule.holds(ruled) or measure.is_money):
            needed = pilot.needed(estimate.value, ruled, rule.bound, span=measure.range)
        return cls(rule, ruled, estimate.low, estimate.high, needed)

    @property
    def passed(self) -> bool:
        return bool(self.rule.holds(self.value)) and not self.is_luck

    @property
    def may_not_hold(self) -> bool:
        cautious = self.rule.cautious
        return cautious != self.rule and not cautious.holds(getattr(self, cautious.part))


def parse_rule(text: str, prices: Prices | None = None) -> Rule:
    found = _RULE.fullmatch(text) if isinstance(text, str) else None
    if found is None or (found["early"] and found["late"]):
        raise refusal("errors.rule_syntax", rule=text)
    metric = find(found["name"], prices)
    if found["label"] is not None and not metric.of_one_class:
        raise refusal("errors.rule_not_per_class", rule=text, name=metric.name)
    bound = float(found["bound"].replace(",", ".")) / (100 if found["percent"] else 1)
    least, most = metric.measure.range
    if not least <= bound <= most:
        raise refusal(
            "errors.rule_out_of_range", rule=text, name=metric.name, least=least, most=most
        )
    named, sign = found["early"] or found["late"], found["sign"]
    part, at_least, strict = cast(Part, named or "value"), sign[0] in ">≥", sign in ("<", ">")
    return Rule(text, metric, found["label"], part, at_least, strict, bound, bool(named))
