"""Choosing the engine for what the user passed."""

import inspect
import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from typing import Any

from acierto._errors import refusal
from acierto._messages import Option
from acierto._sources.engines import urls
from acierto._sources.engines.databases import connection_engine
from acierto._sources.engines.engine_table import EngineTable
from acierto._sources.engines.failures import reported
from acierto._sources.engines.frames import Frame, frame_kind, lineage
from acierto._sources.table import Table


def open_engine(
    data: Any,
    *,
    database: str | None = None,
    table: str | None = None,
    query: str | None = None,
    spark: str | None = None,
) -> AbstractContextManager[Table]:
    options = {"database": database, "table": table, "query": query, "spark": spark}
    for option, value in options.items():
        if value is not None and not (isinstance(value, str) and value.strip()):
            raise refusal("engines.needs_text", option=Option(option))
    if database is not None and (data is not None or spark is not None):
        raise refusal("engines.two_sources")
    if database is not None or (spark is None and _is_connection(data)):
        if (table is None) == (query is None):
            raise refusal("engines.table_or_query")
        return _open_database(data, database, table, query)
    frame = _lazy_frame(data) if spark is None else None
    if table is not None or query is not None:
        raise refusal("engines.needs_database", option=Option("table" if table else "query"))
    return _open_frame(frame) if frame else _open_with_spark(str(spark), data)


def _is_connection(data: object) -> bool:
    # Looked up on the class, since a frame offers its columns as attributes.
    if not callable(getattr(type(data), "cursor", None)):
        return False
    if inspect.iscoroutinefunction(getattr(data, "commit", None)):
        raise refusal("engines.asynchronous")
    return True


@contextmanager
def _open_database(
    connection: Any, url: str | None, table: str | None, query: str | None
) -> Iterator[Table]:
    name = table or "query"
    with ExitStack() as opened:
        connection, paths = opened.enter_context(urls.connect(url)) if url else (connection, [])
        with reported(name):
            engine = connection_engine(connection, table, query)
        yield opened.enter_context(closing(EngineTable(engine, name, paths)))


def _lazy_frame(data: Any) -> Frame:
    if ("narwhals", "LazyFrame") in lineage(data):
        data = data.to_native()
    if (kind := frame_kind(data)) is None:
        raise refusal("engines.unknown_data", kind=type(data).__name__)
    with reported("data"):
        return kind(data)


def _open_frame(frame: Frame) -> AbstractContextManager[Table]:
    from acierto._sources.engines.lazy import LazyEngine

    return closing(EngineTable(LazyEngine(frame), "data"))


def _open_with_spark(master: str, data: Any) -> AbstractContextManager[Table]:
    from acierto._sources.engines.spark import open_spark

    paths = list(data) if isinstance(data, list | tuple) else [data]
    if not paths or not all(isinstance(path, str | os.PathLike) and path != "-" for path in paths):
        raise refusal("engines.spark_needs_paths")
    return open_spark(master, [os.fspath(path) for path in paths])
