"""The one rule by which scores become predictions, for a tally and for single rows alike."""

from dataclasses import dataclass

import numpy as np

from acierto._tally.counted import DEFAULT_THRESHOLD
from acierto._tally.precision import ScoreType, cut_for, opposite
from acierto._types import Floats, Ints


@dataclass(frozen=True)
class PredictionRule:
    """A threshold decides if there is one, else the prediction given, else the best score.

    `scores` has a row for each row, and the score columns as they are stored. `given` is the class
    in the predicted column, or -1 where a row has no prediction.
    """

    positive_index: int | None
    threshold: float | None
    class_columns: Ints | None  # the score column of each class, if each has its own
    positive_column: int
    stored_as: ScoreType
    confidence_scale: float | None  # 1 or 100, if the score is confidence in the prediction

    def predict(self, scores: Floats, given: Ints | None = None) -> Ints:
        if self.threshold is not None and self.positive_index is not None:
            is_flagged = self.positive_score(scores, given) >= self.cut(self.threshold)
            return (is_flagged if self.positive_index else ~is_flagged).astype(np.int64)
        return given if given is not None else in_order(scores, self.class_columns).argmax(axis=1)

    def positive_score(self, scores: Floats, given: Ints | None = None) -> Floats:
        own = scores[:, self.positive_column]
        if not self.confidence_scale:
            return own
        return np.where(given == self.positive_index, own, opposite(own, self.confidence_scale))

    def sureness(self, scores: Floats, given: Ints | None = None) -> Floats:
        """How sure the model is of each prediction. Only the order of the values has meaning."""
        if not scores.shape[1]:
            return np.zeros(len(scores))
        predicted = self.predict(scores, given)
        if self.positive_index is not None and (self.threshold is not None or given is not None):
            threshold = DEFAULT_THRESHOLD if self.threshold is None else self.threshold
            above = self.positive_score(scores, given) - threshold
            return np.where(predicted == self.positive_index, above, -above)
        if self.class_columns is None:
            return scores[:, 0]
        by_class = np.column_stack([scores[:, self.class_columns], np.full(len(scores), -np.inf)])
        return by_class[np.arange(len(scores)), predicted]

    @property
    def has_one_probability(self) -> bool:
        return self.class_columns is None and not self.confidence_scale

    def confidence(self, scores: Floats, given: Ints | None = None) -> Floats:
        """The model's confidence in each answer; NaN where the answer is no class."""
        predicted, columns = self.predict(scores, given), self.class_columns
        if self.has_one_probability:
            own = scores[:, 0]
            confidence = np.where(predicted == self.positive_index, own, opposite(own, 1))
        else:
            own_columns = 0 if columns is None else columns[predicted]
            confidence = scores[np.arange(len(scores)), own_columns]
        return np.where(predicted < 0, np.nan, confidence)

    def cut(self, threshold: float, stored_as: ScoreType | None = None) -> float:
        """The least score that reaches a threshold; by default, for scores stored as these were."""
        stored_as, scale = stored_as or self.stored_as, self.confidence_scale
        cut = cut_for(threshold, stored_as)
        if not scale or stored_as == "float64" or not 0 <= threshold <= scale:
            return cut
        # On an unflagged row, what was stored and rounded is the opposite of the score.
        stored = np.asarray(scale - threshold, stored_as).astype(np.float64)
        return min(cut, float(opposite(stored, scale)))


def in_order(scores: Floats, columns: Ints | None) -> Floats:
    """The columns in this order, with no copy if they are in it already."""
    is_kept = columns is None or np.array_equal(columns, np.arange(scores.shape[1]))
    return scores if is_kept else scores[:, columns]
