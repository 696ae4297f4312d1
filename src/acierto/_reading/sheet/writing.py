"""Choosing the rows to label in two passes over a table, and writing them out."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from acierto._analysis import findings
from acierto._analysis.plan.forecast import forecast
from acierto._analysis.plan.guesses import gives_probabilities, guess
from acierto._analysis.plan.influence import spreads
from acierto._analysis.plan.sheet import Sheet, aim_of, described
from acierto._analysis.plan.strata import Stratification, allot, draw
from acierto._analysis.records import Sampling
from acierto._errors import refusal
from acierto._measures.metric import Metric
from acierto._output import PathLike
from acierto._reading.inputs import Input
from acierto._reading.sheet.output_columns import output_columns
from acierto._reading.sheet.record import SheetRecord
from acierto._reading.sheet.thinned_table import ThinnedTable
from acierto._reading.sheet.unlabelled_models import UnlabelledModels
from acierto._reading.table_columns import scores_by_class
from acierto._sources.columns.column_names import find_column, fold
from acierto._sources.export.csv_rows import is_workbook, write_rows
from acierto._sources.memory import arrays
from acierto._sources.memory.memory_table import MemoryTable, check_aligned
from acierto._sources.opening import open_table
from acierto._sources.reading import ReadingOptions, no_rows
from acierto._sources.table import Listing, Table
from acierto._sources.vectors import vector_of
from acierto._tally.labelling import SHEET_PLAN, SHEET_STRATUM, SHEET_TRUTH, SHEET_WEIGHT
from acierto._tally.schema import Columns, Role, Roles
from acierto._tally.streams import Stream, Wanted
from acierto._types import Ints, Label

_DESIGN = (SHEET_STRATUM, SHEET_WEIGHT, SHEET_PLAN)


def write_sheet(
    given: Input,
    judge: Any,
    metric: Metric | None,
    budget: int,
    target: PathLike,
    sampling: Sampling,
) -> Sheet:
    opening, roles, judge = _table_of(given, judge)
    with opening as table:
        if taken := [name for name in _DESIGN if name in table.columns]:
            raise refusal("plan.errors.already_a_sheet", source=table.name, column=taken[0])
        judge = None if judge is None else find_column(judge, table.columns, table.name)
        columns, options = output_columns(table, roles, given.options, judge)
        read = [*columns.predicted, *columns.score, *filter(None, [judge])]
        if repeated := [name for name in read if read.count(name) > 1 or fold(name) == SHEET_TRUTH]:
            raise refusal("plan.errors.two_roles", column=repeated[0])
        wanted = [Wanted(n, Role.SCORE if n in columns.score else Role.PREDICTED) for n in read]
        listing = table.listing(wanted)
        if not listing.stream.size:
            raise no_rows(table)
        thinned = ThinnedTable(table, listing.stream, wanted)
        found = UnlabelledModels.of(thinned, columns, judge, options, sampling)
        model, aim, generator = found.models[0], aim_of(found.models, metric), sampling.generator()
        outputs, kept = found.outputs(thinned.batch)
        guesses = guess(found.models, outputs, thinned.counts[kept].astype(np.float64), generator)
        influences = aim.influences(guesses)
        stratify = Stratification.of(guesses, influences, budget)
        of_entry, of_row = stratify(outputs), _strata_of_rows(listing.stream, found, stratify)
        sizes = np.array([np.count_nonzero(of_row == at) for at in range(of_entry.max() + 1)])
        labels = allot(sizes, spreads(guesses, influences, of_entry), budget)
        places = draw(of_row, labels, generator)
        record = _record(columns, roles.score, given.options, len(places), len(found.models))
        weights, text = (sizes / labels).tolist(), record.as_text()
        design = [(at + 1, weights[at], text) for at in of_row[places].tolist()]
        _write(target, table, listing, places, design, model.labels)
    counted = replace(model.counted, layout=replace(model.counted.layout, **vars(columns)))
    told = findings.about_files(counted.provenance)
    if dropped := len(of_row) - int(sizes.sum()):
        counted = replace(counted, provenance=replace(counted.provenance, dropped=dropped))
        told.append(findings.finding("rows_dropped", kind="unplanned", rows=dropped))
    return Sheet(
        sample=replace(model, counted=counted),
        path=str(target),
        metric=aim.metric,
        strata=described(guesses, of_entry, sizes, labels),
        rehearse=partial(forecast, guesses, aim, of_entry, labels, sampling),
        models=(columns.predicted or columns.score)[: len(found.models)],
        judge=judge,
        has_probabilities=all(map(gives_probabilities, found.models)),
        is_metric_stated=metric is not None,
        findings=findings.most_serious_first(told),
    )


def _table_of(
    given: Input, judge: Any
) -> tuple[AbstractContextManager[Table], Roles[Any, Any, Any], Any]:
    """Separate arrays become a table, in which they are named after their roles or their keys."""
    roles, data = given.roles, {}
    if given.counted is not None:
        raise refusal("plan.errors.needs_rows")
    if given.location.is_given:
        return open_table(given.location, given.options), roles, judge

    def enter(name: str, values: Any) -> Any:
        if isinstance(values, str):
            raise refusal("errors.name_without_data", role=name, name=values)
        if arrays.is_frame(values):
            names = enumerate(arrays.column_names(values))
            values = {column: arrays.frame_column(values, at) for at, column in names}
        if isinstance(values, Mapping):
            return [enter(str(key), own) for key, own in values.items()]
        if values is not None:
            data[name] = arrays.container(values, name)
        return None if values is None else name

    roles = replace(
        roles, predicted=enter("predicted", roles.predicted), score=enter("score", roles.score)
    )
    judge = enter("judge", judge)
    if not data:
        raise refusal("errors.no_input")
    check_aligned(data)
    return nullcontext(MemoryTable(data)), roles, judge


def _record(
    columns: Columns, named_scores: Any, options: ReadingOptions, selected: int, models: int
) -> SheetRecord:
    settings = options.settings
    return SheetRecord(
        selected,
        models,
        columns.predicted,
        tuple(dict.fromkeys(map(vector_of, columns.score))),
        scores_by_class(named_scores, columns.score)[0] or (),
        settings.threshold,
        settings.score_is_confidence,
        settings.labels,
        settings.positive,
        settings.rename,
        options.missing_value,
        settings.exact_labels,
    )


def _strata_of_rows(stream: Stream, models: UnlabelledModels, stratify: Stratification) -> Ints:
    """Two bytes for each row are all that grows with the table. A dropped row has -1."""
    strata, start = np.full(stream.size, -1, np.int16), 0
    for batch in stream.batches():
        outputs, kept = models.outputs(batch)
        strata[start : start + len(kept)][kept] = stratify(outputs)
        start += len(kept)
    return strata  # type: ignore[return-value]


def _write(
    target: PathLike,
    table: Table,
    listing: Listing,
    places: Ints,
    design: Sequence[Sequence[object]],
    labels: Sequence[Label],
) -> None:
    """The empty truth takes the place of any column of that name."""
    kept = [at for at, name in enumerate(listing.columns) if fold(name) != SHEET_TRUTH]
    names = [*(listing.columns[at] for at in kept), SHEET_TRUTH, *_DESIGN]
    stored = list(listing.rows_at(places))
    if is_workbook(target):
        stored = table.with_cell_types(stored)
    rows = (
        [*(row[at] for at in kept), None, *own] for row, own in zip(stored, design, strict=True)
    )
    write_rows(target, names, rows, table.paths, choices={SHEET_TRUTH: labels})
