"""What the model made of single rows, by the same rules as the tally that counted them."""

from collections.abc import Mapping, Sequence

import numpy as np

from acierto._analysis.explore.judged_rows import Verdicts
from acierto._analysis.model.single_label import SingleLabel
from acierto._labels.identity import plain
from acierto._sources.lists_of_one import only_item
from acierto._tally.rows import Coded
from acierto._types import Floats, Ints, Label

_NO_CLASS = -1


class RowJudge:
    def __init__(self, model: SingleLabel) -> None:
        self._model, self._known = model, model.classes_by_level()

    def __call__(self, labels: Sequence[Coded], scores: Floats) -> Verdicts:
        """`labels` are the truth, and the prediction if there is one, as they are stored."""
        truth, given = _classes(self._key(labels, 0), self._known[0]), self.given(labels)
        is_judged = truth != _NO_CLASS
        if given is not None:
            answer = self._key(labels, 1)
            is_error = np.array(list(map(self._model.task.counts_as_wrong, answer.levels)))
            is_judged &= (given != _NO_CLASS) | is_error[answer.codes]
        return Verdicts(is_judged, truth, self._model.rule.predict(scores, given))

    def given(self, labels: Sequence[Coded]) -> Ints | None:
        """The class of each stored prediction, which a threshold may overrule."""
        return _classes(self._key(labels, 1), self._known[1]) if labels[1:] else None

    def _key(self, labels: Sequence[Coded], place: int) -> Coded:
        return _as_counted(labels[place], self._known[place])


def _as_counted(key: Coded, known: Mapping[Label, int]) -> Coded:
    levels = map(plain, key.levels)
    return Coded(key.codes, [level if level in known else only_item(level) for level in levels])


def _classes(key: Coded, known: Mapping[Label, int]) -> Ints:
    return np.array([known.get(level, _NO_CLASS) for level in key.levels])[key.codes]
