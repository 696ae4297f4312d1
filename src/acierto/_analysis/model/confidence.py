"""Telling confidence in the predicted class from the positive class's score, and converting it.

A score of 0.9 beside the prediction "no" may mean either. Read rightly, some threshold on the
positive class's score gives the predictions: they are a "cut" of it. A reading is taken only when
the rows rule the other out; otherwise the user is asked.
"""

import math
from dataclasses import replace
from typing import Literal

import numpy as np

from acierto._analysis.model.score_agreement import Agreement
from acierto._analysis.model.scores import score_range
from acierto._errors import refusal
from acierto._labels.naming import says_confidence
from acierto._tally.counted import Counted
from acierto._tally.losses import SUMS
from acierto._tally.precision import opposite
from acierto._tally.scores import ScoreTable
from acierto._tally.task import Task, task_of
from acierto._types import Floats, Mask

_NEARLY_ORDERED = 0.05  # of the pairs, backwards
_NEARLY_A_CUT = 0.1  # of the smaller side, unexplained by any threshold
_FAR_FROM_A_CUT = 0.5
_CLEAR_LEAD = 2.5  # standard errors
_COINCIDENCE = 1000  # one chance in this many is no longer put down to luck


Reading = Literal["ordinary", "confidence", "unsure"]


def check_stated_confidence(counted: Counted) -> None:
    """Refuse `score_is_confidence` where it cannot be true."""
    layout, table = counted.layout, counted.cells.scores
    if not counted.settings.score_is_confidence:
        return
    if layout.multilabel or table is None or len(layout.score) != 1 or not layout.predicted:
        raise refusal("meaning.needs_prediction_and_score")
    if layout.score_labels:
        raise refusal("meaning.stated_twice", column=layout.score[0])
    if len(table.values) and _scale_of(table) is None:
        least, most = score_range(table)
        raise refusal("meaning.no_scale", column=layout.score[0], least=least, most=most)


def check_not_marks(task: Task) -> None:
    """Refuse a score of 1 for each right answer and 0 for each wrong one: no model gives it."""
    layout, table = task.counted.layout, task.scores
    if table is None or not task.predicted or score_range(table) != (0, 1):
        return
    is_right = task.truth == task.predicted[0]
    starts, stops = table.offsets[:-1], table.offsets[1:]
    held = starts < stops
    ends = table.values[np.array([starts[held], stops[held] - 1])]
    # Only a true negative that scores 1 tells such marks from a perfect ordinary score.
    if (ends == is_right[held]).all() and (is_right & (task.truth != task.positive_index)).any():
        raise refusal("columns.score_marks", column=layout.score[0], predicted=layout.predicted[0])


def reading_of(counted: Counted) -> Reading:
    """What a lone score means beside a prediction."""
    task = task_of(counted)
    if len(task.labels) <= 2 or task.scores is None:
        return _reading(task)
    # The likeliest class gets at least an even share, give or take a file's two decimals.
    could_win = score_range(task.scores)[0] >= 1 / len(task.labels) - 0.005
    is_said = counted.settings.score_is_confidence or says_confidence(counted.layout.score[0])
    return "confidence" if could_win or is_said else "ordinary"


def confidence_scale(task: Task) -> float | None:
    """For two classes and one score: 1 or 100 if it is confidence on that scale, otherwise None."""
    layout, reading = task.counted.layout, _reading(task)
    if reading == "ordinary" or task.scores is None:
        return None
    if reading == "unsure":
        positive = task.labels[task.positive_index or 0]
        raise refusal("meaning.unclear", column=layout.score[0], positive=positive)
    if task.missing_as_wrong:
        raise refusal("meaning.unanswered", column=layout.score[0], rows=task.missing_as_wrong)
    return _scale_of(task.scores)


def sides(task: Task) -> tuple[Mask, Mask]:
    """The flagged cells and the unflagged, less those with no prediction or no weight."""
    counts = ~task.is_unanswered[0] & (task.amounts.mass > 0)
    is_flagged = task.predicted[0] == task.positive_index
    return counts & is_flagged, counts & ~is_flagged


def _scale_of(table: ScoreTable) -> float | None:
    least, most = score_range(table)
    if least < 0 or most > 100:
        return None
    return 1.0 if most <= 1 else 100.0


