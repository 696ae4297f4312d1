"""When outcomes exist mostly for the rows with some outputs, only such rows are compared."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from acierto._analysis.findings import finding
from acierto._analysis.model import selection
from acierto._analysis.model.base import Model
from acierto._analysis.model.selection import ANY_SCORE, Entries
from acierto._analysis.model.single_label import SingleLabel
from acierto._analysis.monitor.sides import Among, Sides, as_answered
from acierto._analysis.records import Finding
from acierto._tally.amounts import sum_by
from acierto._types import Mask

_COINCIDENCE = 0.001  # that every row is flagged by chance


@dataclass(frozen=True)
class Compared:
    sides: Sides
    findings: Sequence[Finding] = ()
    # If only some periods have selected outcomes, they are empty in `sides` and are judged here.
    narrowed: Sides | None = None
    periods: Sequence[int] = ()


@dataclass(frozen=True)
class _Outcomes:
    """Which of one side's rows have an outcome."""

    side: SingleLabel
    other: SingleLabel

    @cached_property
    def entries(self) -> Entries:
        return selection.entries_of(self.side)

    @cached_property
    def periods(self) -> list[Entries]:
        group = self.entries.group
        order = group.argsort(kind="stable")
        starts = group[order].searchsorted(np.arange(len(self.all_flagged)))
        return list(map(self.entries.take, np.split(order, starts)[1:]))

    @cached_property
    def all_flagged(self) -> Mask:
        return _all_flagged(self.side, self.other)

    @cached_property
    def selected(self) -> list[int]:
        """The periods whose outcomes are no fair sample, as shown alone or with the rest."""
        found = self.all_flagged
        if self.side.counted.provenance.unlabelled:
            found = found | [self._is_uneven(one, len(found)) for one in self.periods]
            found |= self._is_uneven(self._together(np.flatnonzero(~found).tolist()), 1)
        return list(map(int, np.flatnonzero(found)))

    def place(self) -> int | None:
        """The prediction whose rows get the outcomes."""
        if self.selected and (
            found := selection.by_prediction(self.side, self._together(self.selected))
        ):
            return found.place
        return self.side.positive_index if self.all_flagged.any() else None

    def score_ranges(self, place: int | None) -> Iterator[tuple[float, float]]:
        """Among the rows with that prediction. A budget reaches another score in each period."""
        if not self.selected:
            return
        for part in (self._together(self.selected), *(self.periods[at] for at in self.selected)):
            yield selection.by_score(self.side, part.take(_among(part, place, ANY_SCORE)))
        if not (self.all_flagged.any() and self.side.scores and self.other.scores):
            return
        # A table of the rows that were acted on shows its budget only by its lowest score.
        others = selection.entries_of(self.other)
        others = others.take(others.predicted == self.side.positive_index)
        for part in (self.periods[at] for at in np.flatnonzero(self.all_flagged)):
            least = float(part.score.min())
            share = (others.rows[others.score >= least].sum() + 1) / (others.rows.sum() + 1)
            if share ** min(part.rows.sum(), others.rows.sum()) < _COINCIDENCE:
                yield least, math.inf

    def _together(self, periods: Sequence[int]) -> Entries:
        return self.entries.take(np.isin(self.entries.group, periods))

    def _is_uneven(self, entries: Entries, looks: int) -> bool:
        by_prediction = selection.by_prediction(self.side, entries, looks)
        return bool(by_prediction) or selection.by_score(self.side, entries) != ANY_SCORE


