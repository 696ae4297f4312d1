"""Reading files to plain Python values, for comparison with what was written."""

from collections import Counter

import numpy as np

from acierto._reading.columns.resolver import resolve
from acierto._sources.files import open_files
from acierto._sources.memory.arrays import label_list
from acierto._sources.table import Request


def counted(table, columns, bounded=False):
    """How many rows hold each combination of labels and scores."""
    total = Counter()
    for batch in table.aggregate(columns, bounded):
        cells = [[key.levels[code] for code in key.codes] for key in batch.keys]
        if batch.scores is not None:
            cells += batch.scores.reshape(len(cells[0]), -1).T.tolist()
        counts = [1] * len(cells[0]) if batch.count is None else batch.count.tolist()
        for row, count in zip(zip(*cells, strict=True), counts, strict=True):
            total[row] += count
    return dict(total)


def read(*paths, request=None, **options):
    with open_files(paths, **options) as table:
        return counted(table, resolve(table, request or Request()))


def listed(table, *wanted):
    """The names of the stored cells, and each row of them followed by the wanted columns."""
    listing = table.listing(wanted)
    stored = listing.rows_at(np.arange(listing.stream.size))
    (batch,) = listing.stream.batches()
    read = [label_list(batch[one]) if one.is_coded else batch[one].tolist() for one in wanted]
    rows = [(*cells, *(column[at] for column in read)) for at, cells in enumerate(stored)]
    return listing.columns, rows
