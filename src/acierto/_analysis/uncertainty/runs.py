"""A mean over training runs, with limits and tests that allow for both the runs and the rows.

What the rows contribute comes from the runs pooled, with each row as a cluster. Seeds add the
variance between them, and folds get Nadeau and Bengio's corrected t (2003).
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from acierto._analysis.records import Estimate, Estimates, Limits, Sampling, reason_at
from acierto._analysis.uncertainty.paired.evidence import Evidence, normal, weaker
from acierto._analysis.uncertainty.sample_size import rounded_up
from acierto._analysis.uncertainty.student import as_student
from acierto._measures.counts import ratio
from acierto._tally.counted import Runs
from acierto._types import Floats


class Remedy(NamedTuple):
    """What there must be more of, for a difference of the size seen to be told from none."""

    more: Literal["runs", "rows", "both"]
    seeds: int | None = None  # about the fewest that would do


@dataclass(frozen=True, eq=False)
class Mean(Estimate):
    """A metric's mean over the runs."""

    spread: float = math.nan  # the standard deviation between the runs


class Variance(NamedTuple):
    """The parts of a mean's variance."""

    rows: Floats
    runs: Floats
    shared: Floats  # luck of one run on one row, which both of the others contain
    freedom: Floats  # of `runs`

    @property
    def added(self) -> Floats:
        """What the runs add to the rows."""
        return np.maximum(self.runs - np.fmin(self.shared, self.rows), 0)

    @property
    def joint_freedom(self) -> Floats:
        """Satterthwaite's. Runs that are all alike leave only the rows' doubt."""
        growth = np.where(self.runs > 0, ratio(self.rows + self.added, self.runs), np.inf)
        return np.asarray(np.maximum(self.freedom, 1) * np.maximum(growth, 1) ** 2)


@dataclass(frozen=True)
class RunFigures:
    """One metric, for the whole or for each of many classes or slices."""

    pooled: Estimates
    each: Sequence[Estimates]  # of each run, taking its rows as independent
    runs: Runs
    sampling: Sampling

    @cached_property
    def values(self) -> Floats:
        return np.array([one.value for one in self.each])

    @cached_property
    def variance(self) -> Variance:
        z, (count, _, between) = self.sampling.z, _moments(self.values)
        rows = _variance(self.pooled.low, self.pooled.high, z)
        if not self.runs.share_rows:
            return Variance(rows, _of_folds(between, count, self.runs), 0 * rows, count - 1)
        _, alone, _ = _moments(np.array([_variance(one.low, one.high, z) for one in self.each]))
        shared = np.fmax(ratio(alone - rows, count - 1), 0)
        return Variance(rows, ratio(between, count), shared, count - 1)

    def estimates(self, bounds: tuple[float, float]) -> Estimates:
        """A run in which the metric is undefined is left out of its mean."""
        pooled, parts, z = self.pooled, self.variance, self.sampling.z
        count, mean, _ = _moments(self.values)
        mean = np.where(np.isnan(pooled.value), np.nan, mean)
        reach = np.array([pooled.value - pooled.low, pooled.high - pooled.value])
        if self.runs.share_rows:
            reach = as_student(z, parts.joint_freedom) * np.sqrt((reach / z) ** 2 + parts.added)
        else:
            reach = np.maximum(reach, as_student(z, parts.freedom) * np.sqrt(parts.runs))
        # Classes that are thin in each run bias the mean, however many rows the runs have in all.
        why = {at: r for one in self.each for at, r in one.reasons.items() if r == "thin_classes"}
        why |= reason_at(count < 2, "one_run") | dict(pooled.reasons)
        why |= reason_at((count == 0) & ~np.isnan(pooled.value), "no_run")
        reach[:, list(why)] = np.nan
        low, high = np.clip([mean - reach[0], mean + reach[1]], *bounds)
        return Estimates.within(mean, Limits(low, high, _method(self.runs)), why)

    def estimate(self, bounds: tuple[float, float]) -> Mean:
        spread = math.sqrt(_moments(self.values)[2][0])
        return Mean(**vars(self.estimates(bounds)[0]), spread=spread)


