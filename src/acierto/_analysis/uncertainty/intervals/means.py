"""The limits of a mean over rows: a loss, or the share of rows with a hit among the top scores."""

import math

import numpy as np

from acierto._analysis.model.scores import Batch, ClassScores, LabelScores, Scores
from acierto._analysis.records import Estimate, Limits, Sampling
from acierto._analysis.uncertainty.intervals.wilson import effective_rows, wilson
from acierto._kernel.threads import in_parallel
from acierto._measures.counts import ratio
from acierto._measures.measure import Measure, Share
from acierto._measures.scores import Forecasts
from acierto._tally.amounts import inner
from acierto._tally.ranking import Ranking, Run
from acierto._types import Floats

FEWEST_FOR_A_LOSS = 10  # rows of each outcome; with fewer, the costly misses have not been seen
_BLOCK = 1 << 16


def estimate_mean(measure: Measure, scores: Scores, sampling: Sampling) -> Estimate:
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
        return wilson(np.asarray(value), rows, sampling.z).around(value)
    outcomes = scores.main_ranking
    if min(run.effective_rows for run in outcomes) < FEWEST_FOR_A_LOSS or value <= 0:
        return Estimate(value, reason="few_rows")
    spread = _spread(sums)
    if sampling.fixed_classes:  # each class then varies only about its own mean
        split = math.ceil(len(outcomes[0].values) / _BLOCK)
        spread = sum(_spread(np.sum(side, 0)) for side in (parts[:split], parts[split:]))
    worst = max(part[5] for part in parts) * squares / mass**2
    return loss_limits(value, spread / mass**2, worst, measure.range[1], sampling.z).around(value)


def _spread(moments: Floats) -> float:
    """The sum of the squares of the rows' weighted distances from their mean."""
    mass, total, squares, squares_by_value, squares_by_square = moments[:5]
    centre = total / mass
    return float(squares_by_square - 2 * centre * squares_by_value + centre**2 * squares)


def _two_class_moments(measure: Measure, ranking: Ranking) -> list[Floats]:
    """The moments of each block of entries. The positives' blocks come first."""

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


def loss_limits(
    value: Floats | float, variance: Floats | float, worst: Floats | float, most: float, z: float
) -> Limits:
    """Normal limits on the log scale, since a few rows cost far more than the rest.

    `worst` is what the costliest row adds to the mean. The upper limit allows for another.
    """
    below, above = (
        z * ratio(np.sqrt(np.maximum(0, part)), value) for part in (variance, variance + worst**2)
    )
    high = np.minimum(value * np.exp(np.minimum(above, 500)), most)
    return Limits(value * np.exp(-below), high, "log_normal")
