"""Any table into a tally."""

from itertools import chain

from acierto._errors import refusal
from acierto._sources.label_sets import holds_sets, read_sets
from acierto._sources.reading import ReadingOptions, no_rows, read_labels
from acierto._sources.table import Columns, Table
from acierto._tally.counted import Counted


def read(table: Table, columns: Columns, rules: ReadingOptions) -> Counted:
    if rules.binning and len(columns.score) != 1:
        raise refusal("errors.bins_need_one_score")
    batches = table.aggregate(columns, rules.binning)
    first = next(batches, None)
    if first is None:
        raise no_rows(table)
    reader = read_sets if rules.multilabel or holds_sets(first) else read_labels
    return reader(table, columns, rules, chain([first], batches))
