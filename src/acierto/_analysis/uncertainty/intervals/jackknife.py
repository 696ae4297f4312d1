"""The jackknife's interval, corrected for bias: for many classes or many groups."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from acierto._analysis.model.confusion import Confusion
from acierto._analysis.records import Limits, Sampling
from acierto._analysis.uncertainty.class_kinds import Kinds, each_class
from acierto._analysis.uncertainty.intervals.spread import Spread, spread_limits
from acierto._analysis.uncertainty.leave_one_out import ClassSums, one_row_less
from acierto._measures.counts import Counts, ratio
from acierto._measures.metric import Metric
from acierto._tally.amounts import row_weight
from acierto._types import Floats

MOST_COUNTS_AT_ONCE = 100_000  # groups by classes
_UNSEEN = 0.5  # errors (or hits) of each class that the sample may have missed
_UNSEEN_OF_TWO = 1.0  # two classes come here as small slices, which need more


@dataclass(frozen=True)
class JackknifeInBlocks:
    """A few groups at a time, since the jackknife holds dozens of arrays of groups by classes."""

    confusion: Confusion
    sampling: Sampling

    def limits(self, metric: Metric, positive_index: int) -> Limits:
        step = max(1, MOST_COUNTS_AT_ONCE // self.confusion.classes)
        blocks = (
            self.confusion.block(at, at + step) for at in range(0, self.confusion.groups, step)
        )
        found = (
            Jackknife(each_class(one), self.sampling).limits(metric, positive_index)
            for one in blocks
        )
        lows, highs, methods = zip(*found, strict=True)
        return Limits(np.concatenate(lows), np.concatenate(highs), methods[0])


@dataclass(frozen=True)
class Jackknife:
    kinds: Kinds
    sampling: Sampling

    def limits(self, metric: Metric, positive_index: int) -> Limits:
        figure = ClassSums(metric, positive_index, self.kinds)
        by_cell = figure.by_cell(self._one_row_less)
        bias, variance = by_cell.bias_and_variance(self.kinds.unit, self.kinds.rows)
        lowest = highest = figure.value - bias
        if metric.average in ("macro", "weighted") and not self._has_two_classes:
            other = lowest + self._bias_from_class_sizes(figure)
            lowest, highest = np.minimum(lowest, other), np.maximum(highest, other)
        missed, flagged, found = (self._unseen(figure, added) for added in self._one_row_more)
        worse, better = variance + missed + flagged, variance + found
        if metric.measure.better == "lower":
            worse, better = better, worse
        below, above = Spread(lowest, worse), Spread(highest, better)
        low, high, method = spread_limits(below, above, metric.measure.range, self.sampling.z)
        total = figure.summed(self.kinds.counts.support) if metric.measure.is_money else 1
        return Limits(low * total, high * total, method)

    def _bias_from_class_sizes(self, figure: ClassSums) -> Floats:
        """The part of the bias that is absent if a fixed number of each class was collected.

        Nothing tells how the rows were collected, and over many classes that part outgrows the
        standard error, so the interval spans both cases.
        """
        curvature = sum(figure.summed(figure.change(counts)) for counts in self._resized) / 2
        return figure.of(figure.sums + curvature) - figure.value

    def _unseen(self, figure: ClassSums, added: Counts) -> Floats:
        """The variance that rows which the sample happened to miss would add."""
        change = figure.with_one_class(added) - figure.value[:, None]
        counts, are_two = self.kinds.counts, self._has_two_classes
        counted = ~np.isnan(change) & ((counts.support + counts.fp > 0) | are_two)
        variance = figure.summed(np.where(counted, np.square(change), 0.0))
        return variance * (_UNSEEN_OF_TWO if are_two else _UNSEEN)

    @cached_property
    def _has_two_classes(self) -> bool:
        return bool(self.kinds.classes.sum() == 2)

    @cached_property
    def _one_row_less(self) -> list[tuple[Counts, Floats]]:
        return one_row_less(self.kinds)

    @cached_property
    def _one_row_more(self) -> list[Counts]:
        counts, squares = self.kinds.counts, self.kinds.squares
        unit = row_weight(squares.support + squares.fp, counts.support + counts.fp)
        return [counts._replace(**{n: getattr(counts, n) + unit}) for n in ("fn", "fp", "tp")]

    @cached_property
    def _resized(self) -> list[Counts]:
        """The counts when a class's own size, or those of the others, moves one deviation."""
        kinds, counts = self.kinds, self.kinds.counts
        relative = np.nan_to_num(ratio(np.sqrt(kinds.squares.support), counts.support)) * 0.999
        moves = kinds.squared_mass * np.square(relative.ravel()[kinds.truth_at // 2])
        by_kind = np.bincount(kinds.flagged_at + 1, moves, relative.size + 1)[1:]
        others = np.sqrt(by_kind.reshape(relative.shape) / kinds.classes)
        return [
            counts._replace(**moved)
            for sign in (1, -1)
            for moved in (
                {name: getattr(counts, name) * (1 + sign * relative) for name in ("tp", "fn")},
                {"fp": counts.fp + sign * others},
            )
        ]
