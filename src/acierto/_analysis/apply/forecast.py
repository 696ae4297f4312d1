"""What a list should achieve, from how the old rows of the same ranks turned out."""

import math
from typing import NamedTuple

import numpy as np

from acierto._analysis.apply.selection import Selection
from acierto._analysis.decide.forecast import on_as_many_rows
from acierto._analysis.model.thresholds import value_of
from acierto._analysis.records import Estimate, Sampling
from acierto._measures.catalogue import find, is_money
from acierto._measures.counts import Counts
from acierto._policy.record import PolicyRecord
from acierto._policy.rules import Accept, Threshold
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
        return _as_in_the_long_run(policy, int(new.sizes[selection.chosen].sum()))
    random = np.random.default_rng(sampling.seed)

    def hits(places: Ints, stakes: Floats | None = None) -> Hits:
        stakes = np.ones(len(places)) if stakes is None else stakes[places]
        rows = (selection.ranks[places], new.sizes[places], stakes)
        return _hits(bands, *rows, None if chances is None else chances[places], sampling, random)

    chosen = selection.chosen
    if is_money(name):
        prices = policy.row_prices(new.scored)
        figures = _figures(hits(chosen, prices.gain)) - new.sizes[chosen] @ prices.cost[chosen]
        if prices.miss_cost.any():
            figures -= _figures(hits(np.flatnonzero(selection.is_left), prices.miss_cost))
    else:
        listed, left = hits(chosen), hits(np.flatnonzero(selection.is_left))
        tp, fn = _figures(listed), _figures(left)
        counts = Counts(tp, listed.at_stake - tp, fn, left.at_stake - fn)
        figures = value_of(find("precision" if isinstance(policy.rule, Accept) else name), counts)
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
    new = math.ceil(at_stake**2 / float(inner(weights, stakes)) / bands.design_effect - 1e-6)
    # One more row, a hit or a miss, keeps a rate of 0 or 1 from looking certain.
    extra = random.integers(2, size=_DRAWS)
    rates = random.beta(rate * old + extra + 1e-9, (1 - rate) * old + 1 - extra + 1e-9)
    low, high = np.quantile(rates, [sampling.tail, 1 - sampling.tail])
    likely = foretold if low <= foretold <= high else rate
    new = max(1, new)
    return Hits(at_stake, at_stake * likely, at_stake * random.binomial(new, rates) / new)


def _as_in_the_long_run(policy: PolicyRecord, rows: int) -> Estimate:
    if (known := policy.summary.long_run) is None or not rows:
        return Estimate(math.nan)
    if known.low is None or known.high is None:
        return Estimate(known.value)
    reach = max(known.value - known.low, known.high - known.value)
    luck = reach * math.sqrt(policy.summary.rows / rows)
    long_run = Estimate(known.value, known.low, known.high, _METHOD)
    costs = getattr(policy.rule, "costs", None)
    within = (np.min(costs), np.max(costs)) if costs else find(policy.objective).measure.range
    return on_as_many_rows(long_run, within, luck)
