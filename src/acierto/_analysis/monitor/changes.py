"""Each metric then and now, for all the new rows and for each period, and what moved."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from acierto._analysis import findings
from acierto._analysis.differences import Difference
from acierto._analysis.model.scores import Scores
from acierto._analysis.monitor import shift
from acierto._analysis.monitor.class_recalls import balanced_change, changes_by_class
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


def periods_of(sides: Sides, metrics: Sequence[Metric]) -> list[Period]:
    now = sides.now
    if now.groups is None:
        return []
    names = [name for (name,) in now.groups.values]
    tests = WHOLE_AND_PERIODS * len(names) * max(1, len(metrics))
    careful = sides.for_tests(tests)
    before = {m.name: ready_for(careful.then, m).estimate(m) for m in metrics}
    after = {m.name: ready_for(careful.now, m).by_group(m) for m in metrics}
    shown = {m.name: ready_for(now, m).by_group(m) for m in metrics}
    rows = sum_by(now.groups.of_cell, now.counted.cells.amounts.rows, len(names)).tolist()

    def period(at: int) -> Period:
        changes = changes_of(
            careful, metrics, before, {k: v[at] for k, v in after.items()}, tests, at
        )
        scores = now.group_scores[at] if now.scores else None
        moved = _shift(sides, scores, changes, careful.now.sampling)
        own = {name: estimates[at] for name, estimates in shown.items()}
        return Period(names[at], rows[at], changes, before, own, moved is not None)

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
    then, now = sides.then, sides.now
    found = {m.name: change_in(m, before[m.name], after[m.name], now.sampling) for m in metrics}
    if now.task == "multiclass" and "balanced_accuracy" in found:
        own = now.estimator(by_group=period is not None).confusion
        reference = then.estimator(by_group=False).confusion
        found["balanced_accuracy"] = balanced_change(reference, own, period or 0, now.sampling)
    return {
        k: replace(v, p_value=float(np.minimum(1, v.p_value * tests))) for k, v in found.items()
    }


def about_moves(sides: Sides, changes: Changes) -> Iterator[Finding]:
    then, now = sides.then, sides.now
    if moved := _shift(sides, now.scores, changes, now.sampling.for_tests(2)):
        yield moved
    elif now.task != "binary":
        yield from _class_move(sides, "flag_rate", "scores_shifted")
    if not sides.has_outcomes:
        yield findings.warning("outcomes_unknown", kind="all")
    elif now.task != "binary":
        yield from _class_move(sides, "prevalence", "prevalence_changed")
    elif (mix := changes["prevalence"]).verdict != "undecided":
        shares = {"reference": mix.reference, "now": mix.value}
        yield findings.warning(
            "prevalence_changed", kind="two_classes", label=then.positive_label, **shares
        )


def _shift(
    sides: Sides, scores: Scores | None, changes: Changes, sampling: Sampling
) -> Finding | None:
    flagged = changes.get("flag_rate")
    has_changed = flagged and flagged.verdict != "undecided"
    if flagged and has_changed and shift.flagged_share_matters(flagged.reference, flagged.value):
        shares = {"reference": flagged.reference, "now": flagged.value}
        return findings.warning("scores_shifted", kind="flagged", **shares)
    if sides.then.scores is None or scores is None:
        return None
    then, now = (shift.all_scores(one.main_ranking) for one in (sides.then.scores, scores))
    return shift.score_shift(then, now, sampling)


def _class_move(sides: Sides, name: str, code: str) -> Iterator[Finding]:
    """Names the class whose share moved most, of those that moved beyond chance."""
    moved = changes_by_class(sides, name)
    sizes = np.array([abs(one.change.difference) for one in moved])
    if moved and (name == "prevalence" or shift.class_shares_matter(sizes)):
        label, change = moved[0]
        yield findings.warning(
            code, kind="classes", label=label, reference=change.reference, now=change.value
        )
