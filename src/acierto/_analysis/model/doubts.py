"""Readings that would give plausible wrong figures, so the user is asked instead."""

import math
import re
from collections.abc import Sequence

import numpy as np

from acierto._analysis.model.scores import OneScore, score_range
from acierto._analysis.model.single_label import SingleLabel
from acierto._errors import refusal
from acierto._labels.naming import class_scored_by
from acierto._measures.scores import roc_auc
from acierto._tally.counted import Counted

_PLAINLY_BACKWARDS = 0.2  # so far below a ROC AUC of 0.5, however few the rows
_NEARLY_ALL = 0.95
_IGNORED_INDEX = re.compile(r"-100|-99+")


def check_threshold_scale(counted: Counted) -> None:
    """Refuse a percentage for probabilities, and a probability for scores mostly over 1."""
    threshold, table = counted.settings.threshold, (counted.label_cells or counted.cells).scores
    if threshold is None or table is None or not len(table.values):
        return
    least, most = score_range(table)
    if least < 0:  # margins and logits may be cut anywhere
        return
    if most <= 1:
        is_other_scale = not 0 <= threshold <= 1
    else:
        above_one = (table.values > 1).reshape(len(table.values), -1).mean(axis=1)
        is_other_scale = (
            0 < threshold < 1
            and np.average(above_one, weights=table.entry_amounts.rows) >= _NEARLY_ALL
        )
    if is_other_scale:
        raise refusal("meaning.threshold_scale", threshold=threshold, least=least, most=most)


def check_reading(models: Sequence[SingleLabel]) -> None:
    """One model among several that ranks backwards is at fault itself, and gets a finding."""
    task = models[0].task
    if all(map(_ranks_assumed_class_last, models)):
        raise refusal(
            "meaning.positive_ranks_last",
            positive=models[0].positive_label,
            other=task.labels[1 - (task.positive_index or 0)],
        )
    if task.counted.settings.labels is None and all(one.counts for one in models):
        flagged = sum(one.counts.flagged for one in models if one.counts)
        for place in np.flatnonzero(flagged == 0).tolist():
            if _IGNORED_INDEX.fullmatch(label := str(task.labels[place])):
                raise refusal("meaning.placeholder", label=label)


def _ranks_assumed_class_last(model: SingleLabel) -> bool:
    """A confidence, or a score for each class, ranks alike whichever class is positive.

    A name such as prob_no has already said whose score it is.
    """
    scores = model.scores
    is_symmetric = model.score_is_confidence or model.task.score_classes is not None
    if not (model.positive_assumed and isinstance(scores, OneScore)) or is_symmetric:
        return False
    names = model.counted.layout.score
    is_named = any(class_scored_by(name, model.labels) is not None for name in names)
    if is_named or not scores.main_ranking.has_both_classes:
        return False
    rows = model.true_rows.astype(np.float64)
    by_chance = math.sqrt((rows.sum() + 1) / (12 * rows.prod()))  # of a score with no skill
    return bool(roc_auc(scores.main_ranking) < 0.5 - min(_PLAINLY_BACKWARDS, 2 * by_chance))
