"""What a weak spot's rows have in common, as data and in words."""

from collections.abc import Mapping, Sequence
from typing import Any

from acierto._messages import Message, message

# {"column": ...} and then "value" (None if missing), "other_than" for the rare values of a
# column, "is_not" for its unreadable cells, or "from" and "below", where None is an open end.
Condition = Mapping[str, Any]


def in_words(conditions: Sequence[Condition]) -> list[Message]:
    return [_worded(condition) for condition in conditions]


def _worded(condition: Condition) -> Message:
    name = condition["column"]
    if "other_than" in condition:
        return message("explore.where.rare", name=name)
    if "is_not" in condition:
        return message(f"explore.where.{condition['is_not']}.unreadable", name=name)
    if "value" in condition:
        kind = "missing" if condition["value"] is None else "value"
        return message(f"explore.where.{kind}", name=name, value=condition["value"])
    start, below = condition["from"], condition["below"]
    ends = "below" if start is None else "from" if below is None else "between"
    kind = "date" if isinstance(start or below, str) else "number"
    return message(f"explore.where.{kind}.{ends}", name=name, start=_end(start), below=_end(below))


def _end(end: object) -> object:
    """Four digits take no separator, since they may be a year."""
    return str(end) if isinstance(end, int) and abs(end) < 10_000 else end
