"""How a text file separates and quotes its cells."""

import csv
import re
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal

from acierto._errors import InputError, refusal
from acierto._sources.columns.column_values import is_number
from acierto._sources.files import limits
from acierto._sources.files.repair.layout import Record, Row, filled, roles_in
from acierto._sources.table import line_of

ONE_COLUMN = "\x1f"  # a delimiter that text does not hold
_DELIMITERS = "\t;,|"  # a tie goes to the first: 1;0,5 has a decimal comma
_DECLARED = re.compile(r'"?sep=([^"\'\\\n])"?[,;\t]*\s*', re.I)
_SNIFFED_LINES = 200

# How a quotation mark is written inside a cell. Loose cells may go on after their closing mark.
Quoting = Literal["doubled", "backslash", "loose", "none"]


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    declared: bool = False  # by a first line such as sep=;
    quote: str = '"'
    padded: bool = False  # spaces stand between delimiters and quotation marks
    quoting: Quoting = "doubled"
    wrapped: bool = False  # whole lines are quoted, as when a spreadsheet took them for one cell

    @property
    def is_standard(self) -> bool:
        return self == Dialect(self.delimiter, self.declared) and self.delimiter != " "

    def alternatives(self) -> list["Dialect"]:
        """What else to try when the quotation marks do not follow the standard."""
        others: list[Quoting] = ["backslash", "none" if self.delimiter == "\t" else "loose"]
        return [replace(self, quoting=quoting) for quoting in others]


def records(lines: Iterable[str], dialect: Dialect, source: str) -> Iterator[Record]:
    """Each record with the line on which it starts."""
    csv.field_size_limit(max(csv.field_size_limit(), min(limits.LINE_BYTES, sys.maxsize)))
    if dialect.wrapped:
        lines = map(_unwrapped, lines)
    elif dialect.delimiter == " ":
        lines = (line.strip(" \n") + "\n" for line in lines)
    elif dialect.padded:
        padding = re.compile(f"(?<={dialect.quote}) +(?={re.escape(dialect.delimiter)}|$)")
        lines = (padding.sub("", line) for line in lines)
    reader = csv.reader(
        lines,
        delimiter=dialect.delimiter,
        quotechar=dialect.quote,
        escapechar="\\" if dialect.quoting == "backslash" else None,
        quoting=csv.QUOTE_NONE if dialect.quoting == "none" else csv.QUOTE_MINIMAL,
        skipinitialspace=dialect.padded or dialect.delimiter == " ",
        strict=dialect.quoting != "loose",
    )
    line = 1
    try:
        for row in reader:
            if dialect.quoting == "loose" and any("\n" in cell for cell in row):
                raise csv.Error
            if line > 1 or not dialect.declared:
                yield line, row
            line = reader.line_num + 1
    except csv.Error:
        raise refusal("files.quote", place=line_of(source, line)) from None


def _unwrapped(line: str) -> str:
    whole = re.fullmatch(r'"((?:[^"]|"")*)"\s*', line)
    return whole[1].replace('""', '"') + "\n" if whole else line


def readable_records(lines: Sequence[str], dialect: Dialect) -> list[Record]:
    """The records up to the first fault, which a full reading will report."""
    found: list[Record] = []
    with suppress(InputError):
        found.extend(records(lines, dialect, ""))
    return found


def sniff(lines: Sequence[str]) -> Dialect:
    if declared := _DECLARED.fullmatch(lines[0]):
        return _with_quotes(Dialect(declared[1], declared=True), lines)
    lines = [line for line in lines if line.strip()][:_SNIFFED_LINES]
    candidates = [_with_quotes(Dialect(delimiter), lines) for delimiter in _DELIMITERS]
    fits = {dialect: _fit(_rows(lines, dialect)) for dialect in candidates}
    best = max(candidates, key=fits.__getitem__)
    named, share = fits[best]
    if named or (share > 0.5 and not _is_one_named_column(_rows(lines, best))):
        return best
    for delimiter in _DELIMITERS:
        if _fit(_rows(lines, wrapped := Dialect(delimiter, wrapped=True)))[0]:
            return wrapped
    rows = _rows(lines, Dialect(" "))
    numeric = all(is_number(cell) for row in rows[1:] for cell in row)
    named, share = _fit(rows)
    quoted = re.fullmatch(r'"[^"]*"( "[^"]*")+\s*', lines[0])  # as R writes a header
    even = len({len(row) for row in rows[1:]}) <= 1  # pandas gives its index no name
    if quoted or (share > 0.9 and numeric) or (even and named):
        return Dialect(" ")
    return Dialect(ONE_COLUMN)


def _rows(lines: Sequence[str], dialect: Dialect) -> list[Row]:
    readings = (readable_records(lines, each) for each in (dialect, *dialect.alternatives()))
    best = next(readings)
    if len(best) < min(len(lines), 5):
        best = max(best, *readings, key=len)
    return [row for _, row in best]


def _with_quotes(dialect: Dialect, lines: Sequence[str]) -> Dialect:
    delimiter = re.escape(dialect.delimiter)
    quote = "'" if re.fullmatch(rf"'[^']*'( *{delimiter} *'[^']*')+\s*", lines[0]) else '"'
    padding = re.compile(rf"{delimiter} +{quote}|{quote} +{delimiter}")
    padded = 2 * sum(bool(padding.search(line)) for line in lines) >= len(lines)
    return replace(dialect, quote=quote, padded=padded or bool(padding.search(lines[0])))


def _fit(rows: Sequence[Row]) -> tuple[bool, float]:
    """Whether a row names two of our columns, and the share of rows of one same width."""
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths:
        return False, 0
    [(width, times)] = widths.most_common(1)
    named = any(roles_in(row) >= 2 and len(row) >= width - 1 for row in rows[:50])
    return named, times / len(rows)


def _is_one_named_column(rows: Sequence[Row]) -> bool:
    """As with "score" above 0,78, or "labels" above a|b."""
    if len(rows[0]) != 1 or not roles_in(rows[0]) or " " in rows[0][0].strip():
        return False
    return not roles_in(rows[1]) and (
        all(len(row) <= 2 and all(map(is_number, filled(row))) for row in rows[1:])
        or len({len(row) for row in rows[1:]}) > 1
    )
