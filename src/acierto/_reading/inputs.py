"""From the arguments of a call to a tally, whichever way the rows were given."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, fields, replace
from typing import Any

from acierto._errors import refusal
from acierto._messages import Option
from acierto._reading.default_cluster import read_in_clusters, with_cluster_settled
from acierto._reading.distinct_files import check_each_once
from acierto._reading.few_labels import with_design_of, with_estimate_implied
from acierto._reading.options import several
from acierto._reading.purpose import Purpose
from acierto._sources.location import Location, refuse_unused
from acierto._sources.memory.separate_arrays import read_arrays
from acierto._sources.opening import open_table
from acierto._sources.reading import ReadingOptions
from acierto._sources.table import Table
from acierto._tally.adding import add
from acierto._tally.axes import plainly_coded
from acierto._tally.binning import coarsen
from acierto._tally.clusters import without_clusters
from acierto._tally.counted import Counted, Tallied
from acierto._tally.rows import Coded
from acierto._tally.schema import PRICE_ROLES, Columns, Role, Roles


@dataclass(frozen=True)
class Input:
    """What a call says about its rows: their columns, where they are, and how to read them."""

    roles: Roles[Any, Any, Any]
    location: Location
    options: ReadingOptions
    counted: Counted | None = None  # a tally or a matrix that was given in place of rows
    model: str | int | None = None  # the column that names each row's model


@dataclass(frozen=True)
class Source:
    """A tally, and the table that it came from while that is still open."""

    counted: Counted
    table: Table | None = None
    columns: Columns | None = None

    def slices_given(self) -> list[list[Coded]]:
        """The slice columns of every row, in batches. A tally keeps none of a dropped row's."""
        if self.table is None or not (by := self.counted.layout.by):
            return []
        batches = self.table.before_join(by).aggregate(Columns(by[0], by=by))
        return [list(map(plainly_coded, rows.keys_of(Role.BY))) for rows in batches]


def input_of(roles: Roles[Any, Any, Any], location: Location, options: ReadingOptions) -> Input:
    """A Tally, or a list of them, may be passed as `truth` or as `data`."""
    if roles.cluster is False:
        roles, options = replace(roles, cluster=None), replace(options, no_cluster=True)
    if roles.run is False or (isinstance(roles.run, tuple) and not roles.run):
        roles, options = replace(roles, run=None), replace(options, no_run=roles.run is False)
    check_each_once(location)
    if counted := _sum_of_tallies(roles.truth):
        roles = replace(roles, truth=None)
    elif counted := _sum_of_tallies(location.data):
        location = replace(location, data=None)
    return Input(roles, location, with_estimate_implied(roles, options), counted)


@contextmanager
def opened(given: Input, purpose: Purpose) -> Iterator[Source]:
    with _opened(given, purpose) as source:
        if given.options.scheme and not source.counted.layout.entities:
            raise refusal("entities.errors.scheme_needs_tags")
        yield source if purpose.is_batch else _task(source, purpose)


def _task(source: Source, purpose: Purpose) -> Source:
    counted = with_cluster_settled(source.counted)
    if not counted.layout.run:
        return replace(source, counted=counted)
    from acierto._tally.runs import with_runs_settled

    counted = with_runs_settled(counted, keeps_runs=purpose.allows_for_runs)
    columns = source.columns and replace(source.columns, cluster=counted.layout.cluster)
    return Source(counted, source.table, columns)


@contextmanager
def _opened(given: Input, purpose: Purpose) -> Iterator[Source]:
    roles, options, settings = given.roles, given.options, given.options.settings
    # A confidence needs its prediction before it can be cut anywhere.
    has_threshold = settings.threshold is not None
    has_scores = settings.score_is_confidence or (
        purpose.compares_models and roles.score is not None
    )
    if roles.predicted is not None and has_threshold and not has_scores:
        raise refusal("errors.threshold_with_predictions")
    if given.model is not None and not given.location.is_given:
        raise refusal("runs.errors.model_needs_table")
    if given.counted is not None:
        yield Source(_under_options(given.counted, given))
        return
    saved, location = _saved_tallies(given.location)
    if location.is_given:
        from acierto._reading.table_columns import models_of

        models = (
            models_of(roles, options, purpose) if purpose.compares_models and not saved else None
        )
        if given.model is not None:  # the files are then batches of one long table
            models = None
        tables = len(location.paths or location.frames)
        pairs_files = location.truth_file is not None or (models and tables > 1)
        if purpose.allows_for_runs:
            roles = replace(roles, id=location.id)
            options = replace(options, ids_within=(*several(roles.run), *several(given.model)))
            location = location if pairs_files else replace(location, id=None)
        with open_table(location, options, models) as table:
            if pairs_files and roles.id not in table.columns:  # pairing moved or renamed it
                roles = replace(roles, id=None)
            if given.model is not None:
                from acierto._reading.stacked_models import side_by_side

                table = side_by_side(table, roles, given.model, options)
            purpose = replace(purpose, is_batch=True) if saved else purpose
            source = read_table(table, roles, options, purpose)
            if roles.id is not None and not (
                pairs_files or given.model or source.counted.layout.run
            ):
                raise refusal("files.id_alone")
            earlier = [_as_asked(one, options) for one in saved]
            yield Source(add([*earlier, source.counted])) if saved else source
    elif saved:
        yield Source(_under_options(add(saved), replace(given, location=location)))
    elif roles.truth is None:
        raise refusal("errors.no_input")
    else:
        if purpose.allows_for_runs and roles.run is not None:
            roles, location = replace(roles, id=location.id), replace(location, id=None)
        refuse_unused(location, ("sheet", "truth_file", "id", "spark"), "errors.needs_file")
        refuse_unused(location, ("table", "query"), "errors.needs_database")
        yield Source(*read_arrays(roles, options, rivals=purpose.compares_models))


