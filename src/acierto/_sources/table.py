"""What every table of named columns offers, whether a file, a frame or a database."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from acierto._errors import refusal
from acierto._messages import Message, message
from acierto._output import PathLike
from acierto._sources.drawing import Draw
from acierto._sources.repeats import IdCount
from acierto._tally.axes import plainly_coded
from acierto._tally.file_note import FileNote
from acierto._tally.precision import ScoreType
from acierto._tally.rows import Coded, Rows
from acierto._tally.schema import Columns, Outputs, Role, Roles
from acierto._tally.streams import Stream, Wanted, whole_columns
from acierto._types import Array, Ints, Label

SAMPLE_ROWS = 1000  # how many of a table's first rows are looked at before it is counted


@dataclass(frozen=True)
class Request(Roles[str | int | None, str | int, tuple[str | int, ...]]):
    """The columns as the user named them, by name or position. What is absent is detected."""

    truth: str | int | None = None
    needs_score: bool = False  # look for a score, and for no prediction
    multilabel: bool = False
    hides_names: bool = False  # the report will not say which column was taken, so never guess


@dataclass(frozen=True)
class Spot:
    """Where a column first goes wrong."""

    place: Message  # a line, a row or a position; only the source, if its rows have no order
    value: object  # what that cell holds
    rows: int  # how many rows have the same fault
    column: str | None = None  # its name at that place, if the table gave it another


@dataclass(frozen=True)
class Listing:
    """A table's rows, to be judged as arrays so that only those to write out are fetched whole."""

    stream: Stream  # the columns to judge by, as `aggregate` reads them
    columns: Sequence[str]  # the names of a whole row's cells
    rows_at: Callable[[Ints], Iterator[Sequence[object]]]  # whole rows as stored, by place from 0


class Table(ABC):
    name: str  # how errors and reports call it; never holds a password
    columns: Sequence[str]
    paths: tuple[str, ...] = ()  # the files that it reads, which no output may overwrite
    typed_by_people: bool = False  # true of files: text labels follow the spelling rules
    may_be_empty: bool = False  # true in memory, where a table may be one batch of many
    unlabelled: int = 0  # rows left out, on request, since the truth file lacks their ids
    truth_columns: Mapping[str, str] = {}  # with a truth file: each name there, and its name here
    models: Request | None = None  # the columns to compare, if each file given is one model
    outputs: tuple[Outputs, ...] = ()  # and which of them are each model's

    @abstractmethod
    def sample(self) -> Mapping[str, Sequence[object]]:
        """Each column's first values, for telling labels from scores."""

    @abstractmethod
    def draw(self) -> Draw:
        """Rows that are chosen whatever the table's order, at the cost of a scan."""

    @abstractmethod
    def aggregate(self, columns: Columns, bounded: bool = False) -> Iterator[Rows]:
        """Every row, in one scan, as one or more batches. Labels come as they are stored.

        If `bounded`, no batch may grow with the table; the caller bins and merges them.
        """

    @abstractmethod
    def find_labels(self, column: str, labels: Collection[Label]) -> Spot:
        """Where a column holds one of these labels, given as `aggregate` gave them."""

    @abstractmethod
    def find_bad_number(self, column: str, role: Role) -> Spot:
        """Where a column holds what cannot be a score, a weight or a count."""

    def find_row(
        self, columns: Sequence[str], is_faulty: Callable[[Sequence[Label]], object]
    ) -> tuple[Message, Sequence[Label]]:
        """The first row whose cells in these columns are at fault together, and those cells."""
        for batch in self.aggregate(Columns(columns[0], tuple(columns[1:]))):
            keys = map(plainly_coded, batch.keys)
            rows = zip(*(map(key.levels.__getitem__, key.codes) for key in keys), strict=True)
            for at, cells in enumerate(rows):
                if is_faulty(cells):
                    return self._place(at), cells
        raise AssertionError(columns)

    def _place(self, row: int) -> Message:
        """Of a row of `aggregate`, which in most tables have no order."""
        return message("common.source", source=self.name)

    def listing(self, wanted: Sequence[Wanted]) -> Listing:
        """Every row in the table's order, for choosing some to write out."""
        raise refusal("errors.rows_stay_in_engine")

    def write_listed(
        self,
        target: PathLike,
        places: Ints,
        added: Mapping[str, Array | Coded],
        inputs: Sequence[PathLike],
        listing: Listing | None = None,
    ) -> None:
        """Write the rows at these places, each followed by its added cells.

        A `listing` that is already at hand spares reading the rows again.
        """
        from acierto._sources.export.added_cells import write_with_added
        from acierto._sources.export.csv_rows import check_fits

        check_fits(target, rows=len(places), columns=len((listing or self).columns) + len(added))
        listing = listing or self.listing([])
        rows = listing.rows_at(places)
        write_with_added(target, listing.columns, rows, added, inputs, self.with_cell_types)

    def id_codes(self, column: str) -> Array:
        """A number for each row, which is equal only where two rows have the same id."""
        wanted = Wanted(column, Role.CLUSTER)
        ids = whole_columns(self.stream([wanted]))[wanted]
        return np.where(ids.holds({None, ""}), -1 - np.arange(len(ids.codes)), ids.codes)

    def before_join(self, columns: Sequence[str]) -> "Table":
        """A table with these columns that still has any rows which the truth file lacks."""
        return self

    def with_unlabelled(self) -> "Table":
        """The table with any rows that the truth file lacks, as rows with no truth."""
        return self

    def spread(self, column: str) -> tuple[str, ...]:
        """If a column holds vectors of scores, the names by which each element can now be read."""
        return ()

    def watch_ids(self, columns: Sequence[str]) -> bool:
        """Whether the next `aggregate` will count these ids, and must come before `count_ids`."""
        return False

    @abstractmethod
    def count_ids(self, columns: Sequence[str]) -> Mapping[str, IdCount]:
        """For each column, its rows and its different values, which need not be fetched."""

    def stream(self, wanted: Sequence[Wanted]) -> Stream:
        """Every row of these columns, in batches that do not grow with the table."""
        raise refusal("explore.in_engine")

    def with_cell_types(self, rows: list[Sequence[object]]) -> list[Sequence[object]]:
        """Listed rows for a workbook: numbers and dates that were listed as text get their type."""
        return rows

    def score_type(self, column: str) -> ScoreType:
        """How a score column is stored. `aggregate` widens it to float64, without rounding."""
        return "float64"

    def skipped(self) -> Mapping[str, int]:
        """How many title, total and header rows `aggregate` passed over."""
        return {}

    def file_notes(self) -> tuple[FileNote, ...]:
        """Once the rows have been read, what was assumed or passed over in each file."""
        return ()


