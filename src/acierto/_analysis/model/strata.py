"""Which rows speak for each other when only some are labelled."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from acierto._tally.amounts import Amounts
from acierto._tally.counting import combine
from acierto._types import Floats, Ints, Mask

_FEWEST_APART = 10  # labels, for one of many predictions to be a stratum of its own
_MISSED_BY_CHANCE = 5  # rows that were due fewer labels than this may well have got none


@dataclass(frozen=True)
class Entries:
    """A tally's rows, by all that decides their stratum. `classes` stands for no class."""

    truth: Ints  # -1 where it is not known
    predicted: tuple[Ints, ...]  # by each model
    judge: Ints | None
    stated: Ints  # the stratum that the user or a sheet gave
    band: Ints  # the range of scores, where some ranges were labelled more often than others
    group: Ints  # the slice, if each is to be estimated from its own labels
    amounts: Amounts
    classes: int

    @cached_property
    def is_labelled(self) -> Mask:
        return self.truth >= 0

    @cached_property
    def answer(self) -> Ints:
        """The class that the first model gives, or else any class."""
        return self.predicted[0] % self.classes

    @cached_property
    def models_differ(self) -> Mask:
        return np.asarray(np.not_equal(self.predicted, self.predicted[0]).any(axis=0))

    @cached_property
    def is_in_shunned_band(self) -> Mask:
        """Where a range of scores has no label, and not by chance."""
        band = numbered(self.group, self.band)
        is_due = self.labels_due(band) >= _MISSED_BY_CHANCE
        return np.asarray(is_due & (self.labels_in(band) == 0))

    def labels_in(self, key: Ints) -> Floats:
        """For each entry, the labelled rows that share its key."""
        return _shared(key, self.amounts.rows * self.is_labelled)

    def labels_due(self, key: Ints) -> Floats:
        """For each entry, the labels that its key would get if they were spread evenly."""
        mass = self.amounts.mass
        return self.labels_in(self.group) * _shared(key, mass) / _shared(self.group, mass)


def numbered(*keys: Ints | Mask) -> Ints:
    """The combinations of these keys, numbered from 0."""
    codes = [key.astype(np.int64) for key in keys]
    return combine(codes, [int(key.max()) + 1 for key in codes])[0]


def strata_of(entries: Entries, *, is_sheet: bool) -> Ints:
    """Rows are alike if they share a stated stratum, their predictions and the judge's verdict."""
    stated, predicted, judge = (
        (entries.group, entries.stated, entries.band),
        entries.predicted,
        entries.judge,
    )
    if is_sheet:  # its strata are those that were sampled, and only their sizes are known
        return numbered(*stated)
    if entries.classes <= 2:
        return numbered(*stated, *predicted, *([] if judge is None else [judge]))
    # Many classes would leave strata with no label, so the small ones go by who agrees with whom.
    agreement = [entries.models_differ, *(judge == one for one in predicted if judge is not None)]
    own = numbered(*stated, *agreement, *predicted)
    is_apart = np.maximum(entries.labels_in(own), entries.labels_due(own)) >= _FEWEST_APART
    return numbered(*stated, *agreement, (own + 1) * is_apart)


def borrowed_hit_rates(entries: Entries, weight: Floats) -> Floats:
    """For each entry, how often the answer is right in the nearest labelled rows; NaN if none is.

    `weight` is how many rows each labelled entry stands for, and 0 for the others.
    """
    hits = weight * (entries.truth == entries.answer)

    def rates(*keys: Ints | Mask) -> Floats:
        key = numbered(entries.group, *keys)
        with np.errstate(invalid="ignore"):
            return _shared(key, hits) / _shared(key, weight)

    found = rates(entries.stated, entries.band, *entries.predicted)
    for keys in ((entries.band, *entries.predicted), entries.predicted):
        found = np.where(np.isnan(found), rates(*keys), found)
    # Among many kinds of prediction, a rare one must not leave every figure undefined.
    is_plain = (entries.predicted[0] < entries.classes) & ~entries.models_differ
    is_due = entries.labels_due(numbered(entries.group, *entries.predicted)) >= _MISSED_BY_CHANCE
    is_excused = ~is_due & (~is_plain | (entries.classes > 2))
    overall = rates()
    guess = np.where(is_plain | np.isnan(overall), overall, 0.5)
    found = np.where(np.isnan(found) & is_excused, guess, found)
    return np.where(entries.is_in_shunned_band, np.nan, found)


def likeliest_mistakes(entries: Entries) -> Ints:
    """For each entry, its truth if the answer is wrong: another's answer, or a common class."""
    known = np.bincount(entries.truth[entries.is_labelled], minlength=max(2, entries.classes))
    first, second = np.argsort(-known, kind="stable")[:2]
    found: Ints = np.where(entries.answer == first, second, first) % entries.classes
    for other in (*entries.predicted[1:], *([] if entries.judge is None else [entries.judge])):
        found = np.where((other != entries.answer) & (other < entries.classes), other, found)
    return found


def _shared(key: Ints, values: Floats | Ints) -> Floats:
    return np.asarray(np.bincount(key, values)[key], np.float64)
