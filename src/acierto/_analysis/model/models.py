"""From a tally to the models that are judged. Every command gets its models here."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from acierto._analysis.model.doubts import check_reading, check_threshold_scale
from acierto._analysis.model.multilabel import multilabel
from acierto._analysis.model.single_label import SingleLabel, single_label
from acierto._analysis.model.subject import Subject
from acierto._analysis.records import Sampling
from acierto._errors import refusal
from acierto._tally.amounts import sum_by
from acierto._tally.counted import Counted
from acierto._tally.operations import reweight
from acierto._tally.plausibility import shift_between
from acierto._tally.task import Settled, settle
from acierto._types import Ints


def subject_of(counted: Counted, sampling: Sampling) -> Subject:
    """The model of a tally that holds one."""
    check_threshold_scale(counted)
    if counted.layout.multilabel:
        if sampling.prevalence is not None:
            raise refusal("studies.errors.prevalence_needs_two")
        return multilabel(counted, sampling)
    model = _model(standing_for_all(settle(counted)), sampling)
    check_reading([model])
    return model


def subjects_of(settled: Settled, sampling: Sampling) -> dict[str, SingleLabel]:
    """A model for each predicted column, or else for each score column, by its name."""
    names = settled.counted.layout.predicted or settled.counted.layout.score
    models = {name: _model(_alone(settled, at), sampling) for at, name in enumerate(names)}
    for model in models.values():
        check_threshold_scale(model.counted)
    check_reading(list(models.values()))
    return models


def standing_for_all(settled: Settled, models: int = 1) -> Settled:
    """The tally with its labelled rows weighted to stand for any that have no label."""
    if settled.population is None:
        return settled
    from acierto._analysis.model.weighting import weighted

    return weighted(settled, partial(_predictions_for_all, models=models))


def _predictions_for_all(labelled: Settled, models: int) -> Iterator[Ints]:
    """Each model's class for each entry of all the rows' scores, or for each cell if no scores."""
    rows = labelled.population
    assert rows is not None
    for at in range(models):
        given = None
        if rows.predicted:
            given = np.where(rows.is_unanswered[at], len(rows.labels), rows.predicted[at])
        if (scores := rows.scores) is None:
            assert given is not None
            yield given
            continue
        model = single_label(_alone(labelled, at) if models > 1 else labelled, Sampling())
        values = scores.values.reshape(len(scores.values), -1)[:, at:]
        if model.counts is None:  # the scores have no threshold
            yield np.zeros(len(values), np.int64)
        else:
            yield model.rule.predict(values, None if given is None else scores.spread(given))


def at_prevalence(settled: Settled, sampling: Sampling) -> Settled:
    """The tally reweighted to any stated share of positives. Its rows and total mass stay."""
    if (prevalence := sampling.prevalence) is None:
        return settled
    if settled.positive_index is None:
        raise refusal("studies.errors.prevalence_needs_two")
    if settled.positive_assumed:
        raise refusal("errors.positive_needed", labels=settled.labels)
    mass = sum_by(settled.truth, settled.amounts.mass, 2)
    if not mass.all():
        absent = settled.labels[int(mass.argmin())]
        raise refusal("studies.errors.prevalence_needs_both", label=absent)
    shares = np.where(np.arange(2) == settled.positive_index, prevalence, 1 - prevalence)
    cells = reweight(settled.counted.cells, (mass.sum() * shares / mass)[settled.truth])
    whole = settled.all_rows
    if whole and whole.labels == settled.labels:
        whole = at_prevalence(whole, sampling)
    return replace(settled, counted=replace(settled.counted, cells=cells), all_rows=whole)


def _model(settled: Settled, sampling: Sampling) -> SingleLabel:
    model = single_label(at_prevalence(settled, sampling), sampling)
    if sampling.prevalence is None:
        return model
    return replace(model, unmixed=single_label(settled, replace(sampling, prevalence=None)))


def _alone(settled: Settled, place: int) -> Settled:
    counted, table = settled.counted, settled.scores
    if table is None:
        predicted = settled.predicted[place]
        used = (
            {settled.labels[at] for at in np.unique(classes) if 0 <= at < len(settled.labels)}
            for classes in (settled.truth, predicted)
        )
        return replace(
            settled,
            predicted=(predicted,),
            shifted=shift_between(*used),
            strays=(settled.strays[place],),
            is_unanswered=(settled.is_unanswered[place],),
            all_rows=settled.all_rows and _alone(settled.all_rows, place),
            population=settled.population and _alone(settled.population, place),
        )
    own = slice(place, place + 1)
    layout = counted.layout
    layout = replace(layout, score=layout.score[own], score_types=layout.score_types[own])
    cells = replace(counted.cells, scores=table.column(place))
    return replace(settled, counted=replace(counted, layout=layout, cells=cells))
