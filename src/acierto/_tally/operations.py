"""Adding count tables, reweighting one, and summing a key out. `CountTable.select` picks cells."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from acierto._tally.amounts import Amounts, sum_by
from acierto._tally.binning import coarsen
from acierto._tally.counting import merge
from acierto._tally.losses import SUMS
from acierto._tally.precision import ScoreType
from acierto._tally.schema import Role
from acierto._tally.scores import ScoreBins, ScoreTable
from acierto._tally.table import CountTable
from acierto._types import Floats, Ints


def sum_out(table: CountTable, *roles: Role) -> CountTable:
    """The table as if the columns of these roles had not been read."""
    kept = dict.fromkeys(role for role in table.roles if role not in roles)
    if table.roles_among(*kept) == table.roles:
        return table
    return add_tables([replace(table, keys=table.keys_of(*kept), roles=table.roles_among(*kept))])


def reweight(table: CountTable, factors: Floats) -> CountTable:
    """The table with the weights in each cell multiplied by that cell's factor."""
    if scores := table.scores:
        if grid := scores.grid:
            is_weighted = np.array([name != "outside_unit_range" for name in SUMS])
            grid = replace(grid, sums=grid.sums * np.where(is_weighted, factors[:, None], 1))
        amounts = scores.entry_amounts.scaled(scores.spread(factors))
        scores = replace(scores, amounts=amounts, grid=grid)
    return replace(table, amounts=table.amounts.scaled(factors), scores=scores)


def repeat_rows(table: CountTable, times: Ints) -> CountTable:
    """The unweighted table with the rows of each cell counted so many times."""
    if scores := table.scores:
        grid = scores.grid and replace(scores.grid, sums=scores.grid.sums * times[:, None])
        amounts = Amounts(scores.entry_amounts.rows * scores.spread(times))
        scores = replace(scores, amounts=amounts, grid=grid)
    return replace(table, amounts=Amounts(table.amounts.rows * times), scores=scores)


def row_by_row(table: CountTable) -> CountTable:
    """The table with a cell for each row. Rows that were counted together share their weight."""
    scores, cells = table.scores, np.arange(len(table.amounts.rows))
    held = scores.entry_amounts if scores else table.amounts
    entry = np.repeat(np.arange(len(held.rows)), held.rows)
    cell = (scores.spread(cells) if scores else cells)[entry]
    shared = held.map(lambda sums: sums[entry] / held.rows[entry])
    amounts = replace(shared, rows=np.ones(len(entry), np.int64))
    if scores:
        shares = 1 / table.amounts.rows[cell, None]
        scores = ScoreTable(
            np.arange(len(entry) + 1),
            scores.values[entry],
            amounts,
            scores.grid and replace(scores.grid, sums=scores.grid.sums[cell] * shares),
            {role: prices[entry] for role, prices in scores.prices.items()},
        )
    return CountTable(tuple(key.take(cell) for key in table.keys), amounts, scores, table.roles)


def add_tables(tables: Sequence[CountTable], stored_as: ScoreType = "float64") -> CountTable:
    """The tables added up. If any of them is binned, so is the sum."""
    grids = _grids(tables)
    if not grids:
        return merge(tables)[0]
    max_bins, threshold = min(grid.max_bins for grid in grids), grids[0].threshold
    tables = [
        table if _fits(table, threshold) else coarsen(table, max_bins, threshold, stored_as)
        for table in tables
    ]
    grids = _grids(tables)
    merged, targets = merge(tables)
    with np.errstate(over="ignore", invalid="ignore"):
        each = np.concatenate([grid.sums for grid in grids])
        sums = sum_by(targets, each, len(merged.amounts.rows))
    joint = ScoreBins(max_bins, threshold, max(grid.dropped_bits for grid in grids), sums)
    scores = merged.scores and replace(merged.scores, grid=joint)
    return coarsen(replace(merged, scores=scores), max_bins, threshold)


def _grids(tables: Sequence[CountTable]) -> list[ScoreBins]:
    return [table.scores.grid for table in tables if table.scores and table.scores.grid]


def _fits(table: CountTable, threshold: float) -> bool:
    return any(grid.threshold == threshold for grid in _grids([table]))
