"""Predictions that are missing, or no class, such as a language model's "I am not sure"."""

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
from acierto._types import Ints, Label, Mask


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


def without_strays(counted: Counted, strays: tuple[Strays, ...], invalid: str) -> Counted:
    """A stray answer becomes a missing one if it is `wrong`, or else its rows are left out."""
    counted = replace(counted, settings=replace(counted.settings, invalid=None))
    models = list(zip(counted.cells.keys_of(Role.PREDICTED), strays, strict=True))
    if invalid == "wrong":
        blanked = (key.blanked(own.levels) for key, own in models)
        return replace(counted, cells=counted.cells.with_keys(Role.PREDICTED, blanked))
    valid = _without(counted, np.any([key.holds(own.levels) for key, own in models], axis=0))
    if not valid.cells.amounts.mass.any():
        raise refusal("reading.all_invalid")
    return valid


def without_unanswered(counted: Counted) -> Counted:
    """The rows that every model answered, if the others are to be dropped."""
    if counted.settings.unanswered != "drop":
        return counted
    is_unanswered = np.any([key.holds({None}) for key in counted.cells.keys_of(Role.PREDICTED)], 0)
    kept = _without(counted, is_unanswered)
    return replace(kept, settings=replace(kept.settings, unanswered=None))


def _without(counted: Counted, cells: Mask) -> Counted:
    dropped = counted.provenance.dropped + int(counted.cells.amounts.rows[cells].sum())
    provenance = replace(counted.provenance, dropped=dropped)
    return replace(counted, cells=counted.cells.select(~cells), provenance=provenance)
