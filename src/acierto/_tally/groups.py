"""Settling the slices: which group each cell is in, and what the groups are called."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from acierto._tally.counting import combine
from acierto._tally.identity import in_order, positions
from acierto._tally.rows import Coded
from acierto._tally.spelling import respell, tidy
from acierto._types import Ints, Label


@dataclass(frozen=True)
class Groups:
    names: tuple[str, ...]  # the slice columns
    values: Sequence[tuple[Label, ...]]  # each group's value in each, sorted
    of_cell: Ints


def settle_groups(names: tuple[str, ...], keys: Sequence[Coded], from_file: bool) -> Groups:
    columns = [_sorted(key, from_file) for key in keys]
    of_cell, examples = combine([c.codes for c in columns], [len(c.levels) for c in columns])
    values = ([c.levels[code] for code in c.codes[examples].tolist()] for c in columns)
    return Groups(names, list(zip(*values, strict=True)), of_cell)


def _sorted(key: Coded, from_file: bool) -> Coded:
    levels = [level if level != "" else None for level in key.levels]
    if from_file:
        levels = [tidy(level) or None if isinstance(level, str) else level for level in levels]
        typed = respell([dict.fromkeys(levels, 1)], exact=True).label_of
        levels = [typed.get(level) for level in levels]
    distinct = list(dict.fromkeys(levels))
    ordered = distinct if key.declared else in_order(distinct)
    return Coded(np.asarray(positions(levels, ordered)[key.codes]), ordered)
