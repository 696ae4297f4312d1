"""Delimited text, brought to DuckDB with as little work as each file needs.

A clean file is read where it lies. One that only has another encoding or lines above its table
is copied as UTF-8, and one that ends in totals or notes is copied without them. Any other is
rewritten row by row, which also names its faults.
"""

import codecs
import csv
import io
import os
import re
import shutil
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path

import duckdb

from acierto._errors import InputError
from acierto._messages import Message, message
from acierto._sources.files import limits, local_copy
from acierto._sources.files.duckdb_session import DuckDBSession, literal
from acierto._sources.files.local_copy import Input
from acierto._sources.files.part import TEXT, Part, header_names
from acierto._sources.files.repair.layout import filled
from acierto._sources.files.repair.sieve import BETWEEN_CELLS, DOUBTFUL_ROW, Sieve
from acierto._sources.files.repair.totals import is_sum, is_summary
from acierto._sources.files.text.dialect import Dialect, readable_records, sniff
from acierto._sources.files.text.text_rows import TextRows, first_lines
from acierto._sources.table import line_of

_EDGE_BYTES = 1 << 16
_LAST_LINES = 20


class TextPart(Part):
    def __init__(self, source: Input, engine: DuckDBSession, *, sets: bool = False) -> None:
        super().__init__(source, engine)
        self._sets = sets
        self._lines = first_lines(source, engine)
        self._dialect = sniff(self._lines)
        self.delimiter = self._dialect.delimiter
        self._rewritten = self._screened = False
        with suppress(InputError):
            self._adopt(self._dialect)
            if self._read_plainly():
                return
        self.repair()

    def _adopt(self, dialect: Dialect) -> None:
        self._rows = TextRows(self.name, self._lines, dialect, sets=self._sets)
        layout = self._rows.layout
        self.columns = header_names(layout.header or [""] * layout.width, self.name)
        self.kinds = [TEXT] * layout.width
        self.head = self._rows.head
        self.skipped = Sieve(layout).skipped

    def _read_plainly(self) -> bool:
        """Hand the file to DuckDB if both its ends hold only rows that it reads as we do."""
        rows, dialect = self._rows, self._dialect
        body = rows.first[rows.layout.start :]
        whole_lines = len(rows.first) + dialect.declared == len(self._lines)
        if not (dialect.is_standard and body and whole_lines and rows.is_all_data(body)):
            return False
        above = body[0][0] - 1
        in_place = above == (rows.layout.header is not None) and self._is_plain_utf8()
        self._decoded = not in_place
        path = self.source.path if in_place else self._transcribe(above)
        has_header = in_place and above == 1
        self._relation = self._read_csv(path, self.delimiter, header=has_header)
        last = self._edges(path)[1].splitlines(keepends=True)[1:][-_LAST_LINES:]
        texts = [line.rstrip(b"\r\n").decode(errors="replace") for line in last]
        found = readable_records(texts, Dialect(self.delimiter))
        sieve = Sieve(rows.layout)
        data = list(sieve.data(found))
        if any(is_summary(row) and is_sum(filled(row)[0]) for _, row in data):
            return False  # only the rows above show whether it adds them up
        if rows.is_all_data(found):
            return True
        is_footer = data == found[: len(data)] and len(found) == len(last) and not sieve.gaps
        if not (data and is_footer and rows.layout.width > 1):
            return False
        self.skipped = sieve.skipped
        path = self._without_end(path, sum(map(len, last[len(data) :])))
        if sieve.totals:
            before_last = self._count_lines(path) + (0 if in_place else above) - len(data)
            self._totals = [before_last + line for line in sieve.totals]
        self._relation = self._read_csv(path, self.delimiter, header=has_header)
        self.screen()  # rows higher up could change what the last ones mean
        return True

    def _without_end(self, path: Path, size: int) -> Path:
        with local_copy.refusing_faults(self.name):
            copy = shutil.copyfile(path, self.engine.scratch())
            os.truncate(copy, copy.stat().st_size - size)
        return copy

    def _count_lines(self, path: Path) -> int:
        with local_copy.refusing_faults(self.name), path.open("rb") as file:
            return sum(block.count(b"\n") for block in iter(lambda: file.read(_EDGE_BYTES), b""))

    def _edges(self, path: Path) -> tuple[bytes, bytes]:
        with local_copy.refusing_faults(self.name), path.open("rb") as file:
            start = file.read(_EDGE_BYTES)
            file.seek(max(0, file.seek(0, io.SEEK_END) - _EDGE_BYTES))
            return start, file.read()

    def _is_plain_utf8(self) -> bool:
        start, end = self._edges(self.source.path)
        if self.source.encoding != local_copy.UTF8 or start.startswith(codecs.BOM_UTF8 + b'"'):
            return False
        whole_lines = start.rpartition(b"\n")[0] + b"\n" + end.partition(b"\n")[2]
        line_ends = whole_lines.count(b"\r") in (0, whole_lines.count(b"\n"))
        return line_ends and b"\n" in start and "\ufffd" not in whole_lines.decode(errors="replace")

    def _transcribe(self, lines_above: int) -> Path:
        target = self.engine.scratch()
        with (
            local_copy.open_text(self.source) as original,
            target.open("w", encoding="utf-8", newline="") as copy,
        ):
            for _ in range(lines_above):
                original.readline()
            shutil.copyfileobj(original, copy)
        return target

    def repair(self) -> None:
        if self._rewritten:
            return None
        try:
            self._rewrite(self._dialect)
        except InputError as fault:
            if fault.args[0].key in ("files.quote", "files.swallowed"):
                for dialect in self._dialect.alternatives():
                    with suppress(InputError):
                        return self._rewrite(dialect)
            raise

    def _rewrite(self, dialect: Dialect) -> None:
        self._adopt(dialect)
        if self._copy_data().passed_over_data:
            self._rows.layout = replace(self._rows.layout, keeps_empty_rows=True)
            self._copy_data()

    def _copy_data(self) -> Sieve:
        sieve, target = Sieve(self._rows.layout), self.engine.scratch()
        found = self._rows.walk(local_copy.lines(self.source, self.engine), sieve)
        with (
            local_copy.refusing_faults(self.name),
            target.open("w", encoding="utf-8", newline="") as file,
        ):
            writer = csv.writer(file, lineterminator="\n", quoting=csv.QUOTE_ALL)
            writer.writerow(range(len(self.columns)))
            writer.writerows(row for _, row in found)
        self.skipped, self._totals, self._gaps = sieve.skipped, sieve.totals, sieve.gaps
        self._relation = self._read_csv(target, ",", header=True)
        self._rewritten = self._decoded = True
        return sieve

    def _read_csv(self, path: Path, delimiter: str, *, header: bool) -> str:
        columns = ", ".join(f"c{n}: 'VARCHAR'" for n in range(len(self.columns)))
        return (
            f"read_csv({self.engine.file(path)}, columns = {{{columns}}}, header = {header},"
            f" delim = {literal(delimiter)}, quote = '\"', escape = '\"', auto_detect = false,"
            " strict_mode = true, compression = 'none', hive_partitioning = false,"
            f" max_line_size = {limits.LINE_BYTES}, buffer_size = {4 * limits.LINE_BYTES})"
        )

    def relation(self, used: Collection[int] = ()) -> str:
        """The query fails if an unused column shows a subtotal, or rows swallowed by a quote."""
        holds_text = self._rows.layout.holds_text
        others = [n for n in range(len(self.columns)) if n not in used]
        signs = [f"contains(c{n}, chr(10))" for n in others if holds_text(n)]
        if 0 in others and holds_text(0):
            signs += ["contains(c0, 'otal')", "contains(c0, 'OTAL')"]
        elif 0 in others:
            signs += ["c0 >= 'A'"]
        if not signs or self._screened or self._rewritten:
            return self._relation
        guard = f"CASE WHEN {' OR '.join(signs)} THEN error('needs screening') ELSE true END"
        return f"(FROM {self._relation} WHERE {guard})"

    def screen(self) -> bool:
        if self._rewritten or self._screened:
            return False
        with suppress(duckdb.Error, UnicodeError):
            query = f"SELECT 1 FROM {self._relation} WHERE {self._doubtful_row()} LIMIT 1"
            self._screened = not self.engine.rows(query, self.name)
        if not self._screened:
            self.repair()
        return self._rewritten

    def _doubtful_row(self) -> str:
        """SQL that holds for every row that a careful reading might not take as data."""
        cells = [f"c{n}" for n in range(len(self.columns))]
        row = f"concat({f', {literal(BETWEEN_CELLS)}, '.join(cells)})"
        signs = [f"regexp_matches({row}, {literal(DOUBTFUL_ROW.pattern)})"]
        signs += [f"contains({row}, chr({code}))" for code in (0, 10)]
        if header := self._rows.layout.header:
            names = "|".join(re.escape(name.strip()) for name in header)
            pattern = literal(f'(?i)^[ "\ufeff]*({names})[ "\ufeff]*$')
            named = (f"regexp_matches(coalesce({cell}, ''), {pattern})" for cell in cells[:2])
            signs.append(f"({' AND '.join(named)})")
        return " OR ".join(signs)

    def place(self, row: int) -> Message:
        lines = local_copy.lines(self.source, self.engine)
        for line, _ in islice(self._rows.walk(lines, Sieve(self._rows.layout)), row, None):
            return line_of(self.name, line)
        return message("common.source", source=self.name)
