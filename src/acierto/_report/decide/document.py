"""A decision as a document."""

from dataclasses import replace
from typing import TYPE_CHECKING

from acierto._analysis.decide.recommendation import Recommendation
from acierto._messages import Language
from acierto._report import words
from acierto._report.cover import base_name
from acierto._report.decide import verdict
from acierto._report.decide.plans import decision_matrix, decision_ranges, plan_table
from acierto._report.document import Detailed, Document, Ranges

if TYPE_CHECKING:
    from acierto._report.charts.catalogue import Charts


def decision_document(plan: Recommendation, language: Language) -> Document:
    subject, plans = plan.subject, plan_table(plan, language)
    selection = plan.selection and replace(plan.selection, path=base_name(plan.selection.path))

    def charts() -> "Charts":
        from acierto._report.decide.charts import decision_charts

        return decision_charts(plan, language)

    return Document(
        kind="decision",
        basis=replace(subject, threshold=plan.chosen.threshold),
        language=language,
        conclusion=verdict.conclusion(plan, language),
        page_conclusion=lambda: verdict.conclusion(replace(plan, selection=selection), language),
        requirements=words.requirement_lines(plan.requirements, language),
        sections=[
            Detailed(None, lambda: decision_matrix(plan, language)),
            Detailed(
                None, lambda: Ranges(decision_ranges(plan, language)) if plan.feasible else None
            ),
            Detailed(plans, lambda: replace(plans, title=language.say("page.plans"))),
        ],
        findings=words.finding_lines(verdict.other_findings(plan), language),
        footer=words.footer(replace(subject, threshold=None), language),
        methods=[one.method for one in plan.metrics.values()],
        charts=charts,
    )
