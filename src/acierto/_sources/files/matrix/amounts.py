"""A file with an amount for each named row and column."""

import os
from collections.abc import Mapping, Sequence
from itertools import zip_longest
from typing import NamedTuple

from acierto._errors import refusal
from acierto._output import PathLike, split_sheet
from acierto._sources.files import local_copy, numbers
from acierto._sources.files.duckdb_session import literal, start_engine
from acierto._sources.files.matrix.matrix_grid import read_grid
from acierto._sources.files.matrix.matrix_names import axes_in
from acierto._sources.files.repair.layout import filled, text_of
from acierto._tally.schema import Role


class AmountGrid(NamedTuple):
    name: str
    rows: Sequence[str]
    columns: Sequence[str]
    cells: Sequence[Sequence[object]]
    numbers: Mapping[str, float | None]  # what each text among the cells reads as
    rows_are_predicted: bool  # the corner says so


def read_amounts(path: PathLike, encoding: str | None) -> AmountGrid:
    book, sheet = split_sheet(path)
    with start_engine(None) as engine:
        grid = read_grid(local_copy.prepare(os.fspath(book), engine, encoding), sheet, engine)
        columns = zip_longest(*(row for _, row in grid.rows), fillvalue="")
        header, *rows = zip(*(one for one in columns if filled(list(one))), strict=True)
        if not rows:
            raise refusal("costs.errors.shape", source=grid.name)
        cells = [row[1:] for row in rows]
        typed = [cell for row in cells for cell in row if isinstance(cell, str) and cell.strip()]
        style = numbers.style_of(typed, Role.COST, grid.delimiter)
        number, written = numbers.from_text("cell", style), ", ".join(map(literal, set(typed)))
        read = engine.rows(f"SELECT cell, {number} FROM unnest([{written}]::VARCHAR[]) t(cell)")
    corner, *top = map(text_of, header)
    is_turned = (axes_in(corner) or ("truth",))[0] == "predicted"
    names = [text_of(row[0]) for row in rows]
    return AmountGrid(grid.name, names, top, cells, dict(read), is_turned)
