"""What a tuned threshold will do on new rows: tune on half of each class, count on the rest."""

import math

import numpy as np

from acierto._analysis.decide.search import Goal, first_best
from acierto._analysis.model.confusion import Confusion
from acierto._analysis.model.thresholds import counts_at, value_of
from acierto._analysis.records import Estimate
from acierto._measures.counts import Counts, ratio
from acierto._tally.ranking import Ranking
from acierto._types import Floats, Ints

_HALVINGS = 10
# A tuned threshold's optimism shrinks as rows ** (-2/3), and it is measured on half of the rows.
_TO_FULL_SIZE = 2 ** (-2 / 3)
_MOST_STEPS = 8192  # of each class; finer steps than these hold too few rows to overfit further
_MOST_ROWS_DEALT = 10**9  # NumPy's limit for drawing without replacement


def on_new_rows(ranking: Ranking, goal: Goal, threshold: float, tuned: Estimate) -> Estimate:
    """`tuned`, the objective on the rows that chose the threshold, less its optimism."""
    if min(ranking.positives.rows, ranking.negatives.rows) < 2:
        return Estimate(math.nan, reason="few_rows")
    drops = _drops(ranking, goal, threshold)
    if not len(drops):
        return Estimate(math.nan, reason="few_rows")
    # Tuning never makes a plan look worse than it is, so a gain on the other half is noise.
    shift = goal.sign * min(0.0, goal.sign * -_TO_FULL_SIZE * float(drops.mean()))
    least, most = goal.objective.measure.range
    value, low, high = np.clip(
        [tuned.value + shift, tuned.low + shift, tuned.high + shift], least, most
    ).tolist()
    # The correction is itself uncertain, so the limit on the hopeful side stays where it was.
    return Estimate(value, min(low, tuned.low), max(high, tuned.high), "halving")


def _drops(ranking: Ranking, goal: Goal, chosen: float) -> Floats:
    """For each random half: tune on it, and see how much the objective falls on the other half."""
    runs = (ranking.positives, ranking.negatives)
    sampled = [run.values[:: 1 + len(run.values) // _MOST_STEPS] for run in runs]
    thresholds = np.unique(np.concatenate([*sampled, [chosen, np.nan]]))[::-1]
    fallback = 0 if math.isnan(chosen) else int((thresholds == chosen).argmax())
    plain = Ranking(*(run.unweighted() for run in runs))
    mass = np.diff(counts_at(ranking, thresholds)[:2], prepend=0)
    rows = np.diff(counts_at(plain, thresholds)[:2], prepend=0).astype(np.int64)
    generator = goal.sampling.generator()
    values = []
    for _ in range(_HALVINGS):
        share = np.array([_half(part, generator) for part in rows]) / np.maximum(1, rows)
        halves = [_doubled(mass * part, mass.sum(axis=1)) for part in (share, 1 - share)]
        for tuning, counting in (halves, halves[::-1]):
            merit = goal.merit(
                tuning, Confusion.of_counts(tuning, None) if goal.needs_intervals else None
            )
            best = first_best(merit) if merit.max() > -np.inf else fallback
            own, other = (value_of(goal.objective, half.of(best)) for half in (tuning, counting))
            values.append(own - other)
    found = np.array(values)
    return found[~np.isnan(found)]


def _half(rows: Ints, generator: "np.random.Generator") -> Ints:
    total = int(rows.sum())
    if total >= _MOST_ROWS_DEALT:
        return generator.binomial(rows, 0.5)
    return generator.multivariate_hypergeometric(rows, total // 2)


def _doubled(mass: Floats, totals: Floats) -> Counts:
    """A half's counts at the size of the whole, so that budgets and profits keep their scale."""
    reached = np.cumsum(mass, axis=1)
    tp, fp = ratio(reached, reached[:, -1:]) * totals[:, None]
    return Counts(tp, fp, totals[0] - tp, totals[1] - fp)
