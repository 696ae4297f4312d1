"""The entities in cells that each hold a sentence's tags, or its spans."""

import ast
import json
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import reduce
from itertools import islice
from operator import iadd
from typing import Any

import numpy as np

from acierto._labels import tags
from acierto._labels.identity import plain
from acierto._sources.label_lists import labels_in
from acierto._tally.axes import coded
from acierto._tally.entities import PLACE_BITS, Spans
from acierto._tally.rows import Coded
from acierto._types import Ints, Label

_CELLS_SEEN = 100
_TYPE_KEYS = ("label", "type", "entity_group")


def items_of(cell: Any) -> Any:
    """A list that was printed as text, or a set of spans, as a list. Any other cell stays."""
    if isinstance(cell, set | frozenset) and all(isinstance(item, tuple) for item in cell):
        return list(cell)
    if isinstance(cell, str) and cell.startswith("["):
        if not cell[1:].lstrip().startswith(("[", "(", "{")):
            return labels_in(cell, ",")
        for parse in (json.loads, ast.literal_eval):
            with suppress(ValueError, SyntaxError, RecursionError, TypeError):
                return parse(cell)
    return cell


def first_lists(cells: Iterable[Any]) -> list[Sequence[Any]]:
    filled = (cell for cell in map(items_of, cells) if isinstance(cell, list | tuple) and cell)
    return list(islice(filled, _CELLS_SEEN))


def hold_tags(cells: Sequence[Sequence[Any]]) -> bool:
    """A hint is enough, so that a tag that is bad or only a number is refused, and not a set."""
    lists = [[item for item in cell if isinstance(item, str | int)] for cell in cells]
    labels = {item for cell in lists for item in cell}
    capitals = {str(label).upper() for label in labels}
    repeats = sum(len(set(cell)) < len(cell) for cell in lists)
    if tags.OUTSIDE in capitals:
        return repeats > 0 or labels == {*"BIO"} or any(map(tags.is_typed_tag, capitals))
    are_ragged = len(set(map(len, lists))) > 1
    return tags.are_tags(labels) or (are_ragged and 2 * repeats > len(lists))


def hold_spans(cells: Sequence[Sequence[Any]]) -> bool:
    """Any list within a list that holds a whole number, so that a bad span is refused too."""
    firsts = (cell[0] for cell in cells)
    parts = ((*_fields(one), *(one if isinstance(one, list | tuple) else ())) for one in firsts)
    return any(type(plain(part)) is int for each in parts for part in each)


def are_one_sentence(lists: Sequence[Sequence[Any]]) -> bool:
    """Whether the lists of a lone JSON object are a row's tags or spans, and not columns."""
    filled = [one for one in lists if one]
    spans = [span for one in filled if (span := span_of(one[0])) and isinstance(span[2], str)]
    return len(lists) > 1 and (bool(spans) or any(hold_tags([one]) for one in filled))


def _fields(span: Any) -> Iterable[Any]:
    """Start, end and type. An object comes as itself, as JSON, or as pairs of key and value."""
    with suppress(ValueError, TypeError, RecursionError):
        span = json.loads(span) if isinstance(span, str) and span.startswith("{") else span
        if isinstance(span, Mapping) or isinstance(next(iter(span), None), tuple):
            named = dict(span)
            kinds = (named[key] for key in _TYPE_KEYS if named.get(key) is not None)
            return named.get("start"), named.get("end"), next(kinds, None)
    return span if isinstance(span, list | tuple | np.ndarray) and len(span) == 3 else (None,) * 3


def span_of(item: Any) -> tuple[int, int, Label] | None:
    """None if it is no span."""
    start, end, kind = map(plain, _fields(item))
    is_whole = type(start) is type(end) is int and isinstance(kind, str | int) and kind != ""
    return (start, end, kind) if is_whole and 0 <= start <= end < 1 << PLACE_BITS - 1 else None


def listed_spans(cells: Sequence[Sequence[Any]]) -> Spans | None:
    """None if some item is no span. One that is listed twice is one entity."""
    spans = dict.fromkeys((row, span_of(item)) for row, cell in enumerate(cells) for item in cell)
    found = sorted(((row, *span) for row, span in spans if span), key=lambda one: one[:3])
    if len(found) < len(spans):
        return None
    row, start, end = (np.array([one[at] for one in found], np.int64) for at in range(3))
    return Spans(row, start, end, coded([one[3] for one in found]))


def tagged_spans(cells: Sequence[Sequence[Any]], sizes: Ints, scheme: str | None) -> Spans | None:
    """None if some item is no tag. An entity is a run of tokens that each go on from the last."""
    try:
        tokens = coded(reduce(iadd, cells, list[Label]()))
    except TypeError:  # a list or an object in place of a tag
        return None
    parts = [part for tag in tokens.levels if (part := tags.prefix_and_type(tag, scheme))]
    if len(parts) < len(tokens.levels):
        return None

    def has_prefix(prefixes: str, codes: Ints) -> Any:
        return np.array([prefix in prefixes for prefix, _ in parts], bool).take(codes)

    at = np.flatnonzero(tokens.codes != [*tokens.levels, tags.OUTSIDE].index(tags.OUTSIDE))
    codes, types = tokens.codes[at].astype(np.intp), coded([kind for _, kind in parts])
    row, kind = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)[at], types.codes[codes]
    is_edge = np.ones(len(at) + 1, bool)
    is_edge[1:-1] = (np.diff(at) > 1) | (row[1:] != row[:-1]) | (kind[1:] != kind[:-1])
    is_edge[1:-1] |= has_prefix("ESLU", codes[:-1]) | has_prefix("BSU", codes[1:])
    edges = np.flatnonzero(is_edge)
    first, last = edges[:-1], edges[1:] - 1
    if scheme:
        is_closed = has_prefix("BI" if scheme == "iob2" else "ESLU", codes[last])
        is_whole = has_prefix("BSU", codes[first]) & is_closed
        first, last = first[is_whole], last[is_whole]
    rows = row[first].astype(np.int64)
    offset = (sizes.cumsum() - sizes)[rows]
    start, end = at[first] - offset, at[last] + 1 - offset
    return Spans(rows, start, end, Coded(kind[first], types.levels))
