"""Columns that were not read, and that the report should mention."""

from acierto._reading.columns import relations
from acierto._reading.columns.facts import Facts
from acierto._reading.columns.predictions import (
    AS_A_PREDICTION,
    copies,
    unread_columns,
    unread_predictions,
)
from acierto._sources.columns import column_names as names
from acierto._sources.columns.column_values import Sample
from acierto._tally.counted import DEFAULT_THRESHOLD
from acierto._tally.schema import Columns


def unused_scores(facts: Facts, columns: Columns, *, by_name: bool) -> tuple[str, ...]:
    """Columns that look like the prediction's score. By name, no row is fetched for this."""
    predicted = columns.predicted[0]

    def is_named(column: str) -> bool:
        return names.says_score(column) and names.model(column) in ((), names.model(predicted))

    def may_go_with(sample: Sample, column: str) -> bool:
        return (
            not sample.profile(predicted).varies
            or relations.is_cut_of(sample, predicted, column)
            or relations.may_be_confidence(sample, column, columns.truth, predicted)
        )

    def goes_with_prediction(column: str) -> bool:
        values = facts.first.profile(column)
        if not (values.fractional and values.probabilities and may_go_with(facts.first, column)):
            return False
        return relations.is_cut_of(facts.drawn, predicted, column) or bool(
            relations.surer_when_right(facts.drawn, column, columns.truth, predicted)
        )

    return tuple(filter(is_named if by_name else goes_with_prediction, facts.free(columns)))


def otherwise_cut(facts: Facts, columns: Columns) -> tuple[str, ...]:
    """The predictions that none of the compared scores gives at the default threshold."""
    truth, scores = columns.truth, columns.score
    if not all(s in facts.table.columns and facts.first.profile(s).probabilities for s in scores):
        return ()

    def follows_a_score(column: str) -> bool:
        ranking = max(relations.ranking(facts.drawn, column, score) for score in scores)
        return ranking >= AS_A_PREDICTION and not copies(facts, column, truth)

    def is_cut(column: str, score: str) -> bool:
        return facts.every_row(lambda s: relations.is_cut_at(s, column, score, DEFAULT_THRESHOLD))

    return tuple(
        column
        for column in unread_predictions(facts, truth, unread_columns(facts, columns))
        if names.says_predicted(column) or follows_a_score(column)
        if not any(is_cut(column, score) for score in scores)
    )
