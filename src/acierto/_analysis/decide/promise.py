"""The widest of many nested cuts at which rules can be promised for new rows.

Among hundreds of cuts, one often meets a rule's limit by luck. So the cuts are tested in order,
from the surest rows down, and a failure ends the run. A few rows can prove nothing, so runs start
at several sizes. Each start gets an equal part of the risk, and a run that reaches the next start
brings its part along. This is a fallback procedure: its errors add up to the whole risk at most.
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
