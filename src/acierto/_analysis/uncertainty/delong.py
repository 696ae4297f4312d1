"""DeLong's components: how much each row moves the area under the ROC curve."""

import numpy as np

from acierto._measures.counts import ratio
from acierto._tally.amounts import Amounts, inner
from acierto._tally.ranking import Ranking, Run, Steps
from acierto._types import Floats


def components(
    steps: Steps, positives: float, negatives: float, auc: float
) -> tuple[Floats, Floats]:
    """For a positive and for a negative row at each step of a curve with these totals.

    Each is the share of the other class that the row is ranked rightly against, less the area.
    """
    tp, fp = (mass[1:] + mass[:-1] for mass in (steps.tp, steps.fp))
    of_positives, of_negatives = ranked_rightly(tp, fp, positives, negatives)
    of_positives -= auc
    of_negatives -= auc
    return of_positives, of_negatives


def ranked_rightly(
    tp: Floats, fp: Floats, positives: Floats | float, negatives: Floats | float
) -> tuple[Floats, Floats]:
    """The share of the other class that a positive, and a negative, is ranked rightly against.

    `tp` and `fp` count each row above the step twice, and each row at it once.
    """
    with np.errstate(invalid="ignore"):  # a class may be absent
        return fp * ratio(-0.5, negatives) + 1, tp * ratio(0.5, positives)


def delong_variance(ranking: Ranking, auc: float) -> float:
    """For independent rows, without ever holding a component for each of them."""
    positives, negatives = ranking

    def squares_of(steps: Steps, squared: Steps) -> Floats:
        parts = components(steps, positives.total, negatives.total, auc)
        pairs = zip((squared.tp, squared.fp), parts, strict=True)
        return np.array([inner(m[1:] - m[:-1], np.square(part, out=part)) for m, part in pairs])

    if ranking.is_weighted:
        sums = squares_of(ranking.steps(), squared(ranking).steps())
    else:
        sums = ranking.sum_steps(lambda steps: squares_of(steps, steps))
    return sum(
        float(total) / run.total**2 * run.effective_rows / (run.effective_rows - 1)
        for total, run in zip(sums, ranking, strict=True)
    )


def squared(ranking: Ranking) -> Ranking:
    """The same scores, with squared weights as their mass."""

    def square(run: Run) -> Run:
        amounts = run.amounts
        return Run(run.values, amounts and Amounts(amounts.rows, amounts.squares, amounts.squares))

    return Ranking(*map(square, ranking))
