"""The lines that people and programs draw through a table."""

import re
from collections.abc import Iterable, Sequence

RULE_START = r"[-+:| ]*(--|==|__|:-|──|\.\.\.|…)"  # DuckDB reads this pattern too
_RULE = re.compile(rf"(?={RULE_START})[-+=:|_─.… ]+")
_SIGNS = re.compile(r"-{1,4}|\+{1,4}")


def is_rule(texts: Sequence[str]) -> bool:
    """Whether the filled cells of a row are nothing but dashes, dots or the like."""
    return bool(texts) and all(map(_RULE.fullmatch, texts))


def are_signs(texts: Iterable[str]) -> bool:
    """Whether they could be classes, on a scale from --- to +++."""
    return all(map(_SIGNS.fullmatch, texts))
