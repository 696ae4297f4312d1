"""Which of the columns in a comparison belong to one model."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from acierto._errors import refusal
from acierto._reading.columns import confidence, relations
from acierto._reading.columns.facts import Facts, narrowed
from acierto._reading.columns.scores import class_families
from acierto._sources.columns import column_names as names
from acierto._sources.reading import ReadingOptions
from acierto._sources.table import Table
from acierto._tally.schema import Columns, Outputs


def with_models(facts: Facts, columns: Columns, options: ReadingOptions) -> Columns:
    """Each column is a model, unless the facts tie it to others. Predictions come first."""
    models = facts.table.outputs or list(_in_one_table(facts, columns, options))
    return columns.with_models([_with_vector_spread(facts.table, one) for one in models])


def _in_one_table(facts: Facts, columns: Columns, options: ReadingOptions) -> Iterator[Outputs]:
    families = class_families(facts, columns.truth, columns.score) if columns.score[3:] else []
    if families[1:] and sum(map(len, families)) == len(columns.score):
        yield from replace(columns, score=()).each_model
        yield from (Outputs(_shared_name(one), score=tuple(one)) for one in families)
        return
    owners = _predictions_of_scores(facts, columns, options)
    score_of = {predicted: (score,) for score, predicted in owners.items()}
    for name in columns.predicted:
        yield Outputs(name, (name,), score_of.get(name, ()))
    for name in columns.score:
        if (owner := owners.get(name)) not in columns.predicted:
            yield Outputs(name, (owner,) if owner else (), (name,))


def _predictions_of_scores(
    facts: Facts, columns: Columns, options: ReadingOptions
) -> dict[str, str]:
    """The prediction that each score made, or is the confidence in."""
    rated = {
        score: confidence.rated_predictions(facts, replace(columns, predicted=()), options, score)
        for score in columns.score
        if not facts.table.spread(score)[1:]
    }

    def belongs(score: str, predicted: str) -> bool:
        return (
            options.settings.score_is_confidence
            or names.model(score) == names.model(predicted)
            or predicted in rated.get(score, ())
            or (score in rated and relations.is_cut_of(facts.drawn, predicted, score))
        )

    in_step = dict(zip(columns.score, columns.predicted, strict=False))
    if len(columns.score) == len(columns.predicted) > 1 and all(
        belongs(*p) for p in in_step.items()
    ):
        return in_step
    return {score: _owner(score, found) for score, found in rated.items() if found}


def _owner(score: str, candidates: list[str]) -> str:
    first, *others = narrowed(candidates, lambda c: names.model(c) == names.model(score))
    if others:
        raise refusal("columns.confidence_in_compare", column=score, predicted=first)
    return first


def _shared_name(columns: Sequence[str]) -> str:
    """The words that all the names of a model's scores have."""
    first, *others = (re.split(r"[-_. ]+", column) for column in columns)
    return "_".join(word for word in first if all(word in other for other in others)) or columns[0]


def _with_vector_spread(table: Table, model: Outputs) -> Outputs:
    """A column may hold a score for each class in every cell, in the order of the labels."""
    elements = table.spread(model.score[0]) if len(model.score) == 1 else ()
    if len(elements) > 1:
        return replace(model, score=elements, own_scores=(), score_labels=())
    return replace(model, score=elements or model.score)
