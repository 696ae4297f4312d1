"""Bounding the memory of a score table by coarsening its scores."""

from collections.abc import Sequence

from acierto._tally.counting import merge
from acierto._tally.table import CountTable


def merge_binned(tables: Sequence[CountTable]) -> CountTable:
    return merge(tables)[0]


def coarsen(table: CountTable, max_bins: int, threshold: float) -> CountTable:
    raise NotImplementedError
