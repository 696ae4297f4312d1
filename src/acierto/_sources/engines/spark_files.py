"""Reading paths with Spark so that every row under them counts, and counts once."""

import csv
import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit
from urllib.request import url2pathname

from acierto._errors import refusal
from acierto._sources.engines.failures import optional_module
from acierto._sources.files.folders import TABLE_LOGS, is_parquet, walk_files, walk_parts

_TEXT_FILE = re.compile(r"\.(csv|tsv|txt)(\.(gz|bz2))?/?$", re.IGNORECASE)
_DELIMITERS = ",;\t|"
_SNIFFED_LINES = 10_000
_PARTITION = re.compile(r"/([^/=]+)=([^/]*)(?=/)")
_INSIDE_A_TABLE = re.compile(r"(/data)?(/[^/]+=[^/]*)*$")  # Iceberg keeps its parts in data/
_PADDED_NUMBER = re.compile(r"[+-]?0\d|\+\d")

# A cluster's own settings may be to pass over files that are damaged or gone.
_EVERY_FILE = {"ignoreCorruptFiles": False, "ignoreMissingFiles": False}
_STRICT_CSV = {
    "header": True,
    "mode": "FAILFAST",
    "enforceSchema": False,  # check each file's header against the first
    "columnPruning": False,  # or a ragged row would go unseen
}


def holds_text(path: str) -> bool:
    """Whether a path is CSV and not Parquet. A local folder must pass the checks of any folder."""
    if not os.path.isdir(path):
        return bool(_TEXT_FILE.search(path))
    if parts := walk_parts(path):
        return not any(is_parquet(part) for part, _ in parts)
    return any(map(_TEXT_FILE.search, [path, *(file for file, _ in walk_files(path))]))


def read_files(session: Any, addresses: Sequence[str], name: str, *, is_text: bool) -> Any:
    for address in addresses:
        _refuse_versioned_table(session, address, name)
    files = _files(_unread(session, addresses, recursiveFileLookup=True))
    _refuse_repeated(files)
    options: dict[str, object] = {**_EVERY_FILE}
    by_default = _unread(session, addresses)
    partitions = by_default.columns[1:]
    # Among partitions, Spark lists every file but reads only those directly inside one.
    read = [f for f in _files(by_default) if not partitions or "=" in Path(_path(f)).parent.name]
    if passed_over := sorted(set(files) - set(read)):
        # Spark can enter plain subfolders or read columns from folders' names, but not both.
        paths = list(map(_path, files))
        shared = len(posixpath.commonpath(paths))
        if partitions or any(_PARTITION.search(path, shared) for path in paths):
            raise refusal("engines.spark_passes_over", path=_path(passed_over[0]))
        options["recursiveFileLookup"] = True
    if is_text:
        options |= {**_STRICT_CSV, **_dialect(session, addresses[0])}

    def load(schema: Any = None) -> Any:
        return session.read.load(
            list(addresses), "csv" if is_text else "parquet", schema, **options
        )

    frame = load()
    as_text = set(partitions) if is_text else set(partitions) & _codes(files)
    return load(_with_text(frame.schema, as_text)) if as_text else frame


def _unread(session: Any, addresses: Sequence[str], **options: object) -> Any:
    """A frame that only lists files, since with a schema Spark opens none. Partitions follow it."""
    return session.read.load(list(addresses), "parquet", "acierto_unread STRING", **options)


def _files(frame: Any) -> list[str]:
    return sorted(file for file in frame.inputFiles() if not Path(file).name.startswith("_"))


def _path(address: str) -> str:
    return unquote(urlsplit(address).path)


def local_paths(files: Sequence[str]) -> list[str]:
    return [url2pathname(urlsplit(file).path) for file in files if file.startswith("file:")]


def _refuse_versioned_table(session: Any, address: str, name: str) -> None:
    if not hasattr(session, "_jsc"):  # Spark Connect gives no access to the file system
        return
    folder = address.rstrip("/")
    for root in {folder, _INSIDE_A_TABLE.sub("", folder)}:
        for kind, log in TABLE_LOGS.items():
            pattern = session._jvm.org.apache.hadoop.fs.Path(f"{root}/{log}")
            if pattern.getFileSystem(session._jsc.hadoopConfiguration()).globStatus(pattern):
                raise refusal(f"files.{kind}_table", source=name)


def _refuse_repeated(files: Sequence[str]) -> None:
    seen: dict[str, str] = {}
    for path in local_paths(files):
        if (real := os.path.realpath(path)) in seen:
            raise refusal("engines.spark_twice", path=path, other=seen[real])
        seen[real] = path


def _dialect(session: Any, address: str) -> dict[str, str]:
    """Most programs double a quotation mark inside a cell. Spark puts a backslash before it."""
    text = session.read.option("recursiveFileLookup", True).text(address)
    lines = [line for (line, *_) in text.take(_SNIFFED_LINES)] or [""]
    delimiter = max(_DELIMITERS, key=re.sub(r'"[^"]*"', "", lines[0]).count)
    try:
        list(
            csv.reader((line for line in lines if '\\"' in line), delimiter=delimiter, strict=True)
        )
    except csv.Error:
        return {"sep": delimiter, "escape": "\\"}
    return {"sep": delimiter, "escape": '"'}


def _codes(files: Sequence[str]) -> set[str]:
    """The partition columns that would lose something as numbers, as zip=01 does."""
    spellings = defaultdict(set)
    for file in files:
        for column, value in _PARTITION.findall(_path(file)):
            spellings[unquote(column)].add(unquote(value))
    return {
        column
        for column, values in spellings.items()
        if any(map(_PADDED_NUMBER.match, values)) or len(set(map(_number, values))) < len(values)
    }


def _number(text: str) -> float | str:
    try:
        return float(text)
    except ValueError:
        return text


def _with_text(schema: Any, columns: set[str]) -> Any:
    types = optional_module("pyspark.sql.types", "spark")
    return types.StructType(
        [
            types.StructField(field.name, types.StringType()) if field.name in columns else field
            for field in schema
        ]
    )
