"""The chosen plan beside the alternatives."""

import math

import numpy as np

from acierto._analysis.decide.plans import Plan
from acierto._analysis.decide.recommendation import Recommendation
from acierto._analysis.decide.row_prices import price_columns
from acierto._analysis.model.thresholds import counts_at
from acierto._messages import Language
from acierto._report import cells, words
from acierto._report.cells import Cell
from acierto._report.decide.cuts import short_threshold
from acierto._report.document import Table
from acierto._report.matrix import MatrixView, counts_matrix
from acierto._report.ranges import Range


def plan_table(plan: Recommendation, language: Language) -> Table:
    priced = ["profit"] if plan.prices else []
    names = list(dict.fromkeys(["precision", "recall", plan.goal.objective.name, *priced]))
    shown = {"chosen": plan.chosen} if plan.feasible else {}
    shown |= plan.plans
    if plan.ranked_by == "score":
        shown.pop("by_score", None)  # it is the chosen plan
    rows = [
        [
            Cell(language.say(f"decide.plans.{key}") + ("" if one.allowed else " *")),
            _threshold_cell(plan, key, one, language),
            cells.count(round(float(one.counts.flagged), 9), language),
            cells.count(float(one.counts.tp), language),
            *(_with_fraction(plan, one, name, language) for name in names),
        ]
        for key, one in shown.items()
    ]
    headings = [
        "",
        *map(language.say, ("report.threshold", "decide.flagged", "decide.found_count")),
    ]
    headings += [words.metric_name(name, language) for name in names]
    notes = []
    if not all(one.allowed for one in shown.values()):
        notes.append(language.say("decide.plans.barred"))
    if plan.prices and not plan.feasible:  # otherwise the conclusion names them
        notes.append(prices_sentence(plan, language))
    if of_profit := [key for key, one in shown.items() if one.ranked_by != "score"]:
        titles = [language.say(f"decide.plans.{key}") for key in of_profit]
        notes.append(language.say("decide.plans.two_scales", plans=titles))
    elif plan.prices and "break_even" in shown:
        kind = "break_even_is" if plan.prices.break_even <= 1 else "never_pays"
        notes.append(language.say(f"decide.plans.{kind}"))
    if plan.model.prevalence is not None:
        notes.append(language.say("decide.plans.mixed"))
    return Table(
        headings, rows, caption=" ".join(notes), marks_first_row=plan.feasible, style="plans"
    )


def prices_sentence(plan: Recommendation, language: Language) -> str:
    assert plan.prices
    columns = price_columns(plan.model.counted.layout)
    prices = vars(plan.prices) | {name: language.quote(one) for name, one in columns.items()}
    key = "with_misses" if prices["miss_cost"] else "plain"
    return language.say(f"decide.prices.{key}", **prices)


def _threshold_cell(plan: Recommendation, key: str, one: Plan, language: Language) -> Cell:
    if one.threshold is None or key == "everybody":
        return Cell("-")
    if key == "default" or (key == "break_even" and plan.goal.ledger):
        return cells.threshold(one.threshold, language)
    if key == "break_even" and one.threshold == (plan.prices and plan.prices.break_even):
        # A ratio of prices has endless digits. Keep as few as still flag the same rows.
        rounded = [float(f"{one.threshold:.{digits}g}") for digits in range(4, 18)]
        cuts = np.array([plan.model.rule.cut(threshold) for threshold in rounded])
        flags_same = counts_at(plan.ranking, cuts).flagged == one.counts.flagged
        return cells.threshold(rounded[flags_same.argmax()], language)
    return cells.threshold(short_threshold(plan, one.threshold, one.ranked_by), language)


def _with_fraction(plan: Recommendation, one: Plan, name: str, language: Language) -> Cell:
    counts = one.counts.both_classes() if plan.model.prevalence is None else None
    cell = figure(plan, one, name, language)
    return cells.with_fraction(cell, name, counts, plan.model, language, of_class=1)


def figure(plan: Recommendation, one: Plan, name: str, language: Language) -> Cell:
    is_unbounded = one.is_unbounded and name == plan.goal.objective.name
    return cells.figure(name, math.inf if is_unbounded else one.values[name], language)


def decision_matrix(plan: Recommendation, language: Language) -> MatrixView | None:
    counts = plan.real_counts(plan.chosen)
    return counts_matrix(plan.model, counts, language) if plan.feasible else None


def ruled_metrics(plan: Recommendation) -> list[str]:
    """The positive class's metrics that a rule constrains."""
    return [rule.metric.name for rule, of_negatives in plan.goal.rules if not of_negatives]


def decision_ranges(plan: Recommendation, language: Language) -> list[Range]:
    rivals = {
        language.say(f"charts.plan.{key}"): plan.plans[key].values
        for key in ("everybody", "default")
        if key in plan.plans
    }
    priced = ["profit"] if plan.prices else []
    names = dict.fromkeys(
        [plan.goal.objective.name, *priced, "precision", "recall", *ruled_metrics(plan)]
    )
    return [
        Range(
            words.metric_heading(name, language),
            name,
            plan.metrics[name],
            {heading: values[name] for heading, values in rivals.items()},
        )
        for name in names
        if plan.feasible
    ]
