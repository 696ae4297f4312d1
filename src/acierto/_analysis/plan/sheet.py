"""The rows that were chosen for labelling, and what their labels should tell."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from acierto._analysis.model.base import Sample
from acierto._analysis.model.single_label import SingleLabel
from acierto._analysis.plan.forecast import Forecast
from acierto._analysis.plan.guesses import Guesses
from acierto._analysis.plan.influence import Aim
from acierto._analysis.records import Finding
from acierto._errors import refusal
from acierto._measures.catalogue import find, overall
from acierto._measures.measure import Family
from acierto._measures.metric import Metric
from acierto._types import Ints


@dataclass(frozen=True)
class Stratum:
    rows: int
    sampled: int
    answer: int | None  # the first model's class, if all the rows share it
    is_disputed: bool  # another model, or the judge, gives every row another class


@dataclass(frozen=True)
class Sheet:
    sample: Sample
    path: str
    metric: Metric
    strata: Sequence[Stratum]
    rehearse: Callable[[], Forecast]  # slow, and only a report needs it
    models: Sequence[str]  # their columns
    judge: str | None
    has_probabilities: bool
    is_metric_stated: bool
    findings: tuple[Finding, ...]

    @cached_property
    def forecast(self) -> Forecast:
        return self.rehearse()

    @property
    def selected(self) -> int:
        return sum(one.sampled for one in self.strata)


def aim_of(models: Sequence[SingleLabel], asked: Metric | None) -> Aim:
    """The metric that was asked for, or else the one by which `compare` ranks predictions."""
    model = models[0]
    metric = overall(asked or find("f1"), model.positive_index)
    measure = metric.measure
    if measure.family not in (Family.CLASS, Family.MARGINS) or measure.of_validity:
        raise refusal("plan.errors.not_of_labels", name=metric.name)
    for one in models:
        one.check(metric)
    return Aim(model.bound(metric), model.positive_index)


def described(guesses: Guesses, stratum: Ints, sizes: Ints, labels: Ints) -> list[Stratum]:
    first, *others = guesses.outputs.answers
    is_disputed = np.any([first != other for other in (first, *others)], axis=0)
    strata = []
    for at, (rows, sampled) in enumerate(zip(sizes.tolist(), labels.tolist(), strict=True)):
        answers = set(first[stratum == at].tolist())
        answer = answers.pop() if len(answers) == 1 else None
        strata.append(Stratum(rows, sampled, answer, bool(is_disputed[stratum == at].all())))
    return strata
