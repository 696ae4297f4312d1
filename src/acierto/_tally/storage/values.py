"""Labels, names and numbers to JSON, and back. What is not as it should be raises ValueError."""

import json
from collections.abc import Callable, Sequence
from datetime import date, datetime, time
from typing import Any
from uuid import UUID

import numpy as np

from acierto._errors import refusal
from acierto._labels.identity import plain
from acierto._types import Label

# Labels that JSON has no exact form for: tag -> (type, to JSON, from JSON). A datetime is a date.
_TAGGED: dict[str, tuple[type, Callable[[Any], Any], Callable[[Any], Label]]] = {
    "integer": (int, hex, lambda text: int(text, 16)),
    "float": (float, float.__repr__, float),
    "datetime": (datetime, datetime.isoformat, datetime.fromisoformat),
    "date": (date, date.isoformat, date.fromisoformat),
    "time": (time, time.isoformat, time.fromisoformat),
    "uuid": (UUID, str, UUID),
    "tuple": (tuple, lambda items: labels_out(items), lambda items: labels_in(items)),
    "set": (
        frozenset,
        lambda items: sorted(map(label_out, items), key=json.dumps),
        lambda items: frozenset(labels_in(items)),
    ),
}


def label_out(label: Label) -> Any:
    label = plain(label) if isinstance(label, np.generic) else label
    if label is None or isinstance(label, str) or (isinstance(label, int) and abs(label) < 2**53):
        return label
    for tag, (kind, write, read) in _TAGGED.items():
        if isinstance(label, kind) and read(written := write(label)) == label:
            return {tag: written}
    raise refusal("storage.label_type", label=label, kind=type(label).__name__)


def label_in(written: Any) -> Label:
    if not isinstance(written, dict):
        return typed(written, str, int, bool, type(None))
    ((tag, value),) = written.items()
    label = _TAGGED[tag][2](value)
    require(label == label)  # NaN is no label
    return label


def labels_out(labels: Sequence[Label]) -> list[Any]:
    return [label_out(label) for label in labels]


def labels_in(written: Any) -> tuple[Label, ...]:
    return tuple(map(label_in, typed(written, list)))


def number_out(number: float) -> Any:
    return label_out(float(number))


def number_in(written: Any) -> Any:
    return typed(label_in(written), float)


def names_in(written: Any) -> tuple[str, ...]:
    return tuple(typed(name, str) for name in typed(written, list))


def whole_in(written: Any) -> Any:
    require(written >= 0)
    return typed(written, int)


def typed(written: Any, *kinds: type) -> Any:
    require(type(written) in kinds)
    return written


def optional(convert: Callable[[Any], Any], value: Any) -> Any:
    return None if value is None else convert(value)


def require(holds: object) -> None:
    if not holds:
        raise ValueError
