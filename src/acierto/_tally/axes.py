"""Turning a column of labels into small whole numbers for the kernel, in place where possible."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from acierto._kernel import Axis, code_values, is_countable
from acierto._labels.identity import plain_levels
from acierto._tally.rows import Coded
from acierto._types import Array, Ints, Label

_SAMPLED = 2048
_SHORT = 200_000
_FARTHEST = 1 << 30  # the kernel's arithmetic on a window is exact up to here


class Key(NamedTuple):
    axis: Axis
    levels: Sequence[Label]  # the label at each place of the axis
    declared: bool = False

    def codes(self, dtype: "np.typing.DTypeLike" = np.int64) -> Ints:
        values, low = self.axis.values, self.axis.low
        places = values.astype(np.int64, copy=False) - low if low else values
        return places.astype(dtype, copy=False)


def coded(column: Coded | list[Label] | Array) -> Coded:
    """The column hashed into codes, unless it already is."""
    if isinstance(column, Coded):
        return column
    if not isinstance(column, list) and column.dtype.kind == "T":
        column = column.astype(object)  # NumPy's variable-width text exposes no buffer
    codes, levels = code_values(column)
    if not isinstance(levels, list):
        levels = levels.tolist() if levels.dtype.kind in "biuU" else list(levels)
    return Coded(codes, levels)


def plainly_coded(column: Coded | Array) -> Coded:
    """The same, with ordinary Python values as its levels."""
    found = coded(column)
    return Coded(found.codes, plain_levels(found.levels), found.declared)


def guessed_keys(columns: Sequence[Coded | Array]) -> Iterator[list[Key]]:
    """Guesses at each column's range of values, cheapest first. The kernel rejects a wrong one."""
    # Sampling a short column takes longer than counting it, so first assume 0 and 1.
    blind = [
        Key(Axis(column, 0, 1), (False, True) if column.dtype.kind == "b" else (0, 1))
        for column in columns
        if not isinstance(column, Coded) and 0 < len(column) <= _SHORT and is_countable(column)
        if column.item(0) <= 1
    ]
    if len(blind) == len(columns):
        yield blind
    ready = [
        coded(column) if isinstance(column, Coded) or not is_countable(column) else column
        for column in columns
    ]
    yield [_key(column) if isinstance(column, Coded) else _sampled(column) for column in ready]
    yield [sure_key(column) for column in ready]


def sure_key(column: Coded | Array) -> Key:
    """A key that is known to hold every value of the column."""
    if isinstance(column, Coded) or not is_countable(column) or not len(column):
        return _key(coded(column))
    least = column.min().item()
    if math.isnan(least):
        return _with_gaps(column)
    key = _window(column, least, column.max().item())
    if key is None or (column.dtype.kind == "f" and not np.array_equal(column, np.rint(column))):
        return _key(coded(column))
    return key


def _with_gaps(column: Array) -> Key:
    """Floats with some NaN. Where most are NaN, as with few labels, only the rest are hashed."""
    rows = np.flatnonzero(~np.isnan(column))
    if 2 * len(rows) > len(column):
        return _key(coded(column))
    known, codes = coded(column[rows]), np.zeros(len(column), np.int32)
    codes[rows] = known.codes + 1
    return _key(Coded(codes, [np.nan, *known.levels]))


def _key(column: Coded) -> Key:
    codes = column.codes if is_countable(column.codes) else column.codes.astype(np.int64)
    return Key(Axis(codes, 0, _bits(len(column.levels))), column.levels, column.declared)


def _sampled(column: Array) -> Key:
    if column.dtype.kind == "b" or not len(column):
        return _window(column, 0, 1) or sure_key(column)
    sample = column[:: 1 + len(column) // _SAMPLED]
    return _window(column, sample.min().item(), sample.max().item()) or _key(coded(column))


def _window(column: Array, least: float, most: float) -> Key | None:
    if column.dtype.kind == "b":
        return Key(Axis(column, 0, 1), (False, True))
    if not -_FARTHEST < least <= most < _FARTHEST or most - least > max(1024, len(column)):
        return None
    low = 0 if 0 <= least <= 1 else int(least)  # a sample easily misses a rare 0
    bits = _bits(int(most) - low + 1)
    return Key(Axis(column, low, bits), range(low, low + (1 << bits)))


def _bits(size: int) -> int:
    return max(1, (size - 1).bit_length())
