"""A sample of a table's rows that does not depend on their order, nor on that of its columns.

The distinct rows are ranked by a hash of their cells, and the first are taken. So are the first few
of each value of a column of classes, so that a rare class, or a truth that few rows have, is seen.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from acierto._types import Ints

DRAWN_ROWS = 1000  # distinct ones
ROWS_OF_EACH_CLASS = 10
MOST_CLASSES = 50
MOST_CLASS_COLUMNS = 50


class Draw(NamedTuple):
    values: Mapping[str, Sequence[object]]
    table_rows: int


def repeated(times: Ints) -> Ints:
    """The places of the distinct rows, each in proportion to its copies and at least once."""
    share = min(1.0, 2 * DRAWN_ROWS / max(1, times.sum()))
    return np.repeat(np.arange(len(times)), np.ceil(share * times).astype(np.int64))
