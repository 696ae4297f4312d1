"""The models of a table that has no truth, and what they say of each of its rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from acierto._analysis.model.models import model_of, models_of
from acierto._analysis.model.single_label import SingleLabel
from acierto._analysis.plan.guesses import Outputs, answers_of
from acierto._analysis.records import Sampling
from acierto._errors import refusal
from acierto._labels.identity import in_order, positions
from acierto._labels.naming import class_scored_by, known_pair
from acierto._reading.sheet.thinned_table import Batch, ThinnedTable
from acierto._sources.counting import read
from acierto._sources.reading import ReadingOptions, missing_levels, settings_for
from acierto._tally.counted import Counted
from acierto._tally.rows import Coded
from acierto._tally.schema import Columns, Role
from acierto._tally.streams import Wanted
from acierto._tally.task import task_of
from acierto._tally.vocabulary import vocabulary, with_declared
from acierto._types import Ints, Label, Mask

_MOST_CLASSES = 1000
_DROPPED = -1


@dataclass(frozen=True)
class UnlabelledModels:
    models: Sequence[SingleLabel]
    judge: str | None
    columns: Columns
    class_of_level: Mapping[str, Ints]  # for each column of labels

    @classmethod
    def of(
        cls,
        table: ThinnedTable,
        columns: Columns,
        judge: str | None,
        options: ReadingOptions,
        sampling: Sampling,
    ) -> Self:
        counted = read(table, columns, replace(options, has_truth=False))
        spelt = _spelt(table, [*columns.predicted, *filter(None, [judge])], options)
        labels = _classes(counted, spelt)
        if counted.layout.multilabel or any(isinstance(label, tuple) for label in labels):
            raise refusal("plan.errors.sets_of_labels")
        class_of_level = {}
        for name, levels in spelt.items():
            places = positions(levels, labels)
            strays = [
                one for one, at in zip(levels, places, strict=True) if at < 0 and one is not None
            ]
            if name == judge and strays:
                raise refusal("plan.errors.judge_classes", column=name, found=strays, labels=labels)
            ways = [options.missing if one is None else options.settings.invalid for one in levels]
            no_class = [
                _DROPPED if way == "drop" and name != judge else len(labels) for way in ways
            ]
            class_of_level[name] = np.where(places < 0, no_class, places)
        return cls(_with_positive(counted, labels, sampling), judge, columns, class_of_level)

    def outputs(self, batch: Batch) -> tuple[Outputs, Mask]:
        """Those of the rows that are not dropped, and which rows they are."""
        given = {}
        for name, classes in self.class_of_level.items():
            column = batch[Wanted(name, Role.PREDICTED)]
            assert isinstance(column, Coded)
            given[name] = classes[column.codes]
        scores = {name: np.asarray(batch[Wanted(name, Role.SCORE)]) for name in self.columns.score}
        kept = np.ones(len(next(iter((given | scores).values()))), bool)
        for classes in given.values():
            kept &= classes != _DROPPED
        said = []
        for at, model in enumerate(self.models):
            own = [scores[name][kept] for name in model.counted.layout.score]
            answers = given[self.columns.predicted[at]][kept] if self.columns.predicted else None
            said.append(answers_of(model, np.reshape(own, (len(own), kept.sum())).T, answers))
        predicted, sureness = zip(*said, strict=True)
        verdicts = [given[self.judge][kept]] if self.judge else []
        return Outputs((*predicted, *verdicts), sureness), kept


def _spelt(
    table: ThinnedTable, names: Sequence[str], options: ReadingOptions
) -> dict[str, Sequence[Label]]:
    """The stored levels of each column as labels, with None for those that are missing."""
    keys = [table.batch[Wanted(name, Role.PREDICTED)] for name in names]
    filled = [
        k.blanked(missing_levels(table, k.levels, options)) for k in keys if isinstance(k, Coded)
    ]
    found = vocabulary(filled, table.counts, settings_for(table, options)).keys if filled else []
    return {name: key.levels for name, key in zip(names, found, strict=True)}


def _classes(counted: Counted, spelt: Mapping[str, Sequence[Label]]) -> list[Label]:
    """Those that were declared or have a score, or else that a model or the judge gives."""
    layout, settings = counted.layout, counted.settings
    sources = layout.predicted or tuple(spelt)
    found = in_order({label for name in sources for label in spelt[name]} - {None})
    if len(found) > _MOST_CLASSES and not settings.labels:
        raise refusal("plan.errors.many_classes", column=sources[0], count=len(found))
    scored = layout.score_labels if len(layout.score) > 1 else None
    if declared := settings.labels or scored:
        return with_declared(found, declared, settings.from_file)
    if scored == () and not found:
        return list(range(len(layout.score)))
    if len(found) > 1:
        return found
    named = found or layout.score_labels or [1 if settings.positive is None else settings.positive]
    if pair := known_pair(named) or known_pair(with_declared([0, 1], named, loosely=True)):
        return list(pair)
    raise refusal("plan.errors.which_classes", label=named[0])


def _models(
    counted: Counted, labels: Sequence[Label], positive: Label, sampling: Sampling
) -> list[SingleLabel]:
    layout = counted.layout
    settings = replace(counted.settings, labels=tuple(labels), positive=positive)
    counted = replace(counted, settings=settings)
    if layout.predicted[1:] or (layout.score[1:] and layout.score_labels is None):
        return list(models_of(task_of(counted, scores_are_models=True), sampling).values())
    model = model_of(counted, sampling)
    assert isinstance(model, SingleLabel)
    return [model]


def _stated_positive(counted: Counted, labels: Sequence[Label]) -> Label:
    """The class that the user, the classes' names or a lone score's name make the positive one."""
    layout, given = counted.layout, counted.settings.positive
    if given is not None or len(labels) != 2:
        return given
    if len(layout.score) == 1:
        if layout.score_labels:
            return layout.score_labels[0]
        if (place := class_scored_by(layout.score[0], labels)) is not None:
            return labels[place]
    return (known_pair(labels) or (None, None))[1]


def _with_positive(
    counted: Counted, labels: Sequence[Label], sampling: Sampling
) -> list[SingleLabel]:
    """As `evaluate` takes the rarer truth for the positive class, this takes the rarer answer."""
    positive, layout = _stated_positive(counted, labels), counted.layout
    if positive is not None or len(labels) != 2:
        return _models(counted, labels, positive, sampling)
    if layout.predicted or layout.score_labels is not None:
        models = _models(counted, labels, labels[1], sampling)
        answers = models[0].confusion
        if answers and np.bincount(answers.predicted, answers.amounts.rows, 2)[:2].argmin() == 0:
            models = _models(counted, labels, labels[0], sampling)
        if (models[0].disagreement or 0) < 0.5:
            return models
    raise refusal("plan.errors.which_positive", labels=labels)
