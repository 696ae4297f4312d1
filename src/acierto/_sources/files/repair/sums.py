"""Whether the numbers of a row that opens like a total are those of a total."""

import math
import re
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

from acierto._sources.files.numbers import rough_amount
from acierto._sources.files.repair.layout import Row, TableShape, filled, text_of
from acierto._sources.files.repair.totals import is_plainly_sum, is_sum, names_a_figure

_ROWS_KEPT = 1000  # of those above, against which a row is checked
_ROUNDING = 1e-3  # a sum of rounded numbers is this near their rounded sum


@dataclass(frozen=True)
class _Evidence:
    """What one number says of its row."""

    is_unusual: bool  # outside the range of its column
    is_foreign: bool  # no row of data could hold it
    is_sum: bool = False
    is_mean: bool = False


class RowsAbove:
    """The latest rows of data, which a total would add up."""

    def __init__(self, layout: TableShape) -> None:
        self._layout = layout
        self._rows: deque[Row] = deque(maxlen=_ROWS_KEPT)
        self._since_total = 0

    def add(self, row: Row) -> None:
        self._rows.append(row)
        self._since_total += 1

    def start_group(self) -> None:
        self._since_total = 0

    def are_added_up_in(self, row: Row) -> bool:
        """A sum that lies outside its column's range is no coincidence."""
        return any(cell.is_sum and cell.is_unusual for cell in self._evidence(row))

    def have_total(self, row: Row) -> bool:
        """A client may be called "Total Energies", or even "Total", so the numbers decide."""
        caption, cells = filled(row)[0], self._evidence(row)
        if not is_sum(caption):
            return False
        if names_a_figure(caption) and not self._layout.has_data_shape(row):
            return True
        if any(cell.is_foreign or (cell.is_sum and cell.is_unusual) for cell in cells):
            return True
        if is_plainly_sum(caption):
            return all(cell.is_sum or cell.is_mean or cell.is_unusual for cell in cells)
        return bool(cells) and all(cell.is_sum or cell.is_mean for cell in cells)

    def _evidence(self, row: Row) -> list[_Evidence]:
        if not is_sum(filled(row)[0]):
            return []
        texts = [(n, text) for n, text in enumerate(map(text_of, row)) if text]
        return [self._of_cell(n, text) for n, text in texts[1:]]

    def _of_cell(self, column: int, text: str) -> _Evidence:
        number = rough_amount(text)
        values = self._layout.values[column] if column < self._layout.width else {}
        seen = [x for x in map(rough_amount, values) if not math.isnan(x)]
        if not seen or math.isnan(number):
            return _Evidence(is_unusual=True, is_foreign=bool(seen or set(values) - {"", text}))
        is_unusual = not min(0, *seen) <= number <= max(1, *seen)
        are_shares, are_flags = min(seen) >= 0 and max(seen) <= 1, set(seen) <= {0, 1}
        is_foreign = (are_shares and is_unusual) or (are_flags and number not in (0, 1))
        above = [rough_amount(row[column]) if column < len(row) else 0 for row in self._rows]
        group = above[max(0, len(above) - self._since_total) :]
        runs = [[x for x in run if not math.isnan(x)] for run in (above, group)]
        sums = [sum(run) for run in runs if run]
        means = [sum(run) / len(run) for run in runs if len(run) > 1]
        # Of a longer column only the end is kept, and no single row is as large as all of that.
        exceeds = len(above) == _ROWS_KEPT and is_unusual and abs(number) > abs(sum(runs[0]))
        return _Evidence(
            is_unusual, is_foreign, exceeds or _rounds_from(sums, text), _rounds_from(means, text)
        )


def _rounds_from(figures: Sequence[float], text: str) -> bool:
    """With under two decimals, too many rows would match by chance."""
    decimals = max(2, len(found[1]) if (found := re.search(r"[.,](\d+)\D*$", text)) else 0)
    number, slack = rough_amount(text), 0.5 * 10**-decimals
    return any(math.isclose(number, x, rel_tol=_ROUNDING, abs_tol=slack) for x in figures)
