"""Arrays passed one by one, with no table around them, into a tally."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np

from acierto._errors import refusal
from acierto._labels.identity import plain
from acierto._sources import vectors
from acierto._sources.counting import read
from acierto._sources.entities import hold_entities
from acierto._sources.label_sets import count_label_sets
from acierto._sources.memory import arrays, indicators
from acierto._sources.memory.float_types import float_type
from acierto._sources.memory.memory_table import MemoryTable, check_aligned
from acierto._sources.reading import ReadingOptions
from acierto._tally.counted import Counted
from acierto._tally.multilabel import LabelSets
from acierto._tally.rows import Coded
from acierto._tally.schema import (
    COLUMN_ROLES,
    GROUP_ROLES,
    LABEL_ROLES,
    Columns,
    Outputs,
    Role,
    Roles,
)
from acierto._types import Array, Label

# Groups come last, so that theirs is the name that changes when two arrays share one.
_ENTERED_AFTER_TRUTH = sorted(COLUMN_ROLES[1:], key=GROUP_ROLES.__contains__)


def read_arrays(
    given: Roles[Any, Any, Any], options: ReadingOptions, *, rivals: bool
) -> tuple[Counted, MemoryTable, Columns]:
    """With `rivals`, a dict of predictions or of scores holds models, by name."""
    data: dict[str, Any] = {}

    def enter(role: str, values: Any, name: object = None) -> str:
        if isinstance(values, str):
            keyword = "by" if role == "group" else role
            raise refusal("errors.name_without_data", role=keyword, name=values)
        own = getattr(values, "name", None) if name is None else str(name)
        name = own if isinstance(own, str) and own else role
        name = name if name not in data else f"{name} ({role})"
        if role == Role.RUN and isinstance(values, Integral):  # the seed or fold of a whole batch
            values = np.full(arrays.length_of(data[found["truth"]]), values)
        data[name] = arrays.container(values, name)
        return name

    takes_several = {Role.PREDICTED: rivals, Role.SCORE: rivals or isinstance(given.score, Mapping)}
    owned: dict[str, dict[str, tuple[str]]] = {}  # each model's column of each role
    found: dict[str, Any] = {"truth": enter("truth", given.truth)}
    for role in _ENTERED_AFTER_TRUTH:
        if (values := getattr(given, role)) is not None:
            title = "group" if role is Role.BY else str(role)
            named = _named(values) if takes_several.get(role, role.repeats) else None
            names = tuple([enter(title, v, k) for k, v in (named or {None: values}).items()])
            found[role] = names if role.repeats else names[0]
            if role in takes_several:
                for model, name in zip(named or names, names, strict=True):
                    model = name if role in owned.get(str(model), ()) else model
                    owned.setdefault(str(model), {})[role] = (name,)
    columns = Columns(**found)
    if columns.run and not columns.id:
        raise refusal("runs.errors.needs_id", columns=columns.run)
    score = columns.score
    if not columns.predicted and not score:
        is_table = arrays.is_frame(given.truth)
        raise refusal("errors.frame_as_truth" if is_table else "errors.nothing_to_judge")
    check_aligned(data)
    wide = [name for name in score if _is_grid_of_scores(data[name])]
    grid = None
    if rivals and len(owned) > 1:
        models = (Outputs(name, **own) for name, own in owned.items())
        columns = columns.with_models([_with_grid_spread(data, one, wide) for one in models])
    elif isinstance(given.score, Mapping) and not rivals:
        options = replace(options, score_labels=tuple(map(plain, given.score)))
    elif wide and len(score) == 1:
        grid = _plain_grid(data[score[0]])
        score, score_labels = _spread_scores(data, score[0])
        columns, options = (
            replace(columns, score=score),
            replace(options, score_labels=score_labels),
        )
    return _read(data, columns, options, grid)


def _named(values: Any) -> Mapping[Label, Any] | None:
    if arrays.is_frame(values):
        names = arrays.column_names(values)
        return {name: arrays.frame_column(values, place) for place, name in enumerate(names)}
    if isinstance(values, list | tuple) and values and getattr(values[0], "shape", ()):
        return {getattr(v, "name", None) or str(at + 1): v for at, v in enumerate(values)}
    return values if isinstance(values, Mapping) else None


def _is_grid_of_scores(values: Any) -> bool:
    return arrays.is_grid(values) or arrays.is_sparse(values) or arrays.holds_lists(values)


def _plain_grid(values: Any) -> Array | None:
    """Floats with a column for each class, which can be counted without a copy."""
    is_plain = type(values) is np.ndarray and values.dtype in (np.float32, np.float64)
    return values if is_plain and values.ndim == 2 and values.shape[1] > 1 else None


def _with_grid_spread(data: dict[str, Any], model: Outputs, grids: Sequence[str]) -> Outputs:
    """Each model's grid may have the same names for its columns, so they get the model's too."""
    if not model.score or model.score[0] not in grids:
        return model
    own = {model.name: data.pop(model.score[0])}
    names, score_labels = _spread_scores(own, model.name)
    titles = tuple(name if score_labels == () else f"{name} ({model.name})" for name in names)
    data.update(zip(titles, map(own.get, names), strict=True))
    return replace(model, score=titles, own_scores=names, score_labels=score_labels)


def _spread_scores(data: dict[str, Any], name: str) -> tuple[tuple[str, ...], tuple[()] | None]:
    """A column for each of a grid's. Unless they have names, they follow the labels."""
    grid = data.pop(name)
    numbers = arrays.number_column(grid) if _plain_grid(grid) is None else grid
    if numbers.ndim != 2:
        raise refusal("errors.not_flat", column=name)
    own = arrays.column_names(grid) if arrays.is_frame(grid) else []
    is_named = bool(own) and own != list(range(len(own))) and own[0] != "column_0"
    names = map(str, own) if is_named else vectors.element_names(name, numbers.shape[1])
    columns = [f"{title} (score)" if title in data else title for title in names]
    if arrays.is_frame(grid):
        data.update((title, arrays.frame_column(grid, at)) for at, title in enumerate(columns))
    else:
        data.update(zip(columns, numbers.T.astype(float_type(grid), copy=False), strict=True))
    return tuple(columns), None if is_named or len(columns) == 1 else ()


