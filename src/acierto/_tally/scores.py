"""The score table: the scores of the rows in each cell of a count table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np

from acierto._kernel.threads import in_parallel
from acierto._tally.amounts import Amounts
from acierto._tally.ranking import Run
from acierto._tally.schema import Role
from acierto._types import Array, Floats, Ints, Mask

_FEWEST_PACKED = 2000
_TINY_CELL = 12  # entries, which take as long to sort with all the others as by themselves
_FEW_CELLS = 500  # up to here, a Python loop over the cells is quicker than a pass over the entries


@dataclass(frozen=True)
class ScoreBins:
    """How a table's scores were coarsened, and what was kept exact beforehand."""

    max_bins: int
    threshold: float  # no bin straddles it
    dropped_bits: int
    sums: Floats  # for each cell, the columns of `losses.SUMS`


@dataclass(frozen=True)
class ScoreTable:
    """Cell i owns entries offsets[i] to offsets[i + 1].

    With one score per row they ascend within each cell. With several, one for each class or model,
    `values` has a column for each and keeps the rows together, which ranks and paired tests need.
    """

    offsets: Ints
    values: Floats
    amounts: Amounts | None = None  # None when each entry is one row
    grid: ScoreBins | None = None
    prices: Mapping[Role, Floats] = field(default_factory=dict)  # of one row of each entry
    cluster_of_cell: Ints | None = None  # known once the tally's task is decided
    stratum_of_cell: Ints | None = None  # likewise, if labelled rows stand for others

    @property
    def entry_amounts(self) -> Amounts:
        return self.amounts or Amounts.ones(len(self.values))

    @property
    def cluster_of_entry(self) -> Ints | None:
        return None if self.cluster_of_cell is None else self.spread(self.cluster_of_cell)

    @property
    def is_binned(self) -> bool:
        """Whether any score was coarsened. With few enough of them, a grid changes none."""
        return bool(self.grid and self.grid.dropped_bits)

    def spread(self, per_cell: Array) -> Array:
        """A value for each cell, repeated for each of its entries."""
        return np.repeat(per_cell, np.diff(self.offsets), axis=0)

    def select(self, cells: Mask) -> "ScoreTable":
        clusters, strata = self.cluster_of_cell, self.stratum_of_cell
        return replace(
            self._entries(self.spread(cells), offsets_of(np.diff(self.offsets)[cells])),
            grid=self.grid and replace(self.grid, sums=self.grid.sums[cells]),
            cluster_of_cell=None if clusters is None else clusters[cells],
            stratum_of_cell=None if strata is None else strata[cells],
        )

    def occupied(self) -> "ScoreTable":
        """Without the entries that stand for no row, whose scores must decide nothing."""
        if self.amounts is None or self.amounts.rows.all():
            return self
        kept = np.flatnonzero(self.amounts.rows)
        return self._entries(kept, kept.searchsorted(self.offsets))

    def entries_at(self, chosen: Ints, sizes: Ints) -> "ScoreTable":
        """These entries, in new cells of these sizes."""
        return self._entries(chosen, offsets_of(sizes))

    def column(self, place: int) -> "ScoreTable":
        """One of several scores, as a table of its own."""
        return self.with_values(self.values[:, place].copy())

    def columns(self, places: Sequence[int]) -> "ScoreTable | None":
        """Those of one among several models, if it has any."""
        if not places or self.values.ndim == 1:
            return self if places else None
        return replace(self, values=self.values[:, places]) if places[1:] else self.column(*places)

    def with_values(self, values: Floats) -> "ScoreTable":
        """The table with a new score for each entry. `values` may be sorted in place."""
        table = sorted_table(self.offsets, values, self.amounts, self.prices)
        return replace(
            table, cluster_of_cell=self.cluster_of_cell, stratum_of_cell=self.stratum_of_cell
        )

    def run(self, cells: Ints) -> Run:
        """The scores of these cells as one ascending run, less the entries that weigh nothing."""
        if self.stratum_of_cell is not None:  # they are sorted along as clusters are
            run = replace(self, cluster_of_cell=self.stratum_of_cell, stratum_of_cell=None).run(
                cells
            )
            return Run(run.values, run.amounts, strata=run.clusters)
        if self.cluster_of_cell is not None or len(cells) > _FEW_CELLS:
            sizes = self.offsets[cells + 1] - self.offsets[cells]
            entries = entries_of(self.offsets[cells], sizes)
            values, amounts = self.values[entries], self.amounts and self.amounts[entries]
            if self.cluster_of_cell is None:
                return sorted_run(values, amounts)
            return sorted_run(values, amounts, np.repeat(self.cluster_of_cell[cells], sizes))
        starts, stops = self.offsets[cells].tolist(), self.offsets[cells + 1].tolist()
        parts = [slice(*ends) for ends in zip(starts, stops, strict=True)] or [slice(0)]
        values = self.values[parts[0]]
        amounts = self.amounts and Amounts.joined([self.amounts[part] for part in parts])
        if len(parts) > 1:
            values = np.concatenate([self.values[part] for part in parts])
            joined = sorted_table(np.array([0, len(values)]), values, amounts)
            values, amounts = joined.values, joined.amounts
        if amounts is not None and not (counted := amounts.mass > 0).all():
            values, amounts = values[counted], amounts[counted]
        return Run(values, amounts)

    def cut(self, threshold: float) -> tuple[Amounts, Amounts]:
        """For each cell, the amounts below the threshold and those at or above it."""
        cells = len(self.offsets) - 1
        if self.amounts is None:
            if cells > _FEW_CELLS:
                below = np.diff(np.flatnonzero(self.values < threshold).searchsorted(self.offsets))
            else:
                runs = (self.values[start:stop] for start, stop in pairwise(self.offsets.tolist()))
                below = np.fromiter((run.searchsorted(threshold) for run in runs), np.int64, cells)
            return Amounts(below), Amounts(np.diff(self.offsets) - below)
        sides = 2 * self.spread(np.arange(cells)) + (self.values >= threshold)
        both = self.amounts.summed(sides, 2 * cells)
        return both[0::2], both[1::2]

    def compacted(self) -> "ScoreTable":
        """Equal scores of a cell as one entry, where that saves memory."""
        if len(self.values) < 2:
            return self
        differs = self.values[1:] != self.values[:-1]
        opens = np.append(True, differs if differs.ndim == 1 else differs.any(axis=1))
        for prices in self.prices.values():
            opens[1:] |= prices[1:] != prices[:-1]
        opens[self.offsets[self.offsets < len(opens)]] = True
        distinct = np.count_nonzero(opens)
        if distinct == len(opens) or (self.amounts is None and 2 * distinct > len(opens)):
            return self
        starts = np.flatnonzero(opens)
        amounts = self.entry_amounts.map(lambda values: np.add.reduceat(values, starts))
        return replace(self._entries(starts, starts.searchsorted(self.offsets)), amounts=amounts)

    def _entries(self, chosen: Array, offsets: Ints) -> "ScoreTable":
        return replace(
            self,
            offsets=offsets,
            values=self.values[chosen],
            amounts=self.amounts and self.amounts[chosen],
            prices={role: prices[chosen] for role, prices in self.prices.items()},
        )


