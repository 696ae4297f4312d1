"""A decision as a document."""

from dataclasses import replace
from typing import TYPE_CHECKING

from acierto._analysis.decide.recommendation import Recommendation
from acierto._messages import Language
from acierto._report import words
from acierto._report.cover import base_name
from acierto._report.decide import verdict
from acierto._report.decide.cuts import short_threshold
from acierto._report.decide.plans import decision_matrix, decision_ranges, plan_table
from acierto._report.deciles import decile_table
from acierto._report.document import Detailed, Document, Ranges

if TYPE_CHECKING:
    from acierto._report.charts.catalogue import Charts


def decision_document(plan: Recommendation, language: Language) -> Document:
    subject, plans = plan.subject, plan_table(plan, language)
    selection = plan.selection and replace(plan.selection, path=base_name(plan.selection.path))
    on_score = plan.chosen.threshold if plan.ranked_by == "score" else None

    def charts() -> "Charts":
        from acierto._report.decide.charts import decision_charts

        return decision_charts(plan, language)

    return Document(
        kind="decision",
        basis=replace(subject, threshold=on_score and short_threshold(plan, on_score)),
        language=language,
        conclusion=[*verdict.conclusion(plan, language), *verdict.advice(plan, language)],
        page_conclusion=lambda: verdict.conclusion(replace(plan, selection=selection), language),
        requirements=words.requirement_lines(plan.requirements, language, subject.sampling),
        sections=[
            Detailed(None, lambda: decision_matrix(plan, language)),
            Detailed(
                None, lambda: Ranges(decision_ranges(plan, language)) if plan.feasible else None
            ),
            Detailed(plans, lambda: replace(plans, title=language.say("page.plans"))),
            decile_table(plan.deciles, subject, language) if plan.deciles else None,
        ],
        findings=words.finding_lines(verdict.other_findings(plan), language),
        footer=words.footer(replace(subject, threshold=None), language),
        methods=[one.method for one in plan.metrics.values()],
        charts=charts,
    )
