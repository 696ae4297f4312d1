"""Whether a score is confidence in a prediction, which only that prediction can show.

The prediction is read for nothing else, so an ordinary score gives the same figures whatever
columns lie beside it.
"""

from contextlib import suppress
from dataclasses import replace

from acierto._analysis.model.confidence import reading_of
from acierto._analysis.model.single_label import single_label
from acierto._analysis.records import Sampling
from acierto._errors import InputError, refusal
from acierto._reading.columns import relations
from acierto._reading.columns.facts import Facts, narrowed
from acierto._reading.columns.predictions import (
    respelt_classes,
    unread_columns,
    unread_predictions,
)
from acierto._reading.columns.resolver import marked_answers, only
from acierto._sources.columns import column_names as names
from acierto._sources.columns.column_values import Sample
from acierto._sources.counting import read
from acierto._sources.reading import ReadingOptions
from acierto._sources.table import Table
from acierto._tally.counted import Counted
from acierto._tally.schema import Columns, Role
from acierto._tally.task import task_of


def with_any_prediction(facts: Facts, columns: Columns) -> Columns:
    """Add the table's prediction, if it has one."""
    found = unread_predictions(facts, columns.truth, unread_columns(facts, columns))
    return _with_prediction(facts, columns, [c for c in found if not _may_be_feature(facts, c)])


def with_revealing_prediction(facts: Facts, columns: Columns, options: ReadingOptions) -> Columns:
    """Add the prediction if the score is, or may well be, confidence in it."""
    readings = _readings(facts, columns, options, columns.score[0])
    if not readings:
        _refuse_confidence_in_other_spelling(facts, columns)
    found = narrowed(list(readings), lambda column: readings[column] == "confidence")
    return _with_prediction(facts, columns, found)


def with_contradicted_prediction(
    facts: Facts, columns: Columns, options: ReadingOptions
) -> Columns:
    """Add a column named as the prediction if the score contradicts it, so that reports warn."""
    with suppress(InputError):  # a column that was not asked for need not be readable
        named = list(filter(names.says_predicted, unread_columns(facts, columns)))
        found = unread_predictions(facts, columns.truth, named)
        if len(found) == 1 and not relations.is_cut_of(facts.first, found[0], columns.score[0]):
            pair = replace(columns, predicted=(found[0],))
            model = single_label(task_of(read(facts.table, pair, options)), Sampling())
            return columns if model.disagreement is None else pair
    return columns


def rated_predictions(
    facts: Facts, columns: Columns, options: ReadingOptions, score: str
) -> list[str]:
    """The unread predictions in which this score is the confidence."""
    readings = _readings(facts, columns, options, score)
    return [predicted for predicted, reading in readings.items() if reading == "confidence"]


def with_meaning_from_all_rows(table: Table, counted: Counted, options: ReadingOptions) -> Counted:
    """Rows that were dropped for having no truth still show what the score means."""
    layout, settings = counted.layout, counted.settings
    is_open = len(layout.score) == len(layout.predicted) == 1 and not layout.multilabel
    if not (is_open and counted.provenance.dropped) or layout.score_labels:
        return counted
    with suppress(InputError):  # a row with no truth need not have a valid score
        reading, task = reading_of(counted), task_of(counted)
        is_few = counted.provenance.dropped > counted.cells.amounts.rows.sum()
        if task.positive_index is None or not (is_few or reading == "unsure"):
            return counted
        outputs = Columns(layout.predicted[0], layout.predicted, layout.score)
        positive = task.labels[task.positive_index]
        whole = replace(options, settings=replace(options.settings, positive=positive))
        of_all = reading_of(
            read(table.before_join(outputs.predicted + outputs.score), outputs, whole)
        )
        if of_all == "confidence" != reading:
            return replace(counted, settings=replace(settings, score_is_confidence=True))
        if of_all == "ordinary" != reading:
            return replace(counted, layout=replace(layout, score_labels=(positive,)))
    return counted


def _with_prediction(facts: Facts, columns: Columns, found: list[str]) -> Columns:
    return replace(columns, predicted=(only(facts, Role.PREDICTED, found),)) if found else columns


def _refuse_confidence_in_other_spelling(facts: Facts, columns: Columns) -> None:
    """Refuse a confidence whose prediction is spelt unlike the truth, as POSITIVE is unlike 1."""
    truth, score = columns.truth, columns.score[0]
    named = list(filter(_is_named, _suspects(facts, columns, score)))
    for column in respelt_classes(facts, truth, named):
        alike = relations.respelt(facts.drawn, column, like=truth)
        is_cut = relations.is_cut_of(facts.drawn, column, score)
        if not is_cut and _seems_confidence(facts, alike, score, truth, column):
            raise refusal(
                "columns.confidence_in_other_spelling", column=score, predicted=column, truth=truth
            )


def _readings(
    facts: Facts, columns: Columns, options: ReadingOptions, score: str
) -> dict[str, str]:
    """The predictions that the score may be confidence in, as weighed on all the rows."""
    truth = columns.truth
    try:
        marked = marked_answers(facts, columns, score)
    except InputError:
        return {}  # a column that was not asked for need not be readable
    # In rows of one true class, a mark cannot be told from the prediction over again.
    if marked and all(facts.drawn.profile(column).varies for column in (truth, score)):
        raise refusal("columns.score_marks", column=score, predicted=marked[0])
    if not _suspects(facts, columns, score):
        return {}
    candidates = unread_predictions(facts, truth, unread_columns(facts, columns))
    readings = {}
    for predicted in narrowed(candidates, lambda c: names.model(c) == names.model(score)):
        if _seems_confidence(facts, facts.drawn, score, truth, predicted):
            pair = replace(columns, predicted=(predicted,), score=(score,), by=())
            with suppress(InputError):  # what is wrong with the score is reported when it is read
                dropping = replace(options, missing="drop")
                counted = read(facts.table, pair, dropping)
                readings[predicted] = reading_of(
                    with_meaning_from_all_rows(facts.table, counted, dropping)
                )
    return {column: reading for column, reading in readings.items() if reading != "ordinary"}


def _suspects(facts: Facts, columns: Columns, score: str) -> list[str]:
    """The unread columns, less those in which the first rows prove the score no confidence."""
    first, truth = facts.first, columns.truth

    def is_refuted(column: str) -> bool:
        has_two_classes = len(first.profile(truth).labels) == 2 and (
            len(first.profile(column).labels) == 2 or not _is_named(column)
        )
        return has_two_classes and not relations.may_be_confidence(first, score, truth, column)

    return [column for column in unread_columns(facts, columns) if not is_refuted(column)]


def _seems_confidence(facts: Facts, sample: Sample, score: str, truth: str, predicted: str) -> bool:
    """Whether the sample suggests it enough to check on all the rows."""
    if not relations.may_be_confidence(sample, score, truth, predicted):
        return False
    surer = relations.surer_when_right(sample, score, truth, predicted)
    return not _may_be_feature(facts, predicted) if surer is None else surer


def _is_named(column: str) -> bool:
    return names.says_predicted(column) or names.hints_truth(column)


def _may_be_feature(facts: Facts, column: str) -> bool:
    """Any column may hold 0 and 1, or yes and no; only its name then says that it is a label."""
    return not _is_named(column) and facts.drawn.profile(column).generic
