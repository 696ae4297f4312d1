"""McNemar's exact test of two accuracies, and the interval that goes with it.

The difference is the share of rows that only one model gets right, times the new model's lead
among them. The lead has exact limits, which pass 0 just when the test rejects. The share has
Wilson's. Donner and Zou's rule for a ratio joins the two, and keeps the sign of the lead's limit.
"""

import math

import numpy as np

from acierto._analysis.uncertainty.intervals.wilson import wilson
from acierto._analysis.uncertainty.paired.binomial import at_least, least_chance
from acierto._analysis.uncertainty.paired.evidence import Evidence, deviate


def mcnemar(wins: int, losses: int, rows: int) -> Evidence:
    """`wins` rows count for the new model alone, and `losses` for the reference alone."""

    def limits(alpha: float) -> tuple[float, float]:
        return _lower_limit(wins, losses, rows, alpha), -_lower_limit(losses, wins, rows, alpha)

    is_even = abs(wins - losses) <= 1
    p_value = 1.0 if is_even else 2 * at_least(max(wins, losses), wins + losses, 0.5)
    return Evidence("mcnemar", p_value, limits)


def _lower_limit(wins: int, losses: int, rows: int, alpha: float) -> float:
    split = wins + losses
    share = split / rows
    fewest, most, _ = wilson(np.asarray(share), np.asarray(float(rows)), deviate(alpha))
    if not split:
        return -float(most)
    lead, least_lead = (wins - losses) / split, 2 * least_chance(wins, split, alpha / 2) - 1
    # The limit is share * x, where (lead - x)² = (lead - least_lead)² + (x * doubt)².
    doubt = 1 - share / float(fewest if least_lead > 0 else most)
    constant, leading = least_lead * (2 * lead - least_lead), 1 - doubt * doubt
    root = math.sqrt(max(0.0, lead * lead - constant * leading))
    return share * (constant / (lead + root) if lead > 0 else (lead - root) / leading)
