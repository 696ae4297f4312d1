"""The widest of many nested cuts at which rules can be promised for new rows.

Among hundreds of cuts, one often meets a rule's limit by luck. Testing them in order, from the
surest rows down to the first failure, costs no more risk than one test. But the first few rows can
prove nothing, so such runs start at several sizes, each with an equal part of the risk. A run that
gets as far as the next start adds its part to that one's. This is known as a fallback procedure.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from acierto._analysis.records import Sampling
from acierto._types import Floats, Mask

_STARTS = 8
_FIRST_START = 30  # rows
_LAST_START = 0.8  # of all rows


def widest_promise(
    rows: Floats, holds: Callable[[Sampling], Mask], sampling: Sampling
) -> int | None:
    """`rows` rises from cut to cut. `holds` says at which cuts the limits meet the rules."""
    last = _LAST_START * rows[-1]
    starts = rows.searchsorted(np.geomspace(min(_FIRST_START, last), last, _STARTS))
    fresh_parts = np.bincount(starts, minlength=len(rows)).tolist()
    # Half of the parts make one tail of the reported interval. No cut is tested more loosely.
    risks = (1 - sampling.confidence) * np.arange(1, _STARTS // 2 + 1) / _STARTS
    passes = [holds(replace(sampling, confidence=1 - 2 * risk)) for risk in risks.tolist()]
    widest, parts = None, 0
    for cut, fresh in enumerate(fresh_parts):
        parts += fresh
        if parts and passes[min(parts, len(passes)) - 1][cut]:
            widest = cut
        else:
            parts = 0
    return widest
