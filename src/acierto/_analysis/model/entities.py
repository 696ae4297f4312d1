"""Sentences with entities, judged as a multilabel model that counts the entities of each type."""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from functools import cached_property, partial

import numpy as np

from acierto._analysis.model.confusion import Confusion
from acierto._analysis.model.multilabel import Multilabel, multilabel, of_row_sums
from acierto._analysis.records import Estimates, Limits, Sampling, reason_at
from acierto._analysis.uncertainty.intervals.mean_of_types import mean_of_types
from acierto._analysis.uncertainty.intervals.row_sums import RowSums
from acierto._analysis.uncertainty.labels import is_long_tail
from acierto._analysis.uncertainty.leave_one_out import Summed
from acierto._errors import refusal
from acierto._measures.counts import Counts, ratio
from acierto._measures.measure import Family, Measure
from acierto._measures.metric import Metric
from acierto._messages import Option
from acierto._tally.amounts import sum_by
from acierto._tally.clusters import cluster_numbers
from acierto._tally.counted import Counted
from acierto._tally.counting import combine
from acierto._tally.schema import GROUP_ROLES, OUTCOME_ROLES, Role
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
        table, cluster = self._by_type.select(chosen), cluster_numbers(self.counted, self._by_type)
        cluster = None if cluster is None else cluster[chosen]

        def estimates(metric: Metric) -> Estimates:
            if _needs_negatives(metric.measure):  # monitor follows the sentences with each type
                return Multilabel.class_estimates(self, group)(metric)
            sums = _pooled(metric, table, self.label_of_cell[chosen], len(self.labels), cluster)
            return self.sampling.row_sums(sums)

        return estimates

    def label_estimates(self, metric: Metric, *, by_group: bool) -> Estimates:
        found = self.sampling.row_sums(self.row_sums(metric, by_group=by_group))
        if metric.average == "micro":
            return found
        is_thin = self._is_thin(by_group) if by_group else self._whole_is_thin
        low, high = np.where(is_thin, np.nan, (found.low, found.high))
        why = reason_at(is_thin, "thin_classes") | dict(found.reasons)
        return Estimates.within(found.value, Limits(low, high, "jackknife"), why)

    def row_sums(self, metric: Metric, *, by_group: bool = False) -> RowSums:
        if metric.average == "micro":
            groups = self._row_groups(by_group)
            return _pooled(metric, self.counted.cells, *groups, self.cluster_of_cell)
        table, width, (place, slices) = self._by_type, len(self.labels), self._places(by_group)
        types = _pooled(metric, table, place, slices * width, cluster_numbers(self.counted, table))
        return mean_of_types(metric, types, width, *self._sentences)

    @cached_property
    def _sentences(self) -> tuple[Ints, Mask]:
        """Which cells of the table by type share their sentences, and one type's among them."""
        table = self._by_type
        keys, label = table.keys_of(Role.PATTERN, *GROUP_ROLES), table.key(Role.LABEL).codes
        sentence, first = combine([key.codes for key in keys], [len(key.levels) for key in keys])
        return sentence, label == label[first][sentence]

    @cached_property
    def _whole_is_thin(self) -> Mask:
        return self._is_thin(by_group=False)

    def _is_thin(self, by_group: bool) -> Mask:
        """For each slice, whether too many types are in only one or two sentences or clusters."""
        table, (place, slices) = self._by_type, self._places(by_group)
        is_held = np.sum(_outcomes(table), axis=0) > 0  # not only by another model
        place, units = place[is_held], table.amounts.rows[is_held]
        if (cluster := cluster_numbers(self.counted, table)) is not None:
            place = np.unique([place, cluster[is_held]], axis=1)[0]
            units = np.ones_like(place)
        examples = sum_by(place, units, slices * len(self.labels)).reshape(slices, -1)
        return is_long_tail(examples, examples > 0)

    @property
    def _by_type(self) -> CountTable:
        assert self.counted.label_cells is not None
        return self.counted.label_cells

    def _places(self, by_group: bool) -> tuple[Ints, int]:
        """Each cell of the table by type, among slices by types; and the number of slices."""
        _, groups = self._row_groups(by_group)
        sliced = np.asarray(self.group_of_scores) * (groups > 1)
        return sliced * len(self.labels) + self.label_of_cell, groups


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
        scheme = counted.layout.scheme
        raise refusal(f"entities.errors.{'none_whole' if scheme else 'none'}", scheme=scheme)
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
    model = replace(model, kind="entities", by_label=by_label, counts=counts)
    return replace(model, support=counts.support, true_rows=examples)
