"""Rows into a count table, and count tables into one."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from acierto._kernel import Axis, Histogram, count_pairs, split_values
from acierto._labels.identity import plain_levels, unite
from acierto._tally.amounts import Amounts
from acierto._tally.axes import Key, guessed_keys, sure_key
from acierto._tally.rows import Coded, Rows
from acierto._tally.schema import Role
from acierto._tally.scores import ScoreTable, offsets_of, sorted_table
from acierto._tally.table import CountTable, without_unused
from acierto._types import Array, Floats, Ints

MOST_ROWS = 1 << 62
_SCORES_AT_ONCE = 1 << 16
_FEW_CELLS = 1 << 15  # their numbers fit in 16 bits, which are far quicker to work out
_DENSE_CELLS = 1 << 12  # a histogram this small is cheap for any number of rows


class BadNumberError(Exception):
    """A number is invalid in its role. The source knows where, so it words the error."""

    def __init__(self, role: Role, column: int = 0) -> None:
        super().__init__(role, column)
        self.role, self.column = role, column


class Dense(NamedTuple):
    """A histogram over one or two keys."""

    keys: list[Key]
    histogram: Histogram


class _Cells(NamedTuple):
    """The occupied cells, and the axes that lead each row to its own."""

    keys: tuple[Coded, ...]
    amounts: Amounts
    axes: tuple[Axis, Axis | None]
    sizes: Ints  # the entries in each cell of those axes, occupied or not


def count(rows: Rows) -> CountTable:
    """Count a batch. Raises BadNumberError."""
    # The kernel checks and sums plain weights as it counts, unless they must follow their scores.
    in_kernel = rows.count is None and rows.weight_squared is None and rows.scores is None
    dense = count_dense(rows.keys, rows.weight) if in_kernel else None
    if in_kernel and not dense and rows.weight is None and (table := _count_sorted(rows.keys)):
        return _with_plain_levels(table, rows.roles)
    amounts = None if dense else _valid_amounts(rows)
    if not in_kernel and amounts is None:
        dense = count_dense(rows.keys, None)
    cells = _dense_cells(dense) if dense else _sparse_cells(rows.keys, amounts)
    scores = None if rows.scores is None else _valid_scores(cells, rows, amounts)
    table = CountTable(cells.keys, cells.amounts, scores and scores.occupied())
    return _with_plain_levels(table, rows.roles)


def count_dense(columns: Sequence[Coded | Array], weights: Floats | None) -> Dense | None:
    """One pass of the kernel; None if the histogram would be large or a weight is invalid."""
    if len(columns) > 2:
        return None
    for keys in guessed_keys(columns):
        first, second = keys[0].axis, keys[1].axis if keys[1:] else None
        cells = 1 << (first.bits + (second.bits if second else 0))
        if cells > _DENSE_CELLS and cells > len(first.values):
            return None
        histogram = count_pairs(first, second, weights)
        if histogram is not None:
            return Dense(keys, histogram)
    return None


def merge(tables: Sequence[CountTable]) -> tuple[CountTable, Ints]:
    """The tables added up, and the cell that each of their cells went to.

    The scores' grids are left to `operations.add_tables`.
    """
    keys = [joined(parts) for parts in zip(*(table.keys for table in tables), strict=True)]
    cells = _sparse_cells(keys, Amounts.joined([table.amounts for table in tables]))
    targets, roles = cells.axes[0].values, tables[0].roles
    parts = [table.scores for table in tables if table.scores]
    if not parts:
        return CountTable(cells.keys, cells.amounts, None, roles), targets
    entries = np.concatenate([np.diff(part.offsets) for part in parts])
    axis = cells.axes[0]._replace(values=np.repeat(targets.astype(np.int32), entries))
    sizes = np.bincount(targets, entries, len(cells.sizes)).astype(np.int64)
    plain = all(part.amounts is None for part in parts)
    amounts = None if plain else Amounts.joined([part.entry_amounts for part in parts])
    values = np.concatenate([part.values for part in parts])
    prices = {r: np.concatenate([part.prices[r] for part in parts]) for r in parts[0].prices}
    unsorted = ScoreTable(
        offsets_of(sizes[: len(cells.amounts.rows)]), values, amounts, prices=prices
    )
    scores = _split_scores((axis, None), sizes, unsorted)
    return CountTable(cells.keys, cells.amounts, scores.compacted(), roles), targets


def combine(codes: Sequence[Ints], sizes: Sequence[int]) -> tuple[Ints, Ints]:
    """Number the distinct combinations of codes in sorted order; also one row holding each."""
    flat, space = np.zeros(len(codes[0]), np.int64), 1
    for column, size in zip(codes, sizes, strict=True):
        if space * size >= MOST_ROWS:
            flat, space = _ranks(flat, space)
        flat *= size
        flat += column
        space *= size
    cells, distinct = _ranks(flat, space)
    examples = np.empty(distinct, np.int64)
    examples[cells] = np.arange(len(cells))
    return cells, examples


def _ranks(flat: Ints, space: int) -> tuple[Ints, int]:
    if space <= max(_DENSE_CELLS, 4 * len(flat)):
        occupied = np.zeros(space, bool)
        occupied[flat] = True
        return (np.cumsum(occupied) - 1)[flat], int(np.count_nonzero(occupied))
    if (flat[1:] > flat[:-1]).all():
        return np.arange(len(flat)), len(flat)
    row_bits = len(flat).bit_length()
    if space << row_bits >= MOST_ROWS:
        distinct, ranks = np.unique(flat, return_inverse=True)
        return ranks, len(distinct)
    # Sorting values with their row in the low bits is several times quicker than argsort.
    packed = np.sort(flat << row_bits | np.arange(len(flat)))
    ascending = np.cumsum(np.diff(packed >> row_bits, prepend=-1) > 0)
    ranks = np.empty(len(flat), np.int64)
    ranks[packed & ((1 << row_bits) - 1)] = ascending - 1
    return ranks, int(ascending[-1]) if len(flat) else 0


def _count_sorted(columns: Sequence[Coded | Array]) -> CountTable | None:
    """Bare rows need no way back to their cells, so counting the cells' numbers is enough."""
    keys = [sure_key(column) for column in columns]
    sizes = [len(key.levels) for key in keys]
    if not 0 < math.prod(sizes) < MOST_ROWS:
        return None
    cells, rows = _occupied(keys, sizes)
    places = zip(np.unravel_index(cells, sizes), keys, strict=True)
    return CountTable(tuple(Coded(at, k.levels, k.declared) for at, k in places), Amounts(rows))


