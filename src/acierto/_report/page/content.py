"""What the page and the notebook show of a result, apart from its curves."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from acierto._analysis.assessment import Assessment
from acierto._analysis.comparison import Contest, Difference
from acierto._analysis.decision import Recommendation
from acierto._messages import Language
from acierto._report import comparison, decision, evaluation, words
from acierto._report.charts import range_view
from acierto._report.charts.matrix_view import MatrixView, decision_matrix, subject_matrix
from acierto._report.charts.summary import Record, Summary, summary_of
from acierto._report.document import Table
from acierto._report.page.tracks import Track, legend, tracks

_MOST_SLICES = 30
_MOST_MISTAKES = 10


@dataclass(frozen=True)
class Metrics:
    tracks: Sequence[Track]
    table: Table | None = None  # with the baselines' figures

    @property
    def legend(self) -> Mapping[int, str]:
        return legend(self.tracks)


@dataclass(frozen=True)
class Listing:
    table: Table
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
    plans: Listing | None = None
    recommends: bool = False  # the first of the plans
    listings: Sequence[Listing] = ()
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
        return Content(summary, level, matrix, metrics, Listing(plans), record.feasible)
    shown = tracks(range_view.metric_ranges(record, language), language)
    return Content(
        summary,
        level,
        subject_matrix(record.subject, language),
        Metrics(shown, evaluation.metric_table(record, language)),
        listings=list(_listings(record, language)),
    )


def _listings(assessment: Assessment, language: Language) -> Iterator[Listing]:
    subject = assessment.subject
    if subject.task != "binary":
        table = evaluation.class_table(assessment, language)
        yield _tracked(
            table, range_view.class_ranges(assessment, len(table.rows), language), language
        )
        if mistakes := evaluation.mistake_table(subject, language, _MOST_MISTAKES):
            yield Listing(mistakes)
    if slices := assessment.slices:
        table = evaluation.slice_table(assessment, slices, language, _MOST_SLICES)
        caption = f"{language.say('page.line_is_all_rows')} {table.caption}"
        ranges = range_view.slice_ranges(assessment, slices, len(table.rows), language)
        yield _tracked(replace(table, caption=caption), ranges, language)


def _tracked(table: Table, ranges: Sequence[range_view.Range], language: Language) -> Listing:
    heading = words.metric_heading(ranges[0].metric, language, with_english=False)
    column = 1 + table.header[1:].index(heading)
    return Listing(table, tracks(ranges, language), column)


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
        words.cell(contest.reference, language),
        words.cell(model, language),
        [change(track, name, one) for track, (name, one) in pairs],
        comparison.model_table(contest, model, language).caption,
    )
