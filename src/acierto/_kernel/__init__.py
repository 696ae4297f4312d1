"""The counting loops: in C when it was built, otherwise the same in NumPy."""

import os
from contextlib import suppress
from importlib import import_module
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from acierto._kernel import fallback
from acierto._kernel.fallback import RawAxis
from acierto._kernel.threads import in_parallel, threads_for
from acierto._types import Array, Floats, Ints, Label, Mask

if TYPE_CHECKING:
    from acierto._kernel import fallback as loops
else:
    loops = fallback
    if os.environ.get("ACIERTO_KERNEL", "").lower() != "numpy":
        with suppress(ImportError):
            loops = import_module("acierto._kernel._native")

roc_area = loops.roc_area  # unwrapped, since on short columns a Python call is much of the time

_ROWS_PER_PART = 1 << 19
_NO_AXIS: RawAxis = (None, "i", 0, 0)


class Axis(NamedTuple):
    """A numeric column whose values should be whole and lie in [low, low + 2**bits)."""

    values: Array
    low: int
    bits: int


class Histogram(NamedTuple):
    """Flat cells, the second axis varying fastest."""

    rows: Ints
    weight: Floats | None
    squares: Floats | None


def kernel_name() -> str:
    return "numpy" if loops is fallback else "c"


def is_countable(column: Array) -> bool:
    """Whether the loops read this dtype in place."""
    return column.dtype.char in "?bBhHiIlLqQfd" and column.dtype.isnative


def count_pairs(first: Axis, second: Axis | None, weights: Floats | None) -> Histogram | None:
    """The rows in each cell; None if a value is outside its window or a weight is invalid."""
    cells = 1 << (first.bits + (second.bits if second else 0))

    def count(part: slice) -> Histogram | None:
        rows = np.zeros(cells, np.int64)
        if weights is None:
            found, weight = Histogram(rows, None, None), None
        else:
            found, weight = Histogram(rows, np.zeros(cells), np.zeros(cells)), weights[part]
        valid = loops.count_pairs(_raw(first, part), _raw(second, part), weight, *found)
        return found if valid else None

    length = len(first.values)
    # Parts depend on the length alone, so that sums of weights do not depend on the threads.
    step = max(_ROWS_PER_PART // (2 if length < 4 * _ROWS_PER_PART else 1), 16 * cells)
    if length <= step:
        return count(slice(None))
    parts = [slice(start, start + step) for start in range(0, length, step)]
    counted = list(filter(None, in_parallel(count, parts, length)))
    if len(counted) < len(parts):
        return None
    for totals, *others in zip(*counted, strict=True):
        if totals is not None:
            totals += sum(others)
    return counted[0]


def split_values(first: Axis, second: Axis | None, sizes: Ints, values: Array) -> Array:
    """Eight-byte values regrouped cell after cell, each cell in row order; `sizes` are its rows."""
    out = np.empty(len(values), values.dtype)
    threads = threads_for(len(values))
    cuts = [len(values) * place // threads for place in range(threads + 1)]
    parts = [slice(start, stop) for start, stop in pairwise(cuts)]
    cursors = [sizes.cumsum() - sizes]
    for part in parts[:-1]:
        cursors.append(cursors[-1].copy())
        loops.count_pairs(_raw(first, part), _raw(second, part), None, cursors[-1], None, None)

    def split(place: int) -> bool:
        part = parts[place]
        axes = _raw(first, part), _raw(second, part)
        return loops.split_values(*axes, values[part], cursors[place], out)

    if not all(in_parallel(split, range(len(parts)), len(values))):
        raise RuntimeError("the labels changed while they were being counted")
    return out


def merge_runs(first: Floats, second: Floats) -> Floats:
    """Three rows: each distinct value, descending, and how many of each run are at or above it.

    The first column stands for "none yet": a NaN and two zeros.
    """
    steps = np.empty((3, len(first) + len(second) + 1))
    steps[:, 0] = np.nan, 0, 0
    found = loops.merge_runs(first, second, steps[0, 1:], steps[1, 1:], steps[2, 1:])
    return steps[:, : found + 1]


def rank_entries(
    falling: Floats, order: Ints, is_positive: Mask, mass: Floats | None
) -> tuple[Ints, Floats, Floats]:
    """Each entry's slot, and the positive and the negative mass at or above each distinct score.

    `falling` holds the scores in descending order, and `order` the entry that each belongs to.
    A slot is twice the entry's place among the distinct scores, plus one if it is positive.
    The masses start with a zero, for "none yet". With no `mass`, each entry weighs one.
    """
    slots, (tp, fp) = np.empty(len(order), np.int64), np.empty((2, len(order) + 1))
    tp[0] = fp[0] = 0
    found = loops.rank_entries(falling, order, is_positive, mass, slots, tp[1:], fp[1:])
    return slots, tp[: found + 1], fp[: found + 1]


def code_values(column: list[Label] | Array) -> tuple[Array, list[Label] | Array]:
    """A code for each row, and the distinct values that the codes point to."""
    codes = np.empty(len(column), np.int32)
    if isinstance(column, list) or column.dtype.kind == "O":
        index: dict[Label, int] = {}
        loops.code_objects(column, codes, index)
        return codes, list(index)
    firsts = np.empty(len(column), np.int64)
    return codes, column[firsts[: loops.code_bytes(column, codes, firsts)]]


def _raw(axis: Axis | None, part: slice) -> RawAxis:
    if axis is None:
        return _NO_AXIS
    return axis.values[part], axis.values.dtype.kind, axis.low, axis.bits
