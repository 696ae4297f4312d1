"""The shapes that scores come in, each seen as rankings and forecasts."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import permutations

import numpy as np

from acierto._analysis.uncertainty.influence import ScoredRows
from acierto._kernel.threads import in_parallel
from acierto._measures.scores import Forecasts
from acierto._policy.prediction_rule import in_order
from acierto._tally.amounts import Amounts
from acierto._tally.losses import SUMS
from acierto._tally.ranking import Ranking, Run
from acierto._tally.scores import ScoreTable, entries_of, sorted_run
from acierto._types import Floats, Ints, Mask

Batch = tuple[Forecasts, Amounts | None]

_FEWEST_THINNED = 2000  # rows
_COLUMNS_AT_ONCE = 16


class Scores(ABC):
    """The scores of some cells of a tally."""

    are_probabilities: bool

    @property
    @abstractmethod
    def rankings(self) -> Sequence[Ranking]:
        """Each class against the rest."""

    @property
    @abstractmethod
    def main_ranking(self) -> Ranking:
        """The probabilities whose calibration is judged, by whether they came true."""

    @abstractmethod
    def of_cells(self, cells: Ints) -> "Scores": ...

    @cached_property
    def scored_rows(self) -> ScoredRows:
        """The main ranking entry by entry, which every clustered interval starts from."""
        return ScoredRows.of(self.main_ranking)

    def ranking(self, place: int) -> Ranking:
        return self.rankings[place]

    def exact_sum(self, name: str) -> float | None:
        """The sum of a loss as it was before binning; None if the scores are exact."""
        return None


@dataclass(frozen=True)
class OneScore(Scores):
    """One score for each row: the higher, the likelier that its cell `is_positive`."""

    table: ScoreTable
    is_positive: Mask
    cells: Ints
    positive_index: int
    are_probabilities: bool

    @cached_property
    def main_ranking(self) -> Ranking:
        chosen = self.is_positive[self.cells]
        return Ranking(self.table.run(self.cells[chosen]), self.table.run(self.cells[~chosen]))

    @cached_property
    def rankings(self) -> Sequence[Ranking]:
        own = self.main_ranking
        mirrored = Ranking(_mirrored(own.negatives), _mirrored(own.positives))
        return (mirrored, own) if self.positive_index else (own, mirrored)

    def ranking(self, place: int) -> Ranking:
        return self.main_ranking if place == self.positive_index else self.rankings[place]

    def of_cells(self, cells: Ints) -> "OneScore":
        return replace(self, cells=cells)

    def exact_sum(self, name: str) -> float | None:
        grid = self.table.grid
        if grid is None or f"{name}_if_positive" not in SUMS:
            return None
        first = SUMS.index(f"{name}_if_positive")
        return float(grid.sums[self.cells, first + ~self.is_positive[self.cells]].sum())


@dataclass(frozen=True)
class ClassScores(Scores):
    """A score for each class. `columns` says which column is each class's."""

    table: ScoreTable
    truth_of_cell: Ints
    columns: Ints
    cells: Ints
    are_probabilities: bool

    @cached_property
    def batch(self) -> Batch:
        table, scores = self.table, self.table.values
        entries = entries_of(table.offsets[self.cells], np.diff(table.offsets)[self.cells])
        if not np.array_equal(entries, np.arange(len(scores))):  # a copy may take gigabytes
            scores = scores[entries]
        scores = in_order(scores, self.columns)
        truth = self._by_entry(self.truth_of_cell)
        # A row with no truth takes the last column here, and no metric of its own score is asked.
        own = scores[np.arange(len(truth)), np.minimum(truth, len(self.columns) - 1)]
        return Forecasts(own, scores, truth), table.amounts and table.amounts[entries]

    @cached_property
    def clusters(self) -> Ints | None:
        """Of each entry of the batch."""
        of_cell = self.table.cluster_of_cell
        return None if of_cell is None else self._by_entry(of_cell)

    def _by_entry(self, by_cell: Ints) -> Ints:
        return np.repeat(by_cell[self.cells], np.diff(self.table.offsets)[self.cells])

    @cached_property
    def rankings(self) -> Sequence[Ranking]:
        """Every class's curve is exact, but a negative's own score may not be: see `_thinned`."""
        scores, truth = self._matrix
        if self.batch[1] is not None or self.clusters is not None or len(truth) < _FEWEST_THINNED:
            return [self.ranking(place) for place in range(len(self.columns))]

        def of_block(start: int) -> list[Ranking]:
            columns = transposed(scores[:, start : start + _COLUMNS_AT_ONCE])
            return [_thinned(one, truth == at) for at, one in enumerate(columns, start)]

        blocks = in_parallel(of_block, range(0, len(self.columns), _COLUMNS_AT_ONCE), scores.size)
        return [ranking for block in blocks for ranking in block]

    def ranking(self, place: int) -> Ranking:
        scores, truth = self._matrix
        return self._ranked(scores[:, place], truth == place, truth != place)

    @property
    def pairs(self) -> Sequence[Ranking]:
        """Each class against each other class, by its own score."""
        scores, truth = self._matrix
        mass = (self.batch[1] or Amounts.ones(len(truth))).mass
        present = np.flatnonzero(np.bincount(truth, mass))
        rows = {at: np.flatnonzero(truth == at) for at in present}
        return [self._ranked(scores[:, a], rows[a], rows[b]) for a, b in permutations(present, 2)]

    @cached_property
    def main_ranking(self) -> Ranking:
        scores, truth = self._matrix
        is_right = scores.argmax(axis=1) == truth
        return self._ranked(scores.max(axis=1), is_right, ~is_right)

    def of_cells(self, cells: Ints) -> "ClassScores":
        return replace(self, cells=cells)

    @property
    def _matrix(self) -> tuple[Floats, Ints]:
        forecasts = self.batch[0]
        assert forecasts.scores is not None
        assert forecasts.truth is not None
        return forecasts.scores, forecasts.truth

    def _ranked(self, values: Floats, positives: Mask | Ints, negatives: Mask | Ints) -> Ranking:
        def run(rows: Mask | Ints) -> Run:
            clusters = None if self.clusters is None else self.clusters[rows]
            return sorted_run(values[rows], self.batch[1] and self.batch[1][rows], clusters)

        return Ranking(run(positives), run(negatives))


