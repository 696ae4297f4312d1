"""What the truth of unlabelled rows is likely to be, going by the outputs alone.

The guesses only decide where the labels go. A poor one widens the intervals, and biases nothing.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from acierto._analysis.model.single_label import SingleLabel
from acierto._tally.amounts import sum_by
from acierto._types import Floats, Ints

ASSUMED_ERROR, ASSUMED_JUDGE_ERROR = 0.2, 0.1  # where no probability says otherwise
_LEAST_ERROR = 1e-4  # a score of 0 or 1 is seldom as sure as it claims


class Outputs(NamedTuple):
    """What was said of some rows. The number of classes stands for no answer."""

    answers: tuple[Ints, ...]  # each model's class, and then the judge's if there is one
    sureness: tuple[Floats, ...]  # of each model: a probability, or else a number that only ranks


@dataclass(frozen=True)
class Guesses:
    """A few possible truths for each entry, which stands for `rows` rows with the same outputs."""

    outputs: Outputs
    rows: Floats
    truths: Ints  # entries by possibilities
    chances: Floats  # the same; each entry's add up to 1
    classes: int

    @property
    def predicted(self) -> tuple[Ints, ...]:
        return self.outputs.answers[: len(self.outputs.sureness)]

    @property
    def mass(self) -> Floats:
        return self.rows[:, None] * self.chances


def gives_probabilities(model: SingleLabel) -> bool:
    return bool(model.scores and model.scores.are_probabilities)


def answers_of(model: SingleLabel, scores: Floats, given: Ints | None) -> tuple[Ints, Floats]:
    """A model's class for each row, and how sure it is of that class."""
    rule = model.rule
    answers = rule.predict(scores, given)
    if model.positive_index is None or not gives_probabilities(model):
        return answers, rule.sureness(scores, given)
    chance = rule.positive_score(scores, given)
    return answers, np.where(answers == model.positive_index, chance, 1 - chance)


def guess(
    models: Sequence[SingleLabel], outputs: Outputs, rows: Floats, generator: "np.random.Generator"
) -> Guesses:
    """Each model is right or else one other class is, and a judge's verdict then moves the odds."""
    classes, truths, chances = len(models[0].labels), [], []
    for model, answers, sureness in zip(models, outputs.answers, outputs.sureness, strict=False):
        shares = sum_by(answers, rows, classes + 1)[:classes] + 1
        shares /= shares.sum()
        own = answers % classes
        if gives_probabilities(model):
            error = np.clip(1 - sureness, _LEAST_ERROR, 1 - _LEAST_ERROR)
        else:  # a common class cannot lose more rows than the others could hold
            error = ASSUMED_ERROR * np.minimum(1, (1 - shares) / shares)[own]
        error = np.where(answers == classes, 0.5, error)
        other = _another_class(own, shares, generator)
        for rival in outputs.answers:
            other = np.where((rival != own) & (rival < classes), rival, other)
        truths += [own, other]
        chances += [1 - error, error]
    possible, odds = np.column_stack(truths), np.column_stack(chances)
    for verdicts in outputs.answers[len(models) :]:
        agrees = possible == verdicts[:, None]
        odds *= np.where(agrees, 1 - ASSUMED_JUDGE_ERROR, ASSUMED_JUDGE_ERROR / (classes - 1))
    return Guesses(outputs, rows, possible, odds / odds.sum(axis=1, keepdims=True), classes)


def _another_class(own: Ints, shares: Floats, generator: "np.random.Generator") -> Ints:
    """For each row, any class but its own, drawn in proportion to these shares."""
    ends = shares.cumsum()
    drawn = generator.random(len(own)) * (1 - shares[own])
    drawn += shares[own] * (drawn >= (ends - shares)[own])
    return np.asarray(np.minimum(ends.searchsorted(drawn, side="right"), len(shares) - 1))
