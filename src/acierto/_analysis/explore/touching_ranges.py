"""Joining spots that the edge of a bin happened to cut in two."""

from collections.abc import Sequence

from acierto._analysis.explore.binned_rows import Where
from acierto._analysis.explore.bins import Bins, NumberBins, Span


def join_touching(places: Sequence[Where], columns: Sequence[Bins]) -> list[Where]:
    """Spots that differ only in ranges that touch are one spot."""
    for place, one in enumerate(places):
        for other in places[:place]:
            if union := _union(one, other, columns):
                return join_touching(
                    [union, *(w for w in places if w not in (one, other))], columns
                )
    return list(places)


def _union(one: Where, other: Where, columns: Sequence[Bins]) -> Where | None:
    differing = sorted(set(one) ^ set(other))
    if len(differing) != 2 or len(one) != len(other):
        return None
    (column, low), (also, high) = differing
    span = Span(low.start, max(low.stop, high.stop))
    touch = column == also and isinstance(columns[column], NumberBins) and high.start <= low.stop
    if not touch or span not in columns[column].spans:
        return None
    return tuple((at, span if at == column else own) for at, own in one)
