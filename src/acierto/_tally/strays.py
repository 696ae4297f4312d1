"""Predictions that are no class, such as a language model's "I am not sure"."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from itertools import compress, count

import numpy as np

from acierto._errors import refusal
from acierto._tally.amounts import sum_by
from acierto._tally.counted import Counted
from acierto._tally.rows import Coded
from acierto._tally.schema import Role
from acierto._types import Ints, Label


@dataclass(frozen=True)
class Strays:
    """One model's predictions that are no class."""

    rows_of: Mapping[Label, int] = field(default_factory=dict)  # each such answer, commonest first
    levels: frozenset[Label] = frozenset()  # the same answers, as the source spells them
    share: float = 0.0  # of the rows that have a truth

    @property
    def rows(self) -> int:
        return sum(self.rows_of.values())


def find_strays(stored: Coded, spelt: Coded, rows: Ints, answers: Collection[Label]) -> Strays:
    """`spelt` is the stored key with its levels spelt as labels, as the stray `answers` are."""
    if not answers:
        return Strays()
    places = list(compress(count(), map(answers.__contains__, spelt.levels)))
    totals, found = sum_by(stored.codes, rows, len(stored.levels)), Counter[Label]()
    for place in places:
        found[spelt.levels[place]] += int(totals[place])
    commonest = sorted((+found).items(), key=lambda item: (-item[1], str(item[0])))
    levels = frozenset(stored.levels[place] for place in places if totals[place])
    return Strays(dict(commonest), levels, found.total() / max(1, int(totals.sum())))


def without_strays(counted: Counted, strays: tuple[Strays, ...]) -> Counted:
    """What `invalid` asks for: a stray answer becomes a missing one, or its rows are left out."""
    cells, provenance = counted.cells, counted.provenance
    models = list(zip(cells.keys_of(Role.PREDICTED), strays, strict=True))
    if counted.settings.invalid == "wrong":
        blanked = (key.blanked(own.levels) for key, own in models)
        cells = cells.with_keys(Role.PREDICTED, blanked)
    else:
        is_stray = np.any([key.holds(own.levels) for key, own in models], axis=0)
        dropped = provenance.dropped + int(cells.amounts.rows[is_stray].sum())
        cells, provenance = cells.select(~is_stray), replace(provenance, dropped=dropped)
        if not cells.amounts.mass.any():
            raise refusal("reading.all_invalid")
    settings = replace(counted.settings, invalid=None)
    return replace(counted, cells=cells, settings=settings, provenance=provenance)
