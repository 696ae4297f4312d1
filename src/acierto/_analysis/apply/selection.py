"""Choosing among new rows: the best first, each id once, within the budgets."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from acierto._policy.record import PolicyRecord, Scored
from acierto._policy.rules import Cut
from acierto._tally.scores import sort_in_place
from acierto._types import Array, Floats, Ints, Label, Mask


@dataclass(frozen=True)
class NewRows:
    """Every row of the table, in its order."""

    scored: Scored
    sizes: Ints  # how many rows each stands for
    is_whole: Mask  # false where a row is passed over for a missing number
    ids: Array | None = None  # equal where rows share an id
    clusters: Ints | None = None
    groups: Ints | None = None
    group_names: Sequence[Label] = (None,)


@dataclass(frozen=True)
class Budget:
    rows: Floats  # one amount for all the rows, or one for each group
    is_for_each_group: bool = False


@dataclass(frozen=True)
class Selection:
    new: NewRows
    ranks: Floats  # what a cut is set against; all zero for a rule that is none
    least_rank: float  # that may be listed
    is_repeat: Mask  # a better row has the same id
    candidates: Ints  # the places of the rows that pay, best first
    fits: Mask  # for each candidate, whether the budget has room for it
    splits_tie: bool

    @cached_property
    def chosen(self) -> Ints:
        return self.candidates[self.fits]

    @cached_property
    def is_left(self) -> Mask:
        """The rows that were judged and not chosen."""
        is_left = self.new.is_whole & ~self.is_repeat
        is_left[self.chosen] = False
        return is_left

    def listed(self, *, all_rows: bool) -> tuple[Ints, Ints]:
        """The places to write, group by group, and the rank of each within its group."""
        places = self.chosen
        if all_rows:
            others = self.is_repeat | ~self.new.is_whole
            left = best_first(np.flatnonzero(self.is_left), self.ranks)
            places = np.concatenate([places, left, np.flatnonzero(others)])
        if (groups := self.new.groups) is None:
            return places, np.arange(1, len(places) + 1)
        places = places[groups[places].argsort(kind="stable")]
        return places, _running_totals(np.ones(len(places), np.int64), groups[places])


def select(policy: PolicyRecord, new: NewRows, budget: Budget | None) -> Selection:
    rule = policy.rule
    ranks, least = np.zeros(len(new.sizes)), 0.0
    if isinstance(rule, Cut):
        # A threshold that a budget raised suits only as many rows as the old ones were.
        threshold = rule.threshold if budget is None else rule.floor
        ranks, least = policy.ranks(new.scored), policy.cut(threshold, new.scored.stored_as)
    is_repeat = _repeats(new, ranks)
    candidates = best_first(np.flatnonzero((ranks >= least) & new.is_whole & ~is_repeat), ranks)
    fits, splits_tie = np.ones(len(candidates), bool), False
    if budget is not None:
        fits, splits_tie = _within(budget, new, candidates, ranks)
    return Selection(new, ranks, least, is_repeat, candidates, fits, splits_tie)


def best_first(places: Ints, ranks: Floats) -> Ints:
    """Rows that tie keep their order."""
    return places[sort_in_place(0.0 - ranks[places])]


def _repeats(new: NewRows, ranks: Floats) -> Mask:
    is_repeat = np.zeros(len(ranks), bool)
    if new.ids is not None:
        order = best_first(np.flatnonzero(new.is_whole), ranks)
        is_repeat[order] = True
        is_repeat[order[np.unique(new.ids[order], return_index=True)[1]]] = False
    return is_repeat


def _within(budget: Budget, new: NewRows, candidates: Ints, ranks: Floats) -> tuple[Mask, bool]:
    """Which candidates fit, and whether a budget ends among rows that tie."""
    of_row = new.groups if budget.is_for_each_group else None
    groups = np.zeros_like(candidates) if of_row is None else of_row[candidates]
    order = groups.argsort(kind="stable")
    places, groups = candidates[order], groups[order]
    fitting = _running_totals(new.sizes[places], groups) <= budget.rows[groups]
    ends = fitting[:-1] & ~fitting[1:] & (np.diff(groups) == 0)
    fits = np.empty_like(fitting)
    fits[order] = fitting
    return fits, bool((ranks[places[:-1][ends]] == ranks[places[1:][ends]]).any())


def _running_totals(sizes: Ints, groups: Ints) -> Ints:
    """They start again with each group. The groups must ascend."""
    totals = sizes.cumsum()
    return np.asarray(totals - (totals - sizes)[groups.searchsorted(groups)])
