"""Columns that a service hands to a policy, which carry names or an index of their own."""

import re
from collections.abc import Mapping
from itertools import combinations
from typing import Any

import numpy as np

from acierto._errors import refusal
from acierto._labels.naming import find_label
from acierto._policy.record import PolicyRecord


def in_policy_order(scores: Any, policy: PolicyRecord) -> Any:
    """Scores with names are taken by name: the policy's columns, or else its classes."""
    if isinstance(scores, np.ma.MaskedArray):
        return scores.filled(np.nan) if scores.dtype.kind == "f" else (scores * 1.0).filled(np.nan)
    if hasattr(scores, "_asdict"):
        scores = scores._asdict()
    elif isinstance(scores, list | tuple):
        return [in_policy_order(row, policy) for row in scores]
    elif hasattr(getattr(scores, "dtype", None), "to_schema"):  # a Polars column of structs
        scores = scores.struct.unnest()
    wanted, names = policy.columns.score, _names(scores, policy)
    if not (names and all(isinstance(name, str) for name in names)):
        return scores
    if len(names) == len(wanted) == 1 and not _names_other_class(names[0], policy):
        return scores[names[0]]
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


def _names_other_class(name: str, policy: PolicyRecord) -> bool:
    if policy.positive_index is None or name in policy.columns.score:
        return False
    other = policy.labels[1 - policy.positive_index]
    return find_label(other, re.split(r"[\W_]+", name)[-1:], loosely=True) is not None


def _names(scores: Any, policy: PolicyRecord) -> list[Any]:
    """A pandas Series is one row if the policy reads several scores, and otherwise a column."""
    if isinstance(scores, Mapping):
        return list(scores)
    if hasattr(scores, "collect"):  # a lazy frame holds no numbers yet
        return []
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
