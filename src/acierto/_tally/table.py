"""The count table: sparse cells, each with its amounts and, if there are any, its scores."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from acierto._tally.amounts import Amounts
from acierto._tally.rows import Coded
from acierto._tally.schema import Keyed, Role
from acierto._tally.scores import ScoreTable
from acierto._types import Floats, Ints, Label, Mask


@dataclass(frozen=True)
class CountTable(Keyed[Coded]):
    keys: tuple[Coded, ...]  # one int64 code per cell in each; levels are plain and never repeat
    amounts: Amounts
    scores: ScoreTable | None = None
    roles: tuple[Role, ...] = ()  # of each key

    @property
    def size(self) -> int:
        """The entries held, which is what merging costs."""
        return len(self.amounts.rows) + (len(self.scores.values) if self.scores else 0)

    def select(self, cells: Mask) -> "CountTable":
        keys = tuple(key.take(cells) for key in self.keys)
        scores = self.scores and self.scores.select(cells)
        return CountTable(keys, self.amounts[cells], scores, self.roles)

    def occupied(self) -> "CountTable":
        """Without the cells that stand for no row."""
        return self.select(self.amounts.rows > 0)

    def of_model(self, place: int, *roles: Role) -> "CountTable":
        """With one of several models' keys in each of these roles. The cells stay as they are."""
        kept = [
            at
            for at, role in enumerate(self.roles)
            if role not in roles or self.roles[:at].count(role) == place
        ]
        keys, held = zip(*((self.keys[at], self.roles[at]) for at in kept), strict=True)
        return replace(self, keys=keys, roles=held)

    def with_keys(self, role: Role, keys: Iterable[Coded]) -> "CountTable":
        """The table with these in place of the role's keys."""
        new = iter(keys)
        held = zip(self.roles, self.keys, strict=True)
        return replace(self, keys=tuple(next(new) if own is role else key for own, key in held))


def used_levels(key: Coded) -> Sequence[Label]:
    return _levels_at(key.levels, np.bincount(key.codes).nonzero()[0])


def numbers_in(key: Coded) -> Floats:
    """For a key whose levels are numbers, such as a row's true positives."""
    return np.array(key.levels, np.float64).take(key.codes)


def without_unused(key: Coded) -> Coded:
    is_used = np.bincount(key.codes) > 0
    used = is_used.nonzero()[0]
    codes = key.codes if len(used) == len(is_used) else (is_used.cumsum() - 1)[key.codes]
    return Coded(codes, _levels_at(key.levels, used))


def _levels_at(levels: Sequence[Label], used: Ints) -> Sequence[Label]:
    if len(used) == len(levels):
        return levels
    if isinstance(levels, range):
        return list((levels.start + levels.step * used).tolist())
    return list(map(levels.__getitem__, used.tolist()))
