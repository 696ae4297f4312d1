"""Writing out the rows that the model got wrong."""

from collections.abc import Iterator, Sequence

import numpy as np

from acierto._analysis.model.single_label import SingleLabel
from acierto._analysis.model.subject import Subject
from acierto._api.inputs import Source
from acierto._errors import refusal
from acierto._output import PathLike
from acierto._sources.export.csv_rows import write_rows
from acierto._sources.export.ranked_rows import Ranked, highest_first
from acierto._sources.export.row_batches import RowBatch, row_batches
from acierto._sources.lists_of_one import only_item
from acierto._tally.schema import LABEL_ROLES, Role
from acierto._types import Label

_MISSING = -1


def write_errors(source: Source, subject: Subject, target: PathLike) -> None:
    if source.table is None or source.columns is None:
        raise refusal("errors.errors_need_rows")
    if not isinstance(subject, SingleLabel):
        raise refusal("errors.errors_multilabel")
    if subject.counts is None:
        raise refusal("errors.metric_needs_threshold", name="errors")
    keys = source.columns.names_of(*LABEL_ROLES)
    numbers = source.columns.names_of(Role.SCORE, Role.WEIGHT)
    names, batches = row_batches(source.table, keys, numbers)
    classes = _classes_by_level(subject)
    mistakes = (row for batch in batches for row in _mistakes(subject, classes, batch))
    ordered = (row.cells for row in highest_first(mistakes))
    write_rows(target, names, ordered, subject.counted.provenance.paths)


def _mistakes(
    subject: SingleLabel, classes: Sequence[dict[Label, int]], batch: RowBatch
) -> Iterator[Ranked]:
    """The batch's wrong rows, ranked by how sure the model was."""
    sides = [
        [label if label in known else only_item(label) for label in labels]
        for known, labels in zip(classes, batch.labels, strict=True)
    ]
    truth, *answers = (
        np.array([known.get(label, _MISSING) for label in labels])
        for known, labels in zip(classes, sides, strict=True)
    )
    given = answers[0] if answers else None
    scores, weights = np.hsplit(batch.numbers, [len(subject.counted.layout.score)])
    # A row without a truth was dropped on request, and one of weight 0 is in no figure.
    is_judged = (truth != _MISSING) & (weights != 0).all(axis=1)
    if given is not None:
        _, answered = sides
        is_judged &= (given != _MISSING) | [subject.settled.counts_as_wrong(x) for x in answered]
    wrong = np.flatnonzero(is_judged & (subject.rule.predict(scores, given) != truth))
    with np.errstate(invalid="ignore"):  # an infinite score less an infinite threshold
        sureness = subject.rule.sureness(scores, given)[wrong]
    ranks = np.where(np.isnan(sureness), 0.0, sureness).tolist()
    return map(Ranked, ranks, (batch.cells[at] for at in wrong))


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
