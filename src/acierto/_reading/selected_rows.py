"""Applying a policy to new rows, and writing out those to act on."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from acierto._analysis import findings
from acierto._analysis.apply.application import Application, Applied, summarise
from acierto._analysis.apply.selection import Budget, NewRows, Selection, select
from acierto._analysis.apply.shift import check_same_range
from acierto._analysis.model.base import Sample
from acierto._analysis.records import Finding, Sampling
from acierto._analysis.uncertainty.design import Design
from acierto._errors import refusal
from acierto._output import PathLike
from acierto._policy.record import PolicyRecord
from acierto._policy.rules import PricedRows, Threshold
from acierto._reading.new_rows import budget_in, columns_for, read_new_rows
from acierto._reading.row_ids import RowIds, repeated_ids
from acierto._sources.columns.column_names import find_column
from acierto._sources.export.csv_rows import check_fits
from acierto._sources.location import Location
from acierto._sources.opening import open_table
from acierto._sources.reading import ReadingOptions, layout_of, provenance_of
from acierto._sources.table import Table
from acierto._tally.amounts import Amounts
from acierto._tally.counted import Counted
from acierto._tally.table import CountTable


@dataclass(frozen=True)
class ListRequest:
    """What the user asked of the list."""

    target: PathLike
    keep: Sequence[PathLike] = ()  # other files that were read, which the list must not replace
    budget: float | str | None = None  # a number of rows, or the column that holds it
    by: str | int | None = None
    id: Any = None  # a column, None to look for one, or False for none
    all_rows: bool = False


def write_selected(
    policy: PolicyRecord,
    where: Location,
    options: ReadingOptions,
    request: ListRequest,
    sampling: Sampling,
) -> Application:
    if request.budget is not None and not isinstance(policy.rule, Threshold | PricedRows):
        raise refusal("apply.errors.no_budget")
    with open_table(where, options) as table:
        check_fits(request.target, rows=0, columns=len(table.columns))
        by = None if request.by is None else find_column(request.by, table.columns, table.name)
        columns = columns_for(policy, table, by)
        new = read_new_rows(policy, table, columns, options)
        ids = repeated_ids(policy, table, columns, request.id)
        budget = _budget(policy, table, new, request.budget)
        applied = Applied(policy, select(policy, replace(new, ids=ids and ids.codes), budget))
        check_same_range(policy, applied.scores, table.name)
        places, ranks = applied.selection.listed(all_rows=request.all_rows)
        added = applied.added_columns(places, ranks, all_rows=request.all_rows)
        names = (_unused(name, table.columns) for name in added)
        added = dict(zip(names, added.values(), strict=True))
        table.write_listed(request.target, places, added, [*request.keep, *table.paths])
        provenance = provenance_of(table, int(new.sizes[~new.is_whole].sum()))
        layout = layout_of(table, replace(columns, cluster=None), options)
    cells = CountTable((), Amounts(new.sizes[new.is_whole].sum()[None]))
    design = Design(sampling.confidence, sampling.seed)
    counted = Counted(layout, cells, provenance=provenance)
    sample = Sample(counted, policy.labels, policy.positive_index, None, design, None)
    found = [*findings.about_files(provenance), *_about_rows(applied.selection, ids, counted)]
    return summarise(applied, sample, budget, found, str(request.target), all_rows=request.all_rows)


def _budget(
    policy: PolicyRecord, table: Table, new: NewRows, asked: float | str | None
) -> Budget | None:
    """One that is asked for now is for each group. The policy's own is for all the rows."""
    if isinstance(asked, str):
        return budget_in(table, find_column(asked, table.columns, table.name), new)
    if asked is not None:
        return Budget(np.full(len(new.group_names), asked), new.groups is not None)
    return None if policy.budget is None else Budget(np.array([float(policy.budget)]))


def _unused(name: str, columns: Sequence[str]) -> str:
    taken = {column.casefold() for column in columns}
    while name in taken:
        name = f"acierto_{name}"
    return name


def _about_rows(selection: Selection, ids: RowIds | None, counted: Counted) -> Iterator[Finding]:
    if dropped := counted.provenance.dropped:
        yield findings.finding("rows_dropped", kind="unranked", rows=dropped)
    if ids and (repeats := int(selection.is_repeat.sum())):
        values = len(np.unique(ids.codes[selection.is_repeat]))
        sizes = {"ids": values, "rows": repeats}
        yield findings.finding("rows_repeat", kind="listed_once", column=ids.column, **sizes)
