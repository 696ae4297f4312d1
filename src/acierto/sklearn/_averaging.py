"""From a table to per-class figures: which counts to use, what 0/0 becomes, and the averages."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from acierto._measures.counts import Counts
from acierto._measures.measure import Measure
from acierto._measures.metric import mean
from acierto._types import Floats, Label
from acierto.sklearn._multilabel import Multilabel
from acierto.sklearn._options import is_between, is_nan
from acierto.sklearn._problems import invalid, warn, warn_undefined
from acierto.sklearn._tabulate import Table
from acierto.sklearn._targets import listed

AVERAGES = ("binary", "micro", "macro", "weighted", "samples", None)
_LACKING = {"precision": "predicted", "recall": "true"}


class StandIn(NamedTuple):
    """What `zero_division` asks for."""

    value: float
    warns: bool


_WARNING_ZERO = StandIn(0.0, warns=True)


class Selection(NamedTuple):
    """The counts that an average is taken over."""

    counts: Counts
    average: str | None
    weights: Floats | None = None

    def measured(self, measure: Measure, stand_in: StandIn) -> Any:
        """A float, or an array if there is no average."""
        values = measure(self.counts)
        if not values.ndim and math.isfinite(values):
            return float(values)
        defined = np.isfinite(values)
        if not defined.all():
            if stand_in.warns:
                self._warn(measure.name)
            values = np.where(defined, values, stand_in.value)
        if self.average in ("macro", "weighted", "samples"):
            values = _mean_of_defined(values, self.weights)
        return values if values.ndim else float(values)

    def _warn(self, name: str) -> None:
        side = _LACKING.get(name, "true or predicted")
        if self.average == "samples":
            where = f"rows with no {side} labels"
        else:
            where = f"labels with no {side} rows"
        warn_undefined(
            f"{name.capitalize()} is 0/0 for {where}, and counts as 0 there. "
            "Pass zero_division to choose the value and silence this warning."
        )


def read_stand_in(zero_division: Any, *, nan_allowed: bool = True) -> StandIn:
    if isinstance(zero_division, str) and zero_division == "warn":
        return _WARNING_ZERO
    if is_between(zero_division, 0, 0) or is_between(zero_division, 1, 1):
        return StandIn(float(zero_division), warns=False)
    if nan_allowed and is_nan(zero_division):
        return StandIn(math.nan, warns=False)
    wanted = "'warn', 0, 1 or NaN" if nan_allowed else "'warn', 0 or 1"
    raise invalid("zero_division", wanted, zero_division)


def select(
    table: Table, average: str | None, labels: Sequence[Label] | None, pos_label: Label = 1
) -> Selection:
    if average == "binary":
        return Selection(_positive_counts(table, pos_label), average)
    if pos_label not in (None, 1):
        warn(
            f"pos_label={pos_label!r} has no effect with average={average!r}. "
            f"For that class alone, pass labels=[{pos_label!r}]."
        )
    if average == "samples":
        if not isinstance(table, Multilabel):
            raise ValueError("average='samples' needs indicator matrices, not one label per row.")
        return Selection(table.counts_by_row(labels), average, table.row_weights)
    return over_labels(table.counts(labels), average)


def over_labels(counts: Counts, average: str | None) -> Selection:
    if average == "micro":
        return Selection(counts.map(lambda values: values.sum(axis=-1)), average)
    return Selection(counts, average, counts.support if average == "weighted" else None)


def _positive_counts(table: Table, pos_label: Label) -> Counts:
    if isinstance(table, Multilabel) or len(table.labels) > 2:
        raise ValueError(
            "average='binary' needs two classes and one label per row. "
            "Pass average='macro', 'micro', 'weighted' or None."
        )
    if pos_label is None or (len(table.labels) == 2 and pos_label not in table.labels):
        raise invalid("pos_label", f"one of the labels ({listed(table.labels)})", pos_label)
    return table.counts_of(pos_label)


def _mean_of_defined(values: Floats, weights: Floats | None) -> Floats:
    """NaN is left out. If what remains weighs nothing, it is averaged without weights."""
    kept = (~np.isnan(values)).astype(np.float64)
    if weights is None:
        return mean(values, kept)
    weights = weights * kept
    return mean(values, np.where(weights.sum(axis=-1, keepdims=True) == 0, kept, weights))
