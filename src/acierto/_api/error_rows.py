"""Writing out the rows that the model got wrong."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from acierto._analysis.model.single_label import SingleLabel
from acierto._analysis.model.subject import Subject
from acierto._api.inputs import Source
from acierto._errors import refusal
from acierto._output import PathLike
from acierto._sources.export.csv_rows import write_rows
from acierto._sources.export.ranked_rows import Ranked, highest_first, listed
from acierto._tally.counted import DEFAULT_THRESHOLD
from acierto._tally.schema import LABEL_ROLES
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
    cut = None if subject.threshold is None else subject.cut(subject.threshold)

    def mistakes() -> Iterator[Ranked]:
        for cells, labels, scores in rows:
            truth, *given = (known.get(label) for known, label in zip(classes, labels, strict=True))
            if truth is None or (None in given and not subject.settled.unanswered):
                continue  # dropped on request
            predicted, confidence = _verdict(subject, given[0] if given else None, scores, cut)
            if predicted != truth:
                yield Ranked(confidence, cells)

    ordered = (row.cells for row in highest_first(mistakes()))
    write_rows(target, names, ordered, subject.counted.provenance.paths)


def _classes_by_level(subject: SingleLabel) -> list[dict[Label, int]]:
    """For the truth and the prediction, the class of each label as it is stored."""
    settled = subject.settled
    keys = subject.counted.cells.keys_of(*LABEL_ROLES)
    sides = zip(keys, (settled.truth, *settled.predicted), strict=True)
    return [
        {
            key.levels[code]: place
            for code, place in zip(key.codes.tolist(), classes.tolist(), strict=True)
            if key.levels[code] is not None
        }
        for key, classes in sides
    ]


def _verdict(
    subject: SingleLabel, given: int | None, scores: Sequence[float], cut: float | None
) -> tuple[int | None, float]:
    """The class that a row was assigned, and how sure the model was of it."""
    of_columns, positive_index = subject.settled.score_classes, subject.positive_index
    if not scores or subject.only_calibration:
        return given, scores[0] if scores else 0.0
    if positive_index is not None and (subject.threshold is not None or subject.settled.predicted):
        score = subject.positive_score(scores[subject.positive_column], given)
        threshold = DEFAULT_THRESHOLD if subject.threshold is None else subject.threshold
        if cut is not None:
            given = positive_index if score >= cut else 1 - positive_index
        margin = score - threshold if given == positive_index else threshold - score
        return given, 0.0 if math.isnan(margin) else margin
    by_class = np.array(scores)[np.argsort(of_columns or [0])]
    if not subject.settled.predicted:
        given = int(by_class.argmax())
    return given, -math.inf if given is None else float(by_class[given])
