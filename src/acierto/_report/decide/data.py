"""A decision as JSON."""

from typing import Any

from acierto._analysis.decide.acceptance import Acceptance, Portion
from acierto._analysis.decide.plans import Plan
from acierto._analysis.decide.policies import policy_of
from acierto._analysis.decide.recommendation import Recommendation
from acierto._analysis.evaluate import tables
from acierto._messages import Language
from acierto._policy.storage import policy_data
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

    plans = {k: {**summary(v), "allowed": v.allowed, **v.values} for k, v in plan.plans.items()}
    own = {"near_optimal": plan.near_optimal, "plans": plans, "deciles": decile_data(plan.deciles)}
    return _data(
        plan, plan.goal.objective.name, plan.ranked_by, summary(plan.chosen), own, language
    )


def acceptance_data(plan: Acceptance, language: Language) -> dict[str, Any]:
    subject = plan.subject

    def summary(part: Portion) -> dict[str, Any]:
        return {
            "threshold": part.threshold,
            "flagged": tables.as_counted(subject, part.mass),
            "counts": part.counts and counts_data(subject, part.counts),
        }

    plans = {k: {**summary(v), "accuracy": v.accuracy.value} for k, v in plan.parts.items()}
    own = {"near_optimal": None, "plans": plans}
    return _data(plan, "accepted", "confidence", summary(plan.chosen), own, language)


def _data(
    plan: Recommendation | Acceptance,
    objective: str,
    ranked_by: str,
    chosen: dict[str, Any],
    own: dict[str, Any],
    language: Language,
) -> dict[str, Any]:
    return {
        **header("decision", plan.subject, objective=objective),
        "ranked_by": ranked_by,
        "passed": plan.feasible,
        **chosen,
        "metrics": plan.metrics,
        "expected": plan.expected,
        **own,
        "requirements": requirements_data(plan.requirements),
        "selected": plan.selection and plan.selection.written,
        "findings": findings_data(plan.findings, language),
        "policy": (policy := policy_of(plan)) and policy_data(policy),
    }
