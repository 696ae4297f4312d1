"""The scored rows of all slices in one set of arrays, so that no slice needs its own calls."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np

from acierto._analysis.model.scores import OneScore
from acierto._analysis.uncertainty.delong import ranked_rightly
from acierto._analysis.uncertainty.influence import precision_pull
from acierto._analysis.uncertainty.intervals.wilson import kish
from acierto._measures.counts import ratio
from acierto._tally.amounts import Amounts, sum_by
from acierto._tally.scores import entries_of, offsets_of
from acierto._types import Array, Floats, Ints, Mask


@dataclass(frozen=True)
class SlicedRows:
    """Entries that weigh something, slice after slice, and in each the highest score first."""

    sizes: Ints  # the entries of each slice
    scores: Floats
    is_positive: Mask
    amounts: Amounts
    clusters: Ints | None

    @classmethod
    def of(cls, scores: OneScore, group_of_cell: Ints, groups: int) -> Self:
        table, cells = scores.table, np.argsort(group_of_cell, kind="stable")
        lengths = np.diff(table.offsets)
        sizes = sum_by(group_of_cell, lengths, groups)
        entries = entries_of(table.offsets[cells], lengths[cells])
        # Complex numbers sort by one part and then the other, and this sort merges sorted cells.
        keys = np.empty(len(entries), np.complex128)
        keys.real, keys.imag = np.repeat(np.arange(groups), sizes), -table.values.take(entries)
        entries = entries.take(keys.argsort(kind="stable"))
        amounts = table.amounts[entries] if table.amounts else table.entry_amounts
        if table.amounts and not (counted := amounts.mass > 0).all():
            sizes = np.diff(np.flatnonzero(counted).searchsorted(offsets_of(sizes)))
            entries, amounts = entries[counted], amounts[counted]
        clusters = table.cluster_of_entry
        return cls(
            sizes,
            table.values.take(entries),
            table.spread(scores.is_positive).take(entries),
            amounts,
            None if clusters is None else clusters.take(entries),
        )

    def of_entries(self, by_slice: Array) -> Array:
        return np.repeat(by_slice, self.sizes)

    def summed(self, by_entry: Array) -> Floats:
        return self._reduced(np.add, by_entry)

    def largest(self, by_entry: Floats) -> Floats:
        return self._reduced(np.maximum, by_entry)

    def of_own_class(self, of_positives: Floats, of_negatives: Floats) -> Floats:
        """For each entry, its class's figure in its slice."""
        return np.where(self.is_positive, *map(self.of_entries, (of_positives, of_negatives)))

    def by_class(self, by_entry: Array) -> tuple[Floats, Floats]:
        """The sums over each slice's positives, and over its negatives."""
        return self.summed(by_entry * self.is_positive), self.summed(by_entry * ~self.is_positive)

    @cached_property
    def mass(self) -> Floats:
        return self.amounts.mass

    @cached_property
    def squared_mass(self) -> Floats:
        return self.mass if self.amounts.squares is None else self.amounts.squares

    @cached_property
    def class_masses(self) -> tuple[Floats, Floats]:
        positives = self.mass * self.is_positive
        return positives, self.mass - positives

    @cached_property
    def totals(self) -> tuple[Floats, Floats]:
        """The mass of each slice's positives and of its negatives."""
        return self.summed(self.class_masses[0]), self.summed(self.class_masses[1])

    @cached_property
    def effective_rows(self) -> tuple[Floats, Floats]:
        """Kish's size of each slice's positives and of its negatives."""
        if self.amounts.squares is None:
            return self.totals
        sizes = np.nan_to_num(
            kish(np.array(self.totals), np.array(self.by_class(self.squared_mass)))
        )
        return sizes[0], sizes[1]

    def ranked_rightly(self) -> Floats:
        """The share of its slice's other class that each entry is ranked rightly against."""
        tp, fp = (
            self._at_last_tie(running) + self._at_first_tie(running - mass)
            for running, mass in zip(self._running_masses, self.class_masses, strict=True)
        )
        return np.where(
            self.is_positive, *ranked_rightly(tp, fp, *map(self.of_entries, self.totals))
        )

    def average_precision(self, lead: Floats | None = None) -> Floats:
        """`lead` is the weight of an unseen negative above every score of each slice."""
        tp, fp = self._flagged(lead)
        return ratio(self.summed(self.class_masses[0] * tp / (tp + fp)), self.totals[0])

    def precision_influences(self, lead: Floats | None = None) -> tuple[Floats, Floats]:
        """Each entry's influence on average precision, and that of each slice's unseen negative."""
        (tp, fp), total = self._flagged(lead), self.totals[0]
        flagged, squares = tp + fp, self.amounts.squares
        if squares is not None:
            squares = self._at_last_tie(self._running(squares))
            squares += 0.0 if lead is None else self.of_entries(lead * lead)
        pull = precision_pull(self.class_masses[0], flagged, squares)
        raises, lowers = self._from_below(pull * fp), self._from_below(pull * tp)
        of_positives = tp / flagged + raises - self.of_entries(self.average_precision(lead))
        influences = np.where(self.is_positive, of_positives, -lowers)
        return ratio(influences, self.of_entries(total)), ratio(-self.summed(pull * tp), total)

    def variance(self, influences: Floats) -> Floats:
        """Of a metric with these influences, if the rows are independent."""
        return self.summed(self.squared_mass * np.square(influences))

    def _flagged(self, lead: Floats | None) -> tuple[Floats, Floats]:
        tp, fp = map(self._at_last_tie, self._running_masses)
        return tp, fp if lead is None else fp + self.of_entries(lead)

    def _from_below(self, by_entry: Floats) -> Floats:
        """The sum over the slice's entries that score no higher."""
        above = self._at_first_tie(self._running(by_entry) - by_entry)
        return self.of_entries(self.summed(by_entry)) - above

    @cached_property
    def _running_masses(self) -> list[Floats]:
        return [self._running(mass) for mass in self.class_masses]

    def _running(self, by_entry: Floats) -> Floats:
        """The sum so far, within each slice."""
        if self.amounts.weight is None:
            totals = self.summed(by_entry)
            return np.cumsum(by_entry) - self.of_entries(np.cumsum(totals) - totals)
        sums = np.empty_like(by_entry)  # one slice's weights may be lost in another's rounding
        for start, stop in pairwise(self._offsets.tolist()):
            by_entry[start:stop].cumsum(out=sums[start:stop])
        return sums

    def _at_first_tie(self, by_entry: Floats) -> Floats:
        return self._among_ties(by_entry, self._steps[:-1])

    def _at_last_tie(self, by_entry: Floats) -> Floats:
        return self._among_ties(by_entry, self._steps[1:], -1)

    def _among_ties(self, by_entry: Floats, places: Ints, shift: int = 0) -> Floats:
        if len(places) == len(by_entry):
            return by_entry
        return np.repeat(by_entry[places + shift], np.diff(self._steps))

    @cached_property
    def _steps(self) -> Ints:
        """Where each distinct score of each slice starts, and where the last ends."""
        opens = np.r_[True, self.scores[1:] != self.scores[:-1], True]
        opens[self._offsets] = True
        return np.flatnonzero(opens)

    @cached_property
    def _offsets(self) -> Ints:
        return offsets_of(self.sizes)

    def _reduced(self, operation: np.ufunc, by_entry: Array) -> Floats:
        found, held = np.zeros(len(self.sizes)), self.sizes > 0
        found[held] = operation.reduceat(by_entry, self._offsets[:-1][held])
        return found
