"""A confusion matrix that was already counted."""

import os
from dataclasses import dataclass
from typing import Literal

import numpy as np

from acierto._errors import refusal
from acierto._output import PathLike
from acierto._sources.columns.column_names import fold, says_id, says_role
from acierto._sources.columns.column_values import is_number, rough_label, rough_number
from acierto._sources.files import local_copy, numbers
from acierto._sources.files.duckdb_session import DuckDBSession, literal, start_engine
from acierto._sources.files.matrix.matrix_grid import MatrixGrid, read_grid
from acierto._sources.files.matrix.matrix_margins import drop_extras, without_totals
from acierto._sources.files.matrix.matrix_names import axes_in, axis_of, class_in, strip_axis
from acierto._sources.files.repair.layout import Record, filled, text_of
from acierto._tally.schema import Role
from acierto._types import Ints

_NONE = ("-", "–", "—")  # as printed tables write 0


@dataclass(frozen=True)
class CountedMatrix:
    truth: list[str]
    predicted: list[str]
    counts: Ints  # rows are the truth
    truth_in: Literal["rows", "columns"]  # in the file
    assumed_encoding: str | None = None


def read_matrix(
    path: PathLike, *, transpose: bool, sheet: str | None = None, encoding: str | None = None
) -> CountedMatrix:
    with start_engine(None) as engine:
        source = local_copy.prepare(os.fspath(path), engine, encoding)
        grid = read_grid(source, sheet, engine)
        assumed = None if source.format == "workbook" else local_copy.assumed_encoding(source)
        _peel_titles(grid)
        _put_names_first(grid)
        grid.check_known(only_edges=True)
        _peel_names(grid)
        drop_extras(grid)
        grid.check_known()
        counts = without_totals(grid, _counts(grid, engine))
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
        return CountedMatrix(list(columns), list(rows), counts.T.copy(), "columns", assumed)
    return CountedMatrix(list(rows), list(columns), counts, "rows", assumed)


def _peel_titles(grid: MatrixGrid) -> None:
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


def _put_names_first(grid: MatrixGrid) -> None:
    """The classes may be listed in any column, also after a frame's index."""
    top = [text_of(cell) for cell in grid.rows[0][1]]
    classes = set(map(class_in, top))

    def lists_classes(n: int) -> bool:
        names = grid.column(n)[1:]
        # Counts may look like numbered classes, so only a title can vouch for numbers.
        plain = axes_in(top[n]) or says_role(top[n]) or not any(map(is_number, names))
        shared = {*map(class_in, names)} & (classes - {class_in(top[n])})
        is_class = any(class_in(top[n]) == class_in(name) for name in grid.column(0)[1:])
        return bool(plain) and len(shared) > max(1, len(names) / 2) and not is_class

    first = next(filter(lists_classes, range(grid.width)), 0)
    if first:
        has_index = not top[0] or says_id(top[0])
        grid.keep_columns([first, *(n for n in range(has_index, grid.width) if n != first)])


def _peel_names(grid: MatrixGrid) -> None:
    corner, *top = map(text_of, grid.rows[0][1])
    side = grid.column(0)[1:]
    shared = bool({*map(rough_label, top)} & {*map(rough_label, side)})
    named_top = any(cell and not is_number(cell) for cell in top)
    named_side = any(cell and not is_number(cell) for cell in side)
    named_both = named_top and named_side
    if not is_number(corner) and (not corner or axes_in(corner) or shared or named_both):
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


def _counts(grid: MatrixGrid, engine: DuckDBSession) -> Ints:
    cells = ["" if text_of(cell) in _NONE else cell for _, row in grid.rows for cell in row]
    typed = [cell for cell in cells if isinstance(cell, str)]
    style = numbers.style_of(typed, Role.COUNT, grid.delimiter)
    number = numbers.checked(numbers.from_text("cell", style), Role.COUNT)
    written = ", ".join(literal(text) for text in set(typed) if text.strip())
    values = dict(engine.rows(f"SELECT cell, {number} FROM unnest([{written}]::VARCHAR[]) t(cell)"))
    read = np.array([values.get(c, 0) if isinstance(c, str) else c for c in cells], dtype=float)
    percentages = np.array([str(cell).rstrip().endswith("%") for cell in cells])
    for n in np.flatnonzero(numbers.rule_for(Role.COUNT).rejects(read) | percentages):
        place, cell = grid.place(int(n) // grid.width), cells[n]
        if numbers.is_ambiguous(cell) and style.decimal is None:
            raise refusal("files.matrix_ambiguous", place=place, value=cell)
        share = percentages[n] or not rough_number(cell).is_integer()
        if share and all(0 <= rough_number(each) <= 100 for each in cells):
            raise refusal("files.matrix_normalised", source=grid.name, value=cell)
        raise refusal("files.matrix_cell", place=place, value=cell)
    return read.astype(np.int64).reshape(len(grid.rows), grid.width)
