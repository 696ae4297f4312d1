"""What happens as the threshold falls: precision-recall, ROC, cumulative gain and profit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import cycle, islice

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from acierto._analysis.model.curves import curve, extremes
from acierto._analysis.records import Estimate
from acierto._measures.catalogue import traits_of
from acierto._measures.counts import Counts
from acierto._measures.labels import Prices, flag_rate, fpr, precision, prevalence, profit, recall
from acierto._measures.wording import companions
from acierto._messages import Language
from acierto._report import words
from acierto._report.charts.chart import (
    NEUTRAL,
    SERIES,
    WRONG,
    Chart,
    Projection,
    chart_of,
    named,
    number_axis,
    unit_square,
)
from acierto._tally.ranking import Ranking
from acierto._types import Floats

_CURVE_WIDTH = 1.8
_MARKERS = ("o", "s", "^", "D", "v", "P", "X", "*", "<", ">")
PROJECTIONS: Mapping[str, Projection] = {
    "precision_recall": lambda counts: (recall(counts), precision(counts)),
    "roc": lambda counts: (fpr(counts), recall(counts)),
    "gain": lambda counts: (flag_rate(counts), recall(counts)),
}


@dataclass(frozen=True)
class Lines:
    """The rankings to draw, and the points to mark, by their names in the legend."""

    rankings: Mapping[str, Ranking]
    points: Mapping[str, Counts] = field(default_factory=dict)
    threshold: float | None = None  # which every line passes through exactly
    note: str = ""
    areas: Mapping[str, Estimate] = field(default_factory=dict)  # under each ROC curve
    asked: Sequence[str] = ()  # the metrics that the user named, whose words the axes take

    def labelled(self, label: str) -> "Lines":
        """With this name for a lone curve, and before the name of anything else."""
        names = {name: f"{label}: {name}" for name in (*self.rankings, *self.points)}
        names |= dict.fromkeys(self.rankings, label) if len(self.rankings) == 1 else {}
        return replace(
            self,
            rankings={names[name]: one for name, one in self.rankings.items()},
            points={names[name]: one for name, one in self.points.items()},
            areas={names[name]: one for name, one in self.areas.items()},
        )


def curve_chart(kind: str, lines: Lines, language: Language) -> Chart:
    caption = f"{language.say(f'charts.{kind}.caption')} {lines.note}".strip()
    draw = partial(_draw_curves, kind, lines, language)
    return chart_of(
        f"charts.{kind}",
        draw,
        caption,
        language,
        size=(4.4, 3.5 + 0.2 * (len(lines.rankings) + len(lines.points) // 2)),
        projection=PROJECTIONS[kind],
        labelled=lambda label: curve_chart(kind, lines.labelled(label), language),
    )


def profit_chart(prices: Prices, budget: float | None, lines: Lines, language: Language) -> Chart:
    def projection(counts: Counts) -> tuple[Floats, Floats]:
        return counts.flagged, profit(prices)(counts)

    (ranking,) = lines.rankings.values()
    across, up = projection(curve(ranking, [lines.threshold]).counts)
    marked = [float(counts.flagged) for counts in lines.points.values()]
    reach = _useful_reach(across, up, marked)

    def draw(ax: Axes) -> None:
        _draw_lines(ax, lines, projection)
        _draw_chance(ax, across[[0, -1]], up[[0, -1]], language)
        if budget is not None and budget < reach:
            ax.axvline(budget, color=WRONG, linestyle=":", **named(language.say("charts.budget")))
        if reach < across[-1]:
            shown = np.r_[up[across <= reach], np.interp(reach, across, up)]
            margin = np.ptp(shown) / 20
            ax.set(xlim=(-reach / 50, reach), ylim=(shown.min() - margin, shown.max() + margin))
        number_axis(ax.xaxis, language, ticks=4)
        number_axis(ax.yaxis, language)

    key = "charts.profit.caption_with_misses" if prices.miss_cost else "charts.profit.caption"
    caption = language.say(key, **{name: float(price) for name, price in vars(prices).items()})
    if reach < across[-1]:
        caption += " " + language.say(
            "charts.profit.zoomed", rows=words.amount(across[-1], language)
        )
    return chart_of("charts.profit", draw, caption, language, projection=projection)


def _useful_reach(flagged: Floats, earned: Floats, marked: Sequence[float]) -> float:
    """With rare positives all the profit is in the first few rows, so the axis ends soon after.

    The slider's script does the same for the reader's prices.
    """
    paying = flagged[earned >= min(0, earned[0])]
    reach = 1.25 * max(*paying, *marked, flagged[1])
    return float(reach if reach < flagged[-1] / 2 else flagged[-1])


def _draw_curves(kind: str, lines: Lines, language: Language, ax: Axes) -> None:
    if kind == "roc":
        lines = _with_areas(lines, language)
        for up, across in companions(map(traits_of, lines.asked))[:1]:
            name = words.metric_name(across.plain_name, language)
            ax.set_xlabel(name if across.measure.better == "lower" else f"1 − {name.lower()}")
            ax.set_ylabel(words.metric_name(up.plain_name, language))
    _draw_lines(ax, lines, PROJECTIONS[kind])
    shares = {round(float(prevalence(extremes(one))[0]), 9) for one in lines.rankings.values()}
    if kind != "precision_recall":
        _draw_chance(ax, (0, 1), (0, 1), language)
    elif len(shares) == 1:  # guessing has the precision of the share of positives
        _draw_chance(ax, (0, 1), [*shares, *shares], language)
    unit_square(ax, language)


def _with_areas(lines: Lines, language: Language) -> Lines:
    def entry(name: str) -> str:
        if (area := lines.areas.get(name)) is None:
            return name
        text = f"{name}: AUC {language.number(area.value)}"
        return text if area.reason else f"{text} ({words.interval('roc_auc', area, language)})"

    return replace(lines, rankings={entry(name): one for name, one in lines.rankings.items()})


def _draw_lines(ax: Axes, lines: Lines, projection: Projection) -> None:
    """What is drawn over an earlier chart goes on with the next colours and markers."""
    curves = sum(line.get_linewidth() == _CURVE_WIDTH for line in ax.lines)
    points = sum(line.get_marker() in _MARKERS for line in ax.lines)
    looks, markers = islice(cycle(SERIES), curves, None), islice(cycle(_MARKERS), points, None)
    for (name, ranking), (colour, dashes) in zip(lines.rankings.items(), looks, strict=False):
        across, up = projection(curve(ranking, [lines.threshold]).counts)
        # Precision does not run straight between two thresholds; these steps enclose its average.
        style = "steps-pre" if projection is PROJECTIONS["precision_recall"] else "default"
        if style == "steps-pre":
            up[0] = up[1]
        ax.plot(
            across, up, color=colour, ls=dashes, drawstyle=style, lw=_CURVE_WIDTH, **named(name)
        )
    ink = ax.xaxis.label.get_color()
    for (name, counts), marker in zip(lines.points.items(), markers, strict=False):
        ax.plot(*projection(counts), marker, color=ink, zorder=4, **named(name))


def _draw_chance(ax: Axes, across: ArrayLike, up: ArrayLike, language: Language) -> None:
    name = language.say("report.baseline.random")
    ax.plot(across, up, color=NEUTRAL, linestyle="--", linewidth=1, zorder=1, **named(name))
