"""Writing a file so that it is whole or absent, and never over an input."""

import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from acierto._errors import InputError, refusal
from acierto._messages import message

PathLike = str | os.PathLike[str]

_NOT_FOR_ROWS = (".xls", ".ods", ".parquet", ".json", ".jsonl", ".gz", ".html", ".tally")
_WITH_SHEET = re.compile(r"(.+\.(?:xls[xmb]?|ods)) ?\[([^][]+)\]", re.I)
_STDIN, _STDOUT, _STDERR = 0, 1, 2
_ANYONE_WRITES = 0o222


class ClosedPipeError(InputError):
    """Whoever was reading the output has stopped, as `head` does."""


def write_failure(error: OSError, key: str, **values: object) -> InputError:
    kind = ClosedPipeError if isinstance(error, BrokenPipeError) else InputError
    return kind(message(key, cause=error.strerror or str(error), **values))


def split_sheet(path: PathLike) -> tuple[str, str | None]:
    """The file and the sheet of a name such as book.xlsx[New], unless a file has that name."""
    named = _WITH_SHEET.fullmatch(text := os.fspath(path))
    return (named[1], named[2]) if named and not os.path.exists(text) else (text, None)


def check_target(target: PathLike, inputs: Iterable[PathLike] = ()) -> None:
    """Refuse a target that is an input, read-only, a folder, or in no folder."""
    path = Path(target)
    for source in inputs:
        with suppress(OSError):
            if path.samefile(split_sheet(source)[0]):
                raise refusal("errors.output_is_input", path=str(target))
    if str(target) == "-":
        raise refusal("errors.output_is_dash")
    if os.path.isdir(path):
        raise refusal("errors.output_is_folder", path=str(target))
    if not os.path.isdir(path.parent):
        raise refusal("errors.output_folder_absent", path=str(target), folder=str(path.parent))
    if os.path.isfile(path):
        if _is_open_as(path, _STDIN):
            raise refusal("errors.output_is_input", path=str(target))
        if _is_read_only(path) and _descriptor(path) is None:
            raise refusal("output.read_only", path=str(target))


def check_rows_target(target: PathLike, inputs: Iterable[PathLike] = ()) -> None:
    """Rows are written as CSV, TSV or .xlsx, so a name that promises otherwise is refused."""
    check_target(target, inputs)
    if Path(target).suffix.lower() in _NOT_FOR_ROWS or split_sheet(target)[1]:
        raise refusal("errors.rows_are_csv", path=str(target))


@contextmanager
def atomic(target: PathLike, inputs: Iterable[PathLike] = ()) -> Iterator[Path]:
    """Yield a path to write to; it takes the target's place only if the block ends well."""
    check_target(target, inputs)
    path = Path(target)
    try:
        if path.exists() and not path.is_file():
            yield path  # a device or a pipe cannot be replaced
            return
        descriptor = _descriptor(path)
        with _replacing(path) if descriptor is None else _adding_to(descriptor) as draft:
            yield draft
    except OSError as error:
        raise write_failure(error, "errors.output_failed", path=str(target)) from None


@contextmanager
def _replacing(path: Path) -> Iterator[Path]:
    path = path.resolve()
    draft = path.with_name(f".acierto-{os.urandom(6).hex()}.part")
    try:
        yield draft
        if path.exists():
            draft.chmod(path.stat().st_mode)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def _adding_to(descriptor: int) -> Iterator[Path]:
    """Write where the stream stands. Opening its file again would wipe what it already holds."""
    from shutil import copyfileobj  # slow to import, and seldom needed
    from tempfile import TemporaryDirectory

    with TemporaryDirectory(prefix="acierto-") as folder:
        draft = Path(folder, "draft")
        yield draft
        for printed in filter(None, (sys.stdout, sys.stderr)):
            printed.flush()
        with draft.open("rb") as written, open(descriptor, "wb", closefd=False) as stream:
            copyfileobj(written, stream)


def _descriptor(path: Path) -> int | None:
    """The stream that a path stands for, as /dev/stdout does after `>> log`."""
    if path.name.isdecimal() and path.parent.resolve() == Path("/dev/fd").resolve():
        return int(path.name)
    return next((stream for stream in (_STDOUT, _STDERR) if _is_open_as(path, stream)), None)


def _is_open_as(path: Path, descriptor: int) -> bool:
    try:
        return os.path.samestat(path.stat(), os.fstat(descriptor))
    except OSError:
        return False


def _is_read_only(path: Path) -> bool:
    # The system lets root write anywhere, so the file's own mode is looked at too.
    return not (os.access(path, os.W_OK) and path.stat().st_mode & _ANYONE_WRITES)


def write_sheet_text(sheet: Any, row: int, column: int, text: str, *look: Any) -> None:
    """Into an XlsxWriter sheet, which would take <r> for its own markup and not escape it."""
    if text.startswith("<r>"):
        sheet.write_rich_string(row, column, text[0], text[1], text[2:], *look)
    else:
        sheet.write_string(row, column, text, *look)
