"""Noticing that several rows share an id, and so may not be independent.

Counting every id of a large table would cost more than the evaluation. A random sample of its rows
shows whether that is worth doing: if 1% of the rows repeat an id, the sample has many such pairs.
"""

import math
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from acierto._sources.columns.column_names import words
from acierto._sources.memory import arrays
from acierto._tally.axes import plainly_coded
from acierto._tally.counting import combine
from acierto._tally.schema import COLUMN_ROLES, Columns
from acierto._types import Ints

Repeated = tuple[str, int]  # a column, and how many different ids it holds

FEW_ROWS = 100_000  # up to this, a single repeat is reported
_NOTABLE_SHARE = 0.01
_PAIRS_SAMPLED = 10_000  # about so many, if every row repeats another
_MOST_COLUMNS = 4

_ID = frozenset({"id", "uuid", "guid", "identifier", "identificador"})
_PERSON = frozenset(
    "patient user subject client customer participant "  # noqa: SIM905
    "paciente usuario sujeto cliente participante".split()
)
_NUMBER = frozenset({"number", "no", "nr", "num", "code", "numero", "nro", "codigo", "cod", "de"})
# These ids name a class or a run, which many rows share as a matter of course.
_NO_UNIT = frozenset(
    "class label category target truth true pred predicted prediction intent type "  # noqa: SIM905
    "model run experiment fold split batch version clase etiqueta categoria tipo modelo".split()
)


def id_columns(names: Iterable[str], columns: Columns) -> list[str]:
    """The columns with no role that are named like an id, or after a kind of person."""
    taken = columns.names_of(*COLUMN_ROLES)
    return [name for name in names if name not in taken and _names_a_unit(name)][:_MOST_COLUMNS]


def _names_a_unit(name: str) -> bool:
    found = set(words(name))
    if found & _ID or found & {f"{person}id" for person in _PERSON}:
        return not found & _NO_UNIT
    return bool(found & _PERSON) and found <= _PERSON | _NUMBER


def sampled_share(rows: int) -> float:
    return 1.0 if rows <= FEW_ROWS else math.sqrt(_PAIRS_SAMPLED / rows)


def is_notable(rows: int, ids_by_slice: int, ids: int) -> bool:
    """An id that comes once in each slice is no repeat, and nor is one id shared by all rows."""
    least = 1 if rows <= FEW_ROWS else _NOTABLE_SHARE * rows
    return ids > 1 and rows - ids_by_slice >= least


def repeated_in_memory(data: Mapping[str, Any], columns: Columns) -> Repeated | None:
    for name in id_columns(data, columns):
        held = [data[column] for column in (name, *columns.by)]
        if arrays.is_grid(held[0]) or not (length := arrays.length_of(held[0])):
            continue
        if (share := sampled_share(length)) < 1:
            chosen = np.unique(np.random.default_rng(0).integers(length, size=int(share * length)))
            rows, ids_by_slice, _ = _counts([_taken(values, chosen) for values in held])
            if rows == ids_by_slice:
                continue
        if is_notable(*(counts := _counts(held))):
            return name, counts[-1]
    return None


def _taken(values: Any, chosen: Ints) -> Any:
    if isinstance(values, list):
        return [values[at] for at in chosen]
    return values[chosen] if arrays.library_of(values) == "polars" else values.take(chosen)


def _counts(held: list[Any]) -> tuple[int, int, int]:
    """The rows that have an id, their combinations of id and slice, and their ids."""
    keys = [plainly_coded(arrays.label_column(values)) for values in held]
    has_id = np.array([level not in (None, "") for level in keys[0].levels])[keys[0].codes]
    codes = [key.codes[has_id].astype(np.int64) for key in keys]
    if not has_id.any():
        return 0, 0, 0
    _, combinations = combine(codes, [len(key.levels) for key in keys])
    return len(codes[0]), len(combinations), int(np.count_nonzero(np.bincount(codes[0])))
