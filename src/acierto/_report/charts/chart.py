"""What a chart is before it is drawn, and the look that all charts share."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import FuncFormatter, MaxNLocator
from matplotlib.transforms import ScaledTranslation

from acierto._measures.counts import Counts
from acierto._messages import Language
from acierto._types import Floats

# Blue and orange stay apart under every common colour blindness. The page's styles repeat them.
RIGHT, WRONG, NEUTRAL = "#1f74c0", "#e0690f", "#7b8591"
SERIES = ((RIGHT, "-"), (WRONG, "--"), ("#009e73", "-."), ("#b8559b", ":"), ("#8a6d1d", "-"))

_LEGEND_CHARACTERS, _HANDLE_CHARACTERS = 56, 7

Projection = Callable[[Counts], tuple[Floats, Floats]]


@dataclass(frozen=True)
class Chart:
    title: str
    caption: str
    draw: Callable[[Axes], None]
    size: tuple[float, float] = (4.4, 3.7)  # inches; 10-point text then suits a phone's width
    projection: Projection | None = None  # where on the axes a threshold's counts lie
    labelled: Callable[[str], "Chart"] | None = None  # the chart with this name for the model


def chart_of(
    topic: str, plot: Callable[[Axes], None], caption: str, language: Language, **others: Any
) -> Chart:
    """With a frame and a legend. `topic` holds the messages `title`, `across` and `up`."""

    def draw(ax: Axes) -> None:
        frame(ax, language.say(f"{topic}.across"), language.say(f"{topic}.up"))
        plot(ax)
        legend(ax)

    return Chart(language.say(f"{topic}.title"), caption, draw, **others)


def frame(ax: Axes, across: str, up: str) -> None:
    ax.set(xlabel=across, ylabel=up, axisbelow=True)
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines[["left", "bottom"]].set_color(NEUTRAL)
    ax.grid(True, color=NEUTRAL, alpha=0.2, linewidth=0.6)
    ax.tick_params(length=0, pad=5)


def share_axis(axis: Axis, language: Language) -> None:
    def text(share: float, _place: int) -> str:
        return language.percent(round(share, 9), 0 if round(100 * share, 6) % 1 == 0 else 1)

    _ticks(axis, text)


def number_axis(axis: Axis, language: Language, ticks: int = 5) -> None:
    _ticks(axis, lambda value, _place: language.show(float(value) + 0.0), ticks)  # never -0


def unit_square(ax: Axes, language: Language) -> None:
    ax.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.03))
    share_axis(ax.xaxis, language)
    share_axis(ax.yaxis, language)


def legend(ax: Axes) -> None:
    """Under the axis title, where it can hide no data. An earlier chart's entries stay in it."""
    earlier = [text.get_text() for text in shown.get_texts()] if (shown := ax.get_legend()) else []
    entries = {}
    for one in (*ax.patches, *ax.lines):
        if one.get_gid() == "in_legend" or one.get_label() in earlier:
            entries[str(one.get_label())] = one
            one.set_gid(None)
    labels, handles = list(entries), list(entries.values())
    if not handles:
        return
    widths = sorted(len(label) + _HANDLE_CHARACTERS for label in labels)
    even = (math.ceil(len(labels) / rows) for rows in range(1, len(labels)))
    below = ax.transAxes + ScaledTranslation(0, -0.47, ax.figure.dpi_scale_trans)
    ax.legend(
        handles,
        labels,
        loc="upper center",
        bbox_to_anchor=(0.45, 0),
        bbox_transform=below,
        ncols=next((n for n in even if sum(widths[-n:]) <= _LEGEND_CHARACTERS), 1),
        frameon=False,
        fontsize="small",
        columnspacing=1.2,
        handletextpad=0.5,
    )


def named(label: str) -> dict[str, Any]:
    """Keywords that enter an artist in the legend, even if its label starts with an underscore."""
    return {"label": label, "gid": "in_legend"}


def _ticks(axis: Axis, text: Callable[[float, int], str], ticks: int = 5) -> None:
    axis.set_major_locator(MaxNLocator(ticks + 1, steps=[1, 2, 5, 10]))
    axis.set_major_formatter(FuncFormatter(text))
