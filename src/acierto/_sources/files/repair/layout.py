"""Where the table is in a grid of cells: its header, its width, and what its columns hold."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeVar

from acierto._sources.columns.column_names import fold, says_role
from acierto._sources.columns.column_values import is_missing, is_number, rough_label
from acierto._sources.files.repair.ruled_lines import are_signs, is_rule
from acierto._sources.files.repair.subheaders import count_subheaders
from acierto._sources.files.repair.totals import is_summary

Row = list[Any]  # text in a text file; a workbook's cells keep their types
Record = tuple[int, Row]  # with its line
Value = TypeVar("Value")

_MOST_TITLE_ROWS = 50
_TELLING_COLUMNS = 200  # enough to tell a header from data


def text_of(cell: object) -> str:
    return str(cell).strip().strip('\ufeff\x1a"')


def filled(row: Row) -> list[str]:
    return [text for text in map(text_of, row) if text]


def roles_in(row: Row) -> int:
    edges = row[:_TELLING_COLUMNS] + row[-_TELLING_COLUMNS:]
    return sum(says_role(cell) for cell in set(filled(edges)) if not is_number(cell))


@dataclass(frozen=True)
class TableShape:
    header: Row | None
    start: int  # how many records come before the data
    titles: int
    width: int
    body: Sequence[Row]  # the first rows below the header
    holds_sets: bool  # an empty cell is the empty set, so a row of them is data
    is_text: bool = False  # where "" is a cell, unlike a blank line
    keeps_empty_rows: bool = False  # between rows of data, they are rows of missing values

    @cached_property
    def values(self) -> list[Counter[str]]:
        """Each column's first values, without those of what may be totals and notes."""
        rows = [row for row in self.body if not (is_summary(row) or is_rule(filled(row)))]
        firsts = Counter(_column(rows, 0))
        while self.width > 1 and rows:
            lone = firsts[text_of(rows[-1][0])] == 1
            if len(filled(rows[-1])) > 1 and not (lone and self.is_name_and_value(rows[-1])):
                break
            rows.pop()
        return [Counter(_column(rows, n)) for n in range(self.width)]

    @cached_property
    def _shapes(self) -> list[str]:
        return [_commonest(map(_shape, _column(self.body[:50], n)), "") for n in range(self.width)]

    def holds_text(self, column: int) -> bool:
        return self._shapes[column] != "number"

    def is_label(self, text: str) -> bool:
        return any(text in values for values in self.values)

    def is_name_and_value(self, row: Row) -> bool:
        """As in "Model:,forest", or in "Correct,40" where the rows have another shape."""
        cells = filled(row)
        if len(cells) != 2 or is_number(cells[0]):
            return False
        unlike_data = is_number(cells[1]) and not (self.holds_sets or self.has_data_shape(row))
        return unlike_data or cells[0].endswith(":")

    def is_rule(self, row: Row) -> bool:
        cells = filled(row)
        return is_rule(cells) and not (are_signs(cells) and self._has_signs)

    @cached_property
    def _has_signs(self) -> bool:
        return any(are_signs([text]) for values in self.values for text in values)

    def fits(self, column: int, cell: object) -> bool:
        """Whether a cell could be taken for one of this column's."""
        number = not self.holds_text(column) and is_number(cell)
        return number or text_of(cell) in self.values[column]

    def is_id(self, column: int) -> bool:
        return len(self.values[column]) == self.values[column].total() > 2

    def is_free_text(self, column: int) -> bool:
        values = self.values[column]
        return self.holds_text(column) and 2 * len(values) > values.total()

    def has_data_shape(self, row: Row) -> bool:
        shapes = [_shape(text_of(cell)) for cell in row[: self.width]]
        return len(shapes) == self.width and all(
            usual in (shape, "") for shape, usual in zip(shapes, self._shapes, strict=True)
        )


def _column(rows: Iterable[Row], n: int) -> list[str]:
    return [text_of(row[n]) for row in rows if n < len(row)]


def _shape(text: str) -> str:
    return "" if not text else "number" if is_number(text) else "text"


def _commonest(values: Iterable[Value], default: Value) -> Value:
    return next((value for value, _ in Counter(values).most_common(1)), default)


def _extent(row: Row) -> int:
    """The length without the empty cells at the end."""
    return next((n for n in range(len(row), 0, -1) if text_of(row[n - 1])), 0)


def find_layout(rows: Sequence[Row], *, sets: bool = False) -> TableShape:
    """From the first records of a file, of which one at least is not blank."""
    used = [n for n, row in enumerate(rows) if _extent(row)]
    table = [rows[n] for n in used]
    top = _named_header(table)
    if top is None:
        top = _first_full_row(table)
    first, below = table[top], _below(table, top)
    if not _is_header(first, below):
        width = min(_commonest(map(len, table[top:]), 1), max(map(_extent, table[top:])))
        return TableShape(None, used[top], top, width, table[top:], sets)
    below = [row for row in below if row != first]
    width = min(len(first), max(map(_extent, [first, *below])))
    layout = TableShape(first[:width], used[top] + 1, top, width, below, sets)
    return _past_subheaders(layout, table[top + 1 :], used[top + 1 :])


