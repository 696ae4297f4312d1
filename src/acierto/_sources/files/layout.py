"""Where the table is in a grid of cells: its header, its width, and the rows that are not data."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from acierto._sources.column_names import fold, says_role
from acierto._sources.column_values import is_missing, is_number, rough_label
from acierto._sources.files.part import SkippedKind

Row = list[Any]  # text in a text file; a workbook's cells keep their types
Record = tuple[int, Row]  # with its line

_MOST_TITLE_ROWS = 50
_SUMS = r"(grand |gran |sub-?)?total(s|es)?\b|(sum|suma)\W*$"
_AVERAGES = r"(mean|average|avg|count|promedio|media|recuento)\W*$"
SUMMARY = rf"\W*({_SUMS}|{_AVERAGES})"
_SUMMARY = re.compile(SUMMARY, re.I)
_SUM = re.compile(rf"\W*({_SUMS})", re.I)


def text_of(cell: object) -> str:
    return str(cell).strip().strip('\ufeff\x1a"')


def filled(row: Row) -> list[str]:
    return [text for text in map(text_of, row) if text]


def roles_in(row: Row) -> int:
    return sum(says_role(cell) for cell in set(filled(row[:200])))


def _extent(row: Row) -> int:
    """The length without the empty cells at the end."""
    return next((n for n in range(len(row), 0, -1) if text_of(row[n - 1])), 0)


@dataclass(frozen=True)
class Layout:
    header: Row | None
    start: int  # how many records come before the data
    titles: int
    width: int
    body: Sequence[Row]  # the first rows below the header

    @cached_property
    def _values(self) -> list[Counter[str]]:
        """Each column's first values, without those of rows that look like totals."""
        rows = [row for row in self.body if not _is_summary(row)]
        return [
            Counter(text_of(row[n]) for row in rows if n < len(row) and len(filled(row[:9])) != 1)
            if self.width > 1
            else Counter(text_of(row[0]) for row in rows)
            for n in range(self.width)
        ]

    @cached_property
    def _shapes(self) -> list[str]:
        return [_commonest(map(_shape, values.elements()), "") for values in self._values]

    def holds_text(self, column: int) -> bool:
        return self._shapes[column] != "number"

    def is_known(self, column: int, cell: object) -> bool:
        return text_of(cell) in self._values[column]

    def fits(self, column: int, cell: object) -> bool:
        """Whether a cell could be told for one of this column's."""
        number = self._shapes[column] == "number" and is_number(cell)
        return number or self.is_known(column, cell)

    def is_free_text(self, column: int) -> bool:
        values = self._values[column]
        return self.holds_text(column) and 2 * len(values) > values.total()

    def has_data_shape(self, row: Row) -> bool:
        shapes = [_shape(text_of(cell)) for cell in row[: self.width]]
        return len(shapes) == self.width and all(
            usual in (shape, "") for shape, usual in zip(shapes, self._shapes, strict=True)
        )


def _shape(text: str) -> str:
    return "" if not text else "number" if is_number(text) else "text"


def _commonest(values: Iterable[Any], default: Any) -> Any:
    return next((value for value, _ in Counter(values).most_common(1)), default)


def find_layout(rows: Sequence[Row]) -> Layout:
    """From the first records of a file, of which one at least is not blank."""
    used = [n for n, row in enumerate(rows) if _extent(row)]
    top = _top([rows[n] for n in used])
    first, below = rows[used[top]], [rows[n] for n in used[top + 1 :]]
    below = [
        row for row in below if sorted(filled(row)) != sorted(filled(first)) or not roles_in(row)
    ]
    if not _is_header(first, below):
        body = [first, *below]
        width = _commonest((len(row) for row in body), 1)
        return Layout(None, used[top], top, min(width, max(map(_extent, body))), body)
    below = [row for row in below if row != first]
    width = min(len(first), max(map(_extent, [first, *below])))
    return Layout(first[:width], used[top] + 1, top, width, below)


def _top(rows: Sequence[Row]) -> int:
    """The first row of the table: titles above it are emptier, or lack the names that it has."""
    usual = _commonest((len(filled(row)) for row in rows[-100:]), 1)
    roles = [roles_in(row) for row in rows[:_MOST_TITLE_ROWS]]
    for n, row in enumerate(rows[:_MOST_TITLE_ROWS]):
        cells = filled(row)
        if roles[n] >= 2 and _is_header(row, [r for r in rows[n + 1 :] if r != row]):
            return n
        if n and len(cells) >= usual and _recurs(row, rows[n + 1 :]):
            break
    for n, row in enumerate(rows[:_MOST_TITLE_ROWS]):
        cells = filled(row)
        if usual == 1:
            is_title = roles[n + 1 : n + 2] == [1] and not _recurs(rows[n + 1], rows[n + 2 :])
        else:
            sparse = len(cells) == 1 or 2 * len(cells) <= usual or len(row) < usual - 1
            is_title = sparse or cells[0].endswith(":") or cells[0].startswith("# ")
        if not is_title or _recurs(row, rows[n + 1 :]) or all(map(is_number, cells)):
            return n
    return 0


def _recurs(row: Row, below: Sequence[Row]) -> bool:
    """Whether a cell comes again in its column, as labels do and names do not."""
    cells = [(n, text) for n, text in enumerate(map(text_of, row[:200])) if text]
    return any(n < len(other) and text_of(other[n]) == text for other in below for n, text in cells)


