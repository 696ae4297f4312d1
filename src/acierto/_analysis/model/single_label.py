"""Rows with one label each: predictions as given, or made from the scores."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from acierto._analysis.model.base import Model
from acierto._analysis.model.confidence import (
    as_positive_score,
    check_not_marks,
    check_stated_confidence,
    confidence_scale,
    sides,
)
from acierto._analysis.model.confusion import Confusion, first_group
from acierto._analysis.model.row_profit import RowProfit
from acierto._analysis.model.score_agreement import Agreement
from acierto._analysis.model.scores import (
    ClassScores,
    OneScore,
    Scores,
    sum_to_one,
    within_unit_range,
)
from acierto._analysis.records import Estimates, Sampling
from acierto._analysis.uncertainty.choose_design import design_of
from acierto._analysis.uncertainty.labels import LabelEstimator
from acierto._errors import refusal
from acierto._labels.identity import positions
from acierto._measures.metric import Metric
from acierto._policy.prediction_rule import PredictionRule
from acierto._tally.amounts import Amounts, sum_by
from acierto._tally.counted import DEFAULT_THRESHOLD, Counted
from acierto._tally.schema import LABEL_ROLES
from acierto._tally.task import Task
from acierto._types import Ints, Label

_MOST_GROUPS_BY_CLASSES = 5_000_000


@dataclass(frozen=True)
class SingleLabel(Model):
    task: Task
    grouped: Confusion | None  # by slice; None if there are no predictions
    rule: PredictionRule
    sliced: "SingleLabel | None" = None  # with few labels, the rows as weighted within each slice

    @cached_property
    def slice_rows(self) -> Ints:
        rows = self.task.population
        if rows is None or rows.groups is None:
            return super().slice_rows
        return np.rint(np.bincount(rows.groups.of_cell, rows.rows_stood_for)).astype(np.int64)

    @cached_property
    def group_scores(self) -> Sequence[Scores]:
        return self.sliced.group_scores if self.sliced else super().group_scores

    @property
    def only_calibration(self) -> bool:
        is_convertible = self.kind == "binary" and not self.task.unanswered
        return self.score_is_confidence and not is_convertible

    def check_cuts_are_known(self) -> None:
        super().check_cuts_are_known()
        if self.only_calibration and self.kind == "binary":
            column = self.counted.layout.score[0]
            raise refusal("meaning.invalid", column=column, rows=self.task.unanswered)

    def per_class_confusion(self, group: int | None = None) -> Confusion:
        confusion = self.estimator(by_group=group is not None).confusion
        return confusion.pooled(only=group).one_against_rest()

    @cached_property
    def disagreement(self) -> float | None:
        """The share of pairs in the wrong order, if the scores cannot have made the predictions."""
        if self.counted.provenance.decided:
            return None
        if not (self.task.predicted and isinstance(self.scores, OneScore)):
            return None
        flagged, unflagged = sides(self.task)
        if self.positive_index is None or not (flagged.any() and unflagged.any()):
            return None
        agreement = Agreement(self.scores.table, flagged, unflagged)
        return agreement.backwards if agreement.disagrees else None

    def check(self, metric: Metric) -> None:
        """Letters and numbered names sort into their order; words such as low and high do not."""
        super().check(metric)
        needs_order = metric.measure.needs_order and len(self.labels) > 2
        are_words = (len(name) > 1 and not re.search(r"\d", name) for name in map(str, self.labels))
        if needs_order and self.task.order_assumed and any(are_words):
            raise refusal("meaning.order_needed", name=metric.name, labels=self.labels)

    def with_reading_fixed(self, counted: Counted) -> Counted:
        """For some of the rows, which could not tell what all of them showed the score to mean."""
        layout = counted.layout
        if len(layout.score) == 1 and not self.score_is_confidence:
            layout = replace(layout, score_labels=(self.positive_label,))
        settings = replace(counted.settings, score_is_confidence=self.score_is_confidence)
        return replace(counted, layout=layout, settings=settings)

    def classes_by_level(self) -> list[dict[Label, int]]:
        """For the truth and the prediction, the class of each label as it is stored."""
        keys = self.counted.cells.keys_of(*LABEL_ROLES)
        sides = zip(keys, (self.task.truth, *self.task.predicted), strict=True)
        return [
            {
                key.levels[code]: place
                for code, place in zip(key.codes.tolist(), classes.tolist(), strict=True)
                if key.levels[code] is not None
            }
            for key, classes in sides
        ]

    @cached_property
    def validity(self) -> "SingleLabel":
        """The model as judged only on whether it answers with a class, dropped rows included.

        Every row is of the first class, and so is every valid answer. The slices are this model's.
        """
        whole = self.task.as_answered
        zeros, groups = np.zeros_like(whole.truth), self.groups.values if self.groups else [()]
        is_invalid = whole.is_unanswered[0] if whole.predicted else zeros
        keys = np.array([zeros, zeros, 2 * is_invalid])
        confusion = grouped = Confusion.summing(tuple(keys), whole.amounts, 1, 2, whole.clusters)
        if whole.groups:
            keys[0] = positions(whole.groups.values, groups)[whole.groups.of_cell]
            kept = keys[0] >= 0
            clusters = None if whole.clusters is None else whole.clusters[kept]
            grouped = Confusion.summing(
                tuple(keys[:, kept]), whole.amounts[kept], len(groups), 2, clusters
            )
        return replace(
            self,
            counts=first_group(confusion.counts),
            confusion=confusion,
            grouped=grouped,
            sampling=self.slice_sampling,
        )

    @cached_property
    def as_answered(self) -> "SingleLabel":
        """Of two classes, no answer counts as the wrong one. Yet the model flagged no such row."""
        task = self.task
        if self.positive_index is None or not task.unanswered:
            return self
        predicted = np.where(task.is_unanswered[0], 1 - self.positive_index, task.predicted[0])
        return single_label(replace(task, predicted=(predicted,)), self.sampling)

    def label_estimates(self, metric: Metric, *, by_group: bool) -> Estimates:
        if not (metric.measure.is_money and self.has_row_prices):
            return super().label_estimates(metric, by_group=by_group)
        if not (by_group and self.groups):
            return self.row_profit(metric).estimates(self.sampling, None, 1)
        own = self.sliced or self
        assert own.groups is not None
        groups = (own.groups.of_cell, len(own.groups.values))
        return own.row_profit(metric).estimates(self.slice_sampling, *groups)

    def row_profit(self, metric: Metric) -> RowProfit:
        return RowProfit.of(self.task, self.rule, metric)

    def judged_by(self, metric: Metric) -> "SingleLabel":
        if metric.measure.of_validity:
            return self.validity
        return self if metric.measure.needs_truth else self.as_answered

    def estimator(self, *, by_group: bool) -> LabelEstimator:
        return self._estimators[by_group]

    @cached_property
    def _estimators(self) -> list[LabelEstimator]:
        assert self.confusion is not None
        assert self.grouped is not None
        tables = ((self.confusion, self.sampling), (self.grouped, self.slice_sampling))
        return [design.labels(one, self.positive_index or 0) for one, design in tables]


class _Predictions(NamedTuple):
    cell: Ints
    predicted: Ints
    amounts: Amounts


def single_label(task: Task, sampling: Sampling) -> SingleLabel:
    classes = len(task.labels)
    check_stated_confidence(task.counted)
    scores, scale = _scores(task) if task.scores else (None, None)
    threshold = _threshold(task, scores)
    columns = None if task.score_classes is None else np.argsort(task.score_classes)
    own = 0 if columns is None else int(columns[task.positive_index or 0])
    stored_as = task.counted.layout.score_type(own)
    rule = PredictionRule(task.positive_index, threshold, columns, own, stored_as, scale)
    entries = _predictions(task, scores, rule)
    groups = task.groups
    group_count = len(groups.values) if groups else 1
    if groups and group_count * classes > _MOST_GROUPS_BY_CLASSES:
        raise refusal("errors.too_many_slices", slices=group_count, classes=classes)
    group = groups.of_cell if groups else np.zeros_like(task.truth)
    grouped = entries and Confusion.summing(
        (group[entries.cell], task.truth[entries.cell], entries.predicted),
        entries.amounts,
        group_count,
        classes,
        None if task.parts is None else task.parts[entries.cell],
    )
    confusion, amounts = grouped and grouped.pooled(), task.amounts
    sliced = single_label(task.sliced, sampling) if task.sliced else None
    seen = task.population or task
    known = seen.amounts.rows * (seen.amounts.mass > 0)
    model = SingleLabel(
        counted=task.counted,
        kind="binary" if classes == 2 else "multiclass",
        labels=task.labels,
        positive_index=task.positive_index,
        positive_assumed=task.positive_assumed,
        threshold=threshold,
        counts=first_group(confusion.counts) if confusion else None,
        confusion=confusion,
        support=sum_by(task.truth, amounts.mass, classes + 1)[:-1],
        true_rows=sum_by(seen.truth, known, classes + 1)[:-1],
        scores=scores,
        score_is_confidence=bool(scale),
        groups=groups,
        group_of_scores=group,
        sampling=design_of(task.counted, sampling),
        cluster_of_cell=task.clusters,
        task=task,
        grouped=sliced.grouped if sliced else grouped,
        rule=rule,
        sliced=sliced,
    )
    if threshold is not None:
        model.check_cuts_are_known()
    return model


def _scores(task: Task) -> tuple[Scores, float | None]:
    """The scores in their shape, and their scale if they were confidence in the predicted class."""
    table, positive_index, truth = task.scores, task.positive_index, task.truth
    assert table is not None
    cells, name = np.arange(len(truth)), task.counted.layout.score[0]
    if task.score_classes is not None:
        columns, are_probabilities = np.argsort(task.score_classes), sum_to_one(table)
        if positive_index is None:
            return ClassScores(table, truth, columns, cells, are_probabilities), None
        own, is_positive = table.column(int(columns[positive_index])), truth == positive_index
        return OneScore(own, is_positive, cells, positive_index, are_probabilities), None
    check_not_marks(task)
    if positive_index is None:
        if len(task.labels) == 1:
            raise refusal("errors.score_of_one_class", column=name, label=task.labels[0])
        if not task.predicted:
            raise refusal("errors.one_score_many_classes", column=name, labels=task.labels)
    scale = 1.0 if positive_index is None else confidence_scale(task)
    if positive_index is None or (scale and task.unanswered):
        # Confidence in one of many classes, or in an answer that is none, is no class's score.
        is_right = truth == task.predicted[0]
        return OneScore(table, is_right, cells, 1, within_unit_range(table)), scale
    if scale:
        flagged = task.predicted[0] == positive_index
        table = as_positive_score(table, flagged, scale, task.amounts.mass)
    is_positive = truth == positive_index
    return OneScore(table, is_positive, cells, positive_index, within_unit_range(table)), scale


def _threshold(task: Task, scores: Scores | None) -> float | None:
    given = task.counted.settings.threshold
    if not isinstance(scores, OneScore) or task.positive_index is None:
        if given is not None:
            raise refusal(
                "errors.threshold_needs_two" if scores else "errors.threshold_needs_score"
            )
        return None
    if given is None and (task.predicted or not scores.are_probabilities):
        return None
    threshold, grid = DEFAULT_THRESHOLD if given is None else given, scores.table.grid
    if grid and grid.dropped_bits and grid.threshold != threshold:
        raise refusal("errors.threshold_after_binning", kept=grid.threshold)
    return threshold


def _predictions(task: Task, scores: Scores | None, rule: PredictionRule) -> _Predictions | None:
    cells = np.arange(len(task.truth))
    if isinstance(scores, OneScore) and rule.threshold is not None:
        # Each cell's scores are sorted, so it is split at the cut without visiting its rows.
        below_and_above = scores.table.cut(rule.cut(rule.threshold))
        classes = np.repeat([1 - scores.positive_index, scores.positive_index], len(cells))
        return _Predictions(np.tile(cells, 2), classes, Amounts.joined(below_and_above))
    if task.predicted:
        return _Predictions(cells, task.predicted[0], task.amounts)
    if (table := task.scores) and rule.class_columns is not None:
        return _Predictions(table.spread(cells), rule.predict(table.values), table.entry_amounts)
    return None
