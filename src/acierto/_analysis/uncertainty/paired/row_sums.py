"""Two models whose rows each hold several outcomes: the paired jackknife of sums over the rows."""

import math
from dataclasses import dataclass

import numpy as np

from acierto._analysis.uncertainty.intervals.row_sums import RowSums
from acierto._analysis.uncertainty.intervals.wilson import kish
from acierto._analysis.uncertainty.leave_one_out import row_step
from acierto._analysis.uncertainty.paired.evidence import Evidence, normal
from acierto._measures.metric import Metric

_UNSEEN = 1.0  # rows that only one model gets right, which the sample may have missed
_SMALLEST_STEP = 1e-6  # of a cell; one row among billions would be lost in rounding


def is_summed_over_rows(metric: Metric) -> bool:
    """Whether a tally of rows with several labels keeps what each row adds to the metric."""
    is_pooled = metric.measure.counts_hits or metric.average in ("micro", "samples")
    return is_pooled and not metric.measure.family.needs_scores


@dataclass(frozen=True)
class PairedSums:
    """The test for independent rows. Both figures are of the same cells, in one group."""

    reference: RowSums
    rival: RowSums

    def evidence(self, difference: float) -> Evidence | str:
        models, amounts = (self.reference, self.rival), self.reference.amounts
        mass, squares = amounts.mass.sum(), amounts.squared_mass.sum()
        if (rows := float(kish(mass, squares))) < 2:
            return "few_rows"
        step = row_step(amounts.squared_mass, amounts.mass, _SMALLEST_STEP)
        old, new = (np.nan_to_num(one.figure.without(step)) - one.figure.value for one in models)
        variance = amounts.squared_mass @ np.square((new - old) / step)
        unseen = max(one.swing(squares / mass) for one in models)
        return normal("jackknife", difference, math.sqrt(variance + _UNSEEN * unseen**2), rows - 1)
