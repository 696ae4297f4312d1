"""A table of single labels into a tally: counting it, and wording what is wrong with it."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from acierto._errors import InputError, refusal
from acierto._labels.spelling import is_missing_word, tidy
from acierto._messages import message
from acierto._sources.label_lists import check_not_lists
from acierto._sources.table import Table
from acierto._tally.axes import plainly_coded
from acierto._tally.binning import coarsen, merge_binned
from acierto._tally.counted import DEFAULT_THRESHOLD, Counted, Layout, Provenance, Settings
from acierto._tally.counting import BadNumberError, count
from acierto._tally.rows import Coded, Rows
from acierto._tally.schema import (
    LABEL_ROLES,
    Columns,
    Role,
)
from acierto._tally.table import CountTable, used_levels
from acierto._types import Label, Mask


@dataclass(frozen=True)
class ReadingOptions:
    """How a table's rows are to be taken."""

    settings: Settings
    missing: str = "error"
    max_bins: int | None = None
    multilabel: str | bool | None = None  # the separator within a cell, or True for sets
    score_labels: tuple[Label, ...] | None = None

    @property
    def threshold(self) -> float:
        return DEFAULT_THRESHOLD if self.settings.threshold is None else self.settings.threshold


def read_labels(
    table: Table, columns: Columns, rules: ReadingOptions, batches: Iterable[Rows]
) -> Counted:
    layout, weightless = layout_of(table, columns, rules), 0

    def counted(rows: Rows) -> CountTable:
        nonlocal weightless
        rows, left_out = without_weightless(rows)
        weightless += left_out
        cells = _counted(table, rules, rows)
        if rules.max_bins is None:
            return cells
        return coarsen(cells, rules.max_bins, rules.threshold, layout.score_type())

    try:
        cells = _summed(map(counted, batches))
    except BadNumberError as fault:
        raise bad_number(table, columns, fault) from None
    if cells is None or not (cells.amounts.rows.any() or weightless or table.may_be_empty):
        raise no_rows(table)
    cells, dropped = _without_missing(table, columns, cells, rules)
    if table.typed_by_people and not rules.settings.labels:
        check_not_lists(used_levels(cells.key(Role.TRUTH)), columns.truth)
    if rules.missing == "wrong" and not columns.predicted:
        raise refusal("errors.wrong_needs_predictions")
    return Counted(
        layout,
        cells,
        settings=replace(rules.settings, from_file=table.typed_by_people),
        provenance=provenance_of(table, dropped, weightless),
    )


def layout_of(table: Table, columns: Columns, rules: ReadingOptions) -> Layout:
    scored, declared = rules.score_labels, rules.settings.labels
    if scored == () and declared and len(declared) == len(columns.score):
        scored = declared  # bound now, so that a later order of the labels cannot move them
    types = tuple(map(table.score_type, columns.score))
    is_narrow = any(kind != "float64" for kind in types)
    return Layout(**vars(columns), score_labels=scored, score_types=types if is_narrow else ())


def without_weightless(rows: Rows) -> tuple[Rows, int]:
    """The batch with a count of 0 where the weight is 0, and how many rows that left out.

    Such rows are no evidence, so they must not make an interval narrower or a class look common.
    """
    if rows.weight is None or not (is_zero := rows.weight == 0).any():
        return rows, 0
    counts = np.ones(len(is_zero)) if rows.count is None else rows.count
    is_zero &= ~Role.COUNT.valid.rejects(counts)  # a bad count stays, to be refused
    return replace(rows, count=np.where(is_zero, 0, counts)), int(counts[is_zero].sum())


def provenance_of(table: Table, dropped: int, weightless: int = 0) -> Provenance:
    kinds: Any = table.skipped()
    skipped = {str(kind): rows for kind, rows in getattr(kinds, "kinds", kinds).items() if rows}
    sources = (table.name,) if table.name else ()
    return Provenance(
        sources,
        dropped,
        skipped,
        paths=table.paths,
        assumed_encoding=table.assumed_encoding,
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
    return refusal(
        f"errors.bad_{fault.role}", place=spot.place, column=column, held=held, rows=spot.rows
    )


def missing_labels(table: Table, column: str, levels: Collection[Label], key: str) -> InputError:
    spot = table.find_labels(column, levels)
    word = tidy(spot.value) if isinstance(spot.value, str) else ""
    return refusal(
        key,
        place=spot.place,
        column=column,
        rows=spot.rows,
        held=message("errors.holds" if word else "errors.holds_nothing", value=word),
        or_label=message("errors.or_label", value=word) if word else "",
    )


def missing_levels(table: Table, levels: Iterable[Label], rules: ReadingOptions) -> set[Label]:
    if not table.typed_by_people:
        return {None} if None in levels else set()
    declared = {tidy(str(label)) for label in rules.settings.labels or ()}
    return {level for level in levels if level is None or is_missing_word(level, declared)}


def _counted(table: Table, rules: ReadingOptions, rows: Rows) -> CountTable:
    try:
        return count(rows)
    except BadNumberError:
        if rules.missing != "drop":
            raise
        return count(_excusing_unlabelled(table, rules, rows))


def _excusing_unlabelled(table: Table, rules: ReadingOptions, rows: Rows) -> Rows:
    """A row that will be dropped for its label needs no valid score or weight."""
    keys = map(plainly_coded, rows.keys_of(*LABEL_ROLES))
    absent = np.any([_absent(table, key, rules)[1] for key in keys], axis=0)
    excused = rows.map_numbers(lambda values: np.where(absent, 0.0, values.T).T)
    return replace(excused, count=rows.count)  # the dropped rows are still counted


def _absent(table: Table, key: Coded, rules: ReadingOptions) -> tuple[set[Label], Mask]:
    """The levels that stand for a missing label, and the entries that hold one."""
    missing = missing_levels(table, key.levels, rules)
    if not missing:
        return missing, np.zeros(len(key.codes), bool)
    return missing, np.array([level in missing for level in key.levels])[key.codes]


def _summed(tables: Iterable[CountTable]) -> CountTable | None:
    """Merge as soon as the new tables outweigh the old, which bounds both memory and time."""
    held: list[CountTable] = []
    pending = 0
    for table in tables:
        held.append(table)
        pending += table.size
        is_exact = table.scores is not None and table.scores.grid is None
        if len(held) > 1 and pending > (8 if is_exact else 2) * held[0].size:
            held = [merge_binned(held)]
            pending = held[0].size
    return merge_binned(held) if len(held) > 1 else next(iter(held), None)


def _without_missing(
    table: Table, columns: Columns, cells: CountTable, rules: ReadingOptions
) -> tuple[CountTable, int]:
    dropped: Mask = np.zeros(len(cells.amounts.rows), bool)
    for role in LABEL_ROLES:
        keys = []
        for column, key in zip(columns.of(role), cells.keys_of(role), strict=True):
            levels, absent = _absent(table, key, rules)
            if rules.missing == "wrong" and role is Role.PREDICTED:
                key = replace(key, levels=[None if x in levels else x for x in key.levels])
            elif rules.missing == "drop":
                dropped |= absent
            elif absent.any():
                side = "truth" if role is Role.TRUTH else "prediction"
                raise missing_labels(table, column, levels, f"errors.missing_{side}")
            keys.append(key)
        cells = cells.with_keys(role, keys)
    if not dropped.any():
        return cells, 0
    return cells.select(~dropped), int(cells.amounts.rows[dropped].sum())
