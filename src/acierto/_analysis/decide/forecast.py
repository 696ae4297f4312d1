"""From what a plan does in the long run to what it may do on as many new rows."""

import math
from dataclasses import replace

import numpy as np

from acierto._analysis.decide.ledger import Ledger
from acierto._analysis.model.single_label import SingleLabel
from acierto._analysis.records import Estimate, changed


def on_as_many_rows(long_run: Estimate, within: tuple[float, float], luck: float = 0.0) -> Estimate:
    """New rows have as much luck of their own as the old ones had, and it adds to the interval's.

    A large hit is as likely among the old rows as among the new, so that luck takes the longer side
    of the interval both ways. `luck` is its reach, where that is known to be longer still.
    """
    value = long_run.value
    below, above = value - long_run.low, long_run.high - value
    luck = max(luck, below, above)
    low, high = value - math.hypot(below, luck), value + math.hypot(above, luck)
    widened = replace(long_run, low=low, high=high)
    return changed(widened, lambda figures: figures.clip(*within))


def luck_at_prevalence(model: SingleLabel, ledger: Ledger, threshold: float) -> float:
    """How far chance moves the profit of rows that have only their share of the rarer class."""
    rows, own = ledger.rows, model.positive_index or 0
    growth = (model.support / model.as_given.support)[np.where(rows.is_positive, own, 1 - own)]
    values = ledger.earned_at(threshold)
    # A row that now weighs twice as much stands for two new rows, and not for one that is heavier.
    apart = (values - np.average(values, weights=rows.mass)) / np.sqrt(growth)
    variance = rows.variance(apart)
    if rows.clusters is not None:
        variance = max(variance, np.square(np.bincount(rows.clusters, rows.mass * apart)).sum())
    return model.sampling.z * math.sqrt(variance)
