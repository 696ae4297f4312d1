"""Score metrics with their intervals."""

import math
from collections.abc import Sequence

import numpy as np

from acierto._analysis.model.calibration import reliability
from acierto._analysis.model.scores import Batch, ClassScores, LabelScores, Scores
from acierto._analysis.records import Estimate, Limits, Sampling
from acierto._analysis.uncertainty.class_pairs import mean_pair_area
from acierto._analysis.uncertainty.heavy_negatives import unseen_weight
from acierto._analysis.uncertainty.influence import (
    INFLUENCES,
    ClusterSizes,
    ScoredRows,
    loss_influences,
    mean_influences,
)
from acierto._analysis.uncertainty.intervals.areas import (
    auc_limits,
    average_precision_limits,
    heavy_negative_limits,
)
from acierto._analysis.uncertainty.intervals.clustered_scores import clustered_estimate
from acierto._analysis.uncertainty.intervals.losses import FEWEST_FOR_A_LOSS, loss_limits
from acierto._analysis.uncertainty.intervals.recalibration import estimate_fit
from acierto._analysis.uncertainty.intervals.separation import estimate_ks
from acierto._analysis.uncertainty.intervals.wilson import effective_rows, wilson
from acierto._kernel.threads import in_parallel
from acierto._measures.measure import Family, Measure, Share
from acierto._measures.metric import Metric, mean
from acierto._measures.scores import Forecasts, average_precision, ks, roc_auc
from acierto._tally.amounts import Amounts, inner
from acierto._tally.ranking import Ranking, Run
from acierto._tally.scores import sorted_run
from acierto._types import Floats

_CURVE_LIMITS = {"roc_auc": auc_limits, "average_precision": average_precision_limits}
_BLOCK = 1 << 16


def estimate_scores(
    metric: Metric, scores: Scores, positive_index: int, sampling: Sampling
) -> Estimate:
    measure = metric.measure
    if measure.needs_probabilities and not scores.are_probabilities:
        return Estimate(math.nan, reason="not_probabilities")
    if measure.family is Family.RELIABILITY:
        value = float(measure(reliability(scores.main_ranking)))
        return Estimate(value, reason="no_rows" if math.isnan(value) else "no_valid_interval")
    if measure.family is Family.FIT:
        return estimate_fit(measure, scores, sampling)
    if measure.family is Family.ROWS:
        alone = _mean_over_rows(measure, scores, sampling)
        return alone if alone.reason else _mean_of_clusters(measure, scores, alone, sampling)
    if measure.family is Family.PAIRS:
        if isinstance(scores, ClassScores) and scores.clusters is None:
            return mean_pair_area(scores.batch, sampling)
        pairs = scores.pairs if isinstance(scores, ClassScores) else scores.rankings
        return _averaged([estimate_curve(roc_auc, pair, sampling) for pair in pairs], None)
    if metric.average is None:
        ranking = scores.ranking(positive_index)
        is_clustered = ranking.is_clustered
        rows = scores.scored_rows if is_clustered and ranking is scores.main_ranking else None
        return estimate_curve(measure, ranking, sampling, rows)
    if metric.average == "micro":
        each = [scores.ranking(at) for at in range(len(scores.rankings))]
        pooled = estimate_curve(measure, _pooled(each), sampling)
        return Estimate(pooled.value, reason=pooled.reason or "no_valid_interval")
    support = [ranking.positives.total for ranking in scores.rankings]
    of_classes = [estimate_curve(measure, ranking, sampling) for ranking in scores.rankings]
    return _averaged(of_classes, np.array(support) if metric.average == "weighted" else None)


def estimate_curve(
    measure: Measure, ranking: Ranking, sampling: Sampling, rows: ScoredRows | None = None
) -> Estimate:
    """`rows` are the ranking's, if they are at hand."""
    value = float(measure(ranking)) if ranking.size else math.nan
    if math.isnan(value):
        return Estimate(value, reason="no_negatives" if ranking.positives.total else "no_positives")
    if measure is ks:
        return estimate_ks(ranking, sampling)
    if measure.name not in _CURVE_LIMITS:
        return Estimate(value, reason="no_valid_interval")
    value = min(value, 1.0)  # sums of weights can round past it
    if not ranking.is_clustered:
        return _within(value, _CURVE_LIMITS[measure.name](ranking, value, sampling.z))
    rows = rows or ScoredRows.of(ranking)
    influences = INFLUENCES[measure.name](rows)
    spread = rows.cluster_spread(influences, fixed_classes=sampling.fixed_classes)
    found = clustered_estimate(measure, value, spread, sampling.z)
    if measure is average_precision and not found.reason and unseen_weight(ranking):
        return _spanning(found, *heavy_negative_limits(ranking, value, sampling.z))
    return found


