"""Whether the rows that a threshold is applied to are like those that chose it."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from acierto._analysis import findings
from acierto._analysis.decide.acceptance import Acceptance
from acierto._analysis.decide.recommendation import Recommendation
from acierto._analysis.monitor.shift import (
    all_scores,
    flagged_share_matters,
    independent_rows,
    score_shift,
)
from acierto._analysis.records import Finding
from acierto._analysis.uncertainty.intervals.wilson import wilson
from acierto._errors import refusal
from acierto._tally.amounts import Amounts
from acierto._tally.ranking import Ranking, Run
from acierto._tally.scores import sorted_run
from acierto._types import Floats, Ints

_FEWEST_TO_TELL = 20
_BY_CHANCE = 1e-4  # new scores that would be this rare among the old are on another scale


class NewRows(NamedTuple):
    scores: Floats  # the positive class's score, or with --accept the confidence
    ranks: Floats  # what the threshold is set against; NaN if a row can never be chosen
    sizes: Ints  # how many rows each stands for


def about_shift(
    plan: Recommendation | Acceptance, new: NewRows, clusters: Ints | None, has_weights: bool
) -> list[Finding]:
    """A threshold keeps its promise only on scores like those that chose it."""
    now, sampling = _run(new.scores, Amounts(new.sizes), clusters), plan.subject.sampling
    found = []
    for old in _old_scores(plan):
        # New rows that have weights are a sample too, and are counted without them.
        then = old.unweighted() if has_weights else old
        found.append(_flagged_shift(plan, then, now) or score_shift(then, now, sampling))
    if not all(found) or (shift := found[0]) is None:
        return []
    if isinstance(plan, Acceptance):
        return [replace(shift, values={**shift.values, "kind": "confidence"})]
    return [shift]


def _old_scores(plan: Recommendation | Acceptance) -> list[Run]:
    """At a stated prevalence, new rows may be mixed as it says, or as the old rows were."""
    if isinstance(plan, Acceptance):
        answers = plan.answers
        return [_run(answers.confidence, answers.amounts, answers.clusters)]
    models = [plan.subject, plan.subject.unmixed]
    return [all_scores(one.scores.main_ranking) for one in models if one and one.scores]


def _flagged_shift(plan: Recommendation | Acceptance, then: Run, now: Run) -> Finding | None:
    """A few flagged rows may multiply though the scores as a whole hardly move."""
    if isinstance(plan, Acceptance) or plan.ranked_by != "score" or not now.total:
        return None
    shares = np.array([run.mass_from(plan.chosen.cut) / run.total for run in (then, now)])
    rows = np.array([independent_rows(run) for run in (then, now)])
    low, high, _ = wilson(shares, rows, plan.subject.sampling.z)
    before, after = shares.tolist()
    if low.max() <= high.min() or not flagged_share_matters(before, after):
        return None
    return findings.finding("scores_shifted", kind="flagged", reference=before, now=after)


def _run(scores: Floats, amounts: Amounts, clusters: Ints | None) -> Run:
    known = ~np.isnan(scores)
    return sorted_run(scores[known], amounts[known], None if clusters is None else clusters[known])


def check_same_range(old: Ranking, new: Floats, source: str) -> None:
    """Refuse new scores that mostly lie beyond the old, or that alone keep within [0, 1]."""
    least, most = min(run.values[0] for run in old), max(run.values[-1] for run in old)
    rows = sum(run.rows for run in old)
    beyond = np.count_nonzero((new < least) | (new > most))
    is_beyond = min(rows, len(new)) >= _FEWEST_TO_TELL and 2 * beyond > len(new)
    within = sum(float(run.mass_from(0.0) - run.mass_from(math.nextafter(1, 2))) for run in old)
    # One more row on each side softens a small sample.
    share = (within / sum(run.total for run in old) * rows + 1) / (rows + 2)
    is_crowded = share < 0.9 and ((new >= 0) & (new <= 1)).all() and share ** len(new) < _BY_CHANCE
    if is_beyond or is_crowded:
        ranges = {"low": new.min(), "high": new.max(), "least": least, "most": most}
        raise refusal("errors.apply_other_range", source=source, **ranges)
