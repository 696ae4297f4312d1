"""Several models on the same rows, and the paired test of any two of them."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from acierto._analysis.model.base import Model, Sample
from acierto._analysis.model.models import models_of
from acierto._analysis.model.multilabel import Multilabel
from acierto._analysis.model.scores import ClassScores
from acierto._analysis.model.single_label import SingleLabel
from acierto._analysis.uncertainty.influence import ScoredRows
from acierto._analysis.uncertainty.paired.class_scores import PairedClassScores
from acierto._analysis.uncertainty.paired.evidence import Evidence
from acierto._analysis.uncertainty.paired.joint import Joint
from acierto._analysis.uncertainty.paired.labels import PairedLabels
from acierto._analysis.uncertainty.paired.row_sums import is_summed_over_rows
from acierto._analysis.uncertainty.paired.scores import PAIRED_TESTS, PairedScores, has_paired_test
from acierto._measures.catalogue import find
from acierto._measures.measure import Family
from acierto._measures.metric import Metric
from acierto._tally.amounts import Amounts
from acierto._tally.task import Task
from acierto._types import Floats, Ints, Mask

Pair = tuple[int, int]  # the places of two models, the earlier first


@dataclass(frozen=True)
class Rivals(ABC):
    sample: Sample
    models: Mapping[str, Model]  # by name; the first is the reference

    @property
    def on_all_rows(self) -> "Rivals | None":
        """If different rows were dropped for each model, the rivals with those counted as wrong."""
        return None

    @abstractmethod
    def can_test(self, metric: Metric) -> bool:
        """Whether the metric has a paired test, however many the rows."""

    @abstractmethod
    def labels(self, pair: Pair) -> PairedLabels | None:
        """The two models' answers for each row; None unless both make predictions."""

    @abstractmethod
    def evidence(self, metric: Metric, pair: Pair, difference: float) -> Evidence | str:
        """The test of a metric that has one, or the reason that these rows allow none."""

    def is_tested_by_labels(self, metric: Metric) -> bool:
        """Whether `labels` gives the metric's test."""
        return not (metric.measure.family.needs_scores or metric.measure.of_validity)


@dataclass(frozen=True)
class RivalsOnSets(Rivals):
    """Each row holds any number of true and false positives. The models share their cells."""

    models: Mapping[str, Multilabel]

    def can_test(self, metric: Metric) -> bool:
        are_entities = self.sample.counted.layout.entities  # their tally keeps each row's types
        return is_summed_over_rows(metric) or (are_entities and metric.average is not None)

    def is_tested_by_labels(self, metric: Metric) -> bool:
        return metric.measure.hit_of_a_set == "all_labels"

    def labels(self, pair: Pair) -> PairedLabels | None:
        """A row is a hit if all its labels are right, and otherwise a miss."""
        first, second = (list(self.models.values())[at] for at in pair)
        if first.counts is None or second.counts is None:
            return None
        keys = (0 * first.is_wrong, first.is_wrong, second.is_wrong)
        joint = Joint.summing(keys, first.counted.cells.amounts, 2, first.cluster_of_cell)
        return self.sample.sampling.paired_labels(joint, None)

    def evidence(self, metric: Metric, pair: Pair, difference: float) -> Evidence | str:
        if self.is_tested_by_labels(metric) and (paired := self.labels(pair)):
            return paired.evidence(metric, difference)
        sums = (list(self.models.values())[at].row_sums(metric) for at in pair)
        return self.sample.sampling.paired_sums(*sums).evidence(difference)


