"""Cutting unlabelled rows into strata, and sharing a budget of labels among them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from acierto._analysis.plan.guesses import Guesses, Outputs
from acierto._analysis.plan.influence import spreads
from acierto._types import Floats, Ints

SMALLEST_BUDGET = 10
_BY_SIZE = 0.2  # of the labels, so that rows on which the guesses are wrong still get some
_MOST_CUTS = 5  # strata for each kind of row
_LABELS_TO_CUT = 10  # for each of them
_LABELS_FOR_A_KIND = 4  # on average, or else kinds are joined
_MOST_KINDS = 2000  # so that two bytes can number the strata
_FEWEST_IN_A_STRATUM = 2


class Grouping(NamedTuple):
    """What makes a kind of row: who gave the first model's class, and perhaps which it is."""

    classes: int
    apart: Sequence[int]  # the first model's classes that are not joined with the others
    by_agreement: bool = True

    def keys(self, outputs: Outputs) -> Ints:
        first, *others = outputs.answers
        key = np.where(np.isin(first, self.apart), first, self.classes + 1)
        for other in others if self.by_agreement else ():
            key = 2 * key + (other != first)
        return key


@dataclass(frozen=True)
class Stratification:
    """Kinds of row, each cut by how sure the models are."""

    grouping: Grouping
    kinds: Ints  # their keys, in order
    edges: Sequence[Floats]  # for each kind, the sureness at which its later strata start

    @classmethod
    def of(cls, guesses: Guesses, influences: Floats, budget: int) -> Self:
        """The strata of a kind get about as many labels each, so they are narrow where it pays."""
        outputs, rows = guesses.outputs, guesses.rows
        most_kinds = min(budget // _LABELS_FOR_A_KIND, _MOST_KINDS)
        for grouping in _groupings(guesses):
            kinds, kind = np.unique(grouping.keys(outputs), return_inverse=True)
            if len(kinds) <= most_kinds:
                break
        due = budget * _shares(rows, spreads(guesses, influences, np.arange(len(rows))))
        sureness = np.sum(outputs.sureness, axis=0)
        edges = [_edges(sureness[kind == at], due[kind == at]) for at in range(len(kinds))]
        return cls(grouping, kinds, edges)

    def __call__(self, outputs: Outputs) -> Ints:
        """Each row's stratum, from 0. A kind too rare to have been seen joins the next one."""
        kind = self.kinds[:-1].searchsorted(self.grouping.keys(outputs))
        edges = np.full((len(self.edges), _MOST_CUTS), np.nan)
        for row, own in zip(edges, self.edges, strict=True):
            row[: len(own)] = own
        firsts = np.cumsum([0, *(len(own) + 1 for own in self.edges)])
        sureness = np.sum(outputs.sureness, axis=0)
        return np.asarray(firsts[kind] + (sureness[:, None] >= edges[kind]).sum(axis=1))


def allot(sizes: Ints, spread: Floats, budget: int) -> Ints:
    """Labels for each stratum, as near to Neyman's shares as its least and its size allow."""
    shares, least = _shares(sizes.astype(np.float64), spread), _FEWEST_IN_A_STRATUM
    total = min(budget, int(sizes.sum()))
    low, high = 0.0, 2 * float((sizes / shares).max())
    for _ in range(100):
        scale = (low + high) / 2
        due = np.minimum(np.maximum(scale * shares, least), sizes)
        low, high = (low, scale) if due.sum() >= total else (scale, high)
    labels = due.astype(np.int64)
    by_remainder = np.argsort(np.where(labels < sizes, labels - due, np.inf), kind="stable")
    labels[by_remainder[: total - labels.sum()]] += 1
    return labels


def draw(stratum: Ints, labels: Ints, generator: "np.random.Generator") -> Ints:
    """The places of the rows to label, shuffled so that any top part holds each stratum's share."""
    places, turns = [], []
    for at, count in enumerate(labels.tolist()):
        places.append(generator.choice(np.flatnonzero(stratum == at), count, replace=False))
        turns.append((np.arange(count) + generator.random(count)) / count)
    return np.concatenate(places)[np.argsort(np.concatenate(turns))]


def _groupings(guesses: Guesses) -> Iterator[Grouping]:
    """From the finest to the coarsest. The rarest classes are the first to be joined."""
    classes = guesses.classes
    rows = np.bincount(guesses.predicted[0], guesses.rows, classes + 1)
    commonest = np.argsort(-rows, kind="stable").tolist()
    yield from (Grouping(classes, commonest[:count]) for count in range(classes + 1, -1, -1))
    yield Grouping(classes, (), by_agreement=False)


def _shares(rows: Floats, spread: Floats) -> Floats:
    by_size, by_influence = rows / rows.sum(), rows * spread
    if not by_influence.any():
        return np.asarray(by_size)
    return np.asarray(_BY_SIZE * by_size + (1 - _BY_SIZE) * by_influence / by_influence.sum())


def _edges(sureness: Floats, due: Floats) -> Floats:
    parts = int(np.clip(due.sum() // _LABELS_TO_CUT, 1, _MOST_CUTS))
    order = np.argsort(sureness)
    starts = due[order].cumsum().searchsorted(due.sum() * np.arange(1, parts) / parts)
    edges = np.unique(sureness[order][starts])
    return np.asarray(edges[edges > sureness.min()])
