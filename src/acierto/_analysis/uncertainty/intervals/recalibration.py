"""The calibration slope and intercept, with sandwich limits that allow for weights and clusters."""

import math

import numpy as np

from acierto._analysis.model.scores import LabelScores, Scores
from acierto._analysis.records import Estimate, Sampling
from acierto._analysis.uncertainty.influence import ScoredRows
from acierto._analysis.uncertainty.intervals.clustered_scores import clustered_estimate
from acierto._analysis.uncertainty.student import as_student
from acierto._measures.measure import Measure
from acierto._measures.recalibration import calibration_slope, fit
from acierto._tally.amounts import row_weight

_FEWEST = 10  # rows of each outcome
_MOST_LEVERAGE = 0.9
# Times as heavy, one class's rows than the other's.
_MOST_UNEQUAL_FOR_A_SLOPE, _MOST_UNEQUAL = 5, 10


def estimate_fit(measure: Measure, scores: Scores, sampling: Sampling) -> Estimate:
    ranking = scores.main_ranking
    found = fit(ranking, of_slope=measure is calibration_slope)
    if isinstance(found, str):
        return Estimate(math.nan, reason=found)
    if isinstance(scores, LabelScores):
        return Estimate(found.value, reason="no_valid_interval")
    fewest = min(run.effective_rows for run in ranking)
    if fewest < _FEWEST:
        return Estimate(found.value, reason="few_rows")
    rows = ScoredRows.of(ranking)
    lighter, heavier = sorted(run.total / run.rows for run in ranking)
    most = _MOST_UNEQUAL_FOR_A_SLOPE if measure is calibration_slope else _MOST_UNEQUAL
    if heavier > most * lighter:
        # A few heavy rows in the other class's range then set the fit, and samples miss them.
        return Estimate(found.value, reason="no_valid_interval")
    # A row draws the fit towards itself. Its residual is grown to what it would be if left out.
    leverage = found.leverage * row_weight(rows.amounts.squared_mass, rows.mass)
    influences = found.pull * found.residuals / (1 - np.minimum(leverage, _MOST_LEVERAGE))
    if rows.clusters is not None:
        spread = rows.cluster_spread(influences, fixed_classes=sampling.fixed_classes)
        return clustered_estimate(measure, found.value, spread, sampling.z)
    variance = rows.variance(
        rows.within_classes(influences) if sampling.fixed_classes else influences
    )
    reach = float(as_student(sampling.z, fewest - 1)) * math.sqrt(variance)
    return Estimate(found.value, found.value - reach, found.value + reach, "sandwich")
