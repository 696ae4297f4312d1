"""Several labels written in one cell: a|b, or a list as a program prints it."""

import json
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress

from acierto._errors import refusal
from acierto._labels.spelling import as_number
from acierto._types import Label

_PRINTED_LIST = re.compile(r"\[(.*)\]|\{(.*)\}|\((|['\"].*|[0-9, ]*)\)|set\(()\)", re.DOTALL)
_QUOTED = re.compile(r"'((?:[^'\\]|\\.)*)'|\"((?:[^\"\\]|\\.)*)\"")
_NUMPY_SCALAR = re.compile(r"np\.\w+\(('[^']*'|[^()']*)\)")
_USUAL_SEPARATORS = "|;,"


def labels_in(cell: str, separator: str) -> list[str]:
    printed = _printed_list(cell, separator)
    parts = cell.split(separator) if printed is None else printed
    return [part.strip() for part in parts if part.strip()]


def check_separator(cells: Iterable[Label], separator: str) -> None:
    """Refuse a separator that no cell holds, while some hold another."""
    texts = [c for c in cells if isinstance(c, str) and _printed_list(c, separator) is None]
    if any(separator in text for text in texts):
        return
    for other in _USUAL_SEPARATORS:
        if example := min((text for text in texts if other in text), default=None):
            raise refusal("errors.other_separator", given=separator, other=other, cell=example)


def check_not_lists(cells: Sequence[Label], column: str) -> None:
    """Refuse lists as single labels. Ranges such as [0, 10] are all pairs of bare numbers."""
    if not all(isinstance(cell, str) and cell.lstrip().startswith("[") for cell in cells):
        return
    lists = [_printed_list(cell, ",") for cell in cells]
    sizes = {len(labels) for labels in lists if labels is not None}
    is_quoted = any(_QUOTED.search(cell) for cell in cells)
    if None not in lists and (len(sizes) > 1 or (is_quoted and sizes != {1})):
        raise refusal("errors.lists_as_labels", column=column, cell=max(cells, key=len))


def are_indicators(cells: Sequence[list[Label]]) -> bool:
    """Whether lists hold a 0 or a 1 for each label, which as sets would all be the same."""
    binary = [cell for cell in cells if len(cell) > 1 and all(map(_is_zero_or_one, cell))]
    return any(len(cell) > 2 for cell in binary) or len(binary) == len(cells) > 0


def _is_zero_or_one(label: Label) -> bool:
    return (as_number(label) if isinstance(label, str) else label) in (0, 1)


def _printed_list(cell: str, separator: str) -> list[str] | None:
    found = _PRINTED_LIST.fullmatch(cell.strip())
    if found is None:
        return None
    inner = _NUMPY_SCALAR.sub(r"\1", found[found.lastindex or 0])
    if _QUOTED.search(inner) and not _QUOTED.sub("", inner).strip(", \n"):
        return [_unescaped(single or double) for single, double in _QUOTED.findall(inner)]
    if set(inner) & set("[]{}"):
        return None  # several labels, each in brackets of its own
    if all(as_number(word) is not None for word in inner.split()) and "," not in inner:
        return inner.split()  # as NumPy prints an array
    return inner.split(separator if separator in inner else ",")


def _unescaped(text: str) -> str:
    with suppress(ValueError):
        return str(json.loads(f'"{text}"'))
    return text.replace("\\'", "'")
