"""Several labels written in one cell: a|b, or a list as a program prints it."""

import re
from collections.abc import Iterable

from acierto._errors import refusal
from acierto._types import Label

_PRINTED_LIST = re.compile(r"\[(.*)\]|\{(.*)\}|\((|['\"].*|[0-9, ]*)\)|set\(()\)", re.DOTALL)
_ITEM = re.compile(r"'([^']*)'|\"([^\"]*)\"")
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


def _printed_list(cell: str, separator: str) -> list[str] | None:
    found = _PRINTED_LIST.fullmatch(cell.strip())
    if found is None:
        return None
    inner = found[found.lastindex or 0]
    if _ITEM.search(inner) and not _ITEM.sub("", inner).strip(", \n"):
        return [single or double for single, double in _ITEM.findall(inner)]
    if set(inner) & set("[]{}"):
        return None  # several labels, each in brackets of its own
    return inner.split(separator if separator in inner else ",")
