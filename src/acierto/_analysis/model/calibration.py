"""Whether probabilities come true as often as they say."""

from itertools import pairwise

import numpy as np

from acierto._analysis.records import Sampling
from acierto._analysis.uncertainty.influence import ScoredRows
from acierto._analysis.uncertainty.intervals.wilson import kish_of
from acierto._measures.counts import ratio
from acierto._measures.scores import Reliability, calibration_error
from acierto._tally.amounts import sum_by
from acierto._tally.ranking import Ranking, Run
from acierto._types import Floats, Ints

EDGES = np.arange(11) / 10  # a bin holds its lower edge; the last holds 1 too
_DRAWS = 2000
_FEW_CLUSTERS = 10


def bin_of(scores: Floats) -> Ints:
    return EDGES[1:-1].searchsorted(scores, "right")


def reliability(ranking: Ranking) -> Reliability:
    (hits, hit_scores), (misses, miss_scores) = map(_by_bin, ranking)
    return Reliability(hits + misses, hit_scores + miss_scores, hits)


def error_by_chance(ranking: Ranking, table: Reliability, sampling: Sampling) -> float:
    """The calibration error that perfect probabilities would rarely exceed on this many rows."""
    squares = sum(ratio(run.total**2, run.effective_rows) for run in ranking if run.total)
    worth = table.mass * table.mass.sum() / squares
    if ranking.is_clustered:
        worth = _worth_in_clusters(worth, ScoredRows.of(ranking), table)
    rows = np.maximum(1, np.rint(worth)).astype(np.int64)
    chance = np.nan_to_num(ratio(table.expected, table.mass)).clip(0, 1)
    hits = sampling.generator().binomial(rows, chance, (_DRAWS, len(rows)))
    errors = calibration_error(table._replace(observed=hits / rows * table.mass))
    return float(np.quantile(errors, 1 - sampling.tail))


def _worth_in_clusters(worth: Floats, rows: ScoredRows, table: Reliability) -> Floats:
    """Each bin's rows, over how many times clusters multiply the variance of the gaps or their sum.

    A bin with too few clusters to estimate that is worth no more than Kish's count of them.
    """
    assert rows.clusters is not None
    place, bins = bin_of(rows.scores), len(worth)
    cells = rows.clusters * bins + place
    residuals = (
        rows.is_positive - rows.scores - ratio(table.observed - table.expected, table.mass)[place]
    )
    sums = (np.bincount(key, rows.mass * residuals) for key in (rows.clusters, cells))
    effect = np.fmax(1, ratio(max(np.square(one).sum() for one in sums), rows.variance(residuals)))
    equal = kish_of(sum_by(cells, rows.mass, (rows.clusters.max() + 1) * bins).reshape(-1, bins))
    return np.asarray(np.fmin(worth / effect, np.where(equal < _FEW_CLUSTERS, equal, np.inf)))


def _by_bin(run: Run) -> Floats:
    cuts = [0, *run.values.searchsorted(EDGES[1:-1]).tolist(), len(run.values)]
    parts = [slice(*ends) for ends in pairwise(cuts)]
    if run.amounts is None:
        return np.array([np.diff(cuts), [run.values[part].sum() for part in parts]])
    mass = run.amounts.mass
    return np.array([(mass[part].sum(), mass[part] @ run.values[part]) for part in parts]).T
