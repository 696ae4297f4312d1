"""The rows as one byte for each column, kept for the several passes of a search."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from tempfile import SpooledTemporaryFile
from typing import IO, Any, NamedTuple

import numpy as np

from acierto._analysis.explore.bins import Span
from acierto._types import Array, Floats, Ints, Mask

OUTCOMES = 4  # right or wrong, for each of at most two tested metrics
_IN_MEMORY = 32 << 20  # bytes; more go to a temporary file

# The span of bins that a spot takes in each of its one or two columns, in the columns' order.
Where = tuple[tuple[int, Span], ...]


class BinnedBatch(NamedTuple):
    bins: Array  # columns by rows
    outcome: Array  # twice the place of the metric that counts the row, plus 1 if it is wrong
    rows: Floats | None = None  # how many each stands for
    weight: Floats | None = None  # of each of those rows
    cluster: Ints | None = None

    def inside(self, where: Where) -> Mask:
        chosen = np.ones(len(self.outcome), bool)
        for column, span in where:
            chosen &= (self.bins[column] >= span.start) & (self.bins[column] < span.stop)
        return chosen

    def select(self, chosen: Mask) -> "BinnedBatch":
        bins, outcome, *optional = self
        others: list[Any] = [None if array is None else array[chosen] for array in optional]
        return BinnedBatch(bins.compress(chosen, axis=1), outcome[chosen], *others)

    def amounts(self) -> Sequence[Floats | None]:
        """What each adds to the rows, the weight and the squared weight. None is 1."""
        if self.weight is None:
            return [self.rows] * 3
        mass = self.weight if self.rows is None else self.rows * self.weight
        return [self.rows, mass, mass * self.weight]


@dataclass(frozen=True)
class _Stored:
    file: IO[bytes]
    fields: Sequence[Sequence[str]]  # those that each batch has

    def __iter__(self) -> Iterator[BinnedBatch]:
        self.file.seek(0)
        for names in self.fields:
            yield BinnedBatch(**{name: np.load(self.file) for name in names})


@contextmanager
def stored(batches: Iterable[BinnedBatch]) -> Iterator[Iterable[BinnedBatch]]:
    """The batches, to be read again and again in bounded memory."""
    with SpooledTemporaryFile(_IN_MEMORY, prefix="acierto-") as file:
        fields = []
        for batch in batches:
            arrays = {name: array for name, array in batch._asdict().items() if array is not None}
            for array in arrays.values():
                np.save(file, array)
            fields.append(list(arrays))
        yield _Stored(file, fields)
