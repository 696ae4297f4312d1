"""A checksum shows that the file is as it was written, not that its writer was right."""

import numpy as np

from acierto._tally.amounts import Amounts
from acierto._tally.binning import MOST_DROPPED_BITS, bin_floors
from acierto._tally.counted import Counted
from acierto._tally.counting import MOST_ROWS
from acierto._tally.losses import SUMS
from acierto._tally.schema import ENTITY_ROLES, LABEL_ROLES, OUTCOME_ROLES, Role
from acierto._tally.scores import ScoreTable
from acierto._tally.storage.values import require, whole_in
from acierto._tally.table import CountTable, numbers_in, used_levels


def check_consistent(counted: Counted) -> None:
    layout, cells, by_label = counted.layout, counted.cells, counted.label_cells
    require(layout.multilabel == (by_label is not None))
    require(layout.predicted or layout.score)
    require(len(layout.score_types) in (0, len(layout.score)))
    if by_label is None:
        _check_table(cells, len(layout.score))
        require(layout.estimates_truth or None not in used_levels(cells.key(Role.TRUTH)))
        require(not layout.score_labels or len(layout.score_labels) == len(layout.score))
    else:
        _check_table(cells, 0)
        _check_table(by_label, min(1, len(layout.score)))
        (_check_entity_counts if layout.entities else _check_label_counts)(cells, by_label)
    if unlabelled := counted.provenance.unlabelled:
        require(by_label is None and unlabelled.amounts.rows.sum() <= counted.provenance.dropped)
        _check_table(unlabelled, len(layout.score) if unlabelled.scores else 0)
    if layout.cluster and not layout.cluster_assumed:
        require(None not in used_levels(cells.key(Role.CLUSTER)))
    require(cells.amounts.mass.any())


def _check_table(table: CountTable, scores: int) -> None:
    size = len(table.amounts.rows)
    _check_amounts(table.amounts, size)
    require(len(table.keys) == len(table.roles) and (table.scores is not None) == (scores > 0))
    for key in table.keys:
        named = [level for level in key.levels if level is not None]
        require(len(set(named)) == len(named) and key.codes.shape == (size,))
        require(((key.codes >= 0) & (key.codes < len(key.levels))).all())
    if table.scores:
        _check_scores(table.scores, table.amounts, scores)


def _check_amounts(amounts: Amounts, size: int) -> None:
    require((amounts.weight is None) == (amounts.squares is None))
    for values in (amounts.rows, amounts.mass, amounts.squared_mass):
        require(values.shape == (size,) and not Role.WEIGHT.valid.rejects(values).any())
    require(amounts.rows.sum(dtype=np.float64) < MOST_ROWS)


def _check_scores(scores: ScoreTable, cells: Amounts, width: int) -> None:
    values, offsets, size = scores.values, scores.offsets, len(cells.rows)
    require(values.shape[1:] == ((width,) if width > 1 else ()) and not np.isnan(values).any())
    require(offsets.shape == (size + 1,) and (offsets[1:] >= offsets[:-1]).all())
    require(offsets[0] == 0 and offsets[-1] == len(values))
    _check_amounts(scores.entry_amounts, len(values))
    totals = scores.entry_amounts.summed(scores.spread(np.arange(size)), size)
    require(np.array_equal(totals.rows, cells.rows))
    require(np.allclose(totals.mass, cells.mass, rtol=1e-6, atol=0))
    if width == 1:
        require(np.isin(np.flatnonzero(values[1:] < values[:-1]) + 1, offsets).all())
    if grid := scores.grid:
        require(width == 1 and grid.sums.shape == (size, len(SUMS)))
        require(grid.max_bins > 0 and grid.dropped_bits <= MOST_DROPPED_BITS)
        require(np.array_equal(bin_floors(values, grid.dropped_bits, grid.threshold), values))


def _check_label_counts(by_row: CountTable, by_label: CountTable) -> None:
    """Both tables of a multilabel tally must add up to the same tp, fp and fn."""
    sides = by_label.keys_of(*LABEL_ROLES)
    require(all(set(key.levels) <= {False, True} for key in sides))
    held, flagged = (np.array(key.levels, bool)[key.codes] for key in sides)
    outcomes = (held & flagged, ~held & flagged, held & ~flagged)
    for key, outcome in zip(by_row.keys_of(*OUTCOME_ROLES), outcomes, strict=True):
        per_row = np.array([whole_in(level) for level in key.levels], np.int64)[key.codes]
        require(per_row @ by_row.amounts.rows == by_label.amounts.rows[outcome].sum())


def _check_entity_counts(by_row: CountTable, by_type: CountTable) -> None:
    for key in (*by_row.keys_of(*ENTITY_ROLES), *by_type.keys_of(*OUTCOME_ROLES)):
        list(map(whole_in, key.levels))
    of_rows, of_types = (
        [numbers_in(key) @ table.amounts.rows for key in table.keys_of(*OUTCOME_ROLES)]
        for table in (by_row, by_type)
    )
    require(of_rows == of_types)
