"""The ROC AUC of every class against every other, from one pass over each class's scores."""

import numpy as np

from acierto._analysis.model.scores import Batch
from acierto._analysis.records import Estimate, Sampling
from acierto._analysis.uncertainty.delong import ranked_rightly
from acierto._analysis.uncertainty.intervals.areas import auc_union
from acierto._analysis.uncertainty.intervals.wilson import kish
from acierto._measures.counts import ratio
from acierto._tally.amounts import Amounts, sum_by
from acierto._types import Floats, Ints, Mask


def mean_pair_area(batch: Batch, sampling: Sampling) -> Estimate:
    """For independent rows. The limits are the mean of the pairs' own."""
    (_, scores, truth), amounts = batch
    assert scores is not None
    assert truth is not None
    amounts = amounts or Amounts.ones(len(truth))
    counted = np.flatnonzero(amounts.mass > 0)
    present, truth = np.unique(truth[counted], return_inverse=True)
    if len(present) < 2:
        return Estimate(np.nan, reason="one_true_class")
    mass, squares = amounts.mass[counted], amounts.squared_mass[counted]
    totals = np.bincount(truth, mass).astype(np.float64)
    rows = kish(totals, sum_by(truth, squares, len(present)))
    # DeLong's variance is each class's weighted squares of components, times this.
    scales = ratio(rows, np.square(totals) * np.where(rows > 1, rows - 1, np.nan))

    def against_each(own: int) -> Floats:
        steps = _steps(scores[counted, present[own]], truth == own)
        shape = (steps.max() + 1, len(present))
        cells = steps * len(present) + truth
        at, squared = (
            np.bincount(cells, m, np.prod(shape)).reshape(shape) for m in (mass, squares)
        )
        twice = 2 * at.cumsum(axis=0) - at
        of_own, of_others = ranked_rightly(twice[:, [own]], twice, totals[own], totals)
        auc = np.minimum((at * of_others).sum(axis=0) / totals, 1)
        variance = scales[own] * (squared[:, [own]] * np.square(of_own - auc)).sum(axis=0)
        return np.array(
            [auc, variance + scales * (squared * np.square(of_others - auc)).sum(axis=0)]
        )

    own, other = np.nonzero(~np.eye(len(present), dtype=bool))
    areas, variances = np.stack(list(map(against_each, range(len(present)))), 1)[:, own, other]
    low, high, _ = auc_union(areas, variances, rows[own], rows[other], sampling.z)
    means = np.mean([areas, np.minimum(low, areas), np.maximum(high, areas)], axis=1)
    value, least, most = means.tolist()
    return Estimate(value, least, most, "mean_of_limits")


def _steps(scores: Floats, is_own: Mask) -> Ints:
    """From the top: above the own class's best score, tied with it, between it and the next..."""
    levels = np.append(np.unique(-scores[is_own]), np.nan)
    above = levels.searchsorted(-scores)
    return np.asarray(2 * above + (levels[above] == -scores))
