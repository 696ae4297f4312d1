"""The words that open a row of totals."""

import re
from collections.abc import Sequence

from acierto._sources.columns.column_values import is_number
from acierto._sources.files.numbers import without_currency

_SUMS = r"(grand |gran |sub-?)?total(s|es)?"
_OTHERS = (
    "sum|suma|mean|average|avg|count|promedio|media|recuento|accuracy|exactitud|aciertos"
    "|precision|precisión|recall|exhaustividad|auc"
)
SUMMARY_WORD = rf"\W*({_SUMS}|{_OTHERS})\b"  # DuckDB reads this pattern too
_SUMMARY = re.compile(rf"\W*({_SUMS}\b|({_OTHERS})\W*$)", re.I)
_SUM = re.compile(rf"\W*({_SUMS}|sum|suma)\b", re.I)
_PLAIN_SUM = re.compile(
    r"\W*((grand |gran |sub-?)total|total(s|es)\b|.*:$"
    r"|(total|sum|suma)(\W*$| (general|total|of|for|del?)\b))",
    re.I,
)
_FIGURE = re.compile(
    rf"\W*{_SUMS}\W+({_OTHERS}|error(s|es)?|correct(os|as)?|rows|filas|cases|casos)\W*", re.I
)
_AMOUNT = re.compile(r"\d[\d.,]* \w+|-+")  # as in "60 rows"


def is_sum(word: str) -> bool:
    """Whether it announces a total, which a class is called less often than "average"."""
    return _SUM.match(word) is not None


def is_plainly_sum(caption: str) -> bool:
    """Whether it reads as a total, as "Total:" and "Subtotal north" do, and not as a name."""
    return _PLAIN_SUM.match(caption) is not None


def names_a_figure(caption: str) -> bool:
    """As "Total errors" does, whose number is no sum of the column above it."""
    return _FIGURE.fullmatch(caption) is not None


def may_be_name(caption: str) -> bool:
    """As "Total Energies" may, even below a blank row."""
    return is_sum(caption) and not (is_plainly_sum(caption) or names_a_figure(caption))


def is_summary(row: Sequence[object]) -> bool:
    """Whether a row holds such a word, and after it nothing but amounts."""
    cells = (text for cell in row if (text := str(cell).strip()))
    return bool(_SUMMARY.match(next(cells, ""))) and all(
        is_number(without_currency(cell)) or _AMOUNT.fullmatch(cell) for cell in cells
    )
