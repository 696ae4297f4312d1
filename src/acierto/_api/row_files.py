"""The two options that write rows out: the errors, and the rows to act on."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from acierto._analysis.confidence import opposite
from acierto._analysis.decision import Recommendation, Selection
from acierto._analysis.single_label import SingleLabel
from acierto._analysis.subject import Subject
from acierto._api.inputs import Source, progress
from acierto._errors import refusal
from acierto._output import PathLike
from acierto._sources.export import write_rows
from acierto._sources.opening import Location, open_table
from acierto._sources.reading import bad_number
from acierto._sources.row_lists import Row, highest_first, listed
from acierto._sources.table import Columns, Table
from acierto._tally.counted import DEFAULT_THRESHOLD
from acierto._tally.counting import BadNumberError
from acierto._tally.naming import find_label
from acierto._tally.spelling import fold
from acierto._types import Label


def write_errors(source: Source, subject: Subject, target: PathLike) -> None:
    if source.table is None or source.columns is None:
        raise refusal("errors.errors_need_rows")
    if not isinstance(subject, SingleLabel):
        raise refusal("errors.errors_multilabel")
    if subject.counts is None:
        raise refusal("errors.metric_needs_threshold", name="errors")
    columns = source.columns
    names, rows = listed(source.table, (columns.truth, *columns.predicted), columns.score)
    classes = _classes_by_level(subject)

    def mistakes() -> Iterator[tuple[float, Row]]:
        for cells, labels, scores in rows:
            truth, *given = (known.get(label) for known, label in zip(classes, labels, strict=True))
            if truth is None or (None in given and not subject.settled.unanswered):
                continue  # dropped on request
            predicted, confidence = _verdict(subject, given[0] if given else None, scores)
            if predicted != truth:
                yield confidence, cells

    write_rows(target, names, highest_first(mistakes()), subject.counted.provenance.paths)


def write_selected(plan: Recommendation, data: Any, target: PathLike) -> Recommendation:
    subject, threshold = plan.subject, plan.chosen.threshold
    assert isinstance(subject, SingleLabel)
    counted, above = subject.counted, []
    with open_table(Location(data), progress.get()) as table:
        score = _same_column(table, counted.layout.score[_positive_column(subject)])
        keys = (
            [_same_column(table, counted.layout.predicted[0])] if subject.confidence_scale else []
        )
        names, rows = listed(table, keys, [score])
        total = 0
        for total, (cells, labels, (value,)) in enumerate(rows, 1):  # noqa: B007
            _check_new_score(subject, table, score, value)
            value = _positive_score(subject, _class_of(subject, labels[0]) if keys else None, value)
            if threshold is not None and value >= threshold:
                above.append((value, cells))
        paths = (*counted.provenance.paths, *getattr(table, "paths", ()))
    written = write_rows(target, names, highest_first(above, plan.goal.budget), paths)
    counted = replace(counted, provenance=replace(counted.provenance, paths=(*paths, str(target))))
    selection = Selection(str(target), written, len(above), total)
    return replace(plan, subject=replace(subject, counted=counted), selection=selection)


def _classes_by_level(subject: SingleLabel) -> list[dict[Label, int]]:
    """For the truth and the prediction, the class of each label as it is stored."""
    settled = subject.settled
    sides = zip(subject.counted.cells.keys, (settled.truth, *settled.predicted), strict=False)
    return [
        {
            key.levels[code]: place
            for code, place in zip(key.codes.tolist(), classes.tolist(), strict=True)
            if key.levels[code] is not None
        }
        for key, classes in sides
    ]


def _verdict(
    subject: SingleLabel, given: int | None, scores: Sequence[float]
) -> tuple[int | None, float]:
    """The class that a row was assigned, and how sure the model was of it."""
    of_columns, positive = subject.settled.score_classes, subject.positive
    if not scores or subject.only_calibration:
        return given, scores[0] if scores else 0.0
    if positive is not None and (subject.threshold is not None or subject.settled.predicted):
        score = _positive_score(subject, given, scores[_positive_column(subject)])
        threshold = DEFAULT_THRESHOLD if subject.threshold is None else subject.threshold
        if subject.threshold is not None:
            given = positive if score >= threshold else 1 - positive
        margin = score - threshold if given == positive else threshold - score
        return given, 0.0 if math.isnan(margin) else margin
    by_class = np.array(scores)[np.argsort(of_columns or [0])]
    if not subject.settled.predicted:
        given = int(by_class.argmax())
    return given, -math.inf if given is None else float(by_class[given])


def _positive_column(subject: SingleLabel) -> int:
    classes = subject.settled.score_classes
    return 0 if classes is None else list(classes).index(subject.positive or 0)


def _positive_score(subject: SingleLabel, predicted: int | None, score: float) -> float:
    if subject.confidence_scale and predicted != subject.positive:
        return float(opposite(np.asarray(score), subject.confidence_scale))
    return score


def _class_of(subject: SingleLabel, label: Label) -> int:
    place = find_label(label, subject.labels, loosely=True)
    if place is None:
        raise refusal("errors.label_not_declared", absent=[label], labels=subject.labels)
    return place


def _same_column(table: Table, name: str) -> str:
    found = [name] if name in table.columns else [c for c in table.columns if fold(c) == fold(name)]
    if len(found) != 1:
        raise refusal(
            "errors.apply_lacks_column", source=table.name, column=name, columns=table.columns
        )
    return found[0]


def _check_new_score(subject: Subject, table: Table, column: str, value: float | None) -> None:
    if value is None or math.isnan(value):
        raise bad_number(table, Columns("", score=(column,)), BadNumberError("score"))
    if subject.scores and subject.scores.are_probabilities and not 0 <= value <= 1:
        raise refusal("errors.apply_other_scale", source=table.name, column=column, value=value)
