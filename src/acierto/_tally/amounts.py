"""How much each entry of a table stands for."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from acierto._types import Array, Floats, Ints


@dataclass(frozen=True)
class Amounts:
    """Rows, the sum of their weights, and the sum of their squared weights, for each entry."""

    rows: Ints
    weight: Floats | None = None  # None when every row weighs one
    squares: Floats | None = None

    @property
    def mass(self) -> Floats:
        """What the metrics count: the weights, or else the rows."""
        return self.rows.astype(np.float64) if self.weight is None else self.weight

    @property
    def squared_mass(self) -> Floats:
        return self.mass if self.squares is None else self.squares

    def map(self, change: Callable[[Array], Array]) -> "Amounts":
        if self.weight is None or self.squares is None:
            return Amounts(change(self.rows))
        return Amounts(change(self.rows), change(self.weight), change(self.squares))

    def __getitem__(self, chosen: Array | slice) -> "Amounts":
        return self.map(lambda values: values[chosen])

    def scaled(self, factors: Floats) -> "Amounts":
        """The same rows, each weighing that many times as much."""
        return Amounts(self.rows, self.mass * factors, self.squared_mass * np.square(factors))

    def summed(self, groups: Array, size: int) -> "Amounts":
        return self.map(lambda values: sum_by(groups, values, size))

    @classmethod
    def ones(cls, length: int) -> Self:
        return cls(np.ones(length, np.int64))

    @classmethod
    def joined(cls, parts: Sequence["Amounts"]) -> Self:
        rows = np.concatenate([part.rows for part in parts])
        if all(part.weight is None for part in parts):
            return cls(rows)
        mass = np.concatenate([part.mass for part in parts])
        return cls(rows, mass, np.concatenate([part.squared_mass for part in parts]))


def sum_by(groups: Array, values: Array, size: int) -> Array:
    """The sum of each group's values. Integers stay exact, which bincount would not keep them."""
    totals = np.zeros((size, *values.shape[1:]), values.dtype)
    np.add.at(totals, groups, values)
    return totals


def places_by(groups: Array, size: int) -> list[Ints]:
    """The places of each group's entries, in their order."""
    ends = np.bincount(groups, minlength=size).cumsum()
    return np.split(groups.argsort(kind="stable"), ends[:-1])


def row_weight(squares: Floats, mass: Floats, if_empty: float = 1.0) -> Floats:
    """What one effective row weighs: rows of this weight would give the same sum and variance."""
    occupied = (mass > 0) & (squares > 0)
    return np.divide(squares, mass, out=np.full_like(mass, if_empty), where=occupied)


def inner(first: Floats, second: Floats) -> Floats:
    """A dot product that stays off BLAS, whose threads would compete with ours."""
    product: Floats = np.einsum("i,i->", first, second)
    return product
