"""Applying a chosen threshold to new rows, and writing out those to act on."""

import math
from array import array
from dataclasses import replace
from typing import Any

import numpy as np

from acierto._analysis import findings
from acierto._analysis.decide.recommendation import Recommendation, SelectedRows
from acierto._analysis.model.scores import score_range
from acierto._analysis.model.single_label import SingleLabel
from acierto._api.inputs import progress
from acierto._errors import refusal
from acierto._labels.naming import find_label
from acierto._labels.spelling import fold
from acierto._output import PathLike
from acierto._sources.export.csv_rows import write_rows
from acierto._sources.export.ranked_rows import Ranked, highest_first
from acierto._sources.export.row_batches import RowBatch, row_batches
from acierto._sources.location import Location, open_table
from acierto._sources.reading import bad_number, missing_labels, provenance_of
from acierto._sources.table import Table
from acierto._tally.counting import BadNumberError
from acierto._tally.precision import as_printed
from acierto._tally.ranking import Ranking
from acierto._tally.schema import Columns, Role, Valid
from acierto._types import Floats, Label

_NUMBERS = (Role.SCORE, Role.COUNT)
_FEWEST_TO_TELL = 20
_BY_CHANCE = 1e-4  # new scores that would be this rare among the old are on another scale


def write_selected(
    plan: Recommendation, data: Any, target: PathLike
) -> tuple[Recommendation, tuple[str, ...]]:
    """The plan with what it selected, and every file that has now been read or written."""
    subject, threshold = plan.subject, plan.chosen.threshold
    assert isinstance(subject, SingleLabel)
    paths = subject.counted.provenance.paths
    if not plan.feasible:
        return replace(plan, selection=SelectedRows(str(target), 0, 0, 0)), paths
    above: list[Ranked] = []
    total, new_scores = 0, array("d")
    with open_table(Location(data), progress.get()) as table:
        columns = _columns_as_before(subject, table)
        names, batches = row_batches(table, columns.predicted, columns.names_of(*_NUMBERS))
        cut = math.nan if threshold is None else _cut(subject, table, columns, threshold)
        for batch in batches:
            scores, sizes = _scores_and_sizes(subject, table, columns, batch)
            above += (row for row in map(Ranked, scores, batch.cells, sizes) if row.rank >= cut)
            total += sum(sizes)
            new_scores.extend(scores)
        paths += table.paths
        skipped = findings.about_skipping(provenance_of(table, 0))
    if subject.scores and not subject.scores.are_probabilities:
        _check_same_range(plan.ranking, np.asarray(new_scores), table.name)
    chosen = highest_first(above, plan.goal.budget)
    write_rows(target, names, (row.cells for row in chosen), paths)
    written, reached = (sum(row.size for row in rows) for rows in (chosen, above))
    selection = SelectedRows(str(target), written, reached, total)
    plan = replace(plan, selection=selection, findings=(*plan.findings, *skipped))
    return plan, (*paths, str(target))


def _columns_as_before(subject: SingleLabel, table: Table) -> Columns:
    """The new table's columns for the positive class's score. It needs no truth."""
    old, rule = subject.counted.layout, subject.rule
    return Columns(
        truth="",
        score=(_same_column(table, old.score[rule.positive_column]),),
        predicted=(_same_column(table, old.predicted[0]),) if rule.confidence_scale else (),
        count=old.count if old.count in table.columns else None,
    )


def _cut(subject: SingleLabel, table: Table, columns: Columns, threshold: float) -> float:
    """The old rows and the new may store one decimal in different types, and both must reach it."""
    printed = float(as_printed(np.array([threshold]), subject.rule.stored_as)[0])
    return subject.rule.cut(min(threshold, printed), table.score_type(columns.score[0]))


def _scores_and_sizes(
    subject: SingleLabel, table: Table, columns: Columns, batch: RowBatch
) -> tuple[list[float], list[int]]:
    """Each row's score for the positive class, and how many rows it stands for."""
    for role, numbers in zip(_NUMBERS, batch.numbers.T, strict=False):
        if role.valid.rejects(numbers).any():
            raise bad_number(table, columns, BadNumberError(role))
    stored, scale = batch.numbers[:, 0], _scale_of_old_scores(subject)
    if len(outside := stored[scale.rejects(stored)]):
        found = {"source": table.name, "column": columns.score[0], "value": float(outside[0])}
        raise refusal("errors.apply_other_scale", least=scale.least, most=scale.most, **found)
    given = None
    if columns.predicted:
        column, labels = columns.predicted[0], batch.labels[0]
        given = np.array([_class_of(subject, table, column, label) for label in labels])
    scores = replace(subject.rule, positive_column=0).positive_score(batch.numbers, given)
    sizes = batch.numbers[:, 1].tolist() if columns.count else [1] * len(scores)
    return scores.tolist(), list(map(int, sizes))


def _class_of(subject: SingleLabel, table: Table, column: str, label: Label) -> int:
    if label is None or label == "":
        raise missing_labels(table, column, {label}, "errors.apply_lacks_prediction")
    place = find_label(label, subject.labels, loosely=True)
    if place is None:
        raise refusal("errors.label_not_declared", absent=[label], labels=subject.labels)
    return place


def _same_column(table: Table, name: str) -> str:
    found = [name] if name in table.columns else [c for c in table.columns if fold(c) == fold(name)]
    if len(found) != 1:
        raise refusal(
            "errors.apply_lacks_column", source=table.name, column=name, columns=table.columns
        )
    return found[0]


def _scale_of_old_scores(subject: SingleLabel) -> Valid:
    if (scale := subject.rule.confidence_scale) and (stored := subject.settled.scores):
        # Only a model that is not cut at a half gives a confidence below it.
        return Valid(scale / 2 if score_range(stored)[0] >= scale / 2 else 0, scale)
    return Valid(0, 1) if subject.scores and subject.scores.are_probabilities else Valid()


def _check_same_range(old: Ranking, new: Floats, source: str) -> None:
    """Refuse new scores that mostly lie beyond the old, or that alone keep within [0, 1]."""
    runs = (old.positives, old.negatives)
    least, most = min(run.values[0] for run in runs), max(run.values[-1] for run in runs)
    rows = sum(run.rows for run in runs)
    beyond = np.count_nonzero((new < least) | (new > most))
    is_beyond = min(rows, len(new)) >= _FEWEST_TO_TELL and 2 * beyond > len(new)
    within = sum(float(run.mass_from(0.0) - run.mass_from(math.nextafter(1, 2))) for run in runs)
    # One more row on each side softens a small sample.
    share = (within / sum(run.total for run in runs) * rows + 1) / (rows + 2)
    is_crowded = share < 0.9 and ((new >= 0) & (new <= 1)).all() and share ** len(new) < _BY_CHANCE
    if is_beyond or is_crowded:
        ranges = {"low": new.min(), "high": new.max(), "least": least, "most": most}
        raise refusal("errors.apply_other_range", source=source, **ranges)
