"""The examples on which the metrics are taught."""

from functools import cache

import numpy as np

from acierto._analysis.model.base import Model
from acierto._analysis.model.models import model_of
from acierto._analysis.records import Sampling
from acierto._measures.catalogue import find
from acierto._measures.counts import Counts
from acierto._measures.labels import Prices
from acierto._tally.counted import Counted, Layout
from acierto._tally.counting import count
from acierto._tally.rows import Rows
from acierto._tally.schema import Role

PRICES = Prices(gain=60, cost=5)

# Synthetic scores, and how many buyers and others got each. A threshold of 0.5 gives
# 5 true positives, 10 false positives, 15 false negatives and 70 true negatives.
SCORES = (0.1, 0.3, 0.6, 0.8)
BUYERS = (7, 8, 3, 2)
OTHERS = (50, 20, 7, 3)

# Two warning systems, one cautious and one eager, on 1,000 close passes of which 10 would collide.
_COLLISION_WARNINGS = Counts(*np.array([[6, 10], [0, 10], [4, 0], [990, 980]], np.float64))


@cache
def hundred_clients() -> Model:
    truth = np.repeat([1, 0], len(SCORES))
    rows = Rows((truth,), np.array(SCORES * 2), np.array(BUYERS + OTHERS), roles=(Role.TRUTH,))
    return model_of(Counted(Layout("bought", score=("score",)), count(rows)), Sampling())


def value_for_clients(name: str) -> float:
    return hundred_clients().estimate(find(name, PRICES)).value


def outcomes() -> dict[str, int]:
    """The clients' tp, fp, fn and tn."""
    counts = hundred_clients().counts
    assert counts is not None
    return {name: int(value) for name, value in counts.of(1)._asdict().items()}


def majority_accuracy() -> float:
    return sum(OTHERS) / sum(BUYERS + OTHERS)


def warning_f_scores() -> dict[str, float]:
    """F1 and F2 of each warning system, under names such as `cautious_f1`."""
    scores: dict[str, float] = {}
    for name in ("f1", "f2"):
        cautious, eager = find(name).measure(_COLLISION_WARNINGS)
        scores |= {f"cautious_{name}": cautious, f"eager_{name}": eager}
    return scores
