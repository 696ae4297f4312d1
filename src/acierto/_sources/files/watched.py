"""A file is opened more than once, for its header and for its rows, so it must stay the same."""

import os
from contextlib import AbstractContextManager

from acierto._errors import InputError, refusal

_Stamp = tuple[int, int, int] | None


class Watched(AbstractContextManager["Watched"]):
    def __init__(self) -> None:
        self.paths: list[str] = []
        self._stamps: dict[str, _Stamp] = {}

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        """A fault that is found in a file that has changed is blamed on the change."""
        if isinstance(error, InputError):
            self.check_unchanged()

    def add(self, path: str) -> None:
        self.paths.append(path)
        if os.path.isfile(path):  # a pipe is read only once
            self._stamps.setdefault(path, _stamp(path))

    def check_unchanged(self) -> None:
        for path, stamp in self._stamps.items():
            if _stamp(path) != stamp:
                raise refusal("files.changed", source=path)


def _stamp(path: str) -> _Stamp:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns
