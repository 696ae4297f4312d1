"""A policy applied to new rows: the columns to add to the list, and what to say of it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from acierto._analysis import findings
from acierto._analysis.apply.forecast import forecast, forecast_metric
from acierto._analysis.apply.selection import Budget, Selection
from acierto._analysis.apply.shift import about_shift, spread_like
from acierto._analysis.model.base import Sample
from acierto._analysis.records import Estimate, Finding
from acierto._policy.record import PolicyRecord
from acierto._policy.rules import Accept, CheapestAction, Cut, PricedRows
from acierto._policy.summary import Spread
from acierto._tally.amounts import Amounts, sum_by
from acierto._tally.ranking import Run
from acierto._tally.rows import Coded
from acierto._tally.scores import sorted_run
from acierto._types import Array, Floats, Ints, Label

_CURVE_POINTS = 200
_DECIMALS = 10  # so that 53.752 is not written as 53.751999999999995


class Group(NamedTuple):
    by: Label
    rows: int
    selected: int
    beyond_budget: int  # rows that pay, and for which the budget has no room
    budget: int | None


@dataclass(frozen=True)
class Application:
    policy: PolicyRecord
    sample: Sample
    path: str
    has_all_rows: bool  # whether the file holds those that were not selected too
    whole: Group
    groups: Sequence[Group]
    actions: Sequence[tuple[Label, int]]  # the rows that get each, for a rule that is no cut
    objective: str  # what `expected` is of
    expected: Estimate
    least_rank: float  # of the selected rows
    highest_below: float  # the best rank that does not pay
    splits_tie: bool
    curve: tuple[Floats, Floats] | None  # rows from the top, and the profit that they should add
    spread: Spread | None  # of the new scores, at the cuts of the old
    findings: tuple[Finding, ...]


@dataclass(frozen=True)
class Applied:
    """What the policy makes of each row."""

    policy: PolicyRecord
    selection: Selection

    @cached_property
    def chances(self) -> Floats | None:
        policy = self.policy
        has_one = policy.positive_index is not None or isinstance(policy.rule, Accept)
        is_known = has_one and policy.has_probabilities
        return policy.probability(self.selection.new.scored) if is_known else None

    @cached_property
    def scores(self) -> Run:
        new = self.selection.new
        scores = self.policy.score(new.scored)
        kept = new.is_whole & ~np.isnan(scores)
        amounts = None if (new.sizes == 1).all() else Amounts(new.sizes[kept])
        return sorted_run(
            scores[kept], amounts, None if new.clusters is None else new.clusters[kept]
        )

    @cached_property
    def choices(self) -> Array:
        return self.policy.choose(self.selection.new.scored)

    def profits(self, places: Ints) -> Floats | None:
        """What flagging each of these rows is expected to add."""
        policy = self.policy
        if isinstance(policy.rule, PricedRows):
            return self.selection.ranks[places]
        if self.chances is None or policy.prices is None or policy.price_columns:
            return None
        return policy.fixed_prices.expected_profit(self.chances[places])

    def added_columns(
        self, places: Ints, ranks: Ints, *, all_rows: bool
    ) -> dict[str, Array | Coded]:
        """For the rows at these places. NaN, or a rank of 0, leaves a cell empty."""
        policy, selection, rule = self.policy, self.selection, self.policy.rule
        columns: dict[str, Array | None] = {}
        if isinstance(rule, Cut):
            is_ranked = selection.new.is_whole[places] & ~selection.is_repeat[places]
            columns["rank"] = ranks * is_ranked
        columns["probability"] = None if self.chances is None else self.chances[places]
        columns["expected_profit"] = self.profits(places)
        if isinstance(rule, CheapestAction):
            own = policy.class_probabilities(selection.new.scored)
            costs = rule.expected_costs(own)
            columns["expected_cost"] = costs.min(axis=1)[places]
            if self.chances is None:
                columns |= {
                    f"probability_{k}": own[places, at] for at, k in enumerate(policy.labels)
                }
        added: dict[str, Array | Coded] = {
            name: values.round(_DECIMALS) for name, values in columns.items() if values is not None
        }
        if all_rows or not isinstance(rule, Cut):
            added["action"] = self._actions(places)
        return added

    def _actions(self, places: Ints) -> Coded:
        selection, rule = self.selection, self.policy.rule
        names: Sequence[Label]
        if isinstance(rule, Cut):
            names = ("accept", "review") if isinstance(rule, Accept) else ("flag", "leave")
            codes = selection.is_left[places].astype(np.int64)
        elif isinstance(rule, CheapestAction):
            names, codes = rule.actions, self.choices[places]
        else:
            sets, codes = np.unique(self.choices[places], axis=0, return_inverse=True)
            labels = np.array(list(map(str, self.policy.labels)))
            names = ["|".join(labels[mask]) for mask in sets]
        codes[selection.is_repeat[places]] = len(names)
        codes[~selection.new.is_whole[places]] = len(names) + 1
        return Coded(codes, [*map(str, names), "repeated", "missing"])


def summarise(
    applied: Applied,
    sample: Sample,
    budget: Budget | None,
    found: Sequence[Finding],
    path: str,
    *,
    all_rows: bool,
) -> Application:
    policy, selection, sampling = applied.policy, applied.selection, sample.sampling
    new, ranks, scores = selection.new, selection.ranks, applied.scores
    stored_as, spreads = new.scored.stored_as, policy.summary.spreads
    groups = _groups(selection, budget)
    rows, selected, beyond = np.sum([group[1:4] for group in groups], axis=0).tolist()
    for_all = None if budget is None or budget.is_for_each_group else int(budget.rows[0])
    return Application(
        policy,
        sample,
        path,
        all_rows,
        Group(None, rows, selected, beyond, for_all),
        [] if new.groups is None else groups,
        _action_counts(applied),
        forecast_metric(policy),
        forecast(policy, selection, applied.chances, sampling),
        float(ranks[selection.chosen[-1]]) if len(selection.chosen) else math.nan,
        float(ranks.max(initial=-math.inf, where=ranks < selection.least_rank)),
        selection.splits_tie,
        _curve(applied),
        spread_like(spreads[0], policy, scores, stored_as) if spreads and scores.total else None,
        findings.most_serious_first([*found, *about_shift(policy, scores, stored_as, sampling)]),
    )


def _groups(selection: Selection, budget: Budget | None) -> list[Group]:
    new, count = selection.new, len(selection.new.group_names)

    def rows_among(chosen: Array) -> list[int]:
        sizes = new.sizes[chosen]
        totals = (
            sizes.sum()[None] if new.groups is None else sum_by(new.groups[chosen], sizes, count)
        )
        return list(totals.tolist())

    parts = (new.is_whole, selection.chosen, selection.candidates[~selection.fits])
    budgets = map(int, budget.rows) if budget and budget.is_for_each_group else [None] * count
    return list(map(Group, new.group_names, *map(rows_among, parts), budgets))


def _action_counts(applied: Applied) -> list[tuple[Label, int]]:
    rule, chosen = applied.policy.rule, applied.selection.chosen
    if isinstance(rule, Cut):
        return []
    sizes, choices = applied.selection.new.sizes[chosen], applied.choices[chosen]
    if isinstance(rule, CheapestAction):
        totals = sum_by(choices, sizes, len(rule.actions))
        return list(zip(rule.actions, totals.tolist(), strict=True))
    return list(zip(applied.policy.labels, (sizes @ choices).tolist(), strict=True))


def _curve(applied: Applied) -> tuple[Floats, Floats] | None:
    selection = applied.selection
    places = np.append(selection.chosen, selection.candidates[~selection.fits])
    if (profits := applied.profits(places)) is None or not len(places):
        return None
    sizes = selection.new.sizes[places]
    stops = np.linspace(0, len(places), _CURVE_POINTS).astype(np.int64)
    stops = np.union1d(stops, [len(selection.chosen)])
    rows, earned = (np.append(0.0, values.cumsum())[stops] for values in (sizes, sizes * profits))
    return rows, earned
