"""The scores at which rows begin to be labelled more or less often."""

import numpy as np

from acierto._measures.counts import ratio
from acierto._types import Floats, Ints, Mask

_MOST_PLACES = 500  # at which a cut is tried
_MOST_CUTS = 8
_SURE = 4.0  # standard errors; a needless cut biases nothing, so this can be low
_LEAST_VARIANCE = 4.0  # below this, the count of labels is too far from normal to be tested


def labelling_cuts(
    scores: Floats, stratum: Ints, rows: Floats, is_labelled: Mask, cluster_size: float
) -> Floats:
    """Rows are often checked from some score up, which need not be where the model flags them.

    Each cut is where Mantel and Haenszel's test finds the clearest change within the strata.
    """
    known = np.unique(scores[is_labelled])
    known = np.append(known[:: 1 + len(known) // _MOST_PLACES], np.nextafter(known[-1], np.inf))
    shape = (int(stratum.max()) + 1, len(known) + 1)
    places = stratum * shape[1] + known.searchsorted(scores, "right")
    every, labelled = (
        np.bincount(places, one, shape[0] * shape[1]).astype(np.float64).reshape(shape)
        for one in (rows, rows * is_labelled)
    )
    edges = [0, shape[1]]
    for _ in range(_MOST_CUTS):
        spans = map(slice, edges[:-1], edges[1:])
        changes = np.concatenate([_changes(every[:, at], labelled[:, at]) for at in spans])
        if changes.max() < _SURE * np.sqrt(cluster_size):
            break
        edges = sorted([*edges, int(changes.argmax()) + 1])
    return np.asarray(known[np.array(edges[1:-1], np.int64) - 1])


def _changes(every: Floats, labelled: Floats) -> Floats:
    """For each bin, by how many standard errors the labels up to it differ from their due."""
    below, rows = every.cumsum(axis=1), every.sum(axis=1, keepdims=True)
    rate = np.nan_to_num(ratio(labelled.sum(axis=1, keepdims=True), rows))
    excess = (labelled.cumsum(axis=1) - rate * below).sum(axis=0)
    variance = (rate * (1 - rate) * below * np.nan_to_num(1 - ratio(below, rows))).sum(axis=0)
    return np.asarray(np.abs(excess) / np.sqrt(np.maximum(variance, _LEAST_VARIANCE)))
