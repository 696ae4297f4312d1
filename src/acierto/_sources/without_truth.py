"""Rows whose outcomes are not known yet, as a table that gives them all one stand-in truth."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from acierto._sources.table import Spot, Table
from acierto._tally.precision import ScoreType
from acierto._tally.rows import Coded, Rows
from acierto._tally.schema import Columns, Role
from acierto._types import Label


class WithoutTruth(Table):
    """The rows are then counted as any others. Only their predictions and scores have meaning."""

    def __init__(self, table: Table, stand_in: Label) -> None:
        self._table, self._stand_in = table, stand_in
        self.name, self.columns, self.paths = table.name, table.columns, table.paths
        self.typed_by_people = table.typed_by_people

    def aggregate(self, columns: Columns, bounded: bool = False) -> Iterator[Rows]:
        no_column: Any = None
        for rows in self._table.aggregate(replace(columns, truth=no_column), bounded=bounded):
            held = rows.keys[0] if rows.scores is None else rows.scores
            length = len(held.codes if isinstance(held, Coded) else held)
            truth = Coded(np.zeros(length, np.int64), [self._stand_in])
            yield replace(rows, keys=(truth, *rows.keys), roles=columns.key_roles)
        self.assumed_encoding = self._table.assumed_encoding

    def sample(self) -> Mapping[str, Sequence[object]]:
        return self._table.sample()

    def find_labels(self, column: str, labels: Collection[Label]) -> Spot:
        return self._table.find_labels(column, labels)

    def find_bad_number(self, column: str, role: Role) -> Spot:
        return self._table.find_bad_number(column, role)

    def score_type(self, column: str) -> ScoreType:
        return self._table.score_type(column)

    def skipped(self) -> Mapping[str, int]:
        return self._table.skipped()
