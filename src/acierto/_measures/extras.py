"""Formulas that `acierto.sklearn` offers and the catalogue does not."""

import math

import numpy as np

from acierto._measures.counts import ratio
from acierto._types import Floats, Ints


def hinge(margins: Floats) -> Floats:
    """How far each row falls short of a margin of one."""
    return np.maximum(1 - margins, 0)


def class_margins(scores: Floats, truth: Ints) -> Floats:
    """The score of each row's true class, less the best of its other scores."""
    rows = np.arange(len(scores))
    others = scores.copy()
    others[rows, truth] = -np.inf
    margins: Floats = scores[rows, truth] - others.max(axis=1)
    return margins


def skill(loss: float, null_loss: float) -> float:
    """D²: the share that a model saves of the loss from always giving the class frequencies."""
    if null_loss and math.isclose(loss, null_loss, rel_tol=1e-14):
        return 0.0  # the same sum in another order, whose rounding depends on the processor
    return float(1 - ratio(loss, null_loss))


def cut_curve(x: Floats, y: Floats, limit: float) -> tuple[Floats, Floats]:
    """The part of a curve up to `limit`, which its ascending x must pass."""
    stop = int(x.searchsorted(limit, "right"))
    around = slice(stop - 1, stop + 1)
    return np.append(x[:stop], limit), np.append(y[:stop], np.interp(limit, x[around], y[around]))


def standardised_area(area: float, limit: float) -> float:
    """McClish's scale for the ROC area up to `limit`: 0.5 for guessing, 1 for a perfect model."""
    by_chance = limit * limit / 2
    return (1 + (area - by_chance) / (limit - by_chance)) / 2
