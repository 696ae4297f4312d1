"""Whether the rows that a policy is applied to are like those that it was made on."""

import math
from dataclasses import replace

import numpy as np

from acierto._analysis import findings
from acierto._analysis.monitor.shift import flagged_share_matters, independent_rows, score_shift
from acierto._analysis.records import Finding, Sampling
from acierto._analysis.uncertainty.intervals.wilson import wilson
from acierto._errors import refusal
from acierto._policy.record import PolicyRecord
from acierto._policy.rules import Accept, Threshold
from acierto._policy.summary import Spread
from acierto._tally.amounts import Amounts
from acierto._tally.precision import ScoreType
from acierto._tally.ranking import Run

_FEWEST_TO_TELL = 20
_BY_CHANCE = 1e-4  # new scores that would be this rare among the old are on another scale


def spread_like(old: Spread, policy: PolicyRecord, now: Run, stored_as: ScoreType) -> Spread:
    """The new scores, counted at the cuts of the old."""
    by_score = replace(policy, rule=Threshold(None, None))
    cuts = np.array([by_score.cut(one, stored_as) for one in old.cuts])
    return Spread(old.cuts, tuple(now.mass_from(cuts) / now.total), independent_rows(now))


def about_shift(
    policy: PolicyRecord, now: Run, stored_as: ScoreType, sampling: Sampling
) -> list[Finding]:
    """The scores have shifted only if they differ from the old however those are counted."""
    found = []
    for old in policy.summary.spreads if now.total else ():
        pair = _as_run(old), _as_run(spread_like(old, policy, now, stored_as))
        found.append(_flagged_shift(policy, *pair, sampling) or score_shift(*pair, sampling))
    if not (found and all(found)) or (shift := found[0]) is None:
        return []
    if isinstance(policy.rule, Accept) or policy.positive_index is None:
        return [replace(shift, values={**shift.values, "kind": "confidence"})]
    return [shift]


def check_same_range(policy: PolicyRecord, now: Run, source: str) -> None:
    """Refuse new scores that mostly lie beyond the old, or that alone keep within [0, 1]."""
    if policy.scale.are_probabilities or not (policy.summary.spreads and now.total):
        return
    old, new, rows = _as_run(policy.summary.spreads[-1]), now.values, policy.summary.rows
    least, most = old.values[1], old.values[-1]
    beyond = np.count_nonzero((new < least) | (new > most))
    is_beyond = min(rows, len(new)) >= _FEWEST_TO_TELL and 2 * beyond > len(new)
    within = float(old.mass_from(0.0) - old.mass_from(math.nextafter(1, 2)))
    # One more row on each side softens a small sample.
    share = (within / old.total * rows + 1) / (rows + 2)
    is_crowded = share < 0.9 and new[0] >= 0 and new[-1] <= 1 and share ** len(new) < _BY_CHANCE
    if is_beyond or is_crowded:
        ranges = {"low": new[0], "high": new[-1], "least": least, "most": most}
        raise refusal("errors.apply_other_range", source=source, **ranges)


def _flagged_shift(policy: PolicyRecord, then: Run, now: Run, sampling: Sampling) -> Finding | None:
    """A few flagged rows may multiply though the scores as a whole hardly move."""
    if not isinstance(policy.rule, Threshold) or policy.rule.threshold is None:
        return None
    shares = np.array([run.mass_from(policy.rule.threshold) / run.total for run in (then, now)])
    rows = np.array([run.effective_rows for run in (then, now)])
    low, high, _ = wilson(shares.clip(0, 1), rows, sampling.z)
    before, after = shares.tolist()
    if low.max() <= high.min() or not flagged_share_matters(before, after):
        return None
    # A budget may flag other rows than the threshold would, so the threshold is named.
    values = {"at": policy.rule.threshold, "reference": before, "now": after}
    return findings.finding("scores_shifted", kind="scores", **values)


def _as_run(spread: Spread) -> Run:
    """Rows that stand at the cuts, or below them all, and are worth as many as the real ones."""
    mass = -np.diff([1, *spread.shares, 0]) * spread.worth
    return Run(np.array([-np.inf, *spread.cuts]), Amounts(np.ones(len(mass), np.int64), mass, mass))
