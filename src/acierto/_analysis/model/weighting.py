"""The labelled rows of a tally, weighted so that they stand for all of its rows."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from acierto._analysis.model.score_bands import labelling_cuts
from acierto._analysis.model.strata import (
    Entries,
    borrowed_hit_rates,
    likeliest_mistakes,
    numbered,
    strata_of,
)
from acierto._analysis.uncertainty.intervals.wilson import kish
from acierto._tally.amounts import Amounts
from acierto._tally.labelling import Labelling, Strata
from acierto._tally.rows import Coded
from acierto._tally.schema import Role
from acierto._tally.scores import entries_of
from acierto._tally.table import CountTable
from acierto._tally.task import Task
from acierto._types import Floats, Ints, Mask

# Each model's class for each entry of the population's scores, or else for each of its cells.
Predict = Callable[[Task], Iterable[Ints]]


def weighted(labelled: Task, predict: Predict) -> Task:
    """Each cell then has a stratum. The tally of all the rows stays as its `population`."""
    whole = labelled.population
    if whole is None or labelled.counted.provenance.labelling:
        return labelled
    layout, rows = whole.counted.layout, int(labelled.amounts.rows.sum())
    clusters = None if whole.clusters is None else int(whole.clusters.max()) + 1
    total = round(whole.rows_stood_for.sum()) + whole.counted.provenance.weightless
    labelling = Labelling(total, rows, clusters)
    if (whole.truth >= 0).all() and not layout.is_sheet:
        return _noted(labelled, labelling)
    predicted = list(predict(labelled))
    overall = _Weighting.of(whole, predicted)
    if (band := overall.score_bands()) is not None:
        overall = _Weighting.of(whole, predicted, band)
    strata, sliced = overall.strata, None
    if whole.groups:
        group = whole.groups.of_cell[overall.cell]
        of_slices = replace(overall, entries=replace(overall.entries, group=group))
        sliced = of_slices.task(first_stratum=len(strata.mass))
        strata = strata.followed_by(of_slices.strata)
    unknown = overall.entries.predicted[0][overall.is_unknown]
    labelling = replace(
        labelling,
        strata=strata,
        by_prediction=any(np.ptp(one) for one in predicted),
        by_score=band is not None,
        unknown_rows=round(overall.rows_stood_for[overall.is_unknown].sum()),
        unknown_scores=overall.shunned_scores(),
        unknown_answers=tuple([*whole.labels, None][at] for at in np.unique(unknown)),
    )
    return replace(
        _noted(overall.task(), labelling),
        sliced=sliced and _noted(sliced, labelling),
        all_rows=labelled.all_rows and weighted(labelled.all_rows, predict),
    )


def _by_name(key: Coded) -> Ints:
    """Sources number their levels in any order, on which the draws must not depend."""
    return np.argsort(np.argsort([str(level) for level in key.levels]))[key.codes]


def _noted(task: Task, labelling: Labelling) -> Task:
    provenance = replace(task.counted.provenance, labelling=labelling)
    return replace(task, counted=replace(task.counted, provenance=provenance))


@dataclass(frozen=True)
class _Weighting:
    whole: Task
    cell: Ints  # of each entry
    entries: Entries
    source: Ints | None  # the entry that each score belongs to; None if there are no scores

    @classmethod
    def of(cls, whole: Task, predicted: Sequence[Ints], band: Ints | None = None) -> "_Weighting":
        """The scores of a cell that get the same predictions make one entry, for speed."""
        cell, amounts, source = np.arange(len(whole.truth)), whole.amounts, None
        if scores := whole.scores:
            cell = scores.spread(cell)
            source = numbered(cell, *predicted, *([] if band is None else [band]))
            example = np.empty(source.max() + 1, np.int64)
            example[source] = np.arange(len(source))
            amounts = scores.entry_amounts.summed(source, len(example))
            cell, predicted = cell[example], [one[example] for one in predicted]
            band = None if band is None else band[example]
        stated = whole.counted.cells.keys_of(Role.STRATA)
        entries = Entries(
            whole.truth[cell],
            tuple(predicted),
            None if whole.judge is None else whole.judge[cell],
            _by_name(stated[0])[cell] if stated else 0 * cell,
            0 * cell if band is None else band,
            0 * cell,
            amounts,
            len(whole.labels),
        )
        return cls(whole, cell, entries, source)

    def score_bands(self) -> Ints | None:
        """For each score's entry, its range; None if the score has no bearing on being labelled."""
        scores, source, is_labelled = self.whole.scores, self.source, self.entries.is_labelled
        if scores is None or source is None or self.whole.counted.layout.is_sheet:
            return None
        rows, size = scores.entry_amounts.rows.astype(np.float64), self._cluster_size(is_labelled)
        stratum, bands = self._stratum[source], []
        for values in self._score_columns:
            if len(cuts := labelling_cuts(values, stratum, rows, is_labelled[source], size)):
                bands.append(cuts.searchsorted(values, "right"))
                stratum = numbered(stratum, bands[-1])
        return numbered(*bands) if bands else None

    def shunned_scores(self) -> tuple[float, float] | None:
        """The ends of the first range of scores in which no row was labelled."""
        is_shunned, band = self.entries.is_in_shunned_band, self.entries.band
        if self.source is None or not is_shunned.any():
            return None
        values = self._score_columns[0][(band == band[is_shunned].min())[self.source]]
        return float(values.min()), float(values.max())

    @property
    def _score_columns(self) -> Sequence[Floats]:
        """Each model's score. Of a score for each class, that is the highest."""
        assert self.whole.scores is not None
        values = self.whole.scores.values.reshape(len(self.whole.scores.values), -1)
        return [values.max(axis=1)] if self.whole.score_classes else list(values.T)

    @cached_property
    def strata(self) -> Strata:
        amounts, is_labelled = self.entries.amounts, self.entries.is_labelled
        mass, squares = self._summed(amounts.mass), self._summed(amounts.squared_mass)
        known = (self._summed(one * is_labelled) for one in (amounts.mass, amounts.squared_mass))
        are_sizes_known = self.whole.counted.layout.is_sheet and not self.entries.group.any()
        rows = mass if are_sizes_known else kish(mass, squares)
        return Strata(
            mass,
            rows / self._cluster_size(np.ones_like(is_labelled)),
            np.nan_to_num(kish(*known)) / self._cluster_size(is_labelled),
            self._summed(self.is_unknown) > 0,
        )

    @cached_property
    def is_unknown(self) -> Mask:
        return self._is_borrowed & np.isnan(self._hit_rate)

    @property
    def rows_stood_for(self) -> Floats:
        amounts = self.entries.amounts
        return (amounts if self.whole.counted.layout.is_sheet else Amounts(amounts.rows)).mass

    def task(self, first_stratum: int = 0) -> Task:
        """A cell for each labelled entry, and a right and a wrong one for each that borrows."""
        entries, whole, rate = self.entries, self.whole, np.nan_to_num(self._hit_rate, nan=0.5)
        factors = np.array([self._growth, rate * self._is_borrowed, (1 - rate) * self._is_borrowed])
        truths = np.array([entries.truth, entries.answer, likeliest_mistakes(entries)])
        entry = factors.nonzero()[1]
        cell, truth, factor = self.cell[entry], truths[factors > 0], factors[factors > 0]
        stratum = self._stratum[entry] + first_stratum
        cells = self._cells(entry, factor, stratum).with_keys(
            Role.TRUTH, [self._spelt(cell, truth)]
        )
        no_answer = 1 - truth if entries.classes == 2 else entries.classes
        models = zip(whole.predicted, whole.is_unanswered, strict=True)
        return replace(
            whole.of_cells(cell, cells),
            truth=truth,
            predicted=tuple(np.where(gap[cell], no_answer, one[cell]) for one, gap in models),
            clusters=None,
            population=whole,
        )

    def _cells(self, entry: Ints, factor: Floats, stratum: Ints) -> CountTable:
        table, amounts = self.whole.counted.cells, self.entries.amounts[entry]
        keys = [key.take(self.cell[entry]) for key in table.keys]
        keys.append(Coded(stratum, range(stratum.max() + 1)))
        if (scores := table.scores) and self.source is not None:
            is_wanted = np.bincount(entry, minlength=len(self.cell)) > 0
            wanted = np.flatnonzero(is_wanted[self.source])
            wanted = wanted[np.argsort(self.source[wanted], kind="stable")]
            starts, stops = (self.source[wanted].searchsorted(entry, s) for s in ("left", "right"))
            scores = scores.entries_at(wanted[entries_of(starts, stops - starts)], stops - starts)
            each = self._scaled(scores.entry_amounts, scores.spread(entry), scores.spread(factor))
            scores = replace(scores, amounts=each, cluster_of_cell=None, stratum_of_cell=stratum)
        amounts = self._scaled(amounts, entry, factor)
        return CountTable(tuple(keys), amounts, scores, (*table.roles, Role.STRATUM))

    def _scaled(self, amounts: Amounts, entry: Ints, factor: Floats) -> Amounts:
        """The squares tell methods for weighted rows what the rows are worth: borrowed, one row."""
        scaled, stratum = amounts.scaled(factor), self._stratum[entry]
        squares = np.where(
            self._is_borrowed[entry],
            scaled.mass * self.strata.mass[stratum],
            scaled.squared_mass * self._cluster_size(self.entries.is_labelled),
        )
        return replace(scaled, squares=squares)

    def _spelt(self, cell: Ints, truth: Ints) -> Coded:
        """The truth of the new cells. One that is borrowed is spelt as the table spells it."""
        whole, key = self.whole, self.whole.counted.cells.key(Role.TRUTH)
        levels, code_of = [*key.levels], np.full(len(whole.labels) + 1, -1)
        code_of[whole.truth] = key.codes
        for absent in np.flatnonzero(code_of[:-1] < 0).tolist():
            code_of[absent] = len(levels)
            levels.append(whole.labels[absent])
        codes = np.where(whole.truth[cell] < 0, code_of[truth], key.codes[cell])
        return Coded(codes, levels, key.declared)

    @cached_property
    def _stratum(self) -> Ints:
        return strata_of(self.entries, is_sheet=self.whole.counted.layout.is_sheet)

    @cached_property
    def _growth(self) -> Floats:
        """How many times its own weight each entry stands for; 0 unless it is labelled."""
        mass, is_labelled = self.entries.amounts.mass, self.entries.is_labelled
        total, known = (self._summed(one)[self._stratum] for one in (mass, mass * is_labelled))
        return np.divide(total, known, out=np.zeros_like(total), where=is_labelled & (known > 0))

    @cached_property
    def _is_borrowed(self) -> Mask:
        return np.asarray(self.entries.labels_in(self._stratum) == 0)

    @cached_property
    def _hit_rate(self) -> Floats:
        return borrowed_hit_rates(self.entries, self.entries.amounts.mass * self._growth)

    def _summed(self, values: Floats | Mask) -> Floats:
        return np.asarray(np.bincount(self._stratum, values), np.float64)

    def _cluster_size(self, chosen: Mask) -> float:
        """That of the average row. A cluster is taken to tell no more than one of its rows."""
        if (clusters := self.whole.clusters) is None:
            return 1.0
        sizes = np.bincount(clusters[self.cell], self.entries.amounts.rows * chosen)
        return float(np.square(sizes).sum() / sizes.sum())