@dataclass(frozen=True)
class Models:
    """A request to compare models, and the way to their columns in each of several files."""

    request: Request
    resolve: Callable[[Table, Request], Columns]
    outputs: Callable[[Table, Request], Columns]  # one model's, as `evaluate` would read them
    # Its truths, predictions and scores by label, if it has a column for each label.
    by_label: Callable[[Table, Request], Sequence[Mapping[str, str]] | None]
    find: Callable[[Table, Request], Request]  # several models in one table


class TableView(Table):
    """Another table with some columns made up. What a subclass does not change is passed on."""

    def __init__(self, table: Table) -> None:
        self._table = table
        self.name, self.columns, self.paths = table.name, table.columns, table.paths
        self.typed_by_people, self.unlabelled = table.typed_by_people, table.unlabelled

    def sample(self) -> Mapping[str, Sequence[object]]:
        return self._table.sample()

    def draw(self) -> Draw:
        return self._table.draw()

    def find_labels(self, column: str, labels: Collection[Label]) -> Spot:
        return self._table.find_labels(column, labels)

    def find_bad_number(self, column: str, role: Role) -> Spot:
        return self._table.find_bad_number(column, role)

    def before_join(self, columns: Sequence[str]) -> Table:
        return self._table.before_join(columns)

    def watch_ids(self, columns: Sequence[str]) -> bool:
        return self._table.watch_ids(columns)

    def count_ids(self, columns: Sequence[str]) -> Mapping[str, IdCount]:
        return self._table.count_ids(columns)

    def score_type(self, column: str) -> ScoreType:
        return self._table.score_type(column)

    def skipped(self) -> Mapping[str, int]:
        return self._table.skipped()

    def file_notes(self) -> tuple[FileNote, ...]:
        return self._table.file_notes()


def check_distinct(columns: Sequence[str]) -> None:
    for column, times in Counter(columns).items():
        if times > 1:
            raise refusal("errors.repeated_column", column=column)


def line_of(source: str, number: int) -> Message:
    """Its number is not grouped in thousands, so that an editor can be sent to it."""
    return message("common.line", source=source, number=str(number))


def row_of(source: str, number: int) -> Message:
    return message("common.row", source=source, number=str(number))
