"""Counting a table into a tally. Sets of labels go on to `label_sets`, and tags to `entities`."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from acierto._errors import refusal
from acierto._sources.entities import hold_entities, read_entities
from acierto._sources.label_lists import check_not_lists
from acierto._sources.label_sets import holds_sets, read_sets
from acierto._sources.lists_of_one import listed_answers, with_answers_unlisted
from acierto._sources.memory.arrays import length_of
from acierto._sources.partly_labelled import check_can_estimate, with_design_checked
from acierto._sources.reading import (
    ReadingOptions,
    bad_number,
    checked_clusters,
    layout_of,
    missing_labels,
    missing_levels,
    no_rows,
    provenance_of,
    settings_for,
    without_weightless,
)
from acierto._sources.table import Table
from acierto._tally.axes import plainly_coded
from acierto._tally.binning import coarsen
from acierto._tally.counted import Counted
from acierto._tally.counting import BadNumberError, count
from acierto._tally.operations import add_tables
from acierto._tally.rows import Coded, Rows
from acierto._tally.schema import LABEL_ROLES, PRICE_ROLES, Columns, Role
from acierto._tally.table import CountTable, used_levels
from acierto._types import Label


def read(table: Table, columns: Columns, options: ReadingOptions) -> Counted:
    bounded = options.max_bins is not None
    if bounded and len(columns.score) != 1:
        raise refusal("errors.bins_need_one_score")
    if (priced := columns.names_of(*PRICE_ROLES)) and (bounded or not columns.score):
        raise refusal("reading.prices_need_exact_scores", column=priced[0])
    batches = _batches(table, columns, options, bounded)
    first = next(batches, None)
    if first is None:
        raise no_rows(table)
    reader = read_sets if options.multilabel or holds_sets(first) else _read_labels
    cells = [key.levels if isinstance(key, Coded) else () for key in first.keys_of(*LABEL_ROLES)]
    if hold_entities(cells if options.has_truth else cells[1:], options):
        reader = read_entities
    if options.estimates_truth:
        check_can_estimate(columns, options, are_sets=reader is not _read_labels)
    # The rows that are dropped show whether having a truth depends on the prediction.
    whole = table.with_unlabelled() if reader is _read_labels and not columns.count else table
    if whole is not table:
        return read(whole, columns, options)
    return reader(table, columns, options, chain([first], batches))


def _batches(
    table: Table, columns: Columns, options: ReadingOptions, bounded: bool
) -> Iterator[Rows]:
    if options.has_truth:
        yield from table.aggregate(columns, bounded)
        return
    no_column: Any = None
    for rows in table.aggregate(replace(columns, truth=no_column), bounded):
        length = length_of(rows.keys[0] if rows.scores is None else rows.scores)
        unknown = Coded(np.zeros(length, np.int64), [() if options.multilabel else None])
        yield replace(rows, keys=(unknown, *rows.keys), roles=columns.key_roles)


def _read_labels(
    table: Table, columns: Columns, options: ReadingOptions, batches: Iterable[Rows]
) -> Counted:
    layout, weightless, has_excused = layout_of(table, columns, options), 0, False

    def counted(rows: Rows) -> CountTable:
        nonlocal weightless, has_excused
        rows, left_out = without_weightless(rows)
        weightless += left_out
        try:
            cells = count(rows)
        except BadNumberError:
            if options.missing in ("error", "estimate"):
                raise
            cells, has_excused = count(_excusing_unlabelled(table, options, rows)), True
        if options.max_bins is None:
            return cells
        return coarsen(cells, options.max_bins, options.threshold, layout.score_type())

    try:
        cells = _summed(map(counted, batches))
    except BadNumberError as fault:
        raise bad_number(table, columns, fault) from None
    if cells is None or not (cells.amounts.rows.any() or weightless or table.may_be_empty):
        raise no_rows(table)
    cells, unlabelled = _without_missing(table, columns, cells, options)
    unlabelled = unlabelled and with_answers_unlisted(unlabelled, layout.score_type())
    if unlabelled and has_excused:  # their scores were replaced, and say nothing
        unlabelled = replace(unlabelled, scores=None)
    dropped = int(unlabelled.amounts.rows.sum()) if unlabelled else 0
    cells, settings = (
        with_answers_unlisted(cells, layout.score_type()),
        settings_for(table, options),
    )
    if any(None in used_levels(key) for key in cells.keys_of(Role.PREDICTED)):
        settings = replace(settings, unanswered="drop" if options.missing == "drop" else "wrong")
    if weightless:  # such rows bring no class and no slice of their own
        cells = cells.occupied()
    cells = checked_clusters(table, columns, options, cells)
    cells = with_design_checked(table, columns, options, cells)
    if table.typed_by_people and not options.settings.labels:
        check_not_lists(used_levels(cells.key(Role.TRUTH)), columns.truth)
    is_idle = options.missing == "wrong" and not (columns.predicted or dropped or table.unlabelled)
    if is_idle and not options.is_one_side:
        raise refusal("errors.wrong_needs_predictions")
    provenance = replace(provenance_of(table, dropped, weightless), unlabelled=unlabelled)
    return Counted(layout, cells, None, settings, provenance)


def _excusing_unlabelled(table: Table, options: ReadingOptions, rows: Rows) -> Rows:
    """A row that will be dropped for its label needs no valid score or weight."""
    keys = list(map(plainly_coded, rows.keys_of(*LABEL_ROLES)))
    dropping = keys if options.missing == "drop" else keys[:1]
    absent = np.any([key.holds(_absent(table, key, keys[0], options)) for key in dropping], axis=0)
    excused = rows.map_numbers(lambda values: np.where(absent, 0.0, values.T).T)
    return replace(excused, count=rows.count)  # the dropped rows are still counted


def _absent(table: Table, key: Coded, truth: Coded, options: ReadingOptions) -> set[Label]:
    """The levels that stand for a missing label."""
    if key is truth and not options.has_truth:
        return set()
    missing = missing_levels(table, key.levels, options)
    if key is not truth and (answers := listed_answers(key, truth)):
        no_answer = missing_levels(table, set(answers.values()), options)
        missing |= {level for level, answer in answers.items() if answer in no_answer}
    return missing


def _summed(tables: Iterable[CountTable]) -> CountTable | None:
    """Merge as soon as the new tables outweigh the old, which bounds both memory and time."""
    held: list[CountTable] = []
    pending = 0
    for table in tables:
        held.append(table)
        pending += table.size
        is_exact = table.scores is not None and table.scores.grid is None
        if len(held) > 1 and pending > (8 if is_exact else 2) * held[0].size:
            held = [add_tables(held)]
            pending = held[0].size
    return add_tables(held) if len(held) > 1 else next(iter(held), None)


def _without_missing(
    table: Table, columns: Columns, cells: CountTable, options: ReadingOptions
) -> tuple[CountTable, CountTable | None]:
    """The cells that have a truth, with any missing prediction as None, and those that have none.

    Rows with no prediction stay even if they are to be dropped, since a gate must know of them.
    """
    keys = cells.keys_of(*LABEL_ROLES)
    absent = [_absent(table, key, keys[0], options) for key in keys]
    if not any(absent):
        return cells, None
    if options.missing == "error":
        for column, key, levels in zip(columns.names_of(*LABEL_ROLES), keys, absent, strict=True):
            if key.holds(levels).any():
                side = "truth" if key is keys[0] else "prediction"
                raise missing_labels(table, column, levels, f"errors.missing_{side}")
        return cells, None
    dropped = keys[0].holds(absent[0])
    cells = cells.with_keys(Role.PREDICTED, map(Coded.blanked, keys[1:], absent[1:]))
    if options.estimates_truth:
        return cells.with_keys(Role.TRUTH, [keys[0].blanked(absent[0])]), None
    return cells.select(~dropped), cells.select(dropped) if dropped.any() else None
