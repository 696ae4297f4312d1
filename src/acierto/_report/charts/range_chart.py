"""Metrics, classes, slices or differences, each as a point within its interval."""

import math
from collections.abc import Sequence
from functools import partial
from itertools import cycle
from textwrap import fill

from matplotlib.axes import Axes

from acierto._messages import Language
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
from acierto._report.ranges import Range, span

_COLOURS = {"": RIGHT, "bad": WRONG, "unsure": NEUTRAL}
_MARKERS = {"": "o", "bad": "D", "unsure": "o"}
# Above, below and across the line, so that equal references do not hide one another.
_REFERENCES = (("v", -0.2), ("^", 0.2), ("|", 0.0))
_LONGEST_LINE = 24


def range_chart(ranges: Sequence[Range], title: str, axis: str, language: Language) -> Chart:
    """Figures without bounds, such as profit, are left out if there are others to share an axis."""
    shown = [one for one in ranges if one.is_bounded] or [
        one for one in ranges if one.metric == ranges[0].metric
    ]
    labels = [fill(one.label, _LONGEST_LINE) for one in shown]
    pitch = 0.14 + 0.16 * max(label.count("\n") + 1 for label in labels)
    size = (6.0, max(2.6, 1.5 + pitch * len(shown)))
    return Chart(title, "", partial(_draw, shown, labels, axis, language), size)


def _draw(
    ranges: Sequence[Range], labels: Sequence[str], axis: str, language: Language, ax: Axes
) -> None:
    frame(ax, axis, "")
    for row, one in enumerate(ranges):
        _draw_range(ax, row, one, language)
    _draw_references(ax, ranges)
    low, high = span(ranges)
    margin = 0.03 * (high - low)
    ax.set(xlim=(low - margin, high + margin), ylim=(len(ranges) - 0.4, -0.6))
    ax.set_yticks(range(len(ranges)), labels)
    ax.spines["left"].set_visible(False)
    number_axis(ax.xaxis, language, ticks=5 if high == 1 else 3)
    legend(ax)


def _draw_range(ax: Axes, row: int, one: Range, language: Language) -> None:
    estimate, colour = one.estimate, _COLOURS[one.tone]
    limits = [estimate.low, estimate.high]
    ax.plot(limits, [row, row], color=colour, alpha=0.4, linewidth=5, solid_capstyle="butt")
    face = "none" if one.tone == "unsure" else colour
    ax.plot(estimate.value, row, _MARKERS[one.tone], color=colour, markerfacecolor=face, zorder=3)
    ax.text(1.02, row, one.figure(language), transform=ax.get_yaxis_transform(), va="center")


def _draw_references(ax: Axes, ranges: Sequence[Range]) -> None:
    for name, (marker, shift) in zip(ranges[0].references, cycle(_REFERENCES)):
        values = [one.references[name] for one in ranges]
        if all(map(math.isnan, values)):
            continue
        if len(ranges[0].references) == 1 and len(set(values)) == 1:
            ax.axvline(values[0], color=NEUTRAL, linestyle="--", linewidth=1, **named(name))
            continue
        rows = [row + shift for row in range(len(ranges))]
        size = 11 if marker == "|" else 5
        ax.plot(values, rows, marker, color=NEUTRAL, markersize=size, mew=1.4, **named(name))
