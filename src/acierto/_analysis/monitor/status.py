"""How the model stands: in some of the new rows, and in the end, given all of its periods."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Literal

import numpy as np

from acierto._analysis.monitor.changes import Period, Signals
from acierto._analysis.monitor.followed import Followed
from acierto._analysis.monitor.sides import Among, Sides, figure_of
from acierto._analysis.monitor.unpaired import change_in
from acierto._analysis.records import Estimate
from acierto._measures.catalogue import find
from acierto._measures.metric import Metric

# Each kind of standing, and the status that it gives.
_STATUS = {
    **dict.fromkeys(("invalid", "worse", "class_fell"), "worse"),
    **dict.fromkeys(("traded", "mix", "shifted", "moved", "untested_moved"), "moved"),
    **dict.fromkeys(("steady", "untested", "unmoved"), "steady"),
    "better": "better",
}
_OF_ONE_CLASS = {"recall", "specificity", "recall_micro", "specificity_micro"}


@dataclass(frozen=True)
class Standing:
    kind: str
    signals: Signals
    metrics: Sequence[str] = ()  # those whose changes show it
    among: Among | None = None  # the rows that it speaks of, unless that is all of them

    @property
    def status(self) -> str:
        return _STATUS[self.kind]


@dataclass(frozen=True)
class Outlook:
    """The answer to "is it still good?", and the rows that give it."""

    standing: Standing
    rows: Literal["all", "latest", "recovered", "unrecovered"] = "all"
    periods: range = range(0)  # the places of the last run of periods with that standing's status

    @property
    def status(self) -> str:
        return "recovered" if self.rows == "recovered" else self.standing.status


def standing_of(sides: Sides, followed: Followed, signals: Signals) -> Standing:
    return replace(_standing(sides, followed, signals), among=sides.among)


def _standing(sides: Sides, followed: Followed, signals: Signals) -> Standing:
    worse, better = (signals.with_verdict(one, followed.deciding) for one in ("worse", "better"))
    if signals.mix and sides.then.only_acts and not sides.among:
        worse, better = [], []  # only the cost judges such a model, and the mix alone moves that
    if invalid := signals.with_verdict("worse", followed.of_validity):
        return Standing("invalid", signals, [*invalid, *worse])
    if not sides.has_outcomes:
        return Standing("moved" if signals.shift else "unmoved", signals)
    tested = [name for name in followed.deciding if signals.changes[name].is_tested]
    is_ranking_kept = "roc_auc" not in worse and ("roc_auc" in tested or {*worse} <= _OF_ONE_CLASS)
    if worse and not (is_ranking_kept and _OF_ONE_CLASS.intersection(better)):
        return Standing("worse", signals, worse)
    if signals.fallen:
        return Standing("class_fell", signals)
    if worse:
        return Standing("traded", signals, [*worse, *better])
    if not signals.mix and (asked := signals.with_verdict("worse", followed.asked)):
        return Standing("worse", signals, asked)
    flagged = signals.changes.get("flag_rate")
    if sides.among and (signals.shift or (flagged and flagged.verdict != "undecided")):
        better = []  # a model that picks fewer rows is right on more of them, and may miss more
    if better := better + signals.with_verdict("better", followed.of_validity):
        return Standing("better", signals, better)
    if not tested:
        return Standing("untested_moved" if signals.shift else "untested", signals)
    return Standing("mix" if signals.mix else "shifted" if signals.shift else "steady", signals)


def outlook_of(
    sides: Sides,
    followed: Followed,
    whole: Standing,
    periods: Sequence[Period],
    standings: Sequence[Standing],
) -> Outlook:
    """The latest period decides, unless it is too small to undo what the others show."""
    statuses = [one.status for one in standings]

    def run_up_to(last: int) -> range:
        alike = takewhile(lambda at: statuses[at] == statuses[last], range(last, -1, -1))
        return range(min(alike), last + 1)

    last = max((at for at, status in enumerate(statuses) if status == "worse"), default=None)
    # Doing better on some of the rows does not undo a drop on all of them.
    is_undone = last is None or (statuses[-1], standings[-1].among) == (
        "better",
        standings[last].among,
    )
    if last is not None and not is_undone and statuses[-1] != "worse":
        figures = _fallen_figures(sides, followed, standings[last], periods, last)
        has_recovered = _has_recovered(sides, figures, [one.rows for one in periods[last + 1 :]])
        rows: Literal["recovered", "unrecovered"] = "recovered" if has_recovered else "unrecovered"
        return Outlook(standings[last], rows, run_up_to(last))
    # A change that is too small to show in any one period may show in all of them together.
    only_in_whole = whole.status not in (*statuses, "steady")
    if not periods or (
        only_in_whole
        and (statuses[-1] == "steady" or (whole.status, statuses[-1]) == ("worse", "moved"))
    ):
        return Outlook(whole)
    return Outlook(standings[-1], "latest", run_up_to(len(periods) - 1))


_Figure = tuple[Metric, Sequence[Estimate]]  # in the reference, the worse period and each later one


def _fallen_figures(
    sides: Sides, followed: Followed, standing: Standing, periods: Sequence[Period], last: int
) -> Iterator[_Figure]:
    for metric in (one for one in followed.metrics if one.name in standing.metrics):
        reference = figure_of(sides.judging(metric).then, metric)
        yield metric, [reference, *(one.estimates[metric.name] for one in periods[last:])]
    for label, _ in standing.signals.fallen[:1]:
        yield find("recall"), sides.by_class.recalls(label, range(last, len(periods)))


def _has_recovered(sides: Sides, figures: Iterator[_Figure], rows: Sequence[int]) -> bool:
    """The later periods together beat the worse one, and are back at the reference's level."""
    sampling, has_risen = sides.now.sampling, False
    for metric, (reference, fallen, *later) in figures:
        since = _mean_of(later, rows)
        if change_in(metric, reference, since, sampling).verdict == "worse":
            return False
        rise = change_in(metric, fallen, since, sampling)
        is_most_of_the_way = 2 * abs(rise.difference) > abs(reference.value - fallen.value)
        has_risen |= rise.verdict == "better" and is_most_of_the_way
    return has_risen


def _mean_of(estimates: Sequence[Estimate], rows: Sequence[int]) -> Estimate:
    """The mean of independent figures by their rows, with limits joined by Newcombe's rule."""
    value, low, high = np.array([(one.value, one.low, one.high) for one in estimates]).T
    if not (known := np.isfinite(low + high)).any():
        return Estimate(math.nan)
    shares = np.array(rows)[known] / np.array(rows)[known].sum()
    mean = float(shares @ value[known])
    below, above = (float(np.linalg.norm(shares * (end - value)[known])) for end in (low, high))
    return Estimate(mean, mean - below, mean + above)
