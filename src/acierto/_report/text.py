"""A document for a terminal or a prompt."""

import textwrap
from collections.abc import Iterator

from rich.cells import cell_len

from acierto._report.document import Document, Line, Table, Tone

_WIDTH = 80
_MARKS = {"warning": "! ", "note": "- ", "passed": "✓ ", "failed": "✗ "}


def as_text(document: Document) -> str:
    return "".join(f"{line.text}\n" for line in laid_out(document))


def laid_out(document: Document, width: int = _WIDTH) -> Iterator[Line]:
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
    rows = [table.header, *table.rows]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    gap = " " * (3 if sum(widths) + 3 * len(widths) <= width else 2)
    yield from _wrapped(table.title, "heading", width)
    for place, row in enumerate(rows):
        cells = []
        for column, (cell, room) in enumerate(zip(row, widths, strict=True)):
            padding = " " * (room - cell_len(cell))
            cells.append(cell + padding if column in table.left else padding + cell)
        yield Line(f"  {gap.join(cells)}".rstrip(), "plain" if place else "footer")
    yield from (
        Line(f"  {line.text}", "footer") for line in _wrapped(table.caption, "plain", width - 2)
    )
