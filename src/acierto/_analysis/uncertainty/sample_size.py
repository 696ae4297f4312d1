"""How large a study must be for a limit to clear a bound, if the value that was seen is true."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from acierto._analysis.records import Estimate, Sampling

_MOST_GROWTH = 10_000  # times the rows; a value that needs more is as good as on the bound


class Size(NamedTuple):
    rows: int
    clusters: int | None = None


@dataclass(frozen=True)
class Pilot:
    """The rows at hand, and the chance of success that a larger study of their kind should have."""

    size: Size
    sampling: Sampling
    power: float = 0.8
    scale: float = 1.0  # how many rows of the study tell as much as one of these

    @property
    def allowance(self) -> float:
        """How far bad luck may move the study's value, as a share of its interval's reach."""
        from statistics import NormalDist

        return NormalDist().inv_cdf(self.power) / self.sampling.z

    def needed(
        self,
        value: float,
        limit: float,
        bound: float,
        *,
        span: tuple[float, float] = (-math.inf, math.inf),
        fixed: float = 0,
    ) -> Size | None:
        """The size at which the limit clears the bound with the pilot's power; None if none does.

        `span` is the range of the metric, towards whose ends its variance falls.
        `fixed` is the part of the interval's reach that more rows cannot narrow, because it comes
        from a reference. The two parts add in squares.
        """
        room, reach, luck = abs(value - bound), abs(value - limit), self.allowance
        if math.isclose(value, bound) or not (room > fixed and reach > fixed):
            return None
        is_perfect = span == (0, 1) and value in span and max(room, reach) < 1
        if is_perfect and not fixed and self.size.clusters is None:
            return self._needed_if_perfect(reach, room)
        reach = math.sqrt(reach**2 - fixed**2)
        of_value, of_limit, of_bound = (
            (one - span[0]) * (span[1] - one) for one in (value, limit, bound)
        )
        if 0 < min(of_limit, of_bound) < math.inf:
            # As in Wilson's interval, the reach has the limit's variance, and luck the value's.
            reach *= math.sqrt(of_bound / of_limit)
            luck *= math.sqrt(max(0, of_value) / of_bound)
        # The widest reach x that leaves room for luck: luck * x + hypot(x, fixed) = room.
        spare = room**2 - fixed**2
        widest = spare / (luck * room + math.sqrt(spare + (luck * fixed) ** 2))
        growth = (reach / widest) ** 2
        return self.grown(growth) if growth <= _MOST_GROWTH else None

    def _needed_if_perfect(self, reach: float, room: float) -> Size | None:
        """With no errors, the only luck is in how many rows count, as positives do in recall."""
        z = self.sampling.z
        seen, wanted = (z**2 * (1 - gap) / gap for gap in (reach, room))
        share = min(1, seen / (self.size.rows * self.scale))
        luck = self.allowance * z * math.sqrt(1 - share)
        # The mean m of a binomial count that reaches a whole k: m - luck * sqrt(m) = k - 0.5.
        mean = (luck / 2 + math.sqrt(luck**2 / 4 + math.ceil(wanted) - 0.5)) ** 2
        return self.grown(mean / seen) if mean / seen <= _MOST_GROWTH else None

    def needed_within(self, seen: Estimate, reach: float, *, is_share: bool) -> Size | None:
        """The size at which half the width of the interval is `reach`."""
        growth = ((seen.high - seen.low) / 2 / reach) ** 2
        limit = seen.low if seen.value > 0.5 else seen.high
        if is_share and 0 < limit < 1 and limit != seen.value:
            # Near 0 or 1 the width does not fall as a root, so Wilson's is solved for z² / rows.
            now = (seen.value - limit) ** 2 / (limit * (1 - limit))
            width, spread = min(2 * reach, 0.99), 2 * seen.value * (1 - seen.value)
            root = math.sqrt(spread**2 + width**2 * (1 - 2 * spread))
            growth = now * (spread - width**2 + root) / width**2
        return self.grown(growth) if growth <= _MOST_GROWTH else None

    def grown(self, growth: float) -> Size:
        (rows, clusters), growth = self.size, growth * self.scale
        return Size(rounded_up(rows * growth), clusters and rounded_up(clusters * growth))


def rounded_up(size: float) -> int:
    """To a round number so near that the study gains little power by it."""
    whole = math.ceil(size)
    unit: int = 10 ** max(0, len(str(whole)) - 2)
    if whole < 30 * unit:
        unit = max(1, unit // 5)
    return -(-whole // unit) * unit