def _is_header(row: Row, below: Sequence[Row]) -> bool:
    cells = [text_of(cell) for cell in row]
    columns = [
        [text_of(other[n]) for other in below if n < len(other)] for n in range(len(cells[:200]))
    ]
    for cell, column in zip(cells, columns, strict=False):
        if is_missing(cell) or is_number(cell) or cell in column:
            continue
        numeric = 2 * sum(map(is_number, column[:50])) > len(column[:50])
        if says_role(cell) or (numeric and fold(cell) not in ("true", "false")):
            return True
    if cells[0] == "" and cells[1:] == [str(n) for n in range(len(cells) - 1)]:
        return bool(columns[0]) and all(columns[0])  # pandas, for columns that have no names
    values = {fold(cell) for column in columns for cell in set(column)}
    names = filled(row)
    if any(is_number(name) or fold(name) in values for name in names):
        return False
    if len(cells) == 1:  # among labels that seldom repeat, one more is no name
        return 5 * len(values) <= len(below) or set(map(rough_label, values)) == {"0", "1"}
    return len(set(names)) > 1


def _is_summary(row: Row) -> bool:
    if not any(isinstance(cell, str) and _SUMMARY.match(cell) for cell in row[:9]):
        return False
    first, *rest = filled(row)
    return bool(_SUMMARY.match(first)) and all(is_number(c) or c == "-" for c in rest)


class Sieve:
    """Passes the rows of data, and counts the titles, totals and repeated headers among them."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._header = [fold(text_of(cell)) for cell in layout.header or ()]
        self._names = {text_of(cell) for cell in layout.header or ()}
        self._order: list[int] | None = None  # of the columns, after a header that changes it
        self._summary_labels: Counter[str] = Counter()
        self.skipped: Counter[SkippedKind] = Counter({"title": layout.titles})

    def data(self, records: Iterable[Record]) -> Iterator[Record]:
        held: list[Record] = []  # doubtful until it is known what follows them
        for record in records:
            row = record[1]
            if self._is_plain(row):
                if held:
                    yield from self._between_data(held)
                    held = []
                yield record if self._order is None else self._reordered(record)
            elif self._takes_header(row):
                yield from self._after_data(held)
                held = []
            elif self._is_doubtful(row):
                if self._layout.width == 1 or not held or filled(row) or filled(held[-1][1]):
                    held.append(record)
            else:
                yield from self._between_data(held)
                held = []
                yield self._reordered(record)
        yield from self._after_data(held)

    def _is_plain(self, row: Row) -> bool:
        """The quick test that nearly every row passes."""
        if len(row) < 2 or row[1] == "":
            return False
        first = text_of(row[0])
        return bool(first) and first not in self._names and not _SUMMARY.match(first)

    def _takes_header(self, row: Row) -> bool:
        names = [fold(text_of(cell)) for cell in row[: len(self._header)]]
        if not names or sorted(names) != sorted(self._header):
            return False
        same = names == self._header or len(set(names)) < len(names)
        self._order = None if same else [names.index(name) for name in self._header]
        self.skipped["header"] += 1
        return True

    def _reordered(self, record: Record) -> Record:
        line, row = record
        if self._order is None or len(row) < len(self._order):
            return record
        return line, [row[n] for n in self._order] + row[len(self._order) :]

    def _is_doubtful(self, row: Row) -> bool:
        return not filled(row) or self._may_be_total(row) or self._may_be_note(row)

    def _may_be_total(self, row: Row) -> bool:
        if not _is_summary(row):
            return False
        column = next(n for n, cell in enumerate(row) if text_of(cell))
        return column >= self._layout.width or not self._layout.is_known(column, row[column])

    def _may_be_note(self, row: Row) -> bool:
        cells = filled(row)
        if len(cells) != 1 or cells[0] != text_of(row[0]) or self._layout.width == 1:
            return False
        wordy = re.search(r"[\s:=#]", cells[0]) is not None
        return wordy and not self._layout.fits(0, cells[0])

    def _between_data(self, held: Sequence[Record]) -> Iterator[Record]:
        for line, row in held:
            cells = filled(row)
            if not cells:
                if self._layout.width == 1:
                    yield line, [""]
            elif self._is_total(row):
                self.skipped["total"] += 1
            elif len(row) == 1 < self._layout.width and cells[0].startswith("#"):
                self.skipped["title"] += 1
            else:
                self._summary_labels[fold(cells[0])] += self._may_be_total(row)
                self._summary_labels = +self._summary_labels
                yield self._reordered((line, row))

    def _is_total(self, row: Row) -> bool:
        """A class may be called "total" or "average"; its rows have the shape of all others."""
        if not self._may_be_total(row) or fold(filled(row)[0]) in self._summary_labels:
            return False
        return not self._layout.has_data_shape(row) and (
            bool(_SUM.match(filled(row)[0])) or not self._layout.holds_text(0)
        )

    def _after_data(self, held: Sequence[Record]) -> Iterator[Record]:
        apart = False  # below a blank row or a total
        sums = Counter(fold(filled(row)[0]) for _, row in held if self._may_be_total(row))
        for line, row in held:
            cells = filled(row)
            if not cells:
                apart = True
            elif self._may_be_total(row):
                name = fold(cells[0])
                lone = sums[name] == 1 and name not in self._summary_labels
                if self._is_total(row) or (lone and (apart or _SUM.match(name))):
                    self.skipped["total"] += 1
                    apart = True
                else:
                    yield self._reordered((line, row))
            elif apart or not self._layout.is_free_text(0):
                self.skipped["title"] += 1
            else:
                yield self._reordered((line, row))
