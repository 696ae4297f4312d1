"""Applying a chosen threshold to new rows, and writing out those to act on."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from acierto._analysis.decision import Recommendation, Selection
from acierto._analysis.single_label import SingleLabel
from acierto._api.inputs import progress
from acierto._errors import refusal
from acierto._output import PathLike
from acierto._sources.export import write_rows
from acierto._sources.opening import Location, open_table
from acierto._sources.reading import bad_number, missing_labels
from acierto._sources.row_lists import Ranked, highest_first, listed
from acierto._sources.table import Columns, Table
from acierto._tally.counting import BadNumberError
from acierto._tally.naming import find_label
from acierto._tally.ranking import Ranking
from acierto._tally.spelling import fold
from acierto._types import Label

_BY_CHANCE = 1e-4  # new scores that would be this rare among the old are on another scale


def write_selected(plan: Recommendation, data: Any, target: PathLike) -> Recommendation:
    subject, threshold = plan.subject, plan.chosen.threshold
    assert isinstance(subject, SingleLabel)
    if not plan.feasible:
        return replace(plan, selection=Selection(str(target), 0, 0, 0))
    counted = subject.counted
    with open_table(Location(data), progress.get()) as table:
        names, rows = _scored_rows(subject, table)
        above, total, least, most = [], 0, math.inf, -math.inf
        for row in rows:
            total, least, most = total + row.size, min(least, row.rank), max(most, row.rank)
            if threshold is not None and row.rank >= threshold:
                above.append(row)
        paths = (*counted.provenance.paths, *table.paths)
    if (
        total
        and 0 <= least <= most <= 1
        and _share_in_unit_range(plan.ranking) ** total < _BY_CHANCE
    ):
        raise refusal("errors.apply_probabilities", source=table.name)
    chosen = highest_first(above, plan.goal.budget)
    write_rows(target, names, (row.cells for row in chosen), paths)
    written, reached = (sum(row.size for row in rows) for rows in (chosen, above))
    counted = replace(counted, provenance=replace(counted.provenance, paths=(*paths, str(target))))
    selection = Selection(str(target), written, reached, total)
    return replace(plan, subject=replace(subject, counted=counted), selection=selection)


def _scored_rows(subject: SingleLabel, table: Table) -> tuple[list[str], Iterator[Ranked]]:
    """The table's columns, and its rows by the positive class's score."""
    layout = subject.counted.layout
    column = _same_column(table, layout.score[subject.positive_column])
    keys = [_same_column(table, layout.predicted[0])] if subject.confidence_scale else []
    counts = [layout.count] if layout.count in table.columns and layout.count else []
    names, rows = listed(table, keys, [column, *counts])
    columns = Columns("", score=(column,), count=layout.count)

    def ranked() -> Iterator[Ranked]:
        for cells, labels, (score, *sizes) in rows:
            if score is None or math.isnan(score):
                raise bad_number(table, columns, BadNumberError("score"))
            size = sizes[0] if sizes else 1
            if size is None or not size >= 0 or size % 1:
                raise bad_number(table, columns, BadNumberError("count"))
            _check_scale(subject, table, column, score)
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


def _check_scale(subject: SingleLabel, table: Table, column: str, value: float) -> None:
    if scale := subject.confidence_scale:
        least, most = scale / 2, scale
    elif subject.scores and subject.scores.are_probabilities:
        least, most = 0, 1
    else:
        return
    if not least <= value <= most:
        found = {"source": table.name, "column": column, "value": value}
        raise refusal("errors.apply_other_scale", least=least, most=most, **found)


def _share_in_unit_range(ranking: Ranking) -> float:
    """Of the scores that chose the threshold; one more on each side softens a small sample."""
    runs = (ranking.positives, ranking.negatives)
    within = sum(float(run.mass_from(0.0) - run.mass_from(math.nextafter(1, 2))) for run in runs)
    share, rows = within / sum(run.total for run in runs), sum(run.rows for run in runs)
    return 1.0 if share > 0.9 else (share * rows + 1) / (rows + 2)
