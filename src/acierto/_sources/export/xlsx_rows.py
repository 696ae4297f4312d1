"""Rows written out as a workbook, in which numbers are numbers and text stays text."""

import math
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from acierto._errors import refusal

_MOST_ROWS, _MOST_COLUMNS, _LONGEST_TEXT = 1_048_575, 16_384, 32_767  # below one row of names
_EXACT_DIGITS = 15
_WIDEST = 50
_ROWS_MEASURED = 200
# No leading zero and no plus sign, which belong to codes and telephone numbers.
_WRITTEN = {
    mark: re.compile(
        rf"-?(0|[1-9]\d{{0,{_EXACT_DIGITS - 1}}})([{mark}]\d+([eE][-+]?\d+)?|e-\d\d)?", re.A
    )
    for mark in ".,"
}
_MAY_BE_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}[.,]\d{3}")


def check_fits(target: str, columns: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    for kind, count, limit in (
        ("rows", len(rows), _MOST_ROWS),
        ("columns", len(columns), _MOST_COLUMNS),
    ):
        if count > limit:
            raise refusal(f"files.xlsx_{kind}", path=target, count=count, limit=limit)


def write_sheet(
    draft: Path,
    columns: Sequence[str],
    rows: Sequence[Sequence[object]],
    as_text: Callable[[object], str],
) -> None:
    import xlsxwriter  # type: ignore[import-untyped]

    are_numbers = [_holds_written_numbers([row[n] for row in rows]) for n in range(len(columns))]
    with TemporaryDirectory(prefix="acierto-") as folder, draft.open("wb") as file:
        book = xlsxwriter.Workbook(
            file, {"constant_memory": True, "tmpdir": folder, "use_zip64": True}
        )
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, len(rows), len(columns) - 1)
        sheet.set_row(0, None, book.add_format({"bold": True}))
        try:
            for n, name in enumerate(columns):
                longest = max(len(as_text(row[n])) for row in (columns, *rows[:_ROWS_MEASURED]))
                sheet.set_column(n, n, min(longest + 4, _WIDEST))
                _write_text(sheet, 0, n, name, name)
            for line, row in enumerate(rows, 1):
                for n, cell in enumerate(row):
                    if are_numbers[n] and cell:
                        sheet.write_number(line, n, float(str(cell).replace(",", ".")))
                    elif isinstance(cell, bool):
                        sheet.write_boolean(line, n, cell)
                    elif _is_exact_number(cell):
                        sheet.write_number(line, n, cell)
                    elif text := as_text(cell):
                        _write_text(sheet, line, n, text, columns[n])
        finally:
            try:
                book.close()
            except xlsxwriter.exceptions.FileCreateError as error:
                raise error.args[0] from None  # the OSError, which the caller words


def _is_exact_number(cell: object) -> bool:
    if isinstance(cell, float):
        return math.isfinite(cell)
    return isinstance(cell, int) and abs(cell) < 10**_EXACT_DIGITS


def _holds_written_numbers(cells: Sequence[object]) -> bool:
    """Whether a column of text, as all of a CSV file's are, loses nothing as numbers."""
    if not all(cell is None or isinstance(cell, str) for cell in cells):
        return False
    texts = {str(cell) for cell in cells if cell}
    if not any(all(map(pattern.fullmatch, texts)) for pattern in _WRITTEN.values()):
        return False
    marked = [text for text in texts if "." in text or "," in text]
    numbers = {float(text.replace(",", ".")) for text in texts}
    is_ambiguous = bool(marked) and all(map(_MAY_BE_THOUSANDS.fullmatch, marked))
    are_codes = len(numbers) < len(texts) and max(numbers) > 1  # as 1.1 beside 1.10
    return all(map(math.isfinite, numbers)) and not (is_ambiguous or are_codes)


def _write_text(sheet: Any, row: int, column: int, text: str, name: str) -> None:
    text = text.encode(errors="backslashreplace").decode()
    if len(text) > _LONGEST_TEXT:
        raise refusal("files.xlsx_text", name=name, limit=_LONGEST_TEXT)
    if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take it for markup
        sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    else:
        sheet.write_string(row, column, text)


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
