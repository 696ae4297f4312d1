"""The rows of a text file, read with care: slower than DuckDB, but it knows their lines."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

from acierto._errors import InputError, refusal
from acierto._sources.files import limits, local_copy
from acierto._sources.files.duckdb_session import DuckDBSession
from acierto._sources.files.local_copy import Input
from acierto._sources.files.repair.layout import Record, Row, TableShape, filled, find_layout
from acierto._sources.files.repair.sieve import Sieve
from acierto._sources.files.text.dialect import Dialect, readable_records, records
from acierto._sources.table import SAMPLE_ROWS, line_of

_HEAD_CHARACTERS = 4_000_000
_FITTING_SHARE = 0.9


def first_lines(source: Input, engine: DuckDBSession) -> list[str]:
    head: list[str] = []
    size = used = 0
    for line in local_copy.lines(source, engine):
        head.append(line)
        size += len(line)
        used += not line.isspace()
        if used > SAMPLE_ROWS or size > _HEAD_CHARACTERS:
            break
    if not used:
        raise refusal("files.empty", source=source.name)
    return head


class TextRows:
    """The table that a file's first lines show when they are read in one dialect."""

    def __init__(self, name: str, lines: Sequence[str], dialect: Dialect, *, sets: bool) -> None:
        self._name = name
        self.dialect = dialect
        self.first = readable_records(lines, dialect)
        rows = [row for _, row in self.first]
        if not any(map(filled, rows)):
            list(records(lines, dialect, name))  # raises the fault, if there is one
            raise refusal("files.empty", source=name)
        if max(map(len, rows)) > limits.COLUMNS:
            raise refusal("files.many_columns", source=name, limit=limits.COLUMNS)
        self.layout = self._with_row_names(
            replace(find_layout(rows, sets=sets), is_text=True), quoted=lines[-1].startswith('"')
        )
        self.head = [row for _, row in self._data(self.first, Sieve(self.layout))]

    def _with_row_names(self, layout: TableShape, *, quoted: bool) -> TableShape:
        """R's write.table leaves the first column out of the header."""
        body = layout.body
        # Among commas, the extra cell could be half of a number with a decimal comma.
        if layout.header is None or not body or (self.dialect.delimiter == "," and not quoted):
            return layout
        one_more = all(len(row) == layout.width + 1 and row[-1] for row in body)
        if one_more and len({row[0] for row in body}) == len(body):
            return replace(layout, header=["", *layout.header], width=layout.width + 1)
        return layout

    def walk(self, lines: Iterable[str], sieve: Sieve) -> Iterator[Record]:
        """Each row of data in the whole file."""
        return self._data(records(lines, self.dialect, self._name), sieve)

    def is_all_data(self, found: Sequence[Record]) -> bool:
        kept = [record for record in found if record[1] or self.layout.width == 1]
        return list(Sieve(self.layout).data(found)) == kept

    def _data(self, found: Iterable[Record], sieve: Sieve) -> Iterator[Record]:
        width = self.layout.width
        for line, row in sieve.data(islice(found, self.layout.start, None)):
            if "\n" in "".join(row) and self._swallows_rows(row):
                raise refusal("files.swallowed", place=line_of(self._name, line))
            if len(row) != width:
                if len(row) < width or filled(row[width:]):
                    raise self._ragged(line, row)
                row = row[:width]
            yield line, row

    def _ragged(self, line: int, row: Row) -> InputError:
        width = self.layout.width
        key = "files.short_row" if len(row) < width else "files.long_row"
        return refusal(key, place=line_of(self._name, line), found=len(row), expected=width)

    def _swallows_rows(self, row: Row) -> bool:
        """Whether a cell of several lines is really whole rows between two stray marks."""
        layout, delimiter = self.layout, self.dialect.delimiter
        rows = [line.split(delimiter) for line in delimiter.join(row).split("\n") if line]
        if len(rows) < 2 or any(len(cells) != layout.width for cells in rows):
            return False
        columns = [n for n, cell in enumerate(row[: layout.width]) if "\n" not in cell]
        columns = [n for n in columns if not layout.is_free_text(n)]
        fitting = sum(layout.fits(n, cells[n]) for cells in rows for n in columns)
        if len(rows) > 3 or layout.width == 1:  # so many lines do not have that width by chance
            return fitting >= len(rows) * len(columns) / 2
        return fitting >= _FITTING_SHARE * len(rows) * len(columns) > 0
