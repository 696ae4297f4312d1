"""Whatever was passed as `data`, opened as a table. Each reader is slow to import."""

from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import replace

from acierto._sources.location import Location, progress, refuse_unused
from acierto._sources.memory.arrays import is_frame
from acierto._sources.memory.memory_table import frame_table
from acierto._sources.reading import ReadingOptions
from acierto._sources.table import Models, Table


def open_table(
    where: Location, options: ReadingOptions | None = None, models: Models | None = None
) -> AbstractContextManager[Table]:
    if where.pairs_frames:
        return _as_files(where, options, models)
    if where.paths and where.spark is None and where.database is None:
        return _files(where, options, models, {})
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


@contextmanager
def _as_files(
    where: Location, options: ReadingOptions | None, models: Models | None
) -> Iterator[Table]:
    from acierto._sources.files.frame_files import as_files

    with as_files(where) as (on_disk, names), _files(on_disk, options, models, names) as table:
        yield table


def _files(
    where: Location, options: ReadingOptions | None, models: Models | None, names: Mapping[str, str]
) -> AbstractContextManager[Table]:
    from acierto._sources.files import open_files

    refuse_unused(where, ("table", "query"), "errors.needs_database")
    return open_files(
        where.paths or (),
        sheet=where.sheet,
        truth_file=where.truth_file,
        id=where.id,
        progress=progress.get(),
        options=options,
        models=models,
        names=names,
    )
