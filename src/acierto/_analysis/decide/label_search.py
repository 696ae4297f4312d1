"""Finding a threshold for each label, and what they do on rows that did not choose them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from acierto._analysis.decide.trials import spaced
from acierto._analysis.model.multilabel import of_row_sums, row_terms
from acierto._analysis.uncertainty.influence import ScoredRows
from acierto._measures.counts import Counts
from acierto._measures.metric import Metric
from acierto._tally.ranking import Ranking
from acierto._types import Floats, Ints, Mask

_SHARED_STEPS, _OWN_STEPS, _STEPS_OF_ALL = 128, 4096, 200_000
_MOST_ROUNDS = 20
_FOLDS, _DEALS = 10, 2
_ROUNDING = 1e-13


def label_terms(metric: Metric, counts: Counts) -> Floats:
    """On a new first axis, what each label adds to the sums that `of_sums` takes."""
    return np.array(
        row_terms(metric, counts) if metric.measure.counts_hits else metric.terms(counts)
    )


def of_sums(metric: Metric, sums: Floats) -> Floats:
    return of_row_sums(metric, sums) if metric.measure.counts_hits else metric.combine(tuple(sums))


def over_labels(metric: Metric, counts: Counts) -> Floats:
    """From counts that have the labels on their last axis."""
    return of_sums(metric, label_terms(metric, counts).sum(axis=-1))


class Steps(NamedTuple):
    """For each label, a place among its candidates."""

    shared: Ints  # of the best threshold for all of them
    own: Ints


@dataclass(frozen=True, eq=False)
class LabelSearch:
    rankings: Sequence[Ranking]
    objective: Metric
    has_own: Mask  # the labels that may leave the shared threshold

    @cached_property
    def candidates(self) -> Floats:
        """Labels by steps, from NaN, which gives no row the label, down."""
        most = min(_OWN_STEPS, max(_SHARED_STEPS, _STEPS_OF_ALL // len(self.rankings)))
        kept = [spaced(ranking.positives.values, most) for ranking in self.rankings]
        table = np.full((len(kept), max(map(len, kept)) + len(self._shared)), np.nan)
        for row, own in zip(table, kept, strict=True):
            row[: len(own) + len(self._shared)] = np.append(own, self._shared)
        return np.sort(table)[:, ::-1]

    def best(self) -> tuple[Floats, Floats]:
        """Each label's threshold: the shared one, and its own."""
        mass = self._by_step(np.concatenate([rows.mass for rows in self._rows]))
        shared, own = (self._at(self.candidates, steps) for steps in self._search(mass))
        return shared, own

    def on_new_rows(self, generator: "np.random.Generator") -> tuple[float, float]:
        """The objective under each of the two, by cross-validation."""
        figures = []
        for _ in range(_DEALS):
            folds = list(self._folds(generator))
            whole, held = np.sum(folds, axis=0), np.zeros((2, 4, len(self.rankings)))
            for fold in folds:
                counts = np.array(_counts(fold))
                held += [self._at(counts, steps) for steps in self._search(whole - fold)]
            figures.append([over_labels(self.objective, Counts(*counts)) for counts in held])
        shared, own = np.mean(figures, axis=0).tolist()
        return shared, own

    def _search(self, mass: Floats) -> Steps:
        """From the shared threshold, each label takes its best given the others, until none moves.

        A mean over the labels needs one round.
        """
        terms = label_terms(self.objective, _counts(mass))
        of_shared = np.take_along_axis(terms, self._shared_steps[None], axis=2).sum(axis=1)
        shared = own = self._shared_steps[:, _first_best(self._merit(of_shared))]
        for _ in range(_MOST_ROUNDS):
            held = self._at(terms, own)
            sums = held.sum(axis=1)
            best = _first_best(self._merit((sums[:, None] - held)[..., None] + terms))
            moved = np.where(self.has_own, best, shared)
            after = self._merit(self._at(terms, moved).sum(axis=1))
            if (moved == own).all() or after < self._merit(sums) - _ROUNDING:
                break
            own = moved
        return Steps(shared, own)

    def _merit(self, sums: Floats) -> Floats:
        sign = 1 if self.objective.measure.better == "higher" else -1
        values = sign * of_sums(self.objective, sums)
        return np.where(np.isnan(values), -np.inf, values)

    def _at(self, by_step: Floats, steps: Ints) -> Floats:
        return by_step[..., np.arange(len(steps)), steps]

    @cached_property
    def _shared(self) -> Floats:
        positives = np.concatenate([ranking.positives.values for ranking in self.rankings])
        return np.append(spaced(np.unique(positives), _SHARED_STEPS), np.nan)[::-1]

    @cached_property
    def _shared_steps(self) -> Ints:
        return np.array([_first_reached(row, self._shared) for row in self.candidates])

    @cached_property
    def _rows(self) -> list[ScoredRows]:
        return [ScoredRows.of(ranking) for ranking in self.rankings]

    @cached_property
    def _shape(self) -> tuple[int, int, int]:
        """Classes by labels by steps, with a last step for the rows that reach no candidate."""
        return 2, len(self.rankings), self.candidates.shape[1] + 1

    @cached_property
    def _places(self) -> Ints:
        return np.concatenate(
            [
                np.ravel_multi_index(
                    (rows.is_positive, label, _first_reached(row, rows.scores)), self._shape
                )
                for label, (rows, row) in enumerate(zip(self._rows, self.candidates, strict=True))
            ]
        )

    def _by_step(self, values: Floats) -> Floats:
        sums = np.bincount(self._places, values, np.prod(self._shape))
        return np.asarray(sums, np.float64).reshape(self._shape)

    def _folds(self, generator: "np.random.Generator") -> Iterator[Floats]:
        """Clusters stay whole. A tally does not keep a row's labels together, so they may part."""
        mass = np.concatenate([rows.mass for rows in self._rows])
        if clusters := [rows.clusters for rows in self._rows if rows.clusters is not None]:
            cluster = np.concatenate(clusters)
            fold_of = (generator.permutation(cluster.max() + 1) % _FOLDS)[cluster]
            return (self._by_step(mass * (fold_of == fold)) for fold in range(_FOLDS))
        sizes = self._by_step(np.concatenate([rows.amounts.rows for rows in self._rows]) * 1.0)
        dealt = generator.multinomial(sizes.astype(np.int64), np.full(_FOLDS, 1 / _FOLDS))
        return iter(np.moveaxis(dealt, -1, 0) * (self._by_step(mass) / np.maximum(sizes, 1)))


def _first_reached(candidates: Floats, scores: Floats) -> Ints:
    """The first of these descending thresholds that each score reaches."""
    return len(candidates) - candidates[::-1].searchsorted(scores, "right")


def _counts(mass: Floats) -> Counts:
    reached = mass.cumsum(axis=2)
    (fp, tp), (tn, fn) = reached[..., :-1], reached[..., -1:] - reached[..., :-1]
    return Counts(tp, fp, fn, tn)


def _first_best(merit: Floats) -> Ints:
    """Thresholds descend, so the first of equal ones is the highest."""
    return np.asarray((merit >= merit.max(axis=-1, keepdims=True) - _ROUNDING).argmax(axis=-1))
