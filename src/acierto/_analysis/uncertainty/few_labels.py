"""The design of rows of which only some are labelled, at random within their strata."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from acierto._analysis.model.confusion import Confusion
from acierto._analysis.model.scores import ClassScores, OneScore, Scores
from acierto._analysis.records import Estimate, Estimates, Limits, reason_at
from acierto._analysis.uncertainty.design import Design
from acierto._analysis.uncertainty.influence import ScoredRows
from acierto._analysis.uncertainty.intervals.dirichlet import quantile
from acierto._analysis.uncertainty.intervals.fixed_classes import Rate
from acierto._analysis.uncertainty.intervals.stratified import StratifiedCells, Tables
from acierto._analysis.uncertainty.intervals.wilson import rows_behind
from acierto._analysis.uncertainty.labels import LabelEstimator
from acierto._analysis.uncertainty.paired.dirichlet import from_draws
from acierto._analysis.uncertainty.paired.evidence import Evidence
from acierto._analysis.uncertainty.paired.joint import Joint
from acierto._analysis.uncertainty.paired.labels import PairedLabels
from acierto._measures.counts import Counts, Matrix
from acierto._measures.measure import Family, Measure, Share
from acierto._measures.metric import Metric
from acierto._tally.amounts import Amounts, places_by, row_weight
from acierto._tally.labelling import Strata
from acierto._tally.ranking import Ranking
from acierto._types import Floats, Ints

METHOD = "stratified"
_DRAWS, _FEWEST_DRAWS = 4000, 1000
_MOST_NUMBERS = 2_000_000  # drawn at once, beyond which there are fewer draws
_MOST_CLASSES_IN_A_MATRIX = 30
_FEWEST_SEEN = 10  # labels of the heaviest weight that each class must be worth


@dataclass(frozen=True)
class FewLabels(Design):
    """The cells are weighted already, and the parts of a table are its strata."""

    strata: Strata = field(kw_only=True, compare=False)
    has_unknown_rows: bool = False

    def labels(self, confusion: Confusion, positive_index: int) -> LabelEstimator:
        if confusion.parts is None:  # a table that needs no truth
            return super().labels(confusion, positive_index)
        return _Labels(confusion, positive_index, self, self.strata)

    def paired_labels(self, joint: Joint, positive_index: int | None) -> PairedLabels:
        if joint.by_cluster is None:
            return super().paired_labels(joint, positive_index)
        return _PairedLabels(joint, positive_index, self, self.strata)

    def slices(self, *_: object) -> None:
        return None

    def scores(self, metric: Metric, scores: Scores, positive_index: int) -> Estimate:
        """Scores take the limits of weighted rows, which a judge narrows little."""
        assert isinstance(scores, OneScore | ClassScores)
        table, cells = scores.table, scores.cells
        assert table.stratum_of_cell is not None
        if self.strata.is_unknown[table.stratum_of_cell[cells]].any():
            return Estimate(math.nan, reason="unlabelled")
        truth = scores.is_positive * 1 if isinstance(scores, OneScore) else scores.truth_of_cell
        kept = table.spread(np.isin(np.arange(len(truth)), cells))
        found = self._as_weighted.scores(metric, scores, positive_index)
        return _if_seen(found, table.spread(truth)[kept], table.entry_amounts[kept])

    def curve(self, measure: Measure, ranking: Ranking, scores: Scores | None = None) -> Estimate:
        if self.has_unknown_rows:
            return Estimate(math.nan, reason="unlabelled")
        found, rows = self._as_weighted.curve(measure, ranking, scores), ScoredRows.of(ranking)
        return _if_seen(found, rows.is_positive * 1, rows.amounts)

    @property
    def _as_weighted(self) -> Design:
        return Design(self.confidence, self.seed)


def _if_seen(found: Estimate, truth: Ints, amounts: Amounts) -> Estimate:
    is_sound = found.reason or _is_seen(truth, amounts)
    return found if is_sound else Estimate(found.value, reason="few_labels")


def _is_seen(truth: Ints, amounts: Amounts) -> bool:
    """Whether each class weighs many times what any one label does, so that few can be missed."""
    of_classes = np.bincount(truth, amounts.mass)
    heaviest = row_weight(amounts.squared_mass, amounts.mass).max(initial=0)
    return bool(of_classes[of_classes > 0].min(initial=np.inf) >= _FEWEST_SEEN * heaviest)


@dataclass(frozen=True)
class _Labels(LabelEstimator):
    strata: Strata

    def estimate(self, metric: Metric) -> Estimates:
        found = super().estimate(metric)
        is_unknown = np.array([self._is_unknown(metric, cells) for cells in self._cells])
        value, low, high = np.where(is_unknown, np.nan, [found.value, found.low, found.high])
        reasons = {**found.reasons, **reason_at(is_unknown, "unlabelled")}
        return replace(found, value=value, low=low, high=high, reasons=reasons)

    def rate(self, metric: Metric, share: Share | None = None) -> Rate:
        alone, found = super().rate(metric, share), self.estimate(metric)
        rows = rows_behind(found.low, found.high, self.sampling.z)
        return Rate(found.value, np.nan_to_num(rows), alone.deviate)

    def against_rest(self, metric: Metric) -> tuple[Floats, Floats]:
        (_, rest), (_, rest_rows) = super().against_rest(metric)
        own = self.rate(metric)
        return np.array([own.share, rest]), np.array([own.rows, rest_rows])

    def _limits(self, metric: Metric, share: Share | None) -> Limits | str:
        confusion, tail = self.confusion, self.sampling.tail
        if _is_too_large(metric, confusion.classes, confusion.groups):
            return "too_many_cells"
        if metric.measure.family is Family.MATRIX:
            values = np.array([_values(metric, self._drawn(one), 0) for one in self._cells])
        elif metric.name == "prevalence":
            values = metric(self._drawn_counts(of_truth_alone=True), self.positive_index)
        else:
            values = metric(self._counts, self.positive_index)
        least, most = metric.measure.range
        low = quantile(np.where(np.isnan(values), least, values), tail)
        high = quantile(np.where(np.isnan(values), most, values), 1 - tail)
        is_of_rows = metric.measure.counts_hits or metric.averages_to_accuracy(confusion)
        if confusion.classes > 2 and not is_of_rows:
            # The draws doubt a few strata, and an average over classes needs doubt of each class.
            weighted = self._as_weighted.estimate(metric)
            low, high = np.minimum(low, weighted.low), np.maximum(high, weighted.high)
        return Limits(low, high, METHOD)

    def _reasons_for_no_limits(self, limits: Limits) -> dict[int, str]:
        return reason_at(np.isnan(limits.low), "few_labels")

    def _is_unknown(self, metric: Metric, cells: StratifiedCells) -> bool:
        if not cells.strata.is_unknown.any():
            return False
        if metric.measure.family is Family.MATRIX:
            return True
        first, *others = _values(metric, cells.with_unknown_changed(), self.positive_index)
        return not np.allclose(first, others, rtol=1e-9, atol=0, equal_nan=True)

    @cached_property
    def _as_weighted(self) -> LabelEstimator:
        return LabelEstimator(self.confusion, self.positive_index, self.sampling)

    @cached_property
    def _cells(self) -> Sequence[StratifiedCells]:
        """Of each group."""
        confusion, parts = self.confusion, self.confusion.parts
        assert parts is not None
        cells = parts.cells or Confusion.of_counts(parts.counts.of(1), parts.counts.of(1))
        mass = cells.amounts.mass
        keys, group = (
            (parts.cluster[cells.group], cells.truth, cells.predicted),
            parts.group[cells.group],
        )
        return [
            StratifiedCells.of(tuple(key[at] for key in keys), mass[at], self.strata, cells.classes)
            for at in places_by(group, confusion.groups)
        ]

    @cached_property
    def _counts(self) -> Counts:
        return self._drawn_counts(of_truth_alone=False)

    def _drawn_counts(self, *, of_truth_alone: bool) -> Counts:
        """Arrays of groups by draws by classes."""
        tables = (self._drawn(one, of_truth_alone=of_truth_alone) for one in self._cells)
        return Counts(*np.stack([one.counts() for one in tables], axis=1))

    def _drawn(self, cells: StratifiedCells, *, of_truth_alone: bool = False) -> Tables:
        generator = self.sampling.generator()
        return cells.drawn(self._draws_of_each, generator, of_truth_alone=of_truth_alone)

    @cached_property
    def _draws_of_each(self) -> int:
        counts = self.confusion.groups * self.confusion.classes
        return _draws_for(max(counts, *(len(cells.mass) for cells in self._cells)))


@dataclass(frozen=True)
class _PairedLabels(PairedLabels):
    strata: Strata

    def evidence(self, metric: Metric, difference: float) -> Evidence | str:
        joint, positive = self.joint, self.positive_index or 0
        if _is_too_large(metric, joint.classes, 1):
            return "too_many_cells"
        reference, rival = (_values(metric, self._tables, positive, model) for model in (0, 1))
        differences = rival - reference
        if np.isnan(differences).mean() > self.sampling.tail:
            return "few_labels"
        return from_draws(METHOD, differences[~np.isnan(differences)], difference)

    @cached_property
    def _tables(self) -> Tables:
        assert self.joint.by_cluster is not None
        cells = StratifiedCells.of(*self.joint.by_cluster, self.strata, self.joint.classes)
        return cells.drawn(_draws_for(len(cells.mass)), self.sampling.generator())


def _values(metric: Metric, tables: Tables, positive_index: int, model: int = 0) -> Floats:
    if metric.measure.family is Family.MATRIX:
        return metric.measure(Matrix.from_square(tables.matrices(model)))
    return metric(tables.counts(model), positive_index)


def _draws_for(cells: int) -> int:
    return int(np.clip(_MOST_NUMBERS // max(cells, 1), _FEWEST_DRAWS, _DRAWS))


def _is_too_large(metric: Metric, classes: int, groups: int) -> bool:
    if metric.measure.family is Family.MATRIX and classes > _MOST_CLASSES_IN_A_MATRIX:
        return True
    return groups * classes * _FEWEST_DRAWS > 2 * _MOST_NUMBERS
