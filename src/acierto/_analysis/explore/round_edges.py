"""Where to cut a column of numbers or dates: into ranges of like size, at round values."""

import math
from collections.abc import Iterator
from decimal import Decimal
from itertools import count, pairwise

import numpy as np

from acierto._types import Floats

_EDGES = 12
_TAIL = 0.01  # no edge leaves a smaller share of the rows beyond it


def round_edges(values: Floats, rows: Floats, *, are_dates: bool) -> Floats:
    """The roundest value within each twelfth of the rows. Dates are seconds since 1970."""
    finite = np.isfinite(values)
    distinct, places = np.unique(values[finite], return_inverse=True)
    if len(distinct) > _EDGES + 1:
        shares = np.bincount(places, rows[finite]).cumsum() / rows[finite].sum()
        marks = shares.searchsorted(np.linspace(_TAIL, 1 - _TAIL, _EDGES + 1))
    else:
        marks = np.arange(len(distinct))
    # A value that fills a whole twelfth, as 0 often does, is parted from the next one.
    spans = {(low, max(high, low + 1)) for low, high in pairwise(marks) if low + 1 < len(distinct)}
    floors = _date_floors if are_dates else _number_floors
    edges = [
        next((edge for edge in floors(distinct[high]) if edge > distinct[low]), distinct[high])
        for low, high in spans
    ]
    return np.unique(edges)


def _number_floors(number: float) -> Iterator[float]:
    """The number rounded down, ever more finely: 0, 500, 700, 750, 760, 765, 768."""
    exact = Decimal(str(number))
    for power in count(exact.adjusted() + 1, -1):
        for step in (Decimal(10) ** power, Decimal(10) ** power / 2):
            yield float(math.floor(exact / step) * step)


def _date_floors(seconds: float) -> Iterator[float]:
    moment = np.datetime64(math.floor(seconds), "s")
    for unit in ("Y", "3M", "M", "D", "h", "m", "s"):
        yield float(moment.astype(f"datetime64[{unit}]").astype("datetime64[s]").astype(np.int64))
