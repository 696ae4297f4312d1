"""The interval that a sheet's labels should give, found by filling it in with guessed truths."""

import math
from typing import NamedTuple

import numpy as np

from acierto._analysis.model.confusion import Confusion, first_group
from acierto._analysis.plan.guesses import Guesses
from acierto._analysis.plan.influence import Aim
from acierto._analysis.records import Sampling
from acierto._analysis.uncertainty.design import Design
from acierto._analysis.uncertainty.few_labels import FewLabels
from acierto._analysis.uncertainty.paired.joint import Joint
from acierto._tally.amounts import Amounts, sum_by
from acierto._tally.labelling import Strata
from acierto._types import Floats, Ints

_REHEARSALS = 15


class Forecast(NamedTuple):
    """Half the width of the interval, or NaN if there may be none. Only labels tell the value."""

    planned: float
    at_random: float  # with as many labels


class _Labelled(NamedTuple):
    truth: Ints
    predicted: list[Ints]  # by each model
    amounts: Amounts
    stratum: Ints | None


def forecast(
    guesses: Guesses, aim: Aim, stratum: Ints, labels: Ints, sampling: Sampling
) -> Forecast:
    """Each rehearsal is judged by the method that will judge the real sheet."""
    generator, sizes = sampling.generator(), sum_by(stratum, guesses.rows, len(labels))
    strata = Strata(sizes, sizes, labels.astype(np.float64), np.zeros(len(sizes), bool))

    def typical(design: Design, key: Ints | None, sampled: Ints) -> float:
        sheets = (_filled_in(guesses, key, sampled, generator) for _ in range(_REHEARSALS))
        reach = float(np.median([_reach(one, guesses.classes, aim, design) for one in sheets]))
        return reach if math.isfinite(reach) else math.nan

    return Forecast(
        typical(FewLabels(sampling.confidence, sampling.seed, strata=strata), stratum, labels),
        typical(Design(sampling.confidence, sampling.seed), None, labels.sum(keepdims=True)),
    )


def _filled_in(
    guesses: Guesses, stratum: Ints | None, labels: Ints, generator: "np.random.Generator"
) -> _Labelled:
    key = np.zeros(len(guesses.rows), np.int64) if stratum is None else stratum
    sizes, order = sum_by(key, guesses.rows, len(labels)), np.argsort(key, kind="stable")
    own = np.repeat(np.arange(len(labels)), labels)
    # With the entries in order, each stratum is one stretch of the cumulative mass.
    points = (sizes.cumsum() - sizes)[own] + generator.random(len(own)) * sizes[own]
    found = guesses.mass[order].cumsum()[:-1].searchsorted(points, side="right")
    place, guess = np.divmod(found, guesses.truths.shape[1])
    entry, amounts = order[place], Amounts.ones(len(own))
    return _Labelled(
        guesses.truths[entry, guess],
        [answers[entry] for answers in guesses.predicted],
        amounts if stratum is None else amounts.scaled((sizes / labels)[own]),
        None if stratum is None else own,
    )


def _reach(sheet: _Labelled, classes: int, aim: Aim, design: Design) -> float:
    """With several rivals, that of the difference which is least well known."""
    truth, (first, *rivals), amounts, stratum = sheet

    def confusion(answers: Ints) -> Confusion:
        return Confusion.summing((0 * truth, truth, answers), amounts, 1, classes, stratum)

    def value(answers: Ints) -> Floats:
        return aim(first_group(confusion(answers).counts))

    def width_of_difference(rival: Ints) -> float:
        joint = Joint.summing((truth, first, rival), amounts, classes, stratum)
        if math.isnan(difference := float(value(rival) - value(first))):
            return math.inf
        test = design.paired_labels(joint, aim.positive_index).evidence(aim.metric, difference)
        return math.inf if isinstance(test, str) else float(np.ptp(test.limits(2 * design.tail)))

    if rivals:
        return max(map(width_of_difference, rivals)) / 2
    found = design.labels(confusion(first), aim.positive_index or 0).estimate(aim.metric)[0]
    return math.inf if math.isnan(found.low) else (found.high - found.low) / 2
