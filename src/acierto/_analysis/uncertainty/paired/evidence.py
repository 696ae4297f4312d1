"""What a paired test gives: a p-value, and intervals that hold 0 unless it is small enough."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from acierto._analysis.records import Sampling
from acierto._analysis.uncertainty.student import as_student, student_tail

_ROUNDING = 1e-13


@dataclass(frozen=True)
class Evidence:
    """`limits(alpha)` leaves 0 out exactly when `p_value` is below alpha."""

    method: str
    p_value: float
    limits: Callable[[float], tuple[float, float]]


def gap(reference: float, value: float) -> float:
    """The difference, where equal figures that were summed in another order give exactly 0."""
    return 0.0 if math.isclose(reference, value, rel_tol=_ROUNDING) else value - reference


def deviate(alpha: float) -> float:
    """How many standard errors leave alpha in the two tails."""
    return Sampling(1 - max(alpha, 1e-15)).z


def normal(method: str, difference: float, error: float, freedom: float = math.inf) -> Evidence:
    """From a standard error. With finite degrees of freedom, the tails are Student's."""

    def limits(alpha: float) -> tuple[float, float]:
        half = float(as_student(deviate(alpha), freedom)) * error
        return difference - half, difference + half

    distance = abs(difference) / error if error else math.inf if difference else 0.0
    return Evidence(method, 2 * student_tail(distance, freedom), limits)


def weaker(first: Evidence, second: Evidence) -> Evidence:
    """Claims only what both tests do, under the first one's name."""

    def limits(alpha: float) -> tuple[float, float]:
        lows, highs = zip(first.limits(alpha), second.limits(alpha), strict=True)
        return min(lows), max(highs)

    return Evidence(first.method, max(first.p_value, second.p_value), limits)


def holm(tests: Sequence[Evidence]) -> list[Evidence]:
    """Holm's adjusted p-values. Each interval's alpha shrinks as much as its p-value grew."""
    adjusted, floor = list(tests), 0.0
    for rank, place in enumerate(np.argsort([test.p_value for test in tests], kind="stable")):
        test, remaining = tests[place], len(tests) - rank
        floor = max(floor, remaining * test.p_value)
        factor = floor / test.p_value if test.p_value else remaining
        adjusted[place] = Evidence(test.method, min(1.0, floor), partial(_stricter, test, factor))
    return adjusted


def _stricter(test: Evidence, factor: float, alpha: float) -> tuple[float, float]:
    return test.limits(alpha / factor)
