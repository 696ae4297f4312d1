"""Scores, split by class and sorted once."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from acierto._kernel import Axis, split_values
from acierto._tally.amounts import Amounts
from acierto._tally.ranking import Ranking, Run
from acierto._tally.scores import offsets_of, sorted_table
from acierto._types import Array, Floats, Mask
from acierto.sklearn._numbers import EXACT_INTEGERS, check_finite


class Scale(NamedTuple):
    """Scores as the doubles that the tally sorts, and the way back to what was given."""

    values: Floats
    dtype: np.dtype[np.generic]
    distinct: Array | None = None  # when doubles would join scores, `values` are places in this

    def restored(self, thresholds: Floats) -> Array:
        if self.distinct is None:
            return thresholds.astype(self.dtype, copy=False)
        return self.distinct[thresholds.astype(np.intp)]


def scale_of(scores: Array) -> Scale:
    if scores.dtype.kind == "f":
        fits = scores.itemsize <= 8
    else:
        fits = max(-int(scores.min()), int(scores.max())) <= EXACT_INTEGERS
    if fits:
        return Scale(scores.astype(np.float64, copy=False), scores.dtype)
    check_finite(scores, "y_score")
    distinct, places = np.unique(scores, return_inverse=True)
    return Scale(places.astype(np.float64), scores.dtype, distinct)


def runs_by_class(codes: Array, classes: int, scores: Floats, weights: Floats | None) -> list[Run]:
    """The ascending scores of each class, less the rows that weigh nothing."""
    given = scores
    if weights is not None and not weights.all():
        check_finite(scores, "y_score")
        kept = weights != 0
        codes, scores, weights = codes[kept], scores[kept], weights[kept]
    axis = Axis(codes, 0, max(1, (classes - 1).bit_length()))
    if codes.dtype == bool:
        positives = np.count_nonzero(codes)
        sizes = np.array([len(codes) - positives, positives])
    else:
        sizes = np.bincount(codes, minlength=1 << axis.bits)
    amounts = None
    if weights is not None:
        weights = split_values(axis, None, sizes, weights)
        amounts = Amounts(np.ones(len(weights), np.int64), weights, weights * weights)
    offsets = offsets_of(sizes[:classes])
    table = sorted_table(offsets, split_values(axis, None, sizes, scores), amounts)
    parts = [slice(*ends) for ends in pairwise(offsets.tolist())]
    runs = [Run(table.values[part], table.amounts and table.amounts[part]) for part in parts]
    # Sorting has moved any infinity or NaN to an end.
    filled = (run.values for run in runs if len(run.values))
    if not all(-np.inf < values[0] <= values[-1] < np.inf for values in filled):
        check_finite(given, "y_score")
    return runs


def rank(positive: Mask, scores: Floats, weights: Floats | None) -> Ranking:
    negatives, positives = runs_by_class(positive, 2, scores, weights)
    return Ranking(positives, negatives)
