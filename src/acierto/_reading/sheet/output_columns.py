"""Which columns hold the models' outputs, in a table that has no truth to tell them by."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from acierto._errors import refusal
from acierto._reading.columns.facts import Facts
from acierto._reading.columns.relations import sum_to_one
from acierto._reading.columns.resolver import named_columns, only
from acierto._reading.columns.scores import guessed_score, named_readings, score_readings
from acierto._reading.table_columns import request_of, scores_by_class, with_vectors_spread
from acierto._sources.columns import column_names as names
from acierto._sources.reading import ReadingOptions
from acierto._sources.table import Table
from acierto._tally.schema import Columns, Role, Roles

_WORD_OR_MARK = re.compile(r"[^\W_]+|.")


def output_columns(
    table: Table, roles: Roles[Any, Any, Any], options: ReadingOptions, judge: str | None
) -> tuple[Columns, ReadingOptions]:
    """Several scores are rival models, unless the options come back with a class for each."""
    score_labels, score = scores_by_class(roles.score, table.columns)
    options, facts = replace(options, score_labels=score_labels), Facts(table)
    request = request_of(replace(roles, score=score), options)
    columns = named_columns(table, request, truth="")
    if not (columns.predicted or columns.score):
        free = [column for column in table.columns if column != judge]
        columns = _detected(facts, free, needs_score=request.needs_score)
    columns, options = with_vectors_spread(table, columns, options)
    if options.score_labels is None and _are_of_classes(facts, columns.score):
        options = replace(options, score_labels=_classes_named(columns.score))
    has_rival_scores = len(columns.score) > 1 and options.score_labels is None
    if columns.predicted and columns.score and (has_rival_scores or columns.predicted[1:]):
        raise refusal("plan.errors.models_of_two_kinds")
    return columns, options


def _detected(facts: Facts, free: Sequence[str], *, needs_score: bool) -> Columns:
    named = filter(names.says_predicted_label, free)
    predicted = [c for c in named if not facts.kind(c).fractional]
    free = [column for column in free if column not in predicted]
    if predicted:  # they name the classes, as a truth would
        readings = score_readings(facts, predicted[0], free, predicted)
    else:
        readings = _readings_of_scores_alone(facts, free)
    if len(readings) > 1:
        only(facts, Role.SCORE, [column for reading in readings for column in reading])
    scores = readings[0] if readings else []
    if needs_score or not (predicted or scores):
        role = Role.SCORE if needs_score else Role.PREDICTED
        return Columns("", score=tuple(scores or [only(facts, role, [])]))
    if scores and predicted:
        predicted = [only(facts, Role.PREDICTED, predicted)]
    return Columns("", tuple(predicted), tuple(scores))


def _readings_of_scores_alone(facts: Facts, free: Sequence[str]) -> list[list[str]]:
    decimals = [c for c in free if facts.kind(c).fractional and facts.holds_probabilities(c)]
    for family in (list(filter(names.says_output, decimals)), decimals):
        if _are_of_classes(facts, family):
            return [family]
    return named_readings(facts, None, free) or [[one] for one in guessed_score(facts, free)]


def _are_of_classes(facts: Facts, scores: Sequence[str]) -> bool:
    is_listed = all(column in facts.table.columns for column in scores)
    if len(scores) < 2 or not is_listed or not all(facts.kind(c).numeric for c in scores):
        return False
    return sum_to_one(facts.first, scores)


def _classes_named(scores: Sequence[str]) -> tuple[str, ...]:
    """Each name without the whole words that all of them begin or end with, as prob_ is."""
    parts = [_WORD_OR_MARK.findall(name) for name in scores]
    for end in (0, -1):
        while all(len(own) > 1 and own[end] == parts[0][end] for own in parts):
            parts = [own[:-1] if end else own[1:] for own in parts]
    return tuple(map("".join, parts))
