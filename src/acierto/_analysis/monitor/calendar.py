"""Dates and months as people write them, in English or Spanish."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from typing import NamedTuple

from acierto._labels.spelling import fold
from acierto._types import Label

_MONTH_NAMES = (
    "january enero",
    "february febrero",
    "march marzo",
    "april abril",
    "may mayo",
    "june junio",
    "july julio",
    "august agosto",
    "september septiembre setiembre",
    "october octubre",
    "november noviembre",
    "december diciembre",
)
_MONTHS = {
    name[:letters]: number
    for number, names in enumerate(_MONTH_NAMES, 1)
    for name in names.split()
    for letters in (3, 4, None)
}
_TIME = re.compile(r"[t ,]+\d{1,2}:\d\d.*")
_NOT_OF_A_DATE = ("de", "del", "of", "st", "nd", "rd", "th")


class Moment(NamedTuple):
    """A day or a month. A part that was not written is 0."""

    year: int
    month: int
    day: int = 0


def moment_of(label: Label, *, day_first: bool) -> Moment | None:
    """None if the label is no date. `day_first` settles 01/02/2026."""
    text = _TIME.sub("", fold(label))
    if compact := re.fullmatch(r"((?:19|20)\d\d)(\d\d)(\d\d)?", text):
        text = "-".join(filter(None, compact.groups()))
    parts = [part for part in re.findall(r"[a-z]+|\d+", text) if part not in _NOT_OF_A_DATE]
    words = [part for part in parts if part.isalpha()]
    numbers = [part for part in parts if part not in words]
    if len(words) > 1 or any(word not in _MONTHS for word in words):
        return None
    found = _named(_MONTHS[words[0]], numbers) if words else _numbered(numbers, day_first)
    with suppress(ValueError, OverflowError):
        if found and date(found.year or 2000, found.month, found.day or 1):
            return found
    return None


def _named(month: int, numbers: Sequence[str]) -> Moment | None:
    match sorted(numbers, key=len):
        case []:
            return Moment(0, month)
        case [year] if len(year) == 4:
            return Moment(int(year), month)
        case [day, year]:
            return Moment(_year(year), month, int(day))
        case [year] if len(year) == 2:  # as a spreadsheet shows a month: mar-26
            return Moment(_year(year), month)
    return None


def _numbered(numbers: Sequence[str], day_first: bool) -> Moment | None:
    match numbers:
        case [year, month, *day] if len(year) == 4 and len(day) < 2:
            return Moment(int(year), int(month), *map(int, day))
        case [month, year] if len(year) == 4:
            return Moment(int(year), int(month))
        case [first, second, year] if len(year) in (2, 4):
            month, day_number = (second, first) if day_first else (first, second)
            return Moment(_year(year), int(month), int(day_number))
    return None


def _year(written: str) -> int:
    return int(written) + (2000 if len(written) <= 2 else 0)
