"""Label metrics of independent rows, with the limits that suit each metric and each table."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import cast

import numpy as np

from acierto._analysis.model.confusion import Confusion
from acierto._analysis.model.undefined import reasons
from acierto._analysis.records import Estimate, Estimates, Limits, Sampling, reason_at
from acierto._analysis.uncertainty.class_kinds import kinds_of
from acierto._analysis.uncertainty.intervals.dirichlet import LEAST_TAIL, TiltedDraws, mean_of_rates
from acierto._analysis.uncertainty.intervals.fixed_classes import (
    Rate,
    fixed_class_limits,
    plausible_counts,
)
from acierto._analysis.uncertainty.intervals.jackknife import (
    MOST_COUNTS_AT_ONCE,
    Jackknife,
    JackknifeInBlocks,
)
from acierto._analysis.uncertainty.intervals.normal import Normal
from acierto._analysis.uncertainty.intervals.wilson import effective_rows, kish, wilson
from acierto._measures.catalogue import find
from acierto._measures.counts import Counts, Margins, ratio
from acierto._measures.measure import Family, Share
from acierto._measures.metric import Metric
from acierto._tally.amounts import row_weight
from acierto._types import Floats, Mask

CLASS_RATES = (find("recall"), find("specificity"))
_MOST_CLASSES_TILTED = 10  # beyond this, half a row for each class widens the interval too much
_MOST_CELLS_DRAWN = 1000
_MOST_THIN = 2.5  # classes of at most two rows, over the square root of all classes
_PLENTY = 500  # hits and errors in every class, at which normal limits are as good and far quicker
_ENOUGH = 80  # likewise for plain rows and a bounded metric, once divided among the classes
_MOST_ROWS_JACKKNIFED = 1e12  # one row's effect is then close to rounding


def is_long_tail(examples: Floats, occurs: Mask) -> Mask:
    """Whether so many classes are barely seen that an average's bias exceeds its error."""
    thin = (occurs & (examples <= 2)).sum(axis=-1)
    return np.asarray(thin * thin > _MOST_THIN**2 * occurs.sum(axis=-1))


