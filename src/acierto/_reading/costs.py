"""The `costs` of a call: a file, a frame, or a dict of dicts."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from acierto._analysis.model.cost_table import Costs
from acierto._errors import refusal
from acierto._labels.identity import plain
from acierto._output import PathLike, split_sheet
from acierto._tally.schema import Valid

_AMOUNTS = Valid(-1e30, 1e30)  # a gain is a cost below zero


def costs_of(given: Any, encoding: str | None) -> Costs | None:
    if given is None:
        return None
    if isinstance(given, str | os.PathLike):
        return _from_file(given, encoding)
    if hasattr(given, "iterrows"):
        given = {name: row.to_dict() for name, row in given.iterrows()}
    rows = list(given.values()) if isinstance(given, Mapping) else []
    if not (rows and all(isinstance(row, Mapping) for row in rows)):
        raise refusal("costs.errors.not_a_table")
    actions = list(dict.fromkeys(action for row in rows for action in row))
    cells = [[row.get(action, "") for action in actions] for row in rows]
    return _checked("costs", list(given), actions, cells, {})


def paths_of(given: Any) -> tuple[str, ...]:
    """The file that was read, which no output may replace."""
    return (os.fspath(split_sheet(given)[0]),) if isinstance(given, str | os.PathLike) else ()


def _from_file(path: PathLike, encoding: str | None) -> Costs:
    from acierto._sources.files import read_amounts

    grid = read_amounts(path, encoding)
    costs = _checked(grid.name, grid.rows, grid.columns, grid.cells, grid.numbers)
    if grid.rows_are_predicted:
        return Costs(costs.source, costs.actions, costs.classes, costs.amounts.T)
    return costs


def _checked(
    source: str,
    classes: Sequence[Any],
    actions: Sequence[Any],
    cells: Sequence[Sequence[Any]],
    numbers: Mapping[str, float | None],
) -> Costs:
    """`numbers` has what each text reads as."""
    if len(actions) < 2 or any(name in ("", None) for name in (*classes, *actions)):
        raise refusal("costs.errors.shape", source=source)

    def amount(cell: Any) -> float:
        try:
            return float(numbers.get(cell) if isinstance(cell, str) else cell)  # type: ignore[arg-type]
        except (TypeError, ValueError):
            return np.nan

    amounts = np.array([list(map(amount, row)) for row in cells])
    for row, column in np.argwhere(_AMOUNTS.rejects(amounts)).tolist():
        pair = {"label": classes[row], "action": actions[column]}
        raise refusal("costs.errors.cell", source=source, value=str(cells[row][column]), **pair)
    if not np.ptp(amounts):
        raise refusal("costs.errors.all_equal", source=source)
    return Costs(source, list(map(plain, classes)), list(map(plain, actions)), amounts)
