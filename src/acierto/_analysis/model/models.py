"""From a tally to the models that are judged. Every command gets its models here."""

from dataclasses import replace

import numpy as np

from acierto._analysis.model.multilabel import multilabel
from acierto._analysis.model.single_label import SingleLabel, single_label
from acierto._analysis.model.subject import Subject
from acierto._analysis.records import Sampling
from acierto._tally.counted import Counted
from acierto._tally.plausibility import shift_between
from acierto._tally.task import Settled, settle


def subject_of(counted: Counted, sampling: Sampling) -> Subject:
    """The model of a tally that holds one."""
    if counted.layout.multilabel:
        return multilabel(counted, sampling)
    return single_label(settle(counted), sampling)


def subjects_of(settled: Settled, sampling: Sampling) -> dict[str, SingleLabel]:
    """A model for each predicted column, or else for each score column, by its name."""
    names = settled.counted.layout.predicted or settled.counted.layout.score
    return {name: single_label(_alone(settled, at), sampling) for at, name in enumerate(names)}


def _alone(settled: Settled, place: int) -> Settled:
    counted, table = settled.counted, settled.scores
    if table is None:
        predicted = settled.predicted[place]
        used = (
            {settled.labels[at] for at in np.unique(classes) if at < len(settled.labels)}
            for classes in (settled.truth, predicted)
        )
        return replace(
            settled,
            predicted=(predicted,),
            shifted=shift_between(*used),
            is_unanswered=(settled.is_unanswered[place],),
        )
    own = slice(place, place + 1)
    layout = counted.layout
    layout = replace(layout, score=layout.score[own], score_types=layout.score_types[own])
    cells = replace(counted.cells, scores=table.column(place))
    return replace(settled, counted=replace(counted, layout=layout, cells=cells))
