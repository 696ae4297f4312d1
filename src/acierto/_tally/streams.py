"""What a source hands over to be explored: some of its columns, row by row."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

from acierto._tally.rows import Coded
from acierto._tally.schema import Role
from acierto._types import Array, Floats

FeatureKind = Literal["category", "number", "date"]
Skip = Literal["id", "text", "output", "truth", "errors", "constant", "rare"]
# A key or a category comes Coded, with the same levels in every batch. A category too rare to
# list has the code -1. Numbers come as floats, dates as seconds since 1970, and NaN is missing.
Streamed = Coded | Floats
BATCH_ROWS = 1 << 18


class Wanted(NamedTuple):
    column: str
    read_as: Role | FeatureKind

    @property
    def is_coded(self) -> bool:
        read_as = self.read_as
        return read_as.kind == "key" if isinstance(read_as, Role) else read_as == "category"


@dataclass(frozen=True)
class Stream:
    size: int
    batches: Callable[[], Iterator[Mapping[Wanted, Streamed]]]  # each call starts again


@dataclass(frozen=True)
class Features:
    """The columns that have no role, in the table's order."""

    searched: Sequence[Wanted]
    as_written: Sequence[Wanted]  # the numbers and dates that are stored as text, once more
    skipped: Mapping[str, Skip]
    may_be_outcome: frozenset[str]  # by name or by values, these could say whether a row is right


def take(column: Streamed, chosen: Array | slice) -> Streamed:
    return column.take(chosen) if isinstance(column, Coded) else column[chosen]


def whole_columns(stream: Stream) -> Mapping[Wanted, Any]:
    """Each column in one piece. A stream with no rows has no columns."""
    batches = list(stream.batches())

    def joined(parts: list[Any]) -> Streamed:
        if isinstance(parts[0], Coded):
            return Coded(np.concatenate([part.codes for part in parts]), parts[0].levels)
        return np.concatenate(parts)

    return {one: joined([batch[one] for batch in batches]) for one in next(iter(batches), ())}