def _past_subheaders(
    layout: TableShape, rows: Sequence[Row], positions: Sequence[int]
) -> TableShape:
    """`rows` are those under the header that are not blank, at these positions in the file."""
    ruled = int(bool(rows) and layout.is_rule(rows[0]))  # as Markdown and psql write a header
    texts = [list(map(text_of, row[:_TELLING_COLUMNS])) for row in layout.body[ruled:]]
    notes = count_subheaders(texts, sets=layout.holds_sets)
    passed = ruled + notes
    if not passed or rows[:passed] != layout.body[:passed]:
        return layout
    start, body = positions[passed - 1] + 1, layout.body[passed:]
    return replace(layout, start=start, titles=layout.titles + notes, body=body)


def _below(rows: Sequence[Row], n: int) -> list[Row]:
    """The rows under one, without its repetitions if it names columns."""
    if not roles_in(rows[n]):
        return list(rows[n + 1 :])
    names = set(filled(rows[n]))
    return [
        r for r in rows[n + 1 :] if text_of(r[-1]) not in {*names, ""} or set(filled(r)) != names
    ]


def _named_header(rows: Sequence[Row]) -> int | None:
    """The last row before the data that names two of our columns; a title may do so too."""
    found = None
    for n, row in enumerate(rows[:_MOST_TITLE_ROWS]):
        if roles_in(row) >= 2 and _is_header(row, _below(rows, n)):
            if found is None or set(filled(row)) != set(filled(rows[found])):
                found = n
        elif found is not None or (len(filled(row)) > 1 and _recurs(row, rows[n + 1 :])):
            break
    return found


def _first_full_row(rows: Sequence[Row]) -> int:
    """Titles are emptier than the header that follows them, or are one phrase."""
    usual = _commonest((len(filled(row)) for row in rows[-100:]), 1)
    if usual == 1:
        second_names = len(rows) > 1 and roles_in(rows[1]) and _is_header(rows[1], rows[2:])
        return int(bool(second_names) and len(filled(rows[0])) == 1)
    for n, row in enumerate(rows[:_MOST_TITLE_ROWS]):
        cells = filled(row)
        if len(cells) >= usual and not cells[0].endswith(":") and not cells[0].startswith("# "):
            if _is_header(row, _below(rows, n)):
                return n
            break
        if _recurs(row, rows[n + 1 :]) or all(map(is_number, cells)):
            break
    return next((n for n, row in enumerate(rows) if not _is_title(row, rows[n + 1 :])), 0)


def _is_title(row: Row, below: Sequence[Row]) -> bool:
    cells = filled(row)
    phrase = " " in cells[0] and (len(cells) == 1 or len(row) < len(below[-1] if below else ()) - 1)
    alone = len(row) == 1 and not is_number(cells[0])
    marked = cells[0].endswith(":") or cells[0].startswith("# ")
    before_header = len(cells) == 1 and bool(below) and _is_header(below[0], below[1:])
    return (phrase or alone or marked or before_header) and not _recurs(row, below)


def _recurs(row: Row, below: Sequence[Row]) -> bool:
    """Whether a cell comes again in its column, as labels do and names do not."""
    cells = enumerate(map(text_of, row[:_TELLING_COLUMNS]))
    return any(text and text in _column(below, n) for n, text in cells)


def _is_header(row: Row, below: Sequence[Row]) -> bool:
    cells = [text_of(cell) for cell in row]
    columns = []
    for n, cell in enumerate(cells[:_TELLING_COLUMNS]):
        columns.append(column := _column(below, n))
        if is_missing(cell) or is_number(cell) or cell in column:
            continue
        numeric = 2 * sum(map(is_number, column[:50])) > len(column[:50])
        if says_role(cell) or (numeric and fold(cell) not in ("true", "false")):
            return True
    if len(cells) > _TELLING_COLUMNS and roles_in(row):
        return True
    if cells[0] == "" and cells[1:] == [str(n) for n in range(len(cells) - 1)]:
        return bool(columns[0]) and all(columns[0])  # pandas, for columns that have no names
    values = {rough_label(cell) for column in columns for cell in set(column)}
    names = filled(row)
    if any(is_number(name) or is_missing(name) or rough_label(name) in values for name in names):
        return False
    if len(cells) == 1:  # among labels that seldom repeat, one more is no name
        return 5 * len(values) <= len(below) or {"0", "1"} >= values > set()
    return len(set(names)) > 1
