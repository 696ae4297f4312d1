"""The whole judgement of new rows against a reference."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress

from acierto._analysis import findings
from acierto._analysis.compare.margin import GateMargins
from acierto._analysis.differences import Difference, Gate
from acierto._analysis.model.base import Model
from acierto._analysis.model.multilabel import Multilabel
from acierto._analysis.model.single_label import SingleLabel
from acierto._analysis.model.thresholds import rescaled
from acierto._analysis.monitor.changes import (
    Changes,
    Period,
    either_way,
    filled_in,
    periods_of,
    whole_of,
)
from acierto._analysis.monitor.followed import Followed, followed_of
from acierto._analysis.monitor.like_with_like import like_with_like
from acierto._analysis.monitor.sides import Sides
from acierto._analysis.monitor.status import Outlook, Standing, outlook_of, standing_of
from acierto._analysis.monitor.unpaired import GateOverTime
from acierto._analysis.records import Finding
from acierto._analysis.uncertainty.sample_size import Pilot
from acierto._measures.counts import ratio
from acierto._measures.labels import precision
from acierto._measures.metric import Metric
from acierto._tally.schema import Role
from acierto._tally.table import used_levels
from acierto._types import Label

_GIVEN_THE_WRONG_CLASS = (
    ("invalid_predictions", "other_class"),
    ("missing_as_wrong", "two_classes"),
)


@dataclass(frozen=True)
class MonitoringRecord:
    sides: Sides
    followed: Followed
    whole: Period
    periods: Sequence[Period]
    standings: Sequence[Standing]  # of each period
    unjudged: Sequence[Label]  # the periods that have no row left
    outlook: Outlook
    gates: Sequence[tuple[Label, Gate]]  # each with its period, or None for all the new rows
    findings: tuple[Finding, ...]

    @property
    def changes(self) -> Changes:
        return self.whole.changes

    @property
    def passed(self) -> bool:
        return all(gate.passed for _, gate in self.gates)

    @property
    def precision_at_old_mix(self) -> float:
        """The new rows' recall and specificity, on as many of each class as the reference had."""
        then, now, positive = self.sides.then, self.sides.now, self.sides.now.positive_index
        if positive is None or now.counts is None or not now.support.all():
            return math.nan
        counts = rescaled(now.counts.of(positive), ratio(then.support, now.support), positive)
        return float(precision(counts))


def judge_changes(
    given: Sides,
    asked: Sequence[Metric],
    gated: Sequence[Metric],
    margins: GateMargins,
    unlabelled_periods: Sequence[Label] = (),
) -> MonitoringRecord:
    compared = like_with_like(given)
    sides, found = compared.sides, list(compared.findings)
    followed = followed_of(sides, asked, gated)
    whole, *periods = _measured(sides, followed)
    of_whole, *standings = (standing_of(sides, followed, one.signals) for one in (whole, *periods))
    if narrowed := compared.narrowed:
        of_narrowed = followed_of(narrowed, asked, gated)
        _, *partial = _measured(narrowed, of_narrowed)
        for at in compared.periods:
            periods[at] = filled_in(periods[at], partial[at])
            standings[at] = standing_of(narrowed, of_narrowed, periods[at].signals)
    lost = list(_about_lost_periods(given.now, unlabelled_periods))
    unjudged = [name for one in lost for name in one.values["periods"]]
    gates: list[tuple[Label, Gate]] = [
        (None, _untested(name, "not_compared", margins.of(name))) for name in followed.ungateable
    ]
    pilots = list(zip((whole, *periods), (sides.now.pilot, *sides.now.slice_pilots), strict=True))
    for name in followed.gated:
        margin = margins.of(name)
        # A margin claims that a drop is ruled out, which no period without outcomes can show.
        empty = [] if margin is None else [*unjudged, *_of_empty_sets(sides)]
        judged = [(one, pilot) for one, pilot in pilots if one.name not in empty]
        gates += [(one.name, _gate(name, one, margin, pilot)) for one, pilot in judged]
        gates += [(period, _untested(name, "no_row_left", margin)) for period in empty]
    places = {name: at for at, name in enumerate([None, *(one.name for one in periods), *unjudged])}
    found += [*_about_moves(sides, whole, periods), *_about_sides(given, followed.metrics, whole)]
    return MonitoringRecord(
        sides,
        followed,
        whole,
        periods,
        standings,
        unjudged,
        outlook_of(sides, followed, of_whole, periods, standings),
        sorted(gates, key=lambda pair: places[pair[0]]),
        findings.most_serious_first([*found, *lost, *_about_doubtful_rows(given)]),
    )


