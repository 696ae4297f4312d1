"""Rows under a header that go on describing the columns: units, types or questions."""

import re
from collections import Counter
from collections.abc import Sequence

from acierto._sources.columns.column_values import is_missing, is_number, rough_label

_MOST_ROWS = 2
_ENOUGH_ROWS = 4  # fewer do not show what a column usually holds
_TYPES = (
    r"(u?int(eger)?|float|double|bool(ean)?|[iuf](?=8|16|32|64))\d*|str(ing)?|text|object|category"
    "|categorical|numeric|number|discrete|continuous|varchar|texto|entero|n[uú]mero|categor[ií]a"
)
_UNIT = re.compile(
    rf"[-+–—%]+|\(.*\)|\[.*\]|<.*>|\{{.*\}}|.+\?|0 ?[-–/] ?1|(yes|s[ií]) ?/ ?no|{_TYPES}", re.I
)


def count_subheaders(rows: Sequence[Sequence[str]], *, sets: bool) -> int:
    """How many of the first rows under a header are not data."""
    for count in range(min(_MOST_ROWS, len(rows) - 2), 0, -1):
        top, below = rows[:count], rows[count:]
        if all(_describes(row, below, sets) for row in top) and top[1:] != top[:1]:
            return count
    return 0


def _describes(row: Sequence[str], below: Sequence[Sequence[str]], sets: bool) -> bool:
    """No cell could be a value that is known from below, and some are of another kind."""
    cells = set(row) - {""}
    if any(is_number(text) or is_missing(text) for text in cells):
        return False
    if not all(map(cells.isdisjoint, below)) or not _is_of_another_kind(row, below, sets):
        return False
    known = set(map(rough_label, {text for each in below for text in each}))
    return known.isdisjoint(map(rough_label, cells))


def _is_of_another_kind(row: Sequence[str], below: Sequence[Sequence[str]], sets: bool) -> bool:
    cells = {n: text for n, text in enumerate(row) if text}
    columns = {n: Counter(r[n] for r in below if n < len(r) and r[n]) for n in cells}
    if all(_UNIT.fullmatch(text) for text in cells.values()):
        return not any(_UNIT.fullmatch(text) for column in columns.values() for text in column)
    # A set such as 1|2 is text among numbers, and so may be a rare class in a file of one column.
    if sets or len(row) < 2 or len(below) < _ENOUGH_ROWS:
        return False
    among_numbers = any(column and all(map(is_number, column)) for column in columns.values())
    if len(row) > 2 and set(cells) == {0}:  # pandas gives the name of an index a row of its own
        return among_numbers
    lacks_index = not row[0] and all(is_number(each[0]) for each in below)
    over_labels = any(0 < 2 * len(column) <= column.total() for column in columns.values())
    return (among_numbers or lacks_index) and over_labels
