"""Excel and OpenDocument workbooks."""

import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from xml.etree.ElementTree import ParseError

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    MergedCellsNotSupported,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from acierto._errors import InputError, refusal
from acierto._labels.spelling import is_missing_word
from acierto._messages import Message
from acierto._sources.columns.column_names import fold
from acierto._sources.files.duckdb_session import DuckDBSession
from acierto._sources.files.json_file import store
from acierto._sources.files.local_copy import Input
from acierto._sources.files.number_formats import NumberFormat, number_formats
from acierto._sources.files.part import JSON, Part, header_names
from acierto._sources.files.repair.layout import (
    Record,
    Row,
    TableShape,
    filled,
    find_layout,
    roles_in,
)
from acierto._sources.files.repair.sieve import Sieve
from acierto._sources.files.sheet_marks import Marks, Position, read_marks
from acierto._sources.files.workbook_size import check_sheet, check_size
from acierto._sources.table import SAMPLE_ROWS, row_of

_SLOW_BYTES = 1 << 20


@dataclass(frozen=True)
class Sheet:
    rows: list[Row]  # in which errors and unsaved formulas are empty cells
    left: int  # the column at which the rows start
    merged: list[tuple[Position, Position]]

    def put(self, position: Position, value: object) -> None:
        """Set a cell, unless it is outside the columns that hold something."""
        row, column = position[0], position[1] - self.left
        width = len(self.rows[-1])
        if 0 <= column < width:
            self.rows.extend([""] * width for _ in range(len(self.rows), row + 1))
            self.rows[row] = self.rows[row] or [""] * width
            self.rows[row][column] = value


def marks_of(source: Input, sheet: str) -> Marks:
    with _refusing_damage(source.name):
        return read_marks(source.path, sheet)


def read_sheets(source: Input, sheet: str | None) -> dict[str, Sheet]:
    """The sheet asked for, or else each visible one that is not empty."""
    with _refusing_damage(source.name), source.path.open("rb") as file:
        check_size(source)
        book = CalamineWorkbook.from_filelike(file)
        sheets = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
        if sheet is None:
            names = [each.name for each in sheets if each.visible == SheetVisibleEnum.Visible]
        else:
            names = [_find_sheet(sheet, [each.name for each in sheets], source.name)]
        grids = {}
        for name in names:
            check_sheet(source, name)
            cells, merged = _cells_and_merges(book, name)
            top, left = cells.start or (0, 0)
            above: list[Row] = [[]] * top
            rows = [*above, *(list(map(_value, row)) for row in cells.to_python())]
            grids[name] = Sheet(rows, left, merged)
    grids = {name: grid for name, grid in grids.items() if any(map(filled, grid.rows))}
    if not grids:
        raise refusal("files.empty", source=source.name)
    return grids


def _cells_and_merges(
    book: CalamineWorkbook, name: str
) -> tuple[CalamineSheet, list[tuple[Position, Position]]]:
    try:
        cells = book.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:  # those of an OpenDocument are among its marks
        return book.get_sheet_by_name(name, load_merged_cells=False), []
    return cells, cells.merged_cell_ranges


