"""From a tally to the models that are judged. Every command gets its models here."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from acierto._analysis.model.base import Model
from acierto._analysis.model.doubts import check_reading, check_threshold_scale
from acierto._analysis.model.multilabel import Multilabel, multilabel
from acierto._analysis.model.run_models import counted_runs, tasks_of_runs
from acierto._analysis.model.single_label import SingleLabel, single_label
from acierto._analysis.records import Sampling
from acierto._errors import refusal
from acierto._tally.amounts import sum_by
from acierto._tally.counted import Counted
from acierto._tally.every_row import with_unlabelled
from acierto._tally.operations import reweight
from acierto._tally.plausibility import shift_between
from acierto._tally.schema import ENTITY_ROLES, OUTCOME_ROLES, Outputs, Role
from acierto._tally.table import CountTable
from acierto._tally.task import Task, classes_of_scores, task_of
from acierto._types import Ints


def model_of(counted: Counted, sampling: Sampling) -> Model:
    """The model of a tally that holds one."""
    check_threshold_scale(counted)
    if counted.layout.multilabel:
        if sampling.prevalence is not None:
            raise refusal("studies.errors.prevalence_needs_two")
        from acierto._analysis.model.entities import entities

        of_sets = entities if counted.layout.entities else multilabel
        pooled = of_sets(counted, sampling)
        return replace(pooled, of_each_run=[of_sets(one, sampling) for one in counted_runs(pooled)])
    model = _model(standing_for_all(task_of(counted)), sampling)
    check_reading([model])
    return model


def models_of(task: Task, sampling: Sampling) -> dict[str, SingleLabel]:
    """Each of the models in a comparison, by its name."""
    each = task.counted.layout.each_model
    models = {one.name: _model(_alone(task, one), sampling) for one in each}
    for model in models.values():
        check_threshold_scale(model.counted)
    check_reading(list(models.values()))
    return models


def standing_for_all(task: Task, models: Sequence[Outputs] = ()) -> Task:
    """The tally with its labelled rows weighted to stand for any that have no label."""
    if task.population is None:
        return task
    from acierto._analysis.model.weighting import weighted

    return weighted(task, partial(_predictions_for_all, models=models))


def _predictions_for_all(labelled: Task, models: Sequence[Outputs]) -> Iterator[Ints]:
    """Each model's class for each entry of all the rows' scores, or for each cell if no scores."""
    assert labelled.population is not None
    layout, scores = labelled.counted.layout, labelled.population.scores
    each: Sequence[Outputs | None] = models or (None,)
    for outputs in each:
        own = _alone(labelled, outputs) if outputs else labelled
        rows, given = own.population, None
        assert rows is not None
        if rows.predicted:
            given = np.where(rows.is_unanswered[0], len(rows.labels), rows.predicted[0])
        if scores is None:
            assert given is not None
            yield given
            continue
        model, values = single_label(own, Sampling()), scores.values.reshape(len(scores.values), -1)
        values = values[:, layout.score_places(outputs)] if outputs else values
        if model.counts is None:  # the scores have no threshold
            yield np.zeros(len(values), np.int64)
        else:
            yield model.rule.predict(values, None if given is None else scores.spread(given))


def models_of_sets(counted: Counted, sampling: Sampling) -> dict[str, Multilabel]:
    """The same for rows with several labels. Every outputs keeps the same cells of rows."""
    models, by_label = {}, counted.label_cells
    assert by_label is not None
    scored = [one for one in counted.layout.each_model if one.score]
    for place, outputs in enumerate(counted.layout.each_model):
        own = _of_model(counted, outputs, counted.cells.of_model(place, *ENTITY_ROLES))
        scores = by_label.scores and by_label.scores.columns(
            [scored.index(outputs)] if outputs.score else []
        )
        cells = replace(by_label.of_model(place, Role.PREDICTED, *OUTCOME_ROLES), scores=scores)
        model = model_of(replace(own, label_cells=cells), sampling)
        assert isinstance(model, Multilabel)
        models[outputs.name] = model
    return models


def at_prevalence(task: Task, sampling: Sampling) -> Task:
    """The tally reweighted to any stated share of positives. Its rows and total mass stay."""
    if (prevalence := sampling.prevalence) is None:
        return task
    if task.positive_index is None:
        raise refusal("studies.errors.prevalence_needs_two")
    if task.positive_assumed:
        raise refusal("errors.positive_needed", labels=task.labels)
    mass = sum_by(task.truth, task.amounts.mass, 2)
    if not mass.all():
        absent = task.labels[int(mass.argmin())]
        raise refusal("studies.errors.prevalence_needs_both", label=absent)
    shares = np.where(np.arange(2) == task.positive_index, prevalence, 1 - prevalence)
    cells = reweight(task.counted.cells, (mass.sum() * shares / mass)[task.truth])
    whole = task.all_rows
    if whole and whole.labels == task.labels:
        whole = at_prevalence(whole, sampling)
    return replace(task, counted=replace(task.counted, cells=cells), all_rows=whole)


def _model(task: Task, sampling: Sampling) -> SingleLabel:
    model = single_label(at_prevalence(task, sampling), sampling)
    if model.runs:
        model = replace(model, of_each_run=[_of_run(one, sampling) for one in tasks_of_runs(model)])
    if sampling.prevalence is None:
        return model
    return replace(model, unmixed=single_label(task, replace(sampling, prevalence=None)))


def _of_run(task: Task, sampling: Sampling) -> SingleLabel:
    """A fold that lacks a class cannot be restated for another prevalence."""
    has_both = np.count_nonzero(np.bincount(task.truth, task.amounts.mass)) > 1
    return single_label(at_prevalence(task, sampling) if has_both else task, sampling)


def _alone(task: Task, model: Outputs) -> Task:
    """The tally of one of several models. Its cells are still those of them all."""
    layout, cells = task.counted.layout, task.counted.cells
    place = layout.predicted.index(model.predicted[0]) if model.predicted else -1
    scores = cells.scores and cells.scores.columns(layout.score_places(model))
    counted = _of_model(
        task.counted, model, replace(cells.of_model(place, Role.PREDICTED), scores=scores)
    )
    if unlabelled := counted.provenance.unlabelled:
        scores = unlabelled.scores and unlabelled.scores.columns(layout.score_places(model))
        unlabelled = replace(unlabelled.of_model(place, Role.PREDICTED), scores=scores)
        counted = with_unlabelled(counted, unlabelled)
    own, shifted = slice(place, place + 1), None
    if model.predicted:
        used = (
            {task.labels[at] for at in np.unique(classes) if 0 <= at < len(task.labels)}
            for classes in (task.truth, task.predicted[place])
        )
        shifted = shift_between(*used)
    return replace(
        task,
        counted=counted,
        predicted=task.predicted[own],
        score_classes=classes_of_scores(counted, task.labels) if model.score[1:] else None,
        shifted=shifted,
        strays=task.strays[own],
        invalid=task.invalid if model.predicted else None,
        is_unanswered=task.is_unanswered[own],
        all_rows=task.all_rows and _alone(task.all_rows, model),
        population=task.population and _alone(task.population, model),
    )


def _of_model(counted: Counted, model: Outputs, cells: CountTable) -> Counted:
    """The settings about predictions or scores apply only to a model that has them."""
    stated = counted.settings
    settings = replace(
        stated,
        threshold=stated.threshold if model.score else None,
        invalid=stated.invalid if model.predicted else None,
        score_is_confidence=stated.score_is_confidence and bool(model.predicted and model.score),
    )
    return replace(counted, layout=counted.layout.alone(model), cells=cells, settings=settings)
