"""Where the rows of a call are, and who is told how their reading goes."""

import os
from collections.abc import Callable, Mapping
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from acierto._errors import refusal
from acierto._messages import Option
from acierto._output import PathLike
from acierto._sources.memory.arrays import column_names, is_frame

Progress = Callable[[str, float | None], None]  # told a file's name and the share that was read
progress: ContextVar[Progress | None] = ContextVar("progress", default=None)  # set by the CLI


@dataclass(frozen=True)
class Location:
    """Where the rows are."""

    data: Any = None
    sheet: str | None = None
    truth_file: Any = None  # a path or a frame
    id: str | int | None = None
    database: str | None = None
    table: str | None = None
    query: str | None = None
    spark: str | None = None

    @property
    def is_given(self) -> bool:
        return self.data is not None or self.database is not None

    @property
    def paths(self) -> list[PathLike] | None:
        """The files, if `data` is a path or a list of paths."""
        listed = list(self.data) if isinstance(self.data, list | tuple) else [self.data]
        are_paths = listed and all(isinstance(path, str | os.PathLike) for path in listed)
        return listed if are_paths else None

    @property
    def frames(self) -> dict[str, Any]:
        """By name, if `data` is a list or a dict of frames. A frame of one column is a column."""
        numbered = enumerate(self.data if isinstance(self.data, list | tuple) else (), 1)
        named = dict(self.data.items() if isinstance(self.data, Mapping) else numbered)
        are_frames = all(is_frame(one) and column_names(one)[1:] for one in named.values())
        return {str(name): one for name, one in named.items()} if are_frames else {}

    @property
    def pairs_frames(self) -> bool:
        """Whether there are several tables, of which some is in memory."""
        if self.database is not None or self.spark is not None:
            return False
        is_file = isinstance(self.truth_file, str | os.PathLike)
        return bool(self.frames) or not (self.truth_file is None or (is_file and self.paths))


def refuse_unused(options: object, names: tuple[str, ...], key: str) -> None:
    for name in names:
        if getattr(options, name) is not None:
            raise refusal(key, option=Option(name))
