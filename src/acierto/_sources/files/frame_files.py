"""Frames that are to be paired, written to temporary Parquet so that they pair as files do."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from tempfile import TemporaryDirectory
from typing import Any

import duckdb
import numpy as np

from acierto._errors import refusal
from acierto._sources.location import Location
from acierto._sources.memory import arrays


@contextmanager
def as_files(where: Location) -> Iterator[tuple[Location, dict[str, str]]]:
    """The location with a path in place of each frame, and what to call each of those paths."""
    names: dict[str, str] = {}
    with TemporaryDirectory(prefix="acierto-") as folder:

        def saved(name: str, table: Any) -> Any:
            if table is None or isinstance(table, str | os.PathLike):
                return table
            names[path := os.path.join(folder, f"{len(names)}.parquet")] = name
            _write(name, table, where.id, path)
            return path

        frames = where.frames or {"data": where.data}
        data = where.paths or [saved(name, one) for name, one in frames.items()]
        yield replace(where, data=data, truth_file=saved("truth_file", where.truth_file)), names


def _write(name: str, table: Any, id: object, path: str) -> None:
    if isinstance(table, Mapping):
        table = {str(key): np.asarray(column) for key, column in table.items()}
    elif arrays.library_of(table) == "pandas" and id not in (None, *table.columns):
        table = table.reset_index() if id in table.index.names else table
    try:
        with duckdb.connect() as connection:
            connection.register("frame", table)
            connection.table("frame").write_parquet(path)
    except duckdb.Error as error:
        cause = str(error).partition("\n")[0]
        raise refusal("files.frame_not_paired", source=name, cause=cause) from None
