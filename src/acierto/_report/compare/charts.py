"""A comparison's charts."""

from dataclasses import replace

from acierto._analysis.compare.contest import Contest
from acierto._analysis.compare.readers import readers_among
from acierto._measures.catalogue import find
from acierto._measures.wording import in_words_of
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
    language, ranges = in_words_of(contest.asked, language), []
    names = short_names(list(contest.differences), language)
    for model, name in zip(contest.differences, names, strict=True):
        own = difference_ranges(contest.shown(model), language)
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
    """Each model's curve and each reader's point. Of many curves, the reference and leaders."""
    models = contest.models
    curves = {
        name: model.scores.main_ranking
        for name, model in models.items()
        if model.scores and model.ranks_classes and model.kind == "binary"
    }
    if not curves or not all(one.has_both_classes for one in curves.values()):
        return Lines({})
    ranked = (contest.reference, *(place.model for place in contest.ranking.places))
    shown = [name for name in dict.fromkeys(ranked) if name in curves][: len(SERIES)]
    short = dict(zip(models, short_names(list(models), language), strict=True))
    note = language.say("compare.some_curves", shown=len(shown)) if curves.keys() - shown else ""
    return Lines(
        {short[name]: curves[name] for name in shown},
        {
            short[name]: reader.counts.of(reader.positive_index or 0)
            for name, reader in readers_among(models).items()
            if reader.counts
        },
        note=note,
        areas={short[name]: models[name].estimate(find("roc_auc")) for name in shown},
        asked=contest.asked,
    )