@dataclass(frozen=True)
class RivalsOnLabels(Rivals):
    """Each row has one true class."""

    models: Mapping[str, SingleLabel]
    task: Task
    _labels: dict[Pair, PairedLabels] = field(default_factory=dict, init=False)
    # Only the latest pair is kept, since it holds several numbers for every row.
    _scores: dict[Pair, PairedScores | PairedClassScores] = field(default_factory=dict, init=False)

    @cached_property
    def on_all_rows(self) -> "Rivals | None":
        whole = self.task.all_rows
        if whole is None or not np.ptp(self._unanswered, axis=0).any():
            return None
        sampling = replace(self.sample.sampling, prevalence=None)
        if whole.labels == self.task.labels:
            sampling = self.sample.sampling
        return RivalsOnLabels(self.sample, models_of(whole, sampling), whole)

    def can_test(self, metric: Metric) -> bool:
        measure = metric.measure
        if not measure.family.needs_scores or self.task.positive_index is not None:
            return has_paired_test(metric)
        is_mean_area = metric.average == "macro" and measure.statistic in PAIRED_TESTS
        return is_mean_area or measure.family is Family.ROWS

    def evidence(self, metric: Metric, pair: Pair, difference: float) -> Evidence | str:
        if metric.measure.of_validity:  # an invalid answer is the only error there
            return self._validity(pair).evidence(find("hamming_loss"), difference)
        if self.sample.estimated and self._each[pair[0]].estimate(metric).reason == "few_labels":
            return "few_labels"
        if not metric.measure.needs_truth:  # only the flags that the models raised count
            answering = {name: model.as_answered for name, model in self.models.items()}
            paired_flags = replace(self, models=answering).labels(pair)
            assert paired_flags is not None
            return paired_flags.evidence(metric, difference)
        paired = self.scores(pair) if metric.measure.family.needs_scores else self.labels(pair)
        assert paired is not None
        return paired.evidence(metric, difference)

    def labels(self, pair: Pair) -> PairedLabels | None:
        if not all(self._each[at].confusion for at in pair):
            return None
        if pair not in self._labels:
            task, table = self.task, self.task.scores
            truth = table.spread(task.truth) if table else task.truth
            amounts = table.entry_amounts if table else task.amounts
            keys = (truth, self._predictions(pair[0]), self._predictions(pair[1]))
            parts = task.parts
            parts = table.spread(parts) if table and parts is not None else parts
            joint = Joint.summing(keys, amounts, len(task.labels), parts)
            self._labels[pair] = self._each[0].sampling.paired_labels(joint, task.positive_index)
        return self._labels[pair]

    def scores(self, pair: Pair) -> PairedScores | PairedClassScores:
        if pair not in self._scores:
            self._scores.clear()
            design, (first, second) = self.sample.sampling, (self._each[at].scores for at in pair)
            if isinstance(first, ClassScores) and isinstance(second, ClassScores):
                self._scores[pair] = PairedClassScores(first, second, design)
            else:
                self._scores[pair] = design.paired_scores(*map(self._scored_rows, pair))
        return self._scores[pair]

    def _validity(self, pair: Pair) -> PairedLabels:
        """The two models as judged only on whether they answer with a class."""
        whole = self.task.as_answered
        first, second = 2 * self._unanswered[list(pair)]
        joint = Joint.summing((0 * first, first, second), whole.amounts, 2, whole.clusters)
        return replace(self.sample.sampling, prevalence=None).paired_labels(joint, None)

    @property
    def _each(self) -> Sequence[SingleLabel]:
        return list(self.models.values())

    @property
    def _unanswered(self) -> Ints:
        """Models by cells, dropped ones included: 1 where the model gave no prediction."""
        whole, layout = self.task.as_answered, self.task.counted.layout
        of_column = dict(zip(layout.predicted, whole.is_unanswered, strict=True))
        each = ([of_column[name] for name in one.predicted] for one in layout.each_model)
        return np.array([sum(masks, 0 * whole.truth) for masks in each])

    def _outputs(self, place: int) -> tuple[Floats, Ints | None]:
        """For each entry of the scores, that model's own and the prediction that it gave."""
        table, layout = self.task.scores, self.task.counted.layout
        assert table is not None
        columns = layout.score_places(layout.each_model[place])
        given = map(table.spread, self._each[place].task.predicted)
        return table.values.reshape(len(table.values), -1)[:, columns], next(given, None)

    def _predictions(self, place: int) -> Ints:
        model = self._each[place]
        if self.task.scores is None:
            return model.task.predicted[0]
        return model.rule.predict(*self._outputs(place))

    def _scored_rows(self, place: int) -> ScoredRows:
        if place == 0:
            return self._reference_rows
        scores = self._each[place].rule.positive_score(*self._outputs(place))
        return ScoredRows(scores[self._weighing], *self._truths)

    @cached_property
    def _reference_rows(self) -> ScoredRows:
        """Kept, so that the reference is ranked only once."""
        scores = self._each[0].rule.positive_score(*self._outputs(0))
        return ScoredRows(scores[self._weighing], *self._truths)

    @cached_property
    def _truths(self) -> tuple[Mask, Amounts, Ints | None]:
        """For each entry that weighs something: if it is positive, its amounts and its cluster."""
        task, table, kept = self.task, self.task.scores, self._weighing
        assert table is not None
        is_positive = table.spread(task.truth == task.positive_index)[kept]
        clusters = None if task.clusters is None else table.spread(task.clusters)[kept]
        return is_positive, table.entry_amounts[kept], clusters

    @cached_property
    def _weighing(self) -> Mask | slice:
        """The entries of the scores that weigh something; a slice, which copies nothing, if all."""
        table = self.task.scores
        return table.amounts.mass > 0 if table and table.amounts else slice(None)
