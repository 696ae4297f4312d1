"""A document as an Excel workbook: the conclusion first, then a sheet for each table."""

import io
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from textwrap import wrap
from typing import Any

from xlsxwriter import Workbook  # type: ignore[import-untyped]

from acierto._messages import Language
from acierto._output import write_sheet_text
from acierto._report import cells
from acierto._report.cells import Cell
from acierto._report.cover import cover_of
from acierto._report.document import (
    ChangeTable,
    Detailed,
    Document,
    Line,
    Ranges,
    Sentences,
    Table,
)
from acierto._report.matrix import MatrixView

_LONGEST_SHEET_NAME = 31
_BARRED_IN_NAMES = re.compile(r"[\[\]:*?/\\'\"«»]")
_TEXT_WIDTH, _WIDEST_COLUMN, _NARROWEST_COLUMN = 100, 50, 9  # in characters
_FONT_SIZE = 11
_HEADER_ROW = 2
_MARKS = {"warning": "⚠ ", "passed": "✓ ", "failed": "✗ "}
_LOOKS: dict[str, dict[str, Any]] = {
    "lead": {"bold": True, "font_size": 14},
    "heading": {"bold": True},
    "warning": {"font_color": "#9a4300"},
    "failed": {"font_color": "#9a4300", "bold": True},
    "footer": {"font_color": "#55606d", "font_size": 9},
}


def as_workbook(document: Document) -> bytes:
    content, language = io.BytesIO(), document.language
    with Workbook(content, {"in_memory": True}) as book:
        writer = _Writer(book)
        writer.add_lines(language.say("workbook.conclusion"), list(_summary(document)))
        for section in document.unfolded:
            if table := _table_of(section, language):
                writer.add_table(_with_limits_apart(table, language))
    return content.getvalue()


def _summary(document: Document) -> Iterator[Line]:
    cover = cover_of(document)
    lead, *support = cover.conclusion
    yield from (Line(lead, "lead"), *map(Line, support), Line(""))
    if notices := [*document.requirements, *document.findings]:
        yield from (*notices, Line(""))
    for section in document.unfolded:
        if isinstance(section, Sentences):
            yield from (line for lines in section.paragraphs for line in (*lines, Line("")))
    yield from (Line(text, "footer") for text in (*cover.footer, cover.methods))


def _table_of(section: Table | Sentences | Detailed | None, language: Language) -> Table | None:
    block = (section.whole or section.full)() if isinstance(section, Detailed) else section
    if isinstance(block, Sentences):
        return None  # it is on the first sheet
    if isinstance(block, MatrixView):
        rows = [
            [Cell(name), *(cells.count(square.mass, language) for square in row)]
            for name, row in zip(block.whole_names, block.cells, strict=True)
        ]
        classes = [*block.whole_names, *block.predictions[len(block.whole_names) :]]
        title = language.say("charts.confusion.title")
        return Table([language.say("report.axes"), *classes], rows, title, block.omissions)
    if isinstance(block, Ranges):
        table = block.table or _ranges_table(block, language)
        return replace(table, title=language.say("charts.metrics.title"))
    return block.table if isinstance(block, ChangeTable) else block


def _ranges_table(block: Ranges, language: Language) -> Table:
    rows = [
        [
            Cell(one.label),
            cells.figure(one.metric, one.estimate.value, language),
            cells.interval(one.metric, one.estimate, language),
        ]
        for one in block.ranges
    ]
    return Table(["", language.say("report.value"), language.say("workbook.interval")], rows)


def _with_limits_apart(table: Table, language: Language) -> Table:
    """A spreadsheet's cell holds one number, so an interval takes two columns."""
    columns = []
    for at, heading in enumerate(table.header):
        column = [row[at] for row in table.rows]
        if not any(isinstance(cell.value, tuple) for cell in column):
            columns.append((heading, column))
            continue
        for side, key in enumerate(("workbook.low", "workbook.high")):
            limits = [_limit(cell, side, language) for cell in column]
            columns.append((language.say(key, heading=heading), limits))
    return Table.of_columns(columns, table.title, caption=table.caption)


