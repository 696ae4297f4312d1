"""Findings on what the figures say of the model, the most serious first."""

from collections.abc import Mapping

import numpy as np

from acierto._analysis.findings.check import Case, Check, Found, check
from acierto._analysis.model.calibration import error_by_chance, reliability
from acierto._analysis.model.scores import OneScore
from acierto._analysis.model.selection import selection_of
from acierto._analysis.model.thresholds import counts_at
from acierto._analysis.records import Estimate
from acierto._labels.renaming import looks_like_placeholder
from acierto._measures.counts import Counts
from acierto._measures.scores import calibration_error
from acierto._tally.counted import DEFAULT_THRESHOLD

_MISLEADING_GAP = 0.10
_MISCALIBRATED = 0.05
_NEARLY_NONE = 0.10  # rows given an answer, as a share of those that deserve it
_ROUNDING = 1e-12


@check("truth", "predictions", "scores", "baselines")
def threshold_misses(case: Case) -> Found:
    """The scores rank well (the interval of ROC AUC lies above 0.5), but the default threshold of
    0.5 flags at most a tenth as many rows as are positive, or all but a tenth as many as are
    negative. If predictions were given, they must do the same.
    """
    model, area = case.model, ranking_area(case.estimates)
    scores, counts = model.scores, model.counts
    is_default = model.counted.settings.threshold is None
    if not (is_default and counts and area and ranks_with_skill(case.estimates)):
        return
    if isinstance(scores, OneScore) and scores.are_probabilities and not are_labels(scores):
        given = counts.of(scores.positive_index)
        cut = counts_at(scores.main_ranking, np.array([DEFAULT_THRESHOLD])).of(0)
    elif model.kind == "multilabel" and model.threshold is not None:
        given = cut = counts.map(np.sum)
    else:
        return
    if (side := _one_sided(cut)) and side == _one_sided(given):
        yield {
            "kind": "multilabel" if model.kind == "multilabel" else side,
            "roc_auc": area.value,
            "share": round(float(cut.flagged / cut.total), 12),  # sums of weights leave rounding
        }


@check("truth", "predictions", "baselines")
def no_skill(case: Case) -> Found:
    """The model cannot be told from guessing: the interval of MCC reaches 0 or every prediction is
    the same, and ROC AUC shows no skill either. Also when the interval of MCC lies wholly below 0.
    """
    if not (model := case.single_label):
        return
    mcc, has_gaps = case.estimates["mcc"], model.task.unanswered
    gaps = "strays" if has_gaps > model.task.missing_as_wrong else "gaps"
    limits = {"mcc": mcc.value, "low": mcc.low, "high": mcc.high}
    if mcc.high < 0:
        yield {"kind": f"worse_with_{gaps}" if has_gaps else "worse", **limits}
    elif ranks_with_skill(case.estimates):
        return  # the fault is in how the scores became answers, not in the model
    elif mcc.low <= 0:
        yield {"kind": "unproven", **limits}
    elif mcc.reason == "one_predicted_class":
        yield {"kind": f"constant_with_{gaps}" if has_gaps else "constant"}


rule_may_not_hold = Check(
    "rule_may_not_hold", "A tuned threshold meets a rule, but that rule's interval does not."
)
class_falls_short = Check(
    "class_falls_short",
    "Under `--accept`, the accepted rows of a class are right far less often than was promised "
    "for all. `label` is the worst of the `classes` that are.",
)
no_better_than_trivial = Check(
    "no_better_than_trivial",
    "On new rows, flagging nobody or everybody would do as well, or the lead over them may be "
    "chance.",
)


@check("truth", "predictions", "baselines")
def below_baseline(case: Case) -> Found:
    """Always answering the commonest class is at least as accurate."""
    model, baselines = case.model, case.baselines
    assert baselines is not None
    if model.kind == "multilabel":
        loss, baseline = case.estimates["hamming_loss"].value, baselines["nothing"]["hamming_loss"]
        if baseline <= loss + _ROUNDING:
            yield {"kind": "multilabel", "hamming_loss": loss, "baseline": baseline}
        return
    accuracy, majority = case.estimates["accuracy"].value, baselines["majority"]["accuracy"]
    if majority >= accuracy - _ROUNDING:
        commonest = model.labels[int(model.support.argmax())]
        yield {"kind": "commonest", "accuracy": accuracy, "baseline": majority, "label": commonest}


