"""A tally once its task, labels and positive class are decided."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from acierto._errors import refusal
from acierto._labels.identity import has_text, in_order, plain, positions, positions_of_each
from acierto._labels.naming import (
    class_named,
    class_scored_by,
    find_label,
    known_pair,
    score_classes,
)
from acierto._tally import plausibility
from acierto._tally.amounts import Amounts, sum_by
from acierto._tally.clusters import cluster_numbers
from acierto._tally.counted import Counted, Layout
from acierto._tally.every_row import without_truth
from acierto._tally.partly_labelled import check_labelling, classes_of_judge, verdicts_of
from acierto._tally.schema import LABEL_ROLES, Role
from acierto._tally.scores import ScoreTable
from acierto._tally.slice_groups import Groups, groups_of
from acierto._tally.strays import Strays, find_strays, without_strays, without_unanswered
from acierto._tally.table import CountTable
from acierto._tally.vocabulary import Vocabulary, check_all_declared, vocabulary, with_declared
from acierto._types import Floats, Ints, Label, Mask


@dataclass(frozen=True)
class Task:
    """The cells of a tally by class number. Several cells may share their classes."""

    counted: Counted
    labels: Sequence[Label]
    truth: Ints  # len(labels) if the rows have none
    predicted: tuple[Ints, ...]  # for each model; len(labels) where a row got no prediction
    positive_index: int | None  # None unless there are two classes
    positive_assumed: bool
    score_classes: Sequence[int] | None  # the class of each score column, if there is one per class
    groups: Groups | None
    merged: tuple[tuple[str, ...], ...]
    shifted: Mapping[str, object] | None
    is_unanswered: tuple[Mask, ...]  # for each model, the cells that got no prediction
    clusters: Ints | None = None  # of each cell, numbered from 0
    strays: tuple[Strays, ...] = ()  # for each model, its predictions that are no class
    invalid: str | None = None  # what was done with them; None if they were taken as classes
    invalid_assumed: bool = False  # whether they count as wrong by default, and not on request
    dropped_as_invalid: int = 0  # rows, which count among those dropped
    # If rows were dropped for their answers, the same tally with those counted as wrong.
    all_rows: "Task | None" = None
    judge: Ints | None = None  # its class for each cell; len(labels) where it gave none
    # If only some rows are labelled: every row, with a truth of -1 where it has none.
    population: "Task | None" = None
    sliced: "Task | None" = None  # and the labelled rows as weighted within each slice

    @property
    def rows_stood_for(self) -> Floats:
        """By each cell. The rows of a sheet stand for those of the file that it was drawn from."""
        return (self.amounts if self.counted.layout.is_sheet else Amounts(self.amounts.rows)).mass

    @property
    def parts(self) -> Ints | None:
        """The stratum or the cluster of each cell, whose own counts the limits need."""
        strata = self.counted.cells.keys_of(Role.STRATUM)
        return strata[0].codes if strata else self.clusters

    @cached_property
    def as_answered(self) -> "Task":
        """Every row, even if dropped for its answer or unlabelled, for what needs no truth."""
        whole = self.all_rows or self
        if whole.population and Role.STRATUM in whole.counted.cells.roles:
            return replace(whole.population, clusters=None)
        if not (whole.counted.provenance.unlabelled and whole.predicted):
            return whole
        counted = without_truth(whole.counted, with_scores=False)
        settings = replace(counted.settings, labels=tuple(whole.labels), positive=None)
        return _task(replace(counted, settings=settings), scores_are_models=False)

    def of_cells(self, chosen: Ints, cells: CountTable) -> "Task":
        """With other cells, each of which is like the one of these that is chosen for it."""
        return replace(
            self,
            counted=replace(self.counted, cells=cells),
            truth=self.truth[chosen],
            predicted=tuple(model[chosen] for model in self.predicted),
            is_unanswered=tuple(model[chosen] for model in self.is_unanswered),
            groups=self.groups and replace(self.groups, of_cell=self.groups.of_cell[chosen]),
            clusters=None if self.clusters is None else self.clusters[chosen],
            judge=None if self.judge is None else self.judge[chosen],
        )

    @cached_property
    def missing_as_wrong(self) -> int:
        """The unanswered rows of one model, less those whose answer was no class."""
        return self.unanswered - (self.strays[0].rows if self.invalid == "wrong" else 0)

    def counts_as_wrong(self, level: Label) -> bool:
        """For a stored prediction that is no class: true if it is an error, false if dropped."""
        is_stray = self.invalid and level in self.strays[0].levels
        return self.invalid == "wrong" if is_stray else self.missing_as_wrong > 0

    @property
    def unanswered(self) -> int:
        """The rows that some model gave no prediction, which count as errors."""
        if self.population:
            return self.population.unanswered
        if not self.is_unanswered:
            return 0
        return int(self.amounts.rows[np.any(self.is_unanswered, axis=0)].sum())

    @property
    def amounts(self) -> Amounts:
        return self.counted.cells.amounts

    @property
    def scores(self) -> ScoreTable | None:
        return self.counted.cells.scores

    @property
    def order_assumed(self) -> bool:
        """Whether the classes are words that nobody put in order."""
        counted = self.counted
        keys = counted.cells.keys_of(*LABEL_ROLES)
        is_declared = counted.settings.labels or any(key.declared for key in keys)
        return not is_declared and has_text(self.labels)


def task_of(counted: Counted, *, scores_are_models: bool = False) -> Task:
    """For single-label tallies. Several scores are one per class, unless they are rival models."""
    check_labelling(counted)
    answered = without_unanswered(counted)
    task = _task(answered, scores_are_models=scores_are_models)
    if answered is counted and not task.dropped_as_invalid:
        return _labelled(task)
    # A class whose rows were all dropped is a class again, which may leave no positive one.
    invalid = counted.settings.invalid and "wrong"
    kept = replace(counted.settings, invalid=invalid, unanswered="wrong", positive=None)
    whole = _task(replace(counted, settings=kept), scores_are_models=scores_are_models)
    if whole.labels == task.labels:
        whole = replace(
            whole, positive_index=task.positive_index, positive_assumed=task.positive_assumed
        )
    return replace(_labelled(task), all_rows=_labelled(whole))


def _labelled(task: Task) -> Task:
    counted, has_truth = task.counted, task.truth >= 0
    if counted.provenance.labelling or not counted.layout.estimates_truth:
        return task
    cells = counted.cells.select(has_truth)
    return replace(task.of_cells(np.flatnonzero(has_truth), cells), population=task)


def _task(counted: Counted, *, scores_are_models: bool) -> Task:
    layout, settings, cells = counted.layout, counted.settings, counted.cells
    plausibility.check_amounts(counted)
    found = vocabulary(cells.keys_of(*LABEL_ROLES), cells.amounts.rows, settings)
    per_class = len(layout.score) > 1 and not scores_are_models
    strays = _strays(counted, found, per_class)
    if settings.labels is None:
        check = _check_not_all_stray if settings.invalid else _check_columns
        check(layout, found, counted.rows)
    if invalid := settings.invalid or _by_default(counted, found, strays):
        valid = _task(without_strays(counted, strays, invalid), scores_are_models=scores_are_models)
        return replace(
            valid,
            strays=strays,
            invalid=invalid,
            invalid_assumed=not settings.invalid,
            dropped_as_invalid=counted.rows - valid.counted.rows,
        )
    labels = _labels(counted, found, per_class)
    places = positions_of_each([key.levels for key in found.keys], labels)
    truth, *predicted = (at[key.codes] for at, key in zip(places, found.keys, strict=True))
    positive_index, assumed = _positive(counted, labels, truth)
    # Of two classes, the wrong answer is the other one.
    no_answer = 1 - truth if len(labels) == 2 and layout.has_truth else len(labels)
    slices = cells.keys_of(Role.BY)
    clusters = None if Role.STRATUM in cells.roles else cluster_numbers(counted)
    if cells.scores and clusters is not None:
        scores = replace(cells.scores, cluster_of_cell=clusters)
        counted = replace(counted, cells=replace(cells, scores=scores))
    return Task(
        counted,
        labels,
        truth if layout.has_truth else np.full_like(truth, len(labels)),
        tuple(np.where(model < 0, no_answer, model) for model in predicted),
        positive_index,
        assumed,
        classes_of_scores(counted, labels) if per_class else None,
        groups_of(layout.by, slices, settings, settings.ranges) if slices else None,
        found.merged,
        plausibility.shift_between(found.used[0], found.used[1]) if predicted else None,
        tuple(model < 0 for model in predicted),
        clusters,
        strays,
        judge=verdicts_of(counted, labels),
    )


def check_batch(counted: Counted) -> None:
    """Refuse what no further rows could mend, before a file's tally is saved for later."""
    layout, settings, cells = counted.layout, counted.settings, counted.cells
    if settings.from_file and not (layout.multilabel or settings.labels or settings.invalid):
        keys = cells.keys_of(*LABEL_ROLES)
        truth, *models = vocabulary(keys, cells.amounts.rows, settings).used
        for name, predicted in zip(layout.predicted, models, strict=True):
            plausibility.check_not_scores(name, truth, predicted)


