"""A table's cells, which keep the real number beside the text that shows it."""

import math
from dataclasses import dataclass
from typing import Literal

from acierto._analysis.records import Estimate
from acierto._measures.catalogue import is_money
from acierto._messages import Language
from acierto._report import thresholds, words
from acierto._report.labels import whole_name
from acierto._types import Label


@dataclass(frozen=True)
class Cell:
    text: str
    value: float | tuple[float, float] | None = None  # a pair is an interval; NaN is undefined
    kind: Literal["text", "count", "figure", "money", "threshold"] = "text"
    whole: str = ""  # a name that `text` shortens, for formats that can wrap it


def label(language: Language, *parts: Label) -> Cell:
    """A class, or a slice by its value in each column."""
    short = " / ".join(words.cell(part, language) for part in parts)
    return Cell(short, whole=" / ".join(whole_name(part, language) for part in parts))


def count(mass: float, language: Language) -> Cell:
    return Cell(words.amount(float(mass), language), float(mass), "count")


def figure(metric: str, value: float, language: Language) -> Cell:
    return Cell(words.figure(metric, value, language), float(value), kind_of(metric))


def interval(metric: str, estimate: Estimate, language: Language) -> Cell:
    limits = (estimate.low, estimate.high)
    value = None if any(map(math.isnan, limits)) else limits
    return Cell(words.interval(metric, estimate, language), value, kind_of(metric))


def threshold(value: float, language: Language) -> Cell:
    return Cell(thresholds.written(value, language), float(value), "threshold")


def kind_of(metric: str) -> Literal["figure", "money"]:
    return "money" if is_money(metric) else "figure"
