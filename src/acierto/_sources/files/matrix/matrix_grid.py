"""The cells of a file that holds a counted matrix."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import islice

from acierto._errors import InputError, refusal
from acierto._messages import Message
from acierto._sources.columns.column_values import is_number
from acierto._sources.files import limits, local_copy
from acierto._sources.files.duckdb_session import DuckDBSession
from acierto._sources.files.matrix.matrix_names import Axis
from acierto._sources.files.repair.layout import Record, filled, text_of
from acierto._sources.files.repair.ruled_lines import is_rule
from acierto._sources.files.text.dialect import ONE_COLUMN, records, sniff
from acierto._sources.table import line_of, row_of

_NESTED_LISTS = re.compile(r"\[\s*\[\s*\d")  # as NumPy and PyTorch print them


@dataclass(frozen=True)
class _Unknown:
    """A workbook's cell with no value. It passes for a number until the counts are found."""

    error: str | None  # or else an unsaved formula

    def __str__(self) -> str:
        return "0"


@dataclass
class MatrixGrid:
    """A file's cells, from which titles and names are peeled until the counts remain."""

    name: str
    place_of: Callable[[str, int], Message]
    delimiter: str
    rows: list[Record]
    row_names: list[str] = field(default_factory=list)
    column_names: list[str] = field(default_factory=list)
    row_axis: Axis | None = None
    column_axis: Axis | None = None

    def place(self, row: int) -> Message:
        return self.place_of(self.name, self.rows[row][0])

    def column(self, n: int) -> list[str]:
        return [text_of(row[n]) for _, row in self.rows]

    def keep_columns(self, kept: Sequence[int]) -> None:
        self.rows = [(line, [row[n] for n in kept]) for line, row in self.rows]

    @property
    def width(self) -> int:
        return max((len(row) for _, row in self.rows), default=0)

    def check_known(self, *, only_edges: bool = False) -> None:
        """Refuse cells with no value: any, or those of the first row and column."""
        for n, (_, row) in enumerate(self.rows):
            for cell in row[:1] if only_edges and n else row:
                if isinstance(cell, _Unknown):
                    key = "files.matrix_cell" if cell.error else "files.unsaved_formula"
                    raise refusal(key, place=self.place(n), value=cell.error)

    def misshapen(self) -> InputError:
        shape = {"rows": len(self.rows), "columns": self.width}
        return refusal("files.matrix_shape", source=self.name, **shape)


def read_grid(source: local_copy.Input, sheet: str | None, engine: DuckDBSession) -> MatrixGrid:
    if source.format == "workbook":
        grid = _read_sheet(source, sheet)
    elif sheet is not None:
        raise refusal("files.sheet_alone", source=source.name)
    elif source.format == "parquet":
        raise refusal("files.matrix_format", source=source.name)
    else:
        grid = _read_text(source, engine)
    grid.rows = [
        (line, list(map(_without_bold, row)))
        for line, row in grid.rows
        if filled(row) and not is_rule(filled(row))
    ]
    if not grid.rows:
        raise refusal("files.empty", source=grid.name)
    _check_size(grid.name, max(len(grid.rows), grid.width))
    return grid


def _check_size(name: str, lines: int) -> None:
    if lines > limits.MATRIX_CLASSES:
        raise refusal("files.matrix_large", source=name, limit=limits.MATRIX_CLASSES)


def _read_sheet(source: local_copy.Input, sheet: str | None) -> MatrixGrid:
    from acierto._sources.files.workbook import marks_of, read_sheets

    sheets = read_sheets(source, sheet)
    names = [n for n, s in sheets.items() if any(sum(map(is_number, r)) > 1 for r in s.rows)]
    if len(names) > 1:
        raise refusal("files.several_sheets", source=source.name, names=names)
    name = names[0] if names else next(iter(sheets))
    marks = marks_of(source, name)
    for position, error in (dict.fromkeys(marks.unsaved) | marks.errors).items():
        sheets[name].put(position, _Unknown(error))
    return MatrixGrid(f"{source.name} [{name}]", row_of, "", list(enumerate(sheets[name].rows, 1)))


def _read_text(source: local_copy.Input, engine: DuckDBSession) -> MatrixGrid:
    lines = list(islice(local_copy.lines(source, engine), 4 * limits.MATRIX_CLASSES))
    text = "".join(lines)
    if source.format == "json" or _NESTED_LISTS.search(text):
        if "{" in text:
            raise refusal("files.matrix_format", source=source.name)
        _check_size(source.name, text.count("[") - 1)
        rows = [row.replace(",", " ").split() for row in re.findall(r"\[([^][]*)\]", text)]
        return MatrixGrid(source.name, row_of, ",", list(enumerate(rows, 1)))
    if not any(map(str.strip, lines)):
        raise refusal("files.empty", source=source.name)
    # Before the cells are split, which takes most of a minute at this size.
    _check_size(source.name, sum(re.search(r"\d", line) is not None for line in lines))
    dialect = sniff(lines)
    if dialect.delimiter == ONE_COLUMN:  # aligned with spaces, as pandas and R print tables
        found = [(number, _aligned(line)) for number, line in enumerate(lines, 1)]
    else:
        found = list(records(lines, dialect, source.name))
    return MatrixGrid(source.name, line_of, dialect.delimiter, found)


def _without_bold(cell: object) -> object:
    return re.sub(r"^\s*\*\*(.*\w.*)\*\*\s*$", r"\1", cell) if isinstance(cell, str) else cell


def _aligned(line: str) -> list[str]:
    cells = line.split()
    return ["", *cells] if len(cells) == 1 and line[0].isspace() else cells
