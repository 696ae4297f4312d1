"""From a decision to the policy that carries it to later rows."""

import math
from dataclasses import replace

import numpy as np

from acierto._analysis.decide.acceptance import Acceptance
from acierto._analysis.decide.actions import ActionChoice
from acierto._analysis.decide.label_thresholds import LabelChoice
from acierto._analysis.decide.recommendation import Recommendation
from acierto._analysis.decide.summaries import bands_of, spread_of
from acierto._analysis.model.scores import score_range
from acierto._analysis.model.single_label import SingleLabel
from acierto._analysis.monitor.shift import all_scores
from acierto._analysis.records import Estimate
from acierto._analysis.uncertainty.influence import ScoredRows
from acierto._labels.identity import positions
from acierto._policy.record import PolicyColumns, PolicyRecord, Scale
from acierto._policy.rules import Accept, LabelThresholds, PolicyRule, PricedRows, Threshold
from acierto._policy.summary import LongRun, Spread, Summary
from acierto._tally.scores import sorted_run

AnyPlan = Recommendation | Acceptance | ActionChoice | LabelChoice


def policy_of(plan: AnyPlan) -> PolicyRecord | None:
    """None if no threshold met the rules."""
    if not plan.feasible:
        return None
    if isinstance(plan, ActionChoice):
        return _of_actions(plan)
    if isinstance(plan, LabelChoice):
        return _of_labels(plan)
    return _of_acceptance(plan) if isinstance(plan, Acceptance) else _of_recommendation(plan)


def record_for(
    model: SingleLabel, objective: str, rule: PolicyRule, summary: Summary
) -> PolicyRecord:
    """A policy that reads the model's columns as they were read here."""
    layout, settings, answering = model.counted.layout, model.counted.settings, model.rule
    accepts = isinstance(rule, Accept)
    reads_all = answering.class_columns is not None and (accepts or model.positive_index is None)
    read = answering.class_columns if reads_all else None
    needs_answer = layout.predicted and (accepts or answering.confidence_scale)
    columns = PolicyColumns(
        tuple(layout.score[at] for at in ([answering.positive_column] if read is None else read)),
        layout.truth,
        layout.predicted[0] if needs_answer else None,
        layout.count,
        layout.cluster,
        layout.gain,
        layout.cost,
        layout.miss_cost,
    )
    return PolicyRecord(
        objective,
        tuple(model.labels),
        model.positive_index,
        columns,
        _scale_of(model),
        rule,
        replace(summary, prevalence=model.prevalence),
        rename=settings.rename,
        exact_labels=settings.exact_labels,
    )


def _scale_of(model: SingleLabel) -> Scale:
    answering, stored = model.rule, model.task.scores
    are_probabilities = bool(model.scores and model.scores.are_probabilities)
    width, out_of = len(model.counted.layout.score), answering.confidence_scale
    scale = Scale(answering.stored_as, are_probabilities, out_of, width=width)
    if out_of and stored and model.kind == "binary":
        # Only a model that is not cut at a half gives a confidence below it.
        least = out_of / 2 if score_range(stored)[0] >= out_of / 2 else 0.0
        return replace(scale, least=least, most=out_of)
    return replace(scale, least=0.0, most=1.0) if are_probabilities else scale


def _of_recommendation(plan: Recommendation) -> PolicyRecord:
    model, goal, threshold = plan.model, plan.goal, plan.chosen.threshold
    assert model.scores is not None
    unlimited = goal.budget is not None and plan.planner.without_budget().best()
    floors = (threshold, unlimited.threshold if unlimited else None)
    floor = min((one for one in floors if one is not None), default=None)
    by_profit = plan.ranked_by == "expected_profit"
    rule = (PricedRows if by_profit else Threshold)(threshold, floor)
    calibration = plan.recalibration.calibration

    rows = ScoredRows.of(plan.ranking)
    prices = goal.ledger.prices if goal.ledger and by_profit else None
    if prices:
        foretold = rows.scores + prices.cost
    else:
        foretold = calibration.probability(rows.scores) if calibration else rows.scores
    has_chances = calibration or model.scores.are_probabilities
    bands = bands_of(rows, rule, prices and prices.stake, foretold if has_chances else None)
    optimism = float(np.nan_to_num(plan.chosen.values[goal.objective.name] - plan.expected.value))
    per = rows.mass.sum() if goal.objective.measure.is_money else 1
    bands = replace(bands, optimism=float(optimism / per))

    spreads = _spreads(model, None if by_profit else threshold)
    record = record_for(
        model, goal.objective.name, rule, Summary(model.counted.rows, spreads, bands)
    )
    budget = None if goal.budget is None else int(goal.budget)
    return replace(record, calibration=calibration, prices=plan.prices, budget=budget)


def _of_acceptance(plan: Acceptance) -> PolicyRecord:
    model, answers, threshold = plan.model, plan.answers, plan.chosen.threshold
    rule = Accept(threshold, threshold)
    kept = np.flatnonzero(~np.isnan(answers.confidence) & (answers.amounts.mass > 0))
    rows = ScoredRows(
        answers.confidence[kept],
        (answers.truth == answers.predicted)[kept],
        answers.amounts[kept],
        None if answers.clusters is None else answers.clusters[kept],
    )
    has_chances = model.scores and model.scores.are_probabilities
    bands = bands_of(rows, rule, None, rows.scores if has_chances else None)
    run = sorted_run(rows.scores.copy(), rows.amounts, rows.clusters)
    runs = [run, run.unweighted()] if model.counted.layout.weight else [run]
    spreads = tuple(spread_of(one, None) for one in runs)
    return record_for(model, "accuracy", rule, Summary(model.counted.rows, spreads, bands))


def _of_actions(plan: ActionChoice) -> PolicyRecord:
    model = plan.model
    summary = Summary(model.counted.rows, _spreads(model, None), long_run=_long_run(plan.long_run))
    record = record_for(model, "cost", plan.rule, summary)
    return replace(record, calibration=plan.recalibration.calibration)


def _of_labels(plan: LabelChoice) -> PolicyRecord:
    """A tally does not keep a row's scores together, so their spread is not known."""
    counted, labels = plan.model.counted, plan.model.labels
    layout, scores = counted.layout, plan.model.scores
    assert scores is not None
    names = tuple(layout.score[at] for at in positions(labels, layout.score_labels or labels))
    least, most = (0.0, 1.0) if scores.are_probabilities else (None, None)
    return PolicyRecord(
        plan.objective.name,
        tuple(labels),
        None,
        PolicyColumns(names, layout.truth, count=layout.count, cluster=layout.cluster),
        Scale(plan.stored_as, scores.are_probabilities, None, least, most, len(names)),
        LabelThresholds(tuple(plan.by_label.values())),
        Summary(counted.rows, (), long_run=_long_run(plan.long_run)),
        rename=counted.settings.rename,
        exact_labels=counted.settings.exact_labels,
    )


def _long_run(estimate: Estimate) -> LongRun | None:
    low, high = (None if math.isnan(limit) else limit for limit in (estimate.low, estimate.high))
    return None if math.isnan(estimate.value) else LongRun(estimate.value, low, high)


def _spreads(model: SingleLabel, threshold: float | None) -> tuple[Spread, ...]:
    """New rows may be mixed as the weights say, or as these were. A prevalence leaves no choice."""
    runs = [all_scores(model.scores.main_ranking)] if model.scores else []
    if model.counted.layout.weight and model.prevalence is None:
        runs.append(runs[0].unweighted())
    return tuple(spread_of(run, threshold) for run in runs)
