"""What must hold among the parts of a policy that was read from a file."""

import math
from collections.abc import Iterable, Iterator

import numpy as np

from acierto._policy.calibration import Logistic, Rescaled, Softmax
from acierto._policy.record import PolicyRecord
from acierto._policy.rules import Accept, CheapestAction, Cut, PricedRows
from acierto._policy.summary import Summary

_Checks = Iterator[tuple[str, object]]  # a key, and whether it is sound


def first_fault(policy: PolicyRecord) -> str | None:
    """The first key that does not fit the others. Each check relies on those before it."""
    return next((key for key, holds in _checks(policy) if not holds), None)


def _checks(policy: PolicyRecord) -> _Checks:
    labels, scale, rule = policy.labels, policy.scale, policy.rule
    yield "labels", labels and len(set(labels)) == len(labels) and None not in labels
    is_binary = policy.positive_index is not None
    yield "positive_index", not is_binary or (len(labels) == 2 and policy.positive_index in (0, 1))
    width = len(policy.columns.score)
    is_one_enough = is_binary or (isinstance(rule, Accept) and scale.confidence_out_of)
    yield "columns.score", width == len(labels) or (width == 1 and is_one_enough)
    yield "scale", scale.valid.least < scale.valid.most and scale.width >= width
    yield "scale.confidence_out_of", scale.confidence_out_of in (None, 1, 100)
    yield "columns.predicted", policy.columns.predicted is not None or not scale.confidence_out_of
    yield "budget", policy.budget is None or policy.budget >= 0
    prices = vars(policy.prices).values() if policy.prices else None
    yield "prices", _are_amounts(prices) if prices else not policy.price_columns
    yield "rule", _rule_fits(policy)
    yield "calibration", _calibration_fits(policy)
    yield "summary", (policy.summary.bands is not None) == isinstance(rule, Cut)
    yield from _summary_checks(policy.summary)


def _rule_fits(policy: PolicyRecord) -> object:
    rule, classes = policy.rule, len(policy.labels)
    if isinstance(rule, PricedRows) and not (policy.prices and policy.has_probabilities):
        return False
    if isinstance(rule, Cut):
        return isinstance(rule, Accept) or policy.positive_index is not None
    if isinstance(rule, CheapestAction):
        widths = [len(row) for row in rule.costs]
        is_whole = rule.actions and widths == [len(rule.actions)] * classes
        return is_whole and np.isfinite(rule.costs).all() and policy.has_probabilities
    return len(rule.thresholds) == classes and policy.positive_index is None


def _calibration_fits(policy: PolicyRecord) -> object:
    if (calibration := policy.calibration) is None:
        return True
    numbers = np.hstack([value for value in vars(calibration).values() if value is not None])
    margin = getattr(calibration, "margin", None)
    if not (np.isfinite(numbers).all() and (margin is None or 0 < margin < 0.5)):
        return False
    if isinstance(calibration, Softmax):
        is_of_classes = policy.positive_index is None and isinstance(policy.rule, CheapestAction)
        is_whole = len(calibration.offsets) == len(policy.labels)
        return is_of_classes and is_whole and calibration.temperature > 0
    if isinstance(calibration, Rescaled) and calibration.least >= calibration.most:
        return False
    is_logistic = isinstance(calibration, Logistic)
    slopes = numbers[1:3] if is_logistic else numbers[1:]
    return policy.positive_index is not None and _are_amounts(slopes)


def _summary_checks(summary: Summary) -> _Checks:
    yield "summary.rows", summary.rows > 0
    yield "summary.prevalence", summary.prevalence is None or 0 < summary.prevalence < 1
    for spread in summary.spreads:
        is_whole = len(spread.cuts) == len(spread.shares) > 0 and 0 < spread.worth < math.inf
        in_order = _rises(spread.cuts) and _rises([0, *spread.shares[::-1], 1])
        yield "summary.spreads", is_whole and in_order
    if bands := summary.bands:
        shares = [bands.rates, bands.rates if bands.forecasts is None else bands.forecasts]
        sizes = {len(bands.floors) + 1, len(bands.worths), *map(len, shares)}
        yield "summary.bands", len(sizes) == 1 and _rises(bands.floors)
        yield "summary.bands.optimism", math.isfinite(bands.optimism)
        yield "summary.bands", np.min(shares) >= 0 and np.max(shares) <= 1
        yield "summary.bands", all(0 < n < math.inf for n in (*bands.worths, bands.design_effect))


def _rises(values: Iterable[float]) -> bool:
    return (listed := list(values)) == sorted(listed)


def _are_amounts(values: Iterable[float]) -> bool:
    return all(0 <= value < math.inf for value in values)
