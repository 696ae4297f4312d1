"""A decision's thresholds, with as few digits as still pick the same rows."""

import math
from collections.abc import Iterable
from decimal import ROUND_FLOOR, Context

from acierto._analysis.decide.acceptance import Acceptance
from acierto._analysis.decide.plans import Order
from acierto._analysis.decide.recommendation import Recommendation, SelectedRows
from acierto._report.thresholds import shortest
from acierto._types import Floats


def short_threshold(plan: Recommendation, threshold: float, order: Order | None = None) -> float:
    """`order` is the threshold's scale, score or expected profit; by default, the chosen plan's."""
    order = order or plan.ranked_by
    is_applied = (threshold, order) == (plan.chosen.threshold, plan.ranked_by)
    below = _below_among_new(plan.selection if is_applied else None)
    if order == "score" and (short := shortest(threshold, plan.model)) > below:
        return short
    return rounded_down(threshold, (run.values for run in plan.planners[order].ranking), below)


def short_confidence(plan: Acceptance, threshold: float) -> float:
    stored = plan.model.task.scores
    if stored and stored.is_binned:
        return threshold  # within a bin, which rows another number accepts is not known
    return rounded_down(threshold, [plan.answers.confidence], _below_among_new(plan.selection))


def _below_among_new(selection: SelectedRows | None) -> float:
    return selection.highest_below if selection else -math.inf


def rounded_down(threshold: float, old: Iterable[Floats], below: float) -> float:
    """To the fewest digits that stay above `below` and every `old` value under the threshold."""
    below = max(values[values < threshold].max(initial=below) for values in old)
    rounded = (
        Context(digits, ROUND_FLOOR).create_decimal(repr(threshold)) for digits in range(1, 17)
    )
    return next((one for one in map(float, rounded) if one > below), threshold)
