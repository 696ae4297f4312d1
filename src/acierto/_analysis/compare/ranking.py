"""The models in order of one metric, and which of them may be the best."""

import math
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Literal

from acierto._analysis.differences import Difference, difference_of
from acierto._analysis.records import Estimate
from acierto._analysis.uncertainty.paired.evidence import Evidence
from acierto._measures.metric import Metric


@dataclass(frozen=True)
class Place:
    model: str
    estimate: Estimate
    standing: Literal["contender", "behind", "worse_elsewhere", "untested"]

    @property
    def may_be_best(self) -> bool | None:
        return None if self.standing == "untested" else self.standing == "contender"


@dataclass(frozen=True)
class ModelRanking:
    metric: str
    places: tuple[Place, ...]  # the best value first, and undefined ones last
    is_tested: bool  # whether any model could be tested against the leader
    gaps: tuple[tuple[str, str, Difference], ...]  # of the leader and each other contender

    @property
    def contenders(self) -> list[str]:
        return [place.model for place in self.places if place.may_be_best]


def rank(
    metric: Metric,
    estimates: Mapping[str, Estimate],
    from_reference: Mapping[str, Difference],
    outdone: Collection[str],
    test: Callable[[str, str], Evidence | str],
    confidence: float,
) -> ModelRanking:
    """A model is ruled out if the leader beats it, allowing for every model that could have led.

    The first of `estimates` is the reference. A verdict against it rules a model out too, so that
    the ranking never contradicts the tables. So does being `outdone`: worse than the reference on
    some metric, and better on none.
    """
    sign = 1 if metric.measure.better == "lower" else -1

    def order(name: str) -> tuple[bool, float]:
        value = estimates[name].value
        return (True, 0.0) if math.isnan(value) else (False, sign * value)

    leader, *others = ordered = sorted(estimates, key=order)
    tests = {name: test(leader, name) for name in others}
    p_values = {name: one.p_value for name, one in tests.items() if isinstance(one, Evidence)}
    alpha = (1 - confidence) / len(others)
    beaten = {name for name, p in p_values.items() if p < alpha}
    beaten |= {name for name, one in from_reference.items() if one.verdict == "worse"}
    if any(one.verdict == "better" for one in from_reference.values()):
        beaten.add(next(iter(estimates)))

    def place(name: str) -> Place:
        if name in beaten:
            return Place(name, estimates[name], "behind")
        if not (name in p_values or (name == leader and p_values)):
            return Place(name, estimates[name], "untested")
        return Place(name, estimates[name], "worse_elsewhere" if name in outdone else "contender")

    def gap(other: str) -> tuple[str, str, Difference]:
        """In the order given, and the second less the first."""
        first, second = (name for name in estimates if name in (leader, other))
        values = estimates[first].value, estimates[second].value
        return first, second, difference_of(metric, *values, tests[other], 1 - alpha)

    places = tuple(map(place, ordered))
    close = [one.model for one in places[1:] if one.may_be_best and places[0].may_be_best]
    return ModelRanking(metric.name, places, bool(p_values), tuple(map(gap, close)))
