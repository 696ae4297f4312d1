"""An evaluation's main metrics, beside those of its baselines."""

import math

from acierto._analysis.evaluate.assessment import Assessment
from acierto._analysis.model.base import Model
from acierto._measures.catalogue import traits_of
from acierto._measures.wording import once_each
from acierto._messages import Language
from acierto._report import cells, words
from acierto._report.cells import Cell
from acierto._report.document import Detailed, Line, Ranges, Table
from acierto._report.ranges import Range

_KEY_METRICS = {
    "entities": ("f1_micro", "precision_micro", "recall_micro", "f1_macro"),
    "binary": ("precision", "recall", "f1", "accuracy", "roc_auc", "average_precision"),
    "multiclass": (
        *("accuracy", "precision_macro", "recall_macro", "f1_macro", "mcc"),
        *("roc_auc_macro", "log_loss"),
    ),
    "multilabel": (
        *("precision_micro", "recall_micro", "f1_micro", "f1_macro", "accuracy", "hamming_loss"),
        *("roc_auc_macro", "average_precision_macro"),
    ),
}


def metric_ranges(assessment: Assessment, language: Language) -> list[Range]:
    baselines = _baseline_headings(assessment, language)
    return [
        Range(
            _metric_heading(assessment, name, language),
            name,
            assessment.metrics[name],
            {
                heading: assessment.baselines[plan].get(name, math.nan)
                for plan, heading in baselines.items()
            },
            question=_question(assessment.model, name, language),
        )
        for name in key_metrics(assessment)
    ]


def _question(model: Model, name: str, language: Language) -> str:
    measure = traits_of(name).measure.name
    is_own = model.kind == "entities" and measure in ("precision", "recall")
    return language.say(f"entities.question.{measure}") if is_own else ""


def metric_section(assessment: Assessment, language: Language) -> Detailed:
    ranges = metric_ranges(assessment, language)
    baselines = _baseline_headings(assessment, language)
    plans = [assessment.baselines[key] for key in baselines]
    rows = [
        [
            Cell(one.label),
            _value(assessment.model, one, language),
            cells.interval(one.metric, one.estimate, language),
            *cells.spread(one.metric, one.estimate, language),
            *(cells.figure(one.metric, plan.get(one.metric, math.nan), language) for plan in plans),
        ]
        for one in ranges
    ]
    interval = words.interval_heading(assessment.model.sampling, language)
    spread = words.spread_heading(assessment.model, language)
    table = Table(["", language.say("report.value"), interval, *spread, *baselines.values()], rows)
    return Detailed(table, lambda: Ranges(ranges, table))


def absent_intervals(assessment: Assessment, language: Language) -> list[Line]:
    """Why some of the figures shown have a value but no interval."""
    reasons = {}
    for name in key_metrics(assessment):
        one = assessment.metrics[name]
        if one.reason and math.isnan(one.low) and not math.isnan(one.value):
            reasons[name] = one.reason
    told = words.for_each_reason("studies.no_interval", reasons, language)
    return [Line(sentence, "note") for sentence in told]


def _value(model: Model, one: Range, language: Language) -> Cell:
    cell = cells.figure(one.metric, one.estimate.value, language)
    if model.kind == "multilabel" and traits_of(one.metric).measure.counts_hits:
        return cell  # the classes' counts do not tell how many whole sets are right
    return cells.with_fraction(cell, one.metric, model.counts, model, language)


def key_metrics(assessment: Assessment) -> list[str]:
    shown = [name for name in _KEY_METRICS[assessment.model.kind] if name in assessment.metrics]
    shown = [n for n in shown if assessment.metrics[n].reason != "not_probabilities"]
    extra = ["calibration_error"] if assessment.model.only_calibration else []
    return once_each([*shown, *extra, *assessment.asked], assessment.asked)


def _metric_heading(assessment: Assessment, name: str, language: Language) -> str:
    is_exact_match = traits_of(name).measure.hit_of_a_set == "all_labels"
    if is_exact_match and assessment.model.kind == "multilabel":
        return language.say("report.exact_match")
    return words.metric_heading(name, language)


def _baseline_headings(assessment: Assessment, language: Language) -> dict[str, str]:
    """The baselines worth a column, by their keys."""
    model = assessment.model
    if not assessment.baselines:
        return {}
    if model.kind == "multilabel":
        return {"nothing": language.say("report.baseline.nothing")} if model.counts else {}
    commonest = int(model.support.argmax())
    always = {"majority": commonest} if model.counts else {}
    if model.counts and model.positive_index not in (None, commonest):
        always["everybody"] = model.positive_index
    headings = {
        plan: language.say(
            "report.baseline.always", label=words.short_label(model.labels[at], language)
        )
        for plan, at in always.items()
    }
    return headings | {"random": language.say("report.baseline.random")}
