"""Maps from a model's scores to probabilities. They are fitted in the analysis layer."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from acierto._types import Floats

SMALLEST = 1e-15  # the least margin that leaves 1 - margin below one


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

    def probability(self, scores: Floats) -> Floats:
        kept = scores.clip(self.margin, 1 - self.margin)
        return _from_log_odds(
            self.intercept + self.low * np.log(kept) - self.high * np.log1p(-kept)
        )


@dataclass(frozen=True)
class Linear:
    """For one score on any scale: the log odds are intercept + slope * score."""

    intercept: float
    slope: float

    def probability(self, scores: Floats) -> Floats:
        # A slope of 0 must not meet an infinite score.
        return _from_log_odds(self.intercept + self.slope * np.nan_to_num(scores))


@dataclass(frozen=True)
class Softmax:
    """For a score per class: the softmax of score / temperature + offset."""

    temperature: float
    offsets: tuple[float, ...]
    margin: float | None = SMALLEST  # probabilities are raised to this and logged; None for logits

    def probability(self, scores: Floats) -> Floats:
        logits = scores if self.margin is None else np.log(np.maximum(scores, self.margin))
        logits = logits / self.temperature + self.offsets
        powers = np.exp(logits - logits.max(axis=-1, keepdims=True))
        return np.asarray(powers / powers.sum(axis=-1, keepdims=True))


Calibration = Logistic | Linear | Softmax


def _from_log_odds(log_odds: Floats) -> Floats:
    return np.asarray(np.exp(-np.logaddexp(0, -log_odds)))