def _occupied(keys: Sequence[Key], sizes: Sequence[int]) -> tuple[Ints, Ints]:
    """The numbers of the cells that have rows, and their rows."""
    is_small = math.prod(sizes) < _FEW_CELLS
    flat: Ints = np.zeros(len(keys[0].axis.values), np.int16 if is_small else np.int64)
    for key, size in zip(keys, sizes, strict=True):
        flat *= size
        flat += key.codes(flat.dtype)
    if not is_small:
        return np.unique(flat, return_counts=True)
    histogram = count_pairs(Axis(flat, 0, math.prod(sizes).bit_length()), None, None)
    assert histogram is not None
    cells = np.flatnonzero(histogram.rows)
    return cells, histogram.rows[cells]


def _dense_cells(dense: Dense) -> _Cells:
    keys, histogram = dense
    (occupied,) = histogram.rows.nonzero()
    places = np.unravel_index(occupied, [1 << key.axis.bits for key in keys])
    return _Cells(
        tuple(Coded(at, key.levels, key.declared) for at, key in zip(places, keys, strict=True)),
        Amounts(*histogram)[occupied],
        (keys[0].axis, keys[1].axis if keys[1:] else None),
        histogram.rows,
    )


def _sparse_cells(columns: Sequence[Coded | Array], amounts: Amounts | None) -> _Cells:
    keys = [sure_key(column) for column in columns]
    codes = [key.codes() for key in keys]
    cells, examples = combine(codes, [len(key.levels) for key in keys])
    axis = Axis(cells, 0, len(examples).bit_length())
    sizes = np.bincount(cells, minlength=1 << axis.bits)
    totals = amounts.summed(cells, len(examples)) if amounts else Amounts(sizes[: len(examples)])
    coded = (Coded(at[examples], k.levels, k.declared) for at, k in zip(codes, keys, strict=True))
    return _Cells(tuple(coded), totals, (axis, None), sizes)


