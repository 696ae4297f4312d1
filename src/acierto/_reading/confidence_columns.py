"""A score that comes without a prediction, in a table that may hold one all the same.

Only the prediction shows that a score is confidence in it, or is not what it seems. It is kept for
nothing else, so an ordinary score gives the same figures whatever columns lie beside it.
"""

from contextlib import suppress
from dataclasses import replace

from acierto._analysis.model.confidence import reading_of
from acierto._analysis.model.single_label import single_label
from acierto._analysis.records import Sampling
from acierto._errors import InputError, refusal
from acierto._sources.columns import column_names as names
from acierto._sources.columns.column_evidence import (
    is_cut_of,
    marks_answers,
    may_be_confidence,
    respelt,
    surer_when_right,
)
from acierto._sources.columns.column_rivals import with_other_spelling
from acierto._sources.columns.column_values import Sample
from acierto._sources.columns.detect import unread_predictions
from acierto._sources.counting import read
from acierto._sources.reading import ReadingOptions
from acierto._sources.table import Table
from acierto._tally.schema import Columns
from acierto._tally.task import settle


def with_any_prediction(table: Table, columns: Columns, sample: Sample) -> Columns:
    """Add the table's prediction, if it has one."""
    found = unread_predictions(table, columns, sample)
    return _with_prediction(table, columns, [c for c in found if not _may_be_feature(sample, c)])


def with_stated_prediction(table: Table, columns: Columns, sample: Sample) -> Columns:
    """The prediction that the user says the score is confidence in."""
    columns = _with_prediction(table, columns, unread_predictions(table, columns, sample))
    if not columns.predicted or _may_be_feature(sample, columns.predicted[0]):
        raise refusal(
            "columns.confidence_needs_prediction", source=table.name, columns=table.columns
        )
    return columns


def with_revealing_prediction(
    table: Table, columns: Columns, sample: Sample, options: ReadingOptions
) -> Columns:
    """Add the prediction if the score is, or may well be, confidence in it."""
    readings = _readings(table, columns, sample, options, columns.score[0])
    found = [column for column, reading in readings.items() if reading == "confidence"]
    if not readings:
        _refuse_confidence_in_other_spelling(table, columns, sample)
    return _with_prediction(table, columns, found or list(readings))


def with_contradicted_prediction(
    table: Table, columns: Columns, sample: Sample, options: ReadingOptions
) -> Columns:
    """Add a column named as the prediction if the score contradicts it, so that reports warn."""
    with suppress(InputError):  # a column that was not asked for need not be readable
        found = [c for c in unread_predictions(table, columns, sample) if names.says_predicted(c)]
        if len(found) == 1 and not is_cut_of(sample, found[0], columns.score[0]):
            pair = replace(columns, predicted=(found[0],))
            model = single_label(settle(read(table, pair, options)), Sampling())
            return columns if model.disagreement is None else pair
    return columns


def check_rival_scores(
    table: Table, columns: Columns, sample: Sample, options: ReadingOptions
) -> None:
    """Models are compared by their scores for the positive class, which a confidence is not."""
    for score in columns.score:
        for predicted, reading in _readings(table, columns, sample, options, score).items():
            if reading == "confidence":
                raise refusal("columns.confidence_in_compare", column=score, predicted=predicted)


def _with_prediction(table: Table, columns: Columns, found: list[str]) -> Columns:
    if len(found) > 1:
        raise refusal("columns.several_predicted", source=table.name, columns=found)
    return replace(columns, predicted=tuple(found))


def _refuse_confidence_in_other_spelling(table: Table, columns: Columns, sample: Sample) -> None:
    """Refuse a confidence whose prediction is spelt unlike the truth, as POSITIVE is unlike 1."""
    truth, score = columns.truth, columns.score[0]
    named = [c for c in table.columns if names.says_predicted(c) or names.hints_truth(c)]
    for column in with_other_spelling(sample, truth, named):
        alike = respelt(sample, column, like=truth)
        if not is_cut_of(sample, column, score) and _is_worth_counting(alike, score, truth, column):
            raise refusal(
                "columns.confidence_in_other_spelling", column=score, predicted=column, truth=truth
            )


def _readings(
    table: Table, columns: Columns, sample: Sample, options: ReadingOptions, score: str
) -> dict[str, str]:
    """The predictions that the score may be confidence in, as weighed on all the rows."""
    try:
        candidates = unread_predictions(table, columns, sample)
    except InputError:
        return {}  # a column that was not asked for need not be readable
    for predicted in candidates:
        # In rows of one true class, a mark cannot be told from the prediction over again.
        is_plain = sample.profile(columns.truth).varies and sample.profile(score).varies
        if is_plain and marks_answers(sample, score, columns.truth, predicted):
            raise refusal("columns.score_marks", column=score, predicted=predicted)
    own = [c for c in candidates if names.subject(c) == names.subject(score)]
    readings = {}
    for predicted in own or candidates:  # pred_b goes with score_b
        if _is_worth_counting(sample, score, columns.truth, predicted):
            pair = replace(columns, predicted=(predicted,), score=(score,), by=())
            with suppress(InputError):  # what is wrong with the score is reported when it is read
                counted = read(table, pair, replace(options, missing="drop"))
                readings[predicted] = reading_of(counted)
    return {column: reading for column, reading in readings.items() if reading != "ordinary"}


def _is_worth_counting(sample: Sample, score: str, truth: str, predicted: str) -> bool:
    """Whether the sample suggests enough that the score is confidence to check on all rows."""
    if not may_be_confidence(sample, score, truth, predicted):
        return False
    surer = surer_when_right(sample, score, truth, predicted)
    return not _may_be_feature(sample, predicted) if surer is None else surer


def _may_be_feature(sample: Sample, column: str) -> bool:
    """Any column may hold 0 and 1, or yes and no; only its name then says that it is a label."""
    values = sample.profile(column)
    is_named = names.says_predicted(column) or names.hints_truth(column)
    return values.generic and not is_named
