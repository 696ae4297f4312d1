"""The charts of a list: what it should earn, and its scores against the old ones."""

from matplotlib.axes import Axes

from acierto._analysis.apply.application import Application
from acierto._messages import Language
from acierto._policy.summary import Spread
from acierto._report.charts.catalogue import Charts
from acierto._report.charts.chart import (
    NEUTRAL,
    RIGHT,
    Chart,
    chart_of,
    named,
    number_axis,
    share_axis,
)
from acierto._types import Floats


def application_charts(applied: Application, language: Language) -> Charts:
    charts = {}
    if applied.curve:
        charts["profit"] = _profit_chart(*applied.curve, applied.whole.selected, language)
    if applied.spread:
        charts["scores"] = _spread_chart(
            applied.policy.summary.spreads[0], applied.spread, language
        )
    return Charts(charts, list(charts), list(charts), title=language.say("apply.charts"))


def _profit_chart(rows: Floats, earned: Floats, selected: int, language: Language) -> Chart:
    def draw(ax: Axes) -> None:
        parts = (
            ("listed", rows <= selected, RIGHT, "-"),
            ("beyond", rows >= selected, NEUTRAL, "--"),
        )
        for key, part, colour, dashes in parts:
            if part.sum() > 1:
                name = named(language.say(f"apply.profit_chart.{key}"))
                ax.plot(rows[part], earned[part], color=colour, linestyle=dashes, lw=1.8, **name)
        number_axis(ax.xaxis, language, ticks=4)
        number_axis(ax.yaxis, language)

    return chart_of(
        "apply.profit_chart", draw, language.say("apply.profit_chart.caption"), language
    )


def _spread_chart(then: Spread, now: Spread, language: Language) -> Chart:
    def draw(ax: Axes) -> None:
        for key, spread, colour, dashes in (
            ("now", now, RIGHT, "-"),
            ("then", then, NEUTRAL, "--"),
        ):
            name = named(language.say(f"apply.spread_chart.{key}"))
            ax.plot(spread.cuts, spread.shares, color=colour, linestyle=dashes, lw=1.8, **name)
        ax.set(ylim=(-0.02, 1.03))
        number_axis(ax.xaxis, language)
        share_axis(ax.yaxis, language)

    return chart_of(
        "apply.spread_chart", draw, language.say("apply.spread_chart.caption"), language
    )
