"""Numbers as people write them, read in SQL.

Most cells can be read in one way only, whichever mark they use. The exception is a cell such as
1,234 or 1.234, which is settled by the cells around it, or else refused.
"""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from acierto._sources.columns.column_values import rough_number
from acierto._sources.files.duckdb_session import literal
from acierto._sources.vectors import SEPARATOR
from acierto._tally.precision import ScoreType
from acierto._tally.schema import Role, Valid

NAN = "'nan'::DOUBLE"
_LARGEST_WHOLE = 2**53  # past this, a double may not be the number that was written
_EITHER = r"[-+]?[1-9]\d{0,2}[.,]\d{3}"
_OTHER_MARK = {".": ",", ",": "."}
_SPACES = " \u00a0\u202f\u2009"

_CODES = "USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|BRL|MXN|ARS|CLP|COP|PEN|UYU|SEK|NOK|DKK|PLN"
_SIGN = rf"(?:[A-Z]{{0,3}}[$]|[€£¥₹₩₽₺₪₱₡₲₫฿]|S/[.]?|{_CODES})"


@dataclass(frozen=True)
class Style:
    """What each mark means in an ambiguous cell. A cell with neither mark is refused."""

    decimal: str | None = None
    thousands: str | None = None
    currency: str | None = None  # the pattern of the one that may stand beside the number


def _grouped(decimal: str) -> str:
    """The pattern of a number that has thousands separators and this decimal mark."""
    separator = _OTHER_MARK[decimal]
    return rf"[-+]?[1-9]\d{{0,2}}([{separator}{_SPACES}’']\d{{3}})+([{decimal}]\d*)?"


def _beside_number(sign: str) -> str:
    """The pattern of a currency at either end, after any minus sign. DuckDB reads it too."""
    return rf"^([-+−]?){sign}[{_SPACES}]*|[{_SPACES}]*{sign}$"


def without_currency(text: str) -> str:
    return re.sub(_beside_number(_SIGN), r"\1", text.strip())


def rough_amount(cell: object) -> float:
    """Near enough to add up a column, whichever marks it uses; NaN for what is no number."""
    text = without_currency(str(cell))
    for mark in ".,":
        if re.fullmatch(_grouped(mark), text):
            return float(re.sub(rf"[^-\d{mark}]", "", text).replace(",", "."))
    number = rough_number(text)
    return number if math.isfinite(number) else math.nan


def is_ambiguous(cell: object) -> bool:
    return isinstance(cell, str) and re.fullmatch(_EITHER, without_currency(cell)) is not None


def decimal_marks(cells: Iterable[object]) -> set[str]:
    """The decimal marks that these cells prove to be in use."""
    texts = {
        without_currency(cell).rstrip("%" + _SPACES) for cell in cells if isinstance(cell, str)
    }
    clear = [text for text in texts if ("." in text or "," in text) and not is_ambiguous(text)]
    patterns = {
        mark: re.compile(rf"[-+]?\d*[{mark}]\d+([eE][-+]?\d+)?|(?=.*[.,].*[.,]){_grouped(mark)}")
        for mark in ".,"
    }
    return {mark for mark, pattern in patterns.items() if any(map(pattern.fullmatch, clear))}


def style_of(
    cells: Sequence[object], role: Role, delimiter: str, others: Callable[[], set[str]] = set
) -> Style:
    """How to read a column, from its first cells and the decimal marks of those beside them."""
    if role is Role.SCORE or role.valid.whole:
        return _marks_of(cells, others, role, delimiter)
    signs = (re.search(_SIGN, cell) for cell in cells if isinstance(cell, str))
    if (sign := next(filter(None, signs), None)) is None:
        return replace(_marks_of(cells, others, role, delimiter), currency=_SIGN)
    # Amounts in two currencies cannot be added, so only the first is read.
    currency = re.escape(sign[0])
    used = {without_currency(str(cell))[-4] for cell in cells if is_ambiguous(cell)}
    if decimal_marks(cells) or len(used) != 1:
        return replace(_marks_of(cells, others, role, delimiter), currency=currency)
    # Money seldom has three decimals, but the file's other numbers may use that mark for theirs.
    is_contradicted = used == others()
    return Style(thousands=None if is_contradicted else used.pop(), currency=currency)