def _check_columns(layout: Layout, found: Vocabulary, rows: int) -> None:
    plausibility.check_truth(layout.truth, found.used[0], rows)
    for name, predicted in zip(layout.predicted, found.used[1:], strict=True):
        names = (layout.truth or "truth", name or "predicted")  # a matrix has no columns
        plausibility.check_pair(names, found.used[0], predicted, rows)


def _check_not_all_stray(layout: Layout, found: Vocabulary, rows: int) -> None:
    """A column with no class at all is the wrong column, or has other names for them."""
    truth, *models = found.used
    for name, predicted in zip(layout.predicted, models, strict=True):
        if predicted.isdisjoint(truth):
            plausibility.check_pair((layout.truth, name), truth, predicted, rows)


def _strays(counted: Counted, found: Vocabulary, per_class: bool) -> tuple[Strays, ...]:
    """The classes are the declared labels, or else those that the truth alone would give."""
    settings, cells, (truth, *_) = counted.settings, counted.cells, found.used
    if len(truth) == len(found.labels):
        return (Strays(),) * len(counted.layout.predicted)
    if settings.labels is not None:
        classes = set(with_declared(found.labels, settings.labels, settings.from_file))
    elif len(truth) > 1 and not counted.layout.score_labels:
        classes = truth
    else:
        classes = set(_labels(counted, replace(found, labels=in_order(truth)), per_class))
    if not settings.invalid:
        classes = classes | truth | _declared_by_columns(counted, found, per_class)
    models = zip(cells.keys_of(Role.PREDICTED), found.keys[1:], found.used[1:], strict=True)
    return tuple(
        find_strays(key, spelt, cells.amounts.rows, used - classes) for key, spelt, used in models
    )


