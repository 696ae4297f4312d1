"""From what the user named to a plain file on disk, copied only if it is piped or compressed."""

import codecs
import importlib
import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import IO, Literal, TextIO

from acierto._errors import InputError, refusal
from acierto._sources.files import limits
from acierto._sources.files.duckdb_session import DuckDBSession
from acierto._sources.table import line_of

Format = Literal["text", "json", "parquet", "workbook"]

_BLOCK = 1 << 20
_MOST_WRAPPERS = 3
_MOST_STRAY_ZEROS = 2  # so few are named by their line
_ZIP = b"PK\x03\x04"
_OLD_EXCEL = b"\xd0\xcf\x11\xe0"
_BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
_GIT_LFS = b"version https://git-lfs."
_COMPRESSED = {rb"\x1f\x8b": "gzip", rb"BZh.1AY": "bz2", rb"\xfd7zXZ\0": "lzma"}
_UNSUPPORTED = {
    b"\x28\xb5\x2f\xfd": "Zstandard",
    b"ARROW1": "Arrow",
    b"\x93NUMPY": "NumPy",
    b"%PDF-": "PDF",
    b"SQLite format 3": "SQLite",
}
_FENCE = re.compile(r"\s*(`{3,}|~{3,}) ?[\w-]*[ \t]*[\r\n]")
JSON_COMMENT = re.compile(r"^[ \t]*(//.*|#.*|/\*.*\*/[ \t\r]*)$", re.MULTILINE)
UTF8 = "utf-8-sig"


@dataclass(frozen=True)
class Input:
    name: str  # as the user knows it
    path: Path
    format: Format
    encoding: str = UTF8
    original: "Input | None" = None  # if this is a copy, made in UTF-8


def prepare(given: str, engine: DuckDBSession, encoding: str | None = None) -> Input:
    name = "stdin" if given == "-" else given
    with refusing_faults(name):
        path = _on_disk(given, name, engine)
        for _ in range(_MOST_WRAPPERS):
            path = _unpack(path, name, engine)
        source = _identify(path, name, encoding)
        if source.format != "text":
            return source
        source = _unfenced(source, engine)
        if _is_arff(source):
            raise refusal("files.unsupported", source=name, kind="ARFF")
        return source


@contextmanager
def refusing_faults(name: str) -> Iterator[None]:
    """Turn what the system says about a file into a refusal."""
    try:
        yield
    except FileNotFoundError:
        raise refusal("files.absent", source=name) from None
    except OSError as error:
        raise refusal("files.unreadable", source=name, cause=error.strerror or error) from None
    except UnicodeError:
        raise refusal("files.encoding", source=name) from None


def _on_disk(given: str, name: str, engine: DuckDBSession) -> Path:
    if given == "-":
        if sys.stdin is None or sys.stdin.isatty():
            raise refusal("files.no_stdin")
        return _spool(sys.stdin.buffer, name, engine)
    if "://" in given and not os.path.exists(given):
        raise refusal("files.address")
    if "\0" in given:
        raise FileNotFoundError
    if os.path.isfile(given) and (path := Path(given).resolve()).is_file():
        return path
    with open(given, "rb") as stream:  # a pipe can be read only once
        return _spool(stream, given, engine)


def _spool(stream: IO[bytes], name: str, engine: DuckDBSession) -> Path:
    target = engine.scratch()
    with target.open("wb") as copy:
        while block := stream.read(_BLOCK):
            if len(block) == _BLOCK:
                if not copy.tell() and block.count(block[:1]) == _BLOCK:
                    raise refusal("files.binary", source=name)  # endless, or a compression bomb
                engine.report(name, None)
            copy.write(block)
    return target