def like_with_like(given: Sides) -> Compared:
    then, now = given.then, given.now
    if not (given.has_outcomes and isinstance(then, SingleLabel) and isinstance(now, SingleLabel)):
        return Compared(given)
    before, after = _Outcomes(then, now), _Outcomes(now, then)
    if not (before.selected or after.selected):
        return Compared(given)
    # A table that holds only flagged rows does not show what the model gave to the others.
    read = given.outputs or given
    is_whole = given.outputs is not None and not any(
        isinstance(side, SingleLabel) and _all_flagged(side, other).any()
        for side, other in ((read.then, read.now), (read.now, read.then))
    )
    sides = replace(given, given=given, outputs=given.outputs if is_whole else None)
    place = next((at for at in (after.place(), before.place()) if at is not None), None)
    lows, highs = zip(*after.score_ranges(place), *before.score_ranges(place), strict=True)
    if place is None and (max(lows), min(highs)) == ANY_SCORE:
        return Compared(given)  # the periods favour different rows, and no kind of row stands out
    narrowed = _narrowed(sides, (before, after), place, (max(lows), min(highs)))
    if before.selected or len(after.selected) == len(after.periods):
        return Compared(narrowed, [_finding(narrowed)])
    assert now.groups is not None
    names = [now.groups.values[at][0] for at in after.selected]
    found = finding("outcomes_selected", kind="periods", periods=names)
    fair = selection.only(now, lambda entries: ~np.isin(entries.group, after.selected))
    return Compared(replace(sides, now=fair), [found], narrowed, after.selected)


def _among(entries: Entries, place: int | None, scores: tuple[float, float]) -> Mask:
    is_kept = (entries.predicted == place) | (place is None)
    if scores != ANY_SCORE:
        is_kept &= (scores[0] <= entries.score) & (entries.score < scores[1])
    return np.asarray(is_kept)


def _narrowed(
    sides: Sides, outcomes: Sequence[_Outcomes], place: int | None, scores: tuple[float, float]
) -> Sides:
    def chooses(entries: Entries) -> Mask:
        return _among(entries, place, scores) & entries.is_labelled

    kept = [one.entries.score[chooses(one.entries)] for one in outcomes]
    meanings = {one.side.score_is_confidence for one in outcomes}
    if not all(map(len, kept)) or (scores != ANY_SCORE and len(meanings) > 1):
        return replace(sides, among=Among(is_empty=True))
    held = np.concatenate(kept)
    among = Among(place, None if scores == ANY_SCORE else (float(held.min()), float(held.max())))
    then, now = (selection.only(one.side, chooses) for one in outcomes)
    return replace(sides, then=then, now=now, among=among)


def _finding(sides: Sides) -> Finding:
    among = sides.among
    assert among is not None
    if among.scores:
        least, most = among.scores
        return finding("outcomes_selected", kind="scored", least=least, most=most)
    if among.place is None:
        return finding("outcomes_selected", kind="nothing_alike")
    kind = "compared" if sides.outputs else "all_flagged"
    return finding("outcomes_selected", kind=kind, label=sides.now.labels[among.place])


def _all_flagged(side: SingleLabel, other: Model) -> Mask:
    """For each period of a side, whether it holds only flagged rows, and not by chance.

    Rows that never got an outcome are often not in the table at all, so this is their only trace.
    """
    positive, others = side.positive_index, other.counts
    if positive is None or not (others and side.counts):
        return np.zeros(len(side.groups.values) if side.groups else 1, bool)
    period = side.groups.of_cell if side.groups else np.zeros_like(side.task.truth)
    rows = as_answered(side).estimator(by_group=True).confusion.rows
    flagged, answered = rows.flagged[:, positive], rows.total[:, positive]
    if side.threshold is None and side.task.unanswered:
        unanswered = side.task.amounts.rows * side.task.is_unanswered[0]
        answered = answered - sum_by(period, unanswered, len(answered))
    clusters = side.clusters_in(period, len(flagged))
    independent = flagged if clusters is None else np.minimum(flagged, clusters)
    share = float(others.flagged[positive] / others.total[positive])
    # If the other side is all flagged too, it cannot say how rare that is.
    by_chance = np.power(share if share < 1 else 0.5, independent) * len(flagged)
    return np.asarray((flagged == answered) & (by_chance < _COINCIDENCE))
