"""A slice column of numbers, cut into ranges that are each closed below."""

import math
from bisect import bisect_right
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from acierto._errors import refusal
from acierto._labels.spelling import is_missing_word
from acierto._tally.rows import Coded
from acierto._types import Label


@dataclass(frozen=True)
class NumberRanges:
    column: str
    edges: tuple[float, ...]  # rising

    @property
    def names(self) -> list[str]:
        texts = [f"{edge:.15g}" for edge in self.edges]
        inner = (f"[{low}, {high})" for low, high in pairwise(texts))
        return [f"<{texts[0]}", *inner, f">={texts[-1]}"]

    def of(self, key: Coded) -> Coded:
        """In the order of the ranges, and then the rows with no number."""
        names: list[Label] = [*self.names, None]
        places = np.zeros(len(key.levels), np.int64)
        for code in np.unique(key.codes).tolist():
            number = self._number(key.levels[code])
            places[code] = len(names) - 1 if number is None else bisect_right(self.edges, number)
        return Coded(places[key.codes], names, declared=True)

    def _number(self, level: Label) -> float | None:
        if level is None or is_missing_word(level, ()):
            return None
        with suppress(TypeError, ValueError):
            number = float(_with_point(level) if isinstance(level, str) else level)
            return None if math.isnan(number) else number
        raise refusal("slices.not_a_number", column=self.column, value=level)


def _with_point(text: str) -> str:
    """1,500 may be one and a half or fifteen hundred, so it is left to be refused."""
    whole, comma, decimals = text.strip().partition(",")
    is_decimal = comma and (len(decimals) != 3 or whole.lstrip("+-") == "0")
    return f"{whole}.{decimals}" if is_decimal else text
