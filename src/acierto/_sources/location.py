"""Whatever was passed as `data`, opened as a table."""

import os
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from contextvars import ContextVar
from dataclasses import dataclass, replace
from typing import Any

from acierto._errors import refusal
from acierto._messages import Option
from acierto._output import PathLike
from acierto._sources.memory.arrays import is_frame
from acierto._sources.memory.memory_table import frame_table
from acierto._sources.reading import ReadingOptions
from acierto._sources.table import Request, Table

Progress = Callable[[str, float | None], None]  # told a file's name and the share that was read
progress: ContextVar[Progress | None] = ContextVar("progress", default=None)  # set by the CLI


@dataclass(frozen=True)
class Location:
    """Where the rows are."""

    data: Any = None
    sheet: str | None = None
    truth_file: PathLike | None = None
    id: str | int | None = None
    database: str | None = None
    table: str | None = None
    query: str | None = None
    spark: str | None = None

    @property
    def is_given(self) -> bool:
        return self.data is not None or self.database is not None

    @property
    def paths(self) -> list[PathLike] | None:
        """The files, if `data` is a path or a list of paths."""
        listed = list(self.data) if isinstance(self.data, list | tuple) else [self.data]
        are_paths = listed and all(isinstance(path, str | os.PathLike) for path in listed)
        return listed if are_paths else None


def open_table(
    where: Location, options: ReadingOptions | None = None, models: Request | None = None
) -> AbstractContextManager[Table]:
    if where.paths and where.spark is None and where.database is None:
        from acierto._sources.files import open_files

        refuse_unused(where, ("table", "query"), "errors.needs_database")
        return open_files(
            where.paths,
            sheet=where.sheet,
            truth_file=where.truth_file,
            id=where.id,
            progress=progress.get(),
            options=options,
            models=models,
        )
    refuse_unused(where, ("sheet", "truth_file", "id"), "errors.needs_file")
    is_eager = is_frame(where.data) and not hasattr(type(where.data), "collect")
    is_dict = isinstance(where.data, Mapping) and bool(where.data)
    if (is_eager or is_dict) and where.database is None:
        refuse_unused(where, ("table", "query"), "errors.needs_database")
        refuse_unused(where, ("spark",), "errors.needs_file")
        return nullcontext(frame_table(where.data))
    from acierto._sources.engines.choose_engine import arrow_table, is_arrow_stream, open_engine

    if where.database is None and is_arrow_stream(where.data):
        return open_table(replace(where, data=arrow_table(where.data)))
    return open_engine(where)


def refuse_unused(options: object, names: tuple[str, ...], key: str) -> None:
    for name in names:
        if getattr(options, name) is not None:
            raise refusal(key, option=Option(name))
