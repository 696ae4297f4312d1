"""The lift table: the ranking in ten equal parts, from the highest scores down."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from acierto._analysis.model.base import Model
from acierto._analysis.model.confusion import ClusterParts, Confusion
from acierto._analysis.model.thresholds import confusion_at
from acierto._analysis.records import Estimates
from acierto._errors import refusal
from acierto._measures.catalogue import find
from acierto._measures.counts import Counts
from acierto._measures.labels import Prices, profit
from acierto._tally.ranking import Ranking
from acierto._types import Floats

_PARTS = 10
FIGURES = {"rate": "precision", "lift": "lift", "gain": "recall"}  # the metric that each one is


@dataclass(frozen=True)
class Deciles:
    """Intervals are for new rows that are cut at the same scores."""

    rows: Floats
    positives: Floats
    highest: Floats  # score
    lowest: Floats
    figures: Mapping[str, Estimates]  # rate, lift, and the gain down to the end of each decile

    def profits(self, prices: Prices) -> Floats:
        """What flagging each decile earns, over leaving it."""
        tp, fp, none = self.positives, self.rows - self.positives, np.zeros(_PARTS)
        return profit(prices)(Counts(tp, fp, none, none)) - profit(prices)(
            Counts(none, none, tp, fp)
        )


def deciles_for(model: Model) -> Deciles:
    if model.scores is None or model.kind != "binary" or not model.support.all():
        raise refusal("deciles.errors.needs_ranking")
    model.check_cuts_are_known()
    model.check_truth_is_known()
    ranking = model.scores.main_ranking
    thresholds, down_to, first_scores = _cuts(ranking)
    confusion = confusion_at(ranking, thresholds)
    each, cumulative = (
        model.sampling.labels(_mixed(confusion, mix), 1)
        for mix in (np.diff(down_to, axis=0, prepend=0), down_to)
    )
    rate, lift = (each.estimate(find(FIGURES[name])) for name in ("rate", "lift"))
    gain, counts = cumulative.estimate(find(FIGURES["gain"])), each.confusion.counts.of(1)
    # A lift of 0 gives a ratio's interval no scale, so the rate's stands in.
    highest = np.where(np.isinf(lift.high), rate.high * counts.total / counts.support, lift.high)
    figures = {
        "rate": rate,
        "lift": replace(lift, high=highest),
        # All the rows hold all the positives, in any sample.
        "gain": replace(gain, low=np.append(gain.low[:-1], gain.high[-1])),
    }
    rows = np.full(_PARTS, (ranking.positives.total + ranking.negatives.total) / _PARTS)
    return Deciles(
        _without_rounding(rows),
        _without_rounding(counts.tp),
        first_scores,
        thresholds[_PARTS:],
        figures,
    )


def _cuts(ranking: Ranking) -> tuple[Floats, Floats, Floats]:
    """Thresholds, the mix of them that flags exactly down to each decile's end, and its top score.

    A decile may end within a tie. It then takes a share of the tie, as if by lot, which is a mix
    of the threshold just above the tie and the one at it.
    """
    thresholds, tp, fp = ranking.steps()
    flagged = tp + fp
    ends = flagged[-1] * np.arange(1, _PARTS + 1) / _PARTS
    at = flagged.searchsorted(ends).clip(1, len(flagged) - 1)
    share = ((ends - flagged[at - 1]) / (flagged[at] - flagged[at - 1])).clip(0, 1)
    mix = np.hstack([np.diag(1 - share), np.diag(share)])
    starts = flagged.searchsorted(ends - ends[0], "right").clip(1, len(flagged) - 1)
    return thresholds[np.concatenate([at - 1, at])], mix, thresholds[starts]


def _mixed(confusion: Confusion, mix: Floats) -> Confusion:
    """`confusion` has a group for each threshold, and the result one for each row of `mix`."""

    def mixed(both_classes: Counts) -> Counts:
        counts = both_classes.of(1).map(lambda values: values.reshape(confusion.groups, -1))
        positives, negatives = counts.support[0], (counts.fp + counts.tn)[0]
        tp, fp = (mix @ counts.tp).clip(0, positives), (mix @ counts.fp).clip(0, negatives)
        return Counts(tp, fp, positives - tp, negatives - fp)

    squares = mixed(confusion.squares).map(np.ravel)  # even without weights: these are fractions
    parts = confusion.parts and ClusterParts.of_counts(mixed(confusion.parts.counts))
    return Confusion.of_counts(mixed(confusion.counts).map(np.ravel), squares, parts)


def _without_rounding(masses: Floats) -> Floats:
    """Sums of weights and shares of ties can leave 149.99999999999997 for 150."""
    return np.where(np.isclose(masses, masses.round(), 1e-11, 0), masses.round(), masses)
