"""The interval that a sheet's labels should give, found by filling it in with guessed truths."""

from typing import NamedTuple

import numpy as np

from acierto._analysis.plan.guesses import Guesses
from acierto._analysis.plan.influence import Aim
from acierto._analysis.records import Sampling
from acierto._analysis.uncertainty.intervals.stratified import StratifiedCells
from acierto._tally.amounts import sum_by
from acierto._tally.labelling import Strata
from acierto._types import Ints

_REHEARSALS, _DRAWS = 25, 400


class Forecast(NamedTuple):
    """Half the width of the interval. No value is foretold, since only labels can tell it."""

    planned: float
    at_random: float  # with as many labels


def forecast(
    guesses: Guesses, aim: Aim, stratum: Ints, labels: Ints, sampling: Sampling
) -> Forecast:
    def reach(key: Ints, sampled: Ints) -> float:
        generator = sampling.generator()
        sheets = (_filled_in(guesses, key, sampled, generator) for _ in range(_REHEARSALS))
        return float(np.median([_reach(one, aim, sampling, generator) for one in sheets]))

    return Forecast(reach(stratum, labels), reach(0 * stratum, labels.sum(keepdims=True)))


def _filled_in(
    guesses: Guesses, stratum: Ints, labels: Ints, generator: "np.random.Generator"
) -> StratifiedCells:
    sizes, mass = sum_by(stratum, guesses.rows, len(labels)), guesses.mass
    found = np.zeros(mass.shape)
    for at, count in enumerate(labels.tolist()):
        own = mass[stratum == at]
        drawn = generator.multinomial(count, own.ravel() / own.sum())
        found[stratum == at] = drawn.reshape(own.shape) * sizes[at] / count
    entry, guess = found.nonzero()
    keys = (stratum[entry], guesses.truths[entry, guess], *(p[entry] for p in guesses.predicted))
    cells, cell = np.unique(keys, axis=1, return_inverse=True)
    strata = Strata(sizes, sizes, labels.astype(np.float64), np.zeros(len(sizes), bool))
    of_cells = sum_by(cell.ravel(), found[entry, guess], cells.shape[1])
    return StratifiedCells.of(tuple(cells), of_cells, strata, guesses.classes)


def _reach(
    sheet: StratifiedCells, aim: Aim, sampling: Sampling, generator: "np.random.Generator"
) -> float:
    """With several rivals, that of the difference which is least well known."""
    tables = sheet.drawn(_DRAWS, generator)
    values = np.array([aim(tables.counts(model)) for model in range(len(sheet.predicted))])
    figures = np.nan_to_num(values[1:] - values[0] if len(values) > 1 else values)
    low, high = np.quantile(figures, [sampling.tail, 1 - sampling.tail], axis=1)
    return float((high - low).max() / 2)
