"""Writing a file so that it is whole or absent, and never over an input."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from acierto._errors import refusal

PathLike = str | os.PathLike[str]

_NOT_DELIMITED = (".xlsx", ".xls", ".ods", ".parquet", ".json", ".jsonl", ".gz", ".html", ".tally")


def check_target(target: PathLike, inputs: Iterable[PathLike] = ()) -> None:
    """Refuse a target that is an input, a folder, or in no folder."""
    path = Path(target)
    for source in inputs:
        with suppress(OSError):
            if path.samefile(source):
                raise refusal("errors.output_is_input", path=str(target))
    if str(target) == "-":
        raise refusal("errors.output_is_dash")
    if os.path.isdir(path):
        raise refusal("errors.output_is_folder", path=str(target))
    if not os.path.isdir(path.parent):
        raise refusal("errors.output_folder_absent", path=str(target), folder=str(path.parent))


def check_rows_target(target: PathLike) -> None:
    """Rows are written as CSV or TSV, so a name that promises another format is refused."""
    check_target(target)
    if Path(target).suffix.lower() in _NOT_DELIMITED:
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
        path = path.resolve()
        draft = path.with_name(f".acierto-{os.urandom(6).hex()}.part")
        try:
            yield draft
            if path.exists():
                draft.chmod(path.stat().st_mode)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        cause = error.strerror or str(error)
        raise refusal("errors.output_failed", path=str(target), cause=cause) from None
