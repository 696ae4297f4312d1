"""Labels as people type them in files: spaces, case, accents, and 1 against 1.0 against True."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from acierto._labels.identity import has_text
from acierto._types import Label

MISSING_WORDS = frozenset(
    {"", "NA", "N/A", "n/a", "NaN", "nan", "NAN", "null", "Null", "NULL", "#N/A", "#N/D", "<NA>"}
    | {"#DIV/0!", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"}  # a spreadsheet's errors
)
_BOOLEANS = {"true": True, "false": False, "verdadero": True, "falso": False}
_YES_OR_NO = frozenset({"yes", "no", "si", "y", "n", "s"})
_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,199}")
_DECIMAL = re.compile(r"[+-]?(0|[1-9][0-9]{0,199})(\.[0-9]*([eE][+-][0-9]{2})?|,0{1,2})?")
_FRACTION = re.compile(r"[+-]?([0-9]*[.,][0-9]+([eE][+-]?[0-9]+)?|[0-9]+[eE]-[0-9]+)\s*%?")
_INVISIBLE = "\u200b\ufeff"


@dataclass(frozen=True)
class Spellings:
    label_of: Mapping[Label, Label]  # each level as it was stored, and the label that it is
    merged: tuple[tuple[str, ...], ...] = ()


def tidy(text: str) -> str:
    return unicodedata.normalize("NFC", text.strip().strip(_INVISIBLE).strip())


def fold(label: Label, form: Literal["NFD", "NFKD"] = "NFD") -> str:
    """The label without case, accents or outer spaces. With NFKD, ² is also 2."""
    decomposed = unicodedata.normalize(form, tidy(str(label)).casefold())
    if decomposed.isascii():
        return decomposed
    return "".join(letter for letter in decomposed if not unicodedata.combining(letter))


def words(name: Label) -> list[str]:
    """The words of a label, or of a column that may name one. -1 and 0.5 are single words."""
    parted = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(name))
    return re.findall(r"(?:(?<![^\W_])-(?=\d))?\d+(?:\.\d+)?|[^\W\d_]+", fold(parted))


def is_missing_word(level: Label, declared: Iterable[Label]) -> bool:
    return isinstance(level, str) and tidy(level) in MISSING_WORDS and tidy(level) not in declared


def is_fraction(label: Label) -> bool:
    return isinstance(label, float) or (isinstance(label, str) and bool(_FRACTION.fullmatch(label)))


def as_number(text: str) -> int | None:
    """The whole number or boolean that a text spells. Leading zeros make it a code instead."""
    if _DECIMAL.fullmatch(text):
        number = Decimal(text.replace(",", "."))
        return int(number) if number == int(number) else None
    return _BOOLEANS.get(text.lower())


def respell(columns: Sequence[Mapping[Label, int]], *, exact: bool = False) -> Spellings:
    """Settle the levels of the truth and the predictions; each maps a level to its rows."""
    levels = dict.fromkeys(level for column in columns for level in column if level is not None)
    label_of = {level: _read(level, exact) for level in levels}
    if not exact:
        joined = _case_joined([_rows_by_label(column, label_of) for column in columns])
        label_of = {level: joined.get(label, label) for level, label in label_of.items()}
    spellings = defaultdict(list)
    for level, label in label_of.items():
        if isinstance(label, str):
            spellings[label].append(level)
    merged = sorted(
        (label, *sorted(set(group) - {label})) for label, group in spellings.items() if group[1:]
    )
    return Spellings(_of_one_type(label_of), tuple(merged))


def similar(labels: Sequence[Label]) -> list[list[Label]]:
    """Groups of distinct labels that differ only in case, accents, spaces, a full stop or type."""
    if not has_text(labels):
        return []
    groups = defaultdict(list)
    for label in labels:
        number = as_number(tidy(label)) if isinstance(label, str) else None
        folded = fold(label if number is None else int(number))
        groups[" ".join(folded.split()).rstrip(".")].append(label)
    return [group for group in groups.values() if len(group) > 1]


def _read(level: Label, exact: bool) -> Label:
    if not isinstance(level, str):
        return level
    if exact:
        return int(level) if _INTEGER.fullmatch(level) else level
    number = as_number(tidy(level))
    return tidy(level) if number is None else number


def _rows_by_label(column: Mapping[Label, int], label_of: Mapping[Label, Label]) -> dict[str, int]:
    rows: dict[str, int] = defaultdict(int)
    for level, count in column.items():
        if isinstance(label := label_of.get(level), str):
            rows[label] += count
    return dict(rows)


def _case_joined(columns: Sequence[Mapping[str, int]]) -> dict[Label, str]:
    groups = defaultdict(set)
    for column in columns:
        for text in column:
            groups["si" if text.casefold() == "sí" else text.casefold()].add(text)
    letters_answer = set(groups) <= _YES_OR_NO
    joined: dict[Label, str] = {}
    for folded, spellings in groups.items():
        is_answer = folded in _YES_OR_NO and (len(folded) > 1 or letters_answer)
        if len(spellings) > 1 and (is_answer or not _meant_apart(spellings, columns)):
            commonest = min(spellings, key=lambda s: ([-rows.get(s, 0) for rows in columns], s))
            joined |= dict.fromkeys(spellings, commonest)
    return joined


def _meant_apart(spellings: set[str], columns: Sequence[Mapping[str, int]]) -> bool:
    if all(len(text) == 1 for text in spellings):
        return True
    everywhere = [text for text in spellings if all(text in column for column in columns)]
    return len(columns) > 1 and len(everywhere) > 1


def _of_one_type(label_of: dict[Label, Label]) -> dict[Label, Label]:
    """Text beside numbers makes them all text; numbers beside booleans make them all numbers."""
    kinds = set(map(type, label_of.values()))
    if str in kinds:
        shown: dict[Label, str] = {}
        for level, label in sorted(label_of.items(), key=lambda item: str(item[0])):
            shown.setdefault(label, tidy(str(level)) if isinstance(label, bool) else str(label))
        return {level: shown[label] for level, label in label_of.items()}
    if bool in kinds and len(kinds) > 1:
        return {level: label + 0 for level, label in label_of.items()}
    return label_of
