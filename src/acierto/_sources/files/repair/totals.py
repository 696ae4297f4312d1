"""The words that open a row of totals."""

import re
from collections.abc import Sequence

from acierto._sources.columns.column_names import fold
from acierto._sources.columns.column_values import is_number

_SUMS = r"(grand |gran |sub-?)?total(s|es)?"
_OTHERS = (
    "sum|suma|mean|average|avg|count|promedio|media|recuento|accuracy|exactitud|aciertos"
    "|precision|precisión|recall|exhaustividad|auc"
)
SUMMARY_WORD = rf"\W*({_SUMS}|{_OTHERS})\b"  # DuckDB reads this pattern too
SUMMARY = re.compile(rf"\W*({_SUMS}\b|({_OTHERS})\W*$)", re.I)
_SUM = re.compile(rf"\W*({_SUMS}|sum|suma)\b", re.I)
_AMOUNT = re.compile(r"\d[\d.,]* \w+|-+")  # as in "60 rows"


def is_sum(word: str) -> bool:
    """Whether it announces a total, which a class is called less often than "average"."""
    return _SUM.match(word) is not None


def is_only_sum(caption: str) -> bool:
    """Whether it says "total" and nothing else."""
    return _SUM.match(caption) is not None and fold(_SUM.sub("", caption)) in ("", "general")


def is_summary(row: Sequence[object]) -> bool:
    """Whether a row holds such a word, and after it nothing but amounts."""
    cells = (text for cell in row if (text := str(cell).strip()))
    return bool(SUMMARY.match(next(cells, ""))) and all(
        is_number(cell) or _AMOUNT.fullmatch(cell) for cell in cells
    )
