"""Numbers as people write them, read in SQL.

Most cells can be read in one way only, whichever mark they use. The exception is a cell such as
1,234 or 1.234, which is settled by the cells around it, or else refused.
"""

import re
from collections.abc import Iterable, Sequence

from acierto._sources.table import NumberRole

NAN = "'nan'::DOUBLE"
_LARGEST_COUNT = 2**53
_EITHER = r"[-+]?[1-9]\d{0,2}[.,]\d{3}"
_SPACES = " \u00a0\u202f\u2009"


def _grouped(decimal: str) -> str:
    """The pattern of a number that has thousands separators and this decimal mark."""
    separator = "," if decimal == "." else "."
    return rf"[-+]?[1-9]\d{{0,2}}([{separator}{_SPACES}’']\d{{3}})+([{decimal}]\d*)?"


def is_ambiguous(cell: object) -> bool:
    return isinstance(cell, str) and re.fullmatch(_EITHER, cell.strip()) is not None


def decimal_marks(cells: Iterable[object]) -> set[str]:
    """The decimal marks that these cells prove to be in use."""
    texts = {cell.strip().rstrip("%" + _SPACES) for cell in cells if isinstance(cell, str)}
    clear = [text for text in texts if ("." in text or "," in text) and not is_ambiguous(text)]
    patterns = {
        mark: re.compile(rf"[-+]?\d*[{mark}]\d+([eE][-+]?\d+)?|(?=.*[.,].*[.,]){_grouped(mark)}")
        for mark in ".,"
    }
    return {mark for mark, pattern in patterns.items() if any(map(pattern.fullmatch, clear))}


def decimal_mark(
    cells: Sequence[object], others: Iterable[object], role: NumberRole, delimiter: str
) -> str | None:
    """The decimal mark for a column's ambiguous cells; None if they must be refused."""
    if marks := decimal_marks(cells):
        return marks.pop() if len(marks) == 1 else None
    doubtful = [str(cell).strip() for cell in cells if is_ambiguous(cell)]
    used = {cell[-4] for cell in doubtful}
    if role == "score" and used <= {"."}:
        return "."
    if len(marks := decimal_marks(others)) == 1:
        return marks.pop()
    if role == "count" and len(used) == 1 and any(cell[-3:] != "000" for cell in doubtful):
        return "," if used == {"."} else "."  # a count is whole, so the mark groups thousands
    # Semicolons separate cells where the comma is the decimal mark.
    usual = "," if delimiter == ";" else "."
    if role == "count":
        return None if usual in used or not used else usual
    return usual if used <= {usual} else None


def from_text(cell: str, mark: str | None) -> str:
    """SQL for the number in a text cell, or NULL."""
    text = f"replace(trim({cell}, '{_SPACES}\t'), '−', '-')"
    body = f"rtrim({text}, '%{_SPACES}')"
    exponent = f"CASE WHEN ends_with({text}, '%') THEN 'e-2' ELSE '' END"  # rounds once, not twice

    def matches(pattern: str) -> str:
        return f"regexp_full_match({body}, '{pattern.replace(chr(39), 2 * chr(39))}')"

    def ungrouped(decimal: str) -> str:
        return f"replace(regexp_replace({body}, '[^-0-9{decimal}]', '', 'g'), ',', '.')"

    digits = (
        f"CASE WHEN {matches(_EITHER)} THEN {ungrouped(mark) if mark else 'NULL'}"
        f" WHEN {matches(_grouped('.'))} THEN {ungrouped('.')}"
        f" WHEN {matches(_grouped(','))} THEN {ungrouped(',')}"
        f" WHEN NOT starts_with({body}, '+-') THEN replace({body}, ',', '.') END"
    )
    careful = f"try_cast(({digits}) || {exponent} AS DOUBLE)"
    # The patterns are slow, so they see only the cells that a plain cast cannot be trusted with.
    plain = f"NOT starts_with({cell}, '+-')"
    if mark != ".":
        plain += f" AND NOT contains({cell}, '.')"
    if mark == ",":
        small = f"starts_with({cell}, '0,')"
        quick = f"CASE WHEN {small} THEN replace({cell}, ',', '.') WHEN {plain} THEN {cell} END"
    else:
        quick = f"CASE WHEN {plain} THEN {cell} END"
    return f"coalesce(try_cast({quick} AS DOUBLE), {careful})"


def checked(number: str, role: NumberRole) -> str:
    """SQL for the number, or NaN where it cannot play this role."""
    if role == "score":
        return f"coalesce({number}, {NAN})"
    valid = f"isfinite({number}) AND {number} >= 0"
    if role == "count":
        valid += f" AND {number} = floor({number}) AND {number} <= {_LARGEST_COUNT}"
    return f"CASE WHEN {valid} THEN {number} ELSE {NAN} END"
