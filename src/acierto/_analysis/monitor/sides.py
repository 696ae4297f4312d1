"""The reference and the new rows as two models with the same classes and the same positive one."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from acierto._analysis.model.base import Model
from acierto._analysis.model.models import model_of
from acierto._analysis.model.selection import knows_every_output
from acierto._analysis.model.single_label import SingleLabel, single_label
from acierto._analysis.monitor.class_recalls import ByClass, ClassChange
from acierto._analysis.records import Estimate, Estimates, changed
from acierto._errors import refusal
from acierto._labels.identity import positions
from acierto._labels.naming import check_one_class_scored
from acierto._measures.counts import ratio
from acierto._measures.metric import Metric
from acierto._tally.amounts import sum_by
from acierto._tally.counted import DEFAULT_THRESHOLD, Counted
from acierto._tally.every_row import without_truth
from acierto._tally.schema import Role
from acierto._tally.vocabulary import vocabulary, with_declared
from acierto._types import Ints, Label

_ROUNDED_SHARE = 0.005


@dataclass(frozen=True)
class Among:
    """The rows that are compared, when outcomes are known mostly for those."""

    place: int | None = None  # of the class that they were predicted as
    scores: tuple[float, float] | None = None  # their least and most, if those set them apart
    is_empty: bool = False  # one side has no such row, so no outcome can be compared


@dataclass(frozen=True)
class Sides:
    then: Model
    now: Model
    among: Among | None = None
    outputs: "Sides | None" = None  # every row's outputs, if some rows were left out here
    given: "Sides | None" = None  # the sides before any labelled row was set aside

    def judging(self, metric: Metric) -> "Sides":
        """What needs no outcomes is judged on all the rows, whichever of them have one."""
        if metric.measure.needs_truth:
            return self
        return (self.given if metric.measure.of_validity else self.outputs) or self

    def places_in(self, other: "Sides") -> Ints:
        """The place of each period among those of the other sides, which may have more."""
        assert self.now.groups is not None
        assert other.now.groups is not None
        return positions(self.now.groups.values, other.now.groups.values)

    @property
    def has_outcomes(self) -> bool:
        return self.now.counted.layout.has_truth

    @property
    def have_predictions(self) -> bool:
        return bool(self.then.counts and self.now.counts)

    @property
    def judges_each_class(self) -> bool:
        return self.has_outcomes and self.has_many_predictions

    @property
    def has_many_predictions(self) -> bool:
        return self.have_predictions and self.now.kind != "binary" and not self.among

    @cached_property
    def by_class(self) -> ByClass:
        return ByClass(self.then, self.now)

    def fallen(self, period: int | None = None) -> list[ClassChange]:
        """With many classes, those whose recall fell beyond chance."""
        if not self.judges_each_class:
            return []
        changes = self.by_class.changes("recall", period)
        return [one for one in changes if one.change.verdict == "worse"]

    def have_other_classes(self, period: int | None = None) -> bool:
        """Whether one of many classes is true on only one side."""
        is_known = self.judges_each_class and self.now.kind == "multiclass"
        return is_known and self.by_class.differ(period)

    @cached_property
    def on_all_rows(self) -> "Sides | None":
        """If they dropped different shares of answers, the sides with those counted as wrong."""
        if not (self.has_outcomes and self.have_predictions and not self.among):
            return None
        then, now = map(_with_dropped_answers, (self.then, self.now))
        kept = (
            self.then.support.sum() / then.support.sum(),
            self.now.support.sum() / now.support.sum(),
        )
        return None if math.isclose(*kept) else replace(self, then=then, now=now)

    def can_count_wrong(self, metric: Metric) -> bool:
        """Whether the metric can be taken with a dropped answer counted as a wrong one."""
        return not (metric.measure.family.needs_scores or metric.measure.of_positive_only)

    def for_tests(self, tests: int) -> "Sides":
        """The same rows, with intervals of which so many hold together."""
        if tests == 1:
            return self
        sides = (self.then, self.now)
        then, now = (replace(side, sampling=side.sampling.for_tests(tests)) for side in sides)
        outputs, given = (one and one.for_tests(tests) for one in (self.outputs, self.given))
        return replace(self, then=then, now=now, outputs=outputs, given=given)


def describes_outputs(metric: Metric) -> bool:
    return not metric.measure.needs_truth


def ready_for(side: Model, metric: Metric) -> Model:
    """The side, cut at the default threshold if the metric needs counts and it has none.

    That serves the share of positives, which is the same at any threshold.
    """
    if describes_outputs(metric):
        side = as_answered(side)
    return side if side.counts or metric.measure.family.needs_scores else _cut_by_default(side)


def figure_of(side: Model, metric: Metric) -> Estimate:
    """Money is taken for each row, so that sides and periods of any size can be compared."""
    found = ready_for(side, metric).estimate(metric)
    return (
        changed(found, lambda sums: sums / side.support.sum()) if metric.measure.is_money else found
    )


def figures_by_period(side: Model, metric: Metric) -> Estimates:
    found = ready_for(side, metric).by_group(metric)
    if not (metric.measure.is_money and side.groups):
        return found
    mass = sum_by(side.groups.of_cell, side.counted.cells.amounts.mass, len(found.value))
    value, low, high = ratio(np.array([found.value, found.low, found.high]), mass)
    return replace(found, value=value, low=low, high=high)


def _cut_by_default(side: Model) -> Model:
    settings = replace(side.counted.settings, threshold=DEFAULT_THRESHOLD)
    return model_of(replace(side.counted, settings=settings), side.sampling)


def _with_dropped_answers(side: Model) -> Model:
    """The side's own answers alone, with any that were dropped counted as wrong."""
    if not (isinstance(side, SingleLabel) and (whole := side.task.all_rows)):
        return side
    settings = replace(whole.counted.settings, score_is_confidence=False, threshold=None)
    cells = replace(whole.counted.cells, scores=None)
    counted = replace(whole.counted, cells=cells, settings=settings)
    return single_label(replace(whole, counted=counted, score_classes=None), side.sampling)


