"""A tally once its task, labels and positive class are decided."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from acierto._errors import refusal
from acierto._tally import plausibility
from acierto._tally.amounts import Amounts, sum_by
from acierto._tally.classes import Vocabulary, check_all_declared, vocabulary, with_declared
from acierto._tally.counted import Counted, Layout
from acierto._tally.groups import Groups, settle_groups
from acierto._tally.identity import in_order, plain, positions
from acierto._tally.naming import (
    class_named,
    find_label,
    is_plainly_about,
    known_pair,
    score_classes,
)
from acierto._tally.scores import ScoreTable
from acierto._types import Ints, Label


@dataclass(frozen=True)
class Settled:
    """The cells of a tally by class number. Several cells may share their classes."""

    counted: Counted
    labels: Sequence[Label]
    truth: Ints
    predicted: tuple[Ints, ...]  # for each model; len(labels) where a row got no prediction
    positive: int | None  # None unless there are two classes
    positive_assumed: bool
    score_classes: Sequence[int] | None  # the class of each score column, if there is one per class
    groups: Groups | None
    merged: tuple[tuple[str, ...], ...]
    shifted: Mapping[str, object] | None
    unanswered: int  # rows with no prediction, which count as errors

    @property
    def amounts(self) -> Amounts:
        return self.counted.cells.amounts

    @property
    def scores(self) -> ScoreTable | None:
        return self.counted.cells.scores


def settle(counted: Counted, *, scores_are_models: bool = False) -> Settled:
    """For single-label tallies. Several scores are one per class, unless they are rival models."""
    layout, settings, cells = counted.layout, counted.settings, counted.cells
    models = len(layout.predicted)
    found = vocabulary(cells.keys[: 1 + models], cells.amounts.rows, settings)
    if settings.labels is None:
        _check_columns(layout, found, counted.rows)
    per_class = len(layout.score) > 1 and not scores_are_models
    labels = _labels(counted, found, per_class)
    truth, *predicted = (positions(key.levels, labels)[key.codes] for key in found.keys)
    positive, assumed = _positive(counted, labels, truth)
    unanswered = np.any([model < 0 for model in predicted], axis=0)
    # Of two classes, the wrong answer is the other one.
    no_answer = 1 - truth if len(labels) == 2 else len(labels)
    slices = cells.keys[1 + models :]
    return Settled(
        counted,
        labels,
        truth,
        tuple(np.where(model < 0, no_answer, model) for model in predicted),
        positive,
        assumed,
        _score_classes(counted, labels) if per_class else None,
        settle_groups(layout.by, slices, settings.from_file) if slices else None,
        found.merged,
        plausibility.shift_between(found.used[0], found.used[1]) if models else None,
        int(cells.amounts.rows[unanswered].sum()) if models else 0,
    )


def _check_columns(layout: Layout, found: Vocabulary, rows: int) -> None:
    plausibility.check_truth(layout.truth, found.used[0], rows)
    for name, predicted in zip(layout.predicted, found.used[1:], strict=True):
        plausibility.check_pair((layout.truth, name), found.used[0], predicted, rows)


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
        return (place if len(labels) == 2 else None), False
    if len(labels) != 2:
        return None, False
    pair = known_pair(labels)
    scored = _scored_class(counted, labels, pair)
    if scored is not None or pair:
        return (labels.index(pair[1]) if scored is None and pair else scored), False
    support = sum_by(truth, counted.cells.amounts.mass, 2)
    return int(support[1] <= support[0]), True


def _scored_class(
    counted: Counted, labels: Sequence[Label], pair: tuple[Label, Label] | None
) -> int | None:
    """The class that a lone score belongs to, if the user or its name says so."""
    layout = counted.layout
    if len(layout.score) != 1:
        return None
    if layout.score_labels:
        return _score_classes(counted, labels)[0]
    place = class_named(layout.score[0], labels)
    if place is None or (pair and not is_plainly_about(layout.score[0], labels[place])):
        return None
    return place


def _score_classes(counted: Counted, labels: Sequence[Label]) -> list[int]:
    layout, loosely = counted.layout, counted.settings.from_file
    if layout.score_labels is None:
        places = score_classes(layout.score, labels)
    elif not layout.score_labels:  # an unnamed grid, whose columns follow the labels
        if len(layout.score) != len(labels):
            raise refusal("errors.score_width", width=len(layout.score), labels=labels)
        # predict_proba sorts plainly; where our order differs, either could be meant.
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
