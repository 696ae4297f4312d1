"""Labels that the user names in an option, to give them another name or to call them missing."""

import re
from collections.abc import Iterable, Sequence

from acierto._labels.identity import has_text
from acierto._labels.spelling import as_number, tidy
from acierto._types import Label

Renames = tuple[tuple[Label, Label], ...]  # each old name, and its new one

# What training loops, statistics packages and Weka write where there is no label.
_PLACEHOLDER = re.compile(r"-100|-99+|[.?-]+|[0-9]+:\?")


def typed(label: Label) -> Label:
    """One value for a label and its spellings in a flag or a file: 1, "1" and " 1.0" give 1."""
    if isinstance(label, float):
        return str(label)
    if not isinstance(label, str):
        return label
    number = as_number(text := tidy(label))
    return text if number is None else number


def among(levels: Iterable[Label], named: Sequence[Label], *, exact: bool) -> set[Label]:
    """The levels that are one of the named labels."""
    spelling = str if exact else typed
    wanted = set(map(spelling, named))
    return {level for level in levels if spelling(level) in wanted} if wanted else set()


def renamed(
    columns: Sequence[Sequence[Label]], renames: Renames, *, exact: bool
) -> list[list[Label]]:
    """Each column's levels under their new names. A level is renamed once, so names can swap."""
    spelling = str if exact else typed
    name_of = {spelling(old): new for old, new in renames}
    kept = [x for levels in columns for x in levels if x is not None and spelling(x) not in name_of]
    if kept and not has_text(kept):  # a flag can only spell a number as text
        name_of = {old: typed(new) if isinstance(new, str) else new for old, new in name_of.items()}
    return [[x if x is None else name_of.get(spelling(x), x) for x in levels] for levels in columns]


def looks_like_placeholder(label: Label) -> bool:
    return _PLACEHOLDER.fullmatch(str(label)) is not None
