"""Refusing a workbook that would exhaust the memory, before its reader is given it."""

import math
import re
import zipfile
from collections.abc import Collection
from dataclasses import dataclass
from typing import IO
from xml.parsers import expat

from acierto._errors import refusal
from acierto._messages import Message, message
from acierto._sources.files import limits
from acierto._sources.files.local_copy import Input
from acierto._sources.files.sheet_marks import column_number, xlsx_member

_CELL_WITH_VALUE = re.compile(rb'c r="([A-Z]{1,7})(\d{1,10})"[^>/]*>')


@dataclass
class _Extent:
    """The first and last row and column that hold a value, from 1, and how many cells do."""

    top: float = math.inf
    left: float = math.inf
    bottom: int = 0
    right: int = 0
    filled: int = 0

    def add(self, rows: Collection[int], columns: Collection[int], cells: int) -> None:
        self.top, self.bottom = min([self.top, *rows]), max([self.bottom, *rows])
        self.left, self.right = min([self.left, *columns]), max([self.right, *columns])
        self.filled += cells

    def check(self, source: str | Message) -> None:
        if self.bottom * self.right > limits.SHEET_CELLS:
            raise refusal("files.large_sheet", source=source, limit=limits.SHEET_CELLS)
        area = (self.bottom - self.top + 1) * (self.right - self.left + 1) if self.filled else 0
        if area > max(limits.SPARSE_SHEET_CELLS, 100 * self.filled):
            reach = {"row": str(self.bottom), "column": str(self.right)}
            raise refusal("files.sparse_sheet", source=source, filled=self.filled, **reach)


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
                if name == "content.xml":  # OpenDocument's sheets are all loaded, used or not
                    for sheet in _OpenSheets().measure(member):
                        sheet.check(message("files.some_sheet", source=source.name))
                while member.read(1 << 20):
                    pass


def check_sheet(source: Input, sheet: str) -> None:
    """The same for one sheet of an .xlsx file, whose other sheets need never be loaded."""
    if not zipfile.is_zipfile(source.path):
        return
    with zipfile.ZipFile(source.path) as archive:
        if "xl/workbook.xml" in archive.namelist():
            with archive.open(xlsx_member(archive, sheet)) as member:
                _extent_of(member).check(f"{source.name} [{sheet}]")


def _extent_of(member: IO[bytes]) -> _Extent:
    extent, block = _Extent(), b""
    while more := member.read(1 << 20):
        block = block[-200:] + more
        cells = _CELL_WITH_VALUE.findall(block)
        rows, columns = {row for _, row in cells}, {letters for letters, _ in cells}
        extent.add(list(map(int, rows)), list(map(column_number, columns)), len(cells))
    return extent


class _OpenSheets:
    """Measures OpenDocument sheets, in which one element may stand for many rows or cells."""

    def __init__(self) -> None:
        self._row = self._column = self._height = 0
        self._sheets = [_Extent()]

    def measure(self, member: IO[bytes]) -> list[_Extent]:
        parser = expat.ParserCreate()
        parser.StartElementHandler = self._start
        try:
            parser.ParseFile(member)
        except (expat.ExpatError, LookupError) as error:
            raise zipfile.BadZipFile from error
        return self._sheets

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag == "table:table":
            self._row = 0
            self._sheets.append(_Extent())
        elif tag == "table:table-row":
            self._height = int(attributes.get("table:number-rows-repeated", 1))
            self._row, self._column = self._row + self._height, 0
        elif tag.endswith("table-cell"):
            width = int(attributes.get("table:number-columns-repeated", 1))
            self._column += width
            if "office:value-type" in attributes or "table:formula" in attributes:
                rows = self._row - self._height + 1, self._row
                columns = self._column - width + 1, self._column
                self._sheets[-1].add(rows, columns, self._height * width)
