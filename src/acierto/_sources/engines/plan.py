"""The one aggregation that every engine is asked for.

Engines disagree on how NaN compares, on what a sum does with null, and on the width of a sum. So
none is asked to compare a score with a threshold, every number is made a double first, and each
group says how many of its rows were valid.
"""

import sys
from collections.abc import Generator, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from acierto._sources.table import NumberRole

BATCH_GROUPS = 1 << 16
SAMPLED_ROWS = 1000
LARGEST = sys.float_info.max

# Whatever an engine makes of NaN and null, neither lies between these and LARGEST.
LEAST: dict[NumberRole, float] = {"score": -LARGEST, "weight": 0.0, "count": 0.0}

Batch = Sequence[Any]  # columns: lists, arrays or Series
Batches = Generator[Batch, None, None]


@dataclass(frozen=True)
class Aggregation:
    """Each group is its labels, its scores, its number of rows, and then each of `sums`.

    Rows of weight 0 form groups of their own, so that they can be left out of the sample's size.
    """

    labels: tuple[str, ...]
    scores: tuple[str, ...] = ()
    weight: str | None = None
    count: str | None = None
    suspect: NumberRole | None = None  # keep only rows whose first score may be unfit for this role
    bounded: bool = False  # whether memory must not grow with the number of groups

    @property
    def amounts(self) -> dict[NumberRole, str]:
        named: dict[NumberRole, str | None] = {"count": self.count, "weight": self.weight}
        return {role: column for role, column in named.items() if column is not None}

    @property
    def numbers(self) -> tuple[str, ...]:
        return (*self.scores, *self.amounts.values())

    @property
    def sums(self) -> dict[str, tuple[NumberRole, ...]]:
        """The factors of each sum. Rows on which one of them is not valid add nothing."""
        counted: tuple[NumberRole, ...] = () if self.count is None else ("count",)
        sums = {"count": counted} if counted else {}
        if self.weight is not None:
            sums |= {"weight": (*counted, "weight"), "squares": (*counted, "weight", "weight")}
        return sums

    @property
    def totals(self) -> list[str]:
        """The columns that follow the scores."""
        return ["rows", *(f"valid_{role}" for role in self.amounts), *self.sums]


def joined(batches: Iterable[Batch]) -> Batch:
    return [[cell for part in column for cell in part] for column in zip(*batches, strict=True)]


def transposed(rows: Sequence[Sequence[object]]) -> Batch:
    return [list(column) for column in zip(*rows, strict=True)]
