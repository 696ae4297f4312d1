"""The tilted Dirichlet: draws that lean to errors for one limit, to hits for the other."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from acierto._analysis.model.confusion import Confusion
from acierto._analysis.records import Limits, Sampling
from acierto._measures.counts import Counts, Matrix, ratio
from acierto._measures.measure import Family
from acierto._measures.metric import Metric
from acierto._tally.amounts import row_weight
from acierto._types import Floats

_TILT = 0.5  # rows added for each class
_DRAWS_PER_TAIL = 50
_MOST_DRAWS = 20_000
LEAST_TAIL = 10 / _MOST_DRAWS  # a limit further out would rest on fewer than ten draws


@dataclass(frozen=True)
class TiltedDraws:
    confusion: Confusion
    sampling: Sampling

    def limits(self, metric: Metric, positive_index: int) -> Limits:
        if metric.measure.family is Family.MATRIX:
            worse, better = metric.measure(Matrix.from_square(self._matrices))
        else:
            worse, better = metric(self._counts, positive_index)
        if metric.measure.better == "lower":
            worse, better = better, worse
        least, most = metric.measure.range
        low = quantile(np.where(np.isnan(worse), least, worse), self.sampling.tail)
        high = quantile(np.where(np.isnan(better), most, better), 1 - self.sampling.tail)
        return Limits(low, high, "dirichlet")

    @cached_property
    def _counts(self) -> Counts:
        return Counts.from_matrix(self._matrices)

    @cached_property
    def _matrices(self) -> Floats:
        """Simulated matrices, on the axes tilt, group, draw, truth and prediction."""
        confusion = self.confusion
        mass = confusion.dense(confusion.amounts.mass)
        unit = row_weight_or_lightest(confusion.dense(confusion.amounts.squared_mass), mass)
        generator = self.sampling.generator()
        count = min(_MOST_DRAWS, max(2000, round(_DRAWS_PER_TAIL / self.sampling.tail)))
        tilted = np.zeros((2, *mass.shape, count))
        _add_draws(tilted[0], mass / unit, unit, generator)
        tilted[1] = tilted[0]
        # Nothing tells what an empty cell's rows would weigh, so they may be as heavy as any.
        seen = np.where(mass > 0, unit, 0)
        of_class, of_all = seen.max(axis=2, keepdims=True), seen.max(axis=(1, 2), keepdims=True)
        heaviest = np.where(mass > 0, of_class, of_all)
        for side, tilt in zip(tilted, _tilts(mass), strict=True):
            _add_draws(side, tilt, heaviest, generator)
        totals = mass.sum(axis=(1, 2))[:, None, None, None]
        tilted *= ratio(totals, tilted.sum(axis=(2, 3), keepdims=True))
        # Draws stay contiguous in memory, so that sums over the classes run on long vectors.
        return np.moveaxis(tilted, -1, 2)


def mean_of_rates(rates: Floats, rows: Floats, tail: float) -> Limits:
    """The limits that draws would give a mean of the classes' rates, without the draws.

    Each tilted rate has a beta distribution, and their mean nearly the one with its two moments.
    """
    from scipy.special import betaincinv

    classes, size = np.count_nonzero(~np.isnan(rates), axis=-1), rows + _TILT

    def lower(shares: Floats) -> Floats:
        each = shares * rows / size
        mean = ratio(np.nansum(each, axis=-1), classes)
        variance = ratio(np.nansum(each * (1 - each) / (size + 1), axis=-1), classes**2)
        worth = ratio(mean * (1 - mean), variance) - 1
        return np.where(mean == 0, 0.0, betaincinv(mean * worth, (1 - mean) * worth, tail))

    return Limits(lower(rates), 1 - lower(1 - rates), "dirichlet")


def row_weight_or_lightest(squares: Floats, mass: Floats) -> Floats:
    """An empty cell takes the row weight of the lightest that is occupied."""
    unit = row_weight(squares, mass, np.inf)
    lightest = unit.min()
    return np.where(unit < np.inf, unit, lightest if lightest < np.inf else 1.0)


def gamma_shapes(rows: Floats) -> Floats:
    """Effective rows without their last digits, which depend on the order that weights were summed.

    NumPy draws in another way at a shape of exactly 1, and every later draw would then differ.
    """
    return np.round(rows, 6)


def _add_draws(draws: Floats, rows: Floats, unit: Floats, generator: "np.random.Generator") -> None:
    """Along the last axis, draws with the mean and variance of that many rows of that weight."""
    shapes = gamma_shapes(rows)
    for cell in zip(*rows.nonzero(), strict=True):  # one at a time stays in the cache
        draws[cell] += generator.standard_gamma(shapes[cell], draws.shape[-1]) * unit[cell]


def quantile(draws: Floats, share: float) -> Floats:
    rank = round(share * (draws.shape[-1] - 1))
    return np.partition(draws, rank, axis=-1)[..., rank]


def _tilts(mass: Floats) -> tuple[Floats, Floats]:
    """Half an error spread over each occurring class's row, and half a hit on its diagonal."""
    classes = mass.shape[1]
    hits = np.eye(*mass.shape[1:])
    occurs = mass.sum(axis=1, keepdims=True) > 0
    occurs[:, 0, :classes] |= mass.sum(axis=2) > 0
    occurs |= occurs.sum(axis=2, keepdims=True) < 2
    errors = occurs * (1 - hits)
    tilt = _TILT * occurs[:, 0, :classes, None]
    return tilt * errors / np.maximum(1, errors.sum(axis=2, keepdims=True)), tilt * hits