@check("truth", "predictions", "baselines")
def accuracy_misleads(case: Case) -> Found:
    """Accuracy exceeds balanced accuracy by 0.10 or more."""
    if case.single_label:
        values = {name: case.estimates[name].value for name in ("accuracy", "balanced_accuracy")}
        if values["accuracy"] - values["balanced_accuracy"] >= _MISLEADING_GAP - _ROUNDING:
            yield values


@check("truth", "predictions", "baselines")
def class_never_predicted(case: Case) -> Found:
    """A class occurs but is never predicted."""
    model, counts = case.model, case.model.counts
    if not counts or not (never := (counts.flagged == 0) & (counts.support > 0)).any():
        return
    if case.single_label and selection_of(case.single_label):
        return  # the rows with the other predictions may just have no outcome
    if (never := never & model.can_be_answered).any():
        named = case.classes(never)
        marks = [label for label in named["labels"] if looks_like_placeholder(label)]
        if marks:
            yield {"kind": "placeholder", "label": marks[0], **named}
        if len(marks) < named["classes"]:
            yield {"kind": "plain", **named}


scores_recalibrated = Check(
    "scores_recalibrated",
    "The decision uses recalibrated scores: they were off beyond chance, or on another scale, or "
    "`--calibrate` asked.",
    "note",
)
weak_slice = Check("weak_slice", "A slice does worse than the rest, beyond chance.")
weak_spot = Check("weak_spot", "`--explore` found rows on which the model does worse.")
scores_shifted = Check(
    "scores_shifted",
    "The new rows' scores or predictions moved from the reference's, in all the rows or only in "
    "some `periods`.",
)
prevalence_changed = Check(
    "prevalence_changed", "The classes' shares of the new rows moved from the reference's."
)
outcomes_unknown = Check(
    "outcomes_unknown",
    "The new rows have no truth, so only what moved is shown; or some period has no labelled row "
    "with any weight, and is not judged; or no multilabel row of a period has a true label.",
)


@check("truth", "scores")
def miscalibrated(case: Case) -> Found:
    """Calibration error is above 0.05, and beyond chance."""
    model, scores, error = case.model, case.model.scores, case.estimates.get("calibration_error")
    if not (error and scores and scores.are_probabilities and error > _MISCALIBRATED):
        return
    if case.single_label and case.single_label.disagreement is not None:
        return  # recalibrating would not mend a score from other rows
    table = reliability(scores.main_ranking)
    # A mean over small folds is too high by chance, so it is the pooled rows that must show it.
    if calibration_error(table) > error_by_chance(scores.main_ranking, table, model.sampling):
        has_classes = np.count_nonzero(model.support) > 1
        can_recalibrate = bool(case.single_label and has_classes and not model.only_calibration)
        mass, worst = table.mass.sum(), np.abs(table.observed - table.expected).argmax()
        yield {
            "kind": "confidence" if model.kind == "multiclass" else "score",
            "can_recalibrate": can_recalibrate,
            "calibration_error": error.value,
            "mean_score": float(table.expected.sum() / mass),
            "observed": float(table.observed.sum() / mass),
            "bin_score": float(table.expected[worst] / table.mass[worst]),
            "bin_observed": float(table.observed[worst] / table.mass[worst]),
        }


def ranking_area(estimates: Mapping[str, Estimate]) -> Estimate | None:
    return estimates.get("roc_auc") or estimates.get("roc_auc_macro")


def ranks_with_skill(estimates: Mapping[str, Estimate]) -> bool:
    area = ranking_area(estimates)
    return area is not None and area.low > 0.5


def are_labels(scores: OneScore) -> bool:
    runs = (run.values for run in scores.main_ranking)
    between = any(run.searchsorted(0, "right") < run.searchsorted(1) for run in runs)
    return scores.are_probabilities and not between and not scores.table.is_binned


def _one_sided(counts: Counts) -> str | None:
    """Whether nearly no rows are flagged, or nearly all, for how many are positive."""
    if counts.flagged <= _NEARLY_NONE * counts.support:
        return "too_few"
    return "too_many" if counts.fn + counts.tn <= _NEARLY_NONE * (counts.fp + counts.tn) else None
