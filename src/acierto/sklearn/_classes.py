"""The truth alone, for the metrics that compare it with scores."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from acierto._labels.identity import plain, positions
from acierto._tally.axes import Key, sure_key
from acierto._tally.counting import count_dense
from acierto._types import Array, Ints, Label, Mask
from acierto.sklearn._problems import unfit
from acierto.sklearn._targets import Column, checked_labels, listed


class Classes(NamedTuple):
    labels: list[Label]  # those that occur, sorted
    key: Key
    used: Ints  # the places of the key's axis that occur
    found: list[Label]  # the label at each of those

    @property
    def length(self) -> int:
        return len(self.key.axis.values)

    def rows_of(self, label: Label) -> Mask:
        label, axis = plain(label), self.key.axis
        places = [int(at) for at, own in zip(self.used, self.found, strict=True) if own == label]
        if len(places) == 1 and axis.values.dtype.char != "f":  # float32 would round a large label
            matching: Mask = axis.values == places[0] + axis.low
            return matching
        return np.isin(self.key.codes(), places)

    def codes(self, labels: Sequence[Label]) -> Ints:
        """Each row's place in `labels`, which must hold every class."""
        places = positions(self.found, labels)
        if places.min() < 0:
            absent = sorted(set(self.found) - set(labels))
            raise unfit(f"y_true holds values that are not in labels: {listed(absent)}.")
        if np.array_equal(places, self.used):
            return self.key.codes()
        moved = np.empty(self.used[-1] + 1, np.int64)
        moved[self.used] = places
        return moved[self.key.codes()]

    def default_positive(self) -> Label | None:
        """1, if the labels are among 0 and 1 or among -1 and 1."""
        return 1 if set(self.labels) <= {0, 1} or set(self.labels) <= {-1, 1} else None


def find_classes(column: Column) -> Classes:
    if dense := count_dense((column,), None):
        key, rows = dense.keys[0], dense.histogram.rows
    else:
        key = sure_key(column)
        rows = np.bincount(key.codes())
    used = rows.nonzero()[0]
    found = checked_labels([key.levels[place] for place in used.tolist()], "y_true")
    return Classes(sorted(set(found)), key, used, found)


def score_columns(classes: Classes, labels: list[Label] | None, scores: Array) -> list[Label]:
    """The class of each column of scores; a flat array stands for two."""
    if labels is not None and labels != sorted(set(labels)):
        raise ValueError("labels must be sorted and without repeats, as the scores' columns are.")
    columns = classes.labels if labels is None else labels
    check_width(scores, len(columns), labels is not None)
    return columns


def check_width(scores: Array, classes: int, labels_given: bool = False) -> None:
    if classes != (scores.shape[1] if scores.ndim == 2 else 2):
        source = "labels" if labels_given else "y_true"
        advice = "" if labels_given else " If y_true lacks some classes, list them all in labels."
        raise unfit(
            f"The number of classes in {source} is {classes}, but the scores have shape "
            f"{scores.shape}, where each class needs a column.{advice}"
        )