def sides_of(reference: Counted, then: Model, now: Counted) -> Sides:
    """`then` is the model of `reference`, a tally that still holds any rows that it dropped."""
    if (then.counted.layout.entities, then.counted.layout.scheme) != (
        now.layout.entities,
        now.layout.scheme,
    ):
        raise refusal("entities.errors.other_side")
    if then.counted.layout.multilabel != now.layout.multilabel:
        raise refusal("monitor.errors.other_task")
    _check_same_label_columns(then.counted, now)
    if (labels := list(_with_dropped_answers(then).labels)) != list(then.labels):
        then = model_of(_with_labels(reference, labels), then.sampling)
    now = _read_as(then, now)
    loosely = now.settings.from_file or then.counted.settings.from_file
    own = _labels_in(now)
    known = with_declared(own, then.labels, loosely)
    if fresh := [label for label in own if label not in known]:
        if len(fresh) == len(own) or then.kind == "binary":
            raise refusal("monitor.errors.other_labels", labels=fresh, known=then.labels)
        then = model_of(_with_labels(reference, [*then.labels, *fresh]), then.sampling)
    now = _with_labels(now, [*known, *fresh])
    if then.positive_index is not None:
        now = replace(now, settings=replace(now.settings, positive=known[then.positive_index]))
    sides = Sides(then, model_of(now, then.sampling))
    _check_same_class_scored(sides.then, sides.now)
    _check_cut_alike(sides.then, sides.now)
    _check_cut_alike(sides.now, sides.then)
    return replace(sides, outputs=_outputs_of(sides.then, sides.now))


