"""When two values in memory are one label, and the order of labels."""

import math
import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from itertools import chain, repeat
from numbers import Real

import numpy as np

from acierto._types import Ints, Label

_MISSING_TYPES = frozenset({"NAType", "NaTType", "MaskedConstant"})
_ALREADY_PLAIN = frozenset({int, str, bool, type(None)})


def plain(value: Label) -> Label:
    """The label as an ordinary Python value: 1.0 becomes 1, and every kind of missing, None."""
    if type(value) in _ALREADY_PLAIN:
        return value
    if isinstance(value, np.datetime64 | np.timedelta64):
        return None if np.isnat(value) else str(value)
    if isinstance(value, np.float16 | np.float32) and value % 1:
        return plain(float(str(value)))  # 0.1, not 0.10000000149
    if isinstance(value, float | np.floating | Decimal):
        if math.isnan(value):
            return None
        return int(value) if math.isfinite(value) and value == int(value) else float(value)
    if isinstance(value, np.generic):
        return plain(value.item())
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return None if type(value).__name__ in _MISSING_TYPES else value


def plain_levels(levels: Sequence[Label]) -> list[Label]:
    if set(map(type, levels)) <= _ALREADY_PLAIN:
        return list(levels)
    with np.errstate(invalid="ignore"):
        return [plain(level) for level in levels]


def has_text(labels: Iterable[Label]) -> bool:
    return any(issubclass(kind, str) for kind in set(map(type, labels)))


def unite(level_lists: Sequence[Sequence[Label]]) -> tuple[list[Label], list[Ints]]:
    """One list without repeats, and where each given level stands in it."""
    united = distinct(level_lists)
    return united, positions_of_each(level_lists, united)


def distinct(level_lists: Sequence[Sequence[Label]]) -> list[Label]:
    united = dict.fromkeys(chain.from_iterable(level_lists))
    if True in united or False in united:
        # Whether True or 1 is shown must not depend on which came first.
        kinds = set().union(*(map(type, levels) for levels in level_lists))
        if bool in kinds and int in kinds:
            return [int(level) if isinstance(level, bool) else level for level in united]
    return list(united)


def positions(wanted: Sequence[Label], labels: Sequence[Label]) -> Ints:
    """Where each wanted label stands in `labels`; -1 where it is absent."""
    return positions_of_each([wanted], labels)[0]


def positions_of_each(lists: Sequence[Sequence[Label]], labels: Sequence[Label]) -> list[Ints]:
    index: dict[Label, int] = {}
    found = []
    for wanted in lists:
        if wanted == labels:
            found.append(np.arange(len(labels)))
            continue
        index = index or dict(zip(labels, range(len(labels)), strict=True))
        found.append(np.fromiter(map(index.get, wanted, repeat(-1)), np.int64, len(wanted)))
    return found


def in_order(labels: Iterable[Label]) -> list[Label]:
    """Numbers by value, then text with its digits read as numbers, then the missing label."""
    labels = list(labels)
    if set(map(type, labels)) <= {int, bool, float}:
        return sorted(labels)
    return sorted(labels, key=_sort_key)


def _sort_key(label: Label) -> tuple[object, ...]:
    if isinstance(label, Real):
        return (0, label, "")
    if label is None:
        return (2,)
    text = str(label)
    if re.fullmatch(r"[+-]?[0-9]{1,18}(\.[0-9]+)?", text):
        return (0, float(text), text)
    pieces = re.split(r"([0-9]{1,18})", text)
    return (1, [int(piece) if odd % 2 else piece for odd, piece in enumerate(pieces)], text)
