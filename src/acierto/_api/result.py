"""What every result can do: be printed, rendered, saved and drawn."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath
from typing import TYPE_CHECKING, Any, Generic, Protocol, TypeVar

from acierto._analysis.records import Finding
from acierto._errors import refusal
from acierto._messages import Language
from acierto._output import PathLike, atomic
from acierto._reading.options import one_of, speaking

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from acierto._report.charts.catalogue import Charts
    from acierto._report.document import Blocks, Document


class _HasFindings(Protocol):
    @property
    def findings(self) -> Sequence[Finding]: ...


Record = TypeVar("Record", bound=_HasFindings)

TEXT_FORMATS = ("text", "json", "markdown", "html")
IMAGE_FORMATS = ("png", "svg", "pdf")
_EXTENSIONS = {"txt": "text", "md": "markdown", "htm": "html"}


def format_of(path: PathLike) -> str | None:
    extension = PurePath(path).suffix.lower().removeprefix(".")
    found = _EXTENSIONS.get(extension, extension)
    return found if found in (*TEXT_FORMATS, *IMAGE_FORMATS, "xlsx") else None


class Report(ABC):
    """Anything that can be laid out as text, Markdown or JSON."""

    @abstractmethod
    def _document(self, language: Language) -> "Blocks": ...

    @abstractmethod
    def _data(self, language: Language) -> dict[str, Any]: ...

    def _plain_data(self, language: Language) -> dict[str, Any]:
        from acierto._report.data import plain_data

        return dict(plain_data(self._data(language)))

    def _render(self, format: str, language: Language) -> str:
        from acierto._report.data import as_json
        from acierto._report.formats.markdown import as_markdown
        from acierto._report.formats.text import as_text

        if format == "json":
            return as_json(self._plain_data(language))
        if format == "text":
            return as_text(self._for_terminal(language))
        return as_markdown(self._document(language))

    def _for_terminal(self, language: Language) -> "Blocks":
        return self._document(language)


@dataclass(frozen=True, repr=False, eq=False)
class Result(Report, Generic[Record]):
    """The public face of a record of the analysis layer.

    Each kind imports its builders on use, so that only a report that draws waits for Matplotlib.
    """

    _record: Record
    _inputs: Sequence[str]  # the files that were read, which no output may replace
    _lang: str | None
    _full: bool = False  # whether the text report shows every table and note

    @property
    @abstractmethod
    def passed(self) -> bool: ...

    @property
    def findings(self) -> tuple[Finding, ...]:
        """What the reader should know, most serious first."""
        return tuple(replace(finding, _lang=self._lang) for finding in self._record.findings)

    def to_dict(self) -> dict[str, Any]:
        """The result as the JSON report has it: plain values, unrounded, with None for NaN.

        >>> import acierto
        >>> acierto.evaluate([0, 1, 1], [0, 1, 0]).to_dict()["counts"]
        {'tp': 1, 'fp': 0, 'fn': 1, 'tn': 1}
        """
        return self._plain_data(self._language(None))

    def render(self, format: str = "text", *, lang: str | None = None) -> str:
        """The report as "text", "markdown", "json" or "html", in "en" or "es".

        >>> import acierto
        >>> "Exhaustividad (recall)" in acierto.evaluate([0, 1], [0, 1]).render(lang="es")
        True
        """
        with speaking(lang or self._lang):
            one_of("format", format, TEXT_FORMATS)
            return self._render(format, self._language(lang))

    def save(self, path: PathLike, *, lang: str | None = None) -> None:
        """Write the report as .html, .md, .json, .txt or .xlsx; its charts as .png, .svg or .pdf.

        >>> import acierto
        >>> acierto.evaluate([0, 1, 1], [0, 1, 0]).save("report.md")
        """
        with speaking(lang or self._lang):
            if (found := format_of(path)) is None:
                raise refusal("errors.unknown_extension", path=str(path))
            self._save(path, found, self._language(lang))

    def plot(
        self,
        kind: str | None = None,
        ax: "Axes | None" = None,
        *,
        label: str | None = None,
        lang: str | None = None,
    ) -> "Axes":
        """Draw one chart, on `ax` if given, and return its Matplotlib axes.

        `label` names the model in the legend of a curve, and is the title of any other chart.

        >>> import acierto
        >>> acierto.evaluate([0, 1, 1], [0, 1, 0]).plot("confusion").figure.savefig("matrix.png")
        """
        from acierto._report.charts.canvas import plot

        with speaking(lang or self._lang):
            return plot(self._charts(self._language(lang)).by_kind, kind, ax, label)

    def __bool__(self) -> bool:
        """So that `assert result` fails when a gate does."""
        return self.passed

    def __repr__(self) -> str:
        return self.render().rstrip("\n")

    def _repr_html_(self) -> str:
        from acierto._report.page import notebook_html

        return notebook_html(self._document(self._language(None)))

    def _language(self, lang: str | None) -> Language:
        return Language.choose(lang or self._lang)

    @abstractmethod
    def _document(self, language: Language) -> "Document": ...

    @abstractmethod
    def _charts(self, language: Language) -> "Charts": ...

    def _for_terminal(self, language: Language) -> "Blocks":
        document = self._document(language)
        return document if self._full else document.in_brief

    def _render(self, format: str, language: Language) -> str:
        if format == "html":
            from acierto._report.page import html_page

            return html_page(self._document(language), self._charts(language))
        if format == "markdown":
            from acierto._report.formats.markdown import as_markdown

            return as_markdown(self._document(language).in_markdown)
        return super()._render(format, language)

    def _save(self, path: PathLike, format: str, language: Language) -> None:
        if format in IMAGE_FORMATS:
            from acierto._report.charts.sheet import sheet

            content = sheet(self._document(language), self._charts(language), format)
        elif format == "xlsx":
            from acierto._report.formats.workbook import as_workbook

            content = as_workbook(self._document(language))
        else:
            content = self._render(format, language).encode()
        with atomic(path, self._inputs) as draft:
            draft.write_bytes(content)