@dataclass(frozen=True)
class PairedRuns:
    """Two models' figures for one metric, and the test of their difference on the pooled rows."""

    reference: RunFigures
    rival: RunFigures
    difference: float
    on_rows: Evidence

    def evidence(self) -> Evidence | str:
        parts, runs = self._variance, self.rival.runs
        if not parts.freedom[0] >= 1:
            return "one_run"
        variance, freedom = parts.runs, parts.freedom
        if runs.share_rows:
            variance, freedom = parts.rows + parts.added, parts.joint_freedom
        test = normal(_method(runs), self.difference, math.sqrt(variance[0]), freedom[0])
        return weaker(test, self.on_rows)

    def remedy(self) -> Remedy:
        parts, runs, z = self._variance, self.rival.runs, self.rival.sampling.z
        if not runs.share_rows:  # more repeats leave the overlap of the training rows as it is
            lasting = parts.runs * runs.overlap / (runs.overlap + 1 / (parts.freedom + 1))
            is_enough = z * math.sqrt(max(lasting[0], parts.rows[0])) < abs(self.difference)
            return Remedy("runs" if is_enough else "rows")
        # The variance that endless seeds would leave, and endless rows, and the most that will do.
        of_rows = max(parts.rows[0] - parts.shared[0], 0)
        of_runs = (as_student(z, parts.freedom) ** 2 * parts.added)[0] / z**2
        most = (self.difference / z) ** 2
        if min(of_rows, of_runs) >= most:
            return Remedy("both")
        if of_runs < of_rows:
            return Remedy("rows")
        seeds = runs.count * max(parts.runs[0], parts.shared[0]) / (most - of_rows)
        return Remedy("runs", rounded_up(max(seeds, runs.count + 1)))

    @cached_property
    def _variance(self) -> Variance:
        """Folds are paired, since they have the same rows. Equal seeds need not be alike."""
        runs, sampling = self.rival.runs, self.rival.sampling
        low, high = np.array(self.on_rows.limits(1 - sampling.confidence))[:, None]
        rows = _variance(low, high, sampling.z)
        if not runs.share_rows:
            count, _, between = _moments(self.rival.values - self.reference.values)
            return Variance(rows, _of_folds(between, count, runs), 0 * rows, count - 1)
        first, second = self.reference.variance, self.rival.variance
        total = first.runs + second.runs
        welch = ratio(total**2, sum(ratio(one.runs**2, one.freedom) for one in (first, second)))
        fewest = np.minimum(first.freedom, second.freedom)
        both = Variance(rows, total, first.shared + second.shared, fewest)
        return both._replace(freedom=np.fmax(welch, fewest))


def placed(estimates: Estimates, places: Sequence[int], size: int) -> Estimates:
    """A run's figures among those of all the slices, of which it may lack some."""
    table = np.full((3, size), np.nan)
    table[:, places] = estimates.value, estimates.low, estimates.high
    reasons = {places[at]: reason for at, reason in estimates.reasons.items()}
    return replace(estimates, value=table[0], low=table[1], high=table[2], reasons=reasons)


def _method(runs: Runs) -> str:
    return "satterthwaite" if runs.share_rows else "nadeau_bengio"


def _of_folds(between: Floats, count: Floats, runs: Runs) -> Floats:
    return ratio(between, count) + between * runs.overlap


def _variance(low: Floats, high: Floats, z: float) -> Floats:
    with np.errstate(invalid="ignore"):  # a limit may be infinite
        return np.asarray(((high - low) / (2 * z)) ** 2)


def _moments(values: Floats) -> tuple[Floats, Floats, Floats]:
    """Along the first axis, and without NaN: the count, the mean and the sample's variance."""
    count = (~np.isnan(values)).sum(axis=0).astype(np.float64)
    mean = ratio(np.nansum(values, axis=0), count)
    with np.errstate(invalid="ignore"):  # a likelihood ratio may be infinite
        squares = np.nansum((values - mean) ** 2, axis=0)
    return count, mean, ratio(squares, np.maximum(count - 1, 0))