@dataclass(frozen=True)
class LabelEstimator:
    """Gives each metric for every group of a confusion at once. `Design.labels` makes one.

    The estimator of another design overrides `rate` and `_formula_limits`, from which every
    interval follows, or else `_limits` as a whole.
    """

    confusion: Confusion
    positive_index: int
    sampling: Sampling

    def estimate(self, metric: Metric) -> Estimates:
        confusion, counts = self.confusion, self.confusion.counts
        if metric.measure.family is not Family.MATRIX:
            share = self.share(metric, counts)
            value = metric(counts, self.positive_index) if share is None else ratio(*share)
        elif confusion.has_unanswered:
            return Estimates.stacked([Estimate(np.nan, reason="unanswered")] * confusion.groups)
        else:
            matrices = map(confusion.matrix, range(confusion.groups))
            share, value = None, np.array(list(map(metric.measure, matrices)))
        why = reasons(metric, counts, self.positive_index, value)
        limits = self._limits(metric, share)
        if isinstance(limits, str):
            return Estimates.without_limits(value, limits, why)
        why = {**self._reasons_for_no_limits(limits), **why}
        if limits.method == "jackknife" and metric.average in ("macro", "weighted"):
            low, high = np.where(self._is_thin, np.nan, limits[:2])
            limits = Limits(low, high, limits.method)
            why = reason_at(self._is_thin, "thin_classes") | why
        return Estimates.within(value, limits, why)

    def share(self, metric: Metric, counts: Counts) -> Share | None:
        """The metric as a part and a whole; None if it is not a proportion of rows."""
        is_proportion = metric.average is None and metric.measure.is_share
        return self._proportion(metric, counts) if is_proportion else None

    def rate(self, metric: Metric, share: Share | None = None) -> Rate:
        """A proportion, the independent rows that it is worth, and the deviate of its interval."""
        share = share or self._proportion(metric, self.confusion.counts)
        return Rate(ratio(*share), self._effective_rows(metric, share), self.sampling.z)

    def against_rest(self, metric: Metric) -> tuple[Floats, Floats]:
        """For a test of slices: a proportion, and the independent rows that it is worth.

        Each array has two rows: one for the groups, and one for all that lies outside each group.
        """
        confusion = self.confusion
        own, squares = (self._proportion(metric, c) for c in (confusion.counts, confusion.squares))
        rest, rest_squares = _outside(own), _outside(squares)
        rows = [effective_rows(own, squares), effective_rows(rest, rest_squares)]
        return np.array([ratio(*own), ratio(*rest)]), np.array(rows)

    def _limits(self, metric: Metric, share: Share | None) -> Limits | str:
        """The limits, or the reason that no group has any."""
        if self.sampling.fixed_classes:
            return fixed_class_limits(metric, self._plausible_counts, self.positive_index)
        if share is not None:
            return wilson(*self.rate(metric, share))
        if metric.averages_to_accuracy(self.confusion):
            return self._accuracy_limits
        if metric.of_one_class and metric.measure.from_share:
            base, turn = metric.measure.from_share
            low, high, method = wilson(*self.rate(find(base.name)))
            return Limits(turn(low), turn(high), method)
        return self._formula_limits(metric)

    def _formula_limits(self, metric: Metric) -> Limits | str:
        """The limits of a metric that is not a proportion."""
        if metric.true_classes_only and self.sampling.tail < LEAST_TAIL:
            return self._mean_of_rates(metric)
        if metric.measure.family is not Family.MATRIX:
            is_bounded = math.isfinite(metric.measure.width)  # a ratio stays skewed for longer
            is_normal = is_bounded and self._is_nearly_normal
            method = self._normal if is_normal else self._method
            if metric.average == "macro" and method is not self._draws and self._are_all_true:
                # A class that loses its only row would stop being one, and not count as 0.
                metric = replace(metric, true_classes_only=True)
            return method.limits(metric, self.positive_index)
        if self.confusion.groups * self.confusion.classes**2 > 2 * _MOST_CELLS_DRAWN:
            return "too_many_cells"
        return self._draws.limits(metric, self.positive_index)

    def _mean_of_rates(self, metric: Metric) -> Limits:
        counts, squares = self.confusion.counts, self.confusion.squares
        share, of_squares = (cast(Share, metric.measure.formula(one)) for one in (counts, squares))
        return mean_of_rates(ratio(*share), effective_rows(share, of_squares), self.sampling.tail)

    def _reasons_for_no_limits(self, _: Limits) -> dict[int, str]:
        """Independent rows give limits to every group that has a value."""
        return {}

    def _examples_of_each_class(self) -> Floats:
        return self.confusion.rows.support

    def _correlation_of_rates(self) -> Floats | float:
        """Recall and specificity rest on different rows, so they vary independently."""
        return 0.0

    def _proportion(self, metric: Metric, counts: Counts) -> Share:
        given = counts.of(self.positive_index) if metric.of_one_class else Margins.of(counts)
        return cast(Share, metric.measure.formula(given))

    def _effective_rows(self, metric: Metric, share: Share) -> Floats:
        """The rows that a proportion rests on, or their worth in plain rows if weighted."""
        confusion = self.confusion
        if not confusion.is_weighted:
            return share.whole
        squares = self._proportion(metric, confusion.squares)
        if self.sampling.fixed_classes:  # the other class's weights then have no bearing
            return effective_rows(share, squares)
        mass, squared = (c.support.sum(axis=-1) for c in (confusion.counts, confusion.squares))
        rows = effective_rows(share, squares, kish(mass, squared))
        if not metric.of_one_class:
            return rows
        # Nothing tells what an empty count's rows would weigh, so they may be as heavy as any.
        empty = self._proportion(metric, confusion.counts.map(lambda count: (count == 0) * 1.0))
        unit = row_weight(np.array(confusion.squares), np.array(confusion.counts), 0)
        heaviest = unit.max(axis=0)[:, self.positive_index]
        return np.where(empty.whole > 0, np.fmin(rows, ratio(share.whole, heaviest)), rows)

    @cached_property
    def _accuracy_limits(self) -> Limits:
        return wilson(*self.rate(find("accuracy")))

    @cached_property
    def _plausible_counts(self) -> Counts:
        """Under fixed class sizes, the counts at the edge of what the sample allows."""
        recall, specificity = map(self.rate, CLASS_RATES)
        counts = self.confusion.counts.of(self.positive_index)
        return plausible_counts(counts, recall, specificity, self._correlation_of_rates())

    @cached_property
    def _are_all_true(self) -> bool:
        """Whether every class that is predicted is also some row's truth."""
        counts = self.confusion.counts
        return not np.any((counts.support == 0) & (counts.fp > 0))

    @cached_property
    def _is_thin(self) -> Mask:
        rows = self.confusion.rows
        return is_long_tail(self._examples_of_each_class(), rows.support + rows.fp > 0)

    @cached_property
    def _method(self) -> TiltedDraws | Normal | Jackknife | JackknifeInBlocks:
        """Simulation where the table is small, and otherwise the jackknife."""
        confusion, counts, squares = self.confusion, self.confusion.counts, self.confusion.squares
        if confusion.groups > 1 and counts.tp.size > 2 * MOST_COUNTS_AT_ONCE:
            return JackknifeInBlocks(confusion, self.sampling)
        if not self._is_small:
            return Jackknife(kinds_of(confusion), self.sampling)
        rows = kish(np.array(counts[:3]), np.array(squares[:3]))
        if rows.min() >= _PLENTY and rows.sum() < _MOST_ROWS_JACKKNIFED:
            return self._normal
        return self._draws

    @property
    def _is_small(self) -> bool:
        groups, classes = self.confusion.groups, self.confusion.classes
        return classes <= _MOST_CLASSES_TILTED and groups * classes**2 <= _MOST_CELLS_DRAWN

    @cached_property
    def _is_nearly_normal(self) -> bool:
        confusion = self.confusion
        if confusion.is_weighted or confusion.parts or not self._is_small:
            return False
        rows = np.array(confusion.counts[:3])
        return bool(
            rows.min() * confusion.classes >= _ENOUGH and rows.sum() < _MOST_ROWS_JACKKNIFED
        )

    @cached_property
    def _normal(self) -> Normal:
        return Normal(self.confusion, self.sampling)

    @cached_property
    def _draws(self) -> TiltedDraws:
        return TiltedDraws(self.confusion, self.sampling)


def _outside(share: Share) -> Share:
    """The proportion outside each group. Misses are summed apart, so that none stays exactly 0."""
    hits, misses = (one.sum() - one for one in (share.part, share.whole - share.part))
    return Share(hits, hits + misses)
