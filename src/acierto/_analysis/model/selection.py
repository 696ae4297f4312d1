"""Whether a row's having an outcome depends on its prediction, and the rows of one prediction."""

from dataclasses import dataclass, replace

import numpy as np

from acierto._analysis.model.single_label import SingleLabel, single_label
from acierto._analysis.records import Estimate
from acierto._analysis.uncertainty.intervals.wilson import newcombe, wilson
from acierto._labels.identity import positions
from acierto._tally.amounts import sum_by
from acierto._tally.schema import Role
from acierto._tally.table import CountTable
from acierto._tally.vocabulary import vocabulary, with_declared
from acierto._types import Ints

_CAUTION = 50  # a false alarm sets good rows aside, so it is made this many times rarer
_MATTERS = 1.1  # a smaller ratio between the two rates moves recall by about two points at most


@dataclass(frozen=True)
class Selection:
    place: int  # of the predicted class whose rows get an outcome most often
    share: float  # of those rows, the share that has one
    others: float  # and of the rest


def selection_of(model: SingleLabel) -> Selection | None:
    """From the rows that were dropped for having no truth."""
    counted = model.counted
    unlabelled = counted.provenance.unlabelled
    if unlabelled is None or model.counts is None:
        return None
    shapes = {one.scores and one.scores.values.ndim for one in (counted.cells, unlabelled)}
    if len(counted.layout.predicted) > 1 or (_predicts_from_scores(model) and len(shapes) > 1):
        return None  # the rows hold several models, or their scores were not all numbers
    labelled = _rows_by_prediction(model, counted.cells)
    rows = labelled + _rows_by_prediction(model, unlabelled)
    labelled, rows = (np.array([one, one.sum() - one]) for one in (labelled, rows))
    shares = labelled / np.where(rows > 0, rows, np.nan)
    worth = rows * (model.clusters or counted.rows) / counted.rows  # a cluster counts as one row
    low, high, _ = wilson(shares, worth, model.sampling.for_tests(_CAUTION * rows.shape[1]).z)
    own, rest = (Estimate(*limits) for limits in zip(shares, low, high, strict=True))
    is_selected = (own.value - rest.value > newcombe(own, rest)[0]) & (
        shares[0] > _MATTERS * shares[1]
    )
    if counted.layout.weight is not None:  # weights are taken to make up for few rows, not for none
        is_selected &= labelled[1] == 0
    if not is_selected.any():
        return None
    place = int(np.where(is_selected, labelled[0], -1).argmax())
    return Selection(place, *shares[:, place].tolist())


def only_predicted(model: SingleLabel, place: int) -> SingleLabel:
    """The model on its rows with one prediction. Its cells and slices stay, though some empty."""
    settled, counted = model.settled, model.counted
    cells, scores = counted.cells, counted.cells.scores
    is_kept = _predictions(model, cells) == place
    if scores is None:
        cells = replace(cells, amounts=cells.amounts.map(lambda values: values * is_kept))
    else:
        amounts = scores.entry_amounts.map(lambda values: values * is_kept)
        size = len(cells.amounts.rows)
        of_cells = amounts.summed(scores.spread(np.arange(size)), size)
        cells = replace(cells, amounts=of_cells, scores=replace(scores, amounts=amounts).occupied())
    kept = model.with_reading_fixed(replace(counted, cells=cells))
    whole = settled.all_rows or settled  # the invalid rate is still that of every row
    return single_label(replace(settled, counted=kept, all_rows=whole), model.sampling)


def _predicts_from_scores(model: SingleLabel) -> bool:
    return model.threshold is not None or not model.settled.predicted


def _rows_by_prediction(model: SingleLabel, cells: CountTable) -> Ints:
    rows = (cells.scores.entry_amounts if cells.scores else cells.amounts).rows
    return sum_by(_predictions(model, cells), rows, len(model.labels) + 1)[:-1]


def _predictions(model: SingleLabel, cells: CountTable) -> Ints:
    """The class of each score's entry, or else of each cell; -1 where there is no valid answer."""
    given, scores, settings = None, cells.scores, model.counted.settings
    if model.settled.predicted:
        found = vocabulary(cells.keys_of(Role.PREDICTED)[:1], cells.amounts.rows, settings)
        labels = with_declared(found.labels, model.labels, settings.from_file)
        given = positions(found.keys[0].levels, labels)[found.keys[0].codes]
    if scores is None:
        assert given is not None
        return given
    values = scores.values if scores.values.ndim > 1 else scores.values[:, None]
    return model.rule.predict(values, None if given is None else scores.spread(given))
