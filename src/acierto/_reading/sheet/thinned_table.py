"""A table of any length as a few thousand rows, each of which stands for others like it."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from acierto._sources.entities import hold_entities
from acierto._sources.lists_of_one import only_item
from acierto._sources.reading import ReadingOptions
from acierto._sources.table import Table, TableView
from acierto._tally.rows import Coded, Rows
from acierto._tally.schema import Columns, Role
from acierto._tally.streams import Stream, Streamed, Wanted, take
from acierto._types import Ints

_ROWS_KEPT = 20_000

Batch = Mapping[Wanted, Streamed]


class ThinnedTable(TableView):
    """The rows of each combination of labels are counted exactly; their scores are quantiles."""

    def __init__(self, table: Table, stream: Stream, wanted: Sequence[Wanted]) -> None:
        super().__init__(table)
        step = -(-stream.size // _ROWS_KEPT)
        batches, counts = zip(*(_thinned(batch, step) for batch in stream.batches()), strict=True)
        self.batch = {one: _joined([batch[one] for batch in batches]) for one in wanted}
        self.counts = np.concatenate(counts)

    def aggregate(self, columns: Columns, bounded: bool = False) -> Iterator[Rows]:
        keys = [self.batch[Wanted(name, Role.PREDICTED)] for name in columns.predicted]
        scores = [np.asarray(self.batch[Wanted(name, Role.SCORE)]) for name in columns.score]
        yield Rows.of(columns, keys, scores, {"count": self.counts})


def _thinned(batch: Batch, step: int) -> tuple[Batch, Ints]:
    keys = [column.codes for column in batch.values() if isinstance(column, Coded)]
    scores = [column for column in batch.values() if not isinstance(column, Coded)]
    # A row with no valid score must be kept, so that it is refused or excused as in any table.
    keys += [np.any([np.isnan(column) for column in scores], axis=0)] if scores else []
    order = np.lexsort([*scores[:1], *keys])
    is_last = np.arange(1, len(order) + 1) % step == 0
    is_last[-1] = True
    for key in keys:
        is_last[:-1] |= key[order[1:]] != key[order[:-1]]
    lasts = np.flatnonzero(is_last)
    counts = np.diff(lasts, prepend=-1)
    middles = order[lasts - counts // 2]
    return {one: take(column, middles) for one, column in batch.items()}, counts


def _joined(parts: Sequence[Streamed]) -> Streamed:
    values = np.concatenate([part.codes if isinstance(part, Coded) else part for part in parts])
    if not isinstance(parts[0], Coded):
        return values
    levels = parts[0].levels
    are_sentences = hold_entities([levels], ReadingOptions())  # of which some have one token
    return Coded(values, levels if are_sentences else list(map(only_item, levels)))
