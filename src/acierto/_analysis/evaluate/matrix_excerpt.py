"""As much of a confusion matrix as a reader can take in."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from acierto._analysis.model.confusion import Confusion
from acierto._measures.counts import ratio
from acierto._types import Floats

MOST_SHOWN_WHOLE = 12
_SHOWN_OF_MANY = 10


@dataclass(frozen=True)
class Excerpt:
    """The matrix for some classes, with two more columns so that each row keeps its total."""

    classes: Sequence[int]
    mass: Floats  # a column for each of `classes`, then all the other classes, then no prediction

    @property
    def shares(self) -> Floats:
        return ratio(self.mass, self.mass.sum(axis=1, keepdims=True))


def excerpt_of(confusion: Confusion) -> Excerpt:
    is_whole = confusion.classes <= MOST_SHOWN_WHOLE
    shown = list(range(confusion.classes)) if is_whole else _most_confused(confusion)
    others, unanswered = len(shown), len(shown) + 1
    place = np.append(np.full(confusion.classes, others), unanswered)
    place[shown] = np.arange(len(shown))
    mass = np.zeros((others + 1, unanswered + 1))
    np.add.at(mass, (place[confusion.truth], place[confusion.predicted]), confusion.amounts.mass)
    return Excerpt(shown, mass[:others])


def _most_confused(confusion: Confusion) -> list[int]:
    """The classes of the commonest confusions, filled up with the commonest classes."""
    is_hit = confusion.truth == confusion.predicted
    order = np.lexsort((-confusion.amounts.mass, is_hit))
    named = np.column_stack([confusion.truth[order], confusion.predicted[order]]).ravel()
    classes, first = np.unique(named[named < confusion.classes], return_index=True)
    return sorted(classes[first.argsort()][:_SHOWN_OF_MANY].tolist())