def _outputs_of(then: Model, now: Model) -> Sides | None:
    """The sides with the rows that were dropped for having no truth, if there were any."""
    if not (isinstance(then, SingleLabel) and isinstance(now, SingleLabel)):
        return None
    both = (then, now)
    has_dropped = any(side.counted.provenance.unlabelled for side in both)
    if not (has_dropped and all(map(knows_every_output, both))):
        return None
    # If either side's labelled rows were dropped for their answer, so are all such rows.
    unusable = "drop" if any(side.task.all_rows for side in both) else "wrong"

    def whole(side: SingleLabel) -> Model:
        if not (unlabelled := side.counted.provenance.unlabelled):
            return side
        counted = _with_labels(side.with_reading_fixed(side.counted), list(side.labels))
        settings = replace(counted.settings, positive=side.positive_label)
        if counted.layout.predicted:
            settings = replace(settings, invalid=unusable, unanswered=unusable)
        counted = replace(counted, settings=settings)
        return model_of(without_truth(counted, with_scores=bool(unlabelled.scores)), side.sampling)

    return Sides(whole(then), whole(now))


def as_answered(side: Model) -> Model:
    return side.as_answered if isinstance(side, SingleLabel) else side


def _check_same_label_columns(then: Counted, now: Counted) -> None:
    """A label with no column on one side is not known there, which is not the same as absent."""
    if then.layout.multilabel and then.settings.labels and now.settings.labels:
        before, after = (
            {str(label) for label in side.settings.labels or ()} for side in (then, now)
        )
        if lone := sorted(before ^ after):
            raise refusal("monitor.errors.label_on_one_side", labels=lone)


def _check_same_class_scored(then: Model, now: Model) -> None:
    if then.positive_index is not None:
        scored = (side for side in (then, now) if isinstance(side, SingleLabel) and side.scores)
        columns = [side.counted.layout.score[side.rule.positive_column] for side in scored]
        check_one_class_scored(columns, then.labels, then.positive_index)


def _check_cut_alike(given: Model, cut: Model) -> None:
    """Refuse to set predictions made at some other threshold against those of the default one."""
    is_default = cut.threshold is not None and cut.counted.settings.threshold is None
    if not (is_default and given.kind == "binary" and given.threshold is None):
        return
    mass, given = given.counted.cells.amounts.mass, as_answered(given)
    if not (given.counts and given.scores and (default := _cut_by_default(given).counts)):
        return
    # A score that was rounded onto the threshold may have fallen on either side of it.
    slack = _ROUNDED_SHARE * mass.sum()
    if isinstance(given, SingleLabel):  # and so may a row that got no answer
        slack += mass[given.task.is_unanswered[0]].sum()
    if np.abs(default.flagged - given.counts.flagged).max() > slack:
        raise refusal("monitor.errors.other_cut")


def _read_as(then: Model, now: Counted) -> Counted:
    """What a score means is settled on the reference. Without outcomes nothing else could tell."""
    layout, settings = now.layout, now.settings
    if settings.threshold is None and then.counted.settings.threshold is not None and layout.score:
        settings = replace(settings, threshold=then.counted.settings.threshold)
    if layout.predicted:
        settings = replace(settings, invalid=settings.invalid or then.counted.settings.invalid)
    if not layout.has_truth and isinstance(then, SingleLabel) and len(layout.score) == 1:
        if then.rule.confidence_scale:
            settings = replace(settings, score_is_confidence=True)
        elif then.scores and not layout.score_labels:
            layout = replace(layout, score_labels=(then.positive_label,))
    return replace(now, layout=layout, settings=settings)


def _labels_in(counted: Counted) -> list[Label]:
    cells = counted.label_cells or counted.cells
    keys = cells.keys_of(Role.LABEL) or cells.keys_of(Role.TRUTH)  # a prediction makes no class
    return vocabulary(keys, cells.amounts.rows, counted.settings).labels


def _with_labels(counted: Counted, labels: list[Label]) -> Counted:
    return replace(counted, settings=replace(counted.settings, labels=tuple(labels)))