def count_input(given: Input, purpose: Purpose) -> Counted:
    """For a command that never goes back to the rows."""
    with opened(given, purpose) as source:
        return source.counted


def read_table(
    table: Table, roles: Roles[Any, Any, Any], options: ReadingOptions, purpose: Purpose
) -> Source:
    # Arrays need no detection, and start sooner without it.
    from acierto._reading.columns.confidence import with_meaning_from_all_rows
    from acierto._reading.policy_columns import with_policy_columns
    from acierto._reading.runs import check_one_model, with_runs
    from acierto._reading.sheet.record import SheetRecord
    from acierto._reading.table_columns import choose_columns

    roles, options = with_design_of(table, with_policy_columns(table, roles, options), options)
    if sheet := SheetRecord.of(table):
        roles, options = sheet.filled_in(table, roles, options, purpose)
    table, columns, options, unused = choose_columns(table, roles, options, purpose)
    if purpose.allows_for_runs:
        if not purpose.compares_models:
            check_one_model(table, columns, options)
        columns = with_runs(table, columns, options)
        columns = columns if columns.run else replace(columns, id=None)
    counted = read_in_clusters(table, columns, options, is_batch=purpose.is_batch)
    if sheet and not purpose.is_batch:
        sheet.check_whole(counted, table.name)
    counted = with_meaning_from_all_rows(table, counted, options)
    columns = replace(columns, cluster=counted.layout.cluster)
    provenance = replace(counted.provenance, unused=unused)
    return Source(replace(counted, provenance=provenance), table, columns)


def _sum_of_tallies(value: Any) -> Counted | None:
    tallies: Sequence[Tallied] = value if isinstance(value, list | tuple) else [value]
    if tallies and all(isinstance(one, Tallied) for one in tallies):
        if len(set(map(id, tallies))) < len(tallies):
            raise refusal("reading.twice.same_tally")
        return sum(tallies[1:], tallies[0])._counted
    return None


def _saved_tallies(location: Location) -> tuple[list[Counted], Location]:
    """The tallies among the files, and the files that are left."""
    if not (paths := location.paths) or location.spark:
        return [], location
    from acierto._tally.storage import is_tally, load

    saved = [path for path in paths if is_tally(path)]
    others = [path for path in paths if path not in saved]
    return [load(path) for path in saved], replace(location, data=others or None)


def _under_options(counted: Counted, given: Input) -> Counted:
    """Apply a call's options to rows already counted, and refuse those about reading rows."""
    roles, options = given.roles, given.options
    if isinstance(roles.by, str | list) and several(roles.by) == counted.layout.by:
        roles = replace(roles, by=None)
    prices = tuple(role.value for role in PRICE_ROLES)
    refuse_unused(roles, prices, "decide.errors.prices_with_tally")
    for record in (given.location, roles):
        refuse_unused(record, tuple(f.name for f in fields(record)), "errors.option_with_tally")
    is_met = options.missing == "estimate" and counted.layout.estimates_truth
    if options.multilabel or not (options.missing == "error" or is_met):
        late = Option("multilabel" if options.multilabel else "missing")
        raise refusal("errors.option_with_tally", option=late)
    if options.scheme not in (None, counted.layout.scheme):
        raise refusal("errors.option_with_tally", option=Option("scheme"))
    if options.missing_value:
        raise refusal("errors.option_with_tally", option=Option("missing_value"))
    if options.max_bins and (counted.layout.multilabel or len(counted.layout.score) != 1):
        raise refusal("errors.bins_need_one_score")
    counted = _as_asked(counted, options)
    if options.max_bins is None:
        return counted
    threshold = replace(options, settings=counted.settings).threshold
    cells = coarsen(counted.cells, options.max_bins, threshold, counted.layout.score_type())
    return replace(counted, cells=cells)


def _as_asked(counted: Counted, options: ReadingOptions) -> Counted:
    """What this call sets takes the place of what the tally stored."""
    if options.no_cluster:
        counted = without_clusters(counted)
    if options.no_run and counted.layout.run:
        from acierto._tally.runs import with_runs_settled

        counted = with_runs_settled(counted, keeps_runs=False)
    stored, asked = counted.settings, options.settings
    if counted.layout.multilabel and options.policy:
        raise refusal("policy.errors.counted_labels")
    if options.policy and not stored.rename and (reused := options.policy.reused_names):
        raise refusal("policy.errors.renamed_tally", label=reused[0])
    if counted.layout.multilabel and asked.threshold not in (None, stored.threshold):
        raise refusal("errors.threshold_after_multilabel")
    settings = replace(
        stored,
        labels=asked.labels or stored.labels,
        positive=stored.positive if asked.positive is None else asked.positive,
        threshold=stored.threshold if asked.threshold is None else asked.threshold,
        rename=asked.rename or stored.rename,
        invalid=asked.invalid or stored.invalid,
        exact_labels=asked.exact_labels or stored.exact_labels,
        score_is_confidence=asked.score_is_confidence or stored.score_is_confidence,
    )
    return replace(counted, settings=settings)