def _split_scores(axes: tuple[Axis, Axis | None], sizes: Ints, unsorted: ScoreTable) -> ScoreTable:
    """Move the entries, still in the order of the rows, to the places that the offsets promise."""

    def split(column: Array) -> Array:
        return split_values(*axes, sizes, column)

    values, amounts = unsorted.values, unsorted.amounts and unsorted.amounts.map(split)
    grouped = split(values) if values.ndim == 1 else _rows_at(values, split(np.arange(len(values))))
    prices = {role: split(column) for role, column in unsorted.prices.items()}
    return sorted_table(unsorted.offsets, grouped, amounts, prices)


def _rows_at(grid: Array, order: Ints) -> Floats:
    """As float64, a block at a time, so that a grid of narrower floats is copied only once."""
    rows, step = np.empty(grid.shape), 1 + _SCORES_AT_ONCE // grid.shape[1]
    for start in range(0, len(order), step):
        part = order[start : start + step]
        # `take` is quicker than indexing, but would first copy a grid that is not contiguous.
        rows[start : start + step] = grid.take(part, 0) if grid.flags.c_contiguous else grid[part]
    return rows


def _valid_scores(cells: _Cells, rows: Rows, amounts: Amounts | None) -> ScoreTable:
    assert rows.scores is not None
    for role, prices in rows.prices.items():
        if role.valid.rejects(prices).any():
            raise BadNumberError(role)
    offsets = offsets_of(cells.sizes[cells.sizes > 0])
    unsorted = ScoreTable(offsets, rows.scores, amounts, prices=rows.prices)
    scores = _split_scores(cells.axes, cells.sizes, unsorted)
    if scores.values.ndim == 1:
        highest = scores.values[scores.offsets[1:] - 1]  # NaN sorts last
        faulty = np.isnan(highest).any(keepdims=True)
    else:
        faulty = np.isnan(scores.values.max(initial=-np.inf))  # NaN wins any maximum
        faulty = np.isnan(scores.values).any(axis=0) if faulty else faulty
    if faulty.any():
        raise BadNumberError(Role.SCORE, int(faulty.argmax()))
    return scores


def _valid_amounts(rows: Rows) -> Amounts | None:
    counts, weight = rows.count, rows.weight
    if counts is not None:
        if Role.COUNT.valid.rejects(counts).any() or counts.sum(dtype=np.float64) >= MOST_ROWS:
            raise BadNumberError(Role.COUNT)
        counts = counts.astype(np.int64, copy=False)
    if weight is None:
        return None if counts is None else Amounts(counts)
    if Role.WEIGHT.valid.rejects(weight).any():
        raise BadNumberError(Role.WEIGHT)
    with np.errstate(over="ignore"):
        squares = weight * weight if rows.weight_squared is None else rows.weight_squared
    return Amounts(np.ones(len(weight), np.int64) if counts is None else counts, weight, squares)


def _with_plain_levels(table: CountTable, roles: tuple[Role, ...]) -> CountTable:
    """Unused levels gone, unless declared, and levels that are one label joined."""
    keys, repeats = [], False
    for key in table.keys:
        are_integers = isinstance(key.levels, range)
        if not key.declared:
            key = without_unused(key)
        levels = list(key.levels) if are_integers else plain_levels(key.levels)
        repeats |= not are_integers and len(set(levels)) < len(levels)
        keys.append(Coded(key.codes, levels, key.declared))
    table = CountTable(tuple(keys), table.amounts, table.scores, roles)
    return merge([table])[0] if repeats else table


def joined(parts: Sequence[Coded]) -> Coded:
    levels, places = unite([part.levels for part in parts])
    codes = np.concatenate([at[part.codes] for at, part in zip(places, parts, strict=True)])
    declared = all(part.declared and part.levels == parts[0].levels for part in parts)
    return Coded(codes, levels, declared)
