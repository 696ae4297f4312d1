"""The paired Dirichlet, for two classes: simulated joint tables, and the difference in each."""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from acierto._analysis.model.thresholds import value_of
from acierto._analysis.records import Sampling
from acierto._analysis.uncertainty.intervals.dirichlet import gamma_shapes, row_weight_or_lightest
from acierto._analysis.uncertainty.paired.evidence import Evidence, deviate
from acierto._analysis.uncertainty.paired.joint import Joint
from acierto._analysis.uncertainty.student import normal_tail
from acierto._measures.counts import Counts
from acierto._measures.metric import Metric
from acierto._types import Floats

# Rows added to each true class, by the two predictions. With only a quarter where they differ,
# three rows won and none lost would pass for a real difference.
_PRIOR = np.array([[0.25, 0.5], [0.5, 0.25]])
_DRAWS = 10_000
_DEVIATES = np.linspace(-3, 3, 61)  # as far as the draws resolve the tails
_FARTHEST = 40.0  # the normal tail is 0 in floating point from here


@dataclass(frozen=True)
class PairedDraws:
    joint: Joint
    positive_index: int
    sampling: Sampling

    def evidence(self, metric: Metric, difference: float) -> Evidence:
        reference, rival = (value_of(metric, one, self.positive_index) for one in self._counts)
        return from_draws("dirichlet", rival - reference, difference)

    @cached_property
    def _counts(self) -> list[Counts]:
        tables = self._tables()
        matrices = (np.moveaxis(tables.sum(axis=other), -1, 0) for other in (2, 1))
        return [Counts.from_matrix(matrix).of(self.positive_index) for matrix in matrices]

    def _tables(self) -> Floats:
        """Tables with the observed total, on the axes truth, reference, rival and draw."""
        joint, generator = self.joint, self.sampling.generator()
        mass, squares = np.zeros((2, 2, 2, 2))
        cells = (joint.truth, *joint.predicted)
        mass[cells], squares[cells] = joint.amounts.mass, joint.amounts.squared_mass
        unit = row_weight_or_lightest(squares, mass)
        # A row that the sample missed may weigh as much as the heaviest of its class.
        heaviest = unit.max(axis=(1, 2), keepdims=True)
        tables = np.zeros((2, 2, 2, _DRAWS))
        for rows, weight in ((gamma_shapes(mass / unit), unit), (_PRIOR, heaviest)):
            tables += generator.standard_gamma(rows[..., None], tables.shape) * weight[..., None]
        fixed = (1, 2) if self.sampling.fixed_classes else (0, 1, 2)
        tables *= mass.sum(axis=fixed, keepdims=True)[..., None] / tables.sum(fixed, keepdims=True)
        return tables


def from_draws(method: str, draws: Floats, difference: float) -> Evidence:
    """The interval and the p-value are read off one curve, so they cannot disagree."""
    deviates, quantiles = _quantile_curve(draws)

    def limits(alpha: float) -> tuple[float, float]:
        low, high = np.interp([-deviate(alpha), deviate(alpha)], deviates, quantiles).tolist()
        return min(low, difference), max(high, difference)

    distance = -np.sign(difference) * np.interp(0, quantiles, deviates)
    return Evidence(method, min(1.0, 2 * normal_tail(float(distance))), limits)


def _quantile_curve(draws: Floats) -> tuple[Floats, Floats]:
    """Quantiles against normal deviates. Past the draws, each tail goes on as a normal one."""
    inner = np.sort(draws)[_ranks(len(draws))]
    middle, reach = inner[len(inner) // 2], _FARTHEST / _DEVIATES[-1]
    first, last = middle + (inner[[0, -1]] - middle) * reach
    return np.r_[-_FARTHEST, _DEVIATES, _FARTHEST], np.r_[first, inner, last]


@cache
def _ranks(draws: int) -> list[int]:
    return [int(normal_tail(-z) * draws) for z in _DEVIATES]
