"""A table's cells, which keep the real number beside the text that shows it."""

import math
from dataclasses import dataclass, replace
from typing import Literal

from acierto._analysis.model.base import Sample
from acierto._analysis.records import Estimate
from acierto._analysis.uncertainty.runs import Mean
from acierto._measures.catalogue import is_money, traits_of
from acierto._measures.counts import Counts, Margins
from acierto._measures.measure import Family, Share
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
    fraction: str = ""  # n/N, if the figure is a proportion of rows


def label(language: Language, *parts: Label) -> Cell:
    """A class, or a slice by its value in each column."""
    short = " / ".join(words.short_label(part, language) for part in parts)
    return Cell(short, whole=" / ".join(whole_name(part, language) for part in parts))


def count(mass: float, language: Language) -> Cell:
    return Cell(words.amount(float(mass), language), float(mass), "count")


def figure(metric: str, value: float, language: Language) -> Cell:
    return Cell(words.figure(metric, value, language), float(value), kind_of(metric))


def spread(metric: str, estimate: Estimate, language: Language) -> list[Cell]:
    """A cell for a mean over runs, and none for any other figure."""
    return [figure(metric, estimate.spread, language)] if isinstance(estimate, Mean) else []


def with_fraction(
    cell: Cell,
    metric: str,
    counts: Counts | None,
    sample: Sample,
    language: Language,
    of_class: int | None = None,
) -> Cell:
    """Add n/N to a proportion of real rows. `counts` has an entry for each class."""
    found = traits_of(metric)
    is_weighted = sample.counted.layout.weight or sample.estimated or sample.prevalence is not None
    if counts is None or is_weighted or sample.runs or not found.measure.is_share:
        return cell
    if found.of_one_class:
        place = (sample.positive_index or 0) if of_class is None else of_class
        share = found.measure.formula(counts.of(place))
    elif found.average in (None, "micro"):
        sums = (term.sum() for term in found.terms(counts))
        is_margins = found.measure.family is Family.MARGINS
        share = found.measure.formula(Margins(*sums) if is_margins else Counts(*sums))
    else:
        return cell  # a mean of proportions is not one
    assert isinstance(share, Share)
    part, whole = (words.amount(float(mass), language) for mass in share)
    return replace(cell, fraction=f"{part}/{whole}")


def interval(metric: str, estimate: Estimate, language: Language) -> Cell:
    limits = (estimate.low, estimate.high)
    value = None if any(map(math.isnan, limits)) else limits
    return Cell(words.interval(metric, estimate, language), value, kind_of(metric))


def threshold(value: float, language: Language) -> Cell:
    return Cell(thresholds.written(value, language), float(value), "threshold")


def kind_of(metric: str) -> Literal["figure", "money"]:
    return "money" if is_money(metric) else "figure"
