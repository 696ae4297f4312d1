"""Settling the slices: which group each cell is in, and what the groups are called."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, repeat

import numpy as np

from acierto._labels.identity import in_order, positions
from acierto._labels.spelling import as_number, respell, tidy
from acierto._tally.counted import Settings
from acierto._tally.counting import combine
from acierto._tally.number_ranges import NumberRanges
from acierto._tally.rows import Coded
from acierto._types import Ints, Label


@dataclass(frozen=True)
class Groups:
    names: tuple[str, ...]  # the slice columns
    values: Sequence[tuple[Label, ...]]  # each group's value in each, sorted
    of_cell: Ints


def groups_of(
    names: tuple[str, ...],
    keys: Sequence[Coded],
    settings: Settings,
    ranges: Sequence[NumberRanges | None] = (),
) -> Groups:
    """`ranges` cut the columns that they stand beside."""
    columns = [
        cut.of(key) if cut else _sorted(key, settings.from_file, settings.exact_labels)
        for key, cut in zip(keys, chain(ranges, repeat(None)), strict=False)
    ]
    of_cell, examples = combine([c.codes for c in columns], [len(c.levels) for c in columns])
    values = ([c.levels[code] for code in c.codes[examples].tolist()] for c in columns)
    return Groups(names, list(zip(*values, strict=True)), of_cell)


def _sorted(key: Coded, from_file: bool, exact: bool) -> Coded:
    levels = [level if level != "" else None for level in key.levels]
    if from_file:
        levels = [tidy(level) or None if isinstance(level, str) else level for level in levels]
        levels = levels if exact else _numbers_joined(levels)
        typed = respell([dict.fromkeys(levels, 1)], exact=True).label_of
        levels = [typed.get(level) for level in levels]
    distinct = list(dict.fromkeys(levels))
    ordered = distinct if key.declared else in_order(distinct)
    return Coded(np.asarray(positions(levels, ordered)[key.codes]), ordered)


def _numbers_joined(levels: list[Label]) -> list[Label]:
    """Text as whole numbers, if one is spelt in two ways: a file may have 2 and the next 2.0."""
    numbers = {level: as_number(level) for level in levels if isinstance(level, str)}
    read = [level if numbers.get(level) is None else numbers[level] for level in levels]
    return read if len(set(read)) < len(set(levels)) else levels
