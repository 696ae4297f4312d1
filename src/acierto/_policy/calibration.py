"""Maps from a model's scores to probabilities. They are fitted in the analysis layer."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from acierto._types import Floats

SMALLEST = 1e-15  # the least margin that leaves 1 - margin below one
LARGEST = 1e200  # stands for an infinite score, which a slope of 0 must not meet


@dataclass(frozen=True)
class Logistic:
    """For one probability p: the log odds are intercept + low * log(p) - high * log(1 - p)."""

    intercept: float
    low: float
    high: float
    margin: float = SMALLEST  # p is kept this far from 0 and from 1

    @classmethod
    def of_odds(cls, factor: float) -> Self:
        """The map that only multiplies the odds."""
        return cls(math.log(factor), 1.0, 1.0)

    def terms(self, scores: Floats) -> tuple[Floats, ...]:
        kept = scores.clip(self.margin, 1 - self.margin)
        return np.log(kept), -np.log1p(-kept)

    def probability(self, scores: Floats) -> Floats:
        of_low, of_high = self.terms(scores)
        return _from_log_odds(self.intercept + self.low * of_low + self.high * of_high)


@dataclass(frozen=True, kw_only=True)
class Rescaled(Logistic):
    """The same for a score on another scale, where p is how far it lies from `least` to `most`."""

    least: float
    most: float

    def terms(self, scores: Floats) -> tuple[Floats, ...]:
        return super().terms((scores - self.least) / (self.most - self.least))


@dataclass(frozen=True)
class Linear:
    """For one score on any scale: the log odds are intercept + slope * score."""

    intercept: float
    slope: float

    def terms(self, scores: Floats) -> tuple[Floats, ...]:
        return (scores.clip(-LARGEST, LARGEST),)

    def probability(self, scores: Floats) -> Floats:
        return _from_log_odds(self.intercept + self.slope * self.terms(scores)[0])


@dataclass(frozen=True)
class Softmax:
    """For a score per class: the softmax of score / temperature + offset."""

    temperature: float
    offsets: tuple[float, ...]
    margin: float | None = SMALLEST  # probabilities are raised to this and logged; None for logits

    def terms(self, scores: Floats) -> tuple[Floats, ...]:
        kept = scores.clip(self.margin or -LARGEST, LARGEST)
        return (kept if self.margin is None else np.log(kept),)

    def probability(self, scores: Floats) -> Floats:
        logits = self.terms(scores)[0] / self.temperature + self.offsets
        powers = np.exp(logits - logits.max(axis=-1, keepdims=True))
        return np.asarray(powers / powers.sum(axis=-1, keepdims=True))


Calibration = Logistic | Rescaled | Linear | Softmax


def class_probabilities(own: Floats, positive_index: int | None) -> Floats:
    """A column for each class, also where only the positive class's probability is given."""
    if own.ndim > 1:
        return own
    return np.column_stack([1 - own, own] if positive_index else [own, 1 - own])


def _from_log_odds(log_odds: Floats) -> Floats:
    return np.asarray(np.exp(-np.logaddexp(0, -log_odds)))
