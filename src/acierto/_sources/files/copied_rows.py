"""Chosen rows of files, written as CSV by DuckDB, so that millions never pass through Python."""

from collections.abc import Mapping
from pathlib import Path

import duckdb
import numpy as np

from acierto._output import PathLike
from acierto._sources.export.csv_rows import FORMULA, SIGNED_NUMBER, cell_text, is_workbook
from acierto._sources.files.duckdb_session import DuckDBSession, literal
from acierto._sources.files.join import Pairing
from acierto._sources.files.part import JSON, TEXT, Field, with_repairs
from acierto._sources.files.stack import Stack
from acierto._tally.rows import Coded
from acierto._types import Array, Ints

_LINE_END = "\r\n"
_FEWEST = 20_000  # Python writes so many in the time that DuckDB takes to accept an array


def is_worth_copying(source: Stack | Pairing, places: Ints, target: PathLike) -> bool:
    """SQL spells each cell as Python would, but for lists, JSON and half floats."""
    if len(places) < _FEWEST or is_workbook(target):
        return False
    kinds = set(map(source.kind, source.columns))
    halves = any(p.score_type(at) == "float16" for p in source.parts for at in range(len(p.kinds)))
    return not halves and not any(kind == JSON or kind.endswith("]") for kind in kinds)


def copy_rows(
    source: Stack | Pairing,
    engine: DuckDBSession,
    places: Ints,
    added: Mapping[str, Array | Coded],
    draft: Path,
    delimiter: str,
) -> None:
    """The rows at these places, in this order, each followed by its added cells."""
    arrays = {
        f"a{n}": one.codes if isinstance(one, Coded) else one
        for n, one in enumerate(added.values())
    }
    engine.register("chosen", {"place": places, "turn": np.arange(len(places)), **arrays})
    cells = [_stored(f"f{n}", source.kind(name)) for n, name in enumerate(source.columns)]
    cells += map(_added, arrays, added.values())
    rows = source.select([Field(column, "stored") for column in source.columns])
    numbered = f"SELECT *, row_number() OVER () - 1 AS place FROM ({rows})"
    header = delimiter.join(_quoted(name, delimiter) for name in (*source.columns, *added))
    engine.use_spare_memory()
    listed = f"SELECT {', '.join(cells)} FROM ({numbered}) JOIN chosen USING (place) ORDER BY turn"
    # DuckDB would rename columns that differ only in case, so the header is written as a prefix.
    layout = (
        f"DELIMITER {literal(delimiter)}, NEW_LINE '\\r\\n', HEADER false,"
        f" PREFIX {literal(header + _LINE_END)}, SUFFIX {literal(_LINE_END)}"
    )
    plain = "FORMAT csv, COMPRESSION none, USE_TMP_FILE false"
    query = f"COPY ({listed}) TO {literal(str(draft.absolute()))} ({plain}, {layout})"

    def write() -> None:
        try:
            engine.rows(query, source.name)
        except duckdb.IOException as error:
            raise OSError(str(error).rpartition(": ")[2]) from None

    with_repairs(write, source.parts, source.name)


def _stored(cell: str, kind: str) -> str:
    if kind == TEXT:
        runs = f"regexp_matches({cell}, {literal(f'^(?:{FORMULA.pattern})')})"
        is_number = f"regexp_full_match({cell}, {literal(SIGNED_NUMBER.pattern)})"
        # Nearly every cell starts with a digit or a letter, and is spared the patterns.
        is_plain = f"{cell} >= 'A' AND {cell} < '{{' OR {cell} >= '0' AND {cell} < ':'"
        return (
            f"CASE WHEN {is_plain} THEN {cell}"
            f" WHEN {runs} AND NOT {is_number} THEN '''' || {cell} ELSE nullif({cell}, '') END"
        )
    if kind == "BOOLEAN":
        return f"CASE WHEN {cell} THEN 'True' WHEN NOT {cell} THEN 'False' END"
    return f"nullif({cell}, 'nan')" if kind in ("FLOAT", "DOUBLE") else cell


def _added(cell: str, values: Array | Coded) -> str:
    if isinstance(values, Coded):
        levels = ", ".join(literal(cell_text(level)) for level in values.levels)
        return f"nullif([{levels}][{cell} + 1], '')"
    return f"nullif({cell}, 0)" if values.dtype.kind == "i" else cell


def _quoted(name: str, delimiter: str) -> str:
    text = cell_text(name)
    return '"' + text.replace('"', '""') + '"' if {delimiter, '"', "\n", "\r"} & set(text) else text
