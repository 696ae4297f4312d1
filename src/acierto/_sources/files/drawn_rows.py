"""The draw from files, in one more pass over them."""

import numpy as np

from acierto._sources import drawing
from acierto._sources.files.duckdb_session import DuckDBSession, place_among
from acierto._sources.files.join import Pairing
from acierto._sources.files.part import Field, stored_labels
from acierto._sources.files.stack import Stack

_GROUPED_BYTES = 1 << 20
_LAST_RANK = 2**64 - 1


def draw_from(source: Stack | Pairing, engine: DuckDBSession) -> drawing.Draw:
    columns, table = sorted(source.columns), f"draw{engine.scratch().name}"
    fields = [f"f{n}" for n in range(len(columns))]
    rows = source.select([Field(column, "stored") for column in columns])
    ranked = f"SELECT *, hash(hash({', '.join(fields)})) AS rank FROM ({rows})"
    distinct = f"SELECT *, count(*) AS times FROM ({ranked})"
    # Grouping is slow, so of a large file only the rows that could be drawn are grouped.
    size = max(side.size for side in source.sides)
    for last in (_LAST_RANK * _GROUPED_BYTES // max(size, _GROUPED_BYTES), _LAST_RANK):
        [(kept,)] = engine.rows(
            f"CREATE OR REPLACE TABLE {table} AS {distinct} WHERE rank <= {last} GROUP BY ALL",
            source.name,
        )
        if kept >= drawing.DRAWN_ROWS or last == _LAST_RANK:
            break
    first = f"FROM {table} ORDER BY rank LIMIT {drawing.DRAWN_ROWS}"
    counts = ", ".join(f"approx_count_distinct({field})" for field in fields)
    [classes] = engine.rows(f"SELECT {counts} FROM ({first})", source.name)
    few_valued = [f for f, n in zip(fields, classes, strict=True) if n <= drawing.MOST_CLASSES]
    few_valued = few_valued[: drawing.MOST_CLASS_COLUMNS]
    if last < _LAST_RANK and few_valued:
        is_rare = " OR ".join(_is_rare(field, table, engine) for field in few_valued)
        query = f"INSERT INTO {table} {distinct} WHERE ({is_rare}) AND rank > {last} GROUP BY ALL"
        engine.rows(query, source.name)
    ranks = [f"SELECT rank FROM ({first})"] + [
        f"SELECT unnest(ranks) FROM (SELECT min(rank, {drawing.ROWS_OF_EACH_CLASS}) AS ranks"
        f" FROM {table} GROUP BY {field} ORDER BY min(rank) LIMIT {drawing.MOST_CLASSES})"
        for field in few_valued
    ]
    found = engine.rows(
        f"SELECT times, {', '.join(fields)} FROM {table}"
        f" WHERE rank IN ({' UNION ALL '.join(ranks)}) ORDER BY rank",
        source.name,
    )
    every = table if last == _LAST_RANK else f"(SELECT 1 AS times FROM ({rows}))"
    [(count,)] = engine.rows(f"SELECT coalesce(sum(times), 0) FROM {every}", source.name)
    engine.rows(f"DROP TABLE {table}")
    drawn = [found[at] for at in drawing.repeated(np.array([row[0] for row in found], np.int64))]
    values = {
        column: stored_labels((row[n] for row in drawn), source.kind(column))
        for n, column in enumerate(columns, 1)
    }
    return drawing.Draw(values, count)


def _is_rare(field: str, table: str, engine: DuckDBSession) -> str:
    """SQL for the rows of any value of which the table has too few."""
    common = engine.rows(
        f"SELECT {field}::VARCHAR FROM {table} GROUP BY 1"
        f" HAVING count(*) >= {drawing.ROWS_OF_EACH_CLASS}"
    )
    return f"{place_among([text for (text,) in common], f'{field}::VARCHAR')} IS NULL"
