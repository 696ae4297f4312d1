"""From a tally of several models to the rivals, refusing columns that are no rivals."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from acierto._analysis.compare.rivals import Rivals, RivalsOnLabels, RivalsOnSets
from acierto._analysis.model.base import Model, Sample
from acierto._analysis.model.models import (
    at_prevalence,
    models_of,
    models_of_sets,
    standing_for_all,
)
from acierto._analysis.model.scores import sum_to_one
from acierto._analysis.records import Sampling
from acierto._errors import refusal
from acierto._labels.naming import check_one_class_scored, class_named, is_plainly_about
from acierto._tally.counted import Counted
from acierto._tally.schema import Outputs
from acierto._tally.scores import ScoreTable
from acierto._tally.task import Task, task_of
from acierto._types import Label

_OPPOSED = -0.8  # a correlation that two honest rivals do not have


def rivals_of(counted: Counted, sampling: Sampling) -> Rivals:
    _check_models(counted)
    if counted.layout.multilabel:
        of_sets = models_of_sets(counted, sampling)
        return RivalsOnSets(_sample(counted, of_sets), of_sets)
    task = standing_for_all(_task(counted), counted.layout.each_model)
    models = models_of(task, sampling)
    next(iter(models.values())).check_truth_is_known("few_labels.unknown_pair")
    sample = _sample(task.counted, models)
    return RivalsOnLabels(sample, models, at_prevalence(task, sampling))


def _check_models(counted: Counted) -> None:
    layout = counted.layout
    names = [one.name for one in layout.each_model]
    if len(names) < 2:
        raise refusal("compare.errors.one_model", name=names[0])
    if repeated := [name for name in names if names.count(name) > 1]:
        raise refusal("compare.errors.same_column", name=repeated[0])
    if layout.score_labels is not None and not layout.models:
        raise refusal("compare.errors.scores_of_classes", columns=layout.score)
    if counted.settings.threshold is not None and not layout.score:
        raise refusal("errors.threshold_needs_score")
    has_both = (one.predicted and one.score for one in layout.each_model)
    if counted.settings.score_is_confidence and not any(has_both):
        raise refusal("meaning.needs_prediction_and_score")


def _sample(counted: Counted, models: Mapping[str, Model]) -> Sample:
    reference, *others = each = list(models.values())
    if not all(one.counts for one in each) and not all(one.ranks_classes for one in each):
        uncut = next(name for name, one in models.items() if not one.counts)
        raise refusal("compare.errors.nothing_shared", name=uncut)
    # The threshold is only reported if some pair's predictions are compared.
    are_cut = reference.counts and any(model.counts for model in others)
    thresholds = [one.threshold for one in each if are_cut and one.threshold is not None]
    return Sample(
        counted,
        reference.labels,
        reference.positive_index,
        next(iter(thresholds), None),
        reference.sampling,
        reference.cluster_of_cell,
    )


def _task(counted: Counted) -> Task:
    """The classes and the positive one, which are the same for every model."""
    models = counted.layout.each_model
    if of_classes := next((one for one in models if one.score[1:]), None):
        task = _by_scores_of(of_classes, counted)  # a class that has a score is a class
    else:
        task = task_of(counted, scores_are_models=True)
    if not (lone := [one for one in models if len(one.score) == 1]):
        return task
    _check_scores(task, [one for one in lone if not one.predicted])
    # The positive class is known too when every model's column names the same one.
    each = (_by_scores_of(one, counted) for one in lone)
    (index, assumed), *others = {(one.positive_index, one.positive_assumed) for one in each}
    if not others and len(task.labels) == 2:
        task = replace(task, positive_index=index, positive_assumed=assumed)
    if task.positive_index is not None:
        own = [name for one in lone for name in one.own_scores]
        check_one_class_scored(own, task.labels, task.positive_index)
    return task


def _by_scores_of(model: Outputs, counted: Counted) -> Task:
    """The tally as it is read when only this model's scores have a say."""
    layout = counted.layout

    def of_all(one: Task) -> Task:
        whole, population = (part and of_all(part) for part in (one.all_rows, one.population))
        counted = replace(one.counted, layout=layout)
        return replace(one, counted=counted, all_rows=whole, population=population)

    own = replace(layout, score=model.score_names, score_labels=model.score_labels)
    return of_all(task_of(replace(counted, layout=own)))


def _check_scores(task: Task, models: Sequence[Outputs]) -> None:
    """Of the models that give one score and nothing else."""
    layout, labels, table = task.counted.layout, task.labels, task.scores
    if models and len(labels) > 2:
        raise refusal("compare.errors.scores_need_two", labels=labels)
    for first, second in combinations(models, 2):
        pair = table and table.columns(layout.score_places(first) + layout.score_places(second))
        if pair and _are_of_classes(pair, columns := first.score + second.score, labels):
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