def _marks_of(
    cells: Sequence[object], others: Callable[[], set[str]], role: Role, delimiter: str
) -> Style:
    doubtful = [without_currency(str(cell)) for cell in cells if is_ambiguous(cell)]
    used = {cell[-4] for cell in doubtful}
    marks = decimal_marks(cells)
    if not marks and role is Role.SCORE and used <= {"."}:
        return Style(decimal=".")
    marks = marks or others()
    if len(marks) == 1:
        (decimal,) = marks
        # Among scores, 1,000 beside 0.5 is more likely a slip than a thousand.
        return Style(decimal, thousands=None if role is Role.SCORE else _OTHER_MARK[decimal])
    usual = "," if delimiter == ";" else "."  # semicolons go with decimal commas
    if marks or len(used) > 1:
        return Style()
    if not role.valid.whole:
        return Style(decimal=usual)
    if any(cell[-3:] != "000" for cell in doubtful):
        return Style(thousands=used.pop())  # a count is whole, so the mark cannot be decimal
    return Style(thousands=_OTHER_MARK[usual])


def from_text(cell: str, style: Style) -> str:
    """SQL for the number in a text cell, or NULL."""
    # The patterns are slow, so they see only the cells that a plain cast cannot be trusted with.
    plain = f"NOT starts_with({cell}, '+-')"  # which DuckDB would accept
    if style.decimal != ".":
        plain += f" AND NOT contains({cell}, '.')"
    quick = (
        f"CASE WHEN starts_with({cell}, '0,') THEN replace({cell}, ',', '.')"
        f" WHEN {plain} THEN {cell} END"
    )
    return f"coalesce(try_cast({quick} AS DOUBLE), try_cast({_normalised(cell, style)} AS DOUBLE))"


def _normalised(cell: str, style: Style) -> str:
    """SQL for the cell with a decimal point and nothing but that between its digits."""
    text = f"replace(trim({cell}, '{_SPACES}\t'), '−', '-')"
    if style.currency:
        text = rf"regexp_replace({text}, {literal(_beside_number(style.currency))}, '\1')"
    body = f"rtrim({text}, '%{_SPACES}')"
    exponent = f"CASE WHEN ends_with({text}, '%') THEN 'e-2' ELSE '' END"  # rounds once, not twice

    def when(pattern: str, decimal: str) -> str:
        digits = f"replace(regexp_replace({body}, '[^-0-9{decimal}]', '', 'g'), ',', '.')"
        return f"WHEN regexp_full_match({body}, {literal(pattern)}) THEN {digits}"

    cases = [
        when(_EITHER.replace(".,", mark), decimal)
        for mark, decimal in ((style.decimal, style.decimal), (style.thousands, ""))
        if mark is not None and decimal is not None
    ]
    cases.append(f"WHEN regexp_full_match({body}, '{_EITHER}|[+]-.*') THEN NULL")
    cases += [when(_grouped(mark), mark) for mark in ".,"]
    return f"(CASE {' '.join(cases)} ELSE replace({body}, ',', '.') END) || {exponent}"


def element(cell: str, at: int, width: int, *, is_text: bool) -> str:
    """SQL for one score of a vector, or NULL if the cell is no vector of that width."""
    if is_text:
        inner = rf"trim(regexp_extract({cell}, '(?s)^\s*\[(.*)\]\s*$', 1), ' ' || chr(10))"
        cell = f"string_split_regex({inner}, {literal(SEPARATOR)})"
    return f"CASE WHEN len({cell}) = {width} THEN try_cast({cell}[{at + 1}] AS DOUBLE) END"


def as_printed(number: str, stored_as: ScoreType) -> str:
    """SQL for the shortest decimal that stands for a narrow float: 0.7, not 0.699999988."""
    if stored_as == "float64":
        return number
    if stored_as == "float32":
        digits, rounded = range(6, 10), "try_cast({0} AS FLOAT)"
    else:  # DuckDB has no float16: 10 bits follow the leading one, down to 2**-14
        step = "pow(2, floor(log2(greatest(abs({0}), pow(2, -14)))) - 10)"
        digits, rounded = range(1, 6), f"round_even({{0}} / {step}, 0) * {step}"
    decimals = (f"printf('%.{count}g', {number})::DOUBLE" for count in digits)
    cases = (f"WHEN {rounded.format(decimal)} = {number} THEN {decimal}" for decimal in decimals)
    return f"CASE {' '.join(cases)} ELSE {number} END"


def rule_for(role: Role) -> Valid:
    valid = role.valid
    return valid._replace(most=min(valid.most, _LARGEST_WHOLE)) if valid.whole else valid


def checked(number: str, role: Role) -> str:
    """SQL for the number, or NaN where it cannot play this role."""
    if tests := rule_for(role).in_sql(number):
        return f"CASE WHEN {' AND '.join(tests)} THEN {number} ELSE {NAN} END"
    return f"coalesce({number}, {NAN})"
