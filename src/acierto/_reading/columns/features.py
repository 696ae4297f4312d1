"""Which of a table's other columns describe its rows, judged by their names and a draw of rows."""

import re
from collections.abc import Sequence

import numpy as np

from acierto._errors import refusal
from acierto._reading.columns.indicator_table import IndicatorTable
from acierto._reading.columns.relations import agreement, correlation
from acierto._sources.columns import column_names as names
from acierto._sources.columns.column_values import (
    Profile,
    Sample,
    is_missing,
    is_number,
    seconds_of,
)
from acierto._sources.table import Table
from acierto._tally.schema import COLUMN_ROLES, Columns, Role
from acierto._tally.streams import FeatureKind, Features, Skip, Wanted

MOST_COLUMNS = 50
_MOSTLY = 0.95  # of a column's cells; a stray word does not turn numbers into categories
_FEW_VALUES = 60  # an id with no more than these, such as a shop's, is a category
_SENTENCE = 4  # words
# Kappa with the truth that marks a prediction. A feature of yes and no may agree with it too.
_AGREES, _AGREES_IF_BINARY = 0.3, 0.7
_SCORES_AGREE = 0.6  # a correlation with the score that marks another model's
_PADDED = re.compile(r"0\d+")


def choose_features(table: Table, columns: Columns) -> Features:
    used = columns.names_of(*(role for role in COLUMN_ROLES if role is not Role.BY))
    if isinstance(table, IndicatorTable):
        used += tuple(table.members[columns.truth])
    draw = table.draw()
    sample = Sample(lambda: draw.values)
    searched, skipped = [], {}
    for column in (column for column in table.columns if column not in used):
        kind = _kind(sample.values[column])
        if reason := _reason_to_skip(sample, column, kind, columns, draw.table_rows):
            skipped[column] = reason
        else:
            searched.append(Wanted(column, kind))
        if len(searched) > MOST_COLUMNS:
            raise refusal("explore.too_many_columns", limit=MOST_COLUMNS)
    outcomes = (
        column
        for column, _ in searched
        if sample.profile(column).binary or names.has_word(column, "result")
    )
    written = [
        Wanted(column, "category")
        for column, kind in searched
        if kind != "category" and any(isinstance(cell, str) for cell in sample.values[column])
    ]
    return Features(searched, written, skipped, frozenset(outcomes))


def _kind(values: Sequence[object]) -> FeatureKind:
    present = [value for value in values if not is_missing(value)]
    enough = max(1, _MOSTLY * len(present))
    if sum(map(is_number, present)) >= enough:
        are_codes = any(isinstance(v, str) and _PADDED.fullmatch(v.strip()) for v in present)
        return "category" if are_codes else "number"
    return "date" if np.isfinite(list(map(seconds_of, present))).sum() >= enough else "category"


def _reason_to_skip(
    sample: Sample, column: str, kind: FeatureKind, columns: Columns, rows: int
) -> Skip | None:
    profile, values = sample.profile(column), sample.values[column]
    if kind == "date":
        return None
    if any(isinstance(value, tuple | list | frozenset | dict) for value in values):
        return "text"
    if _is_output(sample, column, columns):
        return "output"
    if len(profile.labels) <= min(_FEW_VALUES, profile.filled // 2) or profile.fractional:
        return None
    if names.says_id(column) or (kind == "number" and _numbers_the_rows(profile, rows)):
        return "id"
    if kind == "number" or not profile.filled:
        return None
    if np.mean([len(label.split()) for label in profile.labels]) >= _SENTENCE:
        return "text"
    return "id" if profile.unique else None


def _numbers_the_rows(profile: Profile, rows: int) -> bool:
    """Whole numbers that never repeat, and leave few gaps."""
    return profile.unique and bool(np.ptp(profile.numbers) < 2 * rows)


def _is_output(sample: Sample, column: str, columns: Columns) -> bool:
    profile, classes = sample.profile(column), sample.profile(columns.truth)
    shares_classes = profile.resembles(classes) and not profile.fractional
    is_probability = profile.probabilities and profile.fractional
    if names.says_detail(column):
        return False
    if names.says_output(column):
        # A credit score and a predicted income describe the row; no classifier gave them.
        is_logit = profile.fractional and min(profile.numbers) < 0
        is_label = names.says_predicted(column) and bool(profile.labels & classes.labels)
        return is_probability or is_logit or is_label or shares_classes or not names.model(column)
    if names.has_word(column, "model") and (is_probability or shares_classes):
        return True
    if is_probability:
        scores = (own for own in columns.score if own in sample.values)  # not parts of a vector
        return any(correlation(sample, column, own) >= _SCORES_AGREE for own in scores)
    least = _AGREES_IF_BINARY if profile.binary else _AGREES
    # A column that agrees on every row is the truth again, which the search tells for itself.
    return shares_classes and least <= agreement(sample, column, columns.truth) < 1
