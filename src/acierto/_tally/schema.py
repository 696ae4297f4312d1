"""The roles that a column can play, and the sums that a tally makes of them.

Arrays, files, frames and databases all run this one description: group the rows by the keys, keep
the numbers beside them, and add up the sums.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import lru_cache
from math import inf
from sys import float_info
from typing import Any, Generic, Literal, NamedTuple, Self, TypeVar, get_args

import numpy as np

from acierto._types import Array, Label, Mask

# A key groups the rows; a number is kept for each entry; an amount is a factor of the sums.
Kind = Literal["key", "number", "amount"]


class Valid(NamedTuple):
    """The numbers that a role accepts, ends included. NaN and an empty cell never are valid."""

    least: float = -inf
    most: float = inf
    whole: bool = False

    def rejects(self, numbers: Array) -> Mask:
        valid = (numbers >= self.least) & (numbers <= self.most)
        if self.whole and numbers.dtype.kind == "f":
            valid &= numbers == np.rint(numbers)
        return ~valid

    def in_sql(self, number: str) -> list[str]:
        """What a double must meet. Standard SQL cannot spell an infinite end, nor needs to."""
        ends = ((">=", self.least), ("<=", self.most))
        found = [f"{number} {sign} {end!r}" for sign, end in ends if abs(end) < inf]
        return [*found, f"{number} = ROUND({number})"] if self.whole else found


_NOT_NEGATIVE = Valid(0.0, float_info.max)


class Role(StrEnum):
    """A column's role is spelt as its keyword, its flag and its field in `Roles`."""

    kind: Kind
    repeats: bool  # whether several columns may have it
    valid: Valid

    def __new__(cls, name: str, kind: Kind = "key", repeats: bool = False, *valid: Any) -> Self:
        role = str.__new__(cls, name)
        role._value_, role.kind, role.repeats, role.valid = name, kind, repeats, Valid(*valid)
        return role

    TRUTH = "truth", "key"
    PREDICTED = "predicted", "key", True
    SCORE = "score", "number", True
    BY = "by", "key", True
    WEIGHT = "weight", "amount", False, *_NOT_NEGATIVE
    COUNT = "count", "amount", False, *_NOT_NEGATIVE._replace(whole=True)
    JUDGE = "judge", "key"
    STRATA = "strata", "key"
    CLUSTER = "cluster", "key"
    RUN = "run", "key", True
    ID = "id", "key"
    GAIN = "gain", "number", False, *_NOT_NEGATIVE
    COST = "cost", "number", False, *_NOT_NEGATIVE
    MISS_COST = "miss_cost", "number", False, *_NOT_NEGATIVE

    # Keys that no column holds: a multilabel tally works them out from each row's two sets.
    LABEL = "label"
    TRUE_POSITIVES = "true_positives"
    FALSE_POSITIVES = "false_positives"
    FALSE_NEGATIVES = "false_negatives"
    WRONG_TYPES = "wrong_types"
    WRONG_BOUNDARIES = "wrong_boundaries"
    PATTERN = "pattern"
    # Nor this, which the labelled rows get when they are weighted to stand for the others.
    STRATUM = "stratum"


# What a row adds to each sum of `Rows` is the product of these. A factor with no column is 1, and
# a sum is left out when its last factor has none.
SUMS = {
    "count": (Role.COUNT,),
    "weight": (Role.COUNT, Role.WEIGHT),
    "weight_squared": (Role.COUNT, Role.WEIGHT, Role.WEIGHT),
}

Truth = TypeVar("Truth")
One = TypeVar("One")
Several = TypeVar("Several")
_NONE: Any = ()


@dataclass(frozen=True)
class Roles(Generic[Truth, One, Several]):
    """Something for each role: what the user passed, what they named, or the columns found."""

    truth: Truth
    predicted: Several = _NONE
    score: Several = _NONE
    by: Several = _NONE
    weight: One | None = None
    count: One | None = None
    judge: One | None = field(default=None, kw_only=True)
    strata: One | None = field(default=None, kw_only=True)
    cluster: One | None = None
    gain: One | None = None
    cost: One | None = None
    miss_cost: One | None = None
    run: Several = _NONE
    id: One | None = None

    def of(self, role: Role) -> tuple[One, ...]:
        """The role's columns, whether it takes one or several."""
        held = getattr(self, role)
        return held if role.repeats else () if held is None else (held,)

    def with_role(self, role: Role, columns: tuple[One, ...]) -> Self:
        held: Any = columns if role.repeats else next(iter(columns), None)
        return replace(self, **{role.value: held})


