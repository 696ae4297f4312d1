"""The column that says whom a new row is about, if two rows are about the same one."""

from typing import Any, NamedTuple

import numpy as np

from acierto._policy.record import PolicyRecord
from acierto._policy.rules import PricedRows, Threshold
from acierto._reading.unit_names import IDS, names_person, unit_columns
from acierto._sources.columns.column_names import find_column, fold
from acierto._sources.table import Table
from acierto._tally.schema import Columns
from acierto._types import Array

_MOSTLY_APART = 0.75  # of the old rows; with fewer clusters, several rows to each was the rule


class RowIds(NamedTuple):
    column: str
    codes: Array


def repeated_ids(policy: PolicyRecord, table: Table, columns: Columns, named: Any) -> RowIds | None:
    """An id is guessed only if no other tells the rows apart, as a payment's does a client's."""
    if named is False:
        return None
    if named is not None:
        column = find_column(named, table.columns, table.name)
        return (
            None if _count(codes := table.id_codes(column)) == len(codes) else RowIds(column, codes)
        )
    names = unit_columns(name for name in table.columns if name not in columns.by)
    if not (usable := [name for name in names if _names_row(policy, name)]):
        return None
    found, counts = {}, {}
    for name in (*usable, *(name for name in names if name not in usable)):
        found[name] = table.id_codes(name)
        counts[name] = _count(found[name])
        if counts[name] == len(found[name]):
            return None
    finest = max(counts, key=counts.__getitem__)
    return RowIds(finest, found[finest]) if finest in usable else None


def _names_row(policy: PolicyRecord, name: str) -> bool:
    summary = policy.summary
    clusters = max((spread.worth for spread in summary.spreads), default=summary.rows)
    if name == policy.columns.cluster and clusters < _MOSTLY_APART * summary.rows:
        return False
    # Nobody is called twice, but each of a person's answers counts.
    flags = isinstance(policy.rule, Threshold | PricedRows)
    return fold(name) in IDS or (flags and names_person(name))


def _count(codes: Array) -> int:
    return 1 + int(np.count_nonzero(np.diff(np.sort(codes))))
