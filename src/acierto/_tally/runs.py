"""The runs of a tally: the seeds or folds that trained its models, and the rows that they share."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from acierto._errors import refusal
from acierto._labels.identity import unite
from acierto._tally.clusters import id_numbers
from acierto._tally.counted import Counted, Runs
from acierto._tally.counting import combine
from acierto._tally.every_row import with_unlabelled
from acierto._tally.operations import sum_out
from acierto._tally.schema import Role
from acierto._tally.slice_groups import Groups, groups_of
from acierto._tally.table import CountTable, numbers_in
from acierto._tally.vocabulary import vocabulary
from acierto._types import Ints, Label

MOST_RUNS = 1000
_FEWEST_ROWS = 10


class Overlap(NamedTuple):
    """How the rows' ids are shared among the runs."""

    runs: Runs
    ids_repeat: bool  # whether any id is in several runs
    # Why the ids do not each name one row, as the key of an error, and such an id.
    fault: tuple[str, Label] | None


def runs_in(counted: Counted, table: CountTable) -> Groups:
    return groups_of(counted.layout.run, table.keys_of(Role.RUN), counted.settings)


def overlap_of(counted: Counted) -> Overlap:
    """A run may hold a row once in each slice, as when the slices are models."""
    counted = replace(counted, cells=replace(counted.cells, scores=None).occupied())
    cells, key = counted.cells, counted.cells.key(Role.ID)
    run, ids = runs_in(counted, cells).of_cell, id_numbers(key, key)
    runs, distinct = _distinct(run), _distinct(ids)
    places, _ = _combined(run, ids, *(one.codes for one in cells.keys_of(Role.BY)))
    _, truths = _combined(ids, _truths(counted))
    is_twice = np.bincount(places)[places] > 1
    faults = {
        "id_twice": is_twice | ((cells.amounts.rows > 1) & (counted.layout.count is None)),
        "id_of_two_rows": np.bincount(ids[truths])[ids] > 1,
    }
    found = ((name, key.levels[key.codes[at.argmax()]]) for name, at in faults.items() if at.any())
    pairs = _distinct(run, ids)
    share = pairs / max(1, runs * distinct)
    return Overlap(Runs(runs, share), pairs > distinct, next(found, None))


def with_runs_settled(counted: Counted, *, keeps_runs: bool) -> Counted:
    """Note how the runs share their rows. An id that repeats then becomes the cluster."""
    layout = counted.layout
    if not layout.run:
        return counted
    assert layout.id is not None
    if layout.estimates_truth:
        raise refusal("runs.errors.few_labels")
    runs, ids_repeat, fault = overlap_of(counted)
    if fault:
        raise refusal(f"runs.errors.{fault[0]}", column=layout.id, value=fault[1], run=layout.run)
    if runs.count > MOST_RUNS:
        raise refusal("runs.errors.too_many", run=layout.run, runs=runs.count, most=MOST_RUNS)
    if keeps_runs and runs.count > 1 and not runs.share_rows and _are_mostly_thin(counted):
        raise refusal("runs.errors.thin_folds", run=layout.run, fewest=_FEWEST_ROWS)
    is_cluster, has_runs = ids_repeat and not layout.cluster, keeps_runs and runs.count > 1
    layout = replace(
        layout,
        id=None,
        cluster=layout.id if is_cluster else layout.cluster,
        run=layout.run if has_runs else (),
        runs=runs if has_runs else None,
    )

    def task(table: CountTable) -> CountTable:
        roles = (Role.CLUSTER if is_cluster and one is Role.ID else one for one in table.roles)
        table = replace(table, roles=tuple(roles))
        return sum_out(table, Role.ID, *([] if has_runs else [Role.RUN]))

    by_label, unlabelled = counted.label_cells, counted.provenance.unlabelled
    counted = with_unlabelled(counted, unlabelled and task(unlabelled))
    by_label = by_label and task(by_label)
    return replace(counted, layout=layout, cells=task(counted.cells), label_cells=by_label)


def _are_mostly_thin(counted: Counted) -> bool:
    """When one row or one patient is left out at a time, a fold's F1 or AUC means nothing."""
    run = runs_in(counted, counted.cells).of_cell
    is_thin = np.bincount(run, counted.cells.amounts.rows) < _FEWEST_ROWS
    if not counted.layout.multilabel:
        is_thin |= np.bincount(run[_combined(run, _truths(counted))[1]]) < 2
    return bool(is_thin.mean() > 0.5)


def _truths(counted: Counted) -> Ints:
    """A code for each cell's truth. Of a set of labels, the tally keeps only the size."""
    cells = counted.cells
    if counted.layout.multilabel:
        roles = (Role.TRUE_POSITIVES, Role.FALSE_NEGATIVES)
        found, missed = (numbers_in(cells.keys_of(role)[0]) for role in roles)
        return (found + missed).astype(np.int64)
    (key,) = vocabulary(cells.keys_of(Role.TRUTH), cells.amounts.rows, counted.settings).keys
    _, (places,) = unite([key.levels])
    return places[key.codes]


def _combined(*codes: Ints) -> tuple[Ints, Ints]:
    return combine(codes, [int(one.max(initial=0)) + 1 for one in codes])


def _distinct(*codes: Ints) -> int:
    return len(_combined(*codes)[1])
