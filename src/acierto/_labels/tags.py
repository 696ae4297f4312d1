"""The tags that mark entities token by token: O, B-PER, I-PER and their like."""

import re
from collections.abc import Iterable

from acierto._types import Label

# The prefixes that each scheme allows. With no scheme, CoNLL's lenient rules allow them all.
SCHEMES = {"iob2": "BI", "iobes": "BIES", "bilou": "BILU", None: "BIESLU"}
OUTSIDE = "O"
UNTYPED = "_"  # the type of a bare B or I

_TAG = re.compile(r"([BIESLU])(?:-(.+))?")


def prefix_and_type(tag: Label, scheme: str | None = None) -> tuple[str, str] | None:
    """None if it is no tag of the scheme."""
    if tag == OUTSIDE:
        return OUTSIDE, UNTYPED
    found = _TAG.fullmatch(tag) if isinstance(tag, str) else None
    return (found[1], found[2] or UNTYPED) if found and found[1] in SCHEMES[scheme] else None


def is_typed_tag(label: Label) -> bool:
    return prefix_and_type(label) is not None and len(label) > 1


def are_tags(labels: Iterable[Label]) -> bool:
    """Bare letters may be grades or blood groups, so some tag must have a type."""
    distinct = set(labels)
    return all(map(prefix_and_type, distinct)) and any(map(is_typed_tag, distinct))