def _limit(cell: Cell, side: int, language: Language) -> Cell:
    if not isinstance(cell.value, tuple):
        return cell
    return Cell(language.number(cell.value[side]), cell.value[side], cell.kind)


def _number_format(kind: str, value: float) -> str:
    """Excel shows these with the reader's own decimal mark."""
    if kind == "threshold":
        return "General"
    if kind == "count" and value == round(value):
        return "#,##0"
    decimals = 3 if kind == "figure" else 2
    return "0.0E+00" if value and not round(value, decimals) else "#,##0." + "0" * decimals


def _height(text: str, width: int, font_size: float = _FONT_SIZE) -> float:
    """In points. Not every spreadsheet fits a row to its wrapped text."""
    lines = wrap(text, int(0.9 * width * _FONT_SIZE / font_size))
    return 1.35 * font_size * max(1, len(lines)) + 3


class _Writer:
    def __init__(self, book: Any) -> None:
        self._book = book
        self._look = cache(lambda **properties: book.add_format(properties))

    def add_lines(self, title: str, lines: Sequence[Line]) -> None:
        sheet = self._sheet(title)
        sheet.hide_gridlines(2)
        sheet.set_column(0, 0, _TEXT_WIDTH)
        for row, line in enumerate(lines):
            look = self._look(text_wrap=True, valign="top", **_LOOKS.get(line.tone, {}))
            size = _LOOKS.get(line.tone, {}).get("font_size", _FONT_SIZE)
            sheet.set_row(row, _height(line.text, _TEXT_WIDTH, size))
            write_sheet_text(sheet, row, 0, _MARKS.get(line.tone, "") + line.text, look)

    def add_table(self, table: Table) -> None:
        sheet, widths = self._sheet(table.title), []
        write_sheet_text(sheet, 0, 0, table.title, self._look(**_LOOKS["lead"]))
        for at, heading in enumerate(table.header):
            column = [row[at] for row in table.rows]
            align = "left" if all(cell.kind == "text" for cell in column) else "right"
            look = self._look(bold=True, bottom=1, bg_color="#eef2f6", text_wrap=True, align=align)
            write_sheet_text(sheet, _HEADER_ROW, at, heading, look)
            for row, cell in enumerate(column, _HEADER_ROW + 1):
                self._write(sheet, row, at, cell, align)
            texts = [*heading.split(), *(cell.whole or cell.text for cell in column)]
            widths.append(min(_WIDEST_COLUMN, max(_NARROWEST_COLUMN, *map(len, texts), 0) + 4))
            sheet.set_column(at, at, widths[-1])
        sheet.set_row(_HEADER_ROW, max(map(_height, table.header, widths)))
        sheet.freeze_panes(_HEADER_ROW + 1, 1)
        if table.caption:
            row, look = _HEADER_ROW + len(table.rows) + 2, self._look(text_wrap=True, valign="top")
            sheet.merge_range(row, 0, row, max(1, len(widths) - 1), "", look)
            write_sheet_text(sheet, row, 0, table.caption, look)
            sheet.set_row(row, _height(table.caption, sum(widths)))

    def _write(self, sheet: Any, row: int, column: int, cell: Cell, align: str) -> None:
        if isinstance(cell.value, int | float) and math.isfinite(cell.value):
            look = self._look(num_format=_number_format(cell.kind, cell.value))
            sheet.write_number(row, column, cell.value, look)
        else:
            write_sheet_text(sheet, row, column, cell.whole or cell.text, self._look(align=align))

    def _sheet(self, title: str) -> Any:
        """Excel wants a short name, unlike the others and without certain marks."""
        place = f"{len(self._book.worksheets()) + 1}"
        name = f"{place} {_BARRED_IN_NAMES.sub('', title)}"
        # Excel counts in UTF-16, where an emoji takes two places.
        units = name.encode("utf-16-le", "ignore")[: 2 * _LONGEST_SHEET_NAME]
        sheet = self._book.add_worksheet(units.decode("utf-16-le", "ignore").strip())
        sheet.set_landscape()
        sheet.fit_to_pages(1, 0)
        return sheet
