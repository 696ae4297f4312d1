"""Refusing a workbook that would exhaust the memory, before its reader is given it."""

import re
import zipfile
from typing import IO
from xml.parsers import expat

from acierto._errors import refusal
from acierto._sources.files import limits
from acierto._sources.files.local_copy import Input

_CELL_WITH_VALUE = re.compile(rb'c r="([A-Z]{1,7})(\d{1,10})"[^>/]*>')


def check_size(source: Input) -> None:
    """The reader holds a sheet as a full rectangle, so one far cell could exhaust the memory."""
    if not zipfile.is_zipfile(source.path):
        return
    with zipfile.ZipFile(source.path) as archive:
        if sum(member.file_size for member in archive.infolist()) > limits.WORKBOOK_BYTES:
            limit = limits.WORKBOOK_BYTES // 10**6
            raise refusal("files.large_workbook", source=source.name, limit=limit)
        for name in archive.namelist():
            with archive.open(name) as member:  # reading it all also verifies its checksum
                cells = (
                    _OpenSheets().span(member) if name == "content.xml" else _cells_spanned(member)
                )
                if cells > limits.SHEET_CELLS:
                    raise refusal("files.large_sheet", source=source.name, limit=limits.SHEET_CELLS)


def _cells_spanned(member: IO[bytes]) -> int:
    rows = columns = 0
    block = b""
    while more := member.read(1 << 20):
        block = block[-200:] + more
        cells = _CELL_WITH_VALUE.findall(block)
        rows = max([rows, *map(int, {row for _, row in cells})])
        columns = max([columns, *map(column_number, {letters for letters, _ in cells})])
    return rows * columns


def column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**n for n, letter in enumerate(reversed(letters)))


class _OpenSheets:
    """Measures OpenDocument sheets, in which one element may stand for many rows or cells."""

    def __init__(self) -> None:
        self._row = self._column = self._width = self._largest = 0

    def span(self, member: IO[bytes]) -> int:
        parser = expat.ParserCreate()
        parser.StartElementHandler = self._start
        try:
            parser.ParseFile(member)
        except (expat.ExpatError, LookupError) as error:
            raise zipfile.BadZipFile from error
        return self._largest

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag == "table:table":
            self._row = self._width = 0
        elif tag == "table:table-row":
            self._row += int(attributes.get("table:number-rows-repeated", 1))
            self._column = 0
        elif tag.endswith("table-cell"):
            self._column += int(attributes.get("table:number-columns-repeated", 1))
            if "office:value-type" in attributes or "table:formula" in attributes:
                self._width = max(self._width, self._column)
                self._largest = max(self._largest, self._row * self._width)