def _mean_of_clusters(
    measure: Measure, scores: Scores, alone: Estimate, sampling: Sampling
) -> Estimate:
    """Clusters can only widen the limits that independent rows would have."""
    if isinstance(scores, ClassScores):
        if scores.clusters is None:
            return alone
        forecasts, amounts = scores.batch
        mass = (amounts or Amounts.ones(len(scores.clusters))).mass
        influences = mean_influences(measure(forecasts), mass)
        spread = ClusterSizes(scores.clusters, [mass]).spread(influences)
    elif not scores.main_ranking.is_clustered:
        return alone
    else:
        rows = scores.scored_rows
        influences = loss_influences(measure, rows)
        spread = rows.cluster_spread(influences, fixed_classes=sampling.fixed_classes)
    found = clustered_estimate(measure, alone.value, spread, sampling.z)
    return found if found.reason else _spanning(found, alone.low, alone.high)


def _spanning(found: Estimate, low: float, high: float) -> Estimate:
    return Estimate(found.value, min(found.low, low), max(found.high, high), found.method)


def _averaged(estimates: Sequence[Estimate], weights: Floats | None) -> Estimate:
    """Classes with no curve are left out. Averaged limits hold however the classes correlate."""
    table = np.array([(one.value, one.low, one.high) for one in estimates]).reshape(-1, 3).T
    defined = ~np.isnan(table[0])
    if not defined.any():
        return Estimate(math.nan, reason="one_true_class")
    value, low, high = mean(table, defined * (1.0 if weights is None else weights)).tolist()
    if np.isnan(table[1, defined]).any():
        return Estimate(value, reason="no_valid_interval")
    return Estimate(value, low, high, "mean_of_limits")


def _pooled(rankings: Sequence[Ranking]) -> Ranking:
    def joined(*runs: Run) -> Run:
        values = np.concatenate([run.values for run in runs])
        return sorted_run(values, Amounts.joined([run.entry_amounts for run in runs]))

    return Ranking(*map(joined, *rankings))


def _mean_over_rows(measure: Measure, scores: Scores, sampling: Sampling) -> Estimate:
    if isinstance(scores, ClassScores):
        parts = [_moments(measure, scores.batch)] if len(scores.batch[0].of_truth) else []
    else:
        parts = _two_class_moments(measure, scores.main_ranking)
    mass, total, squares, squares_by_value, _ = sums = np.sum([np.zeros(6), *parts], 0)[:5]
    if not mass:
        return Estimate(math.nan, reason="no_rows")
    exact = scores.exact_sum(measure.name)
    value = float((total if exact is None else exact) / mass)
    if isinstance(scores, LabelScores):
        return Estimate(value, reason="no_valid_interval")
    if not measure.needs_probabilities:  # each row counts as a hit or a miss
        rows = effective_rows(Share(total, mass), Share(squares_by_value, squares))
        return _within(value, wilson(np.asarray(value), rows, sampling.z))
    outcomes = scores.main_ranking
    if min(run.effective_rows for run in outcomes) < FEWEST_FOR_A_LOSS or value <= 0:
        return Estimate(value, reason="few_rows")
    spread = _spread(sums)
    if sampling.fixed_classes:  # each class then varies only about its own mean
        split = math.ceil(len(outcomes[0].values) / _BLOCK)
        spread = sum(_spread(np.sum(side, 0)) for side in (parts[:split], parts[split:]))
    worst = max(part[5] for part in parts) * squares / mass**2
    return _within(value, loss_limits(value, spread / mass**2, worst, measure.range[1], sampling.z))


def _spread(moments: Floats) -> float:
    """The sum of the squares of the rows' weighted distances from their mean."""
    mass, total, squares, squares_by_value, squares_by_square = moments[:5]
    centre = total / mass
    return float(squares_by_square - 2 * centre * squares_by_value + centre**2 * squares)


def _two_class_moments(measure: Measure, ranking: Ranking) -> list[Floats]:
    """For each block of entries, the positives' first."""

    def of_block(block: tuple[Run, int]) -> Floats:
        run, start = block
        part = slice(start, start + _BLOCK)
        of_truth = run.values[part] if run is ranking.positives else 1 - run.values[part]
        return _moments(measure, (Forecasts(of_truth), run.amounts and run.amounts[part]))

    blocks = [(run, start) for run in ranking for start in range(0, len(run.values), _BLOCK)]
    return in_parallel(of_block, blocks, ranking.size)


def _moments(measure: Measure, batch: Batch) -> Floats:
    """Sums of w, wx, w², w²x and w²x² for the rows' values x and weights w; then the largest x."""
    values, amounts = measure(batch[0]), batch[1]
    if amounts is None:
        rows, total = len(values), values.sum()
        return np.array([rows, total, rows, total, inner(values, values), values.max()])
    mass, by_squares = amounts.mass, amounts.squared_mass * values
    sums = mass.sum(), inner(mass, values), amounts.squared_mass.sum(), by_squares.sum()
    return np.array([*sums, inner(by_squares, values), values[mass > 0].max(initial=0)])


def _within(value: float, limits: Limits) -> Estimate:
    low, high = min(value, float(limits.low)), max(value, float(limits.high))
    return Estimate(value, low, high, limits.method)
