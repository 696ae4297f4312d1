"""The model of each training run, with the classes and the reading that all the runs settled."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from acierto._analysis.model.base import Model
from acierto._analysis.model.single_label import SingleLabel
from acierto._labels.identity import positions
from acierto._tally.counted import Counted
from acierto._tally.every_row import with_unlabelled
from acierto._tally.runs import runs_in
from acierto._tally.slice_groups import Groups
from acierto._tally.table import CountTable
from acierto._tally.task import Task
from acierto._types import Ints, Label, Mask

Names = list[tuple[Label, ...]]


def tasks_of_runs(model: SingleLabel) -> Iterator[Task]:
    counted = model.counted
    if not counted.layout.runs:
        return
    names = list(runs_in(counted, counted.cells).values)
    whole = model.task.all_rows
    of_cell = _run_of_cells(counted, counted.cells, names)
    of_whole = whole and _run_of_cells(counted, whole.counted.cells, names)
    task = replace(model.task, counted=model.with_reading_fixed(counted))
    unlabelled = counted.provenance.unlabelled
    of_unlabelled = unlabelled and _run_of_cells(counted, unlabelled, names)
    for run in range(len(names)):
        left_out = unlabelled and unlabelled.select(np.asarray(of_unlabelled) == run)
        own = whole and _selected(whole, np.asarray(of_whole) == run, left_out)
        yield replace(_selected(task, of_cell == run, left_out), all_rows=own)


def counted_runs(model: Model) -> Iterator[Counted]:
    """For rows with sets of labels."""
    counted, by_label = model.counted, model.counted.label_cells
    if not (counted.layout.runs and by_label):
        return
    names = list(runs_in(counted, counted.cells).values)
    of_rows, of_labels = (_run_of_cells(counted, one, names) for one in (counted.cells, by_label))
    counted = replace(counted, settings=replace(counted.settings, labels=tuple(model.labels)))
    for run in range(len(names)):
        own = _alone(counted, of_rows == run)
        yield replace(own, label_cells=by_label.select(of_labels == run))


def _run_of_cells(counted: Counted, table: CountTable, names: Names) -> Ints:
    own = runs_in(counted, table)
    return positions(own.values, names)[own.of_cell]


def _alone(counted: Counted, cells: Mask) -> Counted:
    """Only a run's values and the luck of single rows are needed, so it has no clusters."""
    table = counted.cells.select(cells)
    table = replace(table, scores=table.scores and replace(table.scores, cluster_of_cell=None))
    return replace(counted, layout=replace(counted.layout, cluster=None, runs=None), cells=table)


def _selected(task: Task, cells: Mask, unlabelled: CountTable | None) -> Task:
    return replace(
        task,
        counted=with_unlabelled(_alone(task.counted, cells), unlabelled),
        truth=task.truth[cells],
        predicted=tuple(one[cells] for one in task.predicted),
        is_unanswered=tuple(one[cells] for one in task.is_unanswered),
        groups=task.groups and _held(task.groups, cells),
        clusters=None,
    )


def _held(groups: Groups, cells: Mask) -> Groups:
    held, of_cell = np.unique(groups.of_cell[cells], return_inverse=True)
    return replace(groups, values=[groups.values[at] for at in held], of_cell=of_cell)
