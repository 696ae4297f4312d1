"""How a sheet shows its numbers, such as 00000 for a postcode that is stored as 8001."""

import io
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import parse

from acierto._sources.files.sheet_marks import Position, ods_cells, xlsx_cells, xlsx_member

NumberFormat = str | int  # a format's code, or the number of one that Excel has built in
_BUILT_IN = range(1, 11)  # for whole numbers, decimals, currencies and percentages


def number_formats(path: Path, sheet: str) -> Iterator[tuple[Position, NumberFormat | None]]:
    """The format of each cell that holds a number."""
    if not zipfile.is_zipfile(path):
        yield from _xls_formats(path, sheet)
        return
    with zipfile.ZipFile(path) as archive:
        if "content.xml" in archive.namelist():
            yield from _ods_formats(archive, sheet)
        elif {"xl/workbook.xml", "xl/styles.xml"} <= set(archive.namelist()):
            yield from _xlsx_formats(archive, sheet)


def _xlsx_formats(
    archive: zipfile.ZipFile, sheet: str
) -> Iterator[tuple[Position, NumberFormat | None]]:
    with archive.open("xl/styles.xml") as content:
        styles = parse(content)
    codes: dict[str | None, NumberFormat | None] = {str(number): number for number in _BUILT_IN}
    for code in styles.iterfind("{*}numFmts/{*}numFmt"):
        codes[code.get("numFmtId")] = code.get("formatCode")
    listed = enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
    formats = {str(n): codes.get(style.get("numFmtId")) for n, style in listed}
    if any(formats.values()):
        with archive.open(xlsx_member(archive, sheet)) as content:
            for position, cell in xlsx_cells(content):
                if len(cell) and cell.get("t", "n") == "n":
                    yield position, formats.get(cell.get("s", "0"))


def _xls_formats(path: Path, sheet: str) -> Iterator[tuple[Position, NumberFormat | None]]:
    import xlrd  # type: ignore[import-untyped]

    with xlrd.open_workbook(path, io.StringIO(), formatting_info=True, ragged_rows=True) as book:
        for row, cells in enumerate(book.sheet_by_name(sheet).get_rows()):
            for column, cell in enumerate(cells):
                if cell.ctype == xlrd.XL_CELL_NUMBER:
                    code = book.format_map.get(book.xf_list[cell.xf_index].format_key)
                    yield (row, column), code and code.format_str


def _ods_formats(
    archive: zipfile.ZipFile, sheet: str
) -> Iterator[tuple[Position, NumberFormat | None]]:
    """Its styles have no codes. What a cell shows is enough to tell how many digits it has."""
    with archive.open("content.xml") as content:
        for rows, columns, cell in ods_cells(content, sheet):
            if re.fullmatch(r"[0-9]+", shown := "".join(cell.itertext()).strip()):
                yield from (((rows[0], column), "0" * len(shown)) for column in columns)
