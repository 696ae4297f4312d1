"""Rows written out as a workbook, in which numbers are numbers and text stays text."""

import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from acierto._errors import refusal
from acierto._output import write_sheet_text

_MOST_ROWS, _MOST_COLUMNS, _LONGEST_TEXT = 1_048_575, 16_384, 32_767  # below one row of names
_EXACT_DIGITS = 15
_LONGEST_LIST, _BREAKS_A_LIST = 255, re.compile(r'^[=@+]|[,"\x00-\x1f]')  # within a cell's rule
_WIDEST = 50
_ROWS_MEASURED = 200


@dataclass(frozen=True)
class Formatted:
    """A cell, and the format in which the workbook that it came from shows it if it is a number."""

    value: object
    number_format: str | int

    def __str__(self) -> str:
        return str(self.value)


def check_fits(target: str, *, rows: int, columns: int) -> None:
    for kind, count, limit in (
        ("rows", rows, _MOST_ROWS),
        ("columns", columns, _MOST_COLUMNS),
    ):
        if count > limit:
            raise refusal(f"files.xlsx_{kind}", path=target, count=count, limit=limit)


def write_sheet(
    draft: Path,
    columns: Sequence[str],
    rows: Sequence[Sequence[object]],
    as_text: Callable[[object], str],
    choices: Mapping[str, Sequence[object]],
) -> None:
    import xlsxwriter  # type: ignore[import-untyped]

    with TemporaryDirectory(prefix="acierto-") as folder, draft.open("wb") as file:
        book = xlsxwriter.Workbook(
            file, {"constant_memory": True, "tmpdir": folder, "use_zip64": True}
        )
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, len(rows), len(columns) - 1)
        sheet.set_row(0, None, book.add_format({"bold": True}))
        look = cache(lambda shown: shown and book.add_format({"num_format": shown}))
        dates = [_date_format(row[n] for row in rows) for n in range(len(columns))]
        try:
            for n, name in enumerate(columns):
                longest = max(len(as_text(row[n])) for row in (columns, *rows[:_ROWS_MEASURED]))
                sheet.set_column(n, n, min(longest + 4, _WIDEST))
                _write_text(sheet, 0, n, name, name)
            for line, row in enumerate(rows, 1):
                for n, cell in enumerate(row):
                    shown = None
                    if isinstance(cell, Formatted):
                        shown, cell = cell.number_format, cell.value
                    if _is_excel_date(cell):
                        sheet.write_datetime(line, n, cell, look(dates[n]))
                    elif isinstance(cell, bool):
                        sheet.write_boolean(line, n, cell)
                    elif _is_exact_number(cell):
                        sheet.write_number(line, n, cell, look(shown))
                    elif text := as_text(cell):
                        _write_text(sheet, line, n, text, columns[n])
            for name, offered in choices.items():
                _offer(book, sheet, columns.index(name), len(rows), list(map(as_text, offered)))
        finally:
            try:
                book.close()
            except xlsxwriter.exceptions.FileCreateError as error:
                raise error.args[0] from None  # the OSError, which the caller words


def _offer(book: Any, sheet: Any, column: int, rows: int, choices: Sequence[str]) -> None:
    """A drop-down, which takes other values too, since a true class may never be predicted."""
    source: Sequence[str] | str = choices
    if len(",".join(choices)) > _LONGEST_LIST or any(map(_BREAKS_A_LIST.search, choices)):
        listed = book.add_worksheet()
        listed.hide()
        for line, choice in enumerate(choices):
            _write_text(listed, line, 0, choice, choice)
        source = f"={listed.name}!$A$1:$A${len(choices)}"
    rule = {"validate": "list", "source": source, "error_type": "warning"}
    sheet.data_validation(1, column, rows, column, rule)


def _date_format(cells: Iterable[object]) -> str:
    """Frames store dates as midnights."""
    has_times = any(isinstance(cell, datetime) and cell.time() != time() for cell in cells)
    return "yyyy-mm-dd hh:mm:ss" if has_times else "yyyy-mm-dd"


def _is_excel_date(cell: object) -> bool:
    """Excel has no time zones, and no sound dates before 1901."""
    return isinstance(cell, date) and cell.year > 1900 and not getattr(cell, "tzinfo", None)


def _is_exact_number(cell: object) -> bool:
    if isinstance(cell, float):
        return math.isfinite(cell)
    return isinstance(cell, int) and abs(cell) < 10**_EXACT_DIGITS


def _write_text(sheet: Any, row: int, column: int, text: str, name: str) -> None:
    text = text.encode(errors="backslashreplace").decode()
    if len(text) > _LONGEST_TEXT:
        raise refusal("files.xlsx_text", name=name, limit=_LONGEST_TEXT)
    write_sheet_text(sheet, row, column, text)


def looks_saved_by_excel(path: str) -> bool:
    """A workbook, or text with what Excel puts in it: a byte order mark, or semicolons."""
    try:
        if not Path(path).is_file():
            return False
        with open(path, "rb") as file:
            first = file.readline(4096)
    except OSError:
        return False
    is_workbook = re.search(r"\.xls[xmb]?$", path, re.I) is not None
    has_semicolons = b"\0" not in first and first.count(b";") > first.count(b",")
    is_text = re.search(r"\.(csv|tsv|txt)$", path, re.I) is not None
    return is_workbook or (
        is_text and (has_semicolons or first.startswith((b"\xef\xbb\xbf", b"\xff\xfe")))
    )
