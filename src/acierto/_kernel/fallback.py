"""The kernel's loops in NumPy, for installs with no compiler. These define what the C must do."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from acierto._types import Array, Floats, Ints, Label, Mask

# A column, its dtype's kind, and a window: its values should lie in [low, low + 2**bits).
RawAxis = tuple[Any, str, int, int]

_BLOCK = 1 << 16
_MOST_PLAIN_ROWS, _MOST_WEIGHTED_ROWS = 1 << 17, 1 << 22  # for an area


def count_pairs(
    first: RawAxis,
    second: RawAxis,
    weights: Floats | None,
    rows: Ints,
    sums: Floats | None,
    squares: Floats | None,
) -> bool:
    """Add each pair to its cell. False if a value is outside its window or a weight is invalid."""
    for part, cells in _cells(first, second, max(_BLOCK, len(rows))):
        if cells is None:
            return False
        rows += np.bincount(cells, minlength=len(rows))
        if weights is not None and sums is not None and squares is not None:
            weight = weights[part]
            if not (weight.min() >= 0 and weight.max() < np.inf):
                return False
            with np.errstate(over="ignore"):
                sums += np.bincount(cells, weight, len(rows))
                squares += np.bincount(cells, weight * weight, len(rows))
    return True


def split_values(first: RawAxis, second: RawAxis, values: Array, cursors: Ints, out: Array) -> bool:
    """Copy each value to where its cell's cursor points, and move that cursor on."""
    for part, cells in _cells(first, second, max(_BLOCK, len(cursors))):
        if cells is None:
            return False
        sizes = np.bincount(cells, minlength=len(cursors))
        order = np.argsort(cells.astype(np.min_scalar_type(len(cursors))), kind="stable")
        shifts = np.repeat(cursors - (np.cumsum(sizes) - sizes), sizes)
        out[shifts + np.arange(len(cells))] = values[part][order]
        cursors += sizes
    return True


def merge_runs(
    first: Floats, second: Floats, thresholds: Floats, in_first: Floats, in_second: Floats
) -> int:
    """The distinct values of two ascending runs, descending, and how many of each reach them."""
    joined = np.concatenate([first, second])
    order = np.argsort(joined, kind="stable")[::-1]
    values = joined[order]
    ends = np.flatnonzero(np.append(values[1:] != values[:-1], len(values) > 0))
    steps = len(ends)
    thresholds[:steps] = values[ends]
    in_first[:steps] = np.cumsum(order < len(first))[ends]
    in_second[:steps] = ends + 1 - in_first[:steps]
    return steps


def rank_entries(
    falling: Floats,
    order: Ints,
    is_positive: Mask,
    mass: Floats | None,
    slots: Ints,
    tp: Floats,
    fp: Floats,
) -> int:
    """Fill in each entry's slot, and each class's mass down to each distinct score; count those."""
    closes = np.ones(len(falling), bool)
    closes[:-1] = falling[1:] != falling[:-1]
    sides, steps = is_positive[order], int(np.count_nonzero(closes))
    slots[order] = 2 * (np.cumsum(closes) - closes) + sides
    weights = 1 if mass is None else mass[order]
    tp[:steps] = np.cumsum(weights * sides)[closes]
    fp[:steps] = np.cumsum(weights * ~sides)[closes]
    return steps


def roc_area(truth: Array, scores: Array, weights: Array | None) -> float:
    """The area under the ROC curve, or NaN if these columns need more care than one call gives.

    It takes columns that are not very long: a truth of zeros and ones, finite floats as scores, and
    doubles of an ordinary size as weights, none of them negative. Both classes must have weight.
    """
    most = _MOST_PLAIN_ROWS if weights is None else _MOST_WEIGHTED_ROWS
    if truth.ndim != 1 or not 0 < len(truth) <= most:
        return np.nan
    mass = np.ones(len(truth)) if weights is None else weights
    for column, codes in ((truth, "?bBhHiIlLqQfd"), (scores, "fd"), (mass, "d")):
        if not (column.dtype.char in codes and column.dtype.isnative):
            return np.nan
    if not truth.shape == scores.shape == mass.shape:
        return np.nan
    if not (((truth == 0) | (truth == 1)) & np.isfinite(scores) & (mass >= 0)).all():
        return np.nan
    order = scores.argsort()
    rising, mass, is_positive = scores[order], mass[order], truth[order] == 1
    starts = np.flatnonzero(np.append(True, rising[1:] != rising[:-1]))
    with np.errstate(over="ignore", invalid="ignore"):
        positives = np.add.reduceat(mass * is_positive, starts)
        negatives = np.add.reduceat(mass * ~is_positive, starts)
        pairs = positives.sum() * negatives.sum()
        in_order = (positives * (negatives.cumsum() - negatives / 2)).sum()
    return min(float(in_order / pairs), 1.0) if 1e-200 < pairs < 1e200 else np.nan


def code_bytes(column: Array, codes: Array, firsts: Ints) -> int:
    """Number the distinct byte patterns, note the first row of each, and return how many."""
    index: dict[Label, int] = {}
    width = column.dtype.itemsize
    patterns = column.view(f"u{width}" if width in (1, 2, 4, 8) else f"V{width}")
    for start in range(0, len(column), _BLOCK):
        part = slice(start, start + _BLOCK)
        code_objects(patterns[part].tolist(), codes[part], index)
    firsts[codes[::-1]] = np.arange(len(column))[::-1]
    return len(index)


def code_objects(items: list[Label] | Array, codes: Array, index: dict[Label, int]) -> None:
    """Number the distinct objects, entering new ones in `index`."""
    values = items if isinstance(items, list) else items.tolist()
    for item in dict.fromkeys(values):
        index.setdefault(item, len(index))
    codes[:] = np.fromiter(map(index.__getitem__, values), np.int32, len(values))


def _cells(first: RawAxis, second: RawAxis, block: int) -> Iterator[tuple[slice, Ints | None]]:
    for start in range(0, len(first[0]), block):
        part = slice(start, start + block)
        cells = _places(first, part)
        if cells is not None and second[0] is not None:
            inner = _places(second, part)
            cells = None if inner is None else cells << second[3] | inner
        yield part, cells


def _places(axis: RawAxis, part: slice) -> Ints | None:
    column, kind, low, bits = axis
    values = column[part]
    if not low <= values.min().item() <= values.max().item() < low + (1 << bits):
        return None
    places: Ints = values.astype(np.int64)
    if kind == "f" and not np.array_equal(places, values):
        return None
    return places - low if low else places
