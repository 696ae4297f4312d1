"""Whether probabilities come true as often as they say."""

from itertools import pairwise

import numpy as np

from acierto._analysis.records import Sampling
from acierto._analysis.uncertainty.clusters import kish
from acierto._analysis.uncertainty.influence import ScoredRows
from acierto._measures.counts import ratio
from acierto._measures.scores import Reliability, calibration_error
from acierto._tally.ranking import Ranking, Run
from acierto._types import Floats

EDGES = np.arange(11) / 10  # a bin holds its lower edge; the last holds 1 too
_DRAWS = 2000
_FEW_CLUSTERS = 10


def reliability(ranking: Ranking) -> Reliability:
    (hits, hit_scores), (misses, miss_scores) = map(_by_bin, (ranking.positives, ranking.negatives))
    return Reliability(hits + misses, hit_scores + miss_scores, hits)


def error_by_chance(ranking: Ranking, table: Reliability, sampling: Sampling) -> float:
    """The calibration error that perfect probabilities would rarely exceed on this many rows."""
    runs = (ranking.positives, ranking.negatives)
    squares = sum(ratio(run.total**2, run.effective_rows) for run in runs if run.total)
    worth = table.mass * table.mass.sum() / squares / _design_effect(ranking, table)
    rows = np.maximum(1, np.rint(np.fmin(worth, _few_clusters_by_bin(ranking)))).astype(np.int64)
    chance = np.nan_to_num(ratio(table.expected, table.mass)).clip(0, 1)
    hits = sampling.generator().binomial(rows, chance, (_DRAWS, len(rows)))
    errors = calibration_error(table._replace(observed=hits / rows * table.mass))
    return float(np.quantile(errors, 1 - sampling.tail))


def _few_clusters_by_bin(ranking: Ranking) -> Floats | float:
    """Kish's count of clusters, in the bins with too few for their variance to be estimated."""
    if ranking.positives.clusters is None:
        return np.inf
    rows, bins = ScoredRows.of(ranking), len(EDGES) - 1
    assert rows.clusters is not None
    cells = rows.clusters * bins + EDGES[1:-1].searchsorted(rows.scores, "right")
    sizes = np.bincount(cells, rows.mass, (int(rows.clusters.max()) + 1) * bins).reshape(-1, bins)
    equal = kish(sizes.sum(axis=0), np.square(sizes).sum(axis=0))
    return np.where(equal < _FEW_CLUSTERS, equal, np.inf)


def _design_effect(ranking: Ranking, table: Reliability) -> float:
    """How many times clusters multiply the variance of the bins' gaps, or else of their sum."""
    if ranking.positives.clusters is None:
        return 1.0
    rows = ScoredRows.of(ranking)
    assert rows.clusters is not None
    place = EDGES[1:-1].searchsorted(rows.scores, "right")
    gaps = ratio(table.observed - table.expected, table.mass)
    residuals = rows.is_positive - rows.scores - gaps[place]
    by_cluster = (rows.clusters, rows.clusters * len(gaps) + place)
    clustered = max(np.square(np.bincount(key, rows.mass * residuals)).sum() for key in by_cluster)
    return float(np.fmax(1, ratio(clustered, rows.variance(residuals))))


def _by_bin(run: Run) -> Floats:
    cuts = [0, *run.values.searchsorted(EDGES[1:-1]).tolist(), len(run.values)]
    parts = [slice(*ends) for ends in pairwise(cuts)]
    if run.amounts is None:
        return np.array([np.diff(cuts), [run.values[part].sum() for part in parts]])
    mass = run.amounts.mass
    return np.array([(mass[part].sum(), mass[part] @ run.values[part]) for part in parts]).T
