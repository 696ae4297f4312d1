"""The binomial distribution's upper tail, for any number of trials."""

import math
from functools import lru_cache

import numpy as np

from acierto._analysis.uncertainty.student import normal_tail

_MOST_SUMMED = 100_000  # of the rarer outcome; beyond, the saddlepoint agrees to seven digits


def at_least(hits: int, trials: int, chance: float) -> float:
    """The probability of that many hits or more, for a chance of at most hits / trials."""
    if hits == trials:
        return chance**trials
    if min(hits, trials - hits) > _MOST_SUMMED:
        return _saddlepoint(hits, trials, chance)
    misses = trials - hits
    first = _log_choose(trials, min(hits, misses))
    first += hits * math.log(chance) + misses * math.log1p(-chance)
    # The terms fall at least as fast as a normal curve does, so those left out are below rounding.
    steps = np.arange(min(misses, 50 + 10 * math.isqrt(min(hits, misses))), dtype=np.float64)
    ratios = (misses - steps) / (hits + 1 + steps) * (chance / (1 - chance))
    return math.exp(first + math.log1p(np.cumprod(ratios).sum()))


def least_chance(hits: int, trials: int, tail: float) -> float:
    """Clopper and Pearson's lower limit: the chance at which so many hits have this probability."""
    if not hits:
        return 0.0
    low, high = 0.0, hits / trials
    if high > 0.5:  # settled first, so that the limit is on the side of a half that the test says
        low, high = (0.5, high) if at_least(hits, trials, 0.5) < tail else (0.0, 0.5)
    for _ in range(44):
        middle = (low + high) / 2
        low, high = (middle, high) if at_least(hits, trials, middle) < tail else (low, middle)
    return high


@lru_cache(maxsize=16)
def _log_choose(trials: int, chosen: int) -> float:
    """By a sum, since a difference of log-gammas loses its digits at billions of trials."""
    steps = np.arange(chosen, dtype=np.float64)
    return float(np.log((trials - steps) / (steps + 1)).sum())


def _saddlepoint(hits: int, trials: int, chance: float) -> float:
    """Barndorff-Nielsen's corrected signed root, half a hit below the count."""
    above, below = hits - 0.5, trials - hits + 0.5
    mean, rest = trials * chance, trials * (1 - chance)
    excess, spread = above - mean, math.sqrt(mean * (1 - chance))
    if abs(z := excess / spread) < 0.1:  # the formula below is 0/0 at the mean
        return normal_tail(z - (1 - 2 * chance) / spread * (z * z - 1) / 6)
    up, down = math.log1p(excess / mean), math.log1p(-excess / rest)
    root = math.copysign(math.sqrt(2 * (above * up + below * down)), excess)
    score = 2 * math.sinh((up - down) / 2) * math.sqrt(above * below / trials)
    return normal_tail(root + math.log(score / root) / root)
