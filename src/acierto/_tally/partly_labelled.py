"""The judge's classes, and the checks of a tally in which only some rows have a truth."""

from collections.abc import Sequence

import numpy as np

from acierto._errors import refusal
from acierto._labels.identity import positions
from acierto._tally.counted import Counted
from acierto._tally.labelling import FEWEST_LABELS, SHEET_STRATUM, SHEET_WEIGHT
from acierto._tally.schema import Role
from acierto._tally.vocabulary import vocabulary, with_declared
from acierto._types import Ints, Label

_ROUNDING = 0.01  # a spreadsheet may have saved some weights with fewer digits than others


def check_labelling(counted: Counted) -> None:
    cells, layout = counted.cells, counted.layout
    if counted.provenance.labelling or not layout.estimates_truth:
        return
    if layout.is_sheet:
        _check_sheet(counted)
    labelled = int(cells.amounts.rows[~cells.key(Role.TRUTH).holds({None})].sum())
    if labelled < FEWEST_LABELS and labelled < counted.rows:
        sizes = {"labelled": labelled, "rows": counted.rows, "fewest": FEWEST_LABELS}
        raise refusal("few_labels.too_few", column=layout.truth, **sizes)


def classes_of_judge(counted: Counted, labels: Sequence[Label]) -> set[Label]:
    """Those of these labels that the judge gives to some row."""
    if counted.layout.judge is None:
        return set()
    return {labels[at] for at in np.unique(_places(counted, labels)[0]) if at >= 0}


def verdicts_of(counted: Counted, labels: Sequence[Label]) -> Ints | None:
    """The judge's class for each cell; len(labels) where it gave none."""
    if counted.layout.judge is None:
        return None
    places, others = _places(counted, labels)
    if others:
        column = counted.layout.judge
        raise refusal("few_labels.judge_classes", column=column, others=others, labels=labels)
    return np.where(places < 0, len(labels), places)


def _places(counted: Counted, labels: Sequence[Label]) -> tuple[Ints, list[Label]]:
    """Each cell's verdict among the labels, or -1; and the verdicts that are none of them."""
    cells, settings = counted.cells, counted.settings
    found = vocabulary(cells.keys_of(Role.JUDGE), cells.amounts.rows, settings)
    spelt, (key,) = with_declared(found.labels, labels, settings.from_file), found.keys
    return positions(key.levels, spelt)[key.codes], [x for x in found.labels if x not in spelt]


def _check_sheet(counted: Counted) -> None:
    """The rows of a stratum were drawn alike, so they have one weight, and it is at least 1."""
    key, amounts = counted.cells.key(Role.STRATA), counted.cells.amounts
    if counted.provenance.weightless:
        raise refusal("few_labels.sheet.light_weight", column=SHEET_WEIGHT)
    sums = amounts.summed(key.codes, len(key.levels))
    differs = sums.squared_mass * sums.rows > np.square(sums.mass) * (1 + _ROUNDING**2)
    if differs.any():
        names = {"column": SHEET_WEIGHT, "strata": SHEET_STRATUM}
        raise refusal("few_labels.sheet.uneven", stratum=key.levels[int(differs.argmax())], **names)
    if (sums.mass < sums.rows * (1 - _ROUNDING)).any():
        raise refusal("few_labels.sheet.light_weight", column=SHEET_WEIGHT)
