"""Dates and months as people write them, in English or Spanish."""

import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime
from itertools import pairwise
from typing import NamedTuple

from acierto._errors import refusal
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
_TIME = re.compile(r"((?<=\d)t|[ ,]+)\d{1,2}:\d\d.*")
_PART = re.compile(r"[a-z]+|\d+")
_NOT_OF_A_DATE = ("de", "del", "of", "st", "nd", "rd", "th")
# The formats that are tried, whatever separates their parts.
_FORMATS = (
    *("%Y %m %d", "%d %m %Y", "%m %d %Y", "%d %m %y", "%m %d %y", "%y %m %d", "%Y %m", "%m %Y"),
    *("%Y %b %d", "%d %b %Y", "%b %d %Y", "%d %b %y", "%b %d %y", "%Y %b", "%b %Y"),
    *("%b %y", "%b %d", "%d %b", "%y %b", "%b"),
)
_LEAP_YEAR = 2000


class Moment(NamedTuple):
    """A day or a month. A part that was not written is 0."""

    year: int
    month: int
    day: int = 0


Reading = dict[Label, Moment]


def read_as(labels: Sequence[Label], date_format: str, column: str) -> Reading:
    """The dates in the user's format, which may leave out their time of day."""
    probe, written = date(2011, 11, 23), None
    with suppress(TypeError, ValueError):
        written = _parse(fold(probe.strftime(date_format)), date_format)
    if written is None or written.month != probe.month:
        raise refusal("monitor.errors.bad_date_format", value=date_format)
    reading = {}
    for label in labels:
        text = fold(label)
        moment = _parse(text, date_format) or _parse(_TIME.sub("", text), date_format)
        if moment is None:
            raise refusal(
                "monitor.errors.other_date_format", column=column, value=label, format=date_format
            )
        reading[label] = moment
    return reading


def readings_of(labels: Sequence[Label]) -> list[dict[str, Reading]]:
    """For each group of labels that are written alike, the formats that fit the whole group."""
    groups: dict[str, dict[Label, str]] = defaultdict(dict)
    for label in labels:
        text = _parts_of(label)
        shape = re.sub(r"\d\d?", "0", re.sub(r"[a-z]+", "a", text))
        groups[shape][label] = text
    return [_fitting(texts) for texts in groups.values()]


def is_day(label: Label) -> bool:
    return any(reading[label].day for reading in _fitting({label: _parts_of(label)}).values())


def spelt_like(label: Label, date_format: str) -> str:
    """One of the formats that are tried, with this label's separators."""
    directives = iter(date_format.split())
    text = _TIME.sub("", fold(label))
    return _PART.sub(lambda part: part[0] if part[0] in _NOT_OF_A_DATE else next(directives), text)


def _parts_of(label: Label) -> str:
    text = _TIME.sub("", fold(label))
    if compact := re.fullmatch(r"((?:19|20)\d\d)(\d\d)(\d\d)?", text):
        return " ".join(filter(None, compact.groups()))
    return " ".join(part for part in _PART.findall(text) if part not in _NOT_OF_A_DATE)


def _fitting(texts: dict[Label, str]) -> dict[str, Reading]:
    found = {}
    for date_format in _FORMATS:
        reading = {}
        for label, text in texts.items():
            if (moment := _parse(text, date_format)) is None:
                break
            reading[label] = moment
        else:
            found[date_format] = reading
    # A spreadsheet shows a month as mar-26. Days would not give an unbroken run of months.
    months = sorted({12 * year + month for year, month, _ in found.get("%b %y", {}).values()})
    if {later - earlier for earlier, later in pairwise(months)} == {1}:
        return {"%b %y": found["%b %y"]}
    return found


def _parse(text: str, date_format: str) -> Moment | None:
    """`strptime`, with the names of months in either language whatever the locale."""
    has_year, has_day = (re.search(f"%[{codes}]", date_format) for codes in ("YyGcx", "djuwaAcx"))
    date_format, named = re.subn("%[bB]", "<%m>", date_format)
    if named:
        text = _PART.sub(lambda x: f"<{_MONTHS[x[0]]}>" if x[0] in _MONTHS else x[0], text)
    if not has_year:
        text, date_format = f"{text} {_LEAP_YEAR}", f"{date_format} %Y"
    try:
        found = datetime.strptime(text, date_format)
    except (ValueError, re.error):
        return None
    return Moment(found.year if has_year else 0, found.month, found.day if has_day else 0)
