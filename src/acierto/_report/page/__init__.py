"""A result as one self-contained HTML page, or as a fragment for a notebook."""

from base64 import b64encode
from collections.abc import Iterable
from functools import cache, partial
from hashlib import sha256
from importlib.resources import files
from typing import TYPE_CHECKING, Any

from jinja2 import Environment, FunctionLoader, StrictUndefined

from acierto._report.cover import cover_of
from acierto._report.document import Detailed, Document, Folded, Section
from acierto._report.page.tracks import legend, tracks
from acierto._report.page.wide_tables import fits_a_phone, split_to_fit
from acierto._version import VERSION

if TYPE_CHECKING:
    from acierto._report.charts.catalogue import Charts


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
    folded = (one for one in (*document.sections, *document.details) if isinstance(one, Folded))
    warnings = (one for one in document.findings if one.tone != "note")
    return (
        _templates()
        .get_template(template)
        .render(
            values,
            cover=cover_of(document),
            notices=[*document.requirements, *(one.shortened for one in warnings)],
            notes=[one for one in document.findings if one.tone == "note" or one.gist],
            folded=_in_full(one.section for one in folded if not one.open_on_page),
            sections=_in_full(document.sections),
            details=_in_full(document.details),
            has_anchors=template == "page.jinja",  # a notebook's fragment has no ids
            tracks_of=partial(tracks, language=document.language),
            legend_of=legend,
            split_to_fit=split_to_fit,
            fits_a_phone=fits_a_phone,
            lang=document.language.code,
            say=document.language.say,
            version=VERSION,
        )
    )


def _in_full(sections: Iterable[Section]) -> list[object]:
    shown = (
        one.section if isinstance(one, Folded) and one.open_on_page else one for one in sections
    )
    blocks = (one.full() if isinstance(one, Detailed) else one for one in shown)
    return [block for block in blocks if block and not isinstance(block, Folded)]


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
    templates = Environment(
        loader=FunctionLoader(_asset),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return templates


@cache
def _asset(name: str) -> str:
    return files(__name__).joinpath(name).read_text(encoding="utf-8")
