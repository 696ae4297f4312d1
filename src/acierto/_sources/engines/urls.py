"""Opening a database by its URL, to read it only. No message repeats the URL or its password."""

import os
import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path, PurePath
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import quote, unquote

from acierto._errors import refusal
from acierto._sources.engines.failures import cause_of, optional_module, reported

_CONNECT_SECONDS = 15


@contextmanager
def connect(url: str) -> Iterator[tuple[Any, list[str]]]:
    """A connection, and the local files behind it."""
    scheme, _, rest = url.partition("://")
    kind = scheme.lower().partition("+")[0]  # SQLAlchemy adds the driver after a plus
    if kind in ("postgresql", "postgres"):
        with closing(_postgres(rest)) as connection:
            yield connection, []
        return
    if kind not in ("sqlite", "duckdb") or not rest.startswith("/"):
        raise refusal("engines.unknown_url")
    path = _existing(rest[1:])
    with TemporaryDirectory(prefix="acierto-") as spill:
        with reported(str(path)):
            connection = _sqlite(path) if kind == "sqlite" else _duckdb(path, spill)
        with closing(connection):
            yield connection, [str(path)]


def _existing(written: str) -> Path:
    for name in (written, unquote(written)):
        with reported(name.partition("?")[0]):
            if Path(name).is_file():
                return Path(name)
    raise refusal("engines.no_database", path=written.partition("?")[0])


def _sqlite(path: Path) -> Any:
    import sqlite3

    return sqlite3.connect(f"{_file_uri(path.absolute())}?mode=ro", uri=True)


def _file_uri(path: PurePath) -> str:
    """SQLite refuses a host in its URI, so a share's server stays in the path: file:////server."""
    return "file:///" + quote(os.fsencode(path.as_posix().removeprefix("/")), "/:")


def _duckdb(path: Path, spill: str) -> Any:
    import duckdb

    from acierto._sources.duckdb_progress import hide_progress_bar

    connection = duckdb.connect(
        path.absolute(),
        read_only=True,
        config={
            "autoinstall_known_extensions": False,
            "python_enable_replacements": False,
            "temp_directory": spill,
        },
    )
    hide_progress_bar(connection)
    connection.execute("SET TimeZone = 'UTC'")  # or zoned times would follow the machine's zone
    return connection


def _postgres(address: str) -> Any:
    # A password with a bare @ or / would be taken apart, and its pieces used as a host or a port.
    if re.search(r"[@/].*@", address):
        raise refusal("engines.malformed_url")
    psycopg = optional_module("psycopg", "postgres")
    try:
        settings = psycopg.conninfo.conninfo_to_dict(f"postgresql://{address}")
    except (psycopg.Error, ValueError):  # libpq quotes what it could not parse
        raise refusal("engines.malformed_url") from None
    try:
        return psycopg.connect(**{"connect_timeout": _CONNECT_SECONDS, **settings}, autocommit=True)
    except (psycopg.Error, ValueError) as error:
        cause = cause_of(error)
        if password := settings.get("password"):
            cause = cause.replace(password, "***")
        raise refusal("engines.cannot_connect", cause=cause) from None
