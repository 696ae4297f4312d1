"""Label metrics with their intervals: the method that suits each metric and each table."""

from dataclasses import dataclass
from functools import cached_property
from typing import cast

import numpy as np

from acierto._analysis.model.confusion import Confusion
from acierto._analysis.model.undefined import reasons
from acierto._analysis.records import Estimate, Estimates, Limits, Sampling
from acierto._analysis.uncertainty.class_kinds import kinds_of
from acierto._analysis.uncertainty.intervals.dirichlet import TiltedDraws
from acierto._analysis.uncertainty.intervals.jackknife import Jackknife
from acierto._analysis.uncertainty.intervals.normal import Normal
from acierto._analysis.uncertainty.intervals.wilson import effective_rows, wilson
from acierto._measures.catalogue import find
from acierto._measures.counts import Counts, Margins, ratio
from acierto._measures.measure import Family, Share
from acierto._measures.metric import Metric
from acierto._tally.amounts import row_weight
from acierto._types import Floats, Mask

_MOST_CLASSES_TILTED = 10  # beyond this, half a row for each class widens the interval too much
_MOST_CELLS_DRAWN = 1000
_MOST_THIN = 2.5  # classes of at most two rows, over the square root of all classes
_PLENTY = 500  # hits and errors in every class, at which normal limits are as good and far quicker
_MOST_ROWS_JACKKNIFED = 1e12  # one row's effect is then close to rounding


@dataclass(frozen=True)
class LabelEstimator:
    """Gives each metric for every group of a confusion at once."""

    confusion: Confusion
    positive_index: int
    sampling: Sampling

    def estimate(self, metric: Metric) -> Estimates:
        if metric.measure.family is Family.MATRIX:
            return self._of_matrix(metric)
        counts = self.confusion.counts
        share = self.share(metric, counts)
        value = metric(counts, self.positive_index) if share is None else ratio(*share)
        why = reasons(metric, counts, self.positive_index, value)
        limits = self._limits(metric, share)
        if limits.method == "jackknife" and metric.average in ("macro", "weighted"):
            thin = self._is_thin
            low, high = np.where(thin, np.nan, limits[:2])
            limits = Limits(low, high, limits.method)
            why = {**dict.fromkeys(thin.nonzero()[0].tolist(), "thin_classes"), **why}
        return Estimates.within(value, limits, why)

    def _limits(self, metric: Metric, share: Share | None) -> Limits:
        if share is not None:
            return wilson(ratio(*share), self._rows_behind(metric, share), self.sampling.z)
        if metric.averages_to_accuracy(self.confusion):
            return self._accuracy_limits
        if metric.of_one_class and metric.measure.from_share:
            base, turn = metric.measure.from_share
            low, high, method = self._limits_of(base.name)
            return Limits(turn(low), turn(high), method)
        return self._method.limits(metric, self.positive_index)

    def _limits_of(self, name: str) -> Limits:
        return self._limits(find(name), self.share(find(name), self.confusion.counts))

    @cached_property
    def _accuracy_limits(self) -> Limits:
        return self._limits_of("accuracy")

    def _rows_behind(self, metric: Metric, share: Share) -> Floats:
        """The rows that a proportion rests on, or their worth in plain rows if weighted."""
        confusion = self.confusion
        if not confusion.is_weighted or not (squares := self.share(metric, confusion.squares)):
            return share.whole
        mass, squared = (c.support.sum(axis=-1) for c in (confusion.counts, confusion.squares))
        rows = effective_rows(share, squares, ratio(mass * mass, squared))
        # Nothing tells what an empty count's rows would weigh, so they may be as heavy as any.
        empty = self.share(metric, confusion.counts.map(lambda count: (count == 0) * 1.0))
        if empty is None or not metric.of_one_class:
            return rows
        unit = row_weight(np.array(confusion.squares), np.array(confusion.counts), 0)
        heaviest = unit.max(axis=0)[:, self.positive_index]
        return np.where(empty.whole > 0, np.fmin(rows, ratio(share.whole, heaviest)), rows)

    def share(self, metric: Metric, counts: Counts) -> Share | None:
        """The metric as a part and a whole; None if it is not a proportion of rows."""
        if metric.average is not None or not metric.measure.is_share:
            return None
        given = counts.of(self.positive_index) if metric.of_one_class else Margins.of(counts)
        return cast(Share, metric.measure.formula(given))

    def _of_matrix(self, metric: Metric) -> Estimates:
        confusion = self.confusion
        if confusion.has_unanswered:
            return Estimates.stacked([Estimate(np.nan, reason="unanswered")] * confusion.groups)
        value = np.array([metric.measure(confusion.matrix(at)) for at in range(confusion.groups)])
        why = reasons(metric, confusion.counts, self.positive_index, value)
        if confusion.groups * confusion.classes**2 <= 2 * _MOST_CELLS_DRAWN:
            return Estimates.within(value, self._draws.limits(metric, self.positive_index), why)
        absent = np.full_like(value, np.nan)
        too_large = dict.fromkeys(range(len(value)), "too_many_cells")
        return Estimates(value, absent, absent, None, {**too_large, **why})

    @cached_property
    def _is_thin(self) -> Mask:
        """Classes of a row or two bias an average, past mending once they outgrow its error."""
        rows = self.confusion.rows
        occurs = rows.support + rows.fp > 0
        thin = (occurs & (rows.support <= 2)).sum(axis=-1)
        return np.asarray(thin * thin > _MOST_THIN**2 * occurs.sum(axis=-1))

    @cached_property
    def _method(self) -> TiltedDraws | Normal | Jackknife:
        """For the metrics that are not proportions."""
        confusion, counts, squares = self.confusion, self.confusion.counts, self.confusion.squares
        cells = confusion.groups * confusion.classes**2
        if confusion.classes > _MOST_CLASSES_TILTED or cells > _MOST_CELLS_DRAWN:
            return Jackknife(kinds_of(confusion), self.sampling)
        rows = ratio(np.square(counts[:3]), np.array(squares[:3]))
        if rows.min() >= _PLENTY and rows.sum() < _MOST_ROWS_JACKKNIFED:
            return Normal(confusion, self.sampling)
        return self._draws

    @cached_property
    def _draws(self) -> TiltedDraws:
        return TiltedDraws(self.confusion, self.sampling)
