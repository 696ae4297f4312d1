"""An embedded DuckDB with its own temporary folder, and no way to reach the network."""

import glob
import itertools
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, TypeVar

import duckdb

from acierto._kernel.threads import thread_limit
from acierto._sources.duckdb_progress import hide_progress_bar
from acierto._sources.location import Progress
from acierto._sources.memory_limit import ASK_LIMIT, in_bytes
from acierto._types import Array

Returned = TypeVar("Returned")

_PROGRESS_SECONDS = 0.2


def literal(text: str) -> str:
    """Text as SQL. Bound parameters would make DuckDB import pandas."""
    return "'" + text.replace("'", "''").replace("\0", "' || chr(0) || '") + "'"


def place_among(texts: Sequence[str | None], cell: str) -> str:
    """SQL for a cell's place from 1 among a few texts, or NULL. It is far quicker than a join."""
    listed = ", ".join("NULL" if text is None else literal(text) for text in texts)
    return f"list_position([{listed}]::VARCHAR[], {cell})"


class DuckDBSession:
    def __init__(self, folder: Path, progress: Progress | None) -> None:
        self._folder = folder
        self._progress = progress
        self._serial = itertools.count()
        self._worker = ThreadPoolExecutor(1)
        self._connection = duckdb.connect(
            config={
                "autoinstall_known_extensions": False,
                "autoload_known_extensions": False,
                "python_enable_replacements": False,
                "temp_directory": str(folder / "spill"),
            }
        )
        [(cores,)] = self.rows("SELECT current_setting('threads')")  # it knows a container's quota
        self.spare_memory = in_bytes(self.rows(ASK_LIMIT)[0][0])
        threads = min(cores, thread_limit())
        self._connection.execute(
            f"SET threads = {threads}; SET memory_limit = '{160 + 24 * threads}MB';"
            # This optimiser would run the slow branch of a CASE for every row.
            "SET disabled_optimizers = 'common_subexpressions';"
        )
        hide_progress_bar(self._connection, is_measured=progress is not None)

    def close(self) -> None:
        self._worker.shutdown()
        self._connection.close()

    def scratch(self) -> Path:
        """A new path in the temporary folder."""
        return self._folder / str(next(self._serial))

    def file(self, path: Path) -> str:
        """SQL for exactly this file, which DuckDB would otherwise take as a pattern."""
        name = path.absolute().as_posix()
        if "\\" in name or not name.isprintable():  # no escape covers these
            link = self.scratch()
            link.symlink_to(path.absolute())
            name = link.as_posix()
        return literal(glob.escape(name))

    def register(self, name: str, columns: Mapping[str, Array]) -> None:
        """Let queries read these arrays as a table, in which NaN is NULL."""
        self._connection.register(name, columns)

    def use_spare_memory(self) -> None:
        self._connection.execute(f"SET memory_limit = '{self.spare_memory}B'")

    def report(self, name: str, share: float | None) -> None:
        if self._progress is not None:
            self._progress(name, share)

    def rows(self, query: str, name: str = "") -> list[tuple[Any, ...]]:
        return self._run(lambda: self._connection.execute(query).fetchall(), name)

    def arrays(self, query: str, name: str = "") -> list[Array]:
        found: dict[str, Any] = self._run(
            lambda: self._connection.execute(query).fetchnumpy(), name
        )
        return list(found.values())

    def stream(self, query: str) -> Iterator[list[tuple[Any, ...]]]:
        with self._connection.cursor() as cursor:
            hide_progress_bar(cursor)
            cursor.execute(query)
            while batch := cursor.fetchmany(10_000):
                yield batch

    def _run(self, work: Callable[[], Returned], name: str) -> Returned:
        try:
            return self._watch(work, name)
        except duckdb.OutOfMemoryException:  # very wide rows or row groups need more at once
            self.use_spare_memory()
            return self._watch(work, name)

    def _watch(self, work: Callable[[], Returned], name: str) -> Returned:
        """Work on another thread, so that this one can report progress and hear Ctrl-C."""
        future = self._worker.submit(work)
        try:
            while not wait([future], _PROGRESS_SECONDS).done:
                if name and self._progress is not None:
                    percent = self._connection.query_progress()
                    self.report(name, min(percent / 100, 1) if percent > 0 else None)
        finally:
            while not future.done():
                self._connection.interrupt()
                wait([future], 0.01)
        return future.result()


@contextmanager
def start_engine(progress: Progress | None) -> Iterator[DuckDBSession]:
    with (
        tempfile.TemporaryDirectory(prefix="acierto-") as folder,
        closing(DuckDBSession(Path(folder), progress)) as engine,
    ):
        yield engine
