"""The rows that the model got wrong, written out or returned."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from acierto._analysis.explore.judged_rows import needed_columns
from acierto._analysis.model.single_label import SingleLabel
from acierto._analysis.model.subject import Subject
from acierto._analysis.tidy import Columns, of_one_type
from acierto._errors import refusal
from acierto._output import PathLike
from acierto._reading.entity_errors import entity_errors
from acierto._reading.inputs import Source
from acierto._reading.row_verdicts import RowJudge
from acierto._sources.export.csv_rows import write_rows
from acierto._sources.export.xlsx_rows import Formatted
from acierto._tally.streams import Wanted
from acierto._types import Floats, Mask


class _Listed(NamedTuple):
    header: Sequence[str]
    rows: Iterable[Sequence[object]]
    with_cell_types: Callable[[list[Sequence[object]]], list[Sequence[object]]] = list


def write_errors(source: Source, subject: Subject, target: PathLike) -> None:
    header, rows, with_cell_types = _listed(source, subject)
    write_rows(target, header, rows, subject.counted.provenance.paths, with_cell_types)


def error_columns(source: Source, subject: Subject) -> Columns:
    header, rows, with_cell_types = _listed(source, subject)
    typed = [
        [cell.value if isinstance(cell, Formatted) else cell for cell in row]
        for row in with_cell_types(list(rows))
    ]
    return {name: of_one_type(row[at] for row in typed) for at, name in enumerate(header)}


def _listed(source: Source, subject: Subject) -> _Listed:
    if source.table is None or source.columns is None:
        raise refusal("errors.errors_need_rows")
    if subject.counted.layout.entities:
        return _Listed(*entity_errors(source.table, source.columns, subject.counted))
    if not isinstance(subject, SingleLabel):
        raise refusal("errors.errors_multilabel")
    if subject.counts is None:
        raise refusal("errors.metric_needs_threshold", name="errors")
    wanted = needed_columns(replace(source.columns, cluster=None))
    listing, judge = source.table.listing(wanted), RowJudge(subject)
    found = [_mistakes(subject, judge, wanted, batch) for batch in listing.stream.batches()]
    is_wrong, sureness = map(np.concatenate, zip(*found, strict=True))
    surest_first = np.flatnonzero(is_wrong)[np.argsort(-sureness, kind="stable")]
    return _Listed(listing.columns, listing.rows_at(surest_first), source.table.with_cell_types)


def _mistakes(
    subject: SingleLabel, judge: RowJudge, wanted: Sequence[Wanted], batch: Mapping[Wanted, Any]
) -> tuple[Mask, Floats]:
    """Which rows of a batch are wrong, and how sure the model was of each of those."""
    labels = [batch[one] for one in wanted if one.is_coded]
    numbers = np.array([batch[one] for one in wanted if not one.is_coded])
    numbers = numbers.reshape(-1, len(labels[0].codes)).T
    scores, weights = np.hsplit(numbers, [len(subject.counted.layout.score)])
    is_judged, truth, predicted = judge(labels, scores)
    # A row of weight or count 0 is in no figure.
    is_wrong = is_judged & (weights != 0).all(axis=1) & (predicted != truth)
    with np.errstate(invalid="ignore"):  # an infinite score less an infinite threshold
        sureness = subject.rule.sureness(scores, judge.given(labels))[is_wrong]
    return is_wrong, np.where(np.isnan(sureness), 0.0, sureness)
