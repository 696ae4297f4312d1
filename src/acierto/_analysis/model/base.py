"""What is being judged: one model's predictions and scores, whatever the task."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Literal

import numpy as np

from acierto._analysis.model.confusion import Confusion
from acierto._analysis.model.cost_table import Costs
from acierto._analysis.model.scores import ClassScores, Scores
from acierto._analysis.records import Estimate, Estimates, Sampling
from acierto._analysis.uncertainty.design import Design
from acierto._analysis.uncertainty.intervals.wilson import kish_of
from acierto._analysis.uncertainty.labels import LabelEstimator
from acierto._analysis.uncertainty.sample_size import Pilot, Size
from acierto._errors import refusal
from acierto._labels.identity import positions
from acierto._measures.costs import cost, cost_at
from acierto._measures.counts import Counts
from acierto._measures.measure import Family
from acierto._measures.metric import Metric
from acierto._tally.amounts import places_by, sum_by
from acierto._tally.counted import Counted, Runs
from acierto._tally.labelling import Labelling
from acierto._tally.slice_groups import Groups
from acierto._types import Floats, Ints, Label, Mask

if TYPE_CHECKING:
    from acierto._analysis.uncertainty.runs import RunFigures
    from acierto._analysis.uncertainty.sliced_scores import SlicedScores

TaskKind = Literal["binary", "multiclass", "multilabel", "entities"]
FEW_CLUSTERS = 20


@dataclass(frozen=True)
class Sample:
    """The rows that a result rests on. The header of every report is made from this record."""

    counted: Counted
    labels: Sequence[Label]
    positive_index: int | None  # None unless there are two classes
    threshold: float | None  # None unless the predictions were made from scores by one
    sampling: Design
    cluster_of_cell: Ints | None  # None if the rows are independent

    @cached_property
    def clusters(self) -> int | None:
        """How many hold any weight."""
        if labelling := self.counted.provenance.labelling:
            return labelling.clusters
        of_cell, mass = self.cluster_of_cell, self.counted.cells.amounts.mass
        return None if of_cell is None else int(np.count_nonzero(np.bincount(of_cell, mass)))

    @property
    def prevalence(self) -> float | None:
        return self.sampling.prevalence

    @property
    def runs(self) -> Runs | None:
        return self.counted.layout.runs

    @property
    def pilot(self) -> Pilot | None:
        return self._pilot(self.counted.rows, self.clusters)

    def _pilot(self, rows: int, clusters: int | None) -> Pilot | None:
        """What sample sizes are scaled from. Few clusters widen limits too much to scale them."""
        is_few = clusters is not None and clusters < FEW_CLUSTERS
        if self.estimated:  # more labels narrow the limits, and more rows hardly do
            return None
        # More rows would leave the spread between runs as it is.
        return None if is_few or self.runs else Pilot(Size(rows, clusters), self.sampling)

    @property
    def estimated(self) -> Labelling | None:
        """How the labelled rows stand for the others, unless there are no others."""
        labelling = self.counted.provenance.labelling
        return labelling if labelling and labelling.strata else None

    @property
    def has_unknown_rows(self) -> bool:
        """Whether no labelled row speaks for some rows, so that the counts are not known."""
        return bool(self.estimated and self.estimated.unknown_rows)

    @property
    def positive_label(self) -> Label:
        return None if self.positive_index is None else self.labels[self.positive_index]


@dataclass(frozen=True)
class Model(Sample, ABC):
    kind: TaskKind
    positive_assumed: bool
    counts: Counts | None  # of each class; None if there are no predictions
    confusion: Confusion | None  # None too if rows have sets of labels
    support: Floats  # the true rows of each class, weighted
    true_rows: Ints  # and whatever their weights
    scores: Scores | None
    score_is_confidence: bool  # in the predicted class, whether stated or detected
    groups: Groups | None
    group_of_scores: Ints | None  # the slice of each cell that holds scores
    unmixed: "Model | None" = field(default=None, kw_only=True)  # before --prevalence
    of_each_run: Sequence["Model"] = field(default=(), kw_only=True)
    costs: Costs | None = field(default=None, kw_only=True)  # behind the metric `cost`

    @cached_property
    def is_mere_action(self) -> Mask:
        """For each label, whether it is an action such as "review", which no row could be."""
        costs = self.costs
        actions = set(costs.actions) - set(costs.classes) if costs else set()
        return np.array([label in actions for label in self.labels], bool)

    @cached_property
    def can_be_answered(self) -> Mask:
        """For each label, whether the model could give it. Costs may offer only other actions."""
        actions = set(self.costs.actions if self.costs else self.labels)
        return np.array([label in actions for label in self.labels], bool)

    @property
    def only_acts(self) -> bool:
        """Whether no answer is a class, so that none is right or wrong and only cost can judge."""
        return self.costs is not None and not (self.can_be_answered & ~self.is_mere_action).any()

    @property
    def as_given(self) -> "Model":
        """The model on the real counts, whatever prevalence was stated."""
        return self.unmixed or self

    @abstractmethod
    def per_class_confusion(self, group: int | None = None) -> Confusion:
        """Each class against the rest, in all the rows or in one slice."""

    @abstractmethod
    def estimator(self, *, by_group: bool) -> LabelEstimator:
        """For the metrics that judge each row's prediction as a whole."""

    def judged_by(self, metric: Metric) -> "Model":
        """The model whose counts give this metric."""
        return self

    def label_estimates(self, metric: Metric, *, by_group: bool) -> Estimates:
        return self.judged_by(metric).estimator(by_group=by_group).estimate(metric)

    def bound(self, metric: Metric) -> Metric:
        """The metric with this model's costs or threshold in its formula, if it takes them."""
        if self.costs and metric.measure is cost:
            return replace(metric, measure=cost_at(self.costs.square(self.labels)))
        if metric.measure.at_threshold is None:
            return metric
        threshold = self.threshold if self.scores and self.scores.are_probabilities else None
        if threshold is None or not 0 <= threshold < 1:
            raise refusal("studies.errors.needs_threshold")
        return replace(metric, measure=metric.measure.at_threshold(threshold))

    def estimate(self, metric: Metric) -> Estimate:
        """With runs, this figure and those of the classes and slices are means over them."""
        if self.of_each_run:
            return self.over_runs(metric).estimate(metric.measure.range)
        return self._estimate(metric)

    def by_class(self, metric: Metric) -> Estimates:
        if self.of_each_run:
            figures = self._figures(lambda model: model._by_class(metric), self.sampling)
            return figures.estimates(metric.measure.range)
        return self._by_class(metric)

    def by_group(self, metric: Metric) -> Estimates:
        return self.for_slices(lambda m: m._by_group(metric), metric.measure.range, self.sampling)

    def for_slices(
        self, figure: Callable[["Model"], Estimates], bounds: tuple[float, float], level: Sampling
    ) -> Estimates:
        """Any figure that a model gives for each slice, with limits at that level."""
        if not (self.of_each_run and (groups := self.groups)):
            return figure(self)

        from acierto._analysis.uncertainty.runs import placed

        def of(model: Model) -> Estimates:
            assert model.groups is not None
            own = figure(replace(model, positive_index=self.positive_index))
            places = positions(model.groups.values, groups.values).tolist()
            return placed(own, places, len(groups.values))

        return self._figures(of, level).estimates(bounds)

    def over_runs(self, metric: Metric) -> "RunFigures":
        if metric.name not in self._over_runs:
            self._over_runs[metric.name] = self._figures(
                lambda model: Estimates.stacked([model._estimate(metric)]), self.sampling
            )
        return self._over_runs[metric.name]

    @cached_property
    def _over_runs(self) -> dict[str, "RunFigures"]:
        return {}

    def _figures(self, of: Callable[["Model"], Estimates], level: Sampling) -> "RunFigures":
        from acierto._analysis.uncertainty.runs import RunFigures

        assert self.runs is not None
        return RunFigures(of(self), list(map(of, self.of_each_run)), self.runs, level)

    def _estimate(self, metric: Metric) -> Estimate:
        if self.scores and metric.measure.family.needs_scores:
            return self.sampling.scores(metric, self.scores, self.positive_index or 0)
        return self.label_estimates(self.bound(metric), by_group=False)[0]

    def _by_class(self, metric: Metric) -> Estimates:
        if metric.measure.of_positive_only:
            raise refusal("studies.errors.positive_only", name=metric.name)
        if self.scores and metric.measure.family.needs_scores:
            curves = (self.sampling.curve(metric.measure, r) for r in self.scores.rankings)
            return Estimates.stacked(list(curves))
        return self._class_estimates(metric)

    def class_estimates(self, group: int | None = None) -> Callable[[Metric], Estimates]:
        """Gives a label metric for each class, in all the rows or in one slice."""
        return self.sampling.labels(self.per_class_confusion(group), 1).estimate

    def _by_group(self, metric: Metric) -> Estimates:
        if not metric.measure.family.needs_scores:
            return self.label_estimates(self.bound(metric), by_group=True)
        return self.scores_by_group(metric, self.slice_sampling)

    @property
    def slice_sampling(self) -> Design:
        """A stated prevalence fixes the classes' sizes in the whole, but not in any slice."""
        return replace(self.sampling, prevalence=None)

    def scores_by_group(self, metric: Metric, sampling: Design) -> Estimates:
        if self._sliced and (found := self._sliced.estimates(metric, sampling)):
            return found
        place, parts = self.positive_index or 0, self.group_scores
        return Estimates.stacked([sampling.scores(metric, one, place) for one in parts])

    def check(self, metric: Metric) -> None:
        """Refuse a metric that this input cannot give."""
        family = metric.measure.family
        if self.runs and metric.measure.is_money:
            raise refusal("runs.errors.money", name=metric.name, runs=self.runs.count)
        if metric.average == "samples" and (self.kind != "multilabel" or family.needs_scores):
            raise refusal("errors.samples_average", name=metric.name)
        if metric.measure.of_positive_only and self.kind != "binary":
            raise refusal("studies.errors.needs_two", name=metric.name, labels=self.labels)
        if not family.needs_scores:
            if self.counts is None:
                raise refusal("errors.metric_needs_threshold", name=metric.name)
        elif self.scores is None and self.counted.provenance.decided:
            raise refusal("policy.errors.only_actions", name=metric.name)
        elif self.scores is None:
            raise refusal("errors.metric_needs_scores", name=metric.name)
        elif not self._scores_suffice(metric):
            raise refusal("errors.metric_needs_class_scores", name=metric.name)
        elif family is Family.FIT and self.has_binned_scores:
            # A bin stands at its lower edge, which shifts the fit by more than its interval.
            raise refusal("studies.errors.binned_fit", name=metric.name)

    def as_one_figure(self, metric: Metric) -> Metric:
        """Refuse a metric that this input cannot give, or gives only class by class."""
        self.check(metric)
        if metric.of_one_class and self.positive_index is None:
            values = {"name": metric.name, "average": self.usual_average, "label": self.labels[0]}
            raise refusal("errors.metric_needs_class", **values)
        return metric

    @property
    def usual_average(self) -> str:
        """The one to advise. Where a row holds several labels, only micro has a paired test."""
        return "micro" if self.counted.layout.multilabel else "macro"

    @property
    def has_row_prices(self) -> bool:
        table = self.counted.cells.scores
        return bool(table and table.prices)

    @property
    def has_binned_scores(self) -> bool:
        table = self.counted.cells.scores
        return bool(table and table.is_binned)

    @property
    def is_binned_confidence(self) -> bool:
        """A bin of confidence, turned into a score, may hold rows on both sides of a cut."""
        return self.has_binned_scores and self.kind == "binary" and self.score_is_confidence

    def check_cuts_are_known(self) -> None:
        if self.is_binned_confidence:
            raise refusal("meaning.binned", column=self.counted.layout.score[0])

    @property
    def only_calibration(self) -> bool:
        """Confidence in one of many classes ranks no class."""
        return self.score_is_confidence and self.kind != "binary"

    @property
    def ranks_classes(self) -> bool:
        return self.scores is not None and not self.only_calibration

    @property
    def equal_clusters(self) -> float | None:
        """How many clusters of one size would tell as much as these, by Kish's formula."""
        if self.cluster_of_cell is None:
            return None
        return float(kish_of(np.bincount(self.cluster_of_cell, self.counted.cells.amounts.mass)))

    @cached_property
    def slice_rows(self) -> Ints:
        assert self.groups is not None
        return sum_by(self.groups.of_cell, self.counted.cells.amounts.rows, len(self.groups.values))

    @cached_property
    def slice_pilots(self) -> list[Pilot | None]:
        if self.groups is None:
            return []
        of_cell, count = self.groups.of_cell, len(self.groups.values)
        rows, clusters = self.slice_rows.tolist(), self.clusters_in(of_cell, count)
        return list(
            map(self._pilot, rows, [None] * count if clusters is None else clusters.tolist())
        )

    def clusters_in(self, key_of_cell: Ints, keys: int) -> Ints | None:
        """For each key, such as a class or a slice, how many clusters have rows there."""
        if self.cluster_of_cell is None:
            return None
        held = self.counted.cells.amounts.mass > 0
        pairs = np.sort(self.cluster_of_cell[held].astype(np.int64) * keys + key_of_cell[held])
        distinct = pairs[np.diff(pairs, prepend=-1) > 0]  # np.unique hashes, which is far slower
        return np.bincount(distinct % keys, minlength=keys)

    def check_truth_is_known(self, key: str = "few_labels.unknown") -> None:
        if (labelling := self.estimated) and labelling.unknown_rows:
            raise refusal(key, rows=labelling.unknown_rows, which=labelling.which_unknown)

    def check_positive_is_known(self) -> None:
        """Refuse to let a gate or a threshold rest on a guess at the positive class."""
        if self.positive_assumed:
            raise refusal("errors.positive_needed", labels=self.labels)

    def _scores_suffice(self, metric: Metric) -> bool:
        if self.only_calibration:
            return metric.measure.family in (Family.RELIABILITY, Family.FIT)
        return not metric.measure.needs_class_scores or isinstance(self.scores, ClassScores)

    @cached_property
    def group_scores(self) -> Sequence[Scores]:
        if not (self.scores and self.groups) or self.group_of_scores is None:
            return []
        cells = places_by(self.group_of_scores, len(self.groups.values))
        return [self.scores.of_cells(part) for part in cells]

    @cached_property
    def _sliced(self) -> "SlicedScores | None":
        if self.groups is None or self.group_of_scores is None:
            return None
        return self.sampling.slices(self.scores, self.group_of_scores, len(self.groups.values))

    @cached_property
    def _class_estimates(self) -> Callable[[Metric], Estimates]:
        return self.class_estimates()
