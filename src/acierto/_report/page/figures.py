"""Charts as SVG within the page, with the means to find a threshold on them."""

import re
import warnings
from dataclasses import dataclass
from xml.etree import ElementTree

import numpy as np
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.transforms import Affine2D, Bbox, Transform

from acierto._measures.counts import Counts
from acierto._report.charts.canvas import INK, MUTED, draw, house_style, saved
from acierto._report.charts.chart import Chart

# In points. Every plot has the same frame, so that they line up side by side. Matplotlib drops
# lines that leave the canvas, so it has room to spare for any legend.
_WIDTH, _HEIGHT = 600, 450
_FRAME = Bbox.from_bounds(150, 230, 296, 220)
_PLOT = Bbox.from_extents(202, 268, 432, 444)
_POINTS_PER_INCH = 72

_LONG_DECIMALS = re.compile(r"(\.\d\d)\d+")
_THEMED = {INK: "currentColor", MUTED: "currentColor"}


@dataclass(frozen=True)
class Drawing:
    chart: Chart
    svg: Markup
    to_svg: Transform  # from the chart's data
    plot: tuple[float, float, float, float]  # left, top, right, bottom

    def places(self, counts: Counts) -> list[list[float] | None]:
        """Where each of these plans lies on the curve; None where it is undefined."""
        assert self.chart.projection is not None
        points = self.to_svg.transform(np.column_stack(self.chart.projection(counts)))
        return [point.round(1).tolist() if np.isfinite(point).all() else None for point in points]


def drawing(chart: Chart, name: str) -> Drawing:
    """`name` keeps the drawing's ids apart from those of the others on the page."""
    with house_style(text_as_text=True), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the browser supplies the letters
        figure = Figure((_WIDTH / _POINTS_PER_INCH, _HEIGHT / _POINTS_PER_INCH), _POINTS_PER_INCH)
        ax = figure.add_axes(_PLOT.transformed(figure.transFigure.inverted()).bounds)
        draw(chart, ax)
        figure.patch.set_visible(False)
        ax.patch.set_visible(False)
        root = ElementTree.fromstring(saved(figure, "svg"))
        view = _view(ax)
    _make_inline(root, name)
    root.attrib = {"viewBox": view, "role": "img", "aria-label": chart.title}
    downwards = Affine2D().scale(1, -1).translate(0, _HEIGHT)
    return Drawing(
        chart,
        Markup(ElementTree.tostring(root, encoding="unicode")),
        ax.transData + downwards,
        (_PLOT.x0, _HEIGHT - _PLOT.y1, _PLOT.x1, _HEIGHT - _PLOT.y0),
    )


def _view(ax: Axes) -> str:
    """The usual frame, grown to hold the legend and any wide labels."""
    held = ax.get_tightbbox() or _PLOT
    box = Bbox.union([_FRAME, held])
    return f"{box.x0:.1f} {_HEIGHT - box.y1:.1f} {box.width:.1f} {box.height:.1f}"


def _make_inline(root: ElementTree.Element, name: str) -> None:
    """The page's policy forbids styles other than its own, so they become attributes."""
    for element in list(root.iter()):
        element[:] = [one for one in element if _local(one.tag) not in ("metadata", "style")]
        element.tag, element.tail = _local(element.tag), None
        if element.tag != "text":
            element.text = None
        given = {_local(key): value for key, value in element.items()}
        given |= _declarations(given.pop("style", ""))
        if element.tag == "g":
            given.pop("id", None)
        element.attrib = {key: _attribute(key, value, name) for key, value in given.items()}


def _declarations(style: str) -> dict[str, str]:
    parts = (declaration.partition(":") for declaration in style.split(";") if declaration)
    found = {key.strip(): value.strip() for key, _, value in parts}
    found.pop("font-family", None)
    return found


def _attribute(key: str, value: str, name: str) -> str:
    if key == "id":
        return f"{name}-{value}"
    if key in ("href", "clip-path"):
        return value.replace("#", f"#{name}-")
    if key in ("d", "x", "y"):
        return " ".join(_LONG_DECIMALS.sub(r"\1", value).split())
    return _THEMED.get(value, value)


def _local(name: str) -> str:
    return name.rpartition("}")[2]
