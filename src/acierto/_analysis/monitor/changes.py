"""Each metric then and now, for all the new rows and for each period, and what moved."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from acierto._analysis import findings
from acierto._analysis.differences import Difference
from acierto._analysis.monitor import shift
from acierto._analysis.monitor.class_recalls import ClassChange
from acierto._analysis.monitor.sides import Sides, ready_for
from acierto._analysis.monitor.unpaired import change_in
from acierto._analysis.records import Estimate, Finding, Sampling
from acierto._measures.metric import Metric
from acierto._tally.amounts import sum_by
from acierto._types import Label

Changes = Mapping[str, Difference]
WHOLE_AND_PERIODS = 2  # each is a chance of a false alarm, so each gets half of what is allowed


@dataclass(frozen=True)
class Period:
    name: Label
    rows: int
    changes: Changes  # with limits that hold for all periods and metrics together
    references: Mapping[str, Estimate]  # the reference's figures, with the limits behind `changes`
    estimates: Mapping[str, Estimate]  # each with its own interval
    has_moved: bool
    fallen: Sequence[ClassChange]  # with many classes, those whose recall fell
    has_other_classes: bool


def periods_of(sides: Sides, metrics: Sequence[Metric]) -> list[Period]:
    now = sides.now
    if now.groups is None:
        return []
    names = [name for (name,) in now.groups.values]
    tests = WHOLE_AND_PERIODS * len(names) * max(1, len(metrics) + sides.judges_each_class)
    careful = sides.for_tests(tests)
    before = {m.name: ready_for(careful.then, m).estimate(m) for m in metrics}
    after = {m.name: ready_for(careful.now, m).by_group(m) for m in metrics}
    shown = {m.name: ready_for(now, m).by_group(m) for m in metrics}
    rows = sum_by(now.groups.of_cell, now.counted.cells.amounts.rows, len(names)).tolist()

    def period(at: int) -> Period:
        changes = changes_of(
            careful, metrics, before, {k: v[at] for k, v in after.items()}, tests, at
        )
        moved = _shift(careful, changes, careful.now.sampling, at)
        own = {
            name: Estimate(math.nan) if math.isnan(changes[name].value) else estimates[at]
            for name, estimates in shown.items()
        }
        by_class = careful.fallen(at), careful.have_other_classes(at)
        return Period(names[at], rows[at], changes, before, own, moved is not None, *by_class)

    return [period(at) for at in range(len(names))]


def changes_of(
    sides: Sides,
    metrics: Sequence[Metric],
    before: Mapping[str, Estimate],
    after: Mapping[str, Estimate],
    tests: int,
    period: int | None = None,
) -> Changes:
    """The sides' limits allow for so many tests, and the p-values are made to agree with them."""
    sampling = sides.now.sampling
    found = {m.name: change_in(m, before[m.name], after[m.name], sampling) for m in metrics}
    if (name := "balanced_accuracy") in found:
        found[name] = sides.by_class.balanced_change(period, before[name], after[name])
    return {
        k: replace(v, p_value=float(np.minimum(1, v.p_value * tests))) for k, v in found.items()
    }


def about_moves(sides: Sides, changes: Changes, periods: Sequence[Period]) -> Iterator[Finding]:
    then, now = sides.then, sides.now
    if moved := _shift(sides, changes, now.sampling.for_tests(2)):
        yield moved
    elif names := [period.name for period in periods if period.has_moved]:
        yield findings.finding("scores_shifted", kind="periods", periods=names)
    if not sides.has_outcomes:
        yield findings.finding("outcomes_unknown", kind="all")
    elif now.task != "binary":
        if classes := sides.by_class.changes("prevalence"):
            yield _about_class("prevalence_changed", classes[0])
    elif (mix := changes["prevalence"]).verdict != "undecided":
        shares = {"reference": mix.reference, "now": mix.value}
        yield findings.finding(
            "prevalence_changed", kind="two_classes", label=then.positive_label, **shares
        )


def _shift(
    sides: Sides, changes: Changes, sampling: Sampling, period: int | None = None
) -> Finding | None:
    """The first of these that moved: the share flagged, the scores, the predicted classes."""
    flagged = changes.get("flag_rate")
    has_changed = flagged and flagged.verdict != "undecided"
    if flagged and has_changed and shift.flagged_share_matters(flagged.reference, flagged.value):
        shares = {"reference": flagged.reference, "now": flagged.value}
        return findings.finding("scores_shifted", kind="flagged", **shares)
    if sides.then.scores and sides.now.scores:
        scores = sides.now.scores if period is None else sides.now.group_scores[period]
        then, now = (shift.all_scores(one.main_ranking) for one in (sides.then.scores, scores))
        if moved := shift.score_shift(then, now, sampling):
            return moved
    if sides.now.task != "binary" and (classes := sides.by_class.changes("flag_rate", period)):
        moves = np.array([one.change.difference for one in classes])
        if shift.class_shares_matter(moves):
            return _about_class("scores_shifted", classes[0])
    return None


def _about_class(code: str, moved: ClassChange) -> Finding:
    shares = {"reference": moved.change.reference, "now": moved.change.value}
    return findings.finding(code, kind="classes", label=moved.label, **shares)
