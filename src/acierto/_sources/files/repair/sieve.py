"""Telling rows of data from the titles, totals, notes and repeated headers among them."""

import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence

from acierto._sources.columns.column_names import fold, says_truth
from acierto._sources.columns.column_values import is_number, rough_number
from acierto._sources.files.repair.layout import Record, Row, TableShape, filled, text_of
from acierto._sources.files.repair.ruled_lines import RULE_START
from acierto._sources.files.repair.sums import RowsAbove
from acierto._sources.files.repair.totals import SUMMARY_WORD, is_summary, may_be_name

_NOTE = re.compile(r"[#(*]|.*[:=]|(\S+\s+){3}")
_FEW_LABELS = 10
BETWEEN_CELLS = "\x1f"
_BLANK = '[\\s\x1a\x1f"\u00a0\u2000-\u200a\u202f\u3000\ufeff]*'
# A row, with its cells joined, that may be no data although data follows it: it is empty, opens
# like a total or a ruled line, or has only its first cell. DuckDB searches for this pattern too.
DOUBTFUL_ROW = re.compile(
    f"(?i)^({_BLANK}$|{SUMMARY_WORD}|[\t{BETWEEN_CELLS}]*{RULE_START}"
    f"|[^{BETWEEN_CELLS}]*{BETWEEN_CELLS}{_BLANK}$)"
)


