"""Several models on the same rows, and the paired test of any two of them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

import numpy as np

from acierto._analysis.model.models import at_prevalence, standing_for_all, subjects_of
from acierto._analysis.model.scores import sum_to_one
from acierto._analysis.model.single_label import SingleLabel
from acierto._analysis.model.subject import Sample
from acierto._analysis.records import Sampling
from acierto._analysis.uncertainty.influence import ScoredRows
from acierto._analysis.uncertainty.paired.joint import Joint
from acierto._analysis.uncertainty.paired.labels import PairedLabels
from acierto._analysis.uncertainty.paired.scores import PairedScores
from acierto._errors import refusal
from acierto._labels.naming import check_one_class_scored, class_named, is_plainly_about
from acierto._tally.counted import Counted
from acierto._tally.scores import ScoreTable
from acierto._tally.task import Settled, settle
from acierto._types import Ints, Label, Mask

_OPPOSED = -0.8  # a correlation that two honest rivals do not have


@dataclass(frozen=True)
class Rivals:
    sample: Sample
    settled: Settled
    models: Mapping[str, SingleLabel]  # by name; the first is the reference

    @cached_property
    def on_all_rows(self) -> "Rivals | None":
        """If different rows were dropped for each model, the rivals with those counted as wrong."""
        whole = self.settled.all_rows
        if whole is None or not np.ptp(np.array(whole.is_unanswered, np.int8), axis=0).any():
            return None
        sampling = replace(self.sample.sampling, prevalence=None)
        if whole.labels == self.settled.labels:
            sampling = self.sample.sampling
        return Rivals(self.sample, whole, subjects_of(whole, sampling))

    def validity(self, pair: tuple[int, int]) -> PairedLabels:
        """The two models as judged only on whether they answer with a class."""
        whole = self.settled.as_answered
        first, second = (2 * whole.is_unanswered[at] for at in pair)
        joint = Joint.summing((0 * first, first, second), whole.amounts, 2, whole.clusters)
        return replace(self.sample.sampling, prevalence=None).paired_labels(joint, None)

    def labels(self, pair: tuple[int, int]) -> PairedLabels | None:
        """Of the models at these places; None unless both make predictions."""
        settled, table, models = self.settled, self.settled.scores, list(self.models.values())
        if not all(models[at].confusion for at in pair):
            return None
        if table is None:
            keys = (settled.truth, settled.predicted[pair[0]], settled.predicted[pair[1]])
        else:
            first, second = (models[at].rule.predict(table.values[:, at, None]) for at in pair)
            keys = (table.spread(settled.truth), first, second)
        amounts = table.entry_amounts if table else settled.amounts
        joint = Joint.summing(keys, amounts, len(settled.labels), self._clusters)
        return self.sample.sampling.paired_labels(joint, settled.positive_index)

    def scores(self, pair: tuple[int, int]) -> PairedScores:
        table, reference = self.settled.scores, self._reference_rows
        assert table is not None
        first, second = (
            replace(reference, scores=table.values[self._weighing, at]) if at else reference
            for at in pair
        )
        return self.sample.sampling.paired_scores(first, second)

    @cached_property
    def _clusters(self) -> Ints | None:
        """The cluster of each entry of the scores, or of each cell if there are no scores."""
        return table.cluster_of_entry if (table := self.settled.scores) else self.settled.clusters

    @cached_property
    def _reference_rows(self) -> ScoredRows:
        settled, table, kept = self.settled, self.settled.scores, self._weighing
        assert table is not None
        is_positive = table.spread(settled.truth == settled.positive_index)[kept]
        clusters = None if self._clusters is None else self._clusters[kept]
        return ScoredRows(table.values[kept, 0], is_positive, table.entry_amounts[kept], clusters)

    @cached_property
    def _weighing(self) -> Mask | slice:
        """The entries of the scores that weigh something; a slice, which copies nothing, if all."""
        table = self.settled.scores
        return table.amounts.mass > 0 if table and table.amounts else slice(None)


def rivals_of(counted: Counted, sampling: Sampling) -> Rivals:
    layout = counted.layout
    names = layout.predicted or layout.score
    if layout.multilabel:
        raise refusal("compare.errors.multilabel")
    if layout.predicted and layout.score:
        raise refusal("compare.errors.mixed")
    if len(names) < 2:
        raise refusal("compare.errors.one_model", name=names[0])
    if repeated := [name for name in names if names.count(name) > 1]:
        raise refusal("compare.errors.same_column", name=repeated[0])
    if layout.score_labels is not None:
        raise refusal("compare.errors.scores_of_classes", columns=names)
    settled = settle(counted, scores_are_models=True)
    if settled.scores is not None:
        _check_scores(settled, settled.scores)
        settled = _with_scored_class(settled)
        if settled.positive_index is not None:
            own = counted.provenance.own_scores
            check_one_class_scored(own, settled.labels, settled.positive_index)
    settled = standing_for_all(settled, len(names))
    models = subjects_of(settled, sampling)
    reference, *others = models.values()
    reference.check_truth_is_known("few_labels.unknown_pair")
    # The threshold is only reported if some pair's predictions are compared.
    threshold = reference.threshold if any(model.counts for model in others) else None
    sample = Sample(
        settled.counted,
        settled.labels,
        settled.positive_index,
        threshold,
        reference.sampling,
        reference.cluster_of_cell,
    )
    return Rivals(sample, at_prevalence(settled, sampling), models)


def _check_scores(settled: Settled, table: ScoreTable) -> None:
    names, labels = settled.counted.layout.score, settled.labels
    if len(labels) > 2:
        raise refusal("compare.errors.scores_need_two", labels=labels)
    for first, second in combinations(range(len(names)), 2):
        pair = replace(table, values=table.values[:, [first, second]])
        columns = [names[first], names[second]]
        if _are_of_classes(pair, columns, labels):
            raise refusal("compare.errors.scores_of_classes", columns=columns)


def _are_of_classes(pair: ScoreTable, columns: Sequence[str], labels: Sequence[Label]) -> bool:
    """Whether two columns are one model's scores for the two classes."""
    named = {class_named(column, labels): column for column in columns}
    names_both = named.keys() == {0, 1}
    # Models get numbers too, so names such as score_0 and score_1 prove nothing alone.
    if names_both and all(
        isinstance(label, str) and is_plainly_about(named[at], label)
        for at, label in enumerate(labels)
    ):
        return True
    if len(pair.values) < 2 or not (names_both or sum_to_one(pair)):
        return False
    with np.errstate(all="ignore"):  # a constant score has no correlation
        return bool(np.min(np.corrcoef(pair.values.T)) < _OPPOSED)


def _with_scored_class(settled: Settled) -> Settled:
    """The positive class is known too when every model's column names the same one."""
    counted = settled.counted
    names = counted.provenance.own_scores or counted.layout.score
    layouts = (replace(counted.layout, score=(name,)) for name in names)
    each = (settle(replace(counted, layout=layout)) for layout in layouts)
    (index, assumed), *others = {(one.positive_index, one.positive_assumed) for one in each}
    return settled if others else replace(settled, positive_index=index, positive_assumed=assumed)
