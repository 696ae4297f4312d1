"""The few thresholds among which the most profitable lies, whatever the prices.

Profit is linear in true and false positives, so it peaks at a corner of the ROC curve's convex
hull. A budget or a rule changes the corners, so the hull is that of the allowed thresholds.
"""

from collections.abc import Callable

import numpy as np

from acierto._tally.ranking import Ranking, Steps
from acierto._types import Array, Floats


def corner_thresholds(ranking: Ranking, is_allowed: Callable[[Floats], Array]) -> Floats:
    def of_stretch(steps: Steps) -> Floats:
        points = np.stack(steps)[:, 1:]  # the first is where the stretch before ended
        return _corners(points[:, is_allowed(points[0])])

    return np.asarray(_corners(np.concatenate(ranking.map_steps(of_stretch), axis=1))[0])


def _corners(points: Floats) -> Floats:
    """Drop every point that is not above the line between its neighbours, until none is left."""
    while points.shape[1] > 2:
        up, across = np.diff(points[1:])
        turns = up[:-1] * across[1:] > across[:-1] * up[1:]
        if turns.all():
            break
        points = points[:, np.r_[True, turns, True]]
    return points
