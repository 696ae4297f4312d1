"""A comparison's chart."""

from dataclasses import replace

from acierto._analysis.compare.contest import Contest
from acierto._messages import Language
from acierto._report import words
from acierto._report.charts.catalogue import Charts
from acierto._report.charts.range_chart import range_chart
from acierto._report.compare.differences import difference_ranges
from acierto._report.labels import short_names


def comparison_charts(contest: Contest, language: Language) -> Charts:
    ranges = []
    names = short_names(list(contest.models), language)
    for model, name in zip(contest.models, names, strict=True):
        own = difference_ranges(contest.models[model], language)
        ranges += [replace(one, label=f"{name}: {one.label}") for one in own] if names[1:] else own
    title = language.say(
        "charts.differences.of_many" if names[1:] else "charts.differences.of_one",
        model=names[0],
        reference=words.cell(contest.reference, language),
    )
    axis = language.say(
        "charts.differences.axis", level=words.level(contest.basis.sampling, language)
    )
    return Charts({"differences": range_chart(ranges, title, axis, language)}, ["differences"])
