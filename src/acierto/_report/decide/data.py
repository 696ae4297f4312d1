"""A decision as JSON."""

from typing import Any

from acierto._analysis.decide.recommendation import Plan, Recommendation
from acierto._analysis.evaluate import tables
from acierto._messages import Language
from acierto._report.data import counts_data, findings_data, header, requirements_data


def decision_data(plan: Recommendation, language: Language) -> dict[str, Any]:
    subject = plan.subject

    def summary(one: Plan) -> dict[str, Any]:
        flagged = tables.as_counted(subject, one.counts.flagged)
        return {
            "threshold": one.threshold,
            "flagged": flagged,
            "counts": counts_data(subject, one.counts),
        }

    return {
        **header("decision", subject, objective=plan.goal.objective.name),
        "passed": plan.feasible,
        **summary(plan.chosen),
        "metrics": plan.metrics,
        "expected": plan.expected,
        "near_optimal": plan.near_optimal,
        "plans": {
            name: {**summary(one), "allowed": one.allowed, **one.values}
            for name, one in plan.plans.items()
        },
        "requirements": requirements_data(plan.requirements),
        "selected": plan.selection and plan.selection.written,
        "findings": findings_data(plan.findings, language),
    }
