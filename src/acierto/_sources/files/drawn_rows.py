"""The draw from files, in one more pass over them."""

import numpy as np

from acierto._sources import drawing
from acierto._sources.files.duckdb_session import DuckDBSession
from acierto._sources.files.join import Pairing
from acierto._sources.files.part import Field, stored_labels
from acierto._sources.files.stack import Stack


def draw_from(source: Stack | Pairing, engine: DuckDBSession) -> drawing.Draw:
    columns, table = sorted(source.columns), f"draw{engine.scratch().name}"
    fields = [f"f{n}" for n in range(len(columns))]
    rows = source.select([Field(column, "stored") for column in columns])
    engine.rows(
        f"CREATE OR REPLACE TABLE {table} AS SELECT *, hash(hash({', '.join(fields)})) AS rank"
        f" FROM (SELECT *, count(*) AS times FROM ({rows}) GROUP BY ALL)",
        source.name,
    )
    first = f"FROM {table} ORDER BY rank LIMIT {drawing.DRAWN_ROWS}"
    counts = ", ".join(f"approx_count_distinct({field})" for field in fields)
    [classes] = engine.rows(f"SELECT {counts} FROM ({first})", source.name)
    few_valued = [f for f, n in zip(fields, classes, strict=True) if n <= drawing.MOST_CLASSES]
    ranks = [f"SELECT rank FROM ({first})"] + [
        f"SELECT unnest(ranks) FROM (SELECT min(rank, {drawing.ROWS_OF_EACH_CLASS}) AS ranks"
        f" FROM {table} GROUP BY {field} ORDER BY min(rank) LIMIT {drawing.MOST_CLASSES})"
        for field in few_valued[: drawing.MOST_CLASS_COLUMNS]
    ]
    found = engine.rows(
        f"SELECT times, {', '.join(fields)} FROM {table}"
        f" WHERE rank IN ({' UNION ALL '.join(ranks)}) ORDER BY rank",
        source.name,
    )
    [(size,)] = engine.rows(f"SELECT coalesce(sum(times), 0) FROM {table}")
    engine.rows(f"DROP TABLE {table}")
    drawn = [found[at] for at in drawing.repeated(np.array([row[0] for row in found], np.int64))]
    values = {
        column: stored_labels((row[n] for row in drawn), source.kind(column))
        for n, column in enumerate(columns, 1)
    }
    return drawing.Draw(values, size)
