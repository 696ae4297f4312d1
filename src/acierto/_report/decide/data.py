"""A decision as JSON."""

from typing import Any

from acierto._analysis.decide.acceptance import Acceptance, Portion
from acierto._analysis.decide.plans import Plan
from acierto._analysis.decide.recommendation import Recommendation
from acierto._analysis.evaluate import tables
from acierto._messages import Language
from acierto._report.data import counts_data, findings_data, header, requirements_data
from acierto._report.deciles import decile_data


def decision_data(plan: Recommendation, language: Language) -> dict[str, Any]:
    subject = plan.subject

    def summary(one: Plan) -> dict[str, Any]:
        return {
            "threshold": one.threshold,
            "flagged": tables.as_counted(subject, one.counts.flagged),
            "counts": counts_data(subject.as_given, plan.real_counts(one)),
        }

    return {
        **header("decision", subject, objective=plan.goal.objective.name),
        "ranked_by": plan.ranked_by,
        "passed": plan.feasible,
        **summary(plan.chosen),
        "metrics": plan.metrics,
        "expected": plan.expected,
        "near_optimal": plan.near_optimal,
        "plans": {
            name: {**summary(one), "allowed": one.allowed, **one.values}
            for name, one in plan.plans.items()
        },
        "deciles": decile_data(plan.deciles),
        **_closing(plan, language),
    }


def acceptance_data(plan: Acceptance, language: Language) -> dict[str, Any]:
    subject = plan.subject

    def summary(part: Portion) -> dict[str, Any]:
        return {
            "threshold": part.threshold,
            "flagged": tables.as_counted(subject, part.mass),
            "counts": part.counts and counts_data(subject, part.counts),
        }

    return {
        **header("decision", subject, objective="accepted"),
        "ranked_by": "confidence",
        "passed": plan.feasible,
        **summary(plan.chosen),
        "metrics": plan.metrics,
        "expected": plan.expected,
        "near_optimal": None,
        "plans": {
            name: {**summary(part), "accuracy": part.accuracy.value}
            for name, part in plan.parts.items()
        },
        **_closing(plan, language),
    }


def _closing(plan: Recommendation | Acceptance, language: Language) -> dict[str, Any]:
    return {
        "requirements": requirements_data(plan.requirements),
        "selected": plan.selection and plan.selection.written,
        "findings": findings_data(plan.findings, language),
    }
