"""Finding in a later table the columns that a policy reads."""

import os
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from acierto._errors import refusal
from acierto._labels.spelling import fold
from acierto._reading.columns.facts import Facts
from acierto._sources.reading import ReadingOptions
from acierto._sources.table import Table
from acierto._sources.vectors import vector_of
from acierto._tally.schema import Roles

if TYPE_CHECKING:
    from acierto._policy.policy import Policy
    from acierto._policy.record import PolicyRecord


def score_columns(policy: "PolicyRecord", table: Table) -> tuple[str, ...]:
    return tuple(same_column(table, name, policy.scale.width) for name in policy.columns.score)


def same_column(table: Table, name: str, width: int = 0) -> str:
    """`width` is how many scores each old row had, if the name is that of one of them."""
    vector = vector_of(name)
    if vector != name and vector in table.columns and (elements := table.spread(vector)):
        if len(elements) != width:
            sizes = {"count": len(elements), "width": width}
            raise refusal("errors.apply_other_width", source=table.name, column=vector, **sizes)
        return name
    found = [name] if name in table.columns else [c for c in table.columns if fold(c) == fold(name)]
    if len(found) != 1:
        raise refusal(
            "errors.apply_lacks_column", source=table.name, column=name, columns=table.columns
        )
    return found[0]


def policy_given(given: Any) -> "Policy":
    """From a Policy, a Decision, a path, or the dict that a decision's JSON holds."""
    from acierto._policy.policy import Policy

    found = getattr(given, "policy", given)
    if isinstance(found, str | os.PathLike | Mapping):
        return Policy.load(found)
    if not isinstance(found, Policy):
        raise refusal("apply.errors.not_a_policy", kind=type(found).__name__)
    return found


def with_policy_columns(
    table: Table, roles: Roles[Any, Any, Any], options: ReadingOptions
) -> Roles[Any, Any, Any]:
    """A role that the user left open goes to the column that had it in the policy's rows."""
    if (policy := options.policy) is None:
        return roles
    from acierto._policy.rules import LabelThresholds

    old = policy.columns
    needed = {"predicted": old.predicted, **policy.price_columns}
    usual = {
        "truth": old.truth,
        "count": old.count,
        "cluster": not options.no_cluster and old.cluster,
    }
    found: dict[str, Any] = {role: name for role, name in usual.items() if name in table.columns}
    for role, name in needed.items():
        if name is not None and getattr(roles, role) is None:
            found[role] = same_column(table, name)
    if isinstance(policy.rule, LabelThresholds):
        if old.truth is not None and "truth" in found:  # or else each label has its own columns
            _check_separator(table, old.truth, options)
            if set(old.score) <= set(table.columns):
                found["score"] = dict(zip(policy.labels, old.score, strict=True))
    elif roles.score is None:
        names = score_columns(policy, table)
        found["score"] = list(
            dict.fromkeys(n if n in table.columns else vector_of(n) for n in names)
        )
    return replace(
        roles, **{role: one for role, one in found.items() if getattr(roles, role) is None}
    )


def _check_separator(table: Table, truth: str, options: ReadingOptions) -> None:
    if options.multilabel:
        return
    if all(isinstance(cell, str | None) for cell in Facts(table).first.values[truth]):
        raise refusal("policy.errors.needs_separator", column=truth)
