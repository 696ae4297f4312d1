"""The conclusion and the main charts on one sheet, as PNG, SVG or PDF."""

from collections.abc import Sequence
from textwrap import wrap
from typing import NamedTuple

from matplotlib.figure import Figure

from acierto._report.charts.canvas import INK, MUTED, house_style, keep_literal, on_axes, saved
from acierto._report.charts.catalogue import Charts
from acierto._report.charts.chart import Chart
from acierto._report.cover import cover_of
from acierto._report.document import Document, Line
from acierto._version import VERSION

_WIDTH, _MARGIN, _PADDING = 11.5, 0.45, 0.18  # inches
_WIDEST_HALF = 6.2
_MOST_CHARTS = 4
_WARNING = "#9a4300"


class _Paragraph(NamedTuple):
    text: str
    points: float
    colour: str = INK
    weight: str = "normal"

    def lines(self, width: float) -> list[str]:
        character = self.points / 72 * (0.62 if self.weight == "bold" else 0.55)
        return wrap(self.text, int((width - 2 * _MARGIN) / character))

    def height(self, width: float) -> float:
        return self.points / 72 * (1.35 * len(self.lines(width)) + 0.5)


def sheet(document: Document, charts: Charts, format: str) -> bytes:
    cover = cover_of(document)
    rows = _in_rows(list(charts.among(charts.on_sheet).values())[:_MOST_CHARTS])
    width = max(_WIDTH, *(row[0].size[0] + 2 * _MARGIN for row in rows))
    head = _head(cover.conclusion, [*document.requirements, *document.findings])
    foot = [_Paragraph(f"{cover.footer[0]} acierto {VERSION}", 8.5, MUTED)]
    top, bottom = (_MARGIN + sum(one.height(width) for one in part) for part in (head, foot))
    heights = [max(chart.size[1] for chart in row) + 0.7 for row in rows]
    height = top + sum(heights) + bottom
    with house_style():
        figure = Figure((width, height))
        side = (_MARGIN - _PADDING) / width
        area = (side, bottom / height, 1 - 2 * side, sum(heights) / height)
        figure.set_layout_engine("constrained", rect=area, w_pad=_PADDING, h_pad=_PADDING)
        _draw_rows(figure, rows, heights)
        _write(figure, head, height - _MARGIN)
        _write(figure, foot, bottom - _PADDING)
        keep_literal(figure)
        return saved(figure, format)


def _head(conclusion: Sequence[str], notices: Sequence[Line]) -> list[_Paragraph]:
    lead, *support = conclusion
    alarms = ("warning", "failed")
    return [
        _Paragraph(lead, 15, weight="bold"),
        *([_Paragraph(" ".join(support), 11, MUTED)] if support else []),
        *(_Paragraph(n.text, 10, _WARNING if n.tone in alarms else MUTED) for n in notices),
    ]


def _in_rows(charts: Sequence[Chart]) -> list[list[Chart]]:
    """Two to a row, except for those that need it all."""
    rows: list[list[Chart]] = []
    for chart in charts:
        if rows and len(rows[-1]) == 1 and max(rows[-1][0].size[0], chart.size[0]) <= _WIDEST_HALF:
            rows[-1].append(chart)
        else:
            rows.append([chart])
    return rows


def _draw_rows(figure: Figure, rows: Sequence[Sequence[Chart]], heights: Sequence[float]) -> None:
    grid = figure.add_gridspec(len(rows), height_ratios=heights)
    for at, row in enumerate(rows):
        cells = grid[at].subgridspec(1, len(row))
        for place, chart in enumerate(row):
            on_axes(chart, figure.add_subplot(cells[place]))


def _write(figure: Figure, paragraphs: Sequence[_Paragraph], top: float) -> None:
    width, height = figure.get_size_inches()
    for one in paragraphs:
        look = {"size": one.points, "color": one.colour, "weight": one.weight, "va": "top"}
        figure.text(
            _MARGIN / width, top / height, "\n".join(one.lines(width)), look, linespacing=1.35
        )
        top -= one.height(width)
