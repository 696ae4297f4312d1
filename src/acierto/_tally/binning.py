"""Bounding the memory of a score table by coarsening its scores.

A float's bits, read as an integer, keep the order of the floats. Dropping the low bits gives bins
whose width follows the size of the score, and each coarser grid is a union of finer bins. That is
why batches can be binned apart and merged in any order.
"""

from dataclasses import replace

import numpy as np

from acierto._errors import refusal
from acierto._tally import losses
from acierto._tally.precision import ScoreType, cut_for
from acierto._tally.scores import ScoreBins, ScoreTable
from acierto._tally.table import CountTable
from acierto._types import Floats, Ints

MOST_DROPPED_BITS = 63  # the sign is never dropped


def coarsen(
    table: CountTable, max_bins: int, threshold: float, stored_as: ScoreType = "float64"
) -> CountTable:
    """The table on the finest grid that leaves at most `max_bins` distinct scores.

    The threshold, the sign and the infinities always part bins, even if `max_bins` is under five.
    """
    scores = table.scores
    if scores is None:
        return table
    if scores.values.ndim > 1:
        raise refusal("errors.bins_need_one_score")
    grid = scores.grid or ScoreBins(max_bins, threshold, 0, _exact_sums(scores))
    if grid.threshold != threshold:
        raise refusal("storage.thresholds_differ", first=threshold, second=grid.threshold)
    max_bins = min(max_bins, grid.max_bins)
    values = scores.values
    if (cut := cut_for(threshold, stored_as)) < threshold:
        # A float32 0.7 lies just under 0.7, yet belongs in the bin that starts there.
        values = np.where(values == cut, threshold, values)
    bits = max(grid.dropped_bits, _bits_to_drop(values, max_bins, threshold))
    binned = ScoreTable(
        scores.offsets,
        bin_floors(values, bits, threshold),
        scores.entry_amounts,
        ScoreBins(max_bins, threshold, bits, grid.sums),
    )
    return replace(table, scores=binned.compacted())


def bin_floors(values: Floats, dropped_bits: int, threshold: float) -> Floats:
    """The least score that each score's bin can hold."""
    keys, edges = _ordered(values), _edges(threshold)
    edge_below = edges[edges.searchsorted(keys, side="right") - 1]
    floors = np.maximum(keys >> dropped_bits << dropped_bits, edge_below)
    signed: Floats = np.copysign(np.abs(floors).view(np.float64), floors)
    return signed


def _ordered(values: Floats) -> Ints:
    """Integers in the order of the floats. Both zeros become 0."""
    magnitudes = np.abs(values).view(np.int64)
    return np.where(values < 0, -magnitudes, magnitudes)


def _edges(threshold: float) -> Ints:
    """Where a bin starts on every grid. No finite score shares a bin with an infinite one."""
    return np.sort(_ordered(np.array([-np.inf, np.finfo(np.float64).min, threshold, np.inf])))


def _bits_to_drop(values: Floats, max_bins: int, threshold: float) -> int:
    if len(values) <= max_bins:
        return 0
    keys = np.sort(_ordered(values))
    # Two neighbours fall in one bin once the highest bit in which they differ is dropped.
    gaps = (keys[1:] ^ keys[:-1]).view(np.uint64)
    at_edges = keys.searchsorted(_edges(threshold))
    gaps[at_edges[(at_edges > 0) & (at_edges < len(keys))] - 1] = np.iinfo(np.uint64).max
    # Only max_bins - 1 gaps may stay open, so the next widest has to close.
    widest_closed = int(np.partition(gaps, -max_bins)[-max_bins])
    return min(widest_closed.bit_length(), MOST_DROPPED_BITS)


def _exact_sums(scores: ScoreTable) -> Floats:
    amounts, size = scores.entry_amounts, len(scores.offsets) - 1
    mass, cells = amounts.mass, scores.spread(np.arange(size))
    values = np.where(mass > 0, scores.values, 0)  # an infinite score times no weight is nothing
    outside = (scores.values < 0) | (scores.values > 1)
    with np.errstate(over="ignore", invalid="ignore"):
        terms = {
            "log_loss_if_positive": mass * losses.log_loss(values),
            "log_loss_if_negative": mass * losses.log_loss(1 - values),
            "brier_if_positive": mass * losses.squared_error(values),
            "brier_if_negative": mass * losses.squared_error(1 - values),
            "score": mass * values,
            "outside_unit_range": amounts.rows * outside,
        }
    sums = [np.bincount(cells, terms[name], size) for name in losses.SUMS]
    return np.column_stack(sums).astype(np.float64)
