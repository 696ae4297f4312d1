"""The confusion matrix as a chart."""

from functools import partial

from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from acierto._messages import Language
from acierto._report.charts.chart import NEUTRAL, RIGHT, WRONG, Chart
from acierto._report.matrix import MatrixView, Square

_INCHES_PER_CHARACTER = 0.085
_GAP = 0.02


def matrix_chart(view: MatrixView, language: Language) -> Chart:
    labels = _INCHES_PER_CHARACTER * max(map(len, view.predictions))
    digits = max(len(cell.count) for row in view.cells for cell in row)
    cell_width = max(0.45, _INCHES_PER_CHARACTER * digits + 0.08, 3.6 / len(view.predictions))
    is_slanted = labels > cell_width
    size = (
        0.7 + labels + cell_width * len(view.predictions),
        max(2.7, 0.42 * len(view.truths)) + 1 + (0.7 * labels if is_slanted else 0),
    )
    draw = partial(_draw, view, is_slanted, language)
    title = language.say("charts.confusion.title")
    if len(view.truths) < view.classes:
        title = language.say(
            "charts.some_classes", title=title, shown=len(view.truths), classes=view.classes
        )
    return Chart(title, view.caption, draw, size)


def _draw(view: MatrixView, is_slanted: bool, language: Language, ax: Axes) -> None:
    for row, cells in enumerate(view.cells):
        for column, cell in enumerate(cells):
            _draw_cell(ax, column, row, cell, is_large=len(cells) <= 3)
    ax.set_xticks(range(len(view.predictions)), view.predictions)
    ax.set_yticks(range(len(view.truths)), view.truths)
    if is_slanted:
        for label in ax.get_xticklabels():
            label.set(rotation=45, ha="right", rotation_mode="anchor")
    ax.set(xlim=(-0.5, len(view.predictions) - 0.5), ylim=(len(view.truths) - 0.5, -0.5))
    ax.set(xlabel=language.say("charts.predicted"), ylabel=language.say("charts.truth"))
    ax.spines[:].set_visible(False)
    ax.tick_params(length=0, pad=5)
    ax.grid(False)


def _draw_cell(ax: Axes, x: int, y: int, cell: Square, *, is_large: bool) -> None:
    colour = (RIGHT if cell.is_right else WRONG, cell.opacity) if cell.opacity else (NEUTRAL, 0.05)
    corner, side = (x - 0.5 + _GAP, y - 0.5 + _GAP), 1 - 2 * _GAP
    ax.add_artist(Rectangle(corner, side, side, facecolor=colour, linewidth=0))
    if not (cell.opacity or is_large):
        return
    write = partial(ax.text, x, ha="center", in_layout=False)
    weight = "bold" if cell.is_right else "normal"
    write(y, cell.count, va="bottom", size="x-large" if is_large else "small", weight=weight)
    detail = "\n".join(filter(None, (cell.share, cell.outcome)))
    write(y + 0.04, detail, va="top", size="small" if is_large else "x-small", linespacing=1.4)
