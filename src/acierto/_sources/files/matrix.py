"""A confusion matrix that was already counted."""

import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Literal

import numpy as np

from acierto._errors import InputError, refusal
from acierto._messages import Message
from acierto._output import PathLike
from acierto._sources.column_names import fold
from acierto._sources.column_values import is_number, rough_label, rough_number
from acierto._sources.files import front, limits, numbers
from acierto._sources.files.dialect import ONE_COLUMN, records, sniff
from acierto._sources.files.engine import Engine, literal, start_engine
from acierto._sources.files.layout import Record, filled, text_of
from acierto._sources.files.matrix_names import Axis, axes_in, axis_of, strip_axis, totals_among
from acierto._sources.files.places import line_of, row_of
from acierto._types import Ints


@dataclass(frozen=True)
class CountedMatrix:
    truth: list[str]
    predicted: list[str]
    counts: Ints  # rows are the truth
    truth_in: Literal["rows", "columns"]  # in the file


@dataclass
class _Grid:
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

    def misshapen(self) -> InputError:
        shape = {"rows": len(self.rows), "columns": self.width}
        return refusal("files.matrix_shape", source=self.name, **shape)


def read_matrix(path: PathLike, *, transpose: bool, sheet: str | None = None) -> CountedMatrix:
    with start_engine(None) as engine:
        grid = _read_grid(front.prepare(os.fspath(path), engine), sheet, engine)
        _peel_titles(grid)
        _peel_names(grid)
        counts = _without_totals(grid, _counts(grid, engine))
    row_axis, rows = strip_axis(grid.row_names)
    column_axis, columns = strip_axis(grid.column_names)
    if not (rows and columns):
        if counts.shape[0] != counts.shape[1]:
            raise grid.misshapen()
        rows = columns = rows or columns or [str(n) for n in range(len(counts))]
    for names in (rows, columns):
        if len(set(names)) < len(names):
            name = next(name for name in names if names.count(name) > 1)
            raise refusal("files.matrix_repeated", source=grid.name, name=name)
    row_axis, column_axis = row_axis or grid.row_axis, column_axis or grid.column_axis
    if column_axis is not None:  # a lone name in the corner may be either side's
        row_axis = "predicted" if column_axis == "truth" else "truth"
    if transpose and row_axis == "truth":
        raise refusal("files.matrix_axes", source=grid.name)
    if transpose or row_axis == "predicted":
        return CountedMatrix(list(columns), list(rows), counts.T.copy(), "columns")
    return CountedMatrix(list(rows), list(columns), counts, "rows")


def _read_grid(source: front.Input, sheet: str | None, engine: Engine) -> _Grid:
    if source.format == "workbook":
        grid = _read_sheet(source, sheet)
    elif sheet is not None:
        raise refusal("files.sheet_alone", source=source.name)
    elif source.format == "parquet":
        raise refusal("files.matrix_format", source=source.name)
    else:
        grid = _read_text(source, engine)
    grid.rows = [record for record in grid.rows if filled(record[1])]
    if not grid.rows:
        raise refusal("files.empty", source=grid.name)
    if max(len(grid.rows), grid.width) > limits.MATRIX_CLASSES:
        raise refusal("files.matrix_large", source=grid.name, limit=limits.MATRIX_CLASSES)
    return grid


def _read_sheet(source: front.Input, sheet: str | None) -> _Grid:
    from acierto._sources.files.workbook import read_sheets

    sheets = read_sheets(source, sheet)
    names = [n for n, rows in sheets.items() if any(sum(map(is_number, r)) > 1 for r in rows)]
    if len(names) > 1:
        raise refusal("files.several_sheets", source=source.name, names=names)
    name = names[0] if names else next(iter(sheets))
    return _Grid(f"{source.name} [{name}]", row_of, "", list(enumerate(sheets[name], 1)))


def _read_text(source: front.Input, engine: Engine) -> _Grid:
    lines = list(islice(front.lines(source, engine), 4 * limits.MATRIX_CLASSES))
    if source.format == "json":  # nested lists, as JSON or as NumPy prints them
        text = "".join(lines)
        if "{" in text:
            raise refusal("files.matrix_format", source=source.name)
        rows = [row.replace(",", " ").split() for row in re.findall(r"\[([^][]*)\]", text)]
        return _Grid(source.name, row_of, ",", list(enumerate(rows, 1)))
    if not any(map(str.strip, lines)):
        raise refusal("files.empty", source=source.name)
    dialect = sniff(lines)
    if dialect.delimiter == ONE_COLUMN:  # aligned with spaces, as pandas and R print tables
        found = [(number, _aligned(line)) for number, line in enumerate(lines, 1)]
    else:
        found = list(records(lines, dialect, source.name))
    return _Grid(source.name, line_of, dialect.delimiter, found)


def _aligned(line: str) -> list[str]:
    cells = line.split()
    return ["", *cells] if len(cells) == 1 and line[0].isspace() else cells


