"""Whether a model's outputs, or the classes, have moved: beyond chance, and enough to matter."""

import math

import numpy as np

from acierto._analysis.differences import Difference
from acierto._analysis.findings import finding
from acierto._analysis.monitor.sides import Sides
from acierto._analysis.records import Finding, Sampling
from acierto._analysis.uncertainty.influence import ScoredRows
from acierto._analysis.uncertainty.intervals.wilson import kish_of
from acierto._tally.ranking import Ranking, Run
from acierto._types import Floats

_MOVED_SHARE = 0.1  # of all rows, across some score or into other classes
_FLAGGED_FACTOR = 2.0  # or the flagged rows, or the others, multiply by this
_CUTS = 512


def in_outputs(sides: Sides, flagged: Difference | None, period: int | None) -> Finding | None:
    """The first of these that moved: the share flagged, the scores, the predicted classes."""
    if (
        flagged
        and flagged.verdict != "undecided"
        and flagged_share_matters(flagged.reference, flagged.value)
    ):
        return _about_shares("scores_shifted", flagged, kind="flagged")
    if sides.then.scores and sides.now.scores:
        scores = sides.now.scores if period is None else sides.now.group_scores[period]
        then, now = (all_scores(one.main_ranking) for one in (sides.then.scores, scores))
        if moved := score_shift(then, now, sides.now.sampling):
            return moved
    classes = sides.by_class.changes("flag_rate", period) if sides.has_many_predictions else []
    if _class_shares_matter(np.array([one.change.difference for one in classes])):
        label, change = classes[0]
        return _about_shares("scores_shifted", change, kind="classes", label=label)
    return None


def in_classes(sides: Sides, positives: Difference | None, period: int | None) -> Finding | None:
    """The mix of the true classes, if it moved."""
    if sides.now.kind == "binary" and positives and positives.verdict != "undecided":
        label = sides.then.positive_label
        return _about_shares("prevalence_changed", positives, kind="two_classes", label=label)
    if sides.judges_each_class and (classes := sides.by_class.changes("prevalence", period)):
        label, change = classes[0]
        return _about_shares("prevalence_changed", change, kind="classes", label=label)
    return None


def _about_shares(code: str, change: Difference, **values: object) -> Finding:
    return finding(code, **values, reference=change.reference, now=change.value)


def score_shift(then: Run, now: Run, sampling: Sampling) -> Finding | None:
    """Kolmogorov and Smirnov's test, on the largest gap between the shares above a score."""
    if not (then.total and now.total):
        return None
    cuts = np.concatenate([run.values[:: 1 + len(run.values) // _CUTS] for run in (then, now)])
    before, after = (run.mass_from(cuts) / run.total for run in (then, now))
    widest = int(np.abs(after - before).argmax())
    rarity = math.sqrt(-math.log(sampling.tail) / 2)
    by_chance = rarity * math.sqrt(1 / independent_rows(then) + 1 / independent_rows(now))
    if abs(after - before)[widest] < max(_MOVED_SHARE, by_chance):
        return None
    shares = {"reference": float(before[widest]), "now": float(after[widest])}
    return finding("scores_shifted", kind="scores", at=float(cuts[widest]), **shares)


def flagged_share_matters(then: float, now: float) -> bool:
    """From 1% to 3% is few rows, yet three times the work for whoever acts on them."""
    pairs = (sorted(pair) for pair in ((then, now), (1 - then, 1 - now)))
    is_multiplied = any(most >= _FLAGGED_FACTOR * least for least, most in pairs)
    return is_multiplied or abs(now - then) >= _MOVED_SHARE


def _class_shares_matter(moves: Floats) -> bool:
    """Gains and losses count apart: a row that leaves one class may join another, or none."""
    return bool(max(moves[moves > 0].sum(), -moves[moves < 0].sum()) >= _MOVED_SHARE)


def all_scores(ranking: Ranking) -> Run:
    """Both classes' scores as one run."""
    rows = ScoredRows.of(ranking)
    return rows.run(rows.scores.argsort(kind="stable"))


def independent_rows(run: Run) -> float:
    """With clusters, the worst case: each is worth one row."""
    if run.clusters is None:
        return run.effective_rows
    return float(kish_of(np.bincount(run.clusters, run.entry_amounts.mass)))