@dataclass(frozen=True)
class LabelScores(Scores):
    """A score for each label of a multilabel task. Calibration pools all the labels."""

    pooled: OneScore
    label_of_cell: Ints
    labels: int
    are_probabilities: bool

    @cached_property
    def rankings(self) -> Sequence[Ranking]:
        cells = self.pooled.cells
        of_label = (cells[self.label_of_cell[cells] == at] for at in range(self.labels))
        return [self.pooled.of_cells(chosen).main_ranking for chosen in of_label]

    @property
    def main_ranking(self) -> Ranking:
        return self.pooled.main_ranking

    def of_cells(self, cells: Ints) -> "LabelScores":
        return replace(self, pooled=self.pooled.of_cells(cells))


def score_range(table: ScoreTable, cells: Mask | bool = True) -> tuple[float, float]:
    if table.values.ndim > 1:
        return float(table.values.min()), float(table.values.max())
    starts, stops = table.offsets[:-1], table.offsets[1:]
    held = (starts < stops) & cells
    return float(table.values[starts[held]].min()), float(table.values[stops[held] - 1].max())


def within_unit_range(table: ScoreTable) -> bool:
    if table.grid is not None:
        return not table.grid.sums[:, SUMS.index("outside_unit_range")].any()
    least, most = score_range(table)
    return least >= 0 and most <= 1


def sum_to_one(table: ScoreTable) -> bool:
    """Whether each row's scores are probabilities, allowing for a file's two decimals."""
    rounding = min(0.05, 0.005 * table.values.shape[1]) + 1e-9
    return within_unit_range(table) and bool((abs(table.values.sum(axis=1) - 1) <= rounding).all())


def transposed(block: Floats) -> Floats:
    """A copy with each column contiguous. Gathering the rows first is kinder to the cache."""
    return np.ascontiguousarray(block).T.copy()


def _thinned(scores: Floats, is_positive: Mask) -> Ranking:
    """One class against the rest. Sorts `scores` in place.

    The negatives between two positives become one entry, at the highest of their scores. No curve
    turns there, and a class among a thousand then takes a few entries instead of every row.
    """
    positives = np.sort(scores[is_positive])
    scores.sort()
    levels, repeats = np.unique(positives, return_counts=True)
    # A gap, the rows tied with the lowest positive, the next gap, and so on.
    ends = np.column_stack([scores.searchsorted(levels, side) for side in ("left", "right")])
    ends = np.append(ends, len(scores))
    rows = np.diff(ends, prepend=0)
    rows[1::2] -= repeats
    return Ranking(Run(positives), Run(scores[ends[rows > 0] - 1], Amounts(rows[rows > 0])))


def _mirrored(run: Run) -> Run:
    parts = (None if one is None else one[::-1] for one in (run.clusters, run.strata))
    return Run(-run.values[::-1], run.amounts and run.amounts[::-1], *parts)
