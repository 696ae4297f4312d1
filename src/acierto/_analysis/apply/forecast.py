"""What a list should achieve, from how the old rows of the same ranks turned out."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from acierto._analysis.apply.selection import Selection
from acierto._analysis.decide.forecast import on_as_many_rows
from acierto._analysis.model.thresholds import value_of
from acierto._analysis.records import Estimate, Sampling
from acierto._measures.catalogue import find, is_money, traits_of
from acierto._measures.counts import Counts
from acierto._policy.record import PolicyRecord
from acierto._policy.rules import Accept, CheapestAction, Threshold
from acierto._policy.summary import Bands
from acierto._tally.amounts import inner
from acierto._types import Floats, Ints

_DRAWS = 20_000
_METHOD = "old_outcomes"


class Hits(NamedTuple):
    """What the hits among some rows add up to."""

    at_stake: float  # if every row were one
    likely: float
    draws: Floats
    is_foretold: bool = True  # whether `likely` is from the probabilities, and not the old outcomes


def forecast_metric(policy: PolicyRecord) -> str:
    """A rule that ranks by score reads no amounts, so it can foretell only the share of hits."""
    lacks_amounts = isinstance(policy.rule, Threshold) and policy.price_columns
    return "precision" if lacks_amounts and is_money(policy.objective) else policy.objective


def forecast(
    policy: PolicyRecord, selection: Selection, chances: Floats | None, sampling: Sampling
) -> Estimate:
    """The range allows for the luck of the old rows and for that of the new."""
    name, new, bands = forecast_metric(policy), selection.new, policy.summary.bands
    if bands is None:
        as_before = _as_in_the_long_run(policy, int(new.sizes[selection.chosen].sum()))
        if isinstance(policy.rule, CheapestAction):
            return _by_own_costs(policy, policy.rule, selection, as_before)
        return as_before
    random = np.random.default_rng(sampling.seed)

    def hits(places: Ints, stakes: Floats | None = None) -> Hits:
        stakes = np.ones(len(places)) if stakes is None else stakes[places]
        rows = (selection.ranks[places], new.sizes[places], stakes)
        return _hits(bands, *rows, None if chances is None else chances[places], sampling, random)

    chosen = selection.chosen
    if is_money(name):
        prices = policy.row_prices(new.scored)
        listed = hits(chosen, prices.gain)
        figures = _figures(listed) - new.sizes[chosen] @ prices.cost[chosen]
        if prices.miss_cost.any():
            figures -= _figures(hits(np.flatnonzero(selection.is_left), prices.miss_cost))
    else:
        listed, left = hits(chosen), hits(np.flatnonzero(selection.is_left))
        tp, fn = _figures(listed), _figures(left)
        counts = Counts(tp, listed.at_stake - tp, fn, left.at_stake - fn)
        figures = value_of(find("precision" if isinstance(policy.rule, Accept) else name), counts)
    if name == policy.objective and selection.fits.all() and len(chosen):
        # The old rows just above the threshold were lucky, or it would have been set elsewhere.
        rows = new.sizes[chosen].sum() + new.sizes[selection.is_left].sum()
        figures[int(listed.is_foretold) :] -= bands.optimism * (rows if is_money(name) else 1)
        figures = figures.clip(*traits_of(name).measure.range)
    value, draws = float(figures[0]), figures[1:][np.isfinite(figures[1:])]
    if not (math.isfinite(value) and len(draws) > _DRAWS * (1 - sampling.tail)):
        return Estimate(value)
    low, high = np.quantile(draws, [sampling.tail, 1 - sampling.tail]).tolist()
    return Estimate(value, min(low, value), max(high, value), _METHOD)


def _figures(hits: Hits) -> Floats:
    return np.append(hits.likely, hits.draws)


def _hits(
    bands: Bands,
    ranks: Floats,
    sizes: Ints,
    stakes: Floats,
    chances: Floats | None,
    sampling: Sampling,
    random: np.random.Generator,
) -> Hits:
    weights = sizes * stakes
    if not (at_stake := float(weights.sum())):
        return Hits(0.0, 0.0, np.zeros(_DRAWS))
    band = np.searchsorted(bands.floors, np.nan_to_num(ranks), "right")
    shares = np.bincount(band, weights, len(bands.rates)) / at_stake
    rate = foretold = float(shares @ bands.rates)
    if chances is not None and bands.forecasts is not None:
        # The probabilities tell the rows of a band apart, and the outcomes correct them.
        foretold = float(inner(weights, np.nan_to_num(chances))) / at_stake
        rate = min(1.0, max(0.0, rate + foretold - float(shares @ bands.forecasts)))
    old = 1 / float(shares**2 @ np.reciprocal(bands.worths))
    new = max(1, round(at_stake**2 / float(inner(weights, stakes)) / bands.design_effect))
    # One more row, a hit or a miss, keeps a rate of 0 or 1 from looking certain.
    extra = random.integers(2, size=_DRAWS)
    rates = random.beta(rate * old + extra + 1e-9, (1 - rate) * old + 1 - extra + 1e-9)
    low, high = np.quantile(rates, [sampling.tail, 1 - sampling.tail])
    is_foretold = chances is not None and bool(low <= foretold <= high)
    draws = at_stake * random.binomial(new, rates) / new
    return Hits(at_stake, at_stake * (foretold if is_foretold else rate), draws, is_foretold)


def _as_in_the_long_run(policy: PolicyRecord, rows: int) -> Estimate:
    if (known := policy.summary.long_run) is None or not rows:
        return Estimate(math.nan)
    if known.low is None or known.high is None:
        return Estimate(known.value)
    reach = max(known.value - known.low, known.high - known.value)
    luck = reach * math.sqrt(policy.summary.rows / rows)
    long_run = Estimate(known.value, known.low, known.high, _METHOD)
    return on_as_many_rows(long_run, traits_of(policy.objective).measure.range, luck)


def _by_own_costs(
    policy: PolicyRecord, rule: CheapestAction, selection: Selection, as_before: Estimate
) -> Estimate:
    """These rows may be easier or harder than the old, so the range reaches around both figures."""
    new, chosen = selection.new, selection.chosen
    each = rule.expected_costs(policy.class_probabilities(new.scored)).min(axis=1)
    own = float(np.average(each[chosen], weights=new.sizes[chosen]))
    moved = own - as_before.value
    limits = np.array([as_before.low + min(0, moved), as_before.high + max(0, moved)])
    low, high = limits.clip(np.min(rule.costs), np.max(rule.costs)).tolist()
    return replace(as_before, value=own, low=low, high=high)
