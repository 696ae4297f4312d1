"""A confusion seen by kinds of class. Classes with the same counts affect a metric alike."""

from dataclasses import dataclass

import numpy as np

from acierto._analysis.model.confusion import Confusion
from acierto._measures.counts import Counts
from acierto._tally.amounts import row_weight
from acierto._tally.counting import combine
from acierto._types import Floats, Ints, Mask

_FEWEST_CLASSES_JOINED = 2000  # fewer take less time than finding their kinds


@dataclass(frozen=True)
class Kinds:
    """Counts are groups by kinds. The rest is by cell, and places run over groups and kinds."""

    counts: Counts
    squares: Counts
    classes: Floats  # how many classes each kind stands for
    group: Ints
    truth_at: Ints  # twice the place of the true class, plus one for a hit
    flagged_at: Ints  # the place of the class that was wrongly predicted, or -1
    unit: Floats  # what one row weighs
    rows: Floats
    squared_mass: Floats  # the sum of the squares of the masses of the cells that were joined


def each_class(confusion: Confusion) -> Kinds:
    """Every class as a kind of its own, and so the confusion's own cells."""
    mass, first = confusion.amounts.mass, confusion.group * confusion.classes
    unit = row_weight(confusion.amounts.squared_mass, mass)
    return Kinds(
        confusion.counts,
        confusion.squares,
        np.ones(confusion.classes),
        confusion.group,
        2 * (first + confusion.truth) + (confusion.truth == confusion.predicted),
        np.where(_flags_other(confusion), first + confusion.predicted, -1),
        unit,
        mass / unit,
        mass * mass,
    )


def kinds_of(confusion: Confusion) -> Kinds:
    if confusion.is_weighted or confusion.groups > 1 or confusion.classes < _FEWEST_CLASSES_JOINED:
        return each_class(confusion)
    mass, flags_other = confusion.amounts.mass, _flags_other(confusion)
    kind, examples = _numbered(*(count[0].astype(np.int64) for count in confusion.counts[:3]))
    truth_at = 2 * kind[confusion.truth] + (confusion.truth == confusion.predicted)
    flagged_at = np.where(flags_other, kind.take(confusion.predicted, mode="clip"), -1)
    cell, held = _numbered(truth_at, flagged_at + 1)
    counts = confusion.counts.of(examples)
    return Kinds(
        counts,
        counts,
        np.bincount(kind).astype(np.float64),
        confusion.group[held],
        truth_at[held],
        flagged_at[held],
        np.ones(len(held)),
        np.bincount(cell, mass).astype(np.float64, copy=False),
        np.bincount(cell, mass * mass).astype(np.float64, copy=False),
    )


def _flags_other(confusion: Confusion) -> Mask:
    is_miss: Mask = confusion.truth != confusion.predicted
    return is_miss & (confusion.predicted < confusion.classes)


def _numbered(*columns: Ints) -> tuple[Ints, Ints]:
    sizes = [int(column.max()) + 1 for column in columns]
    if max(sizes) > len(columns[0]):  # huge counts, whose products could overflow
        columns = tuple(np.unique(column, return_inverse=True)[1] for column in columns)
        sizes = [int(column.max()) + 1 for column in columns]
    return combine(columns, sizes)
