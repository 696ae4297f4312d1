"""Excel and OpenDocument workbooks."""

import zipfile
import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager

from acierto._errors import InputError, refusal
from acierto._messages import Message
from acierto._sources.column_names import fold
from acierto._sources.files.engine import Engine
from acierto._sources.files.front import Input
from acierto._sources.files.json_file import store
from acierto._sources.files.layout import Row, filled, find_layout, roles_in
from acierto._sources.files.part import JSON, SAMPLE_ROWS, Part, column_names
from acierto._sources.files.places import row_of
from acierto._sources.files.sieve import Sieve
from acierto._sources.files.workbook_size import check_size

_SLOW_BYTES = 1 << 20


def read_sheets(source: Input, sheet: str | None) -> dict[str, list[Row]]:
    """The sheet asked for, or else each visible one that is not empty."""
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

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
            cells = book.get_sheet_by_name(name)
            above: list[Row] = [[]] * (cells.start or (0, 0))[0]
            grids[name] = [*above, *(list(map(_value, row)) for row in cells.to_python())]
    grids = {name: rows for name, rows in grids.items() if any(map(filled, rows))}
    if not grids:
        raise refusal("files.empty", source=source.name)
    return grids


@contextmanager
def _refusing_damage(name: str) -> Iterator[None]:
    from python_calamine import CalamineError

    try:
        yield
    except InputError:
        raise
    except BaseException as error:
        damage = (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError)
        # A panic in the reader's Rust code has no class that can be imported.
        if isinstance(error, (*damage, ValueError)) or type(error).__name__ == "PanicException":
            raise refusal("files.damaged_workbook", source=name) from None
        raise


def _value(cell: object) -> object:
    """A workbook stores every number as a float."""
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 2**53:
        return int(cell)
    return cell if isinstance(cell, str | int | float) else str(cell)


def _find_sheet(given: str, names: list[str], source: str) -> str:
    alike = [name for name in names if fold(name) == fold(given)]
    if given in names or len(alike) == 1:
        return given if given in names else alike[0]
    if given in (str(position + 1) for position in range(len(names))):
        return names[int(given) - 1]
    raise refusal("files.unknown_sheet", source=source, name=given, names=names)


def _sheet_with_data(grids: dict[str, list[Row]], source: str) -> str:
    """The one that names most of our columns, or failing that the only one with a table."""

    def merit(rows: list[Row]) -> tuple[int, bool]:
        layout = find_layout(_first_rows(rows))
        roles = min(2, roles_in(layout.header or [])) if layout.body else 0
        return roles, roles == 2 or (layout.width > 1 and len(layout.body) > 1)

    merits = {name: merit(rows) for name, rows in grids.items()}
    best = [name for name in grids if merits[name] == max(merits.values())]
    if len(best) > 1:
        raise refusal("files.several_sheets", source=source, names=best)
    return best[0]


def _first_rows(rows: list[Row]) -> list[Row]:
    return rows[: next(n for n, row in enumerate(rows) if filled(row)) + SAMPLE_ROWS]


class SheetPart(Part):
    def __init__(
        self, source: Input, engine: Engine, sheet: str | None, *, sets: bool = False
    ) -> None:
        if source.path.stat().st_size > _SLOW_BYTES:
            engine.report(source.name, None)
        grids = read_sheets(source, sheet)
        chosen = _sheet_with_data(grids, source.name)
        super().__init__(f"{source.name} [{chosen}]", engine)
        layout = find_layout(_first_rows(grids[chosen]), sets=sets)
        sieve = Sieve(layout)
        records = list(sieve.data(list(enumerate(grids[chosen], 1))[layout.start :]))
        self.skipped = sieve.skipped
        self.columns = column_names(list(map(str, layout.header or [""] * layout.width)), self.name)
        self.kinds = [JSON] * layout.width
        self.head = [row[: layout.width] for _, row in records[:SAMPLE_ROWS]]
        self._numbers = [number for number, _ in records]
        self._relation = store((row for _, row in records), layout.width, self.name, engine)

    def relation(self, used: Collection[int] = ()) -> str:
        return self._relation

    def place(self, row: int) -> Message:
        return row_of(self.name, self._numbers[row])
