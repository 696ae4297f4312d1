"""Drawing a chart: on the user's axes in their style, or into a file in ours."""

import io
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace

from matplotlib import font_manager, style
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text

from acierto._errors import refusal
from acierto._report.charts.chart import Chart

INK, MUTED = "#1c2530", "#55606d"

# Matplotlib's own font has no Chinese, Japanese or Korean; any of these fills the gaps.
_FALLBACK_FONTS = ("Noto Sans CJK JP", "Arial Unicode MS", "Microsoft YaHei", "Malgun Gothic")
_NO_DATE = {"svg": {"Date": None}, "pdf": {"CreationDate": None}, "png": {}}


def plot(charts: Mapping[str, Chart], kind: str | None, ax: Axes | None, label: str | None) -> Axes:
    """One chart, in the user's own Matplotlib style. With no `kind`, the result's main chart."""
    if kind is None:
        kind = next(iter(charts))
    if not isinstance(kind, str) or kind not in charts:
        raise refusal("charts.unavailable", kind=kind, kinds=list(charts))
    chart = charts[kind]
    if label is not None:
        chart = chart.labelled(label) if chart.labelled else replace(chart, title=label)
    return on_axes(chart, ax)


def on_axes(chart: Chart, ax: Axes | None) -> Axes:
    if ax is None:
        # Only pyplot's figures show by themselves in a notebook. With no display it uses Agg.
        from matplotlib import pyplot

        width, height = chart.size
        ax = pyplot.figure(figsize=(width + 0.8, height + 0.6), layout="constrained").add_subplot()
    ax.set_title(chart.title, loc="left", weight="bold", pad=10)
    return draw(chart, ax)


def draw(chart: Chart, ax: Axes) -> Axes:
    chart.draw(ax)
    keep_literal(ax)
    return ax


def keep_literal(artist: Artist) -> None:
    """Labels are the user's text, in which dollars and backslashes are not mathematics."""
    for text in artist.findobj(Text):
        text.set(parse_math=False, usetex=False)


@contextmanager
def house_style(*, text_as_text: bool = False) -> Iterator[None]:
    """The same look whatever the user's settings are, which are restored afterwards."""
    installed = set(font_manager.get_font_names())
    settings = {
        "font.family": ["DejaVu Sans", *(name for name in _FALLBACK_FONTS if name in installed)],
        "text.color": INK,
        "axes.labelcolor": INK,
        "axes.titlesize": 11,
        "xtick.labelcolor": MUTED,
        "ytick.labelcolor": MUTED,
        "pdf.fonttype": 42,
        "svg.fonttype": "none" if text_as_text else "path",
        "svg.hashsalt": "acierto",  # otherwise the ids are random
    }
    with style.context(["default", settings]):
        yield


def saved(figure: Figure, format: str) -> bytes:
    content = io.BytesIO()
    figure.savefig(content, format=format, dpi=150, metadata=_NO_DATE[format])
    return content.getvalue()
