"""A result as one self-contained HTML page, or as a fragment for a notebook."""

from base64 import b64encode
from collections.abc import Iterable
from functools import cache, partial
from hashlib import sha256
from importlib.resources import files
from typing import TYPE_CHECKING, Any

from jinja2 import Environment, FunctionLoader, StrictUndefined

from acierto._report.cover import cover_of
from acierto._report.document import Detailed, Document, Folded, Section, Table
from acierto._report.page.tracks import legend, tracks
from acierto._version import VERSION

if TYPE_CHECKING:
    from acierto._report.charts.catalogue import Charts

_PRINT_SIZES = (100, 85, 70, 55, 40, 25)  # percentages, each with its rule in page.css
# Widths in characters, on A4.
_PAPER, _WIDEST_COLUMN, _GAP, _TRACK = 110, 36, 3, 18


def html_page(document: Document, charts: "Charts") -> str:
    # Only the page draws curves, so a notebook does not wait for Matplotlib.
    from acierto._report.page.figures import drawing
    from acierto._report.page.slider import panel_of

    figures = {kind: drawing(chart, kind) for kind, chart in charts.among(charts.on_page).items()}
    slider = charts.slider and panel_of(charts.slider, figures, document.language)
    style = _asset("report.css") + _asset("page.css")
    script = _asset("slider.js") if slider else ""
    assets = {"style": style, "script": script, "policy": _policy(style, script)}
    return _filled(
        "page.jinja", document, figures=figures, title=charts.title, slider=slider, **assets
    )


def notebook_html(document: Document) -> str:
    """No script and no ids, and styles that reach nothing outside the fragment."""
    return _filled("notebook.jinja", document, style=_asset("report.css"))


def _filled(template: str, document: Document, **values: Any) -> str:
    every = (*document.sections, *document.details)
    warnings = (one for one in document.findings if one.tone != "note")
    return (
        _templates()
        .get_template(template)
        .render(
            values,
            cover=cover_of(document),
            notices=[*document.requirements, *(one.shortened for one in warnings)],
            notes=[one for one in document.findings if one.tone == "note" or one.gist],
            folded=_in_full(one.section for one in every if isinstance(one, Folded)),
            sections=_in_full(document.sections),
            details=_in_full(document.details),
            has_anchors=template == "page.jinja",  # a notebook's fragment has no ids
            tracks_of=partial(tracks, language=document.language),
            legend_of=legend,
            print_size=_print_size,
            lang=document.language.code,
            say=document.language.say,
            version=VERSION,
        )
    )


def _in_full(sections: Iterable[Section]) -> list[object]:
    blocks = (one.full() if isinstance(one, Detailed) else one for one in sections)
    return [block for block in blocks if block and not isinstance(block, Folded)]


def _print_size(table: Table) -> int:
    """The largest size at which a table fits the paper. Headings and long names wrap."""
    width = _TRACK if table.ranges else 0
    for at, heading in enumerate(table.header):
        texts = [*heading.split(), *(row[at].whole or row[at].text for row in table.rows)]
        width += _GAP + min(_WIDEST_COLUMN, max(map(len, texts), default=0))
    return next((size for size in _PRINT_SIZES if width * size <= _PAPER * 100), _PRINT_SIZES[-1])


def _policy(style: str, script: str) -> str:
    """The browser may run these two texts and nothing else, and may fetch nothing."""

    def source(text: str) -> str:
        return f"'sha256-{b64encode(sha256(text.encode()).digest()).decode()}'"

    scripts = f"script-src {source(script)}; " if script else ""
    return (
        f"default-src 'none'; style-src {source(style)}; {scripts}"
        "base-uri 'none'; form-action 'none'"
    )


@cache
def _templates() -> Environment:
    return Environment(
        loader=FunctionLoader(_asset),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )


@cache
def _asset(name: str) -> str:
    return files(__name__).joinpath(name).read_text(encoding="utf-8")