def _declared_by_columns(counted: Counted, found: Vocabulary, per_class: bool) -> set[Label]:
    """The labels that are a column's categories or a judge's, or have a score of their own."""
    layout, labels = counted.layout, found.labels
    declared = {level for key in found.keys if key.declared for level in key.levels}
    declared |= classes_of_judge(counted, labels)
    if per_class and layout.score_labels is None:
        places = (class_named(column, labels) for column in layout.score)
        declared |= {labels[place] for place in places if place is not None}
    elif per_class and not layout.score_labels and len(layout.score) == len(labels):
        declared |= set(labels)
    return declared


def _by_default(counted: Counted, found: Vocabulary, strays: Sequence[Strays]) -> str | None:
    """Stray answers count as wrong, unless the truth shows too little of what the classes are."""
    if not any(one.rows for one in strays):
        return None
    truth, *models = found.used
    if counted.settings.labels is None:
        is_shifted = any(plausibility.shift_between(truth, used) for used in models)
        return "wrong" if len(truth) > 1 and not is_shifted else None
    # A column with no class at all has other names for them, which an error then lists.
    has_classes = (used - one.rows_of.keys() for used, one in zip(models, strays, strict=True))
    return "wrong" if all(has_classes) else None


def _labels(counted: Counted, found: Vocabulary, per_class: bool) -> list[Label]:
    settings, named = counted.settings, counted.layout.score_labels
    labels = found.labels
    if settings.labels is not None:
        labels = with_declared(found.labels, settings.labels, settings.from_file)
        check_all_declared(found.labels, labels)
    elif named and (per_class or len(labels) == 1):
        # A class with a score is a class, even if no row belongs to it.
        scored = with_declared(labels, named, settings.from_file)
        labels = labels if set(scored) <= set(labels) else in_order({*labels, *scored})
    if len(labels) > 1:
        return labels
    if pair := known_pair(labels):
        return in_order(pair)
    if settings.positive is not None:
        return in_order({*labels, *with_declared(labels, [settings.positive], settings.from_file)})
    return labels


