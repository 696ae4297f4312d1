"""Writing out the rows that the model got wrong."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

import numpy as np

from acierto._analysis.model.single_label import SingleLabel
from acierto._analysis.model.subject import Subject
from acierto._api.inputs import Source
from acierto._api.row_verdicts import RowJudge
from acierto._errors import refusal
from acierto._output import PathLike
from acierto._sources.export.csv_rows import write_rows
from acierto._sources.export.ranked_rows import Ranked, highest_first
from acierto._sources.export.row_batches import Indexed, row_batches
from acierto._sources.table import Table
from acierto._tally.axes import coded
from acierto._tally.rows import Coded
from acierto._tally.schema import LABEL_ROLES, Role
from acierto._tally.streams import Wanted
from acierto._types import Floats, Ints

_Mistakes = Callable[[Sequence[Coded], Floats], tuple[Ints, Floats]]
_Found = tuple[Sequence[str], Iterable[Sequence[object]]]  # the names of the cells, and the rows


def write_errors(source: Source, subject: Subject, target: PathLike) -> None:
    if source.table is None or source.columns is None:
        raise refusal("errors.errors_need_rows")
    if not isinstance(subject, SingleLabel):
        raise refusal("errors.errors_multilabel")
    if subject.counts is None:
        raise refusal("errors.metric_needs_threshold", name="errors")
    wanted = [
        Wanted(name, role)
        for role in (*LABEL_ROLES, Role.SCORE, Role.WEIGHT, Role.COUNT)
        for name in source.columns.of(role)
    ]
    find = _from_stream if isinstance(source.table, Indexed) else _from_listing
    names, rows = find(source.table, wanted, partial(_mistakes, subject, RowJudge(subject)))
    write_rows(target, names, rows, subject.counted.provenance.paths, source.table.typed)


def _from_stream(table: Any, wanted: Sequence[Wanted], mistakes: _Mistakes) -> _Found:
    stream, rows_at = table.indexed(wanted)
    places, ranks, start = [], [], 0
    for batch in stream.batches():
        labels = [batch[one] for one in wanted if one.is_coded]
        size = len(labels[0].codes)
        numbers = np.array([batch[one] for one in wanted if not one.is_coded]).reshape(-1, size)
        wrong, sureness = mistakes(labels, numbers.T)
        places.append(start + wrong)
        ranks.append(sureness)
        start += size
    order = np.argsort(-np.concatenate(ranks), kind="stable")
    return table.columns, rows_at(np.concatenate(places)[order])


def _from_listing(table: Table, wanted: Sequence[Wanted], mistakes: _Mistakes) -> _Found:
    keys = [one.column for one in wanted if one.is_coded]
    numbers = [(Role(one.read_as), one.column) for one in wanted if not one.is_coded]
    names, batches = row_batches(table, keys, numbers)
    found: list[Ranked] = []
    for batch in batches:
        wrong, sureness = mistakes(list(map(coded, batch.labels)), batch.numbers)
        found += map(Ranked, sureness.tolist(), (batch.cells[at] for at in wrong))
    return names, (row.cells for row in highest_first(found))


def _mistakes(
    subject: SingleLabel, judge: RowJudge, labels: Sequence[Coded], numbers: Floats
) -> tuple[Ints, Floats]:
    """The places of a batch's wrong rows, and how sure the model was of each."""
    scores, weights = np.hsplit(numbers, [len(subject.counted.layout.score)])
    is_judged, truth, predicted = judge(labels, scores)
    # A row of weight or count 0 is in no figure.
    wrong = np.flatnonzero(is_judged & (weights != 0).all(axis=1) & (predicted != truth))
    with np.errstate(invalid="ignore"):  # an infinite score less an infinite threshold
        sureness = subject.rule.sureness(scores, judge.given(labels))[wrong]
    return wrong, np.where(np.isnan(sureness), 0.0, sureness)
