"""One file as DuckDB sees it, whatever its format."""

import json
import math
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

import duckdb

from acierto._errors import refusal
from acierto._messages import Message
from acierto._sources.files import limits, local_copy, numbers
from acierto._sources.files.duckdb_session import DuckDBSession
from acierto._sources.files.local_copy import Input
from acierto._sources.table import line_of
from acierto._tally.file_note import FileNote
from acierto._tally.precision import ScoreType
from acierto._tally.schema import Role
from acierto._types import Label

# A column's kind is its type in DuckDB. JSON keeps each cell's own type, which sniffing would not.
TEXT = "VARCHAR"
JSON = "JSON"

Returned = TypeVar("Returned")


@dataclass(frozen=True)
class Field:
    """A column, and what to read it as.

    A Role is a number that must be valid in that role, and a "quantity" is any other number, which
    may have thousands separators. An "id" pairs the rows of two files. A "unit" is an id that is
    only checked for repeats, and "stored" is a cell to copy out; a file may lack these two.
    """

    column: str
    read_as: Role | Literal["label", "id", "unit", "stored", "quantity"] = "label"


class Part(ABC):
    columns: Sequence[str]
    kinds: Sequence[str]
    head: Sequence[Sequence[object]]  # the first rows
    delimiter = ""
    place_of = staticmethod(line_of)  # or `row_of`, in a format that has no lines
    _relation: str
    _marks: tuple[Sequence[Sequence[object]], set[str]] | None = None

    def __init__(self, source: Input, engine: DuckDBSession) -> None:
        self.source, self.name, self.engine = source, source.name, engine
        with local_copy.refusing_faults(self.name):
            self.size = source.path.stat().st_size
        self.skipped: Counter[str] = Counter()
        self._totals: list[int] = []  # the line or row of each
        self._gaps: list[tuple[int, int]] = []
        self._decoded = False  # whether we copied its text; DuckDB reads nothing but UTF-8

    def relation(self, used: Collection[int] = ()) -> str:
        """SQL for the rows in order, with columns c0, c1, ... The caller checks the `used` ones."""
        return self._relation

    @abstractmethod
    def place(self, row: int) -> Message:
        """Where the user finds this row, counted from 0."""

    def repair(self) -> None:  # noqa: B027
        """Read the file with care, and either mend it for DuckDB or name its fault."""

    def screen(self) -> bool:
        """Look for totals and other rows that are no data. Return whether it had to be repaired."""
        return False

    def gaps(self) -> list[tuple[int, Message]]:
        """After `screen`, each row of empty cells: the rows of data above it, and its place."""
        return [(above, self.place_of(self.name, number)) for above, number in self._gaps]

    def check_readable(self, index: int) -> None:  # noqa: B027
        """Refuse a column that is needed, if the file does not hold its values."""

    def note(self) -> FileNote:
        was_decoded = self._decoded or self.source.original is not None
        assumed = local_copy.assumed_encoding(self.source) if was_decoded else None
        unit = "line" if self.place_of is line_of else "row"
        return FileNote(self.name, assumed, tuple(self._totals), unit)

    def score_type(self, index: int) -> ScoreType:
        return "float64"

    def declared_order(self, index: int) -> Sequence[str] | None:
        """A column's categories, if the file gives them an order."""
        return None

    def text(self, index: int) -> str:
        if self.kinds[index] == JSON:
            return f"(c{index} ->> '$')"
        return f"c{index}::VARCHAR"

    def holds_dates(self, index: int) -> bool:
        """Whether the file stores dates in a column, which DuckDB is given as text."""
        return False

    def number_format(self, index: int) -> str | int | None:
        """How a workbook shows the numbers of a column, if it shows them all alike."""
        return None

    def style(self, index: int, role: Role) -> numbers.Style:
        cells = [row[index] for row in self.head]
        return numbers.style_of(cells, role, self.delimiter, self._decimal_marks)

    def _decimal_marks(self) -> set[str]:
        """Those of the first rows. Every column may ask, and a repair may replace the rows."""
        if self._marks is None or self._marks[0] is not self.head:
            cells = (value for row in self.head[:100] for value in row)
            self._marks = self.head, numbers.decimal_marks(cells)
        return self._marks[1]

    def number(self, index: int, role: Role) -> str:
        """SQL for a column as numbers, with NULL for what is none."""
        kind, cell = self.kinds[index], f"c{index}"
        if kind not in (TEXT, JSON):
            return "NULL::DOUBLE" if kind.endswith("]") else f"try_cast({cell} AS DOUBLE)"
        written = numbers.from_text(self.text(index), self.style(index, role))
        if kind == TEXT:
            return written
        return (
            f"CASE WHEN starts_with({cell}, '\"') THEN {written}"
            f" ELSE try_cast({cell}::VARCHAR AS DOUBLE) END"
        )


def with_repairs(work: Callable[[], Returned], parts: Sequence[Part], name: str) -> Returned:
    """Run a query. If DuckDB gives up, our own readers mend the files or name the fault."""
    with suppress(duckdb.Error, UnicodeError):
        return work()
    for part in parts:  # cheaper, and it leaves the clean files among several alone
        part.screen()
    with suppress(duckdb.Error, UnicodeError):
        return work()
    for part in parts:
        part.repair()
    try:
        return work()
    except (duckdb.Error, UnicodeError) as error:
        cause = str(error).partition("\n")[0]
        raise refusal("files.unreadable", source=name, cause=cause) from None


def header_names(header: Sequence[str], source: str) -> list[str]:
    """A column with no name is called by its position, which also tells repeated names apart."""
    if len(header) > limits.COLUMNS:
        raise refusal("files.many_columns", source=source, limit=limits.COLUMNS)
    given = [" ".join(name.replace("\ufeff", "").split()) for name in header]
    times = Counter(given)
    names: list[str] = []
    taken = {name for name in given if times[name] == 1}
    for position, name in enumerate(given, 1):
        if not name or times[name] > 1:
            name = f"{name} ({position})" if name else str(position)
            while name in taken:
                name = f"({name})"
            taken.add(name)
        names.append(name)
    return names


def stored_values(cells: Iterable[Any], kind: str) -> list[Any]:
    """DuckDB's cells as Python values."""
    if kind != JSON:
        return list(cells)
    return [None if cell is None else json.loads(cell) for cell in cells]


def stored_labels(cells: Iterable[Any], kind: str) -> list[Label]:
    return list(map(as_label, stored_values(cells, kind)))


def as_label(value: object) -> Label:
    if isinstance(value, list):
        return tuple(map(as_label, value))  # as a set, [0, 1, 1] would pass for two labels
    if isinstance(value, dict):
        return json.dumps(value, ensure_ascii=False)
    if value == "" or (isinstance(value, float) and math.isnan(value)):
        return None
    return value
