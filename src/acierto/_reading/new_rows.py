"""Reading the rows that a policy is applied to. They need no truth."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from acierto._analysis.apply.selection import Budget, NewRows
from acierto._errors import InputError, refusal
from acierto._labels.renaming import typed
from acierto._policy.policy import classes_of
from acierto._policy.record import PolicyRecord, Scored
from acierto._policy.rules import Accept, PricedRows
from acierto._reading.policy_columns import same_column, score_columns
from acierto._sources.lists_of_one import only_item
from acierto._sources.reading import (
    ReadingOptions,
    bad_number,
    missing_labels,
    missing_levels,
    no_rows,
    settings_for,
)
from acierto._sources.table import Table
from acierto._tally.counting import BadNumberError
from acierto._tally.rows import Coded
from acierto._tally.schema import PRICE_ROLES, Columns, Role
from acierto._tally.slice_groups import groups_of
from acierto._tally.streams import Wanted, whole_columns
from acierto._types import Floats, Ints, Label, Mask


def columns_for(policy: PolicyRecord, table: Table, by: str | None) -> Columns:
    old = policy.columns
    amounts = policy.price_columns if isinstance(policy.rule, PricedRows) else {}
    prices: dict[str, Any] = {price: same_column(table, name) for price, name in amounts.items()}
    return Columns(
        truth="",
        score=score_columns(policy, table),
        predicted=() if old.predicted is None else (same_column(table, old.predicted),),
        by=() if by is None else (by,),
        count=old.count if old.count in table.columns else None,
        cluster=old.cluster if old.cluster in table.columns else None,
        **prices,
    )


def read_new_rows(
    policy: PolicyRecord, table: Table, columns: Columns, options: ReadingOptions
) -> NewRows:
    named = [pair for pair in columns.named("key", "number", "amount") if pair[0] is not Role.TRUTH]
    read = _read(table, [Wanted(name, role) for role, name in named])
    by_role = {role: read[Wanted(name, role)] for role, name in named}
    scores = np.column_stack([read[Wanted(name, Role.SCORE)] for name in columns.score])
    reader = _Reader(policy, table, columns, options)
    given, is_whole = None, np.ones(len(scores), bool)
    if columns.predicted:
        given, is_whole = reader.classes(by_role[Role.PREDICTED])
    # An answer that is no class often comes with no confidence, and is not accepted anyway.
    answered = np.True_ if given is None else given >= 0
    for role, name in columns.named("number", "amount"):
        values = read[Wanted(name, role)]
        is_bad = role.valid.rejects(values)
        if role is not Role.COUNT and options.missing_value:
            is_bad |= np.isin(values, _numbers_among(options.missing_value))
        is_whole &= ~reader.dropped(name, role, is_bad & answered if role is Role.SCORE else is_bad)
    if not is_whole.any():
        raise refusal("apply.errors.all_dropped", source=table.name)
    reader.check_scale(scores, is_whole & answered)
    amounts = {role.value: by_role[role] for role in PRICE_ROLES if role in by_role}
    settings = settings_for(table, options)
    groups = groups_of(columns.by, [by_role[Role.BY]], settings) if columns.by else None
    return NewRows(
        Scored(scores, given, amounts, table.score_type(columns.score[0])),
        by_role[Role.COUNT].astype(np.int64) if columns.count else np.ones(len(scores), np.int64),
        is_whole,
        clusters=by_role[Role.CLUSTER].codes if columns.cluster else None,
        groups=groups.of_cell if groups else None,
        group_names=[name for (name,) in groups.values] if groups else [None],
    )


def _numbers_among(codes: Sequence[Label]) -> list[float]:
    """Such as the 9999 that an export writes where there is no score."""
    return [one for one in map(typed, codes) if isinstance(one, int | float)]


def budget_in(table: Table, column: str, new: NewRows) -> Budget:
    """A column gives each group's budget in every one of its rows."""
    (values,) = _read(table, [Wanted(column, Role.COUNT)]).values()
    if Role.COUNT.valid.rejects(values).any():
        spot = table.find_bad_number(column, Role.COUNT)
        raise refusal("apply.errors.bad_budget", place=spot.place, column=column, rows=spot.rows)
    groups = np.zeros(len(values), np.int64) if new.groups is None else new.groups
    budgets = values[np.unique(groups, return_index=True)[1]]
    if len(odd := np.flatnonzero(budgets[groups] != values)):
        group, key = groups[odd[0]], "budgets_differ" if new.groups is None else "in_group"
        amounts = {"first": int(budgets[group]), "second": int(values[odd[0]])}
        raise refusal(f"apply.errors.{key}", column=column, group=new.group_names[group], **amounts)
    return Budget(budgets, new.groups is not None)


def _read(table: Table, wanted: Sequence[Wanted]) -> Mapping[Wanted, Any]:
    if not (stream := table.stream(wanted)).size:
        raise no_rows(table)
    return whole_columns(stream)


@dataclass(frozen=True)
class _Reader:
    policy: PolicyRecord
    table: Table
    columns: Columns
    options: ReadingOptions

    def classes(self, answers: Coded) -> tuple[Ints, Mask]:
        """Each row's predicted class, or -1 for none, and whether the row can be judged."""
        table, (column,), labels = self.table, self.columns.predicted, self.policy.labels
        given = classes_of(self.policy, list(map(only_item, answers.levels)))[answers.codes]
        if isinstance(self.policy.rule, Accept):
            return given, np.ones(len(given), bool)
        strays = [answers.levels[code] for code in np.unique(answers.codes[given < 0])]
        missing = self._missing(strays)
        if others := [level for level in strays if level not in missing]:
            spot = {"place": table.find_labels(column, others[:1]).place, "column": column}
            raise refusal("errors.apply_other_answer", value=others[0], labels=labels, **spot)
        if missing and self.options.missing != "drop":
            raise missing_labels(table, column, missing, "errors.apply_lacks_prediction")
        return given, given >= 0

    def dropped(self, column: str, role: Role, is_bad: Mask) -> Mask:
        """Only a number that is missing may be passed over, and only on request."""
        if not is_bad.any():
            return is_bad
        if role is Role.COUNT:
            raise self._bad_number(column, role)
        # The numbers do not tell an empty cell from a wrong one, so the cells are read again.
        (cells,) = _read(self.table, [Wanted(column, Role.BY)]).values()
        levels = [cells.levels[code] for code in np.unique(cells.codes[is_bad])]
        missing = self._missing(levels)
        if wrong := [level for level in levels if level not in missing]:
            if not missing and role is not Role.SCORE:  # the advice for a score names --score
                raise self._bad_number(column, role)
            raise missing_labels(self.table, column, wrong, "apply.errors.wrong_number")
        if self.options.missing != "drop":
            raise missing_labels(self.table, column, missing, "apply.errors.missing_number")
        return is_bad

    def check_scale(self, scores: Floats, is_judged: Mask) -> None:
        scale = self.policy.scale.valid
        if (is_outside := scale.rejects(scores) & is_judged[:, None]).any():
            row, at = np.argwhere(is_outside)[0]
            found = {"column": self.columns.score[at], "value": float(scores[row, at])}
            ends = {"least": scale.least, "most": scale.most}
            raise refusal("errors.apply_other_scale", source=self.table.name, **found, **ends)

    def _missing(self, levels: Sequence[Label]) -> set[Label]:
        return missing_levels(self.table, levels, self.options) | ({""} & set(levels))

    def _bad_number(self, column: str, role: Role) -> InputError:
        fault = BadNumberError(role, self.columns.of(role).index(column))
        return bad_number(self.table, self.columns, fault)