def _start(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(4096)


def _unpack(path: Path, name: str, engine: DuckDBSession) -> Path:
    start = _start(path)
    module = next((m for magic, m in _COMPRESSED.items() if re.match(magic, start)), None)
    if module is None and not start.startswith(_ZIP):
        return path
    import lzma  # these are slow to import, and most files are not compressed
    import zipfile
    import zlib

    damage = (EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, RuntimeError, ValueError)
    try:
        if module is None:
            return _unzip(path, name, engine)
        with importlib.import_module(module).open(path, "rb") as stream:
            return _spool(stream, name, engine)
    except InputError:
        raise
    except (*damage, OSError) as error:
        if isinstance(error, OSError) and error.errno is not None:
            raise
        raise refusal("files.damaged_archive", source=name) from None


def _unzip(path: Path, name: str, engine: DuckDBSession) -> Path:
    import zipfile

    with zipfile.ZipFile(path) as archive:
        members = [m for m in archive.namelist() if not m.endswith("/") and "__MACOSX" not in m]
        if {"[Content_Types].xml", "mimetype"} & set(members):
            return path  # a workbook
        if len(members) != 1:
            raise refusal("files.archive_members", source=name, count=len(members))
        with archive.open(members[0]) as stream:
            return _spool(stream, name, engine)


def _identify(path: Path, name: str, named_encoding: str | None = None) -> Input:
    start = _start(path)
    if start.startswith(b"PAR1") and b"\0" in start:
        return Input(name, path, "parquet")
    if start.startswith((_ZIP, _OLD_EXCEL)):
        return Input(name, path, "workbook")
    for magic, kind in _UNSUPPORTED.items():
        if start.startswith(magic):
            raise refusal("files.unsupported", source=name, kind=kind)
    if start.startswith(_GIT_LFS):
        raise refusal("files.git_lfs", source=name)
    encoding = (
        named_encoding
        if named_encoding and _is_written_in(path, named_encoding)
        else _encoding(start)
    )
    text = start.decode(encoding, "ignore")
    if text.count("\0") > _MOST_STRAY_ZEROS:
        raise refusal("files.binary", source=name)
    named_json = name.lower().endswith((".json", ".jsonl", ".ndjson"))
    return Input(name, path, "json" if _is_json(text, named_json) else "text", encoding)


def _unfenced(source: Input, engine: DuckDBSession) -> Input:
    """Text that was copied with its Markdown fence. Blank lines keep the others' numbers."""
    if not _FENCE.match(_start(source.path).decode(source.encoding, "ignore")):
        return source
    target = engine.scratch()
    with target.open("w", encoding="utf-8", newline="") as copy:
        for line in lines(source, engine):
            copy.write("\n" if _FENCE.match(line + "\n") else line)
    return replace(_identify(target, source.name), original=source)


def _is_arff(source: Input) -> bool:
    """Weka's format, which opens with @relation after any lines of comment."""
    first = first_entries(source, lambda line: line.strip().partition("%")[0], 1)
    return any(re.match(r"@relation\s", line, re.I) for line in first)


def _is_json(text: str, named_json: bool) -> bool:
    """A header may start with a bracket too, as in `[id],[label]`."""
    text = JSON_COMMENT.sub("", text).lstrip()
    if text.startswith("/*"):
        return named_json
    following = text[1:].lstrip()[:1]
    if text.startswith("{"):
        return named_json or following in '"}'
    return text.startswith("[") and (named_json or following in '{["]-0123456789')


def _is_written_in(path: Path, named: str) -> bool:
    """Of the files of one call, some may be UTF-8 or have a byte order mark."""
    if _start(path).startswith(_BYTE_ORDER_MARKS):
        return False
    if not _decodes(path, UTF8):
        return True
    # A few words in an East Asian encoding can pass for UTF-8, but only for its accented letters.
    is_east_asian = bool("中".encode(named, "ignore"))
    return is_east_asian and _decodes(path, UTF8, "[\u0800-\U0010ffff]") and _decodes(path, named)


def _decodes(path: Path, encoding: str, barred: str | None = None) -> bool:
    """Whether all of a file is text in an encoding, with no match for the `barred` pattern."""
    with suppress(UnicodeError), path.open(encoding=encoding) as file:
        blocks = iter(lambda: file.read(_BLOCK), "")
        return not any(barred and re.search(barred, block) for block in blocks)
    return False


def _encoding(start: bytes) -> str:
    if start.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32"
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    even, odd = start[::2].count(0), start[1::2].count(0)
    if max(even, odd) > len(start) / 4:
        return "utf-16-be" if even > odd else "utf-16-le"
    return UTF8


def _as_windows_text(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    byte = error.object[error.start : error.start + 1]
    return byte.decode("cp1252", "ignore") or byte.decode("latin-1"), error.start + 1


# Bytes that are not UTF-8 are cp1252 wherever they show, even in two files pasted together.
codecs.register_error("acierto.cp1252", _as_windows_text)


@contextmanager
def open_text(source: Input) -> Iterator[TextIO]:
    errors = "acierto.cp1252" if source.encoding == UTF8 else "strict"
    with (
        refusing_faults(source.name),
        source.path.open(encoding=source.encoding, errors=errors) as file,
    ):
        try:
            yield file
        except UnicodeDecodeError:
            place = line_of(source.name, _first_undecoded_line(source))
            raise refusal("files.other_encoding", place=place, encoding=source.encoding) from None


def _first_undecoded_line(source: Input) -> int:
    with source.path.open(encoding=source.encoding, errors="replace") as file:
        return next((number for number, line in enumerate(file, 1) if "\ufffd" in line), 1)


def first_entries(source: Input, entry_in: Callable[[str], str], count: int) -> list[str]:
    """What `entry_in` finds in the first lines in which it finds anything."""
    with open_text(source) as file:
        found = map(entry_in, iter(lambda: file.readline(limits.LINE_BYTES), ""))
        return list(islice(filter(None, found), count))


def assumed_encoding(source: Input) -> str | None:
    """The encoding in which `open_text` reads a file's bytes that are not UTF-8, if it has any."""
    source = source.original or source
    with refusing_faults(source.name):
        is_assumed = source.encoding == UTF8 and not _decodes(source.path, UTF8)
    return "Windows-1252" if is_assumed else None


def lines(source: Input, engine: DuckDBSession) -> Iterator[str]:
    """Each line, ended by a line feed whatever ended it in the file."""
    with open_text(source) as file:
        size = source.path.stat().st_size
        number = 0
        while line := file.readline(limits.LINE_BYTES):
            number += 1
            if len(line) > limits.LINE_BYTES // 4 and len(line.encode()) >= limits.LINE_BYTES:
                raise refusal(
                    "files.long_line", place=line_of(source.name, number), limit=limits.LINE_BYTES
                )
            if "\0" in line:
                raise refusal("files.zero_byte", place=line_of(source.name, number))
            if not number % 200_000:
                engine.report(source.name, file.buffer.tell() / size)
            yield line