def _positive(counted: Counted, labels: Sequence[Label], truth: Ints) -> tuple[int | None, bool]:
    settings = counted.settings
    if settings.positive is not None:
        place = find_label(settings.positive, labels, loosely=settings.from_file)
        if place is None:
            raise refusal(
                "errors.unknown_positive", positive=plain(settings.positive), labels=labels
            )
        if len(labels) > 2:
            raise refusal("errors.positive_needs_two", classes=len(labels), labels=labels)
        if counted.layout.score_labels and _scored_class(counted, labels) not in (None, place):
            classes = {"scored": labels[1 - place], "positive": labels[place]}
            raise refusal("meaning.other_class", column=counted.layout.score[0], **classes)
        return (place if len(labels) == 2 else None), False
    if len(labels) != 2:
        return None, False
    pair = known_pair(labels)
    if (scored := _scored_class(counted, labels)) is not None:
        # prob_no says whose score it is, but not that "no" is the class that the user looks for.
        is_guess = pair is not None and labels[scored] != pair[1]
        return scored, is_guess and not counted.layout.score_labels
    if pair:
        return labels.index(pair[1]), False
    support = sum_by(truth, counted.cells.amounts.mass * (truth >= 0), 2)
    return int(support[1] <= support[0]), True


def _scored_class(counted: Counted, labels: Sequence[Label]) -> int | None:
    """The class that a lone score belongs to, if the user or its name says so."""
    layout = counted.layout
    if len(layout.score) != 1:
        return None
    if layout.score_labels:
        return classes_of_scores(counted, labels)[0]
    return class_scored_by(layout.score[0], labels)


def classes_of_scores(counted: Counted, labels: Sequence[Label]) -> list[int]:
    layout, loosely = counted.layout, counted.settings.from_file
    if layout.score_labels is None:
        places = score_classes(layout.score, labels)
    elif not layout.score_labels:  # an unnamed grid, whose columns follow the labels
        if len(layout.score) != len(labels):
            raise refusal("errors.score_width", width=len(layout.score), labels=labels)
        # predict_proba's columns follow sorted(); if our order differs, either could be meant.
        is_text = all(isinstance(label, str) for label in labels)
        plainly = sorted(labels) if is_text else in_order(labels)
        if counted.settings.labels is None and plainly != list(labels):
            raise refusal("errors.score_order", labels=labels, sorted=plainly)
        return list(range(len(labels)))
    else:
        named = with_declared(labels, layout.score_labels, loosely)
        places = positions(named, labels).tolist()
        if -1 in places:
            column = layout.score[places.index(-1)]
            raise refusal("errors.score_matches_no_class", column=column, labels=labels)
    if 1 < len(places) < len(labels):
        absent = [label for place, label in enumerate(labels) if place not in places]
        raise refusal("errors.class_has_no_score", labels=absent)
    return places
