"""Slices that are asked for as COLUMN:40,65. The rows are counted by the column's own values."""

import re
from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise
from typing import Any

from acierto._errors import refusal
from acierto._tally.counted import Counted
from acierto._tally.number_ranges import NumberRanges

_NUMBER = r"\s*-?[0-9]*\.?[0-9]+(?:e[-+]?[0-9]{1,2})?\s*"
_WITH_EDGES = re.compile(rf"(.+):({_NUMBER}(?:,{_NUMBER})*)")

Asked = tuple[NumberRanges | None, ...]  # for each slice column


def without_edges(by: Any, *, are_columns: bool) -> tuple[Any, Asked]:
    """`by` with plain names, whether they are columns or the keys of a dict of arrays."""
    if not (isinstance(by, Mapping) or (are_columns and isinstance(by, str | list | tuple))):
        return by, ()
    given = [by] if isinstance(by, str) else list(by)
    ranges = tuple(map(_ranges_in, given))
    if not any(ranges):
        return by, ()
    names = [one.column if one else name for name, one in zip(given, ranges, strict=True)]
    return dict(zip(names, by.values(), strict=True)) if isinstance(by, Mapping) else names, ranges


def in_ranges(counted: Counted, ranges: Asked) -> Counted:
    if len(set(counted.layout.by)) < len(ranges):
        raise refusal("slices.cut_twice")
    return replace(counted, settings=replace(counted.settings, ranges=ranges))


def _ranges_in(name: Any) -> NumberRanges | None:
    if not (found := isinstance(name, str) and _WITH_EDGES.fullmatch(name)):
        return None
    edges = tuple(map(float, found[2].split(",")))
    if any(low >= high for low, high in pairwise(edges)):
        raise refusal("slices.edges_not_rising", text=name)
    return NumberRanges(found[1], edges)
