"""Folders of parts, as Spark, Hive, Arrow and Dask write them."""

import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from urllib.parse import unquote

from acierto._errors import refusal
from acierto._sources.files.local_copy import refusing_faults

Partition = Mapping[str, str | None]  # the values that the names of a part's folders give

_PARQUET_SUFFIXES = (".parquet", ".parq", ".pq")
_NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"
_PART_NAME = re.compile(r"part-|\d{6}_\d+(_copy_\d+)?(\.gz|\.bz2)?$")  # Spark's and Hive's
# What each format keeps beside its data files, to say which of them are live.
TABLE_LOGS = {"delta": "_delta_log", "hudi": ".hoodie", "iceberg": "metadata/*.metadata.json*"}


def refuse_versioned_table(folder: str) -> None:
    """Refuse a Delta, Iceberg or Hudi table, or a folder in one: it also holds deleted rows."""
    path = Path(folder).resolve()
    for root in (path, *path.parents):
        for kind, log in TABLE_LOGS.items():
            if any(root.glob(log)):
                raise refusal(f"files.{kind}_table", source=folder if root == path else str(root))
        if "=" not in root.name and root.name != "data":  # Iceberg keeps its parts in data/
            return


def walk_files(folder: str) -> list[tuple[str, Partition]]:
    """Every file under a folder that is not hidden, in the order of their names."""
    with refusing_faults(folder):
        return list(_walk(folder, {}, {}))


def walk_parts(folder: str) -> list[tuple[str, Partition]]:
    return [(path, partition) for path, partition in walk_files(folder) if _is_part(path)]


def _walk(
    folder: str, partition: Partition, seen: dict[str, str]
) -> Iterator[tuple[str, Partition]]:
    refuse_versioned_table(folder)
    first = seen.setdefault(os.path.realpath(folder), folder)
    if first != folder:
        raise refusal("files.folder_twice", source=folder, other=first)
    subfolders = []
    for name in sorted(os.listdir(folder)):
        path = os.path.join(folder, name)
        if os.path.isdir(path):
            subfolders.append(name)
        elif not _is_hidden(name):
            yield path, partition
    for name in subfolders:
        key, equals, value = name.partition("=")
        given = {unquote(key): None if value == _NULL_PARTITION else unquote(value)}
        if equals or not _is_hidden(name):
            inner = {**partition, **given} if equals else partition
            yield from _walk(os.path.join(folder, name), inner, seen)


def _is_hidden(name: str) -> bool:
    return name.startswith((".", "_"))


def is_named_parquet(path: str) -> bool:
    return path.lower().endswith(_PARQUET_SUFFIXES)


def is_parquet(path: str) -> bool:
    """Hive and Trino give their parts no extension, so a file's content counts too."""
    if is_named_parquet(path):
        return True
    with refusing_faults(path), open(path, "rb") as file:
        return file.read(4) == b"PAR1"


def _is_part(path: str) -> bool:
    with refusing_faults(path):  # a broken link is refused, since it may stand for a partition
        if not (is_named_parquet(path) or os.path.getsize(path)):
            return False
    return bool(_PART_NAME.match(os.path.basename(path))) or is_parquet(path)
