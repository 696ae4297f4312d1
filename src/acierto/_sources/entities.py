"""Rows that are sentences, each with its tags or its spans, into a tally."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain, compress
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from acierto._errors import InputError, refusal
from acierto._labels.identity import plain
from acierto._labels.spelling import respell
from acierto._labels.tags import prefix_and_type
from acierto._messages import Message, Option, message
from acierto._sources import entity_cells, reading
from acierto._sources.reading import ReadingOptions
from acierto._sources.table import Table
from acierto._tally.adding import add
from acierto._tally.axes import coded
from acierto._tally.counted import Counted
from acierto._tally.counting import BadNumberError
from acierto._tally.entities import Spans, count_entities
from acierto._tally.rows import Coded, Rows
from acierto._tally.schema import GROUP_ROLES, LABEL_ROLES, Columns
from acierto._tally.table import used_levels
from acierto._types import Array, Mask


class Sentences(NamedTuple):
    is_kept: Mask  # of the rows given; the spans number only those that are
    sides: list[Spans]  # the truth, and then each model
    are_tags: bool
    merged: tuple[tuple[str, ...], ...]  # the spellings of types that were joined


def hold_entities(columns: Sequence[Sequence[Any]], options: ReadingOptions) -> bool:
    """From the cells of any truth, and then of the predictions."""
    first = next((cell for cells in columns[:1] for cell in cells if cell is not None), None)
    if options.multilabel or not isinstance(entity_cells.items_of(first), list | tuple):
        return False
    seen = [cell for cells in columns for cell in entity_cells.first_lists(cells)]
    is_told = options.entities or options.scheme is not None
    return is_told or entity_cells.hold_tags(seen) or entity_cells.hold_spans(seen)


def read_entities(
    table: Table, columns: Columns, options: ReadingOptions, batches: Iterable[Rows]
) -> Counted:
    _check_options(columns, options)
    layout = reading.layout_of(table, columns, options)
    layout = replace(layout, multilabel=True, entities=True, scheme=options.scheme)

    def counted(rows: Rows) -> Counted:
        found = sentences_in(table, columns, options, rows.keys_of(*LABEL_ROLES))
        kept = found.is_kept
        dropped = int((~kept).sum() if rows.count is None else rows.count[~kept].sum())
        groups = tuple(coded(key).take(kept) for key in rows.keys_of(*GROUP_ROLES))
        rest = replace(rows, keys=groups, roles=rows.roles_among(*GROUP_ROLES))
        rest, weightless = reading.without_weightless(rest.map_numbers(itemgetter(kept)))
        try:
            tables = count_entities(found.sides, int(kept.sum()), rest)
        except BadNumberError as fault:
            raise reading.bad_number(table, columns, fault) from None
        cells, by_type = (reading.checked_clusters(table, columns, options, t) for t in tables)
        origin = replace(reading.provenance_of(table, dropped, weightless), merged=found.merged)
        return Counted(layout, cells, by_type, reading.settings_for(table, options), origin)

    return add(list(map(counted, batches)))


def _check_options(columns: Columns, options: ReadingOptions) -> None:
    given = {
        Option("score"): columns.score,
        Option("missing", "wrong"): options.missing == "wrong",
        Option("missing_value"): options.missing_value,
        Option("threshold"): options.settings.threshold is not None,
    }
    for option in compress(given, given.values()):
        raise refusal("entities.errors.option", option=option)


def sentences_in(
    table: Table, columns: Columns, options: ReadingOptions, keys: Sequence[Coded | Array]
) -> Sentences:
    """From the keys of the truth and of the predictions."""
    held = slice(0 if options.has_truth else 1, None)
    (sides, kept), names = _lists(keys[held]), columns.names_of(*LABEL_ROLES)[held]
    are_tags = not any(entity_cells.hold_spans(entity_cells.first_lists(s)) for s in sides)
    if options.scheme and not are_tags:
        raise refusal("entities.errors.scheme_needs_tags")
    found = _spans(sides, are_tags, options.scheme)
    if found is None or (options.missing != "drop" and not kept.all()):
        raise _first_fault(table, names, are_tags, options)
    if not options.has_truth:
        none = np.zeros(0, np.int64)
        found.insert(0, Spans(none, none, none, Coded(none, [])))
    if not table.typed_by_people:
        return Sentences(kept, found, are_tags, ())
    used = [dict.fromkeys(used_levels(side.type), 1) for side in found]
    spelt = respell(used, exact=options.settings.exact_labels)
    types = (replace(s.type, levels=list(map(spelt.label_of.get, s.type.levels))) for s in found)
    found = [side._replace(type=own) for side, own in zip(found, types, strict=True)]
    return Sentences(kept, found, are_tags, spelt.merged)


def _lists(keys: Sequence[Coded | Array]) -> tuple[list[Sequence[Any]], Mask]:
    """Each side's cells, in the rows where no side is missing; and which rows those are."""
    sides, kept = [], np.ones(len(coded(keys[0]).codes), bool)
    for key in map(coded, keys):
        levels = key.levels
        if not set(map(type, levels)) <= {list, tuple}:
            levels = [entity_cells.items_of(plain(level)) for level in levels]
            kept &= np.array([level is not None for level in levels], bool)[key.codes]
        is_in_order = np.array_equal(key.codes, np.arange(len(levels)))
        sides.append(levels if is_in_order else list(map(levels.__getitem__, key.codes.tolist())))
    return (sides if kept.all() else [list(compress(side, kept)) for side in sides]), kept


def _spans(
    sides: Sequence[Sequence[Any]], are_tags: bool, scheme: str | None
) -> list[Spans] | None:
    """None if some row is at fault."""
    if not set(map(type, chain.from_iterable(sides))) <= {list, tuple}:
        return None
    if are_tags:
        sizes, *others = (np.fromiter(map(len, side), np.int64, len(side)) for side in sides)
        if any((sizes != other).any() for other in others):
            return None
        found = [entity_cells.tagged_spans(side, sizes, scheme) for side in sides]
    else:
        found = list(map(entity_cells.listed_spans, sides))
    return list(filter(None, found)) if all(found) else None


def _first_fault(
    table: Table, names: Sequence[str], are_tags: bool, options: ReadingOptions
) -> InputError:
    def fault_in(row: Sequence[Any]) -> Message | None:
        cells = dict(zip(names, map(entity_cells.items_of, row), strict=True))
        if options.missing == "drop" and any(cell is None for cell in row):
            return None
        for name, cell in cells.items():
            if not isinstance(cell, list | tuple):
                kind = "missing" if cell is None else "no_list"
                return message(f"entities.errors.{kind}", column=name, value=str(cell))
            for item in cell:
                if not are_tags and not entity_cells.span_of(item):
                    return message("entities.errors.span", column=name, value=str(item))
                if are_tags and not prefix_and_type(item, options.scheme):
                    return bad_tag(item, name, options.scheme)
            if are_tags and len(cell) != len(cells[names[0]]):
                sizes = {"tags": len(cells[names[0]]), "others": len(cell)}
                return message("entities.errors.lengths", first=names[0], second=name, **sizes)
        return None

    place, row = table.find_row(names, fault_in)
    return refusal("entities.errors.at", place=place, fault=fault_in(row))


def bad_tag(tag: Any, column: str, scheme: str | None) -> Message:
    kind = "other_scheme" if prefix_and_type(tag) else "tag"
    return message(f"entities.errors.{kind}", column=column, value=str(tag), scheme=scheme)
