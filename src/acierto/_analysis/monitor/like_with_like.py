"""When outcomes exist mostly for the rows with one prediction, only those rows are compared."""

from dataclasses import replace

import numpy as np

from acierto._analysis.findings import finding
from acierto._analysis.model.selection import only_predicted, selection_of
from acierto._analysis.model.single_label import SingleLabel
from acierto._analysis.monitor.sides import Sides, as_answered
from acierto._analysis.records import Finding
from acierto._tally.amounts import sum_by

_COINCIDENCE = 0.001  # that every row is flagged by chance


def like_with_like(sides: Sides) -> tuple[Sides, list[Finding]]:
    """The sides to compare, and the finding that says so if they are not the whole of them."""
    then, now = sides.then, sides.now
    are_judged = sides.has_outcomes and sides.have_predictions
    if not (are_judged and isinstance(then, SingleLabel) and isinstance(now, SingleLabel)):
        return sides, []
    if selection := selection_of(now) or selection_of(then):
        place, kind = selection.place, "compared"
    elif now.positive_index is not None and (_all_flagged(now, then) or _all_flagged(then, now)):
        place, kind = now.positive_index, "all_flagged"
    else:
        return sides, []
    if not all(side.counts and side.counts.flagged[place] for side in (then, now)):
        return sides, []
    then, now = (only_predicted(side, place) for side in (then, now))
    found = finding("outcomes_selected", kind=kind, label=now.labels[place])
    return replace(sides, then=then, now=now, only_predicted=place), [found]


def _all_flagged(side: SingleLabel, other: SingleLabel) -> bool:
    """Whether a side, or one of its periods, holds only flagged rows, and not by chance.

    Rows that never got an outcome are often not in the table at all, so this is their only trace.
    """
    positive, others = side.positive_index or 0, other.counts
    assert others is not None
    period = side.groups.of_cell if side.groups else np.zeros_like(side.settled.truth)
    rows = as_answered(side).estimator(by_group=True).confusion.rows
    flagged, answered = rows.flagged[:, positive], rows.total[:, positive]
    if side.threshold is None and side.settled.unanswered:
        unanswered = side.settled.amounts.rows * side.settled.is_unanswered[0]
        answered = answered - sum_by(period, unanswered, len(answered))
    clusters = side.clusters_in(period, len(flagged))
    independent = flagged if clusters is None else np.minimum(flagged, clusters)
    share = float(others.flagged[positive] / others.total[positive])
    # If the other side is all flagged too, it cannot say how rare that is.
    by_chance = np.power(share if share < 1 else 0.5, independent) * len(flagged)
    return bool(((flagged == answered) & (by_chance < _COINCIDENCE)).any())
