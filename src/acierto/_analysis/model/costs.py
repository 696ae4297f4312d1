"""Where a table of costs meets the classes and the predictions of a model."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from acierto._analysis.model.base import Model
from acierto._analysis.model.cost_table import Costs
from acierto._analysis.records import Sampling
from acierto._errors import refusal
from acierto._labels.naming import find_label
from acierto._messages import Option
from acierto._tally.counted import Counted
from acierto._tally.schema import Role
from acierto._tally.table import CountTable, used_levels
from acierto._tally.vocabulary import with_new_names
from acierto._types import Label

_Model = TypeVar("_Model", bound=Model)


def with_actions(given: Counted, costs: Costs | None, sampling: Sampling) -> Counted:
    """A prediction such as "review" is no stray answer if the costs give it a price."""
    if costs is None or given.layout.multilabel or given.layout.score:
        return given
    counted = with_new_names(given)
    settings, unlabelled = counted.settings, counted.provenance.unlabelled
    answered = (counted.cells, unlabelled) if unlabelled else (counted.cells,)
    true, predicted = _labels_in([counted.cells], Role.TRUTH), _labels_in(answered, Role.PREDICTED)
    named = costs.spelt_as(list(dict.fromkeys(true + predicted)), exact=settings.exact_labels)
    taken = [one for one in named.actions if one in predicted and one not in named.classes]
    if not taken:
        return given
    for name, value in (("positive", settings.positive), ("prevalence", sampling.prevalence)):
        if value is not None:
            raise refusal("costs.errors.needs_classes", option=Option(name), action=taken[0])
    named.of_classes(true)
    classes = settings.labels or [one for one in named.classes if one in true + predicted]
    labels = (*classes, *(one for one in taken if find_label(one, classes, loosely=True) is None))
    return replace(counted, settings=replace(settings, labels=labels))


def _labels_in(tables: Sequence[CountTable], role: Role) -> list[Label]:
    keys = (key for table in tables for key in table.keys_of(role))
    return list({x: None for key in keys for x in used_levels(key) if x is not None})


def at_costs(model: _Model, costs: Costs | None) -> _Model:
    """The model with these costs behind its metric `cost`."""
    if costs is None:
        return model
    if model.kind == "multilabel":
        raise refusal("costs.errors.one_label")
    labels = model.labels
    named = costs.spelt_as(labels, exact=model.counted.settings.exact_labels)
    if not model.has_unknown_rows:  # whose prediction stands in for their truth
        named.of_classes([labels[at] for at in np.flatnonzero(model.support).tolist()])
    given = np.flatnonzero(model.counts.flagged).tolist() if model.counts else []
    if unpriced := [labels[at] for at in given if labels[at] not in named.actions]:
        raise refusal("costs.errors.no_column", source=costs.source, labels=unpriced)
    runs = [replace(run, costs=named) for run in model.of_each_run]
    return replace(model, costs=named, of_each_run=runs)
