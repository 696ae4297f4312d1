"""An assessment as tables: named columns of equal length."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from acierto._analysis.deciles import Deciles, deciles_for
from acierto._analysis.evaluate.assessment import Assessment
from acierto._analysis.model.base import Model
from acierto._analysis.model.calibration import EDGES, reliability
from acierto._analysis.model.thresholds import threshold_table
from acierto._analysis.records import Estimates
from acierto._analysis.tidy import Columns, columns_of, of_one_type
from acierto._errors import refusal
from acierto._measures.counts import Counts, ratio
from acierto._measures.labels import benefit_at
from acierto._measures.metric import Metric
from acierto._types import Array, Floats

_MOST_CLASSES_IN_A_MATRIX = 1000


class Mistake(NamedTuple):
    truth: int
    predicted: int
    rows: int
    mass: float


def matrix_of(model: Model) -> Array | None:
    """Whole numbers unless the rows are weighted."""
    confusion = model.as_given.confusion
    if confusion is None or model.has_unknown_rows or confusion.classes > _MOST_CLASSES_IN_A_MATRIX:
        return None
    amounts = confusion.amounts
    dense = confusion.dense(amounts.rows if amounts.weight is None else amounts.weight)
    return dense[0, :, : confusion.classes]


def commonest_mistakes(model: Model, most: int) -> list[Mistake]:
    confusion = model.as_given.confusion
    if confusion is None or model.has_unknown_rows:
        return []
    is_answered = confusion.predicted < confusion.classes
    is_mistake = is_answered & (confusion.truth != confusion.predicted)
    cells, amounts = np.flatnonzero(is_mistake), confusion.amounts
    cells = cells[np.argsort(-amounts.mass[cells], kind="stable")[:most]]
    parts = (confusion.truth, confusion.predicted, amounts.rows, amounts.mass)
    return [Mistake(*cell) for cell in zip(*(part[cells].tolist() for part in parts), strict=True)]


def as_counted(model: Model, mass: Floats) -> Array:
    """Masses as whole numbers, unless the rows are weighted."""
    if model.has_unknown_rows:
        return np.full_like(mass, np.nan)
    is_weighted = model.counted.cells.amounts.weight is not None
    return np.array(mass) if is_weighted else np.rint(mass).astype(np.int64)


def metric_table(assessment: Assessment, asked: Sequence[Metric] = ()) -> Columns:
    model, estimates = assessment.model, dict(assessment.metrics)
    for metric in asked:
        estimates[metric.name] = model.estimate(model.as_one_figure(metric))
    return columns_of([{"metric": name, **vars(one)} for name, one in estimates.items()])


def class_table(assessment: Assessment, asked: Sequence[Metric] = ()) -> Columns:
    model, estimates = assessment.model, dict(assessment.classes)
    for metric in asked:
        model.check(metric)
        if not metric.of_one_class:
            raise refusal("errors.rule_not_per_class", rule=metric.name, name=metric.name)
        estimates[metric.name] = model.by_class(metric)
    support = as_counted(model.as_given, model.as_given.support)
    return {"label": of_one_type(model.labels), "support": support, **_with_limits(estimates)}


def slice_table(assessment: Assessment, asked: Sequence[Metric] = ()) -> Columns:
    model, slices = assessment.model, assessment.slices
    if slices is None:
        raise refusal("errors.table_needs_slices")
    estimates = dict(slices.metrics)
    for metric in asked:
        estimates[metric.name] = model.by_group(model.as_one_figure(metric))
    figures = {
        "rows": slices.rows.copy(),
        **({} if slices.clusters is None else {"clusters": slices.clusters.copy()}),
        **_with_limits(estimates),
        "baseline_accuracy": slices.baseline.copy(),
        "weak": slices.is_weak.copy(),
        "small": slices.is_small.copy(),
    }
    names = [f"by_{name}" if name in figures else name for name in slices.groups.names]
    values = map(of_one_type, zip(*slices.groups.values, strict=True))
    return dict(zip(names, values, strict=True)) | figures


def reliability_table(assessment: Assessment, asked: Sequence[Metric] = ()) -> Columns:
    """The bins that hold any rows."""
    scores = assessment.model.scores
    if not (scores and scores.are_probabilities) or asked:
        raise refusal("errors.table_needs_probabilities")
    table = reliability(scores.main_ranking)
    columns = {
        "low": EDGES[:-1],
        "high": EDGES[1:],
        "rows": as_counted(assessment.model, table.mass),
        "mean_score": ratio(table.expected, table.mass),
        "observed": ratio(table.observed, table.mass),
    }
    return {name: values[table.mass > 0] for name, values in columns.items()}


def _thresholds(assessment: Assessment, asked: Sequence[Metric]) -> Columns:
    model = assessment.model
    if model.scores is None or model.kind != "binary":
        raise refusal("errors.table_needs_score")
    model.check_cuts_are_known()
    shown = [
        metric for metric in assessment.class_metrics if not metric.measure.family.needs_scores
    ]
    if assessment.model.costs and any(metric.name == "cost" for metric in asked):
        raise refusal("costs.errors.by_threshold")
    plain = [metric for metric in asked if metric.measure.at_threshold is None]
    table = threshold_table(model.scores.main_ranking, [*shown, *plain])
    if len(plain) < len(asked):  # the decision curve: each row at the odds of its own threshold
        if not model.scores.are_probabilities:
            raise refusal("studies.errors.needs_threshold")
        below_one = np.where(table["threshold"] < 1, table["threshold"], np.nan)
        table["net_benefit"] = benefit_at(
            Counts(*map(table.__getitem__, Counts._fields)), below_one
        )
    return table


def decile_columns(deciles: Deciles) -> Columns:
    sizes = {"rows": deciles.rows.copy(), "positives": deciles.positives.copy()}
    return {"decile": np.arange(len(deciles.rows)) + 1, **sizes, **_with_limits(deciles.figures)}


def decile_table(model: Model, asked: Sequence[Metric] = ()) -> Columns:
    if asked:
        raise refusal("deciles.errors.no_metrics")
    return decile_columns(deciles_for(model))


def _with_limits(estimates: Mapping[str, Estimates]) -> Columns:
    return {
        name + suffix: values.copy()
        for name, one in estimates.items()
        for suffix, values in (("", one.value), ("_low", one.low), ("_high", one.high))
    }


TABLES: Mapping[str, Callable[[Assessment, Sequence[Metric]], Columns]] = {
    "metrics": metric_table,
    "classes": class_table,
    "slices": slice_table,
    "thresholds": _thresholds,
    "reliability": reliability_table,
    "deciles": lambda assessment, asked: decile_table(assessment.model, asked),
}
