"""A monitoring's charts: the changes, and each metric over time."""

import numpy as np
from matplotlib.axes import Axes

from acierto._analysis.monitor.monitoring import MonitoringRecord
from acierto._messages import Language
from acierto._report import words
from acierto._report.charts.catalogue import Charts
from acierto._report.charts.chart import (
    NEUTRAL,
    RIGHT,
    WRONG,
    Chart,
    frame,
    legend,
    named,
    number_axis,
)
from acierto._report.charts.range_chart import range_chart
from acierto._report.compare.differences import difference_ranges

_MOST_ON_PAGE = 3
_MOST_TICKS = 4
_LONGEST_TICK = 10


def monitoring_charts(record: MonitoringRecord, language: Language) -> Charts:
    level = words.level(record.sides.now.sampling, language)
    over_time = {
        name: _over_time(record, name, level, language) for name in record.changes if record.periods
    }
    charts = dict(over_time)
    if record.changes:
        axis = language.say("charts.differences.axis", level=level)
        ranges = difference_ranges(record.changes, language)
        charts["differences"] = range_chart(ranges, language.say("monitor.table"), axis, language)
    followed = record.followed
    telling = (*followed.asked, *followed.of_validity, *followed.deciding, *over_time)
    return Charts(
        charts,
        ["differences", *telling],
        list(dict.fromkeys(name for name in telling if name in over_time))[:_MOST_ON_PAGE],
        title=language.say("monitor.over_time"),
    )


def _over_time(record: MonitoringRecord, name: str, level: str, language: Language) -> Chart:
    heading, periods = words.metric_name(name, language), record.periods

    def draw(ax: Axes) -> None:
        estimates = [period.estimates[name] for period in periods]
        value, low, high = np.array([(one.value, one.low, one.high) for one in estimates]).T
        places = np.arange(len(periods))
        frame(ax, record.sides.now.counted.layout.by[0], "")
        ax.fill_between(places, low, high, color=RIGHT, alpha=0.15, linewidth=0)
        ax.vlines(places, low, high, color=RIGHT, alpha=0.3, linewidth=1)
        ax.plot(places, value, "o-", color=RIGHT, markersize=3.5, **named(heading))
        if worse := [at for at, one in enumerate(periods) if one.changes[name].verdict == "worse"]:
            label = named(language.say("compare.verdicts.worse"))
            ax.plot(worse, value[worse], "D", color=WRONG, markersize=5.5, **label)
        reference = named(language.say("monitor.periods.line"))
        ax.axhline(record.changes[name].reference, color=NEUTRAL, ls="--", lw=1, **reference)
        ticks = places[:: -(-len(places) // _MOST_TICKS)]
        ax.set_xticks(
            ticks, [words.short_label(periods[at].name, language)[:_LONGEST_TICK] for at in ticks]
        )
        ax.set_xlim(-0.5, len(places) - 0.5)
        number_axis(ax.yaxis, language)
        legend(ax)

    title = language.say("monitor.periods.chart", metric=heading)
    return Chart(title, language.say("monitor.periods.caption", level=level), draw)