class Sieve:
    def __init__(self, layout: TableShape) -> None:
        self._layout = layout
        self._header = [fold(text_of(cell)) for cell in layout.header or ()]
        self._names = {text_of(cell).lower() for cell in layout.header or ()}
        self._order: list[int] | None = None  # of the columns, after a header that changes it
        self._classes: set[str] = set()  # words such as "total" that turned out to be labels
        self.skipped: Counter[str] = Counter({"title": layout.titles})
        self.totals: list[int] = []  # their lines
        self._above = RowsAbove(layout)
        self.gaps: list[tuple[int, int]] = []  # of each empty row, the data above it and its line
        self._never_empty = set(range(layout.width))  # the columns that every row has filled
        self._has_inner_gaps = False
        self._empty_lines: deque[int] = deque()  # seen, but not yet placed among the data

    def data(self, records: Iterable[Record]) -> Iterator[Record]:
        rows = 0
        for record in self._sift(records):
            while self._empty_lines and self._empty_lines[0] < record[0]:
                self.gaps.append((rows, self._empty_lines.popleft()))
                self._has_inner_gaps = True
            rows += 1
            self._above.add(row := record[1])
            if self._never_empty and "" in row:
                self._never_empty -= {n for n, cell in enumerate(row) if cell == ""}
            yield record
        self.gaps += [(rows, line) for line in self._empty_lines]

    @property
    def passed_over_data(self) -> bool:
        """Once all is read: where the truth or each column has gaps, empty rows are no spacing."""
        truths = {
            at for at, cell in enumerate(self._layout.header or ()) if says_truth(text_of(cell))
        }
        return self._has_inner_gaps and bool(truths - self._never_empty or not self._never_empty)

    def _is_empty_row(self, row: Row) -> bool:
        return len(row) >= self._layout.width > 1 and not filled(row)

    def _sift(self, records: Iterable[Record]) -> Iterator[Record]:
        held: list[Record] = []  # doubtful until it is known what follows them
        for record in records:
            row = record[1]
            if held and self._may_be_remark(row):
                held.append(record)
                continue
            if not self._is_plain(row):
                if self._is_header(row):
                    yield from self._after_data(held)
                    held = []
                    self._follow_header(row)
                    continue
                if self._is_doubtful(row):
                    is_empty = self._is_empty_row(row)
                    may_be_data = (
                        self._layout.keeps_empty_rows if is_empty else self._layout.width == 1
                    )
                    if is_empty and not may_be_data:
                        self._empty_lines.append(record[0])
                    if filled(row) or may_be_data or not held or filled(held[-1][1]):
                        held.append(record)
                    continue
            if held:
                yield from self._between_data(held)
                held = []
            yield record if self._order is None else self._reordered(record)
        yield from self._after_data(held)

    def _is_plain(self, row: Row) -> bool:
        """The quick test that nearly every row passes."""
        first = text_of(row[0]).lower() if row else ""
        if self._layout.holds_sets and len(row) >= self._layout.width > 1:
            return not (self._is_header(row) or self._is_total(row) or self._layout.is_rule(row))
        if not first or first in self._names or first.endswith(":"):
            return False
        cells = [first, *map(str, row[1:] or [""] * (self._layout.width > 1))]
        return not DOUBTFUL_ROW.match(BETWEEN_CELLS.join(cells))

    def _names_in(self, row: Row) -> list[str]:
        return [fold(text_of(cell)) for cell in row[: len(self._header)]]

    def _is_header(self, row: Row) -> bool:
        return bool(self._header) and sorted(self._names_in(row)) == sorted(self._header)

    def _follow_header(self, row: Row) -> None:
        names = self._names_in(row)
        same = names == self._header or len(set(names)) < len(names)
        self._order = None if same else [names.index(name) for name in self._header]
        self.skipped["header"] += 1

    def _reordered(self, record: Record) -> Record:
        line, row = record
        if self._order is None or len(row) < len(self._order):
            return record
        return line, [row[n] for n in self._order] + row[len(self._order) :]

    def _is_doubtful(self, row: Row) -> bool:
        tests = (self._may_be_total, self._may_be_note, self._may_be_bare_total)
        if not filled(row) or self._layout.is_rule(row) or any(test(row) for test in tests):
            return True
        return text_of(row[0]).endswith(":") and self._may_be_remark(row)

    def _may_be_total(self, row: Row) -> bool:
        if not is_summary(row):
            return False
        word = filled(row)[0]
        return fold(word) not in self._classes and not self._layout.is_label(word)

    def _may_be_note(self, row: Row) -> bool:
        cells = filled(row)
        if len(cells) != 1 or cells[0] != text_of(row[0]) or self._layout.width == 1:
            return False
        wordy = " " in cells[0] or _NOTE.match(cells[0]) is not None
        return wordy and not is_number(cells[0]) and not self._layout.is_label(cells[0])

    def _may_be_remark(self, row: Row) -> bool:
        layout = self._layout
        if not layout.is_name_and_value(row):
            return False
        name, value = filled(row)
        has_label = layout.is_label(value) and not is_number(value)
        is_prose = layout.is_free_text(0) and layout.has_data_shape(row)
        return not (is_prose or layout.is_label(name) or has_label)

    def _may_be_bare_total(self, row: Row) -> bool:
        """No id, and under a column of a few numeric labels a number above them all."""
        layout = self._layout
        if text_of(row[0]) or not all(map(is_number, filled(row))) or not layout.is_id(0):
            return False
        for column, cell in enumerate(row[: layout.width]):
            values = layout.values[column]
            labels = [rough_number(label) for label, rows in values.items() if rows > 1]
            few = labels and len(values) <= _FEW_LABELS and values[text_of(cell)] <= 1
            if few and rough_number(cell) > max(labels) and is_number(text_of(cell)):
                return len(values) - len(labels) <= 2
        return False

    def _is_total(self, row: Row) -> bool:
        """A class may be called "total" or "average"; its rows have the shape of all others."""
        if not self._may_be_total(row):
            return False
        if self._layout.has_data_shape(row):
            return self._above.are_added_up_in(row)
        caption_at = next(n for n, cell in enumerate(row) if text_of(cell))
        is_among_text = caption_at < self._layout.width and self._layout.holds_text(caption_at)
        return not is_among_text or self._above.have_total(row)

    def _skip(self, kind: str, line: int) -> None:
        self.skipped[kind] += 1
        if kind == "total":
            self.totals.append(line)
            self._above.start_group()

    def _is_rule_or_comment(self, row: Row) -> bool:
        return self._layout.is_rule(row) or (len(row) == 1 and filled(row)[0].startswith("#"))

    def _between_data(self, held: Sequence[Record]) -> Iterator[Record]:
        for line, row in held:
            cells = filled(row)
            if not cells:
                keeps = self._layout.keeps_empty_rows and self._is_empty_row(row)
                if keeps or self._layout.width == 1:
                    yield line, [""] * self._layout.width
            elif self._is_total(row):
                self._skip("total", line)
            elif self._layout.width > 1 and self._is_rule_or_comment(row):
                self._skip("title", line)
            else:
                if self._may_be_total(row):
                    self._classes.add(fold(cells[0]))
                yield self._reordered((line, row))

    def _after_data(self, held: Sequence[Record]) -> Iterator[Record]:
        apart = False  # below a blank row or a total
        words = Counter(fold(filled(row)[0]) for _, row in held if self._may_be_total(row))
        for line, row in held:
            cells = filled(row)
            if self._layout.is_text and self._layout.width == 1 and row == [""] and not apart:
                yield line, row
            elif not cells:
                apart = True
            elif kind := self._kind_at_end(row, apart, lone=words[fold(cells[0])] == 1):
                self._skip(kind, line)
                apart = True
            else:
                yield self._reordered((line, row))

    def _kind_at_end(self, row: Row, apart: bool, *, lone: bool) -> str | None:
        first, layout = filled(row)[0], self._layout
        if self._may_be_total(row):
            closes_table = lone and (
                (apart and not may_be_name(first)) or self._above.have_total(row)
            )
            return "total" if closes_table or self._is_total(row) else None
        if layout.is_rule(row) or (self._may_be_remark(row) and (apart or first.endswith(":"))):
            return "title"
        if not self._may_be_note(row):
            return "total" if self._may_be_bare_total(row) else None
        # Else it could be a label, or a text, whose other cells are missing.
        plainly_note = _NOTE.match(first) and not layout.is_free_text(0)
        return "title" if apart or plainly_note or not layout.holds_text(0) else None
