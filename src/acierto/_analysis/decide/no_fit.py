"""Why no threshold can be recommended."""

from collections.abc import Sequence
from dataclasses import replace

from acierto._analysis import findings
from acierto._analysis.decide.search import Goal, best_threshold, least_budget
from acierto._analysis.records import Finding
from acierto._errors import InputError, refusal
from acierto._tally.ranking import Ranking


def why_none_fits(ranking: Ranking, goal: Goal) -> Finding:
    """Blame the rules, or else the budget. If both can be met, the objective has no value."""
    rules, needed = [rule.text for rule, _ in goal.rules], least_budget(ranking, goal)
    if needed is None:
        return findings.warning("no_threshold_fits", kind="rules", rules=rules)
    if goal.budget is not None and needed > goal.budget:
        budgets = {"budget": int(goal.budget), "needed": needed}
        return findings.warning("no_threshold_fits", kind="budget", rules=rules, **budgets)
    raise _objective_undefined(ranking, goal, rules)


def _objective_undefined(ranking: Ranking, goal: Goal, rules: Sequence[str]) -> InputError:
    """Say whether the objective would have a value without the budget, or without the rules."""
    name = goal.objective.name
    if best_threshold(ranking, replace(goal, budget=None)):
        key = "decide.errors.undefined_under_budget" if rules else "errors.objective_undefined"
        return refusal(key, name=name, rules=rules)
    if best_threshold(ranking, replace(goal, budget=None, rules=())):
        return refusal("decide.errors.undefined_under_rules", name=name, rules=rules)
    return refusal("decide.errors.always_undefined", name=name)
