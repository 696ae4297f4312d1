"""What a source hands over to be counted."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from acierto._tally.schema import PRICE_ROLES, SUMS, Columns, Keyed, Role
from acierto._types import Array, Floats, Ints, Label, Mask


@dataclass(frozen=True)
class Coded:
    """A column of labels, as positions in a list. Levels may repeat or go unused."""

    codes: Array  # integers of any width
    levels: Sequence[Label]  # Python values; None for a missing one
    declared: bool = False  # whether the order of the levels is the user's own

    def take(self, chosen: Array | slice) -> "Coded":
        return Coded(self.codes[chosen], self.levels, self.declared)

    def holds(self, levels: Collection[Label]) -> Mask:
        """Which entries have one of these levels."""
        if not levels:
            return np.zeros(len(self.codes), bool)
        return np.array([level in levels for level in self.levels], bool)[self.codes]

    def blanked(self, levels: Collection[Label]) -> "Coded":
        """With the missing label in place of these levels."""
        return replace(self, levels=[None if level in levels else level for level in self.levels])


@dataclass(frozen=True)
class Rows(Keyed[Coded | Array]):
    """A batch of rows, or of the groups that a GROUP BY returned.

    A score, count or weight that the source could not accept travels as NaN, and makes the sums
    of its group NaN, so that one scan both counts and validates.
    """

    keys: tuple[Coded | Array, ...]  # a bare array holds the labels themselves
    scores: Floats | None = None  # one value per row, or one row of values per row
    count: Ints | Floats | None = None  # how many rows each stands for; None is one each
    weight: Floats | None = None  # the sum of the weights of those rows
    weight_squared: Floats | None = None  # the sum of their squares
    roles: tuple[Role, ...] = ()  # of each key
    prices: Mapping[Role, Floats] = field(default_factory=dict)  # of one row, beside its score

    @classmethod
    def of(
        cls,
        columns: Columns,
        keys: Sequence[Coded | Array],
        numbers: Sequence[Floats],
        sums: Mapping[str, Array],
    ) -> Self:
        """From keys and numbers in the order of `columns.named`, and sums by their names."""
        scored, priced = numbers[: len(columns.score)], numbers[len(columns.score) :]
        scores = np.column_stack(scored) if len(scored) > 1 else next(iter(scored), None)
        prices = dict(zip(filter(columns.of, PRICE_ROLES), priced, strict=True)) if priced else {}
        return cls(tuple(keys), scores, **sums, roles=columns.key_roles, prices=prices)

    def map_numbers(self, change: Callable[[Array], Array]) -> "Rows":
        """The same keys, with each number and each sum changed alike."""
        numbers = {name: getattr(self, name) for name in ("scores", *SUMS)}
        changed: dict[str, Any] = {k: change(v) for k, v in numbers.items() if v is not None}
        return replace(self, **changed, prices={r: change(v) for r, v in self.prices.items()})
