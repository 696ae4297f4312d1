"""Fitting a table to the page: a wide one is split, and never shrunk or clipped."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from acierto._report.document import Table

# Widths in characters.
_PAPER, _PHONE = 105, 44
_WIDEST_COLUMN, _GAP = 30, 3


def split_to_fit(table: Table) -> list[Table]:
    """Tables that each fit A4 and repeat the rows' names. The last one has the caption."""
    parts: list[list[int]] = [[0]]
    for columns in _inseparable(table):
        if len(parts[-1]) > 1 and _width(table, [*parts[-1], *columns]) > _PAPER:
            parts.append([0])
        parts[-1] += columns
    return [
        replace(
            table,
            header=[table.header[at] for at in columns],
            rows=[[row[at] for at in columns] for row in table.rows],
            left=[place for place, at in enumerate(columns) if at in table.left],
            ranges=table.ranges if table.range_column in columns[1:] else (),
            range_column=columns.index(table.range_column) if table.range_column in columns else 0,
            anchors=table.anchors if columns is parts[0] else (),
            caption=table.caption if columns is parts[-1] else "",
        )
        for columns in parts
    ]


def fits_a_phone(table: Table) -> bool:
    return _width(table, range(len(table.header))) <= _PHONE


def _inseparable(table: Table) -> Iterator[list[int]]:
    """Each figure's column, with those of its mark and its interval."""
    group: list[int] = []
    for at, heading in enumerate(table.header[1:], 1):
        is_interval = any(isinstance(row[at].value, tuple) for row in table.rows)
        if group and heading and not is_interval:
            yield group
            group = []
        group.append(at)
    yield group


def _width(table: Table, columns: Sequence[int]) -> int:
    """Headings and long names wrap, and a drawn interval takes the room that is left."""
    width = 0
    for at in columns:
        texts = [*table.header[at].split(), *(row[at].whole or row[at].text for row in table.rows)]
        width += _GAP + min(_WIDEST_COLUMN, max(map(len, texts), default=0))
    return width
