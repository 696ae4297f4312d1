"""A comparison's charts."""

from dataclasses import replace

from acierto._analysis.compare.contest import Contest
from acierto._messages import Language
from acierto._report import words
from acierto._report.charts.catalogue import Charts
from acierto._report.charts.chart import SERIES
from acierto._report.charts.curve_charts import Lines, curve_chart
from acierto._report.charts.range_chart import range_chart
from acierto._report.compare.differences import difference_ranges
from acierto._report.labels import short_names

_CURVES = ("precision_recall", "roc")


def comparison_charts(contest: Contest, language: Language) -> Charts:
    ranges = []
    names = short_names(list(contest.models), language)
    for model, name in zip(contest.models, names, strict=True):
        own = difference_ranges(contest.models[model], language)
        ranges += [replace(one, label=f"{name}: {one.label}") for one in own] if names[1:] else own
    title = language.say(
        "charts.differences.of_many" if names[1:] else "charts.differences.of_one",
        model=names[0],
        reference=words.short_label(contest.reference, language),
    )
    axis = language.say(
        "charts.differences.axis", level=words.level(contest.sample.sampling, language)
    )
    charts = {"differences": range_chart(ranges, title, axis, language)}
    lines = _lines(contest, language)
    charts |= {kind: curve_chart(kind, lines, language) for kind in _CURVES if lines.rankings}
    return Charts(charts, ["differences", *_CURVES], _CURVES)


def _lines(contest: Contest, language: Language) -> Lines:
    """Each model's curve; of many models, the reference's and the leaders'."""
    curves = contest.curves
    if not curves or not all(one.has_both_classes for one in curves.values()):
        return Lines({})
    ranked = [place.model for place in contest.ranking.places]
    shown = list(dict.fromkeys([contest.reference, *ranked]))[: len(SERIES)]
    rankings = dict(zip(short_names(shown, language), map(curves.__getitem__, shown), strict=True))
    note = (
        language.say("compare.some_curves", others=len(shown) - 1) if ranked[len(shown) :] else ""
    )
    return Lines(rankings, note=note)
