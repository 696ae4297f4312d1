"""The metrics that are followed from the reference to the new rows."""

from collections.abc import Sequence
from dataclasses import dataclass

from acierto._analysis import usual_metrics
from acierto._analysis.differences import check_gate
from acierto._analysis.monitor.sides import Among, Sides, describes_outputs
from acierto._errors import refusal
from acierto._measures.catalogue import find, overall
from acierto._measures.metric import Metric

# What another mix of the classes cannot move, the most telling first.
_MIX_PROOF = {
    "binary": ("roc_auc", "balanced_accuracy", "recall", "specificity"),
    "multiclass": ("balanced_accuracy",),
    "multilabel": ("recall_micro", "specificity_micro"),
    # With no true negatives, only precision can show that spurious entities have grown.
    "entities": ("f1_micro", "recall_micro", "precision_micro"),
}
_OTHERS = {
    "binary": ("precision", "f1", "accuracy", "mcc", "average_precision", "log_loss", "brier"),
    "multiclass": (
        *("accuracy", "precision_macro", "recall_macro", "f1_macro", "mcc"),
        *("roc_auc_macro", "log_loss"),
    ),
    "multilabel": ("precision_micro", "f1_micro", "accuracy", "hamming_loss"),
    "entities": (),
}


@dataclass(frozen=True)
class Followed:
    metrics: Sequence[Metric]
    deciding: Sequence[str]  # those that the verdict on the model rests on
    of_validity: Sequence[str]  # the invalid rate, if either side left some row unanswered
    asked: Sequence[str]  # those that the user named
    gated: Sequence[str]
    ungateable: Sequence[str]  # gates that need the rows which are not compared


def followed_of(sides: Sides, asked: Sequence[Metric], gated: Sequence[Metric]) -> Followed:
    _check(sides, asked, gated)
    named = [sides.now.bound(overall(one, sides.then.positive_index)) for one in (*gated, *asked)]
    if sides.among:
        return _of_some_rows(sides, sides.among, named, gated)
    task, shared = sides.then.kind, _shared(sides)
    deciding = [name for name in _MIX_PROOF[task] if name in shared]
    usual = [shared[name] for name in (*deciding, *_OTHERS[task]) if name in shared]
    if sides.then.only_acts and sides.has_outcomes:
        deciding = ["cost"]
    refusals = _refusals(sides)
    # A dropped answer has no score to count as wrong, so the share of them is gated instead.
    if sides.on_all_rows and not all(map(sides.can_count_wrong, gated)):
        gated = [*gated, *refusals]
    metrics = usual_metrics.distinct([*usual, *refusals, *named, *_described(sides)])
    return Followed(metrics, deciding, _names(refusals), _names(named), _names(gated), ())


def _of_some_rows(
    sides: Sides, among: Among, named: Sequence[Metric], gated: Sequence[Metric]
) -> Followed:
    """Rows that were chosen by their outputs show how often those are right, and their ranking."""
    is_flagged = among.place is not None and among.place == sides.now.positive_index
    is_of_one = sides.now.kind == "binary" and among.place is not None
    hits = "precision" if is_flagged else "npv" if is_of_one else "accuracy"
    given = (sides.given or sides).then
    has_no_hits = among.place is not None and given.is_mere_action[among.place]
    shared = {} if among.is_empty or has_no_hits else _shared(sides)
    deciding = [shared[name] for name in (hits, "roc_auc") if name in shared]
    refusals = _refusals(sides)
    described = [one for one in _described(sides) if sides.outputs and describes_outputs(one)]
    known = [*deciding, *described, find("invalid_rate")]
    # What flagged rows earn needs no other row's outcome. A budget cuts priced rows by amount too.
    if is_flagged and not (among.scores and sides.now.has_row_prices):
        known += [metric for metric in named if metric.measure.is_money]
    named = [metric for metric in named if metric in known]
    gates = (_names([m for m in gated if (m in known) == is_known]) for is_known in (True, False))
    metrics = usual_metrics.distinct([*deciding, *refusals, *named, *described])
    return Followed(metrics, _names(deciding), _names(refusals), _names(named), *gates)


def _refusals(sides: Sides) -> tuple[Metric, ...]:
    given = sides.given or sides
    return usual_metrics.for_refusals(given.then, given.now)


def _names(metrics: Sequence[Metric]) -> list[str]:
    return list(dict.fromkeys(metric.name for metric in metrics))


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


def _shared(sides: Sides) -> dict[str, Metric]:
    """The usual metrics that judge the model and that both sides can give."""
    if not sides.has_outcomes:
        return {}
    of_then, of_now = (usual_metrics.for_evaluation(side) for side in (sides.then, sides.now))
    shared = {metric.name: metric for metric in of_then if metric in of_now}
    if sides.then.kind == "multilabel":
        shared["specificity_micro"] = find("specificity_micro")
    if all(side.scores and side.scores.are_probabilities for side in (sides.then, sides.now)):
        return shared
    return {name: m for name, m in shared.items() if not m.measure.needs_probabilities}


def _described(sides: Sides) -> list[Metric]:
    """What describes the rows and the outputs, and judges nothing."""
    if sides.then.kind != "binary":
        return []
    flagged = ["flag_rate"] if sides.have_predictions else []
    return [find(name) for name in (*flagged, *["prevalence"] * sides.has_outcomes)]
