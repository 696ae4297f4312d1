"""A long table, whose rows name their model, as a table with a column for each model."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from acierto._errors import refusal
from acierto._labels.identity import unite
from acierto._reading.few_labels import with_design_of
from acierto._reading.purpose import Purpose
from acierto._reading.runs import id_within, with_runs
from acierto._reading.table_columns import choose_columns
from acierto._reading.unit_names import unit_columns
from acierto._sources.columns.column_values import is_missing, rough_label
from acierto._sources.memory.memory_table import MemoryTable
from acierto._sources.reading import ReadingOptions, check_filled, no_rows
from acierto._sources.table import Request, Spot, Table
from acierto._tally.axes import plainly_coded
from acierto._tally.clusters import id_numbers
from acierto._tally.counted import Settings
from acierto._tally.counting import combine, joined
from acierto._tally.file_note import FileNote
from acierto._tally.labelling import SHEET_PLAN
from acierto._tally.precision import ScoreType
from acierto._tally.rows import Coded, Rows
from acierto._tally.schema import COLUMN_ROLES, Columns, Outputs, Role, Roles
from acierto._tally.slice_groups import groups_of
from acierto._types import Array, Floats, Ints, Label

_EXAMPLES = 5


class _SideBySide(MemoryTable):
    """Its faults are sought in the long table, whose lines the user can find."""

    def __init__(
        self, long: Table, data: Mapping[str, Any], origins: Mapping[str, str], columns: Columns
    ) -> None:
        super().__init__(data, long.name)
        self.models = Request(**{role.value: getattr(columns, role) for role in COLUMN_ROLES})
        self.outputs = columns.models
        self._long, self._origins = long, origins
        self.paths, self.typed_by_people = long.paths, long.typed_by_people
        self.unlabelled = long.unlabelled // len(columns.models)

    def find_labels(self, column: str, labels: Collection[Label]) -> Spot:
        own = self._origins.get(column, column)
        return replace(self._long.find_labels(own, labels), column=own)

    def find_bad_number(self, column: str, role: Role) -> Spot:
        own = self._origins.get(column, column)
        return replace(self._long.find_bad_number(own, role), column=own)

    def score_type(self, column: str) -> ScoreType:
        return self._long.score_type(self._origins[column])

    def skipped(self) -> Mapping[str, int]:
        return self._long.skipped()

    def file_notes(self) -> tuple[FileNote, ...]:
        return self._long.file_notes()


def side_by_side(
    table: Table, roles: Roles[Any, Any, Any], model: Any, options: ReadingOptions
) -> Table:
    """A row for each run and id. The model of the first row is the reference."""
    roles, options = with_design_of(table, roles, options)
    table, columns, options, _ = choose_columns(table, replace(roles, by=model), options, Purpose())
    columns = with_runs(table, columns, options)
    columns = replace(columns, id=id_within(table, columns, columns.by, options))
    taken = columns.names_of(*COLUMN_ROLES)
    units = unit_columns(name for name in table.columns if name not in taken)
    units = [*units, *{SHEET_PLAN}.intersection(table.columns)]
    data = _fetched(table, replace(columns, by=(*columns.by, *units)))
    for name in columns.names_of(Role.BY, Role.RUN, Role.ID):
        check_filled(table, name, data[name])
    places = _paired(table, data, columns)
    first = next(iter(places.values()))
    outputs = columns.names_of(Role.PREDICTED, Role.SCORE)
    wide = {}
    for name in (name for name in data if name not in (*outputs, *columns.by)):
        if name in columns.run or (row := _first_difference(data[name], places)) is None:
            wide[name] = data[name].take(first)
        elif name not in units:
            ids = data[columns.id]
            raise refusal("runs.errors.rows_differ", column=name, value=ids.levels[ids.codes[row]])
    models, origins, split = [], dict[str, str](), len(columns.predicted)
    for model, rows in places.items():
        is_plain = len(outputs) == 1 and model not in wide
        names = tuple(model if is_plain else f"{name} ({model})" for name in outputs)
        origins |= dict(zip(names, outputs, strict=True))
        wide |= {name: data[origins[name]].take(rows) for name in names}
        own = Outputs(model, names[:split], names[split:], columns.score, options.score_labels)
        models.append(own)
    columns = replace(columns, by=(), id=columns.id if columns.run else None).with_models(models)
    return _SideBySide(table, wide, origins, columns)


def _fetched(table: Table, columns: Columns) -> dict[Any, Any]:
    """Each column whole. With the ids among the keys, a group is one row unless its id repeats."""
    batches = list(table.aggregate(columns))
    if not any(_counts(rows).any() for rows in batches):
        raise no_rows(table)
    keys = zip(*(map(plainly_coded, rows.keys) for rows in batches), strict=True)
    data: dict[Any, Any] = dict(zip(columns.keys, map(joined, keys), strict=True))
    counts = np.concatenate(list(map(_counts, batches)))
    if columns.score:
        scores = np.concatenate([np.asarray(rows.scores) for rows in batches])
        data |= zip(columns.score, scores.reshape(len(counts), -1).T, strict=True)
    if columns.weight:
        weights = np.concatenate([np.asarray(rows.weight) for rows in batches])
        data[columns.weight] = weights / np.maximum(counts, 1)
    if columns.count:
        return data | {columns.count: counts}
    each_row = np.repeat(np.arange(len(counts)), counts.astype(np.int64))
    return {name: values.take(each_row) for name, values in data.items()}


def _counts(rows: Rows) -> Array:
    return np.ones(len(plainly_coded(rows.keys[0]).codes)) if rows.count is None else rows.count


def _paired(table: Table, data: Mapping[Any, Coded], columns: Columns) -> dict[str, Ints]:
    """Each model's rows, by run and id. Runs pair up in order, whatever they are called."""
    key, settings = data[columns.id], Settings(from_file=table.typed_by_people)
    ids, run = id_numbers(key, key), np.zeros(len(key.codes), np.int64)
    if columns.run:
        run = groups_of(columns.run, [data[name] for name in columns.run], settings).of_cell
    places = {name: np.flatnonzero(own) for name, own in _models(table, data, columns).items()}
    if len(places) < 2:
        raise refusal("runs.errors.one_model", column=columns.by[0], name=next(iter(places)))
    for own in places.values():
        run[own] = np.unique(run[own], return_inverse=True)[1]
    row, _ = combine([run, ids], [int(run.max()) + 1, int(ids.max()) + 1])

    def examples(rows: Ints) -> list[Label]:
        return [key.levels[code] for code in key.codes[rows[:_EXAMPLES]]]

    (reference, first), *_ = places.items()
    for name, own in places.items():
        if len(twice := own[np.bincount(row[own])[row[own]] > 1]):
            kind = "id_twice" if columns.run else "id_twice_in_model"
            where = {"column": columns.id, "model": name, "run": columns.run}
            raise refusal(f"runs.errors.{kind}", value=examples(twice)[0], **where)
        names = {"model": name, "reference": reference}
        if (runs := run[own].max() + 1) != (wanted := run[first].max() + 1):
            raise refusal("runs.errors.runs_differ", runs=int(runs), wanted=int(wanted), **names)
        both = np.concatenate([first, own])
        if len(alone := both[np.bincount(row[both])[row[both]] == 1]):
            raise refusal("runs.errors.unpaired", count=len(alone), ids=examples(alone), **names)
    return {name: own[row[own].argsort()] for name, own in places.items()}


def _models(table: Table, data: Mapping[Any, Coded], columns: Columns) -> dict[str, Array]:
    """Which rows are each model's: in the order of the first rows, and then by name."""
    key, first = data[columns.by[0]], table.sample()[columns.by[0]]
    met = {rough: at for at, rough in enumerate(dict.fromkeys(map(rough_label, first)))}
    names = sorted(key.levels, key=lambda name: (met.get(rough_label(name), len(met)), str(name)))
    return {str(name): rows for name in names if (rows := key.holds({name})).any()}


def _first_difference(values: Coded | Floats, places: Mapping[str, Ints]) -> int | None:
    """A row at which the models disagree on a column that describes the row itself."""
    if isinstance(values, Coded):
        spelt: Sequence[Label] = [None if is_missing(v) else rough_label(v) for v in values.levels]
        values = unite([spelt])[1][0][values.codes].astype(np.float64)
    first, *others = places.values()
    same = [np.isclose(values[first], values[own], 1e-9, 0, equal_nan=True) for own in others]
    return None if np.all(same) else int(first[np.all(same, axis=0).argmin()])
