"""The one aggregation that every engine is asked for.

Engines disagree on how NaN compares, on what a sum does with null, and on the width of a sum. So
none is asked to compare a score with a threshold, every number is made a double first, and each
group says how many of its rows were valid.
"""

import sys
from collections.abc import Generator, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from acierto._tally.schema import Columns, Role, Valid

BATCH_GROUPS = 1 << 16

Batch = Sequence[Any]  # columns: lists, arrays or Series
Batches = Generator[Batch, None, None]


@dataclass(frozen=True)
class Aggregation:
    """Each group is its keys, its numbers (such as scores), and then each of `totals`.

    Rows of weight 0 form groups of their own, so that they can be left out of the sample's size.
    """

    columns: Columns
    suspect: Role | None = None  # keep only rows whose first number may be invalid in this role
    bounded: bool = False  # whether memory must not grow with the number of groups

    @property
    def numbers(self) -> list[str]:
        return [name for _, name in self.columns.named("number")]

    @property
    def totals(self) -> list[str]:
        """A row adds nothing to a sum if one of that sum's factors is not valid on it."""
        return ["rows", *(f"valid_{role}" for role in self.columns.amounts), *self.columns.sums]


def finite_rule(role: Role) -> Valid:
    """A role's rule with finite ends, which NaN fails however an engine orders it."""
    valid, largest = role.valid, sys.float_info.max
    return valid._replace(least=max(valid.least, -largest), most=min(valid.most, largest))


def joined(batches: Iterable[Batch]) -> Batch:
    return [[cell for part in column for cell in part] for column in zip(*batches, strict=True)]


def transposed(rows: Sequence[Sequence[object]]) -> Batch:
    return [list(column) for column in zip(*rows, strict=True)]
