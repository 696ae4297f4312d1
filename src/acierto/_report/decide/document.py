"""A decision as a document: which rows to flag, or which answers to accept."""

from dataclasses import replace
from typing import TypeVar

from acierto._analysis.decide.acceptance import Acceptance
from acierto._analysis.decide.actions import ActionChoice
from acierto._analysis.decide.label_thresholds import LabelChoice
from acierto._analysis.decide.recommendation import Recommendation
from acierto._messages import Language
from acierto._report import words
from acierto._report.cover import base_name
from acierto._report.decide import acceptance, actions, label_thresholds, verdict
from acierto._report.decide.cuts import short_threshold
from acierto._report.decide.plans import decision_matrix, decision_ranges, plan_table
from acierto._report.deciles import decile_section
from acierto._report.document import Detailed, Document, Folded, Ranges

_Decision = TypeVar("_Decision", Recommendation, Acceptance, ActionChoice, LabelChoice)
_MOST_ROWS = 15  # of a table in the terminal


def decision_document(plan: Recommendation, language: Language) -> Document:
    model, plans = plan.model, plan_table(plan, language)
    on_score = plan.chosen.threshold if plan.ranked_by == "score" else None
    return Document(
        kind="decision",
        sample=replace(model, threshold=on_score and short_threshold(plan, on_score)),
        language=language,
        conclusion=[*verdict.conclusion(plan, language), *verdict.advice(plan, language)],
        page_conclusion=lambda: verdict.conclusion(_without_folder(plan), language),
        requirements=words.requirement_lines(plan.requirements, language, model.sampling),
        sections=[
            Detailed(None, lambda: decision_matrix(plan, language)),
            Detailed(
                None, lambda: Ranges(decision_ranges(plan, language)) if plan.feasible else None
            ),
            Detailed(plans, lambda: replace(plans, title=language.say("page.plans"))),
            decile_section(plan.deciles, model, plan.prices, language) if plan.deciles else None,
        ],
        findings=words.finding_lines(verdict.other_findings(plan), language),
        footer=words.footer(replace(model, threshold=None), language),
        methods=[one.method for one in plan.metrics.values()],
    )


def acceptance_document(plan: Acceptance, language: Language) -> Document:
    parts = acceptance.parts_table(plan, language)
    return Document(
        kind="decision",
        sample=plan.model,
        language=language,
        conclusion=list(acceptance.conclusion(plan, language)),
        page_conclusion=lambda: list(acceptance.conclusion(_without_folder(plan), language)),
        requirements=words.requirement_lines(plan.requirements, language),
        sections=[
            Detailed(parts, lambda: replace(parts, title=language.say("accept.parts.title")))
        ],
        findings=words.finding_lines(verdict.other_findings(plan), language),
        footer=words.footer(plan.model, language),
        methods=[one.accuracy.method for one in (plan.chosen, *plan.parts.values())],
    )


def action_document(plan: ActionChoice, language: Language) -> Document:
    plans, taken = actions.plan_table(plan, language), actions.action_table(plan, language)
    return Document(
        kind="actions",
        sample=(model := replace(plan.model, threshold=None)),
        language=language,
        conclusion=list(actions.conclusion(plan, language)),
        page_conclusion=lambda: list(actions.conclusion(_without_folder(plan), language)),
        requirements=(),
        sections=[
            Detailed(plans, lambda: replace(plans, title=language.say("page.plans"))),
            taken if len(taken.rows) <= _MOST_ROWS else Folded(taken),
        ],
        findings=words.finding_lines(plan.findings, language),
        footer=words.footer(model, language),
        methods=[plan.expected.method, *(one.saving.method for one in plan.rivals.values())],
    )


def label_document(plan: LabelChoice, language: Language) -> Document:
    whole = label_thresholds.threshold_table(plan, language)
    short = label_thresholds.threshold_table(plan, language, _MOST_ROWS)
    return Document(
        kind="decision",
        sample=(model := replace(plan.model, threshold=None)),
        language=language,
        conclusion=list(label_thresholds.conclusion(plan, language)),
        page_conclusion=lambda: list(label_thresholds.conclusion(_without_folder(plan), language)),
        requirements=(),
        sections=[Detailed(whole, lambda: whole, short=short if short.caption else None)],
        findings=words.finding_lines(plan.findings, language),
        footer=words.footer(model, language),
        methods=[plan.expected.method],
    )


def _without_folder(plan: _Decision) -> _Decision:
    """For a page, which gets sent on."""
    selection = plan.selection and replace(plan.selection, path=base_name(plan.selection.path))
    return replace(plan, selection=selection)
