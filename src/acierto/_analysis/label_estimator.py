"""Label metrics with their intervals: the method that suits each metric and each table."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from acierto._analysis.confusion import Confusion
from acierto._analysis.intervals.dirichlet import TiltedDraws
from acierto._analysis.intervals.jackknife import Jackknife
from acierto._analysis.intervals.wilson import effective_rows, wilson
from acierto._analysis.records import Estimate, Estimates, Limits, Sampling
from acierto._analysis.undefined import reasons
from acierto._measures.catalogue import find
from acierto._measures.counts import Counts, Margins, ratio
from acierto._measures.measure import Family, Share
from acierto._measures.metric import Metric
from acierto._tally.amounts import row_weight
from acierto._types import Floats

_MOST_CLASSES_TILTED = 10  # beyond this, half a row for each class widens the interval too much
_MOST_CELLS_DRAWN = 1000
_PLENTY = 500  # hits and errors in every class, at which the jackknife is as good and far quicker
_MOST_ROWS_JACKKNIFED = 1e12  # one row's effect is then close to rounding
_SAME_AS_ACCURACY = ("precision", "recall", "f1", "fbeta")


@dataclass(frozen=True)
class LabelEstimator:
    """Gives each metric for every group of a confusion at once."""

    confusion: Confusion
    positive: int
    sampling: Sampling

    def estimate(self, metric: Metric) -> Estimates:
        if metric.measure.family is Family.MATRIX:
            return self._of_matrix(metric)
        counts = self.confusion.counts
        value = metric(counts, self.positive)
        why = reasons(metric, counts, self.positive, value)
        return Estimates.within(value, self._limits(metric), why)

    def _limits(self, metric: Metric) -> Limits:
        if self._is_accuracy(metric):
            return self._limits(find("accuracy"))
        if metric.of_one_class and metric.measure.name == "f1":
            low, high, method = self._limits(find("jaccard"))
            return Limits(2 * low / (1 + low), 2 * high / (1 + high), method)
        if (share := self.share(metric, self.confusion.counts)) is not None:
            return wilson(ratio(*share), self._rows_behind(metric), self.sampling.z)
        if self._suits_draws:
            return self._draws.limits(metric, self.positive)
        return self._jackknife.limits(metric, self.positive, self.sampling.z)

    def _rows_behind(self, metric: Metric) -> Floats:
        """The rows that a proportion rests on, or their worth in plain rows if weighted."""
        confusion = self.confusion
        share = self.share(metric, confusion.counts)
        assert share is not None
        if not confusion.is_weighted or not (squares := self.share(metric, confusion.squares)):
            return share.whole
        mass, squared = (c.support.sum(axis=-1) for c in (confusion.counts, confusion.squares))
        rows = effective_rows(share, squares, ratio(mass * mass, squared))
        # Nothing tells what an empty count's rows would weigh, so they may be as heavy as any.
        empty = self.share(metric, confusion.counts.map(lambda count: (count == 0) * 1.0))
        if empty is None or not metric.of_one_class:
            return rows
        heaviest = row_weight(np.array(confusion.squares), np.array(confusion.counts), 0).max(
            axis=0
        )
        return np.where(
            empty.whole > 0, np.fmin(rows, ratio(share.whole, heaviest[:, self.positive])), rows
        )

    def share(self, metric: Metric, counts: Counts) -> Share | None:
        """The metric as a part and a whole; None if it is not a proportion of rows."""
        if metric.average is not None:
            return None
        given: Counts | Margins
        if metric.of_one_class:
            given = counts.of(self.positive)
        else:
            given = Margins(*(term.sum(axis=-1) for term in Margins.terms(counts)))
        result = metric.measure.formula(given)
        return result if isinstance(result, Share) else None

    def _is_accuracy(self, metric: Metric) -> bool:
        topic = metric.measure.topic or metric.measure.name
        if metric.average == "weighted":
            return topic == "recall"
        is_micro = metric.average == "micro" and topic in _SAME_AS_ACCURACY
        return is_micro and not self.confusion.has_unanswered

    def _of_matrix(self, metric: Metric) -> Estimates:
        confusion = self.confusion
        if confusion.has_unanswered:
            return Estimates.stacked([Estimate(np.nan, reason="unanswered")] * confusion.groups)
        value = np.array([metric.measure(confusion.matrix(at)) for at in range(confusion.groups)])
        why = reasons(metric, confusion.counts, self.positive, value)
        if confusion.groups * confusion.classes**2 <= 2 * _MOST_CELLS_DRAWN:
            return Estimates.within(value, self._draws.limits(metric, self.positive), why)
        absent = np.full_like(value, np.nan)
        too_large = dict.fromkeys(range(len(value)), "too_many_cells")
        return Estimates(value, absent, absent, None, {**too_large, **why})

    @cached_property
    def _suits_draws(self) -> bool:
        confusion, counts, squares = self.confusion, self.confusion.counts, self.confusion.squares
        cells = confusion.groups * confusion.classes**2
        if confusion.classes > _MOST_CLASSES_TILTED or cells > _MOST_CELLS_DRAWN:
            return False
        rows = ratio(np.square(counts[:3]), np.array(squares[:3]))
        return not (rows.min() >= _PLENTY and rows.sum() < _MOST_ROWS_JACKKNIFED)

    @cached_property
    def _draws(self) -> TiltedDraws:
        return TiltedDraws(self.confusion, self.sampling)

    @cached_property
    def _jackknife(self) -> Jackknife:
        return Jackknife(self.confusion)
