"""An evaluation's charts and slider."""

import math
from dataclasses import replace

from acierto._analysis.evaluate.assessment import Assessment
from acierto._analysis.model.base import Model
from acierto._measures.labels import Prices
from acierto._measures.wording import in_words_of
from acierto._messages import Language
from acierto._report import words
from acierto._report.charts import catalogue
from acierto._report.charts.catalogue import Charts, Slider
from acierto._report.charts.chart import SERIES, Chart
from acierto._report.charts.curve_charts import Lines
from acierto._report.charts.range_chart import range_chart
from acierto._report.evaluate.groups import class_ranges, class_topic
from acierto._report.evaluate.metrics import metric_ranges
from acierto._report.evaluate.slices import slice_ranges, slice_title
from acierto._report.labels import short_names
from acierto._report.matrix import model_matrix
from acierto._report.ranges import Range
from acierto._report.thresholds import written

_MOST_RANGES = 20
_ON_SHEET = (
    *("confusion", "metrics", "slices", "precision_recall", "classes"),
    *("roc", "gain", "calibration", "scores"),
)


def evaluation_charts(assessment: Assessment, language: Language) -> Charts:
    language = in_words_of(assessment.asked, language)
    model = assessment.model
    is_binary = model.kind == "binary"
    lines = (_binary_lines if is_binary else _class_lines)(assessment, language)
    metrics = catalogue.metrics(metric_ranges(assessment, language), model.sampling, language)
    if model.has_unknown_rows:  # every other chart needs the truth of all the rows
        return Charts(metrics, _ON_SHEET, catalogue.OF_SCORES)
    lines = replace(lines, asked=assessment.asked)
    curves = catalogue.curves(lines, language)
    charts = catalogue.confusion(model_matrix(model.as_given, language), language)
    # With no predictions, a curve says more than two areas do.
    charts |= metrics | curves if model.counts else curves | metrics
    charts |= catalogue.scores(model, model.threshold, language)
    if ranges := class_ranges(assessment, _MOST_RANGES, language):
        title = language.say(f"{class_topic(model)}.classes.all")
        charts["classes"] = _weakest(ranges, title, len(model.labels), model, language)
    if slices := assessment.slices:
        ranges = slice_ranges(assessment, slices, _MOST_RANGES, language)
        title = slice_title(slices, language)
        charts["slices"] = _weakest(ranges, title, len(slices.rows), model, language)
    if not is_binary:
        return Charts(charts, _ON_SHEET, catalogue.OF_SCORES)
    on_sheet = [kind for kind in _ON_SHEET if kind != "classes"]  # the matrix tells as much
    prices = assessment.flat_prices or Prices()
    slider = Slider(model, lines, has_threshold=lines.threshold is not None, prices=prices)
    return Charts(charts, on_sheet, catalogue.OF_SCORES, slider)


def _weakest(
    ranges: list[Range], title: str, total: int, model: Model, language: Language
) -> Chart:
    if len(ranges) < total:
        title = language.say("charts.some_of", title=title, shown=len(ranges), total=total)
    axis = language.say(
        "charts.metric_axis",
        metric=words.metric_name(ranges[0].metric, language),
        level=words.level(model.sampling, language),
    )
    return range_chart(ranges, title, axis, language)


def _binary_lines(assessment: Assessment, language: Language) -> Lines:
    model = assessment.model
    ranking = model.scores.main_ranking if model.scores else None
    if ranking is None or not (ranking.has_both_classes):
        return Lines({})
    rankings = {language.say("charts.model"): ranking}
    areas = dict.fromkeys(rankings, assessment.metrics["roc_auc"]) if model.ranks_classes else {}
    if model.counts is None:
        return Lines(rankings, areas=areas)
    point = language.say("charts.predictions")
    if model.threshold is not None:
        point = language.say("report.read.threshold", threshold=written(model.threshold, language))
    return Lines(
        rankings,
        {point: model.counts.of(model.positive_index or 0)},
        model.threshold,
        areas=areas,
    )


def _class_lines(assessment: Assessment, language: Language) -> Lines:
    """Each class against the rest; of many classes, those with the least area."""
    model = assessment.model
    if model.scores is None or model.only_calibration:
        return Lines({})
    areas = assessment.classes["roc_auc"].value
    defined = [at for at in areas.argsort(kind="stable").tolist() if not math.isnan(areas[at])]
    shown = sorted(defined[: len(SERIES)])
    names = short_names([model.labels[at] for at in shown], language)
    rankings = dict(zip(names, map(model.scores.ranking, shown), strict=True))
    key = "charts.each_class" if len(shown) == len(defined) else "charts.weakest_classes"
    note = language.say(key, shown=len(rankings), classes=len(areas))
    each = {name: assessment.classes["roc_auc"][at] for name, at in zip(names, shown, strict=True)}
    return Lines(rankings, note=note, areas=each)
