"""What is known of a tally in which only some rows have a truth."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from acierto._messages import Message, message
from acierto._types import Floats, Label, Mask

# A sheet of rows to label says in these columns how its rows were drawn from a larger file.
SHEET_STRATUM, SHEET_WEIGHT = "acierto_stratum", "acierto_weight"
SHEET_TRUTH, SHEET_PLAN = "truth", "acierto_plan"
FEWEST_LABELS = 5


class Strata(NamedTuple):
    """For each stratum, its size and how much is known of it."""

    mass: Floats
    rows: Floats  # the independent rows that show its share of the whole
    labelled: Floats  # those that show its truth; 0 if that was borrowed from other rows
    is_unknown: Mask  # no row can speak for it, so the truth that it was given means nothing

    def followed_by(self, others: "Strata") -> "Strata":
        return Strata._make(map(np.concatenate, zip(self, others, strict=True)))


@dataclass(frozen=True, eq=False)
class Labelling:
    """How the labelled rows of a tally were weighted to stand for all of its rows."""

    rows: int
    labelled: int
    clusters: int | None  # among all the rows
    strata: Strata | None = None  # None if every row is labelled and stands for itself
    by_prediction: bool = False  # whether the strata go by it
    by_score: bool = False
    unknown_rows: int = 0  # those for which no labelled row can speak
    unknown_answers: tuple[Label, ...] = ()  # and what was predicted for them
    unknown_scores: tuple[float, float] | None = None  # or their range, if that sets them apart

    @property
    def which_unknown(self) -> Message:
        if self.unknown_scores:
            least, most = self.unknown_scores
            return message("few_labels.which.scored", least=least, most=most)
        return message("few_labels.which.predicted", answers=self.unknown_answers)
