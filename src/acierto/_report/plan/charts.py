"""Where a sheet's labels go, or the pilot's figures beside the bounds that a study must clear."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np
from matplotlib.axes import Axes

from acierto._analysis.plan.sheet import Sheet
from acierto._analysis.plan.study import Study
from acierto._messages import Language
from acierto._report.charts import catalogue
from acierto._report.charts.catalogue import Charts
from acierto._report.charts.chart import NEUTRAL, RIGHT, Chart, frame, legend, named, number_axis
from acierto._report.plan.sheet import Kind, kinds_of
from acierto._report.plan.study import goal_name
from acierto._report.ranges import Range

_MOST_KINDS = 12


def plan_charts(plan: Sheet | Study, language: Language) -> Charts:
    if isinstance(plan, Sheet):
        kinds = kinds_of(plan, language, _MOST_KINDS)
        size = (6.0, max(2.6, 1.5 + 0.4 * len(kinds)))
        chart = Chart(language.say("plan.chart.title"), "", partial(_draw, kinds, language), size)
        return Charts({"labels": chart}, ["labels"])
    bound = language.say("plan.chart.bound")
    ranges = [
        Range(
            goal_name(need, language),
            need.goal.metric.name,
            need.seen,
            {bound: need.goal.rule.bound if need.goal.rule else math.nan},
        )
        for need in plan.needs
    ]
    return Charts(catalogue.metrics(ranges, plan.sample.sampling, language), ["metrics"])


def _draw(kinds: Sequence[Kind], language: Language, ax: Axes) -> None:
    names, rows, sampled = zip(*kinds, strict=True)
    frame(ax, language.say("plan.chart.axis"), language.say("report.predicted"))
    places = np.arange(len(kinds))
    for counts, shift, colour, key in (
        (rows, -0.2, NEUTRAL, "rows"),
        (sampled, 0.2, RIGHT, "sheet"),
    ):
        shares = np.array(counts) / sum(counts)
        first, *_ = ax.barh(places + shift, shares, 0.38, color=colour)
        first.set(**named(language.say(f"plan.chart.{key}")))
    ax.set_yticks(places, names)
    ax.invert_yaxis()
    number_axis(ax.xaxis, language)
    legend(ax)