def entries_of(starts: Ints, sizes: Ints) -> Ints:
    """The positions in each of these runs, one run after another."""
    shifts = np.repeat(starts - (np.cumsum(sizes) - sizes), sizes)
    entries: Ints = shifts + np.arange(len(shifts))
    return entries


def offsets_of(sizes: Ints) -> Ints:
    offsets = np.zeros(len(sizes) + 1, np.int64)
    sizes.cumsum(out=offsets[1:])
    return offsets


def sorted_run(values: Floats, amounts: Amounts | None, clusters: Ints | None = None) -> Run:
    """From entries in any order, less those that weigh nothing. May sort `values` in place."""
    if clusters is None:
        return sorted_table(np.array([0, len(values)]), values, amounts).run(np.array([0]))
    order = values.argsort()
    if amounts is not None:
        order = order[amounts.mass[order] > 0]
    return Run(values[order], amounts and amounts[order], clusters[order])


def sorted_table(
    offsets: Ints, values: Floats, amounts: Amounts | None, prices: Mapping[Role, Floats] = {}
) -> ScoreTable:
    """A table from entries that are grouped by cell. `values` may be sorted in place."""
    if values.ndim > 1:
        return ScoreTable(offsets, values, amounts, prices=prices)
    has_small_cells = _FEW_CELLS < len(offsets) > len(values) // _FEW_CELLS
    if has_small_cells and not (amounts or prices) and len(values) > _TINY_CELL * len(offsets):
        for start, stop in pairwise(offsets.tolist()):  # too short a job each to share out
            values[start:stop].sort()
        return ScoreTable(offsets, values)
    if has_small_cells:
        values, order = _sorted_small_cells(offsets, values)
    else:
        parts = [slice(*ends) for ends in pairwise(offsets.tolist())]
        if amounts is None and not prices:
            in_parallel(lambda part: values[part].sort(), parts, len(values))
            return ScoreTable(offsets, values)
        order = np.empty(len(values), np.int64)

        def sort(part: slice) -> None:
            np.add(sort_in_place(values[part]), part.start, out=order[part])

        in_parallel(sort, parts, len(values))
    amounts = amounts and amounts.map(lambda column: column.take(order))
    return ScoreTable(offsets, values, amounts, prices={r: p[order] for r, p in prices.items()})


def _sorted_small_cells(offsets: Ints, values: Floats) -> tuple[Floats, Ints]:
    """The values and where each was: all are sorted at once, then put back in their cells."""
    cells = np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))
    by_value = sort_in_place(values)
    rank_bits = len(values).bit_length()
    ranks = np.sort(cells[by_value] << rank_bits | np.arange(len(values))) & ((1 << rank_bits) - 1)
    return values[ranks], by_value[ranks]


def sort_in_place(values: Floats) -> Ints:
    """Sort, and return where each value was. Equal values keep their order; NaN goes last."""
    if len(values) < _FEWEST_PACKED:
        order = values.argsort(kind="stable")
        values[:] = values[order]
        return order
    # Sorting with each row in its score's lowest bits is several times quicker than argsort.
    row_mask = (1 << len(values).bit_length()) - 1
    keys = values.view(np.int64) >> 63
    keys &= np.iinfo(np.int64).max  # negative scores count down, so their bits are flipped
    keys ^= values.view(np.int64)
    keys &= ~row_mask
    order = np.arange(len(values))
    keys |= order
    keys.sort()
    np.bitwise_and(keys, row_mask, out=order)
    values[:] = values.take(order)
    if not (values[1:] >= values[:-1]).all():
        # Sort again the scores that differ only in those bits; or all, if a signed NaN came first.
        keys |= row_mask
        is_close = (keys[1:] == keys[:-1]) | np.isnan(values[0])
        unsure = np.flatnonzero(np.append(is_close, False) | np.append(False, is_close))
        mended = unsure[values[unsure].argsort(kind="stable")]
        values[unsure], order[unsure] = values[mended], order[mended]
    return order
