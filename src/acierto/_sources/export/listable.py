"""What the options that write rows out ask of a table."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol, runtime_checkable


@dataclass(frozen=True)
class Listing:
    """A table's rows with all their columns, as they were stored."""

    columns: Sequence[str]
    rows: Iterator[Sequence[object]]


@runtime_checkable
class Listable(Protocol):
    def listing(self, keys: Sequence[str], scores: Sequence[str]) -> Listing:
        """Each row in the table's order, followed by its `keys`, then its `scores` as floats.

        Keys come as `aggregate` gives them. A score that is no number is NaN.
        """