def _peel_titles(grid: _Grid) -> None:
    """Remove titles, notes and margins, and keep what they say of each axis."""
    margin = min(next(n for n, c in enumerate(row) if text_of(c)) for _, row in grid.rows)
    narrow = all(len(filled(row)) <= 2 for _, row in grid.rows) and grid.width - margin == 2
    kept: list[Record] = []
    for line, row in grid.rows:
        texts, at_margin = set(filled(row)), bool(text_of(row[margin]))
        if len(texts) == 1 and (axis := axis_of(*texts)):
            if at_margin and kept:
                grid.row_axis = axis
            elif not at_margin:
                grid.column_axis = axis
        elif len(filled(row)) > 1 or is_number(*texts) or (narrow and not at_margin):
            kept.append((line, row))
        elif kept and len(row) > 1 and any(fold(*texts) == fold(c) for c in filled(kept[0][1])):
            kept.append((line, row))  # a class whose cells are all empty
    grid.rows = kept
    if not kept:
        raise grid.misshapen()
    width = len(kept[-1][1])
    if len(kept[0][1]) == width - 1 and not all(is_number(row[0]) for _, row in kept[:2]):
        kept[0] = (kept[0][0], ["", *kept[0][1]])  # R leaves the corner out
    elif len(kept[0][1]) == width - 1 and filled(kept[0][1]) == [r[0] for _, r in kept[1:]]:
        kept[0] = (kept[0][0], ["", *kept[0][1]])
    for n, (_, row) in enumerate(kept):
        if len(row) < width or filled(row[width:]):
            raise refusal(
                "files.matrix_ragged", place=grid.place(n), found=len(row), expected=width
            )
    grid.keep_columns([n for n in range(width) if any(grid.column(n))])
    titles = set(grid.column(0)) - {""}
    if grid.width > 2 and len(titles) == 1 and any(grid.column(0)[1:]) and axis_of(*titles):
        grid.row_axis = axis_of(*titles)
        grid.keep_columns(range(1, grid.width))


def _peel_names(grid: _Grid) -> None:
    corner, *top = map(text_of, grid.rows[0][1])
    side = grid.column(0)[1:]
    shared = bool({*map(rough_label, top)} & {*map(rough_label, side)})
    named_top = any(cell and not is_number(cell) for cell in top)
    named_side = any(cell and not is_number(cell) for cell in side)
    if not is_number(corner) and (
        not corner or axes_in(corner) or shared or (named_top and named_side)
    ):
        has_header = has_side = True
    else:
        numbered = [corner, *top] == [str(n) for n in range(grid.width)]
        has_header = named_top or (numbered and len(side) == grid.width)
        has_side = named_side
    if has_header and has_side and not named_side and corner and not shared:
        # As under pred_cat,pred_dog, the first column may hold counts like the others.
        has_side = not strip_axis([corner, *top])[0]
    if has_header:
        grid.column_names = top if has_side else [corner, *top]
        grid.rows = grid.rows[1:]
    if has_side and grid.rows:
        grid.row_names = grid.column(0)
        grid.keep_columns(range(1, grid.width))
        if has_header and not grid.row_axis:
            grid.row_axis, column_axis = axes_in(corner) or (None, None)
            grid.column_axis = grid.column_axis or column_axis
    if not grid.width or "" in grid.row_names + grid.column_names:
        raise grid.misshapen()


def _counts(grid: _Grid, engine: Engine) -> Ints:
    cells = [cell for _, row in grid.rows for cell in row]
    typed = [cell for cell in cells if isinstance(cell, str)]
    style = numbers.style_of(typed, (), "count", grid.delimiter)
    number = numbers.checked(numbers.from_text("cell", style), "count")
    written = ", ".join(literal(text) for text in set(typed) if text.strip())
    values = dict(engine.rows(f"SELECT cell, {number} FROM unnest([{written}]::VARCHAR[]) t(cell)"))
    read = np.array([values.get(c, 0) if isinstance(c, str) else c for c in cells], dtype=float)
    percentages = np.array([str(cell).rstrip().endswith("%") for cell in cells])
    for n in np.flatnonzero((read < 0) | (read > 2**53) | (read != np.floor(read)) | percentages):
        place, cell = grid.place(int(n) // grid.width), cells[n]
        if numbers.is_ambiguous(cell) and style.decimal is None:
            raise refusal("files.matrix_ambiguous", place=place, value=cell)
        share = percentages[n] or not rough_number(cell).is_integer()
        if share and all(0 <= rough_number(each) <= 100 for each in cells):
            raise refusal("files.matrix_normalised", source=grid.name, value=cell)
        raise refusal("files.matrix_cell", place=place, value=cell)
    return read.astype(np.int64).reshape(len(grid.rows), grid.width)


def _without_totals(grid: _Grid, counts: Ints) -> Ints:
    if not grid.row_names and not grid.column_names and len(counts) > 2 and counts[-1, -1]:
        if _last_is_sum(counts) and _last_is_sum(counts.T):
            raise refusal("files.matrix_unnamed_totals", source=grid.name)
        return counts
    total_rows = totals_among(grid.row_names, last_is_sum=_last_is_sum(counts))
    total_columns = totals_among(grid.column_names, last_is_sum=_last_is_sum(counts.T))
    rows = [n for n in range(counts.shape[0]) if n not in total_rows]
    columns = [n for n in range(counts.shape[1]) if n not in total_columns]
    cells = counts[np.ix_(rows, columns)]
    sums = [(r, c, counts[r, columns].sum()) for r in rows for c in total_columns]
    sums += [(r, c, counts[rows, c].sum()) for r in total_rows for c in columns]
    sums += [(r, c, cells.sum()) for r in total_rows for c in total_columns if counts[r, c]]
    for row, column, actual in sums:
        if (stated := int(counts[row, column])) != actual:
            place = grid.place(row)
            raise refusal("files.matrix_total", place=place, stated=stated, actual=int(actual))
    grid.row_names = [name for n, name in enumerate(grid.row_names) if n not in total_rows]
    grid.column_names = [name for n, name in enumerate(grid.column_names) if n not in total_columns]
    return cells


def _last_is_sum(counts: Ints) -> bool:
    return bool((counts[:-1].sum(axis=0) == counts[-1]).all())
