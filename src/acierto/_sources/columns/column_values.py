"""What a sample of a column's values say about its role."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime
from decimal import Decimal
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np

from acierto._labels.spelling import is_missing_word
from acierto._sources.columns.column_names import fold, says_count, says_score
from acierto._types import Array, Floats

_NUMBER = re.compile(r"[-+−]?(\d[\d.,'\s]*|[.,]\d+)(e[-+]?\d+)?\s*%?|[-+]?inf(inity)?", re.I)
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d([T ].+)?")
_LONGEST_LABEL = 200  # NumPy gives every text in an array the room of the longest
_BINARY = {"true": "1", "verdadero": "1", "yes": "1", "si": "1"}
_BINARY |= {"false": "0", "falso": "0", "no": "0"}


def is_missing(value: object) -> bool:
    return value is None or is_missing_word(str(value), ())


def is_number(value: object) -> bool:
    if isinstance(value, str):
        return len(value) < 400 and _NUMBER.fullmatch(value.strip()) is not None
    return isinstance(value, Real | Decimal) and not isinstance(value, bool)


def rough_number(value: object) -> float:
    """Near enough to tell scores from labels; NaN for what is no number."""
    if not is_number(value):
        return math.nan
    text = str(value).strip().replace(",", ".").replace("−", "-")
    try:
        return float(text.rstrip("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        return math.nan


def rough_label(value: object) -> str:
    """Near enough to tell whether two columns speak of the same classes."""
    return _label(str(value), rough_number(value))


def _label(text: str, number: float) -> str:
    text = str(int(number)) if number.is_integer() else fold(text)
    return _BINARY.get(text, text)


def seconds_of(value: object) -> float:
    """A date, or its ISO text, as seconds since 1970 on its own clock; NaN for anything else."""
    if isinstance(value, date | str) and _ISO_DATE.fullmatch(text := str(value).strip()):
        with suppress(ValueError):
            moment = datetime.fromisoformat(text)
            return moment.replace(tzinfo=UTC).timestamp()
    return math.nan


def _cells(values: Sequence[object]) -> list[tuple[str, float]]:
    """Each cell as a label, which is empty if it is missing, and as a number. Most cells repeat."""
    texts = ["" if value is None else str(value) for value in values]
    read = {text: _cell(text) for text in set(texts)}
    return list(map(read.__getitem__, texts))


def _cell(text: str) -> tuple[str, float]:
    number = rough_number(text)
    return "" if is_missing(text) else _label(text, number), number


@dataclass(frozen=True)
class Profile:
    filled: int
    labels: frozenset[str]
    numbers: tuple[float, ...]

    @classmethod
    def of(cls, values: Sequence[object]) -> "Profile":
        present = [(label, number) for label, number in _cells(values) if label]
        numbers = tuple(number for _, number in present if not math.isnan(number))
        return cls(len(present), frozenset(label for label, _ in present), numbers)

    @property
    def numeric(self) -> bool:
        # A few bad cells must lead to an error about them, not to the column being passed over.
        return 2 * len(self.numbers) >= self.filled > 0

    @cached_property
    def fractional(self) -> bool:
        return self.numeric and not all(number.is_integer() for number in self.numbers)

    @cached_property
    def probabilities(self) -> bool:
        return self.numeric and all(0 <= number <= 1 for number in self.numbers)

    @property
    def binary(self) -> bool:
        return bool(self.labels) and self.labels <= {"0", "1", "-1"}

    @property
    def generic(self) -> bool:
        """Numbers, or yes and no, which any feature may hold. None holds class names by chance."""
        return self.numeric or self.binary

    @property
    def varies(self) -> bool:
        return len(self.labels) > 1

    @property
    def unique(self) -> bool:
        return len(self.labels) == self.filled > 1

    def resembles(self, other: "Profile") -> bool:
        """Whether at least half of the labels of each occur in the other."""
        shared = len(self.labels & other.labels)
        return 2 * shared >= max(len(self.labels), len(other.labels)) > 0


class Sample:
    """Some of a table's rows, fetched and described only when they are asked for."""

    def __init__(self, fetch: Callable[[], Mapping[str, Sequence[object]]]) -> None:
        self._fetch = fetch
        self._profiles: dict[str, Profile] = {}
        self._arrays: dict[str, tuple[Array, Floats]] = {}

    @cached_property
    def values(self) -> Mapping[str, Sequence[object]]:
        return self._fetch()

    def relabelled(self, new_labels: Mapping[Any, object]) -> "Sample":
        """As the rows will be read, where some labels are renamed or stand for a missing one."""
        new = {rough_label(old): label for old, label in new_labels.items()}

        def column(name: str) -> Sequence[object]:
            if says_count(name) or says_score(name) or self.profile(name).fractional:
                return self.values[name]
            return [new.get(rough_label(value), value) for value in self.values[name]]

        return Sample(lambda: {name: column(name) for name in self.values}) if new else self

    def labels(self, column: str) -> Array:
        """With an empty text where a cell is missing."""
        return self._as_arrays(column)[0]

    def numbers(self, column: str) -> Floats:
        return self._as_arrays(column)[1]

    def _as_arrays(self, column: str) -> tuple[Array, Floats]:
        if column not in self._arrays:
            cells = _cells(self.values[column])
            labels = np.array([label[:_LONGEST_LABEL] for label, _ in cells], str)
            self._arrays[column] = labels, np.array([number for _, number in cells], float)
        return self._arrays[column]

    def profile(self, column: str) -> Profile:
        if column not in self._profiles:
            self._profiles[column] = Profile.of(self.values[column])
        return self._profiles[column]
