"""A report as translated blocks. The formats lay them out and compute nothing."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, Self

from acierto._analysis.model.base import Sample
from acierto._messages import Language
from acierto._report.cells import Cell
from acierto._report.lines import Line as Line
from acierto._report.lines import Link as Link
from acierto._report.matrix import MatrixView
from acierto._report.ranges import Range

Column = tuple[str, list[Cell]]  # a heading, and the cells under it


@dataclass(frozen=True)
class Sentences:
    """A section in words."""

    layout: ClassVar = "sentences"
    title: str
    items: Sequence[str]
    caption: str

    @property
    def paragraphs(self) -> list[list[Line]]:
        items = (Line(item, "note") for item in self.items)
        return [[Line(self.title, "heading"), *items], [Line(self.caption, "footer")]]


@dataclass(frozen=True)
class Table:
    layout: ClassVar = "listing"  # the macro of page/parts.jinja that draws it
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    title: str = ""
    caption: str = ""
    left: Sequence[int] = (0,)  # the columns of words; those of numbers align right
    ranges: Sequence[Range] = ()  # one for each row, which a page draws
    range_column: int = 0  # the column that holds their values
    marks_first_row: bool = False
    is_grouped: bool = False  # the first heading is the user's column, and keeps its case
    anchors: Sequence[str] = ()  # one for each row, which a page's links lead to
    style: str = ""  # a class in page/report.css

    @classmethod
    def of_columns(cls, columns: Iterable[Column], title: str, **others: Any) -> Self:
        header, contents = zip(*columns, strict=True)
        return cls(header, list(zip(*contents, strict=True)), title, **others)

    @property
    def texts(self) -> list[list[str]]:
        return [[cell.text for cell in row] for row in self.rows]


@dataclass(frozen=True)
class Ranges:
    """The main metrics, each as a point within its interval."""

    layout: ClassVar = "metrics"
    ranges: Sequence[Range]
    table: Table | None = None  # the same figures, with those of the baselines


class Change(NamedTuple):
    """A table's row for one metric. An untested difference has an interval with no value."""

    metric: Cell
    reference: Cell
    value: Cell
    difference: Cell
    interval: Cell
    p_value: Cell
    verdict: Cell


@dataclass(frozen=True)
class ChangeTable:
    """Something set against a reference, metric by metric."""

    layout: ClassVar = "changes"
    title: str
    names: tuple[str, str]  # the reference first
    table: Table  # whose rows are Changes, with their ranges


@dataclass(frozen=True)
class Detailed:
    """A section that a page has the room to show more fully than text has."""

    brief: Table | None
    full: Callable[[], Table | MatrixView | Ranges | ChangeTable | None]
    whole: Callable[[], Table] | None = None  # every row, for a workbook, if `full` leaves some out
    short: Table | None = None  # for a terminal, if `brief` is more than the verdict needs
    wide: Callable[[], Table] | None = None  # for Markdown, if `brief` leaves out columns


@dataclass(frozen=True)
class Folded:
    """A section that the verdict does not rest on: a page folds it away, a terminal omits it."""

    section: Table | Sentences | Detailed | None
    open_on_page: bool = False  # if only a terminal lacks the room


Section = Table | Sentences | Detailed | Folded | None
Block = Sequence[Line] | Table
Blocks = Iterable[Block]  # what text and Markdown lay out: a Document, or a lesson


@dataclass(frozen=True, kw_only=True)
class Document:
    """All that is shown of a result. What text does not need is built only when called."""

    kind: str  # its title is page.kind.KIND
    sample: Sample
    language: Language
    conclusion: Sequence[str]  # the first sentence is the answer; the rest support it
    page_conclusion: Callable[[], Sequence[str]]  # for a reader who did not run it
    requirements: Sequence[Line]
    sections: Sequence[Section]
    details: Sequence[Section] = ()  # on a page these follow the charts
    findings: Sequence[Line]
    footer: Sequence[str]
    next_call: str = ""  # a command to paste, to which the conclusion leads
    remarks: Sequence[str] = ()  # after the footer
    methods: Sequence[str | None]  # of its intervals, which a page names

    @property
    def unfolded(self) -> list[Table | Sentences | Detailed | None]:
        every = (*self.sections, *self.details)
        return [one.section if isinstance(one, Folded) else one for one in every]

    def __iter__(self) -> Iterator[Block]:
        return self._blocks(self.unfolded, self.findings, self.remarks)

    @property
    def in_markdown(self) -> Iterator[Block]:
        shown = (s.wide() if isinstance(s, Detailed) and s.wide else s for s in self.unfolded)
        return self._blocks(shown, self.findings, self.remarks)

    @property
    def in_brief(self) -> Iterator[Block]:
        """What a terminal shows by default."""
        every = (*self.sections, *self.details)
        shown = [
            one.short or one if isinstance(one, Detailed) else one
            for one in every
            if not isinstance(one, Folded)
        ]
        findings = [one.shortened if one.tone == "note" else one for one in self.findings]
        has_more = [one for one in self.unfolded if one] != [one for one in shown if one] or any(
            one.gist for one in self.findings if one.tone == "note"
        )
        hint = [self.language.say("report.folded")] if has_more else []
        return self._blocks(shown, findings, [*self.remarks, *hint])

    def _blocks(
        self,
        sections: Iterable[Table | Sentences | Detailed | None],
        findings: Sequence[Line],
        remarks: Sequence[str],
    ) -> Iterator[Block]:
        lead, *support = self.conclusion
        yield [Line(lead, "lead"), *map(Line, support)]
        yield [Line(self.next_call, "code")] if self.next_call else ()
        yield self.requirements
        for section in sections:
            block = section.brief if isinstance(section, Detailed) else section
            yield from block.paragraphs if isinstance(block, Sentences) else [block or ()]
        yield findings
        yield [Line(sentence, "footer") for sentence in (*self.footer, *remarks)]
