"""The whole judgement of new rows against a reference."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import Literal

from acierto._analysis import findings, usual_metrics
from acierto._analysis.differences import Gate, check_gate
from acierto._analysis.model.multilabel import Multilabel
from acierto._analysis.model.subject import Subject
from acierto._analysis.model.thresholds import rescaled
from acierto._analysis.monitor.changes import (
    WHOLE_AND_PERIODS,
    Changes,
    Period,
    about_moves,
    changes_of,
    periods_of,
)
from acierto._analysis.monitor.class_recalls import ClassChange
from acierto._analysis.monitor.sides import Sides, describes_outputs, ready_for
from acierto._analysis.monitor.unpaired import GateOverTime
from acierto._analysis.records import Estimate, Finding
from acierto._errors import refusal
from acierto._measures.catalogue import find, overall
from acierto._measures.counts import ratio
from acierto._measures.labels import precision
from acierto._measures.metric import Metric
from acierto._tally.schema import Role
from acierto._tally.table import used_levels
from acierto._types import Label

Standing = Literal["worse", "traded", "better", "steady", "untested"]

# What another mix of the classes cannot move, the most telling first.
_MIX_PROOF = {
    "binary": ("roc_auc", "balanced_accuracy", "recall", "specificity"),
    "multiclass": ("balanced_accuracy",),
    "multilabel": ("recall_micro", "specificity_micro"),
}
_WATCHED = {
    "binary": (
        *_MIX_PROOF["binary"],
        "precision",
        "f1",
        "accuracy",
        "mcc",
        "average_precision",
        "log_loss",
        "brier",
    ),
    "multiclass": (
        "balanced_accuracy",
        "accuracy",
        "precision_macro",
        "recall_macro",
        "f1_macro",
        "mcc",
        "roc_auc_macro",
        "log_loss",
    ),
    "multilabel": (
        *_MIX_PROOF["multilabel"],
        "precision_micro",
        "f1_micro",
        "accuracy",
        "hamming_loss",
    ),
}
_GIVEN_THE_WRONG_CLASS = (
    ("invalid_predictions", "other_class"),
    ("missing_as_wrong", "two_classes"),
)


@dataclass(frozen=True)
class Watch:
    sides: Sides
    changes: Changes
    periods: Sequence[Period]
    fallen: Sequence[ClassChange]  # with many classes, those whose recall fell
    asked: tuple[str, ...]  # the metrics that the user named
    gates: tuple[Gate, ...]
    period_gates: Sequence[tuple[Period, Gate]]
    findings: tuple[Finding, ...]

    @property
    def passed(self) -> bool:
        return all(gate.passed for gate in (*self.gates, *(gate for _, gate in self.period_gates)))

    @property
    def mix_proof(self) -> list[str]:
        return [name for name in _MIX_PROOF[self.sides.then.task] if name in self.changes]

    def standing(self, changes: Changes) -> Standing:
        """The verdict on the model, from the metrics that the mix of classes cannot move."""
        verdicts = {
            name: changes[name].verdict for name in self.mix_proof if changes[name].is_tested
        }
        worse = {name for name, verdict in verdicts.items() if verdict == "worse"}
        of_one_class = {"recall", "specificity", *_MIX_PROOF["multilabel"]}
        if worse:
            is_made_up = any(verdicts.get(name) == "better" for name in of_one_class)
            is_ranking_kept = verdicts.get("roc_auc") != "worse"
            is_trade = (
                is_made_up and is_ranking_kept and ("roc_auc" in verdicts or worse <= of_one_class)
            )
            return "traded" if is_trade else "worse"
        return "better" if "better" in verdicts.values() else "steady" if verdicts else "untested"

    @property
    def precision_at_old_mix(self) -> float:
        """The new rows' recall and specificity, on as many of each class as the reference had."""
        then, now, positive = self.sides.then, self.sides.now, self.sides.now.positive_index
        if positive is None or now.counts is None or not now.support.all():
            return math.nan
        counts = rescaled(now.counts.of(positive), ratio(then.support, now.support), positive)
        return float(precision(counts))