@contextmanager
def _refusing_damage(name: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except BaseException as error:
        damage = (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError)
        # A panic in the reader's Rust code has no class that can be imported.
        if (
            isinstance(error, (*damage, ValueError, KeyError, ParseError))
            or type(error).__name__ == "PanicException"
        ):
            raise refusal("files.damaged_workbook", source=name) from None
        raise


class _Moment(str):
    """A date or a time, as text."""


def _value(cell: object) -> object:
    """A workbook stores every number as a float."""
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 2**53:
        return int(cell)
    return cell if isinstance(cell, str | int | float) else _Moment(cell)


def _find_sheet(given: str, names: list[str], source: str) -> str:
    alike = [name for name in names if fold(name) == fold(given)]
    if given in names or len(alike) == 1:
        return given if given in names else alike[0]
    if given in (str(position + 1) for position in range(len(names))):
        return names[int(given) - 1]
    raise refusal("files.unknown_sheet", source=source, name=given, names=names)


def _sheet_with_data(grids: dict[str, Sheet], source: str) -> str:
    """The one that names most of our columns, or failing that the only one with a table."""

    def merit(rows: list[Row]) -> tuple[int, bool]:
        layout = find_layout(_first_rows(rows))
        roles = min(2, roles_in(layout.header or [])) if layout.body else 0
        return roles, roles == 2 or (layout.width > 1 and len(layout.body) > 1)

    merits = {name: merit(grid.rows) for name, grid in grids.items()}
    best = [name for name in grids if merits[name] == max(merits.values())]
    if len(best) > 1:
        raise refusal("files.several_tables", source=source, names=best, example=best[-1])
    return best[0]


def _first_rows(rows: list[Row]) -> list[Row]:
    return rows[: next(n for n, row in enumerate(rows) if filled(row)) + SAMPLE_ROWS]


def _fill_merged(grid: Sheet, merged: list[tuple[Position, Position]], start: int) -> None:
    """Give a cell that is merged down a column to each row beside it.

    A row with nothing of its own is only the lower half of the one above, and stays empty.
    """
    for (top, column), (bottom, right) in merged:
        index = column - grid.left
        if start <= top < len(grid.rows) and column == right and 0 <= index < len(grid.rows[top]):
            for row in filter(filled, grid.rows[top + 1 : bottom + 1]):
                row[index] = grid.rows[top][index]


def _with_errors(grid: Sheet, marks: Marks, layout: TableShape, sieve: Sieve) -> list[Record]:
    """The rows of data, in which an error value is a missing one.

    A total may hold errors too, so they are put in after the sieve, but for rows of nothing else.
    """
    errors = {
        (row, column): text if is_missing_word(text, ()) else "#N/A"
        for (row, column), text in marks.errors.items()
        if row >= layout.start and 0 <= column - grid.left < layout.width
    }
    alone = [at for at in errors if at[0] >= len(grid.rows) or not filled(grid.rows[at[0]])]
    for position in alone:
        grid.put(position, errors[position])
    records = list(sieve.data(list(enumerate(grid.rows, 1))[layout.start :]))
    for position, text in errors.items():
        grid.put(position, text)  # the records hold the same lists
    return records


def _first_unsaved(grid: Sheet, marks: Marks, layout: TableShape, kept: set[int]) -> dict[int, int]:
    """For each column, the first row number with an unsaved formula, but for totals and titles."""
    return {
        column - grid.left: row + 1
        for row, column in sorted(marks.unsaved, reverse=True)
        if row >= layout.start
        and (row + 1 in kept or row >= len(grid.rows) or not filled(grid.rows[row]))
    }


class SheetPart(Part):
    place_of = staticmethod(row_of)

    def __init__(
        self, source: Input, engine: DuckDBSession, sheet: str | None, *, sets: bool = False
    ) -> None:
        if source.path.stat().st_size > _SLOW_BYTES:
            engine.report(source.name, None)
        grids = read_sheets(source, sheet)
        chosen = _sheet_with_data(grids, source.name)
        super().__init__(replace(source, name=f"{source.name} [{chosen}]"), engine)
        grid, marks = grids[chosen], marks_of(source, chosen)
        for row, column in marks.unsaved:
            if row < len(grid.rows) and grid.rows[row]:
                grid.put((row, column), "")  # in place of a 0 that only stands in for the value
        if not any(map(filled, grid.rows)):
            raise refusal(
                "files.unsaved_formula", place=row_of(self.name, min(marks.unsaved)[0] + 1)
            )
        self._sheet, self._left = chosen, grid.left
        layout = find_layout(_first_rows(grid.rows), sets=sets)
        sieve = Sieve(layout)
        records = _with_errors(grid, marks, layout, sieve)
        if sieve.passed_over_data and not (grid.merged or marks.merged):
            sieve = Sieve(replace(layout, keeps_empty_rows=True))
            records = _with_errors(grid, marks, layout, sieve)
        # Only now, since a subtotal beside a merged cell would no longer look like one.
        _fill_merged(grid, [*grid.merged, *marks.merged], layout.start)
        self.skipped, self._totals, self._gaps = sieve.skipped, sieve.totals, sieve.gaps
        self._unsaved = _first_unsaved(grid, marks, layout, {number for number, _ in records})
        if not records:
            for index in self._unsaved:
                self.check_readable(index)
        self.columns = header_names(list(map(str, layout.header or [""] * layout.width)), self.name)
        self.kinds = [JSON] * layout.width
        self.head = [row[: layout.width] for _, row in records[:SAMPLE_ROWS]]
        self._numbers = [number for number, _ in records]
        self._relation = store((row for _, row in records), layout.width, self.name, engine)

    def holds_dates(self, index: int) -> bool:
        return any(isinstance(row[index], _Moment) for row in self.head)

    def number_format(self, index: int) -> NumberFormat | None:
        formats = self._formats[index]
        return next(iter(formats)) if len(formats) == 1 else None

    @cached_property
    def _formats(self) -> dict[int, set[NumberFormat | None]]:
        found, data = defaultdict(set), set(self._numbers)
        with _refusing_damage(self.name):
            for (row, column), shown in number_formats(self.source.path, self._sheet):
                if row + 1 in data:
                    found[column - self._left].add(shown)
        return found

    def check_readable(self, index: int) -> None:
        if index in self._unsaved:
            raise refusal("files.unsaved_formula", place=row_of(self.name, self._unsaved[index]))

    def place(self, row: int) -> Message:
        return row_of(self.name, self._numbers[row])
