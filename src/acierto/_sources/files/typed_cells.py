"""Cells that travel as text, given the type that a workbook should show them in."""

import math
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import datetime
from typing import Any

from acierto._sources.export.xlsx_rows import Formatted
from acierto._sources.files.numbers import Style
from acierto._sources.files.part import Part
from acierto._tally.schema import Role

_WHOLE = r"0|[1-9]\d{0,14}"  # a leading zero or a plus sign belongs to a code or a telephone number


def typed_column(cells: Sequence[Any], holders: Sequence[tuple[Part, int]]) -> Sequence[Any]:
    """`holders` are the files that have the column, each with its place there."""
    if all(part.holds_dates(at) for part, at in holders):
        return list(map(_date, cells))
    formats = {part.number_format(at) for part, at in holders}
    if len(formats) == 1 and (shown := formats.pop()):
        return [Formatted(cell, shown) for cell in cells]
    if not all(part.delimiter for part, _ in holders):
        return cells  # only delimited text has no types of its own
    styles = {part.style(at, Role.WEIGHT) for part, at in holders}
    if len(styles) > 1:
        return cells
    texts = set(filter(None, cells))
    numbers = dict(zip(texts, map(_reader(styles.pop()), texts), strict=True))
    distinct = set(numbers.values())
    if not all(map(math.isfinite, distinct)):
        return cells
    are_codes = len(distinct) < len(texts) and _has_versions(texts)
    return cells if are_codes else [numbers.get(cell) for cell in cells]


def _has_versions(texts: set[str]) -> bool:
    """Whether there are texts such as 1.1 and 1.10, which as numbers would become one."""
    return any(re.fullmatch(r"[1-9]\d*\.\d+", text) and f"{text}0" in texts for text in texts)


def _reader(style: Style) -> Callable[[str], float]:
    """Gives NaN for text that is not plainly a number."""
    whole = _WHOLE + (
        rf"|[1-9]\d?\d?([{style.thousands}]\d{{3}}){{1,4}}" if style.thousands else ""
    )
    decimals = rf"[{style.decimal}]\d+([eE][-+]?\d+)?|" if style.decimal else ""
    pattern = re.compile(rf"-?({whole})({decimals}e-\d\d)?", re.ASCII)

    def read(text: str) -> float:
        if not pattern.fullmatch(text):
            return math.nan
        digits = text.replace(style.thousands or " ", "").replace(",", ".")
        return int(digits) if digits.lstrip("-").isdigit() else float(digits)

    return read


def _date(cell: object) -> object:
    with suppress(ValueError):
        if isinstance(cell, str) and re.match(r"\d{4}-\d\d-\d\d", cell):
            moment = datetime.fromisoformat(cell)
            return moment if ":" in cell else moment.date()
    return cell