COLUMN_ROLES = tuple(map(Role, Roles.__dataclass_fields__))
LABEL_ROLES = (Role.TRUTH, Role.PREDICTED)  # the keys whose values are classes
OUTCOME_ROLES = (Role.TRUE_POSITIVES, Role.FALSE_POSITIVES, Role.FALSE_NEGATIVES)
ENTITY_ROLES = (*OUTCOME_ROLES, Role.WRONG_TYPES, Role.WRONG_BOUNDARIES)
PRICE_ROLES = (Role.GAIN, Role.COST, Role.MISS_COST)
_OF_KIND = {kind: [role for role in COLUMN_ROLES if role.kind == kind] for kind in get_args(Kind)}
# The keys that only say where a row belongs.
GROUP_ROLES = tuple(role for role in _OF_KIND["key"] if role not in LABEL_ROLES)


@dataclass(frozen=True)
class Outputs:
    """The columns of one among several models: its prediction, its scores, or both."""

    name: str
    predicted: tuple[str, ...] = ()  # at most one
    score: tuple[str, ...] = ()
    own_scores: tuple[str, ...] = ()  # what its own file calls them, if that differs
    score_labels: tuple[Label, ...] | None = None  # empty if the scores follow the labels' order

    @property
    def score_names(self) -> tuple[str, ...]:
        """The names that may say which class each score is for."""
        return self.own_scores or self.score


@dataclass(frozen=True)
class Columns(Roles[str, str, tuple[str, ...]]):
    """The names of a table's columns, by role."""

    models: tuple[Outputs, ...] = ()  # only in a comparison; the first is the reference

    def with_models(self, models: Sequence[Outputs]) -> Self:
        predicted = tuple(name for one in models for name in one.predicted)
        score = tuple(name for one in models for name in one.score)
        return replace(self, predicted=predicted, score=score, models=tuple(models))

    @property
    def each_model(self) -> tuple[Outputs, ...]:
        """The models to compare. Unless they are known, each column is one."""
        of_labels = (Outputs(name, predicted=(name,)) for name in self.predicted)
        return self.models or (*of_labels, *(Outputs(name, score=(name,)) for name in self.score))

    def named(self, *kinds: Kind) -> list[tuple[Role, str]]:
        """Each column of these kinds, with its role."""
        return [(role, name) for kind in kinds for role in _OF_KIND[kind] for name in self.of(role)]

    def names_of(self, *roles: Role) -> tuple[str, ...]:
        return sum(map(self.of, roles), ())

    @property
    def keys(self) -> tuple[str, ...]:
        return tuple(name for _, name in self.named("key"))

    @property
    def key_roles(self) -> tuple[Role, ...]:
        return tuple([role for role in _OF_KIND["key"] for _ in self.of(role)])

    @property
    def amounts(self) -> dict[Role, str]:
        return dict(self.named("amount"))

    @property
    def sums(self) -> dict[str, tuple[Role, ...]]:
        """The sums that these columns call for, each with the factors that have a column."""
        present = self.amounts
        return {
            name: tuple(role for role in factors if role in present)
            for name, factors in SUMS.items()
            if factors[-1] in present
        }


Column = TypeVar("Column")


class Keyed(Generic[Column]):
    """Gives the keys of a batch or a table by their role."""

    keys: tuple[Column, ...]
    roles: tuple[Role, ...]

    def keys_of(self, *roles: Role) -> tuple[Column, ...]:
        return tuple(map(self.keys.__getitem__, _places(self.roles, roles)))

    def key(self, role: Role) -> Column:
        (key,) = self.keys_of(role)
        return key

    def roles_among(self, *roles: Role) -> tuple[Role, ...]:
        """The role of each key that `keys_of` gives."""
        return tuple(map(self.roles.__getitem__, _places(self.roles, roles)))


@lru_cache(maxsize=256)
def _places(held: tuple[Role, ...], wanted: tuple[Role, ...]) -> list[int]:
    return [at for one in wanted for at, role in enumerate(held) if role is one]
