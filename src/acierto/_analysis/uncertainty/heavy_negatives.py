"""Average precision where a negative outweighs a positive, as in a case-control study.

The few negatives that reach the top then decide the value. Most samples have too few there, and
flatter. So intervals and tests allow for an unseen negative above every score.
"""

import numpy as np

from acierto._analysis.uncertainty.influence import ScoredRows
from acierto._tally.amounts import Amounts, inner
from acierto._tally.ranking import Ranking
from acierto._types import Floats, Mask

_HEAVIER = 1.5  # times the weight of a positive
_UNSEEN = 0.5  # of a negative
_FEWEST = 75  # negatives that weigh as much as all the positives


def unseen_weight(ranking: Ranking) -> float:
    """What the unseen negative weighs; 0 unless the negatives are heavy."""
    negatives = ranking.negatives
    positive, negative = (run.total / run.effective_rows if run.total else 0.0 for run in ranking)
    if not unseen_of(positive, negative):
        return 0.0
    if negatives.clusters is not None:  # what goes unseen is then a cluster's negatives
        masses = np.bincount(negatives.clusters, negatives.entry_amounts.mass)
        negative = float(np.square(masses).sum() / masses.sum())
    return _UNSEEN * negative


def unseen_of(positive: Floats | float, negative: Floats | float) -> Floats:
    """The same for independent rows, from what one row of each class weighs."""
    return np.where(negative > _HEAVIER * positive, _UNSEEN * negative, 0.0)


def has_too_few_negatives(ranking: Ranking) -> bool:
    """Whether a few negatives outweigh all the positives, which makes the value too high.

    The scores have no say in this, or else the values that remain would be the unlucky ones.
    """
    return bool(are_too_few(ranking.positives.total, unseen_weight(ranking)))


def are_too_few(positives: Floats | float, unseen: Floats | float) -> Mask:
    return np.less(positives, _FEWEST * unseen / _UNSEEN)


def led_by_negative(rows: ScoredRows, weight: float) -> ScoredRows:
    """With one more negative, in a cluster of its own, above every score."""
    added = Amounts(np.ones(1, np.int64), np.array([weight]), np.array([weight**2]))
    return ScoredRows(
        np.append(rows.scores, np.inf),
        np.append(rows.is_positive, False),
        Amounts.joined([rows.amounts, added]),
        None if rows.clusters is None else np.append(rows.clusters, rows.clusters.max() + 1),
    )


def precision_if_led(rows: ScoredRows, weight: float) -> float:
    """Average precision, were a negative of this weight above every score."""
    _, positives, negatives = rows.levels
    precision = np.cumsum(positives) / (np.cumsum(positives + negatives) + weight)
    return float(inner(positives, precision) / positives.sum())
