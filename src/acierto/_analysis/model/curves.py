"""A ranking in a few hundred points, however many rows it has: what charts and sliders show."""

import math
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from acierto._analysis.model.calibration import EDGES, bin_of, reliability
from acierto._analysis.model.confusion import Confusion
from acierto._analysis.model.thresholds import counts_at
from acierto._analysis.records import Estimates
from acierto._analysis.uncertainty.delong import squared
from acierto._analysis.uncertainty.design import Design
from acierto._analysis.uncertainty.influence import ScoredRows
from acierto._analysis.uncertainty.intervals.wilson import effective_rows, wilson
from acierto._measures.catalogue import find
from acierto._measures.counts import Counts, ratio
from acierto._measures.labels import benefit_at
from acierto._measures.measure import Share
from acierto._tally.ranking import Ranking, Run
from acierto._types import Floats, Ints

_CURVE_POINTS = 150  # for each class
_SLIDER_STOPS = 60
_TOP_POINTS = 12
_BINS = 25
_LAST_BENEFIT = 0.95  # nearer to 1, a single false alarm swamps the curve
_OUTLIERS = 0.002  # of each class, at each end of a histogram
_LARGEST_DRAWN = 1e150  # the width of an axis, and its square, must be finite


class Curve(NamedTuple):
    """Exact counts at falling thresholds. The first is NaN, which flags nobody."""

    thresholds: Floats
    counts: Counts

    def place_of(self, threshold: float | None) -> int:
        return 0 if threshold is None else int((self.thresholds == threshold).argmax())

    def place_flagging(self, mass: float) -> int:
        """The place that flags most nearly this much."""
        return int(np.abs(self.counts.flagged - mass).argmin())


class ScoreHistogram(NamedTuple):
    edges: Floats
    positives: Floats  # shares of their own class
    negatives: Floats
    is_clipped: bool  # the bins at the ends hold scores beyond them


def curve(ranking: Ranking, through: Iterable[float | None] = ()) -> Curve:
    """No class gains more than 1/150 of its mass between two points, other than by a tie."""
    return _counted(ranking, [*_landmarks(ranking, _CURVE_POINTS), *through])


def slider_stops(
    ranking: Ranking,
    kept: Iterable[float | None],
    needed: Floats,
    shorten: Callable[[float], float],
) -> Curve:
    """The thresholds in `kept` stay as given. The others, `needed` among them, are shortened."""
    given = _counted(ranking, kept)
    landmarks = np.union1d(_landmarks(ranking, _SLIDER_STOPS), needed)
    fresh = landmarks[~np.isin(counts_at(ranking, landmarks).flagged, given.counts.flagged)]
    return _counted(ranking, [*given.thresholds, *map(shorten, fresh.tolist())])


def net_benefits(ranking: Ranking) -> tuple[Floats, Floats, Floats]:
    """Probabilities up to where the model stops flagging, its net benefit, and everybody's."""
    highest = max(run.values[-1] for run in ranking)
    cuts = np.linspace(0, min(_LAST_BENEFIT, 1.1 * highest) or _LAST_BENEFIT, _CURVE_POINTS + 1)
    everybody = extremes(ranking).of(1)
    return cuts, benefit_at(counts_at(ranking, cuts), cuts), benefit_at(everybody, cuts)


def extremes(ranking: Ranking) -> Counts:
    """Flagging nobody, and flagging everybody."""
    return _counted(ranking, [-math.inf]).counts


def histogram(ranking: Ranking, *, are_probabilities: bool) -> ScoreHistogram:
    low, high = (0.0, 1.0) if are_probabilities else _bulk(ranking)
    edges = low + (high - low) * np.arange(_BINS + 1) / _BINS
    positives, negatives = (ratio(_mass_by_bin(run, edges), run.total) for run in ranking)
    beyond = (run.values[0] < low or run.values[-1] > high for run in ranking if len(run.values))
    return ScoreHistogram(edges, positives, negatives, any(beyond))


def calibration_points(ranking: Ranking, design: Design) -> tuple[Floats, Estimates]:
    """For each bin that holds rows: its mean score, and the share of it that came true."""
    table = reliability(ranking)
    held = table.mass > 0
    mass, rows = Share(table.observed[held], table.mass[held]), table.mass[held]
    scores = ratio(table.expected[held], table.mass[held])
    if ranking.is_clustered:
        return scores, _clustered_shares(ranking, design, np.flatnonzero(held))
    if ranking.is_weighted:
        squares = squared(ranking)
        hits, misses = (_mass_by_bin(r, EDGES)[held] for r in (squares))
        rows = effective_rows(mass, Share(hits, hits + misses))
    share = ratio(*mass)
    return scores, Estimates.within(share, wilson(share, rows, design.z), {})


def _clustered_shares(ranking: Ranking, design: Design, bins: Ints) -> Estimates:
    """A bin's share of positives is the accuracy of a group in which every row is flagged."""
    rows = ScoredRows.of(ranking)
    place = bin_of(rows.scores)
    keys = (place, rows.is_positive.astype(np.intp), np.ones_like(place))
    confusion = Confusion.summing(keys, rows.amounts, len(EDGES) - 1, 2, rows.clusters)
    shares = replace(design, prevalence=None).labels(confusion, 1).estimate(find("accuracy"))
    return Estimates.stacked([shares[at] for at in bins])


def _counted(ranking: Ranking, thresholds: Iterable[float | None]) -> Curve:
    distinct = {float(one) for one in thresholds if one is not None and not math.isnan(one)}
    falling = np.array([math.nan, *sorted(distinct, reverse=True)])
    return Curve(falling, counts_at(ranking, falling))


def _landmarks(ranking: Ranking, points: int) -> Floats:
    """Each class's quantiles, and more at the top, where one row moves precision most."""
    shares = np.linspace(0, 1, points + 1)
    found = [np.empty(0)]
    for run in ranking:
        if len(run.values) <= points:
            found.append(run.values)
        else:
            top = np.geomspace(1, len(run.values) / points, _TOP_POINTS).astype(np.intp)
            found += [_quantiles(run, shares), run.values[-top], run.values[:1]]
    return np.unique(np.concatenate(found))


def _quantiles(run: Run, shares: Floats) -> Floats:
    if run.amounts is None:
        places = (shares * len(run.values)).astype(np.intp)
    else:
        places = np.cumsum(run.amounts.mass).searchsorted(shares * run.total)
    return run.values[np.minimum(places, len(run.values) - 1)]


def _bulk(runs: Iterable[Run]) -> tuple[float, float]:
    """The range of the finite scores, less the few outliers that would squash the rest."""
    shares = np.linspace(_OUTLIERS, 1 - _OUTLIERS, _CURVE_POINTS)
    scores = np.concatenate([_quantiles(run, shares) for run in runs if len(run.values)])
    drawn = scores[np.abs(scores) < _LARGEST_DRAWN]
    low, high = (float(drawn.min()), float(drawn.max())) if len(drawn) else (0.0, 0.0)
    margin = 0.0 if high - low > 1e-12 * abs(high) else max(1, abs(high)) / 2
    return low - margin, high + margin


def _mass_by_bin(run: Run, edges: Floats) -> Floats:
    """A bin holds its lower edge. The first and the last have no outer edge."""
    above = np.array([run.total, *run.mass_from(edges[1:-1]), 0.0])
    return np.diff(-above)
