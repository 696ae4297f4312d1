"""Boiling the rows of a decision down to the few numbers that its policy keeps."""

import math

import numpy as np

from acierto._analysis.monitor.shift import independent_rows
from acierto._analysis.uncertainty.influence import ScoredRows
from acierto._measures.counts import ratio
from acierto._policy.rules import Cut
from acierto._policy.summary import Bands, Spread
from acierto._tally.ranking import Run
from acierto._types import Floats

_SPREAD_STEPS = 50
_FEWEST_IN_BAND = 20  # rows of the heavier class
_BAND_GROWTH, _WIDEST_BAND = 1.4, 0.1
_UNIT_RANGE = (0.0, math.nextafter(1, 2))


def spread_of(run: Run, threshold: float | None) -> Spread:
    """The shares are exact at the threshold, and at the ends of the range of probabilities."""
    marks = np.array([*_UNIT_RANGE, *([] if threshold is None else [threshold])])
    marks = marks[(marks > run.values[0]) & (marks <= run.values[-1])]
    ends = run.values[[0, -1]]
    cuts = np.unique([*_tops(run, np.arange(1, _SPREAD_STEPS) / _SPREAD_STEPS), *ends, *marks])
    return Spread(_plain(cuts), _short(run.mass_from(cuts) / run.total), independent_rows(run))


def bands_of(rows: ScoredRows, rule: Cut, stakes: Floats | None, foretold: Floats | None) -> Bands:
    """`foretold` is each row's probability times its stake."""
    mass, squares, hits = rows.mass, rows.amounts.squared_mass, rows.is_positive
    stakes = np.ones(len(mass)) if stakes is None else stakes
    weights = [np.nan_to_num(ratio(squares[of].sum(), mass[of].sum())) for of in (~hits, hits)]
    floors = _floors(rows, rule, _FEWEST_IN_BAND * max(weights) / mass.sum())
    band = floors.searchsorted(rows.scores, "right")

    def total(values: Floats) -> Floats:
        return np.asarray(np.bincount(band, values, len(floors) + 1), np.float64)

    masses, at_stake = total(mass), total(mass * stakes)
    rates = np.nan_to_num(ratio(total(mass * stakes * hits), at_stake))
    # Each class's rows weigh in a rate's variance by the share of the other class.
    shares = total(mass * hits) / masses
    own = [np.nan_to_num(ratio(total(squares * of), total(mass * of))) for of in (~hits, hits)]
    of_miss, of_hit = (
        np.where(one > 0, one, w or max(weights)) for one, w in zip(own, weights, strict=True)
    )
    worths = masses / (shares * of_miss + (1 - shares) * of_hit)
    evenness = np.nan_to_num(ratio(at_stake**2, masses * total(mass * stakes**2)), nan=1)
    forecasts = None if foretold is None else np.nan_to_num(ratio(total(mass * foretold), at_stake))
    effect = _design_effect(rows, stakes * (hits - rates[band]), rule)
    return Bands(
        _plain(floors),
        _short(rates),
        None if forecasts is None else _short(forecasts.clip(0, 1)),
        _short(worths * evenness / effect),
        effect,
    )


def _floors(rows: ScoredRows, rule: Cut, narrowest: float) -> Floats:
    """Bands are narrow at the top, where a budget cuts, and no band is empty."""
    run, shares = rows.run(rows.scores.argsort()), [0.0]
    while shares[-1] < 1:
        shares.append(
            shares[-1] + max(narrowest, min(shares[-1] * (_BAND_GROWTH - 1), _WIDEST_BAND))
        )
    cuts = [one for one in (rule.threshold, rule.floor) if one is not None]
    floors = np.unique([*_tops(run, np.array(shares[1:-2])), *cuts])
    starts, firsts = np.unique(run.values.searchsorted(floors), return_index=True)
    return np.asarray(floors[firsts][(starts > 0) & (starts < len(run.values))], np.float64)


def _design_effect(rows: ScoredRows, surprises: Floats, rule: Cut) -> float:
    """That of the rows which may be listed."""
    if rows.clusters is None or rule.floor is None:
        return 1.0
    surprises = surprises * (rows.scores >= rule.floor)
    apart = float((rows.amounts.squared_mass * surprises**2).sum())
    together = float(np.square(np.bincount(rows.clusters, rows.mass * surprises)).sum())
    return max(1.0, together / apart) if apart else 1.0


def _tops(run: Run, shares: Floats) -> Floats:
    """The score at which each share of the rows, from the top, is reached."""
    reached = run.entry_amounts.mass[::-1].cumsum().searchsorted(shares * run.total)
    return np.asarray(run.values[::-1].take(reached, mode="clip"))


def _plain(values: Floats) -> tuple[float, ...]:
    return tuple(values.tolist())


def _short(values: Floats) -> tuple[float, ...]:
    return tuple(float(f"{value:.6g}") for value in values)
