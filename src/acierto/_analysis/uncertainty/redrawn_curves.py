"""The Bayesian bootstrap of whole curves, for a figure whose threshold the rows themselves chose.

Each draw weighs the rows at random and chooses the threshold again. Half a row of each class is
added above every score and half below, for the rows that the sample may have missed.
"""

from collections.abc import Sequence

import numpy as np

from acierto._analysis.records import Sampling
from acierto._analysis.uncertainty.influence import ScoredRows
from acierto._measures.counts import Counts
from acierto._measures.operating_point import BestAt
from acierto._tally.amounts import Amounts, row_weight
from acierto._tally.counting import combine
from acierto._types import Floats, Ints

METHOD = "redrawn_curves"
_DRAWS, _FEWEST_DRAWS = 2000, 500
_MOST_NUMBERS = 4_000_000  # drawn at once, beyond which there are fewer draws
_CUTS_EACH_SIDE = 60
_MOST_CLUSTERS = 1000  # more are merged, since their unions are independent too
_UNSEEN = 0.5


def redrawn(
    rule: BestAt, models: Sequence[ScoredRows], sampling: Sampling, clusters: Ints | None = None
) -> Floats:
    """Models by draws. The models are of the same rows, and share each draw's weights."""
    from scipy.sparse import csr_array

    rows, generator = models[0], sampling.generator()
    bins = [_bins(rule, model) for model in models]
    side, width = rows.is_positive.astype(np.int64), max(int(own.max()) for own in bins) + 2
    if clusters is None:
        unit, _ = combine([side, *bins], [2, *[width] * len(bins)])
        sums = rows.amounts.summed(unit, int(unit.max()) + 1)
        shapes = sums.mass / row_weight(sums.squared_mass, sums.mass)
    else:
        unit = np.unique(clusters, return_inverse=True)[1] % _MOST_CLUSTERS
        shapes = np.ones(unit.max() + 1)
    draws = int(np.clip(_MOST_NUMBERS // len(shapes), _FEWEST_DRAWS, _DRAWS))
    weights = generator.standard_gamma(shapes[:, None], (len(shapes), draws)) / shapes[:, None]
    classes = rows.amounts.summed(side, 2)
    unseen = generator.standard_gamma(_UNSEEN, (2, 2, draws)) * _one_row(classes)
    values = []
    for place, own in enumerate(bins):
        table = csr_array((rows.mass, (side * width + own, unit)), shape=(2 * width, len(shapes)))
        mass = np.asarray(table @ weights).reshape(2, width, draws)
        # An unseen row that one model puts first, the other puts last.
        mass[:, [1, -1]] += unseen[:, ::-1] if place else unseen
        if sampling.fixed_classes:
            mass *= (classes.mass[:, None] / mass.sum(axis=1))[:, None]
        fp, tp = mass.cumsum(axis=1)
        values.append(rule.of_curves(Counts(tp, fp, tp[-1] - tp, fp[-1] - fp)))
    return np.array(values)


def _one_row(classes: Amounts) -> Floats:
    return row_weight(classes.squared_mass, classes.mass)[:, None, None]


def _bins(rule: BestAt, rows: ScoredRows) -> Ints:
    """Each entry's stretch of the curve, from the top. They are finest at the chosen threshold.

    The first two are left for flagging nobody and for unseen rows.
    """
    level, (_, tp, fp) = rows.levels[0], rows.ranks
    ends = np.flatnonzero(np.diff(tp, prepend=0))  # a cut that adds no positive is never the best
    tp, fp, count = tp[ends], fp[ends], len(ends)
    chosen = rule.merits(Counts(tp, fp, tp[-1] - tp, rows.ranks.fp[-1] - fp)).argmax()
    # Chance moves the threshold by about the root of the number of scores.
    reach = np.geomspace(max(1, count**0.5 / 20), count, _CUTS_EACH_SIDE).astype(np.int64)
    places = np.unique(np.r_[chosen - reach, chosen, chosen + reach].clip(0, count - 1))
    return np.asarray(ends[places].searchsorted(level, "right") + 2)
