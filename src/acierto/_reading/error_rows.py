"""The rows that the model got wrong, written out or returned."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from acierto._analysis.explore.judged_rows import needed_columns
from acierto._analysis.model.base import Model
from acierto._analysis.model.single_label import SingleLabel
from acierto._analysis.tidy import Columns, of_one_type
from acierto._errors import refusal
from acierto._output import PathLike
from acierto._reading.entity_errors import entity_errors
from acierto._reading.inputs import Source
from acierto._reading.row_verdicts import RowJudge
from acierto._sources.export.csv_rows import write_rows
from acierto._sources.export.xlsx_rows import Formatted
from acierto._sources.table import Listing, Table
from acierto._tally import schema
from acierto._tally.streams import Wanted
from acierto._types import Floats, Ints, Mask


def write_errors(source: Source, model: Model, target: PathLike) -> None:
    (table, columns), inputs = _with_rows(source), model.counted.provenance.paths
    if model.counted.layout.entities:
        write_rows(target, *entity_errors(table, columns, model.counted), inputs)
    else:
        listing, places = _surest_first(table, columns, model)
        table.write_listed(target, places, {}, inputs, listing)


def error_columns(source: Source, model: Model) -> Columns:
    table, columns = _with_rows(source)
    header: Sequence[str]
    rows: Iterable[Sequence[object]]
    if model.counted.layout.entities:
        header, rows = entity_errors(table, columns, model.counted)
    else:
        listing, places = _surest_first(table, columns, model)
        header, rows = listing.columns, table.with_cell_types(list(listing.rows_at(places)))
    typed = [[cell.value if isinstance(cell, Formatted) else cell for cell in row] for row in rows]
    return {name: of_one_type(row[at] for row in typed) for at, name in enumerate(header)}


def _with_rows(source: Source) -> tuple[Table, schema.Columns]:
    if source.table is None or source.columns is None:
        raise refusal("errors.errors_need_rows")
    return source.table, source.columns


def _surest_first(table: Table, columns: schema.Columns, model: Model) -> tuple[Listing, Ints]:
    """The table's rows, and the places of the wrong ones."""
    if not isinstance(model, SingleLabel):
        raise refusal("errors.errors_multilabel")
    if model.counts is None:
        raise refusal("errors.metric_needs_threshold", name="errors")
    wanted = needed_columns(replace(columns, cluster=None))
    listing, judge = table.listing(wanted), RowJudge(model)
    found = [_mistakes(model, judge, wanted, batch) for batch in listing.stream.batches()]
    is_wrong, sureness = map(np.concatenate, zip(*found, strict=True))
    return listing, np.flatnonzero(is_wrong)[np.argsort(-sureness, kind="stable")]


def _mistakes(
    model: SingleLabel, judge: RowJudge, wanted: Sequence[Wanted], batch: Mapping[Wanted, Any]
) -> tuple[Mask, Floats]:
    """Which rows of a batch are wrong, and how sure the model was of each of those."""
    labels = [batch[one] for one in wanted if one.is_coded]
    numbers = np.array([batch[one] for one in wanted if not one.is_coded])
    numbers = numbers.reshape(-1, len(labels[0].codes)).T
    scores, weights = np.hsplit(numbers, [len(model.counted.layout.score)])
    is_judged, truth, predicted = judge(labels, scores)
    # A row of weight or count 0 is in no figure.
    is_wrong = is_judged & (weights != 0).all(axis=1) & (predicted != truth)
    with np.errstate(invalid="ignore"):  # an infinite score less an infinite threshold
        sureness = model.rule.sureness(scores, judge.given(labels))[is_wrong]
    return is_wrong, np.where(np.isnan(sureness), 0.0, sureness)
