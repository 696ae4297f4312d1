"""Checking the arguments that are not data."""

import math
from collections.abc import Mapping, Sequence, Set
from numbers import Integral, Real
from typing import Any

import numpy as np

from acierto._labels.identity import plain_levels
from acierto._types import Label
from acierto.sklearn._problems import invalid


def check_choice(name: str, given: object, choices: Sequence[str | None]) -> None:
    if not (given is None or isinstance(given, str)) or given not in choices:
        raise invalid(name, "one of " + ", ".join(map(repr, choices)), given)


def check_flag(name: str, given: object) -> None:
    if not isinstance(given, bool | np.bool_):
        raise invalid(name, "True or False", given)


def check_whole(name: str, given: Any, least: int) -> None:
    if not isinstance(given, Integral) or int(given) < least:
        raise invalid(name, f"an integer from {least} up", given)


def check_label(name: str, given: object) -> None:
    if given is not None and not isinstance(given, (int, str, np.bool_, Real)):
        raise invalid(name, "a number, a boolean or a string", given)


def check_array_like(name: str, given: object) -> None:
    sized = hasattr(given, "__len__") or hasattr(given, "shape") or hasattr(given, "__array__")
    if not sized or np.isscalar(given) or hasattr(given, "tocoo"):
        raise invalid(name, "a list, a dense array or a Series", given)
    if isinstance(given, Set | Mapping):
        raise invalid(name, "a list, a dense array or a Series, which have an order", given)


def is_between(given: Any, low: float, high: float) -> bool:
    return isinstance(given, Real) and low <= float(given) <= high


def is_nan(given: object) -> bool:
    return isinstance(given, Real) and math.isnan(given)


def read_labels(labels: Any) -> list[Label] | None:
    """The `labels` argument as plain Python values."""
    if labels is None:
        return None
    check_array_like("labels", labels)
    array = np.asarray(labels)
    if array.ndim != 1:
        raise ValueError(f"labels must be flat, but its shape is {array.shape}.")
    return plain_levels(list(array) if array.dtype.kind in "mMf" else array.tolist())
