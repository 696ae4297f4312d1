"""Parquet or CSV files, read by Spark."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from acierto._errors import refusal
from acierto._labels.identity import positions
from acierto._sources.engines.engine_table import EngineTable
from acierto._sources.engines.failures import cause_of, optional_module, reported
from acierto._sources.engines.frames import SparkFrame
from acierto._sources.engines.lazy import LazyEngine
from acierto._sources.engines.spark_files import holds_text, local_paths, read_files
from acierto._sources.table import Table
from acierto._tally.axes import coded
from acierto._tally.rows import Rows
from acierto._tally.schema import Columns

_ADDRESS = re.compile(r"[a-z][a-z0-9+.-]+:/", re.IGNORECASE)
_PATTERN_MARKS = re.compile(r"[*?\[\]{}]")


class _TextTable(EngineTable):
    typed_by_people = True

    def aggregate(self, columns: Columns, bounded: bool = False) -> Iterator[Rows]:
        for rows in super().aggregate(columns, bounded):
            levels = [coded(key).levels for key in rows.keys]
            if any("\ufffd" in (label or "") for labels in levels for label in labels):
                raise refusal("engines.spark_encoding", source=self.name)
            if len(levels) > 1 and _has_header_row(rows, columns):
                raise refusal("engines.spark_header", source=self.name)
            yield rows


@contextmanager
def open_spark(master: str, paths: Sequence[str]) -> Iterator[Table]:
    name = _shown(paths[0]) + (f" (+{len(paths) - 1})" if paths[1:] else "")
    addresses = [_address(path) for path in paths]
    if len(set(addresses)) < len(addresses):
        raise refusal("engines.spark_repeated")
    is_text, *others = map(holds_text, paths)
    if any(other != is_text for other in others):
        raise refusal("engines.spark_mixed")
    with _session(master) as session:
        with reported(name):
            frame = read_files(session, addresses, name, is_text=is_text)
            engine = LazyEngine(SparkFrame(frame))
            local = local_paths(frame.inputFiles())
        yield (_TextTable if is_text else EngineTable)(engine, name, local)


@contextmanager
def _session(master: str) -> Iterator[Any]:
    """The session that is already running, which stays open, or one of our own."""
    sessions = optional_module("pyspark.sql", "spark").SparkSession
    if running := sessions.getActiveSession() or sessions._instantiatedSession:
        if (other := running.conf.get("spark.master", master)) != master:
            raise refusal("engines.spark_running", running=other, master=master)
        yield running
        return
    settings = {
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.log.level": "OFF",  # a failure reaches the user as an error, not as a Java stack
    }
    if master.startswith("local"):
        settings |= {"spark.driver.bindAddress": "127.0.0.1", "spark.driver.host": "127.0.0.1"}
    try:
        session = sessions.builder.master(master).appName("acierto").config(map=settings)
        session = session.getOrCreate()
    except Exception as error:
        raise refusal("engines.spark_start", master=master, cause=cause_of(error)) from error
    try:
        yield session
    finally:
        session.stop()


def _address(path: str) -> str:
    if Path(path).name.startswith(("_", ".")):
        raise refusal("engines.spark_hidden", path=_shown(path))
    if _ADDRESS.match(path):
        return path
    if not os.path.exists(path) and not _PATTERN_MARKS.search(path):
        raise refusal("engines.spark_absent", path=path)
    absolute = Path(os.path.abspath(path)).as_posix()
    exact = _PATTERN_MARKS.sub(r"\\\g<0>", absolute) if os.path.exists(path) else absolute
    return f"file:///{exact.lstrip('/')}"


def _shown(path: str) -> str:
    return re.sub(r"(?<=://)[^/@]*:.*@", "", path)


def _has_header_row(rows: Rows, columns: Columns) -> bool:
    """Whether some row holds, in every column of labels, that column's own name."""
    pairs = zip(map(coded, rows.keys), columns.keys, strict=True)
    named = [key.codes == positions([name], key.levels)[0] for key, name in pairs]
    return bool(np.all(named, axis=0).any())
