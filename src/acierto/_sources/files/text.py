"""Delimited text. DuckDB reads a clean file where it lies; any other is first rewritten as one."""

import codecs
import csv
import io
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice

import duckdb

from acierto._errors import InputError, refusal
from acierto._messages import Message, message
from acierto._sources.files import front, limits
from acierto._sources.files.dialect import Dialect, readable_records, records, sniff
from acierto._sources.files.engine import Engine, literal
from acierto._sources.files.front import Input
from acierto._sources.files.layout import SUMMARY, Layout, Record, Row, Sieve, filled, find_layout
from acierto._sources.files.part import SAMPLE_ROWS, TEXT, Part, column_names
from acierto._sources.files.places import line_of

_HEAD_CHARACTERS = 4_000_000
_EDGE_BYTES = 1 << 16


def first_lines(source: Input, engine: Engine) -> list[str]:
    head: list[str] = []
    size = used = 0
    for line in front.lines(source, engine):
        head.append(line)
        size += len(line)
        used += not line.isspace()
        if used > SAMPLE_ROWS or size > _HEAD_CHARACTERS:
            break
    if not used:
        raise refusal("files.empty", source=source.name)
    return head


class TextPart(Part):
    def __init__(self, source: Input, engine: Engine) -> None:
        super().__init__(source.name, engine)
        self._source = source
        self._lines = first_lines(source, engine)
        self._rewritten: str | None = None
        self._screened = False
        dialect = sniff(self._lines)
        self.delimiter = dialect.delimiter
        try:
            self._adopt(dialect)
            clean = self._looks_clean()
        except InputError:
            self._dialect, clean = dialect, False
        if not clean:
            self.repair()

    def _adopt(self, dialect: Dialect) -> None:
        """Find the table in the first lines, read in this dialect."""
        self._dialect = dialect
        self._first = readable_records(self._lines, dialect)
        rows = [row for _, row in self._first]
        if not any(map(filled, rows)):
            list(records(self._lines, dialect, self.name))  # raises the fault, if there is one
            raise refusal("files.empty", source=self.name)
        if max(map(len, rows)) > limits.COLUMNS:
            raise refusal("files.many_columns", source=self.name, limit=limits.COLUMNS)
        self._layout = layout = self._with_row_names(find_layout(rows))
        self.columns = column_names(layout.header or [""] * layout.width, self.name)
        self.kinds = [TEXT] * layout.width
        self.head = [row for _, row in self._data(self._first, Sieve(layout))]

    def _with_row_names(self, layout: Layout) -> Layout:
        """R's write.table leaves the first column out of the header."""
        body = layout.body
        if layout.header is None or not body:
            return layout
        one_more = all(len(row) == layout.width + 1 and row[-1] for row in body)
        # Among commas, the extra cell could be half of a number with a decimal comma.
        quoted = self._lines[-1].startswith('"') or self.delimiter != ","
        if one_more and quoted and len({row[0] for row in body}) == len(body):
            return replace(layout, header=["", *layout.header], width=layout.width + 1)
        return layout

    def _looks_clean(self) -> bool:
        """Whether both ends of the file hold nothing but rows that DuckDB reads as we do."""
        layout, dialect = self._layout, self._dialect
        if dialect != Dialect(dialect.delimiter) or dialect.delimiter == " ":
            return False
        if layout.start != (layout.header is not None) or self._source.encoding != front.UTF8:
            return False
        with front.reading(self.name), self._source.path.open("rb") as file:
            start = file.read(_EDGE_BYTES)
            file.seek(max(0, file.seek(0, io.SEEK_END) - _EDGE_BYTES))
            end = [line.decode(errors="replace") for line in file.read().splitlines()[1:]]
        if start.count(b"\r") not in (0, start.count(b"\n"), start.count(b"\n") + 1):
            return False
        if start.startswith(codecs.BOM_UTF8 + b'"') or "\ufffd" in "".join(end):
            return False
        if len(self._first) < len(self._lines):  # a fault, or cells of several lines
            return False
        edges = self._first[layout.start :], readable_records(end[-20:], dialect)
        return all(map(self._is_all_data, edges))

    def _is_all_data(self, found: Sequence[Record]) -> bool:
        kept = [record for record in found if record[1] or self._layout.width == 1]
        return list(Sieve(self._layout).data(kept)) == kept

    def _data(self, found: Iterable[Record], sieve: Sieve) -> Iterator[Record]:
        width = self._layout.width
        for line, row in sieve.data(self._unswallowed(islice(found, self._layout.start, None))):
            if len(row) != width:
                if len(row) < width or filled(row[width:]):
                    raise self._ragged(line, row)
                row = row[:width]
            yield line, row

    def _ragged(self, line: int, row: Row) -> InputError:
        width = self._layout.width
        key = "files.short_row" if len(row) < width else "files.long_row"
        return refusal(key, place=line_of(self.name, line), found=len(row), expected=width)

    def _unswallowed(self, found: Iterable[Record]) -> Iterator[Record]:
        for line, row in found:
            if "\n" in "".join(row) and self._swallows_rows(row):
                raise refusal("files.swallowed", place=line_of(self.name, line))
            yield line, row

    def _swallows_rows(self, row: Row) -> bool:
        """Whether a cell of several lines is really whole rows between two stray marks."""
        layout = self._layout
        lines = [line for line in self.delimiter.join(row).split("\n") if line]
        rows = [line.split(self.delimiter) for line in lines]
        if len(rows) < 2 or any(len(cells) != layout.width for cells in rows):
            return False
        columns = [n for n, cell in enumerate(row) if "\n" not in cell]
        columns = [n for n in columns if not layout.is_free_text(n)]
        fitting = sum(layout.fits(n, cells[n]) for cells in rows for n in columns)
        return fitting >= 0.9 * len(rows) * len(columns) > 0 or layout.width == 1

    def _walk(self, sieve: Sieve) -> Iterator[Record]:
        lines = front.lines(self._source, self.engine)
        return self._data(records(lines, self._dialect, self.name), sieve)

    def repair(self) -> bool:
        if self._rewritten is not None:
            return False
        standard = self._dialect
        try:
            self._rewrite(standard)
        except InputError as fault:
            if fault.args[0].key in ("files.quote", "files.swallowed"):
                for dialect in standard.alternatives():
                    with suppress(InputError):
                        self._rewrite(dialect)
                        return True
            raise
        return True

    def _rewrite(self, dialect: Dialect) -> None:
        self._adopt(dialect)
        sieve, target = Sieve(self._layout), self.engine.scratch()
        with front.reading(self.name), target.open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file, lineterminator="\n", quoting=csv.QUOTE_ALL)
            writer.writerow(range(self._layout.width))
            writer.writerows(row for _, row in self._walk(sieve))
        self.skipped = sieve.skipped
        # The limit on a line was checked in characters, of up to four bytes each.
        line_bytes = min(4 * limits.LINE_BYTES, max(target.stat().st_size, limits.LINE_BYTES))
        self._rewritten = self._read_csv(self.engine.file(target), ",", True, line_bytes)

    def _read_csv(self, file: str, delimiter: str, header: bool, line_bytes: int) -> str:
        columns = ", ".join(f"c{n}: 'VARCHAR'" for n in range(self._layout.width))
        return (
            f"read_csv({file}, columns = {{{columns}}}, delim = {literal(delimiter)},"
            f" header = {header}, quote = '\"', escape = '\"', auto_detect = false,"
            " strict_mode = true, compression = 'none', hive_partitioning = false,"
            f" max_line_size = {line_bytes}, buffer_size = {4 * line_bytes})"
        )

    def _in_place(self) -> str:
        file, header = self.engine.file(self._source.path), self._layout.header is not None
        return self._read_csv(file, self.delimiter, header, limits.LINE_BYTES)

    def relation(self, used: Collection[int] = ()) -> str:
        if self._rewritten is not None:
            return self._rewritten
        # What the columns in use cannot show: quotation marks that swallow rows, and subtotals.
        others = [n for n in range(len(self.columns)) if n not in used]
        signs = [f"contains(c{n}, chr(10))" for n in others if self._layout.holds_text(n)]
        if 0 in others:
            text = self._layout.holds_text(0)
            signs += ["contains(c0, 'otal')", "contains(c0, 'OTAL')"] if text else ["c0 >= 'A'"]
        if not signs or self._screened:
            return self._in_place()
        guard = f"CASE WHEN {' OR '.join(signs)} THEN error('needs screening') ELSE true END"
        return f"(FROM {self._in_place()} WHERE {guard})"

    def screen(self) -> bool:
        if self._rewritten is not None or self._screened:
            return False
        cells = ", ".join(f"c{n}" for n in range(len(self.columns)))
        names = ", ".join(literal(name.strip()) for name in self._layout.header or [""])
        rest = cells.partition(", ")[2] or "'one column'"
        doubtful = (
            f"trim(concat({cells})) = '' OR concat({rest}) = ''"
            f" OR contains(concat({cells}), chr(10))"
            f" OR trim(c0, ' \"\ufeff') IN ({names}) AND c0 <> ''"
            f" OR c0 IS NULL AND trim(concat({rest})) = {literal(''.join(self.columns[1:]))}"
            f" OR regexp_matches(concat_ws(' ', {cells}), {literal('(?i)^' + _LOOSE_SUMMARY)})"
        )
        with suppress(duckdb.Error):
            query = f"SELECT 1 FROM {self._in_place()} WHERE {doubtful} LIMIT 1"
            self._screened = not self.engine.rows(query, self.name)
        return not self._screened and self.repair()

    def place(self, row: int) -> Message:
        for line, _ in islice(self._walk(Sieve(self._layout)), row, None):
            return line_of(self.name, line)
        return message("common.source", source=self.name)


_LOOSE_SUMMARY = SUMMARY.replace(r"\W*$", r"\b")  # the first cell, with the others after it
