"""What stands around the counts of a matrix: totals, rates and remarks."""

import re
from collections.abc import Collection, Sequence

import numpy as np

from acierto._errors import refusal
from acierto._sources.columns.column_names import fold, words
from acierto._sources.files.matrix.matrix_grid import MatrixGrid
from acierto._sources.files.matrix.matrix_names import class_in
from acierto._types import Ints

_TOTAL = re.compile(
    r"(grand |gran |row |column )?total(s|es)?( general)?|sum|suma|__all__|\u03c3|∑"
)
# These name a total only where the cells add up.
_SUM_WORDS = frozenset({"all", "count", "margin", "marginal", "n", "overall", "sum", "support"})
_SUM_WORDS |= {"recuento", "soporte", "suma", "todas", "todos", "total", "totales", "totals"}
_RATE = re.compile(
    r"(class |overall |per class )?(recall|precision|accuracy|sensitivity|specificity|[tf][pn]r"
    r"|[pn]pv|f( 1)? (score|measure)|class error|error rate|exhaustividad|exactitud|sensibilidad"
    r"|especificidad|valor f 1|percent(age)? correct|porcentaje correcto)"
)


def drop_extras(grid: MatrixGrid) -> None:
    """Remove the rates and remarks that are named on one side only, so are no class."""
    if not (grid.row_names and grid.column_names):
        return
    rates = _rates(grid.row_names, grid.column_names)
    grid.rows = [row for n, row in enumerate(grid.rows) if n not in rates]
    grid.row_names = [name for n, name in enumerate(grid.row_names) if n not in rates]
    extras = _rates(grid.column_names, grid.row_names) | _remarks(grid)
    kept = [n for n in range(grid.width) if n not in extras]
    grid.keep_columns(kept)
    grid.column_names = [grid.column_names[n] for n in kept]
    if not grid.width:
        raise grid.misshapen()


def _rates(names: Sequence[str], across: Sequence[str]) -> set[int]:
    classes = set(map(class_in, across))
    rates = (n for n, name in enumerate(names) if _RATE.fullmatch(" ".join(words(name))))
    return {n for n in rates if class_in(names[n]) not in classes}


def _remarks(grid: MatrixGrid) -> set[int]:
    """Columns of words. Where a true class lacks its column, one of them may be that, mistyped."""
    truths = {class_in(name) for name in grid.row_names if not _may_be_sum(name)}
    wordy = {
        n
        for n, name in enumerate(grid.column_names)
        if not any(re.search(r"\d", cell) for cell in grid.column(n))
        and class_in(name) not in truths
    }
    others = {class_in(name) for n, name in enumerate(grid.column_names) if n not in wordy}
    return wordy if truths <= others else set()


def without_totals(grid: MatrixGrid, counts: Ints) -> Ints:
    if not grid.row_names and not grid.column_names and len(counts) > 2 and counts[-1, -1]:
        if _last_is_sum(counts) and _last_is_sum(counts.T):
            raise refusal("files.matrix_unnamed_totals", source=grid.name)
        return counts
    total_rows = _totals(grid.row_names, grid.column_names, counts)
    total_columns = _totals(grid.column_names, grid.row_names, counts.T)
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
    _refuse_unnamed_totals(grid, cells)
    return cells


def _totals(names: Sequence[str], across: Sequence[str], lines: Ints) -> set[int]:
    """The positions of the totals. ALL may be a class, and so may "total" beside one other."""
    classes = set(map(class_in, across))
    found = {
        n
        for n, name in enumerate(names)
        if _TOTAL.fullmatch(fold(name).rstrip(":"))
        or (across and "total" in words(name) and class_in(name) not in classes)
    }
    if len(names) - len(found) < 2:
        return found if len(found) < len(names) and _last_is_sum(lines) else set()

    def adds_up(n: int) -> bool:
        # The corner where two totals meet may be left empty.
        corners = [at for at, name in enumerate(across) if _may_be_sum(name) and not lines[n, at]]
        return n in _sums_of_the_rest(np.delete(lines, corners, axis=1), found)

    return found | {n for n, name in enumerate(names) if _may_be_sum(name) and adds_up(n)}


def _may_be_sum(name: str) -> bool:
    return not _SUM_WORDS.isdisjoint(words(name))


def _sums_of_the_rest(lines: Ints, left_out: Collection[int] = ()) -> list[int]:
    kept = [n for n in range(len(lines)) if n not in left_out]
    whole = lines[kept].sum(axis=0)
    return [n for n in kept if len(kept) > 2 and whole.any() and (2 * lines[n] == whole).all()]


def _refuse_unnamed_totals(grid: MatrixGrid, counts: Ints) -> None:
    """A line that adds up the others, under a name that does not say so, may still be a class."""
    sides = (grid.row_names, grid.column_names)
    are_last = len(counts) > 2 and _last_is_sum(counts) and _last_is_sum(counts.T)
    for names, across, lines in ((*sides, counts), (*sides[::-1], counts.T)):
        classes = set(map(class_in, across))
        for n in _sums_of_the_rest(lines) if len(set(names)) == len(lines) else ():
            if are_last or (across and class_in(names[n]) not in classes):
                raise refusal("files.matrix_doubtful_total", source=grid.name, name=names[n])


def _last_is_sum(counts: Ints) -> bool:
    return bool((counts[:-1].sum(axis=0) == counts[-1]).all())
