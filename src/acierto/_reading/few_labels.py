"""The columns and options of rows of which only some have a truth."""

from dataclasses import replace
from typing import Any

from acierto._errors import refusal
from acierto._labels.spelling import fold
from acierto._messages import Option
from acierto._sources.reading import ReadingOptions
from acierto._sources.table import Table
from acierto._tally.labelling import SHEET_STRATUM, SHEET_TRUTH, SHEET_WEIGHT
from acierto._tally.schema import Role, Roles

Given = Roles[Any, Any, Any]
_ROLES = (Role.JUDGE, Role.STRATA)


def with_estimate_implied(roles: Given, options: ReadingOptions) -> ReadingOptions:
    """A judge and strata have no other use."""
    named = [role for role in _ROLES if getattr(roles, role) is not None]
    if named and options.missing not in ("error", "estimate"):
        other = Option("missing", options.missing)
        raise refusal("few_labels.other_missing", option=Option(named[0]), other=other)
    return replace(options, missing="estimate") if named else options


def with_design_of(
    table: Table, roles: Given, options: ReadingOptions
) -> tuple[Given, ReadingOptions]:
    """A sheet says how its rows were drawn. Of two sides, only one need have a judge or strata."""
    for role in _ROLES:
        name = getattr(roles, role)
        if options.is_one_side and isinstance(name, str) and not _may_name(name, table):
            roles = roles.with_role(role, ())
    design = {Role.STRATA: SHEET_STRATUM, Role.WEIGHT: SHEET_WEIGHT}
    absent = [column for column in design.values() if column not in table.columns]
    if len(absent) == len(design):
        return roles, options
    if absent:
        raise refusal("few_labels.sheet.column_absent", source=table.name, column=absent[0])
    for role, column in design.items():
        if getattr(roles, role) not in (None, column):
            raise refusal("few_labels.sheet.own_design", option=Option(role), column=column)
        roles = roles.with_role(role, (column,))
    if options.missing == "drop" and not options.is_one_side:
        option = Option("missing", "drop")
        raise refusal("few_labels.sheet.own_design", option=option, column=SHEET_WEIGHT)
    if roles.truth is None and SHEET_TRUTH in table.columns:
        roles = replace(roles, truth=SHEET_TRUTH)
    return roles, replace(options, missing="estimate")


def _may_name(name: str, table: Table) -> bool:
    return name.isdecimal() or fold(name) in map(fold, table.columns)
