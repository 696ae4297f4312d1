"""A decision as JSON."""

from typing import Any

from acierto._analysis.decide.plans import Plan
from acierto._analysis.decide.recommendation import Recommendation
from acierto._analysis.evaluate import tables
from acierto._messages import Language
from acierto._report.data import counts_data, findings_data, header, requirements_data
from acierto._report.deciles import decile_data


def decision_data(plan: Recommendation, language: Language) -> dict[str, Any]:
    subject = plan.subject

    def summary(one: Plan) -> dict[str, Any]:
        flagged = tables.as_counted(subject, one.counts.flagged)
        return {
            "threshold": one.threshold,
            "flagged": flagged,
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
        "requirements": requirements_data(plan.requirements),
        "selected": plan.selection and plan.selection.written,
        "findings": findings_data(plan.findings, language),
    }
