"""Rows whose outcomes are not known yet, as a table that gives them all one stand-in truth."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from acierto._sources.memory.arrays import length_of
from acierto._sources.table import Table, TableView
from acierto._tally.rows import Coded, Rows
from acierto._tally.schema import Columns
from acierto._types import Label


class WithoutTruth(TableView):
    """The rows are then counted as any others. Only their predictions and scores have meaning."""

    def __init__(self, table: Table, stand_in: Label) -> None:
        super().__init__(table)
        self._stand_in = stand_in

    def aggregate(self, columns: Columns, bounded: bool = False) -> Iterator[Rows]:
        no_column: Any = None
        for rows in self._table.aggregate(replace(columns, truth=no_column), bounded=bounded):
            held = rows.keys[0] if rows.scores is None else rows.scores
            truth = Coded(np.zeros(length_of(held), np.int64), [self._stand_in])
            yield replace(rows, keys=(truth, *rows.keys), roles=columns.key_roles)