def _read(
    data: dict[str, Any], columns: Columns, options: ReadingOptions, grid: Array | None
) -> tuple[Counted, MemoryTable, Columns]:
    names = columns.names_of(*LABEL_ROLES)
    nested = [name for name in names if arrays.is_grid(data[name])]
    listed = [_listed_rows(data[name]) if name in nested else [] for name in names]
    if hold_entities(listed, options):
        # Sentences seldom repeat, so each is its own level, and none is hashed.
        each = {n: Coded(np.arange(len(c)), c) for n, c in zip(names, listed, strict=True) if c}
        table = MemoryTable(data | each)
        return read(table, columns, replace(options, entities=True)), table, columns
    lists = [name for name in nested if isinstance(data[name], list)]
    if lists and not options.multilabel and all(_is_column_vector(data[name]) for name in lists):
        data.update({name: [row[0] for row in data[name]] for name in lists})
        nested = [name for name in nested if name not in lists]
    elif not all(indicators.is_indicator_list(data[name]) for name in lists):
        if len(lists) < len(nested):
            raise refusal("errors.mixed_shapes", truth=names[0], predicted=names[-1])
        nested = []  # lists of labels, which are read as sets
    labels = options.settings.labels
    sets = {name: indicators.indicator_sets(data[name], name, labels) for name in nested}
    table = MemoryTable(data, scores=None if sets or options.multilabel else grid)
    if not sets:
        return read(table, columns, options), table, columns
    first = next(iter(sets.values())).members.levels
    single = {name: indicators.one_label_each(one) for name, one in sets.items()}
    every_side = len(sets) == len(names)
    are_sets = options.multilabel or None in single.values()
    if every_side and (are_sets or columns.predicted):
        return _read_indicators(table, columns, options, list(sets.values())), table, columns
    if are_sets:
        raise refusal("errors.mixed_shapes", truth=names[0], predicted=names[-1])
    options = replace(options, settings=replace(options.settings, labels=labels or tuple(first)))
    table = MemoryTable(data | single)
    return read(table, columns, options), table, columns


def _listed_rows(grid: Any) -> list[Any]:
    """The rows of a grid that may hold tags or spans."""
    if isinstance(grid, np.ndarray) and grid.dtype.kind in "OUT":
        grid = grid.tolist()
    return grid if isinstance(grid, list) else []


def _is_column_vector(rows: list[Any]) -> bool:
    return all(isinstance(row, list | tuple | np.ndarray) and len(row) == 1 for row in rows)


def _read_indicators(
    table: MemoryTable, columns: Columns, options: ReadingOptions, sets: list[LabelSets]
) -> Counted:
    each = [list(one.members.levels) for one in sets]
    by_position = list(range(len(each[0])))
    labels = next((own for own in each if own != by_position), by_position)  # a side with names
    for own in each:
        if set(own) != set(labels) and not (own == by_position and len(own) == len(labels)):
            raise refusal(
                "errors.grids_differ", truth=each[0], predicted=own if own != each[0] else labels
            )
    sets = [
        replace(one, members=replace(one.members, levels=labels)) if own == by_position else one
        for one, own in zip(sets, each, strict=True)
    ]
    return count_label_sets(
        table, columns, options, sets, table.rows(columns, with_labels=False), labels
    )
