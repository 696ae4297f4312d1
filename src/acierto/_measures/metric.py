"""A measure together with the way its classes are brought to one figure."""

from dataclasses import dataclass
from typing import Literal, Protocol

import numpy as np

from acierto._measures.counts import Counts, Margins, ratio
from acierto._measures.measure import Family, Measure
from acierto._types import Floats

Average = Literal["macro", "micro", "weighted", "samples"]
Terms = tuple[Floats, ...]


class Answers(Protocol):
    """Predictions of one label for each row, of which some may be missing."""

    @property
    def has_unanswered(self) -> bool: ...


@dataclass(frozen=True)
class Metric:
    """A label metric is worked out in steps: `terms` for each class, their sums, then `combine`.

    Leaving out a row changes the terms of two classes only, so the jackknife is quick.
    """

    name: str
    measure: Measure
    average: Average | None = None
    true_classes_only: bool = False  # leave out classes that are predicted but never true

    @property
    def of_one_class(self) -> bool:
        return self.average is None and self.measure.family in (Family.CLASS, Family.CURVE)

    @property
    def of_each_class(self) -> bool:
        return self.of_one_class and not self.measure.of_positive_only

    @property
    def plain_name(self) -> str:
        """The name that was asked for, without its average."""
        return self.name.removesuffix(f"_{self.average}")

    def averages_to_accuracy(self, answers: Answers) -> bool:
        """Whether it equals accuracy, as micro recall does, and so gets the same interval."""
        if self.average in self.measure.as_accuracy_if_answered:
            return not answers.has_unanswered
        return self.average in self.measure.as_accuracy

    def __call__(self, counts: Counts, positive_index: int = -1) -> Floats:
        if self.of_one_class:
            return self.measure(counts.of(positive_index))
        return self.combine(tuple([np.add.reduce(term, axis=-1) for term in self.terms(counts)]))

    def terms(self, counts: Counts) -> Terms:
        if self.measure.family is Family.MARGINS:
            return Margins.terms(counts)
        if self.average == "micro":
            return counts
        if self.average == "weighted":
            return mean_terms(self.measure(counts), counts.support)
        occurring = counts.support if self.true_classes_only else counts.support + counts.fp
        return mean_terms(self.measure(counts), (occurring > 0).astype(np.float64))

    def combine(self, sums: Terms) -> Floats:
        if self.measure.family is Family.MARGINS:
            return self.measure(Margins(*sums))
        return self.measure(Counts(*sums)) if self.average == "micro" else ratio(*sums)


def mean_terms(values: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """The numerator and denominator of a mean in which an undefined value counts as 0."""
    return np.where(np.isnan(values), 0.0, values) * weights, weights


def mean(values: Floats, weights: Floats) -> Floats:
    return ratio(*(term.sum(axis=-1) for term in mean_terms(values, weights)))
