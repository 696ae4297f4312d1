"""A table with a column of 0 and 1 for each label, seen as one whose cells hold sets of labels."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from acierto._errors import refusal
from acierto._reading.columns.label_columns import LabelColumns
from acierto._sources.columns.column_values import is_missing, rough_label
from acierto._sources.drawing import Draw
from acierto._sources.table import Listing, Spot, Table, TableView
from acierto._tally.axes import coded
from acierto._tally.rows import Coded, Rows
from acierto._tally.schema import GROUP_ROLES, LABEL_ROLES, Columns, Role
from acierto._tally.streams import Stream, Streamed, Wanted
from acierto._types import Array, Label

_MISSING = 2
_INDICATORS = {"0": 0, "1": 1}


class IndicatorTable(TableView):
    """Adds a column for the truth and one for each prediction, each named by its pattern."""

    def __init__(self, table: Table, models: Sequence[LabelColumns], *, always_sets: bool) -> None:
        super().__init__(table)
        self._labels = list(models[0].truth)
        sides = [models[0].truth, *(one.predicted for one in models if one.predicted)]
        self._may_be_classes = not (always_sets or sides[1:])
        self.members = {_pattern(side): list(side.values()) for side in sides}
        self._gaps: dict[str, set[Label]] = {}  # how each column spelt its missing values
        self.columns = [*table.columns, *self.members]
        self.may_be_empty = table.may_be_empty

    def sample(self) -> Mapping[str, Sequence[object]]:
        return self._with_class(self._table.sample())

    def draw(self) -> Draw:
        stored = self._table.draw()
        return stored._replace(values=self._with_class(stored.values))

    def _with_class(self, stored: Mapping[str, Sequence[object]]) -> dict[str, Sequence[object]]:
        """With each row's class under the truth's pattern, or its first label if it has several."""
        truth, members = next(iter(self.members.items()))
        rows = zip(*(map(rough_label, stored[column]) for column in members), strict=True)
        classes = [self._labels[row.index("1")] if "1" in row else None for row in rows]
        return {**stored, truth: classes}

    def aggregate(self, columns: Columns, bounded: bool = False) -> Iterator[Rows]:
        first, *rest = (column for side in self.members.values() for column in side)
        stored = replace(columns, truth=first, predicted=tuple(rest))
        batches = [self._joined(rows, columns) for rows in self._table.aggregate(stored, bounded)]
        if not self._may_be_classes:
            return iter(batches)
        truths = [coded(rows.key(Role.TRUTH)) for rows in batches]
        sets = (cell for truth in truths for cell in truth.levels if cell is not None)
        if not all(len(cell) == 1 for cell in sets):
            return iter(batches)
        # As with arrays, scores against exactly one true label in each row are scores of classes.
        classes = (Coded(t.codes, [cell and min(cell) for cell in t.levels]) for t in truths)
        return (replace(r, keys=(c, *r.keys[1:])) for r, c in zip(batches, classes, strict=True))

    def _joined(self, rows: Rows, columns: Columns) -> Rows:
        keys, sides = iter(rows.keys_of(*LABEL_ROLES)), []
        for side in self.members.values():
            grid = np.column_stack([self._indicators(column, next(keys)) for column in side])
            # Each row's bytes are one value, which sorts far faster than rows of numbers do.
            as_bytes = grid.view(f"V{len(side)}").ravel()
            _, firsts, codes = np.unique(as_bytes, return_index=True, return_inverse=True)
            sides.append(Coded(codes, list(map(self._set_of, grid[firsts].tolist()))))
        return replace(rows, keys=(*sides, *rows.keys_of(*GROUP_ROLES)), roles=columns.key_roles)

    def _set_of(self, row: Sequence[int]) -> frozenset[str] | None:
        return None if _MISSING in row else frozenset(compress(self._labels, row))

    def _indicators(self, column: str, key: Coded | Array) -> Array:
        key = coded(key)
        values = [_INDICATORS.get(rough_label(level), _MISSING) for level in key.levels]
        for code in np.flatnonzero(np.bincount(key.codes, minlength=len(values))).tolist():
            if is_missing(level := key.levels[code]):
                self._gaps.setdefault(column, set()).add(level)
            elif values[code] == _MISSING:
                place = self._table.find_labels(column, [level]).place
                raise refusal("columns.not_indicator", place=place, column=column, value=level)
        return np.array(values, np.uint8)[key.codes]

    def find_labels(self, column: str, labels: Collection[Label]) -> Spot:
        gaps = [member for member in self.members.get(column, ()) if member in self._gaps]
        if not gaps:
            return self._table.find_labels(column, labels)
        return self._table.find_labels(gaps[0], self._gaps[gaps[0]])

    def stream(self, wanted: Sequence[Wanted]) -> Stream:
        return self._with_classes(self._table.stream(self._as_stored(wanted)), wanted)

    def listing(self, wanted: Sequence[Wanted]) -> Listing:
        stored = self._table.listing(self._as_stored(wanted))
        return replace(stored, stream=self._with_classes(stored.stream, wanted))

    def _as_stored(self, wanted: Sequence[Wanted]) -> list[Wanted]:
        """With the truth's indicators in the place of its pattern."""
        return [
            Wanted(name, read_as)
            for column, read_as in wanted
            for name in self.members.get(column, [column])
        ]

    def _with_classes(self, stored: Stream, wanted: Sequence[Wanted]) -> Stream:
        """Rows are read again only where each has one true class, and no column of predictions."""
        [(truth, members)] = self.members.items()

        def classes(batch: Mapping[Wanted, Streamed]) -> Coded:
            flags = [self._indicators(name, batch[Wanted(name, Role.TRUTH)]) for name in members]
            grid = np.column_stack(flags)
            codes = np.where((grid == _MISSING).any(axis=1), len(members), grid.argmax(axis=1))
            return Coded(codes, [*self._labels, None])

        def batches() -> Iterator[Mapping[Wanted, Streamed]]:
            for batch in stored.batches():
                yield {one: classes(batch) if one.column == truth else batch[one] for one in wanted}

        return Stream(stored.size, batches)

    def with_cell_types(self, rows: list[Sequence[object]]) -> list[Sequence[object]]:
        return self._table.with_cell_types(rows)


def _pattern(columns: Mapping[str, str]) -> str:
    label, column = next(iter(columns.items()))
    return f"*{column[len(label) :]}" if column.startswith(label) else column[: -len(label)] + "*"
