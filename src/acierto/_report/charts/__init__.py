"""Charts, for notebooks, image files and the page. Importing any of them loads Matplotlib."""

from typing import Any


def plot(record: Any, kind: Any, ax: Any, language: Any) -> Any:
    from acierto._report.charts.canvas import plot
    from acierto._report.results import document_of

    return plot(document_of(record, language), kind, ax)


def image(record: Any, format: str, language: Any) -> bytes:
    from acierto._report.charts.sheet import sheet
    from acierto._report.results import document_of

    return sheet(document_of(record, language), format)
