"""Each row's answer and the confidence in it, for a tally and for new rows alike."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from acierto._analysis.model.confusion import Confusion
from acierto._analysis.model.single_label import SingleLabel, single_label
from acierto._analysis.model.subject import Subject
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
    def of(cls, subject: SingleLabel) -> Self:
        settled, table = subject.settled, subject.settled.scores
        assert table is not None
        given, usable = None, None
        if settled.predicted:
            given = table.spread(settled.predicted[0])
            usable = np.where(table.spread(settled.is_unanswered[0]), -1, given)
        scores = table.values.reshape(len(table.values), -1)
        return cls(
            table.spread(settled.truth),
            subject.rule.predict(scores, given),
            subject.rule.confidence(scores, usable),
            table.entry_amounts,
            table.cluster_of_entry,
            len(subject.labels),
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


def with_confidence(subject: Subject) -> SingleLabel:
    """Refuse a model that does not say how sure it is of each answer."""
    if not isinstance(subject, SingleLabel):
        raise refusal("accept.errors.multilabel")
    if whole := subject.settled.all_rows:  # answers that were dropped still come up in use
        subject = single_label(whole, subject.sampling)
    scores, stored = subject.scores, subject.settled.scores
    if scores is None or stored is None:
        raise refusal("accept.errors.needs_confidence")
    if subject.task == "binary" and stored.is_binned:
        raise refusal("accept.errors.binned")
    if subject.rule.has_one_probability and not scores.are_probabilities:
        raise refusal("accept.errors.needs_probability", column=subject.counted.layout.score[0])
    return subject
