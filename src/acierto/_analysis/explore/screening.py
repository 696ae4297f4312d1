"""Every condition and every pair of conditions, tested at once as if rows were independent."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from acierto._analysis.evaluate.shortfall import FEWEST_OF_A_CLASS, Proportion, shortfall
from acierto._analysis.explore.binned_rows import OUTCOMES, BinnedBatch, Where
from acierto._analysis.explore.bins import Bins
from acierto._kernel import Axis, count_pairs
from acierto._measures.measure import Share
from acierto._types import Array, Floats

Tables = dict[tuple[int, ...], Floats]  # by columns: (weight, its square) by outcome by their bins


class Lead(NamedTuple):
    """The weakest spot of one column or pair of columns, on one metric."""

    where: Where
    metric: int
    shortfall: float


class Screening(NamedTuple):
    leads: list[Lead]  # the strongest first
    tests: dict[int, int]  # how many were made with one condition, and with two


def screen(batches: Iterable[BinnedBatch], columns: Sequence[Bins], metrics: int) -> Screening:
    leads, tests = [], {1: 0, 2: 0}
    for places, table in _count(batches, columns).items():
        chosen = [columns[place] for place in places]
        for metric in range(metrics):
            tested, spans, strength = _weakest(table[:, 2 * metric : 2 * metric + 2], chosen)
            tests[len(places)] += tested
            if strength > 0:
                where = tuple(
                    (at, columns[at].spans[n]) for at, n in zip(places, spans, strict=True)
                )
                leads.append(Lead(where, metric, strength))
    return Screening(sorted(leads, key=lambda lead: -lead.shortfall), tests)


def rate_of(sums: Floats) -> Proportion:
    """From (weight, its square) by (right, wrong) by anything."""
    return Proportion.of_rows(*(Share(right, right + wrong) for right, wrong in sums))


def without(total: Floats, part: Floats) -> Floats:
    """A difference of sums of weights, in which rounding leaves nothing behind."""
    rest = total - part
    return np.where(rest > total * 1e-12, rest, 0)


def _count(batches: Iterable[BinnedBatch], columns: Sequence[Bins]) -> Tables:
    tables: Tables = {}
    for batch in batches:
        _, mass, squares = batch.amounts()
        weights = [mass] if mass is squares else [mass, squares]
        for places, first, second in _axes(batch, columns):
            counted = np.array([_sums(first, second, each) for each in weights], float)
            by_outcome = counted.reshape(
                len(weights), OUTCOMES, -1, 1 << second.bits if second else 1
            )
            sizes = [columns[place].size for place in places]
            used = by_outcome[:, :, : sizes[0], : sizes[-1]].reshape(-1, OUTCOMES, *sizes)
            tables[places] = tables.get(places, 0) + used
    return tables


def _axes(
    batch: BinnedBatch, columns: Sequence[Bins]
) -> Iterator[tuple[tuple[int, ...], Axis, Axis | None]]:
    """The kernel counts two axes, so the outcome rides in the high bits of the first."""
    bits = [(column.size - 1).bit_length() for column in columns]
    plain = [Axis(bins, 0, width) for bins, width in zip(batch.bins, bits, strict=True)]
    marked = [Axis(batch.outcome << a.bits | a.values, 0, a.bits + 2) for a in plain]
    for place, axis in enumerate(marked):
        yield (place,), axis, None
    for first, second in combinations(range(len(columns)), 2):
        yield (first, second), marked[first], plain[second]


def _sums(first: Axis, second: Axis | None, weights: Floats | None) -> Array:
    counted = count_pairs(first, second, weights)
    assert counted is not None
    return counted.rows if counted.weight is None else counted.weight


def _weakest(table: Floats, columns: Sequence[Bins]) -> tuple[int, Sequence[int], float]:
    """How many spots were large enough to test, the weakest one's spans, and its shortfall."""
    by_span = table @ columns[-1].membership.T
    if len(columns) == 2:
        by_span = columns[0].membership @ by_span
    own = by_span.reshape(len(table), 2, -1)
    total = table.reshape(len(table), 2, -1).sum(axis=-1, keepdims=True)
    mass, squares, whole = own[0].sum(axis=0), own[-1].sum(axis=0), total[0].sum()
    is_tested = (mass * mass >= FEWEST_OF_A_CLASS * squares) & (mass > 0) & (mass < whole)
    # Logarithms are slow, so the test is spared for spots whose errors are within their noise.
    errors = total[0, 1, 0] / whole if whole else 0.0
    noise = np.sqrt(squares * errors * (1 - errors) * np.abs(1 - mass / (whole or 1)))
    (suspects,) = np.nonzero(is_tested & (own[0, 1] - mass * errors > noise))
    if not len(suspects):
        return int(is_tested.sum()), (), 0.0
    own, total = own[..., suspects][[0, -1]], total[[0, -1]]
    strengths = shortfall(rate_of(own), rate_of(without(total, own)))
    best = int(strengths.argmax())
    spans = np.unravel_index(suspects[best], by_span.shape[2:])
    return int(is_tested.sum()), [int(span) for span in spans], float(strengths[best])
