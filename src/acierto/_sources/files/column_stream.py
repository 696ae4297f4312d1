"""Columns of files, held by DuckDB, which spills them to disk, and fetched batch by batch."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from acierto._sources.files.duckdb_session import DuckDBSession, place_among
from acierto._sources.files.join import Pairing
from acierto._sources.files.parquet import ParquetPart
from acierto._sources.files.part import (
    JSON,
    TEXT,
    Field,
    stored_labels,
    with_repairs,
)
from acierto._sources.files.stack import Stack
from acierto._tally.rows import Coded
from acierto._tally.schema import Role
from acierto._tally.streams import BATCH_ROWS, Stream, Streamed, Wanted
from acierto._types import Label

_LISTED_CATEGORIES = 2000  # far more than are searched, since several spellings may be one value
_FEW_TEXTS = 100  # their codes fit in a byte


def file_stream(
    source: Stack | Pairing,
    engine: DuckDBSession,
    wanted: Sequence[Wanted],
    table: str = "",
    stored: Sequence[str] = (),
) -> Stream:
    """The `stored` columns are kept too, in `table`, numbered after those that are streamed."""
    table = table or f"stream{engine.scratch().name}"
    fields = [*map(_field, wanted), *(Field(column, "stored") for column in stored)]
    cells = [f"{_cell(f'f{n}', one, source)} AS f{n}" for n, one in enumerate(wanted)]
    cells += [f"f{n}" for n in range(len(wanted), len(fields))]
    few = with_repairs(lambda: _few_texts(source, engine, wanted), source.parts, source.name)
    for n, texts in few.items():
        cells[n] = f"({place_among(texts, f'f{n}')} - 1)::TINYINT AS f{n}"

    def read() -> int:
        rows = source.select(fields)
        query = f"CREATE OR REPLACE TABLE {table} AS SELECT {', '.join(cells)} FROM ({rows})"
        return int(engine.rows(query, source.name)[0][0])

    def list_levels(n: int, one: Wanted) -> list[Label]:
        limit = f"LIMIT {_LISTED_CATEGORIES}" if one.read_as == "category" else ""
        engine.rows(
            f"CREATE TABLE {table}_{n} AS SELECT f{n} AS level FROM {table}"
            f" GROUP BY 1 ORDER BY count(*) DESC, 1 {limit}"
        )
        found = (level for (level,) in engine.rows(f"FROM {table}_{n} ORDER BY rowid"))
        return stored_labels(found, source.kind(one.column))

    size = with_repairs(read, source.parts, source.name)
    joined = {n: list_levels(n, x) for n, x in enumerate(wanted) if x.is_coded and n not in few}
    levels = joined | {n: stored_labels(texts, TEXT) for n, texts in few.items()}
    codes = {n: f"coalesce(k{n}.rowid, -1)" if n in joined else f"f{n}" for n in levels}
    selected = ", ".join(
        f"{codes[n]}::INTEGER AS f{n}" if n in codes else f"f{n}" for n in range(len(wanted))
    )
    joins = " ".join(
        f"LEFT JOIN {table}_{n} k{n} ON f{n} IS NOT DISTINCT FROM k{n}.level" for n in joined
    )

    def batches() -> Iterator[Mapping[Wanted, Streamed]]:
        for start in range(0, size, BATCH_ROWS):
            within = f"s.rowid >= {start} AND s.rowid < {start + BATCH_ROWS}"
            query = f"SELECT s.rowid AS place, {selected} FROM {table} s {joins} WHERE {within}"
            place, *arrays = engine.arrays(query, source.name)
            if (place[1:] < place[:-1]).any():  # joins on several threads shuffle the rows
                order = np.argsort(place, kind="stable")
                arrays = [array[order] for array in arrays]
            yield {
                one: Coded(array, levels[n]) if n in levels else array
                for n, (one, array) in enumerate(zip(wanted, arrays, strict=True))
            }

    return Stream(size, batches)


def _few_texts(
    source: Stack | Pairing, engine: DuckDBSession, wanted: Sequence[Wanted]
) -> dict[int, list[str | None]]:
    """The values of each coded column that has few, the commonest first, if they come cheaply.

    Parquet gives one column without the others, so its texts can be held as codes from the start.
    """
    if not (isinstance(source, Stack) and all(isinstance(p, ParquetPart) for p in source.parts)):
        return {}
    found = {}
    for n, one in enumerate(wanted):
        if one.is_coded and source.kind(one.column) == TEXT:
            rows = source.select([_field(one)])
            query = f"SELECT f0 FROM ({rows}) GROUP BY 1 ORDER BY count(*) DESC, 1"
            texts = [text for (text,) in engine.rows(f"{query} LIMIT {_FEW_TEXTS + 1}")]
            if len(texts) <= _FEW_TEXTS:
                found[n] = texts
    return found


def _field(wanted: Wanted) -> Field:
    if wanted.is_coded or wanted.read_as == "date":
        return Field(wanted.column)
    return Field(wanted.column, wanted.read_as if isinstance(wanted.read_as, Role) else "quantity")


def _cell(field: str, wanted: Wanted, source: Stack | Pairing) -> str:
    if wanted.read_as != "date":
        return field
    kind = source.kind(wanted.column)
    moment = f"{field} ->> '$'" if kind == JSON else field
    if not kind.startswith("TIMESTAMP"):  # DuckDB alone would read 15/03/26 as in the year 15.
        is_iso = rf"regexp_matches({moment}::VARCHAR, '^\s*\d{{4}}-\d\d-\d\d')"
        moment = f"if({is_iso}, try_cast({moment} AS TIMESTAMP), NULL)"
    return f"coalesce(epoch({moment}), 'nan'::DOUBLE)"
