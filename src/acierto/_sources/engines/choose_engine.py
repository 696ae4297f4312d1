"""Choosing the engine for what the user passed."""

import importlib
import inspect
import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, nullcontext
from typing import Any

from acierto._errors import refusal
from acierto._messages import Option
from acierto._sources.engines import urls
from acierto._sources.engines.databases import connection_engine
from acierto._sources.engines.engine_table import EngineTable
from acierto._sources.engines.failures import reported
from acierto._sources.engines.frames import Frame, frame_kind, lineage
from acierto._sources.location import Location, refuse_unused
from acierto._sources.table import Table


def open_engine(where: Location) -> AbstractContextManager[Table]:
    for option in ("database", "table", "query", "spark"):
        value = getattr(where, option)
        if value is not None and not (isinstance(value, str) and value.strip()):
            raise refusal("engines.needs_text", option=Option(option))
    data, database, spark = where.data, where.database, where.spark
    if database is not None and (data is not None or spark is not None):
        raise refusal("engines.two_sources")
    if database is not None or (spark is None and _is_connection(data)):
        if (where.table is None) == (where.query is None):
            raise refusal("engines.table_or_query")
        return _open_database(where)
    frame = _lazy_frame(data) if spark is None else None
    refuse_unused(where, ("table", "query"), "engines.needs_database")
    if frame is not None:
        from acierto._sources.engines.lazy import LazyEngine

        return closing(EngineTable(LazyEngine(frame), "data"))

    from acierto._sources.engines.spark import open_spark

    if not where.paths or "-" in where.paths:
        raise refusal("engines.spark_needs_paths")
    return open_spark(str(spark), [os.fspath(path) for path in where.paths])


def is_arrow_stream(data: object) -> bool:
    """A lazy frame may offer a stream too, but is better counted where it is."""
    is_lazy = frame_kind(data) or ("narwhals", "LazyFrame") in lineage(data)
    return hasattr(type(data), "__arrow_c_stream__") and not is_lazy


def arrow_table(stream: object) -> Any:
    """A stream can be read only once, so all of it is kept."""
    try:
        arrow = importlib.import_module("pyarrow")
    except ImportError:
        raise refusal("engines.needs_arrow", kind=type(stream).__name__) from None
    with reported("data"):
        return arrow.table(stream)


def _is_connection(data: object) -> bool:
    if {("sqlalchemy", "Engine"), ("sqlalchemy", "Connection")} & set(lineage(data)):
        return True
    # Looked up on the class, since a frame offers its columns as attributes.
    if not callable(getattr(type(data), "cursor", None)):
        return False
    if inspect.iscoroutinefunction(getattr(data, "commit", None)):
        raise refusal("engines.asynchronous")
    return True


@contextmanager
def _open_database(where: Location) -> Iterator[Table]:
    name, url = where.table or "query", where.database
    with ExitStack() as opened:
        connection, paths = opened.enter_context(urls.connect(url)) if url else (where.data, [])
        with reported(name):
            if ("sqlalchemy", "Engine") in lineage(connection):
                connection = opened.enter_context(_borrowed(connection))
            elif ("sqlalchemy", "Connection") in lineage(connection):
                connection = connection.connection
            engine = connection_engine(connection, where.table, where.query)
        yield opened.enter_context(closing(EngineTable(engine, name, paths)))


def _borrowed(engine: Any) -> AbstractContextManager[Any]:
    """A pool rolls back what it is given back, and a StaticPool's one connection is the user's."""
    if ("sqlalchemy", "StaticPool") in lineage(engine.pool):
        return nullcontext(engine.pool.connection.get_connection())
    return closing(engine.raw_connection())


def _lazy_frame(data: Any) -> Frame:
    if ("narwhals", "LazyFrame") in lineage(data):
        data = data.to_native()
    if (kind := frame_kind(data)) is None:
        raise refusal("engines.unknown_data", kind=type(data).__name__)
    with reported("data"):
        return kind(data)
