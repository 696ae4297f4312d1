"""Reading the two sides of `monitor`, of which the new one may have no outcomes yet."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from acierto._analysis.model.subject import Subject
from acierto._api.inputs import Input, Purpose, count_input, input_of, read_table
from acierto._api.unlabelled_rows import has_outcomes_by_label, if_unlabelled, values_in
from acierto._errors import InputError, refusal
from acierto._sources.location import Location, open_table
from acierto._sources.reading import ReadingOptions
from acierto._sources.table import Table
from acierto._tally.counted import Counted
from acierto._tally.operations import sum_out
from acierto._tally.schema import COLUMN_ROLES, Columns, Role, Roles
from acierto._tally.storage import is_tally
from acierto._types import Label


def two_inputs(now: Input, reference: Any) -> tuple[Input, Input]:
    """The reference, read with the same column names, and the new rows."""
    if reference is None:
        raise refusal("monitor.errors.no_reference")
    if isinstance(reference, list) and len(reference) == 1:
        (reference,) = reference
    where, location = now.location, Location(reference)
    is_text = isinstance(reference, str) and not os.path.exists(reference)
    if is_text and (where.database or where.table or where.query):
        is_query = reference.strip().lower().startswith(("select ", "select\n", "with ", "("))
        source = Location(None if where.database else where.data, database=where.database)
        location = replace(source, **{"query" if is_query else "table": reference})
        if not (where.table or where.query):  # the database holds the reference alone
            now = replace(now, location=replace(where, database=None))
    elif where.spark and location.paths and not _is_saved(location):
        location = replace(location, spark=where.spark)
    names: dict[str, Any] = {
        r: getattr(now.roles, r) if where.is_given else None for r in COLUMN_ROLES
    }
    then = input_of(Roles(**names | {Role.BY: None}), location, now.options)
    if all(_is_counted(side) for side in (then, now)):
        return then, now
    return _without_reading_options(then), _without_reading_options(now)


def read_reference(given: Input) -> Counted:
    return without_slices(_cut_if_scored(given, count_input))


class NewSide(NamedTuple):
    counted: Counted
    has_outcomes: bool
    periods_given: Sequence[Label]  # if rows were dropped, the periods before that


def read_new_rows(given: Input, then: Subject) -> NewSide:
    where = given.location
    if where.is_given and not _is_counted(given) and not where.truth_file:
        with open_table(where, given.options) as table:
            counted, has_outcomes = _read_new_table(table, given, then)
            return NewSide(counted, has_outcomes, _periods_given(table, counted))
    if given.roles.truth is None and not where.is_given and given.counted is None:
        raise refusal("monitor.errors.no_rows")
    counted = _cut_if_scored(given, count_input)
    return NewSide(counted, True, _periods_before_join(where, counted))


def _read_new_table(table: Table, given: Input, then: Subject) -> tuple[Counted, bool]:
    """The tally, and whether it has outcomes."""
    if has_outcomes_by_label(table, given, then):
        # Rows that happen to have one label each are still the reference's kind of rows.
        is_multilabel = given.options.multilabel or then.task == "multilabel"
        given = replace(given, options=replace(given.options, multilabel=is_multilabel))
    else:
        given = replace(given, roles=_named_as(then.counted.layout, given.roles, table))
        if (counted := if_unlabelled(table, given, then)) is not None:
            return counted, False
    return _cut_if_scored(given, partial(_count_table, table)), True


def _periods_before_join(where: Location, counted: Counted) -> list[Label]:
    """A truth file leaves out the rows that it lacks, so their own file is read by itself."""
    if not (where.truth_file and counted.layout.by and counted.provenance.dropped):
        return []
    if "-" in (where.paths or ()) or not all(map(os.path.isfile, counted.provenance.paths)):
        return []  # a pipe cannot be read again
    with suppress(InputError), open_table(Location(where.data, where.sheet)) as table:
        return _periods_given(table, counted)
    return []


def _periods_given(table: Table, counted: Counted) -> list[Label]:
    """A period may have lost all its rows, as the latest does while its outcomes are awaited."""
    columns = [name for name in counted.layout.by if name in table.columns]
    return list(values_in(table, columns[0])) if columns and counted.provenance.dropped else []


def _count_table(table: Table, given: Input, purpose: Purpose) -> Counted:
    return read_table(table, given.roles, given.options, purpose).counted


def _cut_if_scored(given: Input, reader: Callable[[Input, Purpose], Counted]) -> Counted:
    """Read a side with the threshold, or without it if that side has no scores to cut."""
    settings = given.options.settings
    if settings.threshold is None:
        return reader(given, Purpose())
    try:
        if (counted := reader(given, Purpose())).layout.score:
            return counted
    except InputError as error:
        if error.args[0].key != "columns.no_score":
            raise
    uncut = replace(given.options, settings=replace(settings, threshold=None))
    return reader(replace(given, options=uncut), Purpose())


def without_slices(counted: Counted) -> Counted:
    by_label = counted.label_cells and sum_out(counted.label_cells, Role.BY)
    layout, cells = replace(counted.layout, by=()), sum_out(counted.cells, Role.BY)
    return replace(counted, layout=layout, cells=cells, label_cells=by_label)


def _named_as(
    reference: Columns, roles: Roles[Any, Any, Any], table: Table
) -> Roles[Any, Any, Any]:
    """Columns that the new rows share with the reference play the same roles in both."""
    outputs = reference.names_of(Role.PREDICTED, Role.SCORE)
    if roles.predicted is None and roles.score is None and set(outputs) <= set(table.columns):
        roles = replace(roles, predicted=reference.predicted or None, score=reference.score or None)
    if roles.truth is None and reference.truth in table.columns:
        roles = replace(roles, truth=reference.truth)
    return roles


def _is_saved(location: Location) -> bool:
    return bool(location.paths) and all(map(is_tally, location.paths or ()))


def _is_counted(given: Input) -> bool:
    return given.counted is not None or _is_saved(given.location)


def _without_reading_options(given: Input) -> Input:
    """Drop a tally's column names and reading options, which are meant for the other side."""
    if not _is_counted(given):
        return given
    options = ReadingOptions(given.options.settings)
    return replace(given, roles=Roles(None, None, None, given.roles.by), options=options)
