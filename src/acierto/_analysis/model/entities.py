"""Sentences with entities, as a subject: a multilabel one that counts the entities of each type."""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from functools import cached_property, partial

import numpy as np

from acierto._analysis.model.confusion import Confusion
from acierto._analysis.model.multilabel import Multilabel, multilabel, of_row_sums
from acierto._analysis.records import Estimates, Limits, Sampling, reason_at
from acierto._analysis.uncertainty.intervals.row_sums import RowSums
from acierto._analysis.uncertainty.leave_one_out import Summed
from acierto._errors import refusal
from acierto._measures.counts import Counts, ratio
from acierto._measures.measure import Family, Measure
from acierto._measures.metric import Metric, mean
from acierto._messages import Option
from acierto._tally.amounts import sum_by
from acierto._tally.clusters import cluster_numbers
from acierto._tally.counted import Counted
from acierto._tally.schema import OUTCOME_ROLES, Role
from acierto._tally.table import CountTable, numbers_in
from acierto._types import Floats, Ints, Mask

_WITH_AND_WITHOUT_NEGATIVES = Counts(*np.array([[1.0, 1], [2, 2], [3, 3], [0, 4]]))


@dataclass(frozen=True)
class Entities(Multilabel):
    as_sets: Multilabel  # the same sentences, each with the set of the types that it holds

    def per_class_confusion(self, group: int | None = None) -> Confusion:
        return self.as_sets.per_class_confusion(group)

    @cached_property
    def by_row(self) -> Counts:
        return _outcomes(self.counted.cells)

    @cached_property
    def errors(self) -> dict[str, float]:
        """The entities, or their weight, with each kind of error."""
        cells, own = self.counted.cells, self.by_row
        types, boundaries = map(numbers_in, cells.keys_of(Role.WRONG_TYPES, Role.WRONG_BOUNDARIES))
        kinds = {"wrong_type": types, "wrong_boundary": boundaries}
        kinds |= {"missed": own.fn - types - boundaries, "spurious": own.fp - types - boundaries}
        return {kind: float(each @ cells.amounts.mass) for kind, each in kinds.items()}

    @property
    def true_by_slice(self) -> Floats:
        """The true entities in each slice, whatever their weights."""
        each = self.by_row.support * self.counted.cells.amounts.rows
        return sum_by(self.group_of_rows, each, len(self.by_label.tp))

    def check(self, metric: Metric) -> None:
        measure = metric.measure
        if measure.family.needs_scores or measure.of_positive_only or metric.average == "samples":
            raise refusal("entities.errors.metric", name=metric.name)
        if metric.true_classes_only or _needs_negatives(measure):
            raise refusal("entities.errors.no_negatives", name=metric.name)

    def class_estimates(self, group: int | None = None) -> Callable[[Metric], Estimates]:
        chosen = (np.asarray(self.group_of_scores) == group) | (group is None)

        def estimates(metric: Metric) -> Estimates:
            if _needs_negatives(metric.measure):  # monitor follows the sentences with each type
                return Multilabel.class_estimates(self, group)(metric)
            return self._of_types(metric, self.label_of_cell, len(self.labels), chosen)

        return estimates

    def label_estimates(self, metric: Metric, *, by_group: bool) -> Estimates:
        _, groups = self._row_groups(by_group)
        if metric.average == "micro":
            return super().label_estimates(metric, by_group=by_group)
        # The mean of the types' limits holds however their errors go together.
        width, sliced = len(self.labels), np.asarray(self.group_of_scores) * (groups > 1)
        place = sliced * width + self.label_of_cell
        each = self._of_types(metric, place, groups * width, place >= 0)
        counts = self.by_label if by_group else self.by_label.map(lambda c: c.sum(axis=0)[None])
        _, weights = metric.terms(counts)
        least, most = metric.measure.range
        low, high = (
            mean(np.nan_to_num(limit, nan=bound).reshape(groups, width), weights)
            for limit, bound in ((each.low, least), (each.high, most))
        )
        value, limits = metric(counts), Limits(low, high, "mean_of_limits")
        return Estimates.within(value, limits, reason_at(np.isnan(value), "empty_denominator"))

    def row_sums(self, metric: Metric, *, by_group: bool = False) -> RowSums:
        return _pooled(
            metric, self.counted.cells, *self._row_groups(by_group), self.cluster_of_cell
        )

    def _of_types(self, metric: Metric, place: Ints, places: int, chosen: Mask) -> Estimates:
        """`place` says which estimate each cell of the table by type belongs to."""
        table = self.counted.label_cells
        assert table is not None
        cluster = cluster_numbers(self.counted, table)
        cluster = None if cluster is None else cluster[chosen]
        sums = _pooled(metric, table.select(chosen), place[chosen], places, cluster)
        return self.sampling.row_sums(sums)


def _pooled(
    metric: Metric, table: CountTable, group: Ints, groups: int, cluster: Ints | None
) -> RowSums:
    """The metric of all the entities in each group, with the sentence as the unit sampled."""
    terms, mass = np.array(_outcomes(table)), table.amounts.mass
    sums = np.array([sum_by(group, term * mass, groups) for term in terms])
    figure = Summed(partial(of_row_sums, replace(metric, average="micro")), sums, terms, group)
    # A sentence as large as that of a typical entity, all wrong or all right.
    sizes = terms[0] + np.maximum(terms[1], terms[2])
    size = np.fmax(1.0, ratio(np.square(sizes) @ mass, sizes @ mass))
    extremes = size * np.array([[0.0, 1], [1, 0], [1, 0], [0, 0]])
    return RowSums(metric.measure, figure, table.amounts, cluster, extremes)


def _needs_negatives(measure: Measure) -> bool:
    return measure.family is not Family.CLASS or np.ptp(measure(_WITH_AND_WITHOUT_NEGATIVES)) != 0


def _outcomes(table: CountTable) -> Counts:
    tp, fp, fn = map(numbers_in, table.keys_of(*OUTCOME_ROLES))
    return Counts(tp, fp, fn, 0 * tp)


def entities(counted: Counted, sampling: Sampling) -> Entities:
    table = counted.label_cells
    assert table is not None
    if counted.settings.positive is not None:
        raise refusal("entities.errors.option", option=Option("positive"))
    if counted.cells.size and not (table.size or counted.settings.labels):
        raise refusal("entities.errors.none")
    sets, own = multilabel(counted, sampling), _outcomes(table)
    groups, width = sets.by_label.tp.shape
    place = np.asarray(sets.group_of_scores) * width + sets.label_of_cell

    def summed(each: Floats) -> Floats:
        return sum_by(place, each * table.amounts.mass, groups * width).reshape(groups, width)

    by_label = own.map(summed)
    counts = by_label.map(partial(np.sum, axis=0))
    examples = sum_by(sets.label_of_cell, own.support * table.amounts.rows, width).astype(np.int64)
    shared = {field.name: getattr(sets, field.name) for field in fields(sets)}
    model = Entities(**shared, as_sets=sets)
    model = replace(model, task="entities", by_label=by_label, counts=counts)
    return replace(model, support=counts.support, true_rows=examples)
