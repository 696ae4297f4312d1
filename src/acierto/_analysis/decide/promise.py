"""The nested cuts at which a rule can be promised for new rows.

Among hundreds of cuts, one often meets a rule's limit by luck. So a stretch of cuts that meet it
counts only if one of them also passes a stricter test, which allows for all the tries. Walking from
that cut to the end of its stretch then risks no more than one interval does.
"""

import math

import numpy as np

from acierto._analysis.records import Estimates, Sampling
from acierto._analysis.rules import Rule
from acierto._types import Floats, Mask

# Nested cuts share most of their rows. Each time the rows grow e-fold, they give luck about as many
# chances as this number of independent tests would.
_TRIES = 4


def lucky_cuts(rule: Rule, at_cuts: Estimates, sampling: Sampling, rows: int) -> Mask:
    """Where the limit meets a cautious rule, but perhaps only because so many cuts were tried."""
    meets = rule.holds(getattr(at_cuts, rule.part))
    tries = min(len(meets), math.ceil(_TRIES * math.log1p(rows)))
    is_sure = meets & (_evidence(rule, at_cuts, sampling.z) >= sampling.for_one_sided(tries).z)
    stretch = np.cumsum(~meets)
    return meets & ~np.isin(stretch, stretch[is_sure])


def _evidence(rule: Rule, at_cuts: Estimates, z: float) -> Floats:
    """By how many standard errors each value clears the bound, going by its interval.

    A share is judged by its likelihood ratio, which stays true far into the tail. It is taken to
    rest on as many rows as would give it this limit in Wilson's interval.
    """
    value, limit, bound = at_cuts.value, getattr(at_cuts, rule.part), rule.bound
    with np.errstate(divide="ignore", invalid="ignore"):
        if not rule.metric.measure.is_share:
            return np.where(value == limit, np.inf, z * (value - bound) / (value - limit))
        rows = z * z * limit * (1 - limit) / np.square(value - limit)
        sides = ((value, bound), (1 - value, 1 - bound))
        divergence = np.nansum([own * np.log(own / other) for own, other in sides], axis=0)
        return np.where(value == limit, np.inf, np.sqrt(2 * rows * divergence))