def _measured(sides: Sides, followed: Followed) -> list[Period]:
    """All the new rows, and then each period."""
    deciding = len({*followed.deciding, *followed.asked, *followed.of_validity})
    tests = len(followed.metrics) + sides.judges_each_class

    def measured(sides: Sides, metrics: Sequence[Metric]) -> list[Period]:
        return [whole_of(sides, metrics, deciding), *periods_of(sides, metrics, tests)]

    answered = measured(sides, followed.metrics)
    if not sides.on_all_rows:
        return answered
    of_answers = [
        m for m in followed.metrics if m.measure.better != "neither" and sides.can_count_wrong(m)
    ]
    as_wrong = {one.name: one for one in measured(sides.on_all_rows, of_answers)}
    return [either_way(one, as_wrong[one.name]) for one in answered]


def _gate(name: str, period: Period, margin: float | None, pilot: Pilot | None) -> Gate:
    """It must hold on the answered rows, and again with any dropped answers counted as wrong."""
    answered, *others = period.readings
    gate = GateOverTime("", name, answered[name], margin, pilot, period.references[name])
    as_wrong = (
        Gate("", name, one[name], margin, on_all_rows=True) for one in others if name in one
    )
    return next((one for one in (gate, *as_wrong) if not one.passed), gate)


def _untested(name: str, reason: str, margin: float | None) -> Gate:
    return Gate("", name, Difference(math.nan, math.nan, math.nan, reason=reason), margin)


def _about_moves(sides: Sides, whole: Period, periods: Sequence[Period]) -> Iterator[Finding]:
    shift, names = whole.signals.shift, [one.name for one in periods if one.signals.shift]
    if names and not (shift and periods[-1].signals.shift):
        shift = None
        yield findings.finding("scores_shifted", kind="periods", periods=names)
    for one in filter(None, (shift, whole.signals.mix)):
        yield replace(one, values={**one.values, "side": "all_periods"}) if periods[1:] else one
    if not sides.has_outcomes:
        yield findings.finding("outcomes_unknown", kind="all")


def _about_lost_periods(now: Model, unlabelled: Sequence[Label]) -> Iterator[Finding]:
    keys = now.counted.cells.keys_of(Role.BY)
    judged = {name for key in keys for name in used_levels(key)}
    unanswered = [name for key in keys for name in key.levels if name not in judged]
    if unlabelled:
        kind = "weightless" if now.counted.provenance.weightless else "periods"
        yield _about_periods("outcomes_unknown", unlabelled, kind)
    if unanswered:
        are_invalid = isinstance(now, SingleLabel) and now.task.dropped_as_invalid
        yield _about_periods(
            "invalid_predictions" if are_invalid else "outcomes_unknown", unanswered
        )


def _about_doubtful_rows(sides: Sides) -> Iterator[Finding]:
    """What may make the two sides differ although the model is the same."""
    layouts = (side.counted.layout for side in (sides.then, sides.now))
    # A sheet's weights only undo its own drawing.
    then, now = (None if layout.is_sheet else layout.weight for layout in layouts)
    if (then is None) != (now is None):
        kind = "new_weights" if then is None else "reference_weights"
        yield findings.finding("columns_unused", kind=kind, columns=[then or now])
    if periods := _of_empty_sets(sides):
        yield _about_periods("outcomes_unknown", periods, "empty_sets")


def _of_empty_sets(sides: Sides) -> list[Label]:
    """The periods in which no row has a true label, as when the outcomes have not come yet."""
    now = sides.now
    if not (sides.has_outcomes and isinstance(now, Multilabel) and now.groups):
        return []
    return [name for (name,) in compress(now.groups.values, now.by_label.support.sum(axis=1) == 0)]


def _about_periods(code: str, periods: Sequence[Label], kind: str = "periods") -> Finding:
    return findings.finding(code, kind=kind, periods=list(periods), count=len(periods))


def _about_sides(sides: Sides, metrics: Sequence[Metric], whole: Period) -> Iterator[Finding]:
    """What holds of both sides is said once; what holds of the reference alone says so."""
    cases = (
        findings.Case(sides.then, whole.references, metrics),
        findings.Case(sides.now, whole.estimates, metrics),
    )
    # Selected outcomes are told where they are compared, which allows for the periods.
    then, now = (
        [_as_monitored(one) for one in findings.about(case) if one.code != "outcomes_selected"]
        for case in cases
    )
    yield from now
    for one in then:
        if one not in now:
            yield replace(one, values={**one.values, "side": "reference"})


def _as_monitored(finding: Finding) -> Finding:
    """Here the flag rate does not give the wrong class to a row with no usable answer."""
    if (finding.code, finding.values.get("kind")) not in _GIVEN_THE_WRONG_CLASS:
        return finding
    return replace(finding, values={**finding.values, "kind": "unflagged"})
