"""The calibration slope and intercept, with limits from each row's influence on the fit."""

import math
from collections.abc import Callable

import numpy as np

from acierto._analysis.records import Estimate, Sampling
from acierto._analysis.uncertainty.influence import ScoredRows
from acierto._analysis.uncertainty.student import as_student
from acierto._measures.measure import Measure
from acierto._measures.recalibration import fit
from acierto._tally.amounts import row_weight
from acierto._tally.ranking import Ranking
from acierto._types import Floats

FromInfluences = Callable[[Measure, float, ScoredRows, Floats], Estimate]

_FEWEST = 10  # rows of each outcome
_MOST_LEVERAGE = 0.9
# How many times heavier one class's rows may be than the other's.
_MOST_UNEQUAL_FOR_A_SLOPE, _MOST_UNEQUAL = 5, 10


def estimate_fit(measure: Measure, ranking: Ranking, limits: FromInfluences | None) -> Estimate:
    of_slope = measure.statistic == "slope"
    found = fit(ranking, of_slope=of_slope)
    if isinstance(found, str):
        return Estimate(math.nan, reason=found)
    if limits is None:
        return Estimate(found.value, reason="no_valid_interval")
    if min(run.effective_rows for run in ranking) < _FEWEST:
        return Estimate(found.value, reason="few_rows")
    rows = ScoredRows.of(ranking)
    lighter, heavier = sorted(run.total / run.rows for run in ranking)
    most = _MOST_UNEQUAL_FOR_A_SLOPE if of_slope else _MOST_UNEQUAL
    if heavier > most * lighter:
        # A few heavy rows in the other class's range then set the fit, and samples miss them.
        return Estimate(found.value, reason="no_valid_interval")
    # A row draws the fit towards itself. Its residual is grown to what it would be if left out.
    leverage = found.leverage * row_weight(rows.amounts.squared_mass, rows.mass)
    influences = found.pull * found.residuals / (1 - np.minimum(leverage, _MOST_LEVERAGE))
    return limits(measure, found.value, rows, influences)


def sandwich(value: float, rows: ScoredRows, influences: Floats, sampling: Sampling) -> Estimate:
    fewest = min(rows.run(side).effective_rows for side in (rows.is_positive, ~rows.is_positive))
    error = math.sqrt(rows.variance(rows.centred(influences, sampling)))
    reach = float(as_student(sampling.z, fewest - 1)) * error
    return Estimate(value, value - reach, value + reach, "sandwich")
