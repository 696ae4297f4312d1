"""A decision as JSON."""

from typing import Any

from acierto._analysis.decide.acceptance import Acceptance, Portion
from acierto._analysis.decide.actions import ActionChoice
from acierto._analysis.decide.label_thresholds import LabelChoice
from acierto._analysis.decide.plans import Plan
from acierto._analysis.decide.policies import AnyPlan, policy_of
from acierto._analysis.decide.recommendation import Recommendation
from acierto._analysis.evaluate import tables
from acierto._messages import Language
from acierto._policy.storage import policy_data
from acierto._report.data import counts_data, findings_data, header, requirements_data
from acierto._report.deciles import decile_data

_NO_CUT = dict.fromkeys(("threshold", "flagged", "counts"))


def decision_data(plan: Recommendation, language: Language) -> dict[str, Any]:
    model = plan.model

    def summary(one: Plan) -> dict[str, Any]:
        return {
            "threshold": one.threshold,
            "flagged": tables.as_counted(model, one.counts.flagged),
            "counts": counts_data(model.as_given, plan.real_counts(one)),
        }

    plans = {k: {**summary(v), "allowed": v.allowed, **v.values} for k, v in plan.plans.items()}
    own = {"near_optimal": plan.near_optimal, "plans": plans, "deciles": decile_data(plan.deciles)}
    return _data(
        plan, plan.goal.objective.name, plan.ranked_by, summary(plan.chosen), own, language
    )


def acceptance_data(plan: Acceptance, language: Language) -> dict[str, Any]:
    model = plan.model

    def summary(part: Portion) -> dict[str, Any]:
        return {
            "threshold": part.threshold,
            "flagged": tables.as_counted(model, part.mass),
            "counts": part.counts and counts_data(model, part.counts),
        }

    plans = {k: {**summary(v), "accuracy": v.accuracy.value} for k, v in plan.parts.items()}
    own = {"near_optimal": None, "plans": plans}
    return _data(plan, "accepted", "confidence", summary(plan.chosen), own, language)


def action_data(plan: ActionChoice, language: Language) -> dict[str, Any]:
    plans: dict[str, dict[str, Any]]
    plans = {k: {"cost": one.cost, "saving": one.saving} for k, one in plan.rivals.items()}
    plans["single"]["action"] = plan.single_action
    taken = tables.as_counted(plan.model, plan.taken)
    actions = [
        {"action": action, "rows": rows.sum(), "by_class": rows}
        for action, rows in zip(plan.rule.actions, taken.T, strict=True)
    ]
    own = {"near_optimal": None, "plans": plans, "actions": actions}
    return _data(plan, "cost", "expected_cost", _NO_CUT, own, language)


def label_data(plan: LabelChoice, language: Language) -> dict[str, Any]:
    name = plan.objective.name
    plans = {key: {name: value} for key, value in plan.rivals.items()}
    plans["shared"]["threshold"] = plan.shared
    own = {"near_optimal": None, "plans": plans, "thresholds": plan.by_label}
    return _data(plan, name, "score", _NO_CUT, own, language)


def _data(
    plan: AnyPlan,
    objective: str,
    ranked_by: str,
    chosen: dict[str, Any],
    own: dict[str, Any],
    language: Language,
) -> dict[str, Any]:
    return {
        **header("decision", plan.model, objective=objective),
        "ranked_by": ranked_by,
        "passed": plan.feasible,
        **chosen,
        "metrics": plan.metrics,
        "expected": plan.expected,
        "thresholds": None,
        "actions": None,
        **own,
        "requirements": requirements_data(plan.requirements),
        "selected": plan.selection and plan.selection.written,
        "findings": findings_data(plan.findings, language),
        "policy": (policy := policy_of(plan)) and policy_data(policy),
    }
