"""Each row's answer and the confidence in it, for a tally and for new rows alike."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from acierto._analysis.model.base import Model
from acierto._analysis.model.confusion import Confusion
from acierto._analysis.model.single_label import SingleLabel, single_label
from acierto._errors import refusal
from acierto._tally.amounts import Amounts
from acierto._types import Floats, Ints, Mask


@dataclass(frozen=True)
class Answers:
    truth: Ints
    predicted: Ints
    confidence: Floats  # NaN where the answer is no class, which no threshold accepts
    amounts: Amounts
    clusters: Ints | None
    classes: int

    @classmethod
    def of(cls, model: SingleLabel) -> Self:
        task, table = model.task, model.task.scores
        assert table is not None
        given, usable = None, None
        if task.predicted:
            given = table.spread(task.predicted[0])
            usable = np.where(table.spread(task.is_unanswered[0]), -1, given)
        scores = table.values.reshape(len(table.values), -1)
        return cls(
            table.spread(task.truth),
            model.rule.predict(scores, given),
            model.rule.confidence(scores, usable),
            table.entry_amounts,
            table.cluster_of_entry,
            len(model.labels),
        )

    @property
    def unusable_mass(self) -> float:
        return float(self.amounts.mass[np.isnan(self.confidence)].sum())

    def accepted_at(self, threshold: float | None) -> Mask:
        return self.confidence >= (np.nan if threshold is None else threshold)

    def confusion(self, chosen: Mask) -> Confusion:
        truth = self.truth[chosen]
        keys = (np.zeros_like(truth), truth, self.predicted[chosen])
        clusters = None if self.clusters is None else self.clusters[chosen]
        return Confusion.summing(keys, self.amounts[chosen], 1, self.classes, clusters)


def with_confidence(model: Model) -> SingleLabel:
    """Refuse a model that does not say how sure it is of each answer."""
    if not isinstance(model, SingleLabel):
        raise refusal("accept.errors.multilabel")
    if whole := model.task.all_rows:  # answers that were dropped still come up in use
        model = single_label(whole, model.sampling)
    scores, stored = model.scores, model.task.scores
    if scores is None or stored is None:
        raise refusal("accept.errors.needs_confidence")
    if model.kind == "binary" and stored.is_binned:
        raise refusal("accept.errors.binned")
    if model.rule.has_one_probability and not scores.are_probabilities:
        raise refusal("accept.errors.needs_probability", column=model.counted.layout.score[0])
    return model
