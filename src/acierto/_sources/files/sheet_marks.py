"""What calamine leaves out of a sheet: error values, unsaved formulas, and merges in ods."""

import io
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from typing import IO
from xml.etree.ElementTree import Element, iterparse, parse

Position = tuple[int, int]  # a row and a column, from 0
_ERROR_OR_FORMULA = re.compile(rb"""t=["']e["']|[<:]f[ />]""")
_CALCULATE_ON_LOAD = re.compile(rb"""fullCalcOnLoad=["'](1|true)""")
_REFERENCE = re.compile(r"([A-Z]+)(\d+)")


@dataclass
class Marks:
    errors: dict[Position, str] = field(default_factory=dict)
    unsaved: set[Position] = field(default_factory=set)  # formulas that were never calculated
    merged: list[tuple[Position, Position]] = field(default_factory=list)  # first and last cell


def read_marks(path: Path, sheet: str) -> Marks:
    if not zipfile.is_zipfile(path):
        return _xls_marks(path, sheet)
    with zipfile.ZipFile(path) as archive:
        if "content.xml" in archive.namelist():
            with archive.open("content.xml") as content:
                return _ods_marks(content, sheet)
        if "xl/workbook.xml" in archive.namelist():
            with archive.open(xlsx_member(archive, sheet)) as content:
                return _xlsx_marks(content, may_hold_stand_ins=_asks_to_be_calculated(archive))
    return Marks()


def _xls_marks(path: Path, sheet: str) -> Marks:
    import xlrd  # type: ignore[import-untyped]

    try:
        with xlrd.open_workbook(path, io.StringIO(), on_demand=True, ragged_rows=True) as book:
            rows = list(book.sheet_by_name(sheet).get_rows())
    except (xlrd.XLRDError, xlrd.compdoc.CompDocError) as error:
        raise ValueError from error
    return Marks(
        {
            (row, column): xlrd.error_text_from_code.get(cell.value, "#N/A")
            for row, cells in enumerate(rows)
            for column, cell in enumerate(cells)
            if cell.ctype == xlrd.XL_CELL_ERROR
        }
    )


def column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**n for n, letter in enumerate(reversed(letters)))


def _local(name: str) -> str:
    return name.rpartition("}")[2]


def _attributes(element: Element) -> dict[str, str]:
    return {_local(name): value for name, value in element.items()}


def xlsx_member(archive: zipfile.ZipFile, sheet: str) -> str:
    def listed(member: str, tag: str) -> Iterator[dict[str, str]]:
        with archive.open(member) as content:
            return map(_attributes, parse(content).iterfind(f".//{{*}}{tag}"))

    ids = {each["name"]: each["id"] for each in listed("xl/workbook.xml", "sheet")}
    links = listed("xl/_rels/workbook.xml.rels", "Relationship")
    target = {each["Id"]: each["Target"] for each in links}[ids[sheet]]
    members = {name.lower(): name for name in archive.namelist()}
    return members["xl/" + target.lower().removeprefix("/").removeprefix("xl/")]


def _asks_to_be_calculated(archive: zipfile.ZipFile) -> bool:
    return _CALCULATE_ON_LOAD.search(archive.read("xl/workbook.xml")) is not None


def _xlsx_marks(content: IO[bytes], *, may_hold_stand_ins: bool) -> Marks:
    """XlsxWriter saves 0 for each formula, and asks whoever opens the file to calculate them."""
    marks = Marks()
    if not _ERROR_OR_FORMULA.search(content.read()):  # far quicker than parsing
        return marks
    content.seek(0)
    zeros: list[Position] = []
    calculated: set[int] = set()  # the columns in which some formula has another value
    for position, cell in xlsx_cells(content):
        held = {_local(child.tag): child.text for child in cell}
        is_empty_text = cell.get("t") == "str" and "v" in held
        if cell.get("t") == "e":
            marks.errors[position] = held.get("v") or "#N/A"
        elif "f" not in held:
            continue
        elif not (held.get("v") or "is" in held or is_empty_text):
            marks.unsaved.add(position)
        elif may_hold_stand_ins and held.get("v") == "0" and cell.get("t", "n") == "n":
            zeros.append(position)
        else:
            calculated.add(position[1])
    marks.unsaved.update(position for position in zeros if position[1] not in calculated)
    return marks


def xlsx_cells(content: IO[bytes]) -> Iterator[tuple[Position, Element]]:
    row = 0
    for _, element in iterparse(content):
        if _local(element.tag) != "row":
            continue
        row, column = int(element.get("r", row + 1)), 0
        for cell in element:
            reference = _REFERENCE.fullmatch(cell.get("r", ""))
            column = column_number(reference[1].encode()) if reference else column + 1
            yield (row - 1, column - 1), cell
        element.clear()


def _ods_marks(content: IO[bytes], sheet: str) -> Marks:
    marks = Marks()
    for rows, columns, cell in ods_cells(content, sheet):
        given = _attributes(cell)
        shown = "".join(cell.itertext()).strip()
        if given.get("value-type") == "error":
            marks.errors |= dict.fromkeys(product(rows, columns), shown or "#N/A")
        elif "formula" in given and "value-type" not in given and not len(cell):
            marks.unsaved.update(product(rows, columns))
        if (height := int(given.get("number-rows-spanned", 1))) > 1:
            width = int(given.get("number-columns-spanned", 1))
            first = rows[0], columns[0]
            marks.merged.append((first, (first[0] + height - 1, first[1] + width - 1)))
    return marks


def ods_cells(content: IO[bytes], sheet: str) -> Iterator[tuple[range, range, Element]]:
    """Each cell's element, with the rows and columns over which it is repeated."""
    rows, name = range(0), None
    for event, element in iterparse(content, ("start", "end")):
        if (event, _local(element.tag)) == ("start", "table"):
            rows, name = range(0), _attributes(element).get("name")
        elif (event, _local(element.tag)) == ("end", "table-row"):
            rows, columns = _following(rows, element, "number-rows-repeated"), range(0)
            for cell in element if name == sheet else ():
                columns = _following(columns, cell, "number-columns-repeated")
                yield rows, columns, cell
            element.clear()


def _following(previous: range, element: Element, repeats: str) -> range:
    return range(previous.stop, previous.stop + int(_attributes(element).get(repeats, 1)))
