"""A document for a terminal or a prompt."""

import textwrap
from collections.abc import Iterator, Sequence

from rich.cells import cell_len

from acierto._report.document import Blocks, Line, Table
from acierto._report.lines import Tone

_WIDTH = 80
_MARKS = {"warning": "! ", "note": "- ", "passed": "✓ ", "failed": "✗ "}


def as_text(document: Blocks) -> str:
    return "".join(f"{line.text}\n" for line in laid_out(document))


def laid_out(document: Blocks, width: int = _WIDTH) -> Iterator[Line]:
    """The lines of the screen, each with the tone that a terminal may colour it by."""
    for place, block in enumerate(block for block in document if block):
        if place:
            yield Line("")
        if isinstance(block, Table):
            yield from _table(block, width)
        else:
            for line in block:
                yield from _wrapped(line.text, line.tone, width)


def _wrapped(text: str, tone: Tone, width: int) -> Iterator[Line]:
    if tone == "code":  # broken in two, it could not be pasted
        return iter([Line(f"  {text}", tone)])
    mark = _MARKS.get(tone, "")
    lines = textwrap.wrap(
        text,
        width,
        initial_indent=mark,
        subsequent_indent=" " * len(mark),
        break_long_words=False,
        break_on_hyphens=False,
    )
    return (Line(line, tone) for line in lines)


def _table(table: Table, width: int) -> Iterator[Line]:
    body = table.texts
    fits = _excess([table.header, *body], width) <= 0
    header = [table.header] if fits else _stacked(table)
    excess = _excess([*header, *body], width)
    longest = _widths(body)[0] - max(0, excess)
    rows = [*header, *(line for row in body for line in _folded(row, longest))]
    widths = _widths(rows)
    gap = " " * (3 if sum(widths) + 3 * len(widths) <= width else 2)
    yield from _wrapped(table.title, "heading", width)
    for place, row in enumerate(rows):
        cells = []
        for column, (cell, room) in enumerate(zip(row, widths, strict=True)):
            padding = " " * (room - cell_len(cell))
            cells.append(cell + padding if column in table.left else padding + cell)
        yield Line(f"  {gap.join(cells)}".rstrip(), "plain" if place >= len(header) else "footer")
    yield from (
        Line(f"  {line.text}", "footer") for line in _wrapped(table.caption, "plain", width - 2)
    )


def _widths(rows: Sequence[Sequence[str]]) -> list[int]:
    return [max(map(cell_len, column)) for column in zip(*rows, strict=True)]


def _excess(rows: Sequence[Sequence[str]], width: int) -> int:
    return sum(_widths(rows)) + 2 * len(rows[0]) - width


def _folded(row: Sequence[str], room: int) -> list[Sequence[str]]:
    """A row whose name is too long, with its aside on a line of its own."""
    name, _, aside = row[0].rpartition(" (")
    if not name or cell_len(row[0]) <= room:
        return [row]
    return [[name, *row[1:]], [f"  ({aside}", *[""] * len(row[1:])]]


def _stacked(table: Table) -> list[Sequence[str]]:
    """The header, with each title that is wider than its figures broken at its first space."""
    titles = [
        title.split(" ", 1) if " " in title and cell_len(title) > room else ["", title]
        for title, room in zip(table.header, _widths(table.texts), strict=True)
    ]
    return [line for line in zip(*titles, strict=True) if any(line)]
