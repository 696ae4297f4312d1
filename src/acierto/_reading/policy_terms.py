"""What a policy settles when later rows are judged under it: columns, classes and prices."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from acierto._analysis.model.cost_table import Costs
from acierto._errors import refusal
from acierto._labels.naming import find_label
from acierto._measures.labels import Prices
from acierto._measures.metric import Metric
from acierto._messages import Option
from acierto._reading.inputs import Input
from acierto._reading.options import is_per_row, metrics_of, prices_of
from acierto._tally.counted import Counted

if TYPE_CHECKING:  # a call with no policy starts sooner without it
    from acierto._policy.record import PolicyRecord


@dataclass(frozen=True)
class Terms:
    """A call's policy, if it has one, and the prices in force."""

    policy: "PolicyRecord | None"
    prices: Prices | None
    by_row: Mapping[str, Any]  # the column or array given for each price that the policy reads so
    paths: tuple[str, ...] = ()

    @classmethod
    def of(cls, given: Any, amounts: Mapping[str, Any]) -> Self:
        """A policy's prices stand. Only an amount for each row may be given again."""
        stated = (amounts.get(name) for name in vars(Prices()))
        if given is None:
            return cls(None, prices_of(*stated), {})
        from acierto._reading.policy_columns import policy_given

        found = policy_given(given)
        policy, paths = found._record, found._paths
        for name, amount in amounts.items() if policy.prices else ():
            if amount is not None and not (name in policy.price_columns and is_per_row(amount)):
                raise refusal("policy.errors.settled", option=Option(name))
        by_row = {name: amounts.get(name) for name in policy.price_columns}
        return cls(policy, policy.prices or prices_of(*stated), by_row, paths)

    def for_reading(self, given: Input) -> Input:
        if (policy := self.policy) is None:
            return given
        settings, positive = given.options.settings, policy.positive_index
        stated = find_label(settings.positive, policy.labels, loosely=True)
        clashes = {
            "threshold": settings.threshold is not None,
            "predicted": given.roles.predicted is not None and policy.columns.predicted is None,
            "positive": settings.positive is not None and stated != positive,
        }
        if clash := next((name for name, holds in clashes.items() if holds), None):
            raise refusal("policy.errors.settled", option=Option(clash))
        is_confidence = settings.score_is_confidence or bool(policy.scale.confidence_out_of)
        settings = replace(
            settings,
            positive=None if positive is None else policy.labels[positive],
            threshold=policy.reading_threshold,
            rename=settings.rename or policy.rename,
            exact_labels=settings.exact_labels or policy.exact_labels,
            score_is_confidence=is_confidence,
        )
        options = replace(given.options, settings=settings, policy=policy)
        return replace(given, roles=replace(given.roles, **self.by_row), options=options)

    def check_goes_by_row(self, **options: object) -> None:
        """Single rows are judged again by a threshold, which not every policy is."""
        if self.policy and self.policy.plain_threshold is None:
            for name in (name for name, value in options.items() if value is not None):
                raise refusal("policy.errors.not_by_row", option=Option(name))

    @property
    def money(self) -> list[Metric]:
        """The metric that the policy's prices or costs give, if it has any."""
        return metrics_of("cost" if self.costs() else self.prices and "profit", self.prices)

    def costs(self, stated: Costs | None = None) -> Costs | None:
        if self.policy is None:
            return stated
        from acierto._policy.rules import CheapestAction

        if not isinstance(rule := self.policy.rule, CheapestAction):
            return stated
        if stated is not None:
            raise refusal("policy.errors.settled", option=Option("costs"))
        return Costs("policy", self.policy.labels, rule.actions, np.array(rule.costs))

    def decided(self, counted: Counted) -> Counted:
        if self.policy is None:
            return counted
        from acierto._analysis.model.under_policy import under_policy

        decided = under_policy(counted, self.policy)
        _check_amounts_came_first(decided, self.policy)
        return decided


def _check_amounts_came_first(decided: Counted, policy: "PolicyRecord") -> None:
    from acierto._analysis.decide.row_prices import column_known_afterwards
    from acierto._policy.rules import PricedRows

    is_ranked_by_amount = isinstance(policy.rule, PricedRows) and decided.layout.has_truth
    if is_ranked_by_amount and (column := column_known_afterwards(decided)):
        raise refusal("policy.errors.leaked_amount", column=column)
