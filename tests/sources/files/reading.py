"""Reading files to plain Python values, for comparison with what was written."""

from collections import Counter

from acierto._sources.columns.detect import resolve
from acierto._sources.files import open_files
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
