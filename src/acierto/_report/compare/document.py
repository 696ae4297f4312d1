"""A comparison as a document."""

from typing import TYPE_CHECKING

from acierto._analysis.compare.contest import Contest
from acierto._messages import Language
from acierto._report import words
from acierto._report.compare import verdict
from acierto._report.compare.differences import model_section
from acierto._report.cover import Cover, cover_of
from acierto._report.document import Document

if TYPE_CHECKING:
    from acierto._report.charts.catalogue import Charts


def comparison_document(contest: Contest, language: Language) -> Document:
    models, basis = contest.models, contest.basis
    remarks = [language.say("compare.holm", models=len(models))] if len(models) > 1 else []

    def cover() -> Cover:
        told = verdict.headed_by_counts(contest, language)
        methods = (one.method for by_metric in models.values() for one in by_metric.values())
        return cover_of(
            "comparison",
            told,
            basis,
            language,
            threshold=basis.threshold,
            methods=methods,
            remarks=remarks,
        )

    def charts() -> "Charts":
        from acierto._report.compare.charts import comparison_charts

        return comparison_charts(contest, language)

    return Document(
        language=language,
        conclusion=verdict.conclusion(contest, language),
        requirements=verdict.gate_lines(contest, language),
        sections=[model_section(contest, model, language) for model in models],
        findings=words.finding_lines(contest.findings, language),
        footer=words.footer(basis.counted, basis.positive_label, basis.threshold, language)
        + remarks,
        cover=cover,
        charts=charts,
    )
