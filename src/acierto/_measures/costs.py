"""What the confusions cost."""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from acierto._measures.counts import Matrix, ratio
from acierto._measures.measure import Family, Measure, measure
from acierto._types import Floats


@measure(Family.MATRIX, range=(-math.inf, math.inf), better="lower")
def cost(m: Matrix) -> Floats:
    """Until it is priced, every error costs 1."""
    return _mean(m, (m.truth != m.predicted).astype(np.float64))


def cost_at(amounts: Floats) -> Measure:
    """`amounts` has a row for each true class, and a column for each prediction."""
    least, most = float(amounts.min()), float(amounts.max())
    formula, recipe = partial(_priced, amounts), (cost_at, (amounts,))
    return replace(cost, formula=formula, range=(least, most), recipe=recipe)


def _priced(amounts: Floats, m: Matrix) -> Floats:
    return _mean(m, amounts[m.truth, m.predicted])


def _mean(m: Matrix, of_cells: Floats) -> Floats:
    return ratio(m.mass @ of_cells, m.mass.sum(axis=-1))
