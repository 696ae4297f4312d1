"""Rows with a set of labels each."""

from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from acierto._analysis.model.base import Model
from acierto._analysis.model.confidence import check_stated_confidence
from acierto._analysis.model.confusion import ClusterParts, Confusion, merged_to_fit
from acierto._analysis.model.scores import LabelScores, OneScore, within_unit_range
from acierto._analysis.records import Estimates, Sampling, reason_at
from acierto._analysis.uncertainty.choose_design import design_of
from acierto._analysis.uncertainty.intervals.row_sums import RowSums
from acierto._analysis.uncertainty.labels import LabelEstimator
from acierto._analysis.uncertainty.leave_one_out import Summed
from acierto._errors import refusal
from acierto._labels.identity import positions, unite
from acierto._measures.counts import Counts, ratio
from acierto._measures.measure import Family
from acierto._measures.metric import Metric, Terms, mean_terms
from acierto._tally.amounts import sum_by
from acierto._tally.clusters import cluster_numbers
from acierto._tally.counted import DEFAULT_THRESHOLD, Counted
from acierto._tally.plausibility import check_amounts
from acierto._tally.rows import Coded
from acierto._tally.schema import LABEL_ROLES, OUTCOME_ROLES, Role
from acierto._tally.slice_groups import Groups, groups_of
from acierto._tally.table import CountTable
from acierto._tally.vocabulary import check_all_declared, vocabulary, with_declared
from acierto._types import Array, Floats, Ints, Label


@dataclass(frozen=True)
class Multilabel(Model):
    label_of_cell: Ints  # of the table by label
    by_label: Counts  # slices by labels
    group_of_rows: Ints  # the slice of each cell of the table by row

    def per_class_confusion(self, group: int | None = None) -> Confusion:
        if group is not None:
            return self._slice(group).per_class_confusion()
        counted, width = self.counted, len(self.labels)
        squares = parts = None
        if counted.cells.amounts.weight is not None:
            whole = (0 * self.group_of_rows, 0 * self.label_of_cell)
            squares = _by_label(counted, self.label_of_cell, width, whole, squared=True).map(
                _summed
            )
        of_labels = cluster_numbers(counted, counted.label_cells)
        if self.cluster_of_cell is not None and of_labels is not None:
            of_rows, of_labels = (
                merged_to_fit(c, width) for c in (self.cluster_of_cell, of_labels)
            )
            by_cluster = _by_label(counted, self.label_of_cell, width, (of_rows, of_labels))
            parts = ClusterParts.of_counts(by_cluster.map(np.transpose))
        return Confusion.of_counts(self.by_label.map(_summed), squares, parts)

    @cached_property
    def by_row(self) -> Counts:
        """For each cell of rows, the outcomes of one row's labels."""
        tp, fp, fn = map(_values, self.counted.cells.keys_of(*OUTCOME_ROLES))
        return Counts(tp, fp, fn, len(self.labels) - tp - fp - fn)

    @property
    def is_wrong(self) -> Ints:
        """For each cell of rows, 1 if any of its labels is wrong."""
        return (self.by_row.fp + self.by_row.fn > 0).astype(np.int64)

    def check(self, metric: Metric) -> None:
        family = metric.measure.family
        one_label_only = family in (Family.MARGINS, Family.MATRIX, Family.PAIRS)
        if metric.true_classes_only or (one_label_only and not metric.measure.counts_hits):
            raise refusal("errors.metric_not_multilabel", name=metric.name)
        super().check(metric)

    def label_estimates(self, metric: Metric, *, by_group: bool) -> Estimates:
        if metric.measure.hit_of_a_set == "all_labels":
            return super().label_estimates(metric, by_group=by_group)
        if metric.average in ("macro", "weighted"):
            # No interval: errors within a row are correlated, and the tally does not keep how.
            value = metric(
                self.by_label if by_group else self.by_label.map(lambda c: _summed(c)[None])
            )
            why = reason_at(np.isnan(value), "no_positives")
            return Estimates.without_limits(value, "no_valid_interval", why)
        return self.sampling.row_sums(self.row_sums(metric, by_group=by_group))

    def estimator(self, *, by_group: bool) -> LabelEstimator:
        """A row is a hit if all its labels are right, and otherwise a miss."""
        group, groups = self._row_groups(by_group)
        keys = (group, np.zeros_like(group), self.is_wrong)
        confusion = Confusion.summing(
            keys, self.counted.cells.amounts, groups, 2, self.cluster_of_cell
        )
        return self.sampling.labels(confusion, 0)

    def row_sums(self, metric: Metric, *, by_group: bool = False) -> RowSums:
        """Micro and per-row averages are made of sums over rows, so the jackknife applies."""
        amounts, (group, groups) = self.counted.cells.amounts, self._row_groups(by_group)
        terms = np.array(row_terms(metric, self.by_row))
        sums = np.array([sum_by(group, term * amounts.mass, groups) for term in terms])
        figure = Summed(partial(of_row_sums, metric), sums, terms, group)
        # A typical row that is all wrong, and one that is all right.
        held = max(1.0, float(np.average(self.by_row.support, weights=amounts.mass)))
        spare = max(0.0, len(self.labels) - held)
        wrong = max(1.0, min(held, spare))
        extremes = Counts(
            *np.array([[0, held], [wrong, 0], [held, 0], [max(0.0, spare - wrong), spare]])
        )
        added = np.array(row_terms(metric, extremes))
        return RowSums(metric.measure, figure, amounts, self.cluster_of_cell, added)

    def _slice(self, group: int) -> "Multilabel":
        counted = self.counted
        assert counted.label_cells is not None
        cells = counted.cells.select(self.group_of_rows == group)
        by_label = counted.label_cells.select(np.asarray(self.group_of_scores) == group)
        settings = replace(counted.settings, labels=tuple(self.labels))
        own = replace(counted, cells=cells, label_cells=by_label, settings=settings)
        return multilabel(own, self.sampling)

    def _row_groups(self, by_group: bool) -> tuple[Ints, int]:
        if by_group and self.groups:
            return self.group_of_rows, len(self.groups.values)
        return np.zeros_like(self.group_of_rows), 1


