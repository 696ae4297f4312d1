"""Settle each column's role: one reading left is used, and several are a question."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from acierto._errors import InputError, refusal
from acierto._messages import Option
from acierto._reading.columns import predictions
from acierto._reading.columns.facts import Facts
from acierto._reading.columns.relations import marks_answers
from acierto._reading.columns.scores import (
    guessed_score,
    holds_marks,
    one_hot_scores,
    score_readings,
)
from acierto._reading.columns.truths import possible_truths, rival_truths
from acierto._sources.columns import column_names as names
from acierto._sources.columns.column_values import Sample
from acierto._sources.table import SAMPLE_ROWS, Request, Table
from acierto._tally.schema import COLUMN_ROLES, Columns, Role

_MOST_COLUMNS_WHEN_COUNTED = 5


def resolve(table: Table, request: Request, facts: Facts | None = None) -> Columns:
    """The columns that the user named, and those found for the other roles."""
    facts = facts or Facts(table)
    truth = "" if request.truth is None else _named_truth(request.truth, table)
    columns = named_columns(table, request, truth)
    if request.truth is None:
        columns = _with_truth(facts, columns, request)
    if not columns.predicted and not columns.score:
        columns = with_outputs(facts, columns, request)
    if columns.truth in (*columns.predicted, *columns.score):
        raise refusal("columns.same", column=columns.truth)
    for role, candidates_of in _OPTIONAL_ROLES.items():
        if not columns.of(role) and (found := candidates_of(facts, columns)):
            columns = columns.with_role(role, (only(facts, role, found),))
    return columns


def named_columns(table: Table, request: Request, truth: str) -> Columns:
    """The columns that the user named for every role but the truth. Nothing is guessed."""
    columns = Columns(truth)
    for role in (role for role in COLUMN_ROLES if role is not Role.TRUTH):
        found = (names.find_column(given, table.columns, table.name) for given in request.of(role))
        columns = columns.with_role(role, tuple(found))
    return columns


def with_outputs(facts: Facts, columns: Columns, request: Request) -> Columns:
    """With the model's prediction, its scores, or both."""
    truth, are_sets = columns.truth, request.multilabel
    free = [column for column in facts.free(columns) if column not in facts.truth_file]
    flags = one_hot_scores(facts, truth, free)
    free = [column for column in free if column not in flags]
    predicted = predictions.named_predictions(facts, truth, free, are_sets=are_sets)
    free = [column for column in free if column not in predicted]
    readings = [] if are_sets else score_readings(facts, truth, free, predicted)
    if len(readings) > 1:
        raise _question(facts, Role.SCORE, [column for each in readings for column in each])
    scores = readings[0] if readings else flags
    free = [column for column in free if column not in scores]
    if len(scores) == 1 and marked_answers(facts, replace(columns, score=tuple(scores)), scores[0]):
        scores = []
    if not predicted and (facts.truth_file or not scores):
        predicted = _guessed(facts, replace(columns, score=tuple(scores)), free, request)
    if not (predicted or scores or are_sets):
        scores = guessed_score(facts, free)
    if request.needs_score and not scores:
        raise _not_found(facts, Role.SCORE)
    if not request.needs_score and (predicted or not scores):
        columns = replace(columns, predicted=(only(facts, Role.PREDICTED, predicted),))
    return replace(columns, score=tuple(scores))


def marked_answers(facts: Facts, columns: Columns, score: str) -> list[str]:
    """The predictions that a score only marks as right or wrong."""
    if not ((facts.free(columns) or columns.by) and holds_marks(facts, score)):
        return []
    unread = predictions.unread_columns(facts, columns)
    answers = predictions.unread_predictions(facts, columns.truth, unread)
    return [c for c in answers if marks_answers(facts.drawn, score, columns.truth, c)]


def find_models(table: Table, request: Request, facts: Facts | None = None) -> Request:
    """The models to compare: several columns named as predictions, or else several as scores."""
    facts = facts or Facts(table)
    taken = {str(given) for role in COLUMN_ROLES if not role.repeats for given in request.of(role)}
    outputs = [c for c in table.columns if names.says_output(c) and c not in taken]
    outputs = [c for c in outputs if not (names.says_id(c) or names.says_detail(c))]
    scores = tuple(c for c in outputs if facts.kind(c).fractional and facts.holds_probabilities(c))
    labels = tuple(c for c in outputs if not (names.says_score(c) or facts.kind(c).fractional))
    if (len(labels) > 1) == (len(scores) > 1):
        raise refusal("compare.errors.which_models", columns=labels + scores or table.columns)
    return replace(request, predicted=labels) if len(labels) > 1 else replace(request, score=scores)


