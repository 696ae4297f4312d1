"""Which charts a result has."""

import math
from dataclasses import replace

from acierto._analysis.compare.contest import Contest
from acierto._analysis.decide.recommendation import Recommendation
from acierto._analysis.evaluate.assessment import Assessment
from acierto._analysis.model.subject import Subject
from acierto._analysis.records import Sampling
from acierto._errors import refusal
from acierto._messages import Language
from acierto._report import words
from acierto._report.charts import range_view
from acierto._report.charts.chart import SERIES, Chart
from acierto._report.charts.curve_charts import PROJECTIONS, Lines, curve_chart, profit_chart
from acierto._report.charts.matrix_chart import matrix_chart
from acierto._report.charts.matrix_view import decision_matrix, subject_matrix
from acierto._report.charts.names import short_names
from acierto._report.charts.range_chart import range_chart
from acierto._report.charts.range_view import Range
from acierto._report.charts.score_charts import calibration_chart, scores_chart
from acierto._report.charts.summary import Record
from acierto._tally.ranking import Ranking

Charts = dict[str, Chart]

_MOST_RANGES = 20


def charts_of(record: Record, language: Language) -> Charts:
    """By kind, the main chart first."""
    if isinstance(record, Assessment):
        return _of_assessment(record, language)
    if isinstance(record, Contest):
        return _of_contest(record, language)
    return _of_decision(record, language)


def chosen_chart(record: Record, kind: str | None, language: Language) -> Chart:
    charts = charts_of(record, language)
    if kind is None:
        return next(iter(charts.values()))
    if not isinstance(kind, str) or kind not in charts:
        raise refusal("charts.unavailable", kind=kind, kinds=list(charts))
    return charts[kind]


def _of_assessment(assessment: Assessment, language: Language) -> Charts:
    subject, charts = assessment.subject, {}
    if matrix := subject_matrix(subject, language):
        charts["confusion"] = matrix_chart(matrix, language)
    metrics = _metrics(range_view.metric_ranges(assessment, language), subject.sampling, language)
    lines = binary_lines if subject.task == "binary" else _class_lines
    curves = _curves(lines(assessment, language), language)
    # With no predictions, a curve says more than two areas do.
    charts |= metrics | curves if subject.counts else curves | metrics
    charts |= _of_scores(subject, subject.threshold, language)
    if ranges := range_view.class_ranges(assessment, _MOST_RANGES, language):
        title = language.say("report.classes.all")
        charts["classes"] = _weakest(ranges, title, len(subject.labels), subject, language)
    if slices := assessment.slices:
        ranges = range_view.slice_ranges(assessment, slices, _MOST_RANGES, language)
        title = language.say("report.slices.title", names=slices.groups.names)
        charts["slices"] = _weakest(ranges, title, len(slices.rows), subject, language)
    return charts


def decision_lines(plan: Recommendation, language: Language) -> Lines:
    shown = plan.chosen if plan.feasible else plan.plans["closest"]
    point = language.say("charts.plan.chosen" if plan.feasible else "charts.plan.closest")
    return Lines(
        {language.say("charts.model"): plan.ranking}, {point: shown.counts}, shown.threshold
    )


def _of_decision(plan: Recommendation, language: Language) -> Charts:
    lines, charts = decision_lines(plan, language), {}
    if plan.prices:
        charts["profit"] = profit_chart(plan.prices, plan.goal.budget, lines, language)
    charts |= _curves(lines, language)
    if matrix := decision_matrix(plan, language):
        charts["confusion"] = matrix_chart(matrix, language)
    charts |= _metrics(range_view.decision_ranges(plan, language), plan.subject.sampling, language)
    return charts | _of_scores(plan.subject, lines.threshold, language)


def _of_contest(contest: Contest, language: Language) -> Charts:
    ranges = []
    names = short_names(list(contest.models), language)
    for model, name in zip(contest.models, names, strict=True):
        own = range_view.difference_ranges(contest, model, language)
        ranges += [replace(one, label=f"{name}: {one.label}") for one in own] if names[1:] else own
    title = language.say(
        "charts.differences.of_many" if names[1:] else "charts.differences.of_one",
        model=names[0],
        reference=words.cell(contest.reference, language),
    )
    axis = language.say("charts.differences.axis", level=words.level(contest.sampling, language))
    return {"differences": range_chart(ranges, title, axis, language)}


def _metrics(ranges: list[Range], sampling: Sampling, language: Language) -> Charts:
    if not ranges:
        return {}
    axis = language.say("charts.value_axis", level=words.level(sampling, language))
    return {"metrics": range_chart(ranges, language.say("charts.metrics.title"), axis, language)}


def _weakest(
    ranges: list[Range], title: str, total: int, subject: Subject, language: Language
) -> Chart:
    if len(ranges) < total:
        title = language.say("charts.some_of", title=title, shown=len(ranges), total=total)
    axis = language.say(
        "charts.metric_axis",
        metric=words.metric_heading(ranges[0].metric, language, with_english=False),
        level=words.level(subject.sampling, language),
    )
    return range_chart(ranges, title, axis, language)


def _curves(lines: Lines, language: Language) -> Charts:
    return {kind: curve_chart(kind, lines, language) for kind in PROJECTIONS if lines.rankings}


def binary_lines(assessment: Assessment, language: Language) -> Lines:
    subject = assessment.subject
    if not (subject.scores and _has_both_sides(subject.scores.main_ranking)):
        return Lines({})
    rankings = {language.say("charts.model"): subject.scores.main_ranking}
    if subject.counts is None:
        return Lines(rankings)
    point = language.say("charts.predictions")
    if subject.threshold is not None:
        point = language.say(
            "report.read.threshold", threshold=words.threshold_text(subject.threshold)
        )
    return Lines(
        rankings, {point: subject.counts.of(subject.positive_index or 0)}, subject.threshold
    )


def _class_lines(assessment: Assessment, language: Language) -> Lines:
    """Each class against the rest; of many classes, those with the least area."""
    subject = assessment.subject
    if subject.scores is None or subject.only_calibration:
        return Lines({})
    areas = assessment.classes["roc_auc"].value
    defined = [at for at in areas.argsort(kind="stable").tolist() if not math.isnan(areas[at])]
    shown = sorted(defined[: len(SERIES)])
    names = short_names([subject.labels[at] for at in shown], language)
    rankings = dict(zip(names, map(subject.scores.ranking, shown), strict=True))
    key = "charts.each_class" if len(shown) == len(defined) else "charts.weakest_classes"
    return Lines(rankings, note=language.say(key, shown=len(rankings), classes=len(areas)))


def _of_scores(subject: Subject, threshold: float | None, language: Language) -> Charts:
    if (scores := subject.scores) is None:
        return {}
    ranking, charts = scores.main_ranking, {}
    if scores.are_probabilities:
        charts["calibration"] = calibration_chart(ranking, subject.task, subject.sampling, language)
    sides = _sides(subject, language)
    charts["scores"] = scores_chart(
        ranking, sides, threshold, language, are_probabilities=scores.are_probabilities
    )
    return charts


def _sides(subject: Subject, language: Language) -> tuple[str, str]:
    if subject.positive_index is None:
        first, second = (language.say(f"charts.sides.{subject.task}.{s}") for s in ("yes", "no"))
    else:
        labels = (subject.labels[at] for at in (subject.positive_index, 1 - subject.positive_index))
        first, second = (
            language.say("report.truth_is", label=words.cell(label, language)) for label in labels
        )
    return first, second


def _has_both_sides(ranking: Ranking) -> bool:
    return bool(ranking.positives.total and ranking.negatives.total)
