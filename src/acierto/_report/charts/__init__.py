"""Charts, for notebooks, image files and the page. Matplotlib is loaded on first use."""

from typing import TYPE_CHECKING

from acierto._messages import Language
from acierto._report.charts.summary import Record

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def plot(record: Record, kind: str | None, ax: "Axes | None", language: Language) -> "Axes":
    """One chart, in the user's own Matplotlib style. With no `kind`, the result's main chart."""
    from acierto._report.charts.canvas import on_axes
    from acierto._report.charts.catalogue import chosen_chart

    return on_axes(chosen_chart(record, kind, language), ax)


def image(record: Record, format: str, language: Language) -> bytes:
    """The conclusion and the main charts on one sheet."""
    from acierto._report.charts.sheet import sheet

    return sheet(record, format, language)
