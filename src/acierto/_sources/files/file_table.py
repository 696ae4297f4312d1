"""Files behind the interface that every table offers."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain

import numpy as np

from acierto._errors import refusal
from acierto._messages import Message, message
from acierto._output import PathLike, atomic
from acierto._sources import vectors
from acierto._sources.drawing import Draw
from acierto._sources.files.column_stream import file_stream
from acierto._sources.files.drawn_rows import draw_from
from acierto._sources.files.duckdb_session import DuckDBSession
from acierto._sources.files.join import Join, Pairing
from acierto._sources.files.model_files import ModelFiles
from acierto._sources.files.numbers import is_ambiguous
from acierto._sources.files.part import (
    Field,
    Part,
    stored_labels,
    stored_values,
    with_repairs,
)
from acierto._sources.files.scan import BOUNDED_BATCH, LARGE_BATCH, Scan
from acierto._sources.files.stack import Stack
from acierto._sources.files.typed_cells import typed_column
from acierto._sources.files.watched import Watched
from acierto._sources.repeats import IdCount
from acierto._sources.table import Listing, Spot, Table
from acierto._tally.file_note import FileNote
from acierto._tally.labelling import SHEET_STRATUM
from acierto._tally.precision import ScoreType, cells_as_printed
from acierto._tally.rows import Coded, Rows
from acierto._tally.schema import Columns, Role
from acierto._tally.streams import Stream, Wanted
from acierto._types import Array, Ints, Label

_PLACES_PER_QUERY = 1 << 20  # DuckDB cannot spill the list that holds them
_Found = tuple[Part, int, Label, int]  # where a value first is, the value, and its rows


class FileTable(Table):
    typed_by_people = True

    def __init__(self, source: Stack | Pairing, files: Watched, engine: DuckDBSession) -> None:
        self._source = source
        self._engine = engine
        self.name = source.name
        self.columns = source.columns
        self._files = files
        self.paths = tuple(files.paths)
        self.truth_columns = source.truth_columns if isinstance(source, Join) else {}
        if isinstance(source, ModelFiles):
            self.models, self.outputs = source.request, source.outputs
        self.unlabelled = source.unlabelled if isinstance(source, Pairing) else 0
        self._watched_ids: Sequence[str] = ()
        self._id_counts: dict[str, IdCount] = {}
        self._is_scanned = False

    def sample(self) -> Mapping[str, Sequence[object]]:
        sample = with_repairs(self._source.sample, self._source.parts, self.name)
        if not sample[self.columns[0]]:
            raise refusal("files.no_rows", source=self.name)
        return vectors.for_detection(sample)

    def draw(self) -> Draw:
        self._screen()
        parts = self._source.parts
        drawn = with_repairs(lambda: draw_from(self._source, self._engine), parts, self.name)
        return drawn._replace(values=vectors.for_detection(drawn.values))

    def _screen(self) -> None:
        if not self._is_scanned:  # a scan has already set aside the rows that are no data
            for part in self._source.parts:
                part.screen()
            self._is_scanned = True

    def before_join(self, columns: Sequence[str]) -> Table:
        first = self._source.sides[0]
        has_all = self.unlabelled and set(columns) <= set(first.columns)
        return FileTable(first, self._files, self._engine) if has_all else self

    def with_unlabelled(self) -> Table:
        is_sheet = SHEET_STRATUM in self.columns  # whose weights stand for those rows
        if self.unlabelled and isinstance(self._source, Pairing) and not is_sheet:
            return FileTable(self._source.with_unlabelled(), self._files, self._engine)
        return self

    def spread(self, column: str) -> tuple[str, ...]:
        return self._source.spread(column)

    def aggregate(self, columns: Columns, bounded: bool = False) -> Iterator[Rows]:
        scan = Scan(self._source, columns, self._engine, self._watched_ids)
        self._is_scanned = True
        self._id_counts |= with_repairs(scan.id_counts, self._source.parts, self.name)
        self._watched_ids = ()
        if self.unlabelled and columns.count and isinstance(self._source, Pairing):
            self.unlabelled = self._source.count_unlabelled(columns.count)
        self._files.check_unchanged()
        if not bounded:
            scan.check_memory()
        return scan.batches(BOUNDED_BATCH if bounded else LARGE_BATCH)

    def watch_ids(self, columns: Sequence[str]) -> bool:
        self._watched_ids = columns
        return True

    def count_ids(self, columns: Sequence[str]) -> Mapping[str, IdCount]:
        return {column: self._id_counts[column] for column in columns}

    def score_type(self, column: str) -> ScoreType:
        stack, own = self._source.owner(column)
        return stack.score_type(own)

    def find_labels(self, column: str, labels: Collection[Label]) -> Spot:
        wanted = set(labels)
        spots = self._spots(column, None)
        return self._first(column, [spot for spot in spots if spot[2] in wanted])

    def find_bad_number(self, column: str, role: Role) -> Spot:
        spot = self._first(column, self._spots(column, role))
        if is_ambiguous(spot.value) and not str(spot.value).strip().startswith("-"):
            raise refusal(
                "files.ambiguous_number", place=spot.place, name=spot.column, value=spot.value
            )
        return spot

    def find_row(
        self, columns: Sequence[str], is_faulty: Callable[[Sequence[Label]], object]
    ) -> tuple[Message, Sequence[Label]]:
        stacks, names = zip(*map(self._source.owner, columns), strict=True)
        for part in stacks[0].parts if len(set(stacks)) == 1 else ():
            query = stacks[0].select_from(part, list(map(Field, names)))
            kinds = list(map(stacks[0].kind, names))
            for row, stored in enumerate(chain.from_iterable(self._engine.stream(query))):
                cells = [stored_labels([c], kind)[0] for c, kind in zip(stored, kinds, strict=True)]
                if is_faulty(cells):
                    return part.place(row), cells
        _, found = super().find_row(columns, is_faulty)  # the row is made of several files
        return self.find_labels(columns[-1], found[-1:]).place, found

    def _spots(self, column: str, role: Role | None) -> list[_Found]:
        """Each label of a column, or its first bad number, with its place and its rows."""
        stack, own = self._source.owner(column)
        fields = [Field(own), Field(own, role)] if role else [Field(own)]
        summary = (
            "SELECT min(n), first(f0 ORDER BY n), count(*) FROM numbered WHERE isnan(f1)"
            if role
            else "SELECT min(n), f0, count(*) FROM numbered GROUP BY f0 ORDER BY 1"
        )

        def search() -> list[_Found]:
            return [
                (part, row - 1, stored_labels([cell], stack.kind(own))[0], rows)
                for part in stack.parts
                for row, cell, rows in self._engine.rows(
                    "WITH numbered AS (SELECT *, row_number() OVER () AS n"
                    f" FROM ({stack.select_from(part, fields)})) {summary}",
                    part.name,
                )
                if rows
            ]

        return with_repairs(search, stack.parts, self.name)

    def _first(self, column: str, found: Sequence[_Found]) -> Spot:
        if not found:
            return Spot(message("common.source", source=self.name), None, 0)
        part, row, value, _ = found[0]
        return Spot(
            part.place(row), value, sum(rows for *_, rows in found), self._source.owner(column)[1]
        )

    def skipped(self) -> Mapping[str, int]:
        return sum((part.skipped for part in self._source.parts), Counter[str]())

    def file_notes(self) -> tuple[FileNote, ...]:
        return tuple(part.note() for part in self._source.parts)

    def stream(self, wanted: Sequence[Wanted]) -> Stream:
        self._screen()
        stream = file_stream(self._source, self._engine, wanted)
        self._files.check_unchanged()
        return stream

    def listing(self, wanted: Sequence[Wanted]) -> Listing:
        self._screen()
        table = f"listing{self._engine.scratch().name}"
        stream = file_stream(self._source, self._engine, wanted, table, self.columns)
        self._files.check_unchanged()
        return Listing(stream, self.columns, partial(self._rows_at, table, len(wanted)))

    def write_listed(
        self,
        target: PathLike,
        places: Ints,
        added: Mapping[str, Array | Coded],
        inputs: Sequence[PathLike],
        listing: Listing | None = None,
    ) -> None:
        from acierto._sources.export.csv_rows import delimiter_of
        from acierto._sources.files.copied_rows import copy_rows, is_worth_copying

        if not is_worth_copying(self._source, places, target):
            super().write_listed(target, places, added, inputs, listing)
            return
        with atomic(target, inputs) as draft:
            copy_rows(self._source, self._engine, places, added, draft, delimiter_of(target))
            self._files.check_unchanged()

    def id_codes(self, column: str) -> Array:
        """A hash of 64 bits, which ten million ids share by chance once in 400,000 tables."""
        is_whole = self._source.kind(column).endswith(("INT", "INTEGER"))
        rows = self._source.select([Field(column, "stored" if is_whole else "id")])
        # DuckDB's own hash of text gives one value to many ids that differ in two digits.
        code = "hash(f0)" if is_whole else "md5_number_lower(coalesce(f0, ''))"
        query = f"SELECT {code} AS code, f0 IS NULL AS is_missing FROM ({rows})"
        read = partial(self._engine.arrays, query, self.name)
        codes, is_missing = with_repairs(read, self._source.parts, self.name)
        codes[is_missing] = np.flatnonzero(is_missing)
        return codes

    def _rows_at(self, table: str, first: int, places: Ints) -> Iterator[Sequence[object]]:
        """`table` holds the stored cells in its columns from f{first} on."""
        kinds = list(map(self._source.kind, self.columns))
        stored_as = list(map(self.score_type, self.columns))
        cells = ", ".join(f"f{first + n}" for n in range(len(kinds)))
        for start in range(0, len(places), _PLACES_PER_QUERY):
            # As text, since an array would make DuckDB import pandas.
            listed = ",".join(map(str, places[start : start + _PLACES_PER_QUERY].tolist()))
            query = (
                f"SELECT {cells} FROM unnest(string_split('{listed}', ',')::BIGINT[])"
                f" WITH ORDINALITY chosen(place, n) JOIN {table} t ON t.rowid = place ORDER BY n"
            )
            for batch in self._engine.stream(query):
                columns = map(stored_values, zip(*batch, strict=True), kinds)
                yield from zip(*map(cells_as_printed, columns, stored_as), strict=True)

    def with_cell_types(self, rows: list[Sequence[object]]) -> list[Sequence[object]]:
        owners = map(self._source.owner, self.columns)
        columns = zip(zip(*rows, strict=True), owners, strict=False)
        cells = (typed_column(column, stack.holders(own)) for column, (stack, own) in columns)
        return list(zip(*cells, strict=True))
