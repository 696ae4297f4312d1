"""What a tuned threshold will do on new rows: tune on half of the rows, count on the rest."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from acierto._analysis.decide.ledger import Earnings
from acierto._analysis.decide.search import Goal, first_best
from acierto._analysis.model.thresholds import counts_at, value_of
from acierto._analysis.records import Estimate, changed
from acierto._analysis.uncertainty.influence import ScoredRows
from acierto._measures.counts import Counts, ratio
from acierto._tally.ranking import Ranking
from acierto._types import Floats, Ints

_HALVINGS = 10
# A tuned threshold's optimism shrinks as rows ** (-2/3), and it is measured on half of the rows.
_TO_FULL_SIZE = 2 ** (-2 / 3)
_MOST_STEPS = 8192  # of each class; finer steps than these hold too few rows to overfit further
_MOST_ROWS_DEALT = 10**9  # NumPy's limit for drawing without replacement


class _Half(NamedTuple):
    """Half of the rows, scaled up to the whole so that budgets and profits keep their size."""

    counts: Counts
    goal: Goal


def without_optimism(ranking: Ranking, goal: Goal, threshold: float, tuned: Estimate) -> Estimate:
    """`tuned`, the objective on the rows that chose the threshold, less its optimism."""
    if min(run.rows for run in ranking) < 2 or not len(drops := _drops(ranking, goal, threshold)):
        return Estimate(math.nan, reason="few_rows")
    # Tuning never makes a plan look worse than it is, so a gain on the other half is noise.
    shift = goal.sign * min(0.0, goal.sign * -_TO_FULL_SIZE * float(drops.mean()))
    new = changed(tuned, lambda figures: (figures + shift).clip(*goal.objective.measure.range))
    # The correction is itself uncertain, so the limit on the hopeful side stays where it was.
    return Estimate(new.value, min(new.low, tuned.low), max(new.high, tuned.high), "halving")


def _drops(ranking: Ranking, goal: Goal, chosen: float) -> Floats:
    """For each random half: tune on it, and see how much the objective falls on the other half."""
    if goal.trials:
        candidates = goal.trials.thresholds
    else:
        candidates = np.concatenate(
            [r.values[:: 1 + len(r.values) // _MOST_STEPS] for r in ranking]
        )
    thresholds = np.unique(np.append(candidates, [chosen, np.nan]))[::-1]
    fallback = 0 if math.isnan(chosen) else int((thresholds == chosen).argmax())
    is_plain = not (goal.ledger or goal.sampling.fixed_classes) and not ranking.is_clustered
    values = []
    for halves in (_halves_of_steps if is_plain else _halves_of_rows)(ranking, goal, thresholds):
        for tuning, counting in (halves, halves[::-1]):
            merit = tuning.goal.merit(tuning.counts)
            best = first_best(merit) if merit.max() > -np.inf else fallback
            own, other = (value_of(h.goal.objective, h.counts.of(best)) for h in (tuning, counting))
            values.append(own - other)
    found = np.array(values)
    return found[~np.isnan(found)]


def _halves_of_steps(ranking: Ranking, goal: Goal, thresholds: Floats) -> Iterator[list[_Half]]:
    """Rows of one class between two thresholds are alike, so only their numbers are dealt."""
    mass = np.diff(counts_at(ranking, thresholds)[:2], prepend=0)
    rows = np.diff(counts_at(ranking.unweighted(), thresholds)[:2], prepend=0).astype(np.int64)
    generator = goal.sampling.generator()
    for _ in range(_HALVINGS):
        share = np.array([_rows_dealt(part, generator) for part in rows]) / np.maximum(1, rows)
        yield [_Half(_doubled(mass * part, mass.sum(axis=1)), goal) for part in (share, 1 - share)]


def _halves_of_rows(ranking: Ranking, goal: Goal, thresholds: Floats) -> Iterator[list[_Half]]:
    """Each row takes its weight and its prices with it, and a cluster stays whole."""
    rows, ledger, steps = ScoredRows.of(ranking), goal.ledger, len(thresholds)
    places = (
        steps - thresholds[:0:-1].searchsorted(rows.scores, "right") + steps * ~rows.is_positive
    )

    def by_step(values: Floats) -> Floats:
        return np.bincount(places, values, 2 * steps).reshape(2, steps).astype(np.float64)

    totals = by_step(rows.mass).sum(axis=1)

    def half(share: Floats) -> _Half:
        mass = rows.mass * share
        own = by_step(mass)
        counts, priced = _doubled(own, totals), goal
        if ledger:
            growth = totals / own.sum(axis=1)
            earned = by_step(mass * ledger.if_flagged).cumsum(axis=1) * growth[:, None]
            start = float(mass @ ledger.if_left * growth[0])
            priced = goal.priced_by(Earnings(counts[:2], list(earned), start).metric)
        return _Half(counts, priced)

    generator = goal.sampling.generator()
    for _ in range(_HALVINGS):
        share = share_dealt(rows.amounts.rows, rows.clusters, generator)
        if all(by_step(part).any(axis=1).all() for part in (share, 1 - share)):
            yield [half(share), half(1 - share)]


def share_dealt(sizes: Ints, clusters: Ints | None, generator: "np.random.Generator") -> Floats:
    """How much of each entry goes to the first half."""
    if clusters is None:
        return np.asarray(generator.binomial(sizes, 0.5) / sizes)
    present = np.flatnonzero(np.bincount(clusters))
    side = np.zeros(present[-1] + 1)
    side[generator.permutation(present)[::2]] = 1
    return side[clusters]


def _rows_dealt(rows: Ints, generator: "np.random.Generator") -> Ints:
    total = int(rows.sum())
    if total >= _MOST_ROWS_DEALT:
        return generator.binomial(rows, 0.5)
    return generator.multivariate_hypergeometric(rows, total // 2)


def _doubled(mass: Floats, totals: Floats) -> Counts:
    """From a half's mass by class and step, its counts at each threshold, scaled to `totals`."""
    reached = np.cumsum(mass, axis=1)
    tp, fp = ratio(reached, reached[:, -1:]) * totals[:, None]
    return Counts(tp, fp, totals[0] - tp, totals[1] - fp)
