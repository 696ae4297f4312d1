"""An evaluation as a document."""

from collections.abc import Iterator

from acierto._analysis.evaluate.assessment import Assessment
from acierto._analysis.evaluate.tables import commonest_mistakes, matrix_of
from acierto._analysis.model.base import Model
from acierto._analysis.model.entities import Entities
from acierto._measures.wording import in_words_of
from acierto._messages import Language
from acierto._report import cells, words
from acierto._report.binary_table import binary_table
from acierto._report.deciles import decile_section
from acierto._report.document import Detailed, Document, Folded, Section, Table
from acierto._report.evaluate import verdict
from acierto._report.evaluate.entities import error_table
from acierto._report.evaluate.groups import class_table
from acierto._report.evaluate.metrics import absent_intervals, metric_section
from acierto._report.evaluate.slices import gate_lines, slice_sections, with_link
from acierto._report.evaluate.spots import spot_sections
from acierto._report.matrix import model_matrix

_MOST_CLASSES_IN_MATRIX = 10
_WIDEST_MATRIX = 100
_MISTAKES_IN_TEXT, _MISTAKES_ON_PAGE = 5, 10


def evaluation_document(assessment: Assessment, language: Language) -> Document:
    language = in_words_of(assessment.asked, language)
    model = assessment.model
    matrix, found = _matrix_table(model, language), verdict.other_findings(assessment)
    counts = Detailed(matrix, lambda: model_matrix(model.as_given, language))
    return Document(
        kind="evaluation",
        sample=model,
        language=language,
        conclusion=verdict.conclusion(assessment, language),
        page_conclusion=lambda: verdict.headed_by_counts(assessment, language),
        requirements=[
            *words.requirement_lines(assessment.requirements, language),
            *gate_lines(assessment, language),
        ],
        sections=[
            Folded(counts, open_on_page=True)
            if matrix and (assessment.slices or assessment.deciles) and model.prevalence is None
            else counts,
            metric_section(assessment, language),
            decile_section(assessment.deciles, model, assessment.flat_prices, language)
            if assessment.deciles
            else None,
            *(spot_sections(assessment.exploration, language) if assessment.exploration else ()),
            *slice_sections(assessment, language),
        ],
        details=list(_details(assessment, language, has_matrix=matrix is not None)),
        findings=[
            with_link(line, finding, assessment.slices, language)
            for line, finding in zip(words.finding_lines(found, language), found, strict=True)
        ]
        + absent_intervals(assessment, language),
        footer=words.footer(model, language),
        methods=[one.method for one in assessment.metrics.values()],
    )


def _details(assessment: Assessment, language: Language, *, has_matrix: bool) -> Iterator[Section]:
    model = assessment.model
    if model.kind != "binary" and not model.only_acts:
        classes = class_table(assessment, language)
        yield Detailed(
            classes, lambda: classes, lambda: class_table(assessment, language, is_whole=True)
        )
        yield Detailed(
            None if has_matrix else _mistake_table(model, _MISTAKES_IN_TEXT, language),
            lambda: _mistake_table(model, _MISTAKES_ON_PAGE, language),
        )
    if isinstance(model, Entities):
        yield error_table(model, language)


def _matrix_table(model: Model, language: Language) -> Table | None:
    if len(model.labels) > _MOST_CLASSES_IN_MATRIX or (matrix := matrix_of(model)) is None:
        return None
    if model.positive_index is not None:
        return binary_table(matrix, model.labels, model.positive_index, language)
    labels = [cells.label(language, label) for label in model.labels]
    rows = [
        [label, *(cells.count(mass, language) for mass in row)]
        for label, row in zip(labels, matrix, strict=True)
    ]
    table = Table([language.say("report.axes"), *(label.text for label in labels)], rows)
    width = sum(
        max(map(len, column)) + 2 for column in zip(table.header, *table.texts, strict=True)
    )
    return table if width <= _WIDEST_MATRIX else None


def _mistake_table(model: Model, most: int, language: Language) -> Table | None:
    rows = [
        [
            cells.label(language, model.labels[mistake.truth]),
            cells.label(language, model.labels[mistake.predicted]),
            cells.count(mistake.mass, language),
        ]
        for mistake in commonest_mistakes(model, most)
    ]
    headings = [language.say(f"report.{word}") for word in ("truth", "predicted", "rows")]
    return Table(headings, rows, language.say("report.mistakes"), left=(0, 1)) if rows else None
