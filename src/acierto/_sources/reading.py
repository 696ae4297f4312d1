"""What reading single labels and sets of labels share: the options, and the wording of faults."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np

from acierto._errors import InputError, refusal
from acierto._labels.identity import positions
from acierto._labels.renaming import among
from acierto._labels.spelling import is_missing_word, tidy
from acierto._messages import message
from acierto._sources.table import Table
from acierto._tally.counted import DEFAULT_THRESHOLD, Layout, Provenance, Settings
from acierto._tally.counting import BadNumberError
from acierto._tally.labelling import SHEET_STRATUM
from acierto._tally.rows import Coded, Rows
from acierto._tally.schema import PRICE_ROLES, Columns, Role
from acierto._tally.table import CountTable, used_levels
from acierto._types import Label

if TYPE_CHECKING:
    from acierto._policy.record import PolicyRecord


@dataclass(frozen=True)
class ReadingOptions:
    """How a table's rows are to be taken."""

    settings: Settings = field(default_factory=Settings)
    missing: str = "error"
    max_bins: int | None = None
    multilabel: str | bool | None = None  # the separator within a cell, or True for sets
    entities: bool = False  # the rows are known to be sentences, whatever they hold
    scheme: str | None = None
    score_labels: tuple[Label, ...] | None = None
    missing_value: tuple[Label, ...] = ()  # more spellings of a missing label
    has_truth: bool = True  # if not, no column is read for it
    is_one_side: bool = False  # of two, so that an option may be meant for the other
    no_cluster: bool = False  # the user said that the rows are independent
    no_run: bool = False  # and that no column names a training run
    # If a file may hold an id once for each run or model, the columns that the user named for them.
    ids_within: tuple[str | int, ...] | None = None
    cluster_assumed: bool = False  # the user did not name the cluster's column
    encoding: str | None = None  # of the text files that are not UTF-8
    policy: "PolicyRecord | None" = None  # under which the rows are judged

    @property
    def threshold(self) -> float:
        return DEFAULT_THRESHOLD if self.settings.threshold is None else self.settings.threshold

    @property
    def estimates_truth(self) -> bool:
        return self.missing == "estimate" and self.has_truth

    @property
    def new_labels(self) -> dict[Label, Label]:
        """What each label that the user renamed or called missing is read as."""
        return dict(self.settings.rename) | dict.fromkeys(self.missing_value)


def layout_of(table: Table, columns: Columns, options: ReadingOptions) -> Layout:
    scored, declared = options.score_labels, options.settings.labels
    if scored == () and declared and len(declared) == len(columns.score):
        scored = declared  # bound now, so that a later order of the labels cannot move them
    types = tuple(map(table.score_type, columns.score))
    is_narrow = any(kind != "float64" for kind in types)
    return Layout(
        **vars(columns),
        has_truth=options.has_truth,
        estimates_truth=options.estimates_truth,
        score_labels=scored,
        score_types=types if is_narrow else (),
        cluster_assumed=options.cluster_assumed,
    )


def in_declared_order(key: Coded, order: Iterable[Label]) -> Coded:
    """Coded in the order that the column's type gives its labels. Any others come after those."""
    declared = list(dict.fromkeys([*order, *key.levels]))
    return Coded(positions(key.levels, declared)[key.codes], declared, declared=True)


def without_weightless(rows: Rows) -> tuple[Rows, int]:
    """The batch with a count of 0 where the weight is 0, and how many rows that left out.

    Such rows are no evidence, so they must not make an interval narrower or a class look common.
    """
    if rows.weight is None or not (is_zero := rows.weight == 0).any():
        return rows, 0
    counts = np.ones(len(is_zero)) if rows.count is None else rows.count
    is_zero &= ~Role.COUNT.valid.rejects(counts)  # a bad count stays, to be refused
    return replace(rows, count=np.where(is_zero, 0, counts)), int(counts[is_zero].sum())


def settings_for(table: Table, options: ReadingOptions) -> Settings:
    return replace(options.settings, from_file=True) if table.typed_by_people else options.settings


def provenance_of(table: Table, dropped: int, weightless: int = 0) -> Provenance:
    skipped = {kind: rows for kind, rows in table.skipped().items() if rows}
    sources = (table.name,) if table.name else ()
    files = table.file_notes()
    return Provenance(
        sources,
        dropped + table.unlabelled * (SHEET_STRATUM not in table.columns),  # a sheet stands for all
        skipped,
        paths=table.paths,
        assumed_encoding=next(filter(None, (file.assumed_encoding for file in files)), None),
        files=files,
        weightless=weightless,
    )


def no_rows(table: Table) -> InputError:
    return refusal("errors.no_rows_in" if table.name else "errors.no_rows", source=table.name)


def bad_number(table: Table, columns: Columns, fault: BadNumberError) -> InputError:
    column = columns.of(fault.role)[fault.column] if columns.of(fault.role) else None
    if column is None or not (spot := table.find_bad_number(column, fault.role)).rows:
        return refusal("errors.too_large")
    is_empty = spot.value is None or spot.value == ""
    held = message("errors.holds_nothing" if is_empty else "errors.holds", value=spot.value)
    key = "reading.bad_price" if fault.role in PRICE_ROLES else f"errors.bad_{fault.role}"
    return refusal(key, place=spot.place, column=spot.column or column, held=held, rows=spot.rows)


def checked_clusters(
    table: Table, columns: Columns, options: ReadingOptions, cells: CountTable
) -> CountTable:
    """A run, its rows' ids and a cluster that the user named must be given for every row.

    In a cluster that was assumed, every way to leave it out becomes None.
    """
    for role in (Role.RUN, Role.ID):
        for name, key in zip(columns.of(role), cells.keys_of(role), strict=True):
            check_filled(table, name, key)
    if columns.cluster is None:
        return cells
    missing = _blanks(table, key := cells.key(Role.CLUSTER))
    if missing and not options.cluster_assumed:
        raise missing_labels(table, columns.cluster, missing, "reading.missing_cluster")
    return cells.with_keys(Role.CLUSTER, [key.blanked(missing)]) if missing else cells


def check_filled(table: Table, column: str, key: Coded) -> None:
    if missing := _blanks(table, key):
        raise missing_labels(table, column, missing, "runs.errors.missing")


def _blanks(table: Table, key: Coded) -> set[Label]:
    levels = used_levels(key)
    return missing_levels(table, levels, ReadingOptions()) | ({""} & set(levels))


def missing_labels(table: Table, column: str, levels: Collection[Label], key: str) -> InputError:
    spot = table.find_labels(column, levels)
    word = "" if spot.value is None else tidy(str(spot.value))
    may_be_label = word and table.typed_by_people and is_missing_word(word, ())
    return refusal(
        key,
        place=spot.place,
        column=spot.column or column,
        rows=spot.rows,
        held=message("errors.holds" if word else "errors.holds_nothing", value=word),
        or_label=message("errors.or_label", value=word) if may_be_label else "",
    )


def missing_levels(table: Table, levels: Collection[Label], options: ReadingOptions) -> set[Label]:
    named = among(levels, options.missing_value, exact=options.settings.exact_labels)
    if not table.typed_by_people:
        return named | {None} if None in levels else named
    declared = {tidy(str(label)) for label in options.settings.labels or ()}
    declared |= {tidy(str(old)) for old, _ in options.settings.rename}
    return named | {level for level in levels if level is None or is_missing_word(level, declared)}