def _reading(task: Task) -> Reading:
    layout, table = task.counted.layout, task.scores
    if task.counted.settings.score_is_confidence:
        return "confidence"
    if not (table and task.predicted and (scale := _scale_of(table))) or layout.score_labels:
        return "ordinary"
    flagged, unflagged = sides(task)
    is_named = says_confidence(layout.score[0])
    is_above_half = score_range(table)[0] >= scale / 2
    if not unflagged.any():  # the two readings are the same
        return "ordinary"
    if not flagged.any():
        if is_above_half and is_named:
            return "confidence"
        is_odd = is_above_half and _positives_lead(task, table, unflagged) < 0
        return "unsure" if is_odd else "ordinary"
    as_given = Agreement(table, flagged, unflagged)
    if is_above_half:
        reading = _reading_above_half(as_given, is_named=is_named)
    elif not as_given.is_ordered:
        converted = as_positive_score(table, flagged, scale, task.amounts.mass)
        fit = Agreement(converted, flagged, unflagged)
        reading = _reading_by_fit(as_given, fit, is_named=is_named)
    else:
        reading = "ordinary"
    # Among the unflagged rows, positives get a higher score but a lower confidence.
    could_convert = scale - as_given.unflagged_range[0] <= as_given.flagged_range[0]
    if reading == "confidence" and _positives_lead(task, table, unflagged) > _CLEAR_LEAD:
        return "unsure"
    if reading == "confidence" and not is_named:
        # Another model's prediction beside a high score passes for one too, but spoils the ranking.
        converted = as_positive_score(table, flagged, scale, task.amounts.mass)
        rows = flagged | unflagged
        if _positives_lead(task, converted, rows) < _positives_lead(task, table, rows):
            return "unsure"
    if reading == "ordinary" and could_convert:
        return "unsure" if _positives_lead(task, table, unflagged) < -_CLEAR_LEAD else reading
    return reading


def _positives_lead(task: Task, table: ScoreTable, cells: Mask) -> float:
    """By how many standard errors the positive rows of these cells outscore the negative ones."""
    is_positive = task.truth == task.positive_index
    classes = (cells & is_positive, cells & ~is_positive)
    if not all(map(np.any, classes)):
        return 0.0
    return Agreement(table, *classes).lead


def _reading_above_half(as_given: Agreement, *, is_named: bool) -> Reading:
    """No score is below a half, as with confidence. They are ordinary only if already a cut."""
    if is_named:
        distinct = (len(np.unique(run.values)) for run in as_given.ranking)
        is_odd = as_given.is_ordered and _is_beyond_luck(*distinct)
        return "unsure" if is_odd else "confidence"
    if as_given.is_cut:
        return "ordinary"
    has_many_rows = _is_beyond_luck(*as_given.rows)
    if as_given.is_ordered:  # a cut, but for one value that both sides share
        if len({*as_given.flagged_range, *as_given.unflagged_range}) == 1:
            return "confidence"
        is_clear = has_many_rows and as_given.unexplained < _FAR_FROM_A_CUT
        return "ordinary" if is_clear else "unsure"
    if as_given.unexplained < _NEARLY_A_CUT or (as_given.is_reverse_cut and has_many_rows):
        return "unsure"
    # The lowest confidences should be a mix of flagged and unflagged rows. If many in a row are
    # unflagged, this may be an ordinary score that was cut at several thresholds.
    run = as_given.ranking.negatives
    lowest = run.total - float(run.mass_from(as_given.flagged_range[0]))
    is_odd = lowest > math.log2(_COINCIDENCE) and as_given.unexplained < _FAR_FROM_A_CUT
    return "unsure" if is_odd else "confidence"


def _reading_by_fit(as_given: Agreement, converted: Agreement, *, is_named: bool) -> Reading:
    """Some scores are below a half. They are confidence only if converting makes them a cut."""
    if converted.backwards > _NEARLY_ORDERED or converted.unexplained >= _FAR_FROM_A_CUT:
        return "ordinary"
    if converted.backwards >= as_given.backwards:
        return "ordinary"
    if is_named and converted.is_ordered:
        return "confidence"
    is_plain = converted.is_ordered and not as_given.is_reverse_cut
    if is_plain and as_given.unexplained >= _FAR_FROM_A_CUT and _is_beyond_luck(*as_given.rows):
        return "confidence"
    return "unsure"


def _is_beyond_luck(flagged: int, unflagged: int) -> bool:
    """Whether so many values would hardly ever fall into two separate groups by chance."""
    ways = math.lgamma(flagged + unflagged + 1) - math.lgamma(flagged + 1)
    return ways - math.lgamma(unflagged + 1) > math.log(_COINCIDENCE)


def as_positive_score(table: ScoreTable, flagged: Mask, scale: float, mass: Floats) -> ScoreTable:
    values = np.where(table.spread(flagged), table.values, opposite(table.values, scale))
    converted = table.with_values(values)
    if table.grid is None:
        return converted
    sums = table.grid.sums
    swap = {"positive": "negative", "negative": "positive"}
    swapped = sums[:, [SUMS.index("_".join(swap.get(w, w) for w in n.split("_"))) for n in SUMS]]
    swapped[:, SUMS.index("score")] = scale * mass - sums[:, SUMS.index("score")]
    return replace(
        converted, grid=replace(table.grid, sums=np.where(flagged[:, None], sums, swapped))
    )
