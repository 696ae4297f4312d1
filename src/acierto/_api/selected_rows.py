"""Applying a chosen threshold to new rows, and writing out those to act on."""

import math
from array import array
from collections.abc import Iterator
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
from acierto._sources.export.ranked_rows import Ranked, highest_first, listed
from acierto._sources.location import Location, open_table
from acierto._sources.reading import bad_number, missing_labels, provenance_of
from acierto._sources.table import Table
from acierto._tally.counting import BadNumberError
from acierto._tally.precision import as_printed
from acierto._tally.ranking import Ranking
from acierto._tally.schema import Columns, Role
from acierto._types import Floats, Label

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
    with open_table(Location(data), progress.get()) as table:
        names, rows = _scored_rows(subject, table)
        cut = None if threshold is None else _cut_for_new_rows(subject, table, threshold)
        above, total, scores = [], 0, array("d")
        for row in rows:
            total += row.size
            scores.append(row.rank)
            if cut is not None and row.rank >= cut:
                above.append(row)
        paths += table.paths
        skipped = findings.about_skipping(provenance_of(table, 0))
    if subject.scores and not subject.scores.are_probabilities:
        _check_same_range(plan.ranking, np.asarray(scores), table.name)
    chosen = highest_first(above, plan.goal.budget)
    write_rows(target, names, (row.cells for row in chosen), paths)
    written, reached = (sum(row.size for row in rows) for rows in (chosen, above))
    selection = SelectedRows(str(target), written, reached, total)
    plan = replace(plan, selection=selection, findings=(*plan.findings, *skipped))
    return plan, (*paths, str(target))


def _cut_for_new_rows(subject: SingleLabel, table: Table, threshold: float) -> float:
    """The old rows and the new may store one decimal in different types, and both must reach it."""
    layout, place = subject.counted.layout, subject.positive_column
    printed = float(as_printed(np.array([threshold]), layout.score_type(place))[0])
    stored_as = table.score_type(_same_column(table, layout.score[place]))
    return subject.cut(min(threshold, printed), stored_as)


def _scored_rows(subject: SingleLabel, table: Table) -> tuple[list[str], Iterator[Ranked]]:
    """The table's columns, and its rows by the positive class's score."""
    layout = subject.counted.layout
    column = _same_column(table, layout.score[subject.positive_column])
    keys = [_same_column(table, layout.predicted[0])] if subject.confidence_scale else []
    counts = [layout.count] if layout.count in table.columns and layout.count else []
    names, rows = listed(table, keys, [column, *counts])
    columns = Columns("", score=(column,), count=layout.count)
    least, most = _valid_range(subject)

    def ranked() -> Iterator[Ranked]:
        for cells, labels, (score, *sizes) in rows:
            if score is None or math.isnan(score):
                raise bad_number(table, columns, BadNumberError(Role.SCORE))
            size = sizes[0] if sizes else 1
            if size is None or not size >= 0 or size % 1:
                raise bad_number(table, columns, BadNumberError(Role.COUNT))
            if not least <= score <= most:
                found = {"source": table.name, "column": column, "value": score}
                raise refusal("errors.apply_other_scale", least=least, most=most, **found)
            predicted = _class_of(subject, table, keys[0], labels[0]) if keys else None
            yield Ranked(subject.positive_score(score, predicted), cells, int(size))

    return list(names), ranked()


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


def _valid_range(subject: SingleLabel) -> tuple[float, float]:
    if (scale := subject.confidence_scale) and (stored := subject.settled.scores):
        # Only a model that is not cut at a half gives a confidence below it.
        return (scale / 2 if score_range(stored)[0] >= scale / 2 else 0), scale
    if subject.scores and subject.scores.are_probabilities:
        return 0, 1
    return -math.inf, math.inf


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
