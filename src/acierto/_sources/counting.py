"""Any table into a tally."""

from dataclasses import replace
from itertools import chain
from typing import Any

from acierto._errors import refusal
from acierto._sources.label_sets import holds_sets, read_sets
from acierto._sources.reading import ReadingOptions, no_rows, read_labels
from acierto._sources.table import Table
from acierto._tally.counted import Counted
from acierto._tally.schema import (
    Columns,
)


def read(table: Table, columns: Columns, rules: ReadingOptions) -> Counted:
    bounded = rules.max_bins is not None
    if bounded and len(columns.score) != 1:
        raise refusal("errors.bins_need_one_score")
    flag: Any = bounded or None
    batches = (replace(rows, roles=columns.key_roles) for rows in table.aggregate(columns, flag))
    first = next(batches, None)
    if first is None:
        raise no_rows(table)
    reader = read_sets if rules.multilabel or holds_sets(first) else read_labels
    return reader(table, columns, rules, chain([first], batches))