def watch(
    sides: Sides,
    asked: Sequence[Metric],
    gated: Sequence[Metric],
    margin: float | None,
    lost_periods: Sequence[Label] = (),
) -> Watch:
    then, now = sides.then, sides.now
    _check(sides, asked, gated)
    named = [now.bound(overall(metric, then.positive_index)) for metric in (*gated, *asked)]
    metrics = usual_metrics.distinct([*_judged(sides), *named, *_described(sides)])
    tests = WHOLE_AND_PERIODS if now.groups else 1
    whole = sides.for_tests(tests) if now.groups else sides
    before, after = (
        {m.name: ready_for(side, m).estimate(m) for m in metrics}
        for side in (whole.then, whole.now)
    )
    changes, periods = changes_of(whole, metrics, before, after, tests), periods_of(sides, metrics)
    on = list(dict.fromkeys(metric.name for metric in gated))

    def gate(name: str, of: Changes, reference: Estimate, rows: int) -> Gate:
        scaled = None if now.rows_to_scale is None else rows
        return GateOverTime("", name, of[name], margin, scaled, reference)

    found = [*about_moves(sides, changes, periods), *_about_sides(sides, metrics, before, after)]
    found += [*_about_lost_periods(now, lost_periods), *_about_doubtful_rows(sides)]
    return Watch(
        sides,
        changes,
        periods,
        whole.fallen(),
        tuple(dict.fromkeys(metric.name for metric in named)),
        tuple(gate(name, changes, before[name], now.counted.rows) for name in on),
        [
            (one, gate(name, one.changes, one.references[name], one.rows))
            for one in periods
            for name in on
        ],
        findings.most_serious_first(found),
    )


def _about_lost_periods(now: Subject, lost: Sequence[Label]) -> Iterator[Finding]:
    """A period with no row left would otherwise pass every gate in silence."""
    keys = now.counted.cells.keys_of(Role.BY)
    judged = {name for key in keys for name in used_levels(key)}
    invalid = [name for key in keys for name in key.levels if name not in judged]
    if lost:
        kind = "weightless" if now.counted.provenance.weightless else "periods"
        yield _about_periods("outcomes_unknown", lost, kind)
    if invalid:
        yield _about_periods("invalid_predictions", invalid)


def _about_doubtful_rows(sides: Sides) -> Iterator[Finding]:
    """What may make the two sides differ although the model is the same."""
    then, now = (side.counted.layout.weight for side in (sides.then, sides.now))
    if (then is None) != (now is None):
        kind = "new_weights" if then is None else "reference_weights"
        yield findings.finding("columns_unused", kind=kind, columns=[then or now])
    if sides.has_outcomes and isinstance(sides.now, Multilabel) and (groups := sides.now.groups):
        is_empty = sides.now.by_label.support.sum(axis=1) == 0
        if periods := [name for (name,) in compress(groups.values, is_empty)]:
            yield _about_periods("outcomes_unknown", periods, "empty_sets")


def _about_periods(code: str, periods: Sequence[Label], kind: str = "periods") -> Finding:
    return findings.finding(code, kind=kind, periods=list(periods), count=len(periods))


def _check(sides: Sides, asked: Sequence[Metric], gated: Sequence[Metric]) -> None:
    for metric in (*gated, *asked):
        if not sides.has_outcomes and not describes_outputs(metric):
            raise refusal("monitor.errors.needs_outcomes", name=metric.name)
        sides.then.check(metric)
        sides.now.check(metric)
    for metric in gated:
        if metric.measure.better == "neither":
            raise refusal("monitor.errors.no_direction", name=metric.name)
        check_gate(metric, sides.then)
    if not (sides.have_predictions or (sides.then.scores and sides.now.scores)):
        raise refusal("monitor.errors.nothing_shared")


def _judged(sides: Sides) -> list[Metric]:
    if not sides.has_outcomes:
        return []
    of_then, of_now = (usual_metrics.for_evaluation(side) for side in (sides.then, sides.now))
    shared = {metric.name: metric for metric in of_then if metric in of_now}
    if sides.then.task == "multilabel":
        shared["specificity_micro"] = find("specificity_micro")
    if not all(side.scores and side.scores.are_probabilities for side in (sides.then, sides.now)):
        shared = {name: m for name, m in shared.items() if not m.measure.needs_probabilities}
    return [shared[name] for name in _WATCHED[sides.then.task] if name in shared]


def _described(sides: Sides) -> list[Metric]:
    """What describes the rows and the outputs, and judges nothing."""
    if sides.then.task != "binary":
        return []
    flagged = ["flag_rate"] if sides.have_predictions else []
    return [find(name) for name in (*flagged, *["prevalence"] * sides.has_outcomes)]


def _about_sides(
    sides: Sides,
    metrics: Sequence[Metric],
    before: Mapping[str, Estimate],
    after: Mapping[str, Estimate],
) -> Iterator[Finding]:
    """What holds of both sides is said once; what holds of the reference alone says so."""

    def about(side: Subject, estimates: Mapping[str, Estimate]) -> list[Finding]:
        has_truth = side is sides.then or sides.has_outcomes
        case = findings.Case(side, estimates, metrics, has_truth=has_truth)
        return list(map(_as_monitored, findings.about(case)))

    own = about(sides.now, after)
    yield from own
    for one in about(sides.then, before):
        if one not in own:
            yield replace(one, values={**one.values, "side": "reference"})


def _as_monitored(finding: Finding) -> Finding:
    """Here the flag rate does not give the wrong class to a row with no usable answer."""
    if (finding.code, finding.values.get("kind")) not in _GIVEN_THE_WRONG_CLASS:
        return finding
    return replace(finding, values={**finding.values, "kind": "unflagged"})
