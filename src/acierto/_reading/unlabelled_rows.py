"""Whether the new rows of `monitor` have outcomes yet, and reading them if they have none."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from acierto._analysis.model.base import Model
from acierto._errors import InputError, refusal
from acierto._labels.spelling import fold
from acierto._reading.columns.facts import Facts
from acierto._reading.columns.indicator_table import IndicatorTable
from acierto._reading.columns.label_columns import LabelColumns, find_label_columns
from acierto._reading.columns.relations import is_cut_of
from acierto._reading.columns.resolver import named_columns
from acierto._reading.default_cluster import read_in_clusters
from acierto._reading.inputs import Input
from acierto._reading.purpose import Purpose
from acierto._reading.table_columns import choose_columns, request_of, with_vectors_spread
from acierto._sources.columns.column_names import (
    says_only_truth,
    says_predicted,
    says_score,
    says_truth,
)
from acierto._sources.columns.column_values import is_missing
from acierto._sources.table import Table
from acierto._sources.vectors import vector_of
from acierto._tally.axes import plainly_coded
from acierto._tally.counted import Counted
from acierto._tally.schema import Columns, Roles
from acierto._tally.table import used_levels


def has_outcomes_by_label(table: Table, given: Input, then: Model) -> bool:
    """Whether the truth is in a column for each label, which no single name would find."""
    if then.counted.layout.truth in table.columns or isinstance(given.options.multilabel, str):
        return False
    try:
        request = request_of(given.roles, given.options)
        found = find_label_columns(Facts(table), request)
    except InputError:  # the patterns match nothing, as they would with no outcomes yet
        return False
    return found is not None and not all(_is_empty(table, c) for c in found.truth.values())


def if_unlabelled(table: Table, given: Input, then: Model) -> Counted | None:
    """The rows without a truth, if no column could be theirs or it is wholly empty."""
    roles, options = given.roles, given.options
    named = {fold(str(roles.truth)), fold(then.counted.layout.truth)}
    truths = [c for c in table.columns if fold(c) in named]
    if not truths:
        # Once the user has named the truth, a column such as `label` is not taken in its place.
        is_truth = says_truth if roles.truth is None else says_only_truth
        truths = list(filter(is_truth, table.columns))
        _refuse_doubtful_truth(table, truths, then)
    if str(roles.truth).isdecimal() or not all(_is_empty(table, column) for column in truths):
        return None
    if roles.truth is None and not truths:
        _refuse_possible_truth(table, given, then)
    if by_label := _predictions_by_label(table, then):
        table = IndicatorTable(table, [LabelColumns(by_label, {}, {}, ())], always_sets=True)
        roles = replace(roles, predicted=list(table.members), score=then.counted.layout.score)
        options = replace(options, settings=replace(options.settings, labels=tuple(by_label)))
    if roles.predicted is None and roles.score is None:
        roles = _with_named_outputs(roles, table)
    if isinstance(roles.score, Mapping) or then.counted.layout.score_labels:
        scores = (c if c in table.columns else vector_of(c) for c in then.counted.layout.score)
        roles = replace(roles, score=tuple(dict.fromkeys(scores)))
    columns = named_columns(table, request_of(roles, options), truth="")
    columns, _ = with_vectors_spread(table, columns, options)
    options = replace(options, score_labels=then.counted.layout.score_labels)
    is_multilabel = options.multilabel or then.kind == "multilabel"
    options = replace(options, has_truth=False, multilabel=is_multilabel)
    return read_in_clusters(table, columns, options)


def _predictions_by_label(table: Table, then: Model) -> dict[str, str]:
    """The new rows' columns, if the reference had one of predictions for each label."""
    layout, labels = then.counted.layout, then.counted.settings.labels or ()
    patterns = [name for name in layout.predicted if "*" in name and name not in table.columns]
    named = {str(label): one.replace("*", str(label)) for one in patterns for label in labels}
    return {label: column for label, column in named.items() if column in table.columns}


def _refuse_possible_truth(table: Table, given: Input, then: Model) -> None:
    """Refuse if `evaluate` would take some column for the truth, though its name is another."""
    try:
        found = choose_columns(table, given.roles, given.options, Purpose()).columns.truth
    except InputError:
        return
    raise refusal("monitor.errors.possible_truth", column=found, truth=then.counted.layout.truth)


def _with_named_outputs(roles: Roles[Any, Any, Any], table: Table) -> Roles[Any, Any, Any]:
    scores = [column for column in table.columns if says_score(column)]
    predicted = [c for c in table.columns if says_predicted(c) and c not in scores]
    if len(scores + predicted) != 1:
        raise refusal("monitor.errors.which_outputs", source=table.name, columns=table.columns)
    return replace(roles, predicted=predicted, score=scores)


def _is_empty(table: Table, column: str) -> bool:
    if not all(map(is_missing, table.sample()[column])):
        return False
    keys = (plainly_coded(key) for rows in table.aggregate(Columns(column)) for key in rows.keys)
    return all(is_missing(level) for key in keys for level in used_levels(key))


def _refuse_doubtful_truth(table: Table, truths: Sequence[str], then: Model) -> None:
    """A `label` or a `class` may be a feature, or the model's own answer, and pass for outcomes.

    It is taken only if the reference has no column's name to go by, and it is no cut of a score.
    """
    sample, scores = Facts(table).drawn, list(filter(says_score, table.columns))
    truth, is_from_table = then.counted.layout.truth, then.counted.provenance.sources
    for column in (c for c in truths if not (says_only_truth(c) or _is_empty(table, c))):
        if (truth and is_from_table) or any(is_cut_of(sample, column, one) for one in scores):
            raise refusal("monitor.errors.possible_truth", column=column, truth=truth)
