"""Whether a row's having an outcome depends on its outputs, and a model on only some rows."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from acierto._analysis.model.score_bands import labelling_cuts
from acierto._analysis.model.single_label import SingleLabel, single_label
from acierto._analysis.records import Estimate
from acierto._analysis.uncertainty.intervals.wilson import newcombe, wilson
from acierto._labels.identity import positions
from acierto._tally.amounts import sum_by
from acierto._tally.schema import Role
from acierto._tally.table import CountTable
from acierto._tally.task import Task
from acierto._tally.vocabulary import vocabulary, with_declared
from acierto._types import Array, Floats, Ints, Mask

_CAUTION = 50  # a false alarm sets good rows aside, so it is made this many times rarer
_MATTERS = 1.1  # a smaller ratio between the two rates moves recall by about two points at most
ANY_SCORE = (-math.inf, math.inf)


@dataclass(frozen=True)
class Selection:
    place: int  # of the predicted class whose rows get an outcome most often
    share: float  # of those rows, the share that has one
    others: float  # and of the rest


class Entries(NamedTuple):
    """A model's outputs, for each entry of the scores, or for each cell if there are no scores."""

    predicted: Ints  # -1 where there is no valid answer
    score: Floats  # NaN where there is none
    group: Ints  # -1 in a slice that has no labelled row
    rows: Ints
    is_labelled: Mask

    def take(self, chosen: Array) -> "Entries":
        return Entries._make(one[chosen] for one in self)


def entries_of(model: SingleLabel) -> Entries:
    """The labelled rows, and those that were dropped for having no truth if their outputs show."""
    counted = model.counted
    labelled, unlabelled = _entries(model, counted.cells, True), counted.provenance.unlabelled
    if unlabelled is None or not knows_every_output(model):
        return labelled
    both = zip(labelled, _entries(model, unlabelled, False), strict=True)
    return Entries._make(map(np.concatenate, both))


def knows_every_output(model: SingleLabel) -> bool:
    """Not if predictions are made from scores, and those of the dropped rows were no numbers."""
    unlabelled = model.counted.provenance.unlabelled
    is_given = model.threshold is None and bool(model.task.predicted)
    return unlabelled is None or is_given or unlabelled.scores is not None


def selection_of(model: SingleLabel) -> Selection | None:
    if model.counted.provenance.unlabelled is None or len(model.counted.layout.predicted) > 1:
        return None
    return by_prediction(model, entries_of(model))


def by_prediction(model: SingleLabel, entries: Entries, looks: int = 1) -> Selection | None:
    """The prediction whose rows get an outcome more often than the others, if there is one."""
    labelled, rows = (
        sum_by(entries.predicted, one, len(model.labels) + 1)[:-1]
        for one in (entries.rows * entries.is_labelled, entries.rows)
    )
    labelled, rows = (np.array([one, one.sum() - one]) for one in (labelled, rows))
    shares = labelled / np.where(rows > 0, rows, np.nan)
    z = model.sampling.for_tests(_CAUTION * looks * rows.shape[1]).z
    low, high, _ = wilson(shares, rows / _cluster_size(model), z)
    own, rest = (Estimate(*limits) for limits in zip(shares, low, high, strict=True))
    is_selected = (own.value - rest.value > newcombe(own, rest)[0]) & (
        shares[0] > _MATTERS * shares[1]
    )
    if model.counted.layout.weight is not None:  # weights make up for few rows, not for none
        is_selected &= labelled[1] == 0
    if not is_selected.any():
        return None
    place = int(np.where(is_selected, labelled[0], -1).argmax())
    return Selection(place, *shares[:, place].tolist())


def by_score(model: SingleLabel, entries: Entries) -> tuple[float, float]:
    """The scores, from the first to just under the second, that get an outcome most often."""
    scores, rows, is_labelled = entries.score, entries.rows.astype(float), entries.is_labelled
    if is_labelled.all() or not is_labelled.any() or np.isnan(scores).any():
        return ANY_SCORE
    cuts = labelling_cuts(scores, 0 * entries.group, rows, is_labelled, _cluster_size(model))
    band = cuts.searchsorted(scores, "right")
    labelled, every = (np.bincount(band, one) for one in (rows * is_labelled, rows))
    shares = labelled / np.maximum(every, 1)
    is_weighted, best = model.counted.layout.weight is not None, shares.argmax()
    poor = np.flatnonzero(shares == 0 if is_weighted else _MATTERS * shares < shares[best])
    low = cuts[poor[poor < best]].max(initial=-math.inf)
    return float(low), float(cuts[poor[poor > best] - 1].min(initial=math.inf))


def only(model: SingleLabel, chooses: Callable[[Entries], Mask]) -> SingleLabel:
    """The model on some of its labelled rows. Its cells and slices stay, though some empty."""

    def narrowed(task: Task) -> Task:
        cells, scores = task.counted.cells, task.scores
        is_kept = chooses(_entries(model, cells, True))
        if scores is None:
            cells = replace(cells, amounts=cells.amounts.map(lambda values: values * is_kept))
        else:
            amounts = scores.entry_amounts.map(lambda values: values * is_kept)
            size = len(cells.amounts.rows)
            of_cells = amounts.summed(scores.spread(np.arange(size)), size)
            scores = replace(scores, amounts=amounts).occupied()
            cells = replace(cells, amounts=of_cells, scores=scores)
        counted = model.with_reading_fixed(replace(task.counted, cells=cells))
        whole = task.all_rows
        return replace(task, counted=counted, all_rows=whole and narrowed(whole))

    return single_label(narrowed(model.task), model.sampling)


def _cluster_size(model: SingleLabel) -> float:
    """A cluster counts as one row."""
    return model.counted.rows / (model.clusters or model.counted.rows)


def _entries(model: SingleLabel, cells: CountTable, is_labelled: bool) -> Entries:
    group, scores = np.zeros_like(cells.amounts.rows), cells.scores
    if model.groups and len(model.groups.names) == 1:
        judged, own = model.counted.cells.key(Role.BY), cells.key(Role.BY)
        of_level = np.full(len(judged.levels) + 1, -1)
        of_level[judged.codes] = model.groups.of_cell
        group = of_level[positions(own.levels, judged.levels)][own.codes]
    rows, score = cells.amounts.rows, np.full(len(group), np.nan)
    if scores:
        rows, score, group = scores.entry_amounts.rows, scores.values, scores.spread(group)
    if score.ndim > 1:
        score = (
            score[:, model.rule.positive_column] if model.kind == "binary" else score.max(axis=1)
        )
    predicted = _predictions(model, cells) if model.counts else np.full(len(rows), -1)
    return Entries(predicted, score, group, rows, np.full(len(rows), is_labelled))


def _predictions(model: SingleLabel, cells: CountTable) -> Ints:
    """The class of each score's entry, or else of each cell; -1 where there is no valid answer."""
    given, scores, settings = None, cells.scores, model.counted.settings
    if model.task.predicted:
        found = vocabulary(cells.keys_of(Role.PREDICTED)[:1], cells.amounts.rows, settings)
        labels = with_declared(found.labels, model.labels, settings.from_file)
        given = positions(found.keys[0].levels, labels)[found.keys[0].codes]
    if scores is None:
        assert given is not None
        return given
    values = scores.values if scores.values.ndim > 1 else scores.values[:, None]
    return model.rule.predict(values, None if given is None else scores.spread(given))
