"""What the page and the notebook show of a result, apart from its curves."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from acierto._analysis.compare.contest import Contest, Difference
from acierto._analysis.decide.recommendation import Recommendation
from acierto._analysis.evaluate.assessment import Assessment
from acierto._analysis.evaluate.matrix_excerpt import MOST_SHOWN_WHOLE
from acierto._analysis.evaluate.tables import commonest_mistakes
from acierto._messages import Language
from acierto._report import words
from acierto._report.charts import range_view
from acierto._report.charts.matrix_view import MatrixView, decision_matrix, subject_matrix
from acierto._report.charts.names import whole_name
from acierto._report.charts.summary import Record, Summary, summary_of
from acierto._report.compare import comparison
from acierto._report.decide import decision
from acierto._report.document import TableBlock
from acierto._report.evaluate import evaluation, verdict
from acierto._report.page.tracks import Track, legend, tracks

_MOST_SLICES = 30
_MOST_MISTAKES = 10


@dataclass(frozen=True)
class Metrics:
    tracks: Sequence[Track]
    table: TableBlock | None = None  # with the baselines' figures

    @property
    def legend(self) -> Mapping[int, str]:
        return legend(self.tracks)


@dataclass(frozen=True)
class PageTable:
    table: TableBlock
    tracks: Sequence[Track] = ()  # one for each row
    track_column: int = 0  # the column whose figures they draw


@dataclass(frozen=True)
class Change:
    track: Track
    reference: str
    value: str
    interval: str
    p_value: str
    verdict: str


@dataclass(frozen=True)
class Duel:
    """One model against the reference."""

    title: str
    reference: str
    model: str
    changes: Sequence[Change]
    caption: str


@dataclass(frozen=True)
class Content:
    summary: Summary
    level: str
    matrix: MatrixView | None = None
    metrics: Metrics | None = None
    plans: PageTable | None = None
    recommends: bool = False  # the first of the plans
    listings: Sequence[PageTable] = ()
    duels: Sequence[Duel] = ()


def content_of(record: Record, language: Language) -> Content:
    summary = summary_of(record, language)
    if isinstance(record, Contest):
        duels = [_duel(record, model, language) for model in record.models]
        return Content(summary, words.level(record.sampling, language), duels=duels)
    level = words.level(record.subject.sampling, language)
    if isinstance(record, Recommendation):
        shown = tracks(range_view.decision_ranges(record, language), language)
        plans = replace(decision.plan_table(record, language), title=language.say("page.plans"))
        matrix, metrics = decision_matrix(record, language), Metrics(shown) if shown else None
        return Content(summary, level, matrix, metrics, PageTable(_headed(plans)), record.feasible)
    shown = tracks(range_view.metric_ranges(record, language), language)
    return Content(
        summary,
        level,
        subject_matrix(record.subject, language),
        Metrics(shown, evaluation.metric_table(record, language)),
        listings=list(_listings(record, language)),
    )


def _listings(assessment: Assessment, language: Language) -> Iterator[PageTable]:
    subject = assessment.subject

    def name(at: int) -> str:
        return whole_name(subject.labels[at], language)

    if subject.task != "binary":
        table = _headed(evaluation.class_table(assessment, language))
        order = verdict.weakest_classes(assessment)[: len(table.rows)]
        ranges = range_view.class_ranges(assessment, len(order), language)
        yield _tracked(_renamed(table, ([name(at)] for at in order)), ranges, language)
    is_matrix_partial = len(subject.labels) > MOST_SHOWN_WHOLE
    mistakes = is_matrix_partial and evaluation.mistake_table(subject, language, _MOST_MISTAKES)
    if mistakes:
        pairs = commonest_mistakes(subject, _MOST_MISTAKES)
        names = ([name(one.truth), name(one.predicted)] for one in pairs)
        yield PageTable(_renamed(_headed(mistakes), names))
    if slices := assessment.slices:
        table = evaluation.slice_table(assessment, slices, language, _MOST_SLICES)
        header = [table.header[0], *_headed(table).header[1:]]  # the first is the user's own
        table = replace(table, header=header)
        groups = (slices.groups.values[at] for at in slices.weakest_first[: len(table.rows)])
        names = ([" / ".join(whole_name(value, language) for value in one)] for one in groups)
        ranges = range_view.slice_ranges(assessment, slices, len(table.rows), language)
        yield _tracked(_renamed(table, names), ranges, language)


def _headed(table: TableBlock) -> TableBlock:
    return replace(table, header=[text[:1].upper() + text[1:] for text in table.header])


def _renamed(table: TableBlock, names: Iterable[Sequence[str]]) -> TableBlock:
    """A terminal has to shorten the names in the first columns; a page can wrap them."""
    rows = [[*own, *row[len(own) :]] for own, row in zip(names, table.rows, strict=True)]
    return replace(table, rows=rows)


def _tracked(
    table: TableBlock, ranges: Sequence[range_view.Range], language: Language
) -> PageTable:
    heading = words.metric_heading(ranges[0].metric, language, with_english=False)
    column = 1 + table.header[1:].index(heading)
    return PageTable(table, tracks(ranges, language), column)


def _duel(contest: Contest, model: str, language: Language) -> Duel:
    def change(track: Track, name: str, one: Difference) -> Change:
        return Change(
            track,
            words.figure(name, one.reference, language),
            words.figure(name, one.value, language),
            comparison.interval(name, one, language),
            comparison.p_value(one.p_value, 1 - contest.sampling.confidence, language),
            language.say(f"compare.verdicts.{one.verdict}") if one.is_tested else "",
        )

    shown = tracks(range_view.difference_ranges(contest, model, language), language)
    pairs = zip(shown, contest.models[model].items(), strict=True)
    return Duel(
        language.say("charts.differences.of_one", model=model, reference=contest.reference),
        whole_name(contest.reference, language),
        whole_name(model, language),
        [change(track, name, one) for track, (name, one) in pairs],
        comparison.model_table(contest, model, language).caption,
    )
