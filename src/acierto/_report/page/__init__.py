"""A result as one self-contained HTML page, or as a fragment for a notebook."""

from base64 import b64encode
from functools import cache
from hashlib import sha256
from importlib.resources import files
from typing import Any

from jinja2 import Environment, FunctionLoader, StrictUndefined

from acierto._messages import Language
from acierto._report.charts.summary import Record
from acierto._report.page.content import content_of
from acierto._version import VERSION


def page(record: Record, language: Language) -> str:
    # Only the page draws curves, so a notebook does not wait for Matplotlib.
    from acierto._report.page.figures import figures_of
    from acierto._report.page.slider import slider_of

    figures = figures_of(record, language)
    slider = slider_of(record, figures, language)
    style = _asset("report.css") + _asset("page.css")
    script = _asset("slider.js") if slider else ""
    return _filled(
        "page.jinja",
        record,
        language,
        figures=figures,
        slider=slider,
        style=style,
        script=script,
        policy=_policy(style, script),
    )


def notebook_fragment(record: Record, language: Language) -> str:
    """No script and no ids, and styles that reach nothing outside the fragment."""
    return _filled("notebook.jinja", record, language, style=_asset("report.css"))


def _filled(template: str, record: Record, language: Language, **values: Any) -> str:
    content = content_of(record, language)
    return (
        _templates()
        .get_template(template)
        .render(values, content=content, lang=language.code, say=language.say, version=VERSION)
    )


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
