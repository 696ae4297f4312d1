"""Reading the two sides of `monitor`, of which the new one may have no outcomes yet."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, Self

from acierto._analysis.model.base import Model
from acierto._analysis.model.costs import at_costs, with_actions
from acierto._analysis.model.models import model_of
from acierto._analysis.monitor.sides import Sides, sides_of
from acierto._analysis.records import Sampling
from acierto._errors import InputError, refusal
from acierto._reading.columns.facts import Facts
from acierto._reading.distinct_files import check_sides_apart
from acierto._reading.few_labels import with_design_of
from acierto._reading.inputs import Input, Source, input_of, opened, read_table
from acierto._reading.policy_columns import with_policy_columns
from acierto._reading.policy_terms import Terms
from acierto._reading.purpose import Purpose
from acierto._reading.unlabelled_rows import has_outcomes_by_label, if_unlabelled
from acierto._sources.columns.column_names import says_predicted_label
from acierto._sources.columns.column_values import Profile
from acierto._sources.location import Location
from acierto._sources.opening import open_table
from acierto._sources.reading import ReadingOptions
from acierto._sources.table import Table
from acierto._tally.counted import Counted
from acierto._tally.labelling import SHEET_PLAN
from acierto._tally.operations import sum_out
from acierto._tally.schema import COLUMN_ROLES, Role, Roles
from acierto._tally.storage import is_tally
from acierto._tally.table import used_levels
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
    check_sides_apart(then.location, now.location)
    if all(_is_counted(side) for side in (then, now)):
        return then, now
    return _without_reading_options(then), _without_reading_options(now)


class Side(NamedTuple):
    counted: Counted
    periods_given: Sequence[Label]  # if rows were left out, the periods before that

    @classmethod
    def of(cls, source: Source) -> Self:
        """A period may have lost all its rows, as the latest does while outcomes are awaited."""
        batches = source.slices_given() if source.counted.provenance.left_out else []
        periods = [level for keys in batches for level in used_levels(keys[0])]
        return cls(source.counted, periods)


def _read(given: Input) -> Side:
    with opened(given, Purpose()) as source:
        return Side.of(source)


def read_reference(given: Input) -> Counted:
    return without_slices(_cut_if_scored(given, _read).counted)


def read_new_rows(given: Input, then: Model) -> Side:
    where, reference = given.location, then.counted.layout
    if reference.entities and not _is_counted(given):
        scheme = given.options.scheme or reference.scheme
        given = replace(given, options=replace(given.options, entities=True, scheme=scheme))
    if where.is_given and not _is_counted(given) and not where.truth_file:
        with open_table(where, given.options) as table:
            return _read_new_table(table, given, then)
    if given.roles.truth is None and not where.is_given and given.counted is None:
        raise refusal("monitor.errors.no_rows")
    return _cut_if_scored(given, _read)


def _read_new_table(table: Table, given: Input, then: Model) -> Side:
    def read(given: Input) -> Side:
        return Side.of(read_table(table, given.roles, given.options, Purpose()))

    roles, options = with_design_of(table, given.roles, given.options)
    given = replace(given, roles=roles, options=options)
    given = replace(given, roles=with_policy_columns(table, given.roles, given.options))
    if has_outcomes_by_label(table, given, then):
        # Rows that happen to have one label each are still the reference's kind of rows.
        is_multilabel = given.options.multilabel or then.kind == "multilabel"
        given = replace(given, options=replace(given.options, multilabel=is_multilabel))
    else:
        given = replace(given, roles=_named_as(then, given.roles, table))
        if (counted := if_unlabelled(table, given, then)) is not None:
            return Side.of(Source(counted, table))
    if SHEET_PLAN in table.columns and then.threshold is not None and not given.roles.predicted:
        # Both sides are cut alike, whatever the threshold that the sheet was planned for.
        settings = replace(given.options.settings, threshold=then.threshold)
        given = replace(given, options=replace(given.options, settings=settings))
    return _cut_if_scored(given, read)


def _cut_if_scored(given: Input, reader: Callable[[Input], Side]) -> Side:
    """Read a side with the threshold, or without it if that side has no scores to cut."""
    settings = given.options.settings
    if settings.threshold is None:
        return reader(given)
    try:
        if (side := reader(given)).counted.layout.score:
            return side
    except InputError as error:
        if error.args[0].key != "columns.no_score":
            raise
    uncut = replace(given.options, settings=replace(settings, threshold=None))
    return reader(replace(given, options=uncut))


def sides_under(terms: Terms, reference: Counted, now: Counted, sampling: Sampling) -> Sides:
    """Both sides as a policy decides them."""
    costs = terms.costs()
    reference, now = with_actions(terms.decided(reference), costs, sampling), terms.decided(now)
    sides = sides_of(reference, model_of(reference, sampling), now)
    return replace(sides, then=at_costs(sides.then, costs), now=at_costs(sides.now, costs))


def without_slices(counted: Counted) -> Counted:
    by_label = counted.label_cells and sum_out(counted.label_cells, Role.BY)
    layout, cells = replace(counted.layout, by=()), sum_out(counted.cells, Role.BY)
    return replace(counted, layout=layout, cells=cells, label_cells=by_label)


def _named_as(then: Model, roles: Roles[Any, Any, Any], table: Table) -> Roles[Any, Any, Any]:
    """Columns that the new rows share with the reference play the same roles in both."""
    reference = then.counted.layout
    outputs = reference.names_of(Role.PREDICTED, Role.SCORE)
    if roles.predicted is None and roles.score is None and set(outputs) <= set(table.columns):
        predicted = reference.predicted or _own_prediction(then, table)
        roles = replace(roles, predicted=predicted or None, score=reference.score or None)
    if roles.truth is None and reference.truth in table.columns:
        roles = replace(roles, truth=reference.truth)
    if roles.count is None and reference.count in table.columns:
        roles = replace(roles, count=reference.count)
    return roles


def _own_prediction(then: Model, table: Table) -> tuple[str, ...]:
    """What the model really answered, which the reference's scores alone may not give."""
    if then.counted.layout.multilabel or then.counted.settings.threshold is not None:
        return ()
    facts, classes = Facts(table), Profile.of(then.labels).labels

    def holds_classes(column: str) -> bool:
        return facts.some_row(lambda sample: bool(sample.profile(column).labels & classes))

    named = filter(says_predicted_label, facts.free(then.counted.layout))
    found = tuple(c for c in named if not facts.kind(c).fractional and holds_classes(c))
    if len(found) > 1:
        raise refusal("monitor.errors.several_outputs", columns=found)
    return found


def _is_saved(location: Location) -> bool:
    return bool(location.paths) and all(map(is_tally, location.paths or ()))


def _is_counted(given: Input) -> bool:
    return given.counted is not None or _is_saved(given.location)


def _without_reading_options(given: Input) -> Input:
    """Drop a tally's column names and reading options, which are meant for the other side."""
    if not _is_counted(given):
        return given
    options = ReadingOptions(
        given.options.settings, no_cluster=given.options.no_cluster, policy=given.options.policy
    )
    return replace(given, roles=Roles(None, None, None, given.roles.by, run=None), options=options)
