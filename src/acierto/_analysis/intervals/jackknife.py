"""The jackknife, from counts alone: for many classes, many groups, or very many rows.

Leaving out a row changes the terms of its true and its predicted class, and takes a true negative
from the rest. So every cell's effect follows from four evaluations of the formula for each class.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from acierto._analysis.confusion import Confusion
from acierto._analysis.intervals.wilson import wilson
from acierto._analysis.records import Limits
from acierto._measures.counts import Counts, ratio
from acierto._measures.metric import Metric
from acierto._types import Floats, Ints

_UNSEEN = 0.5  # errors (or hits) of each class that the sample may have missed
_BIAS_LOST_IN_ROUNDING = 1e8  # rows


class Spread(NamedTuple):
    """For each group: the estimate's bias, and its variance below and above."""

    bias: Floats
    below: Floats
    above: Floats


@dataclass(frozen=True)
class Jackknife:
    confusion: Confusion

    def limits(self, metric: Metric, positive: int, z: float) -> Limits:
        confusion, counts = self.confusion, self.confusion.counts
        is_positive = np.arange(confusion.classes) == positive

        def terms(counts: Counts) -> Floats:
            parts = (
                counts.map(lambda c: c * is_positive)
                if metric.of_one_class
                else metric.terms(counts)
            )
            return np.array(parts)

        def combine(sums: Floats) -> Floats:
            if not metric.of_one_class:
                return metric.combine(tuple(sums))
            # Profit grows with the rows, so every figure is taken on a total of one.
            return metric.measure(Counts(*ratio(sums, sums.sum(axis=0))))

        base = terms(counts)
        sums = base.sum(axis=-1)
        value = combine(sums)
        tp, fp, fn, tn = ((terms(less) - base) / unit for less, unit in self._one_row_less)
        # What one unit of weight changes in the sums: each cell looks up its two classes.
        everywhere = tn.sum(axis=-1, keepdims=True) - tn
        as_truth = np.stack([everywhere + fn, everywhere + tp], axis=-1).reshape(len(base), -1)
        as_predicted = np.pad((fp - tn).reshape(len(base), -1), ((0, 0), (0, 1)))
        truth_at, predicted_at, unit, rows = self._cells
        moved = as_truth.take(truth_at, axis=1) + as_predicted.take(predicted_at, axis=1)
        moved *= unit
        moved += sums if confusion.groups == 1 else sums.take(confusion.group, axis=1)
        bias, variance = moments(combine(moved), value, rows, confusion.group)

        def unseen(added: Counts) -> Floats:
            after = combine(sums[..., None] + terms(added) - base)
            change = np.nan_to_num(after - value[:, None]) * (counts.support > 0)
            extra: Floats = _UNSEEN * np.square(change).sum(axis=-1)
            return extra

        worse, better = map(unseen, self._one_row_more)
        if metric.measure.better == "lower":
            worse, better = better, worse
        spread = Spread(bias, variance + worse, variance + better)
        low, high, method = spread_limits(value, spread, metric.measure.range, z)
        total = counts.support.sum(axis=-1) if metric.measure.name == "profit" else 1
        return Limits(low * total, high * total, method)

    @cached_property
    def _units(self) -> Counts:
        """What one effective row weighs, in each count of each class."""
        pairs = zip(self.confusion.squares, self.confusion.counts, strict=True)
        return Counts(*(row_weight(squares, mass) for squares, mass in pairs))

    @cached_property
    def _one_row_less(self) -> list[tuple[Counts, Floats]]:
        counts = self.confusion.counts
        return [
            (
                counts._replace(**{name: np.where(count > unit * (1 + 1e-9), count - unit, 0.0)}),
                unit,
            )
            for name, count, unit in zip(Counts._fields, counts, self._units, strict=True)
        ]

    @cached_property
    def _one_row_more(self) -> tuple[Counts, Counts]:
        counts = self.confusion.counts
        unit = row_weight(self.confusion.squares.support, counts.support)
        return counts._replace(fn=counts.fn + unit), counts._replace(tp=counts.tp + unit)

    @cached_property
    def _cells(self) -> tuple[Ints, Ints, Floats, Floats]:
        confusion, amounts = self.confusion, self.confusion.amounts
        first = confusion.group * confusion.classes
        is_hit = confusion.truth == confusion.predicted
        flags_other = ~is_hit & (confusion.predicted < confusion.classes)
        unit = row_weight(amounts.squared_mass, amounts.mass)
        predicted_at = np.where(flags_other, first + confusion.predicted, -1)
        return 2 * (first + confusion.truth) + is_hit, predicted_at, unit, amounts.mass / unit


def row_weight(squares: Floats, mass: Floats) -> Floats:
    return np.divide(squares, mass, out=np.ones_like(mass), where=(mass > 0) & (squares > 0))


def moments(left_out: Floats, value: Floats, rows: Floats, group: Ints) -> tuple[Floats, Floats]:
    """Bias and variance by group, from the value without one row of each cell of `rows` rows."""
    change = np.where(np.isnan(left_out), 0.0, left_out) - value[group]
    total, bias, squares = (
        np.bincount(group, part, len(value)) for part in (rows, rows * change, rows * change**2)
    )
    return np.where(total < _BIAS_LOST_IN_ROUNDING, bias, 0.0), squares


def spread_limits(value: Floats, spread: Spread, bounds: tuple[float, float], z: float) -> Limits:
    least, most = bounds
    centre = np.clip(value - spread.bias, least, most)
    if math.isinf(least):
        low, high = centre - z * np.sqrt(spread.below), centre + z * np.sqrt(spread.above)
    elif math.isinf(most):
        with np.errstate(over="ignore", invalid="ignore"):
            low = np.nan_to_num(value * np.exp(-z * ratio(np.sqrt(spread.below), value)))
            high = value * np.exp(z * ratio(np.sqrt(spread.above), value))
        high = np.where(value > 0, high, np.inf)
    else:
        span = most - least
        share = (centre - least) / span
        low = least + span * _bounded(share, spread.below / span**2, z)[0]
        high = least + span * _bounded(share, spread.above / span**2, z)[1]
    return Limits(low, high, "jackknife")


def _bounded(share: Floats, variance: Floats, z: float) -> tuple[Floats, Floats]:
    """The wider of the normal limits and Wilson's, which lean away from a bound as the truth does."""
    leaning = wilson(
        share, ratio(np.maximum(share * (1 - share), z * np.sqrt(variance)), variance), z
    )
    half = z * np.sqrt(variance)
    return np.fmin(share - half, leaning.low).clip(0, 1), np.fmax(share + half, leaning.high).clip(
        0, 1
    )
