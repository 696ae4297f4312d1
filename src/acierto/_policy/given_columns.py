"""Columns that a service hands to a policy, which carry names or an index of their own."""

from collections.abc import Mapping
from itertools import combinations
from typing import Any

import numpy as np

from acierto._errors import refusal
from acierto._labels.naming import find_label
from acierto._policy.record import PolicyRecord


def in_policy_order(scores: Any, policy: PolicyRecord) -> Any:
    """Scores with names are taken by name: the policy's columns, or else its classes."""
    wanted, names = policy.columns.score, _names(scores, policy)
    if len(names) < 2 or not all(isinstance(name, str) for name in names):
        return scores
    if not set(wanted) <= set(names):
        is_all = len(wanted) > 1 or policy.positive_index is None
        classes = policy.labels if is_all else [policy.labels[policy.positive_index or 0]]
        places = [find_label(label, names, loosely=True) for label in classes]
        wanted = tuple(names[at] for at in places if at is not None)
    if len(wanted) != len(policy.columns.score):
        found = {"columns": names, "wanted": policy.columns.score, "labels": policy.labels}
        raise refusal("policy.errors.other_columns", **found)
    columns = [np.asarray(scores[name]) for name in wanted]
    return np.stack(columns, axis=-1) if len(columns) > 1 else columns[0]


def _names(scores: Any, policy: PolicyRecord) -> list[Any]:
    """A pandas Series is one row if the policy reads several scores, and otherwise a column."""
    if isinstance(scores, Mapping):
        return list(scores)
    is_row = hasattr(scores, "iloc") and len(policy.columns.score) > 1
    for attribute in ("column_names", "columns", *["index"] * is_row):
        if hasattr(type(scores), attribute):
            return list(getattr(scores, attribute))
    return []


def check_aligned(**columns: Any) -> None:
    indexes = {name: one.index for name, one in columns.items() if hasattr(one, "iloc")}
    for (first, own), (second, other) in combinations(indexes.items(), 2):
        if not own.equals(other) and len(own) == len(other) and own.isin(other).all():
            raise refusal("errors.index_order", first=first, second=second)
