"""A decision as plain values, and the arithmetic that turns scores into actions."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from acierto._errors import refusal
from acierto._labels.naming import find_label
from acierto._labels.renaming import Renames, among, typed
from acierto._measures.labels import Prices
from acierto._policy.calibration import Calibration, class_probabilities
from acierto._policy.prediction_rule import PredictionRule
from acierto._policy.prices import RowPrices, with_fixed
from acierto._policy.rules import (
    Accept,
    CheapestAction,
    Cut,
    LabelThresholds,
    PolicyRule,
    PricedRows,
    Threshold,
)
from acierto._policy.summary import Summary
from acierto._tally.counted import DEFAULT_THRESHOLD
from acierto._tally.precision import ScoreType, as_printed, cut_for
from acierto._tally.schema import Valid
from acierto._types import Array, Floats, Ints, Label


@dataclass(frozen=True)
class PolicyColumns:
    """The names that the columns had. Later tables need only those that the rule reads."""

    score: tuple[str, ...]  # one, or one for each label in their order
    truth: str | None = None
    predicted: str | None = None  # only where the rule needs the model's answer
    count: str | None = None
    cluster: str | None = None
    gain: str | None = None
    cost: str | None = None
    miss_cost: str | None = None


@dataclass(frozen=True)
class Scale:
    """What the scores mean."""

    stored_as: ScoreType = "float64"
    are_probabilities: bool = True
    confidence_out_of: float | None = None  # 1 or 100, if a score is confidence in the answer
    least: float | None = None  # a score beyond these two is on another scale
    most: float | None = None
    width: int = 1  # how many scores each row had, of which the rule may read only one

    @cached_property
    def valid(self) -> Valid:
        least, most = self.least, self.most
        return Valid(-math.inf if least is None else least, math.inf if most is None else most)


class Scored(NamedTuple):
    """Rows as a policy reads them."""

    scores: Floats  # a row for each row, and a column for each of the policy's score columns
    given: Ints | None = None  # the class that the model answered, or -1 for none
    amounts: Mapping[str, Floats] = {}  # the prices that are columns
    stored_as: ScoreType = "float64"


@dataclass(frozen=True)
class PolicyRecord:
    objective: str
    labels: tuple[Label, ...]
    positive_index: int | None  # None unless there are two classes
    columns: PolicyColumns
    scale: Scale
    rule: PolicyRule
    summary: Summary
    calibration: Calibration | None = None
    prices: Prices | None = None  # those that are the same for every row; 0 where one is a column
    budget: int | None = None
    rename: Renames = ()
    exact_labels: bool = False

    @cached_property
    def price_columns(self) -> dict[str, str]:
        named = ((name, getattr(self.columns, name)) for name in RowPrices._fields)
        return {name: column for name, column in named if column is not None}

    @cached_property
    def model(self) -> PredictionRule:
        """How the model's own answers come from these columns."""
        width, scale = len(self.columns.score), self.scale
        return PredictionRule(
            self.positive_index,
            None if self.columns.predicted else DEFAULT_THRESHOLD,
            np.arange(width) if width > 1 else None,
            self.positive_index or 0 if width > 1 else 0,
            scale.stored_as,
            scale.confidence_out_of,
        )

    @property
    def reused_names(self) -> list[Label]:
        """The classes that `rename` gives to other rows, so that renaming twice would go wrong."""
        changed = [old for old, new in self.rename if typed(old) != typed(new)]
        return [one for one in self.labels if among([one], changed, exact=self.exact_labels)]

    @property
    def has_probabilities(self) -> bool:
        return self.calibration is not None or self.scale.are_probabilities

    @property
    def plain_threshold(self) -> float | None:
        """The threshold on the score that flags the same rows, if there is one."""
        if isinstance(self.rule, Threshold) and self.rule.threshold is not None:
            return self.cut(self.rule.threshold, "float64")
        return None

    @property
    def reading_threshold(self) -> float | None:
        """Any threshold makes a reader take sets of labels from the scores, at `label_cuts`."""
        return DEFAULT_THRESHOLD if isinstance(self.rule, LabelThresholds) else self.plain_threshold

    def score(self, rows: Scored) -> Floats:
        """One number for each row, whose spread shows whether the model's outputs have moved."""
        if isinstance(self.rule, Accept):
            return self.model.confidence(rows.scores, rows.given)
        if self.positive_index is None:
            return np.asarray(rows.scores.max(axis=1))
        return self.model.positive_score(rows.scores, rows.given)

    def probability(self, rows: Scored) -> Floats:
        """Of the positive class, or of an accepted answer; or else a column for each label."""
        is_one = isinstance(self.rule, Accept) or self.positive_index is not None
        scores = self.score(rows) if is_one else rows.scores
        return scores if self.calibration is None else self.calibration.probability(scores)

    def class_probabilities(self, rows: Scored) -> Floats:
        return class_probabilities(self.probability(rows), self.positive_index)

    @cached_property
    def fixed_prices(self) -> RowPrices:
        """As bare numbers, which serve for any number of rows."""
        return RowPrices(**vars(self.prices or Prices()))

    def row_prices(self, rows: Scored) -> RowPrices:
        return with_fixed(rows.amounts, self.prices or Prices(), len(rows.scores))

    def ranks(self, rows: Scored) -> Floats:
        """What a cut is set against. It is NaN where a row can never be chosen."""
        if not isinstance(self.rule, PricedRows):
            return self.score(rows)
        prices = self.fixed_prices._replace(**rows.amounts)
        return prices.expected_profit(self.probability(rows))

    def cut(self, threshold: float | None, stored_as: ScoreType) -> float:
        """The least rank that reaches a threshold. A score of 0.7 reaches 0.7 in any precision."""
        if threshold is None:
            return math.nan
        if isinstance(self.rule, PricedRows) or stored_as == self.scale.stored_as == "float64":
            return threshold
        printed = min(threshold, float(as_printed(np.array([threshold]), self.scale.stored_as)[0]))
        if isinstance(self.rule, LabelThresholds):
            return cut_for(printed, stored_as)
        model = self.model
        if isinstance(self.rule, Accept) and model.class_columns is None:
            # Confidence is ranked as stored, and a lone probability by its opposite too.
            model = replace(model, confidence_scale=None if model.confidence_scale else 1)
        return model.cut(printed, stored_as)

    def choose(self, rows: Scored) -> Array:
        """Whether each row is chosen, or the place of its action, or a mask of its labels."""
        rule = self.rule
        if isinstance(rule, Cut):
            return self.ranks(rows) >= self.cut(rule.threshold, rows.stored_as)
        if isinstance(rule, CheapestAction):
            return rule.choose(self.class_probabilities(rows))
        return rows.scores >= self.label_cuts(self.labels, rows.stored_as)

    def label_cuts(self, labels: Sequence[Label], stored_as: ScoreType) -> list[float]:
        """The least score that gives a row each of these labels."""
        if not isinstance(self.rule, LabelThresholds):
            raise refusal("policy.errors.other_task")
        places = [find_label(label, self.labels, loosely=True) for label in labels]
        if None in places or len(places) != len(self.labels):
            raise refusal("policy.errors.other_scores", columns=labels, labels=self.labels)
        return [self.cut(self.rule.thresholds[at or 0], stored_as) for at in places]