def only(facts: Facts, role: Role, candidates: Sequence[str]) -> str:
    if len(candidates) == 1:
        return candidates[0]
    raise _question(facts, role, candidates) if candidates else _not_found(facts, role)


def _named_truth(given: str | int, table: Table) -> str:
    own = table.truth_columns
    if not own or (given not in own and given in own.values()):
        return names.find_column(given, table.columns, table.name)
    return own[names.find_column(given, list(own), table.name)]


def _with_truth(facts: Facts, columns: Columns, request: Request) -> Columns:
    truth = only(facts, Role.TRUTH, possible_truths(facts, columns))
    columns = replace(columns, truth=truth)
    if not request.multilabel and (rivals := rival_truths(facts, columns)):
        raise refusal(
            "columns.truth_may_be_prediction",
            source=facts.table.name,
            column=truth,
            rivals=rivals,
            choices=_choices(Role.TRUTH, [*rivals, truth]),
        )
    return columns


def _guessed(facts: Facts, columns: Columns, free: Sequence[str], request: Request) -> list[str]:
    """A column that equals the truth in every row is its copy, unless the scores produced it."""
    truth = columns.truth
    found = predictions.guessed_predictions(facts, truth, free, are_sets=request.multilabel)
    if columns.score:
        sure = request.hides_names
        return [
            c for c in found if predictions.goes_with_scores(facts, c, columns, must_be_sure=sure)
        ]
    others = [column for column in found if not predictions.copies(facts, column, truth)]
    if found and not others and not request.needs_score:
        raise refusal(
            "columns.copy_of_truth", source=facts.table.name, column=found[0], truth=truth
        )
    return others


def _possible_counts(facts: Facts, columns: Columns) -> list[str]:
    """A column such as `n`, in a narrow table that lists each combination of labels once."""
    free = facts.free(columns)
    named = list(filter(names.says_count, free))
    is_narrow = len(facts.table.columns) <= _MOST_COLUMNS_WHEN_COUNTED
    if len(named) != 1 or columns.score or columns.weight or not is_narrow:
        return []
    groups = [*columns.keys, *(c for c in free if c not in named and not facts.is_id(c))]

    def lists_each_once(sample: Sample) -> bool:
        rows = list(zip(*(map(str, sample.values[column]) for column in groups), strict=True))
        return len(set(rows)) == len(rows) and not any(sample.profile(c).fractional for c in groups)

    if not facts.every_row(lists_each_once):
        return []
    values = facts.drawn.profile(named[0])
    numberings = [np.arange(values.filled).tolist(), np.arange(1, values.filled + 1).tolist()]
    is_long = values.filled >= SAMPLE_ROWS  # a draw from a numbering leaves gaps
    numbers_rows = values.unique if is_long else sorted(values.numbers) in numberings
    return named if values.numeric and not numbers_rows else []


# The roles that a table need not have, each with the way to its candidates.
_OPTIONAL_ROLES: dict[Role, Callable[[Facts, Columns], list[str]]] = {Role.COUNT: _possible_counts}


def _choices(role: Role, candidates: Sequence[str]) -> list[Option]:
    return [Option(role.value, column) for column in candidates]


def _question(facts: Facts, role: Role, candidates: Sequence[str]) -> InputError:
    return refusal(
        f"columns.several_{role}",
        source=facts.table.name,
        columns=candidates,
        choices=_choices(role, candidates),
    )


def _not_found(facts: Facts, role: Role) -> InputError:
    source, columns = facts.table.name, facts.table.columns
    if not any(map(len, facts.first.values.values())):
        return refusal("columns.no_rows", source=source)
    if list(columns) == [str(position + 1) for position in range(len(columns))]:
        return refusal("columns.no_header", source=source, count=len(columns))
    return refusal(f"columns.no_{role}", source=source, columns=columns)
