"""The scores themselves: how they are spread, and whether they come true."""

from matplotlib.axes import Axes

from acierto._analysis.model.curves import calibration_points, histogram, net_benefits
from acierto._analysis.uncertainty.design import Design
from acierto._messages import Language
from acierto._report import words
from acierto._report.charts.chart import (
    NEUTRAL,
    RIGHT,
    WRONG,
    Chart,
    chart_of,
    frame,
    legend,
    named,
    number_axis,
    share_axis,
    unit_square,
)
from acierto._tally.ranking import Ranking


def calibration_chart(ranking: Ranking, task: str, sampling: Design, language: Language) -> Chart:
    def draw(ax: Axes) -> None:
        scores, observed = calibration_points(ranking, sampling)
        frame(
            ax, language.say("charts.calibration.across"), language.say(f"charts.came_true.{task}")
        )
        ax.vlines(scores, observed.low, observed.high, color=RIGHT, alpha=0.4, linewidth=3)
        name = language.say("charts.with_interval", level=words.level(sampling, language))
        ax.plot(scores, observed.value, "o-", color=RIGHT, markersize=4.5, **named(name))
        perfect = named(language.say("charts.calibration.perfect"))
        ax.plot([0, 1], [0, 1], color=NEUTRAL, linestyle="--", linewidth=1, zorder=1, **perfect)
        unit_square(ax, language)
        legend(ax)

    return Chart(
        language.say("charts.calibration.title"), language.say("charts.calibration.caption"), draw
    )


def decision_curve_chart(ranking: Ranking, language: Language) -> Chart:
    topic = "charts.decision_curve"

    def draw(ax: Axes) -> None:
        cuts, model, everybody = net_benefits(ranking)
        ax.plot(cuts, model, color=RIGHT, lw=1.8, **named(language.say("charts.model")))
        name = language.say("charts.plan.everybody")
        ax.plot(cuts, everybody, color=WRONG, linestyle="--", lw=1.2, **named(name))
        ax.axhline(
            0, color=NEUTRAL, linestyle=":", lw=1.2, **named(language.say(f"{topic}.nobody"))
        )
        most = everybody[0]  # the share of positives, which no plan can beat
        ax.set(xlim=(0, cuts[-1]), ylim=(-0.25 * most, 1.05 * most))
        share_axis(ax.xaxis, language)
        number_axis(ax.yaxis, language)

    return chart_of(topic, draw, language.say(f"{topic}.caption"), language)


def scores_chart(
    ranking: Ranking,
    sides: list[str],
    threshold: float | None,
    language: Language,
    *,
    are_probabilities: bool,
) -> Chart:
    """`sides` names the positives and the negatives."""
    spread = histogram(ranking, are_probabilities=are_probabilities)

    def draw(ax: Axes) -> None:
        edges, ink = spread.edges, ax.xaxis.label.get_color()
        if ranking.negatives.total:
            ax.stairs(spread.negatives, edges, fill=True, fc=(NEUTRAL, 0.4), **named(sides[1]))
        if ranking.positives.total:
            look = {"fc": (RIGHT, 0.15), "ec": RIGHT, "lw": 1.8} | named(sides[0])
            ax.stairs(spread.positives, edges, fill=True).set(**look)
        if threshold is not None and edges[0] <= threshold <= edges[-1]:
            name = language.say("report.threshold")
            ax.axvline(threshold, color=ink, linestyle=":", linewidth=1.2, **named(name))
        number_axis(ax.xaxis, language, ticks=5 if are_probabilities else 4)
        share_axis(ax.yaxis, language)

    caption = language.say("charts.scores.caption")
    if spread.is_clipped:
        caption += " " + language.say("charts.scores.clipped")
    return chart_of("charts.scores", draw, caption, language)
