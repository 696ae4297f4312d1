"""Trying the rules' intervals at the thresholds that a promise may rest on."""

from dataclasses import replace

import numpy as np

from acierto._analysis.decide.promise import lucky_cuts
from acierto._analysis.decide.search import Goal, Trials, best_threshold
from acierto._analysis.model.thresholds import confusion_at, counts_at
from acierto._analysis.records import Estimates
from acierto._analysis.rules import Rule
from acierto._measures.counts import Counts
from acierto._measures.measure import Share
from acierto._tally.ranking import Ranking
from acierto._types import Floats

_STEPS, _COSTLY_STEPS = 5000, 200  # of each class; fewer where each interval takes much work


def with_trials(ranking: Ranking, goal: Goal) -> Goal:
    """A goal must have its trials before it can judge a rule about an interval."""
    if all(rule.part == "value" for rule, _ in goal.rules):
        return goal
    thresholds, rows = _thresholds(ranking, goal), sum(run.rows for run in ranking)
    estimates = [_at(ranking, goal, thresholds, *ruled) for ruled in goal.rules]
    is_luck = [
        lucky_cuts(rule, own, goal.sampling, rows) & _may_be_lucky(rule)
        for (rule, _), own in zip(goal.rules, estimates, strict=True)
    ]
    trials = Trials(thresholds, counts_at(ranking, thresholds), estimates, is_luck)
    return replace(goal, trials=trials)


def spaced(values: Floats, most: int) -> Floats:
    """Some of these ascending values, closer at the ends, where a proportion is known best."""
    if len(values) <= most:
        return values
    shares = np.square(np.sin(np.linspace(0, np.pi / 2, most)))
    return np.asarray(values[np.rint(shares * (len(values) - 1)).astype(np.intp)])


def _thresholds(ranking: Ranking, goal: Goal) -> Floats:
    """The best with no rules are among them, so that a rule with room to spare changes nothing."""
    is_costly = ranking.has_parts or goal.sampling.fixed_classes
    is_costly |= not all(_is_proportion(rule) for rule, _ in goal.rules)
    kept = [spaced(run.values, _COSTLY_STEPS if is_costly else _STEPS) for run in ranking]
    free = (replace(goal, rules=(), budget=budget) for budget in {goal.budget, None})
    best = [choice.threshold for one in free if (choice := best_threshold(ranking, one))]
    return np.unique(np.concatenate([*kept, best, [np.nan]]))[::-1]


def _at(ranking: Ranking, goal: Goal, cuts: Floats, rule: Rule, of_negatives: bool) -> Estimates:
    if _is_proportion(rule):
        estimator = goal.sampling.labels(confusion_at(ranking, cuts), 1 - of_negatives)
        return estimator.estimate(rule.metric)
    # Asked for many at once, other metrics get a rougher interval than the one that is reported.
    each = (goal.estimator(ranking, cut, of_negatives) for cut in cuts.tolist())
    return Estimates.stacked([estimate(rule.metric) for estimate in each])


def _may_be_lucky(rule: Rule) -> bool:
    """A share of fixed rows, such as recall, moves one way with the threshold: luck has one try."""
    if rule != rule.cautious:
        return False
    if not (_is_proportion(rule) and rule.metric.of_one_class):
        return True
    everybody_and_nobody = Counts(*np.array([[1.0, 0], [1, 0], [0, 1], [0, 1]]))
    share = rule.metric.measure.formula(everybody_and_nobody)
    return not (isinstance(share, Share) and share.whole[0] == share.whole[1])


def _is_proportion(rule: Rule) -> bool:
    return rule.metric.measure.is_share and not rule.metric.average
