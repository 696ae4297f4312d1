"""What a model that knows nothing would score on the same rows."""

from collections.abc import Sequence

import numpy as np

from acierto._analysis.model.base import Model
from acierto._analysis.model.multilabel import Multilabel, of_row_sums, row_terms
from acierto._analysis.model.single_label import SingleLabel
from acierto._measures.counts import Counts, ratio
from acierto._measures.measure import Family
from acierto._measures.metric import Metric
from acierto._measures.scores import Forecasts
from acierto._types import Floats

Baselines = dict[str, dict[str, float]]


def guessing(support: Floats, shares: Floats) -> Counts:
    """The expected counts of answering each class with these chances, whatever the row."""
    others = support.sum(axis=-1, keepdims=True) - support
    return Counts(support * shares, others * shares, support * (1 - shares), others * (1 - shares))


def always_commonest(support: Floats) -> Counts:
    commonest = np.arange(support.shape[-1]) == support.argmax(axis=-1, keepdims=True)
    return guessing(support, commonest.astype(np.float64))


def baselines(model: Model, metrics: Sequence[Metric]) -> Baselines:
    if model.kind == "entities":
        return {}  # guessing finds next to none
    if model.only_acts:
        return {}  # they answer with classes, which this model may not
    of_labels = [m for m in metrics if m.measure.family in (Family.CLASS, Family.MARGINS)]
    if isinstance(model, Multilabel):
        return {"nothing": _predicting_nothing(model, of_labels)}
    positive_index, support = model.positive_index or 0, model.support
    plans = {"majority": always_commonest(support)}
    if model.kind == "binary":
        plans["everybody"] = guessing(support, np.eye(2)[positive_index])
    plans["random"] = guessing(support, support / support.sum())
    together = Counts(*np.stack(list(plans.values()), axis=1))
    values = {metric.name: metric(together, positive_index).tolist() for metric in of_labels}
    found = {plan: {name: row[at] for name, row in values.items()} for at, plan in enumerate(plans)}
    for metric in metrics:
        if (value := _without_skill(metric, support, model.positive_index)) is not None:
            found["random"][metric.name] = value
        if metric.measure.is_money and model.has_row_prices:
            for plan, counts in plans.items():
                found[plan][metric.name] = profit_by_chance(model, metric, counts)
    if model.has_unknown_rows:  # so is the size of each class
        return {plan: dict.fromkeys(figures, np.nan) for plan, figures in found.items()}
    return found


def profit_by_chance(model: Model, profit: Metric, guessed: Counts) -> float:
    """The profit of flagging as many rows as these counts do, at random."""
    own = guessed.of(model.positive_index or 0)
    if isinstance(model, SingleLabel) and model.has_row_prices:
        return model.row_profit(profit).if_flagging(float(own.flagged / own.total))
    return float(profit.measure(own))


def _predicting_nothing(model: Multilabel, metrics: Sequence[Metric]) -> dict[str, float]:
    def silenced(c: Counts) -> Counts:
        return Counts(0 * c.tp, 0 * c.fp, c.support, c.fp + c.tn)

    def value(metric: Metric) -> Floats:
        if model.counts and metric.average in ("macro", "weighted"):
            return metric(silenced(model.counts))
        terms = np.array(row_terms(metric, silenced(model.by_row)))
        return of_row_sums(metric, terms @ model.counted.cells.amounts.mass)

    return {metric.name: float(value(metric)) for metric in metrics}


def _without_skill(metric: Metric, support: Floats, positive_index: int | None) -> float | None:
    """A score metric when every row is given the classes' own frequencies."""
    shares = ratio(support, support.sum())
    if (declared := metric.measure.without_skill) == "prevalence":
        return None if metric.average or positive_index is None else float(shares[positive_index])
    if metric.measure.family is Family.ROWS and metric.measure.needs_probabilities:
        every = (
            np.broadcast_to(shares, (len(shares), len(shares))) if positive_index is None else None
        )
        return float(metric.measure(Forecasts(shares, every)) @ shares)
    return declared
