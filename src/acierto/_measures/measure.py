"""The record that describes a measure, and the decorator that enters one in the catalogue."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, Literal, NamedTuple

from acierto._measures.counts import ratio
from acierto._types import Floats


class Family(Enum):
    """What a formula takes."""

    CLASS = auto()  # Counts
    MARGINS = auto()  # Margins
    MATRIX = auto()  # Matrix
    CURVE = auto()  # Ranking
    PAIRS = auto()  # a Ranking for each ordered pair of classes
    ROWS = auto()  # Forecasts; gives a value for each row, to be averaged
    RELIABILITY = auto()  # Reliability
    FIT = auto()  # the Ranking of the probabilities whose calibration is judged

    @property
    def needs_scores(self) -> bool:
        return self not in (Family.CLASS, Family.MARGINS, Family.MATRIX)


class Share(NamedTuple):
    """What a formula returns when it is a proportion of rows, which earns it Wilson's interval."""

    part: Floats
    whole: Floats


# The kind of statistic that a formula of scores is, which decides its limits and its paired test.
Statistic = Literal[
    "concordance", "mean_precision", "widest_gap", "best_cut", "mean_loss", "slope", "other"
]
Formula = Callable[[Any], Floats | Share]


@dataclass(frozen=True)
class Measure:
    name: str
    family: Family
    formula: Formula
    range: tuple[float, float] = (0, 1)
    better: Literal["higher", "lower", "neither"] = "higher"
    unit: Literal["share", "money"] | None = None  # a share's formula returns a Share
    statistic: Statistic = "other"
    needs_order: bool = False  # of the classes
    needs_truth: bool = True
    needs_probabilities: bool = False
    needs_class_scores: bool = False
    of_validity: bool = False  # it judges whether each answer is a class, and not which one
    without_skill: float | Literal["prevalence"] | None = None  # of a ranking made at random
    # For a count of hits or misses: what makes a hit where a row has a set of labels.
    hit_of_a_set: Literal["all_labels", "each_label"] | None = None
    # The averages that equal accuracy: always, and only if every row has a prediction.
    as_accuracy: tuple[str, ...] = ()
    as_accuracy_if_answered: tuple[str, ...] = ()
    # A share and the rising function that turns it, and so its limits, into this measure.
    from_share: tuple["Measure", Callable[[Floats], Floats]] | None = None
    at_threshold: Callable[[float], "Measure"] | None = None  # if the threshold is in its formula
    other_names: tuple[str, ...] = ()  # each is reported as it was asked for
    # One of those names, and the metric that people who use that name report beside it.
    companions: tuple[tuple[str, str], ...] = ()
    topic: str = ""  # its entry in the message files, where that differs from its name
    parameter: float | None = None  # the beta of an F-score, the k of top-k accuracy
    recipe: tuple[Callable[[Any], "Measure"], tuple[Any]] | None = None  # the call that made it

    def __call__(self, given: Any) -> Floats:
        value = self.formula(given)
        return ratio(*value) if isinstance(value, Share) else value

    @property
    def is_share(self) -> bool:
        return self.unit == "share"

    @property
    def counts_hits(self) -> bool:
        """Whether it only counts the predictions that are right, or those that are wrong."""
        return self.hit_of_a_set is not None

    @property
    def is_hit_rate(self) -> bool:
        """Whether it is the share of rows that are right."""
        return self.counts_hits and self.better == "higher"

    @property
    def is_money(self) -> bool:
        """Money grows with the number of rows, unlike every other figure."""
        return self.unit == "money"

    @property
    def width(self) -> float:
        """Of its range, or 1 if that has no end."""
        width = self.range[1] - self.range[0]
        return width if width < math.inf else 1.0

    @property
    def of_positive_only(self) -> bool:
        """Its prices are those of flagging the positive class, so no other class has a value."""
        return self.is_money or self.at_threshold is not None

    def __reduce__(self) -> tuple[Any, ...]:
        # Results pickle, but formulas do not: a measure is found again by its name, or remade.
        return self.recipe or (_entered, (self.name,))


MEASURES: dict[str, Measure] = {}


def measure(family: Family, **traits: Any) -> Callable[[Formula], Measure]:
    def enter(formula: Formula) -> Measure:
        name = formula.__name__
        MEASURES[name] = Measure(name, family, formula, **traits)
        return MEASURES[name]

    return enter


def _entered(name: str) -> Measure:
    return MEASURES[name]
