"""The usual score metrics of all slices at once, for independent rows.

One slice at a time gives the same figures, but its overhead dominates from a few dozen slices.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from acierto._analysis.model.calibration import EDGES, bin_of
from acierto._analysis.model.scores import OneScore, Scores
from acierto._analysis.records import Estimates, Limits, Sampling, reason_at
from acierto._analysis.uncertainty.heavy_negatives import are_too_few, unseen_of
from acierto._analysis.uncertainty.influence import forecasts_of
from acierto._analysis.uncertainty.intervals.areas import (
    auc_union,
    on_logit_scale,
    share_of_positives,
)
from acierto._analysis.uncertainty.intervals.means import FEWEST_FOR_A_LOSS, loss_limits
from acierto._analysis.uncertainty.sliced_rows import SlicedRows
from acierto._measures.measure import Family, Measure
from acierto._measures.metric import Metric
from acierto._measures.scores import Forecasts, Reliability
from acierto._types import Floats, Ints

FEWEST_SLICES = 50


@dataclass(frozen=True)
class SlicedScores:
    rows: SlicedRows
    are_probabilities: bool
    is_reweighted: bool  # to a stated prevalence

    @classmethod
    def of(
        cls, scores: Scores | None, group_of_cell: Ints, groups: int, *, is_reweighted: bool
    ) -> Self | None:
        """None if the slices must be taken one at a time."""
        if not isinstance(scores, OneScore) or groups < FEWEST_SLICES or scores.table.grid:
            return None
        rows = SlicedRows.of(scores, group_of_cell, groups)
        return cls(rows, scores.are_probabilities, is_reweighted)

    def estimates(self, metric: Metric, sampling: Sampling) -> Estimates | None:
        """None if this metric must be found one slice at a time."""
        measure = metric.measure
        if metric.average or (measure.needs_probabilities and not self.are_probabilities):
            return None
        if sampling.fixed_classes:
            return None
        with np.errstate(divide="ignore", invalid="ignore"):  # in slices of one class
            match measure.statistic:
                case "concordance":
                    return self._roc_auc(measure, sampling.z)
                case "mean_precision":
                    return self._average_precision(measure, sampling.z)
                case "mean_loss":
                    return self._loss(measure, sampling.z)
        return self._of_bins(measure) if measure.family is Family.RELIABILITY else None

    def _roc_auc(self, _: Measure, z: float) -> Estimates:
        rows, (auc, components) = self.rows, self._areas()
        squares = rows.by_class(rows.squared_mass * np.square(components))
        variance = sum(
            spread / total**2 * size / (size - 1)
            for spread, total, size in zip(squares, rows.totals, rows.effective_rows, strict=True)
        )
        return self._of_curve(auc, auc_union(auc, variance, *rows.effective_rows, z))

    def _areas(self) -> tuple[Floats, Floats]:
        """Each slice's area under the ROC curve, and each entry's component of DeLong's."""
        rows = self.rows
        shares = rows.ranked_rightly()
        auc = np.minimum(rows.summed(rows.class_masses[1] * shares) / rows.totals[1], 1)
        return auc, shares - rows.of_entries(auc)

    def _average_precision(self, _: Measure, z: float) -> Estimates | None:
        rows, unseen = self.rows, self._unseen_weight
        value = np.minimum(rows.average_precision(), 1)
        positives, negatives = rows.effective_rows
        if rows.amounts.weight is not None:
            positives = positives * np.fmin(negatives / rows.by_class(rows.amounts.rows)[1], 1)
        limits = share_of_positives(value, positives, z)
        if not (is_heavy := (unseen > 0) & ~np.isnan(value)).any():
            return self._of_curve(value, limits)
        lowest, highest = np.where(is_heavy, self._heavy_negative_limits(value, z), np.nan)
        low, high = np.fmin(limits.low, lowest), np.fmax(limits.high, highest)
        is_too_high = is_heavy & are_too_few(rows.totals[0], unseen) & self.is_reweighted
        method = "influence" if is_heavy.mean() > 0.5 else limits.method
        found = self._of_curve(np.where(is_too_high, np.nan, value), Limits(low, high, method))
        return replace(
            found, reasons={**found.reasons} | reason_at(is_too_high, "few_top_negatives")
        )

    def _heavy_negative_limits(self, value: Floats, z: float) -> tuple[Floats, Floats]:
        """The lower limit starts from a ranking that an unseen negative leads."""
        rows, unseen = self.rows, self._unseen_weight
        influences, of_unseen = rows.precision_influences(unseen)
        variance = rows.variance(influences) + np.square(unseen * of_unseen)
        low, _ = on_logit_scale(rows.average_precision(unseen), variance, z)
        _, high = on_logit_scale(value, rows.variance(rows.precision_influences()[0]), z)
        return low, np.where(value < 1, high, 1.0)

    @cached_property
    def _unseen_weight(self) -> Floats:
        return unseen_of(*np.nan_to_num(np.divide(self.rows.totals, self.rows.effective_rows)))

    def _loss(self, measure: Measure, z: float) -> Estimates:
        return self._mean_loss(measure, measure(self._forecasts), z)

    def _mean_loss(self, measure: Measure, losses: Floats, z: float) -> Estimates:
        rows = self.rows
        mass = rows.totals[0] + rows.totals[1]
        value = rows.summed(rows.mass * losses) / mass
        variance = rows.variance(losses - rows.of_entries(value)) / mass**2
        worst = rows.largest(losses) * rows.summed(rows.squared_mass) / mass**2
        limits = loss_limits(value, variance, worst, measure.range[1], z)
        is_few = (np.minimum(*rows.effective_rows) < FEWEST_FOR_A_LOSS) | (value <= 0)
        why = reason_at(is_few, "few_rows") | reason_at(mass == 0, "no_rows")
        low, high = np.where(is_few, np.nan, limits[:2])
        return Estimates.within(value, Limits(low, high, limits.method), why)

    @cached_property
    def _forecasts(self) -> Forecasts:
        return forecasts_of(self.rows.scores, self.rows.is_positive)

    def _of_bins(self, measure: Measure) -> Estimates:
        rows, bins = self.rows, len(EDGES) - 1
        room = len(rows.sizes) * bins
        place = rows.of_entries(np.arange(0, room, bins)) + bin_of(rows.scores)
        by_bin = (
            np.bincount(place, part, room).reshape(-1, bins).astype(np.float64)
            for part in (rows.mass, rows.mass * rows.scores, rows.class_masses[0])
        )
        value = measure(Reliability(*by_bin))
        why = reason_at(np.isnan(value), "no_rows")
        return Estimates.without_limits(value, "no_valid_interval", why)

    def _of_curve(self, value: Floats, limits: Limits) -> Estimates:
        why = reason_at(np.isnan(value), "no_negatives")
        return Estimates.within(
            value, limits, why | reason_at(self.rows.totals[0] == 0, "no_positives")
        )
