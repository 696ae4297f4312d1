"""The ways in which a policy picks what to do with a row."""

from dataclasses import dataclass

import numpy as np

from acierto._types import Floats, Ints, Label


@dataclass(frozen=True)
class Cut:
    """Rows are ranked by a number, and those that reach the threshold are chosen."""

    threshold: float | None  # None chooses no row
    floor: float | None  # the threshold had there been no budget: the rows above it pay


@dataclass(frozen=True)
class Threshold(Cut):
    """Flag by the positive class's score as the model gave it, whatever the calibration."""


@dataclass(frozen=True)
class PricedRows(Cut):
    """Flag by each row's expected profit."""


@dataclass(frozen=True)
class Accept(Cut):
    """Accept the model's answer by its confidence in it."""


@dataclass(frozen=True)
class CheapestAction:
    """Take the action whose expected cost is least; of equal ones, the first."""

    actions: tuple[Label, ...]
    costs: tuple[tuple[float, ...], ...]  # a row for each class, and a column for each action

    def expected_costs(self, probabilities: Floats) -> Floats:
        """From each class's probability. A matrix product would round a lone row differently."""
        costs = np.array(self.costs)
        return np.asarray(sum(probabilities[:, [at]] * row for at, row in enumerate(costs)))

    def choose(self, probabilities: Floats) -> Ints:
        return np.asarray(self.expected_costs(probabilities).argmin(axis=1))


@dataclass(frozen=True)
class LabelThresholds:
    """Give a row each label whose score reaches that label's threshold."""

    thresholds: tuple[float | None, ...]  # None never gives the label


PolicyRule = Threshold | PricedRows | Accept | CheapestAction | LabelThresholds