def row_terms(metric: Metric, c: Counts) -> Terms:
    """What each row adds to the sums from which `of_row_sums` gives the metric."""
    if metric.measure.counts_hits:
        wrong, whole = c.fp + c.fn, c.total
        if metric.measure.hit_of_a_set == "all_labels":
            wrong, whole = np.minimum(wrong, 1), np.ones_like(whole)
        return (wrong if metric.measure.better == "lower" else whole - wrong), whole
    return c if metric.average == "micro" else mean_terms(metric.measure(c), np.ones_like(c.tp))


def of_row_sums(metric: Metric, sums: Floats) -> Floats:
    return metric.combine(tuple(sums)) if metric.average == "micro" else ratio(*sums)


def multilabel(counted: Counted, sampling: Sampling) -> Multilabel:
    cells, settings, layout = counted.label_cells, counted.settings, counted.layout
    assert cells is not None
    check_amounts(counted)
    check_stated_confidence(counted)
    if settings.positive is not None:
        raise refusal("errors.positive_multilabel")
    labels, label_of_cell = _labels(counted, cells)
    groups, row_group, label_group = _groups(counted, cells)
    is_true = _values(cells.key(Role.TRUTH)) > 0
    scores = None
    if cells.scores:
        are_probabilities, every = within_unit_range(cells.scores), np.arange(len(label_of_cell))
        table = replace(cells.scores, cluster_of_cell=cluster_numbers(counted, cells))
        pooled = OneScore(table, is_true, every, 1, are_probabilities)
        scores = LabelScores(pooled, label_of_cell, len(labels), are_probabilities)
    threshold = settings.threshold
    if scores and threshold is None and not layout.predicted and scores.are_probabilities:
        threshold = DEFAULT_THRESHOLD
    sliced = _by_label(counted, label_of_cell, len(labels), (row_group, label_group))
    counts = sliced.map(_summed)
    return Multilabel(
        counted=counted,
        kind="multilabel",
        labels=labels,
        positive_index=None,
        positive_assumed=False,
        threshold=threshold,
        counts=counts if layout.predicted or threshold is not None else None,
        confusion=None,
        support=counts.support,
        true_rows=sum_by(label_of_cell, cells.amounts.rows * is_true, len(labels)),
        scores=scores,
        score_is_confidence=False,
        groups=groups,
        group_of_scores=label_group,
        sampling=design_of(counted, sampling),
        cluster_of_cell=cluster_numbers(counted),
        by_label=sliced,
        label_of_cell=label_of_cell,
        group_of_rows=row_group,
    )


def _by_label(
    counted: Counted, label: Ints, labels: int, groups: tuple[Ints, Ints], *, squared: bool = False
) -> Counts:
    """Groups by labels. `groups` has the group of each cell of rows, and of each cell of labels."""
    cells = counted.label_cells
    assert cells is not None
    of_rows, of_labels = (
        one.amounts.squared_mass if squared else one.amounts.mass for one in (counted.cells, cells)
    )
    is_true, is_flagged = (_values(key).astype(np.int64) for key in cells.keys_of(*LABEL_ROLES))
    total = np.bincount(groups[0], of_rows)[:, None]
    places = 4 * (groups[1] * labels + label) + 2 * is_true + is_flagged
    table = sum_by(places, of_labels, 4 * len(total) * labels).reshape(-1, labels, 4)
    _, fp, fn, tp = np.moveaxis(table, -1, 0)
    tn = total - tp - fp - fn  # which the tally may leave out
    return Counts(tp, fp, fn, np.where(tn > total * 1e-14, tn, 0.0))


def _labels(counted: Counted, cells: CountTable) -> tuple[list[Label], Ints]:
    found = vocabulary(cells.keys_of(Role.LABEL), cells.amounts.rows, counted.settings)
    (key,) = found.keys
    labels = list(dict.fromkeys(key.levels)) if key.declared else found.labels
    if counted.settings.labels is not None:
        labels = with_declared(labels, counted.settings.labels, counted.settings.from_file)
        check_all_declared(found.labels, labels)
    if not labels:
        raise refusal("errors.no_labels_in_sets")
    return labels, positions(key.levels, labels)[key.codes]


def _groups(counted: Counted, cells: CountTable) -> tuple[Groups | None, Ints, Ints]:
    """The slices, and the one that each cell of either table is in."""
    split = len(counted.cells.amounts.rows)
    if not counted.layout.by:
        return None, np.zeros(split, np.int64), np.zeros(len(cells.amounts.rows), np.int64)
    keys = []
    for first, second in zip(counted.cells.keys_of(Role.BY), cells.keys_of(Role.BY), strict=True):
        levels, places = unite([first.levels, second.levels])
        codes = np.concatenate([places[0][first.codes], places[1][second.codes]])
        keys.append(Coded(codes, levels, first.declared))
    groups = groups_of(counted.layout.by, keys, counted.settings, counted.settings.ranges)
    of_rows, of_labels = np.split(groups.of_cell, [split])
    return Groups(groups.names, groups.values, of_rows), of_rows, of_labels


def _values(key: Coded) -> Array:
    return np.array(key.levels, np.float64)[key.codes]


def _summed(by_slice: Floats) -> Array:
    return np.asarray(by_slice.sum(axis=0))
