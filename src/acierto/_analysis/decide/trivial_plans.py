"""Whether a tuned threshold beats the plans that need no model: flagging nobody or everybody."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from acierto._analysis import findings
from acierto._analysis.decide.plans import Plan, Planner
from acierto._analysis.decide.search import Goal
from acierto._analysis.model.thresholds import confusion_at
from acierto._analysis.records import Finding
from acierto._analysis.uncertainty.influence import ScoredRows
from acierto._analysis.uncertainty.paired.joint import Joint
from acierto._tally.amounts import Amounts
from acierto._tally.ranking import Ranking
from acierto._types import Ints

_ROUNDING = 1e-12


def about_trivial_plans(
    planner: Planner, chosen: Plan, expected: float, others: Mapping[str, Plan]
) -> Iterator[Finding]:
    """`expected` is the chosen plan's objective on new rows."""
    ranking, goal, name = planner.ranking, planner.goal, planner.goal.objective.name
    allowed = (plan for plan in ("nobody", "everybody") if others[plan].allowed)
    trivial = {plan: others[plan].values[name] for plan in allowed}
    merits = {plan: goal.sign * value for plan, value in trivial.items() if not math.isnan(value)}
    if not merits:
        return
    best = max(merits, key=merits.__getitem__)
    values = {"metric": name, "value": trivial[best]}
    if chosen.is_unbounded:
        tuned, optimism = goal.sign * math.inf, 0.0
    else:
        tuned = chosen.values[name]
        optimism = 0.0 if math.isnan(expected) else goal.sign * (tuned - expected)
    if chosen.threshold is None and (tied := _tie_beyond_budget(planner, merits[best])):
        yield findings.finding("no_better_than_trivial", kind="tied", rows=tied, **values)
    elif goal.sign * tuned - optimism <= merits[best] + _ROUNDING * abs(merits[best]):
        yield findings.finding("no_better_than_trivial", kind=best, **values)
    elif not _least_lead(ranking, goal, chosen.cut, best, tuned - trivial[best]) > optimism:
        yield findings.finding("no_better_than_trivial", kind=f"{best}_unproven", **values)


def _tie_beyond_budget(planner: Planner, to_beat: float) -> int:
    """How many rows tie for the top, if they are worth flagging and too many for the budget."""
    goal = planner.goal
    top = planner.at(max(float(run.values[-1]) for run in planner.ranking))
    would_help = goal.sign * top.values[goal.objective.name] > to_beat
    return math.ceil(top.counts.flagged) if would_help and not goal.affordable(top.counts) else 0


def _least_lead(
    ranking: Ranking, goal: Goal, threshold: float, plan: str, difference: float
) -> float:
    """The cautious limit of the threshold's lead over a trivial plan, by compare's paired test.

    Both plans are counted on the same rows, so the lead is far surer than either one's figure.
    """
    if goal.ledger and goal.objective.measure.is_money:
        cut = -math.inf if plan == "everybody" else math.nan
        return goal.ledger.lead(threshold, cut, goal.sampling).low
    truth, flagged, amounts, clusters = _cells(ranking, threshold)
    answers = np.full_like(flagged, plan == "everybody")
    joint = Joint.summing((truth, answers, flagged), amounts, 2, clusters)
    evidence = goal.sampling.paired_labels(joint, 1).evidence(goal.objective, difference)
    if isinstance(evidence, str):  # too few clusters to tell
        return math.nan
    return min(goal.sign * limit for limit in evidence.limits(1 - goal.sampling.confidence))


def _cells(ranking: Ranking, threshold: float) -> tuple[Ints, Ints, Amounts, Ints | None]:
    """The truth and the flag of each entry, or of just four cells if there are no clusters."""
    if ranking.is_clustered:
        rows = ScoredRows.of(ranking)
        return rows.is_positive * 1, (rows.scores >= threshold) * 1, rows.amounts, rows.clusters
    at = np.array([threshold])
    own = confusion_at(ranking, at)
    amounts = replace(own.amounts, rows=confusion_at(ranking.unweighted(), at).amounts.rows)
    return own.truth, own.predicted, amounts, None
