"""The same metrics for each slice, and which slices do worse than chance explains."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from acierto._analysis.evaluate.baselines import always_commonest
from acierto._analysis.evaluate.shortfall import (
    FEWEST_OF_A_CLASS,
    FEWEST_ROWS,
    Proportion,
    is_traded,
    shortfall,
    tested_metrics,
)
from acierto._analysis.findings import finding
from acierto._analysis.model.base import Model
from acierto._analysis.model.entities import Entities
from acierto._analysis.model.multilabel import Multilabel
from acierto._analysis.model.single_label import SingleLabel
from acierto._analysis.records import Estimates, Finding, Limits, reason_at
from acierto._analysis.uncertainty.design import Design
from acierto._analysis.uncertainty.intervals.wilson import newcombe, wilson
from acierto._measures.catalogue import find
from acierto._measures.counts import ratio
from acierto._measures.metric import Metric
from acierto._tally.amounts import sum_by
from acierto._tally.slice_groups import Groups
from acierto._types import Floats, Ints, Label, Mask

_GAP_METRICS = ("accuracy", "recall", "fpr", "precision", "flag_rate")


@dataclass(frozen=True)
class Weakness:
    """One metric, tested in each slice against all the other rows."""

    metric: str
    value: Floats
    rest: Floats
    is_weak: Mask
    is_traded: Mask  # weak, but it saves as many errors on the other class

    @property
    def is_worse(self) -> Mask:
        return self.is_weak & ~self.is_traded

    @property
    def worst(self) -> int | None:
        """The slice that a finding names: one that only trades, if none is plainly worse."""
        among = self.is_worse if self.is_worse.any() else self.is_weak
        return int(np.where(among, self.value, np.inf).argmin()) if among.any() else None


@dataclass(frozen=True)
class Slices:
    model: Model
    groups: Groups
    rows: Ints
    examples: Ints  # the rows, or else the clusters
    class_examples: Ints | None  # the same by true class; None for multilabel rows
    metrics: Mapping[str, Estimates]
    baseline: Floats  # the accuracy of each slice's commonest class, or of predicting no label
    weaknesses: Sequence[Weakness]
    is_weak: Mask
    is_small: Mask

    @cached_property
    def gaps(self) -> Mapping[str, Estimates]:
        """Each slice less all the other rows, with intervals that all hold at once."""
        model, slices = self.model, len(self.rows)
        if model.counts is None or slices < 2 or model.kind == "entities" or model.only_acts:
            return {}
        names = _GAP_METRICS if model.kind == "binary" else _GAP_METRICS[:1]
        # Of two slices, one's gap is the other's with its sign changed.
        strict = model.slice_sampling.for_tests(len(names) * (slices if slices > 2 else 1))
        return {name: _gaps(model, find(name), strict) for name in names}

    @property
    def clusters(self) -> Ints | None:
        return None if self.model.cluster_of_cell is None else self.examples

    @property
    def only_trades(self) -> Mask:
        is_worse: Mask = np.any([one.is_worse for one in self.weaknesses], axis=0)
        return self.is_weak & ~is_worse

    @property
    def leading(self) -> Weakness:
        """What the slices are sorted by: the first metric on which any is worse."""
        return max(self.weaknesses, key=lambda one: (one.is_worse.any(), one.is_weak.any()))

    def weakest_first(self, most: int) -> Ints:
        """By the leading metric, and those too small to judge last.

        Where not all fit, room goes first to those that findings name, and to other weak ones.
        """
        order = np.lexsort((np.nan_to_num(self.leading.value, nan=np.inf), self.is_small))
        named = [one.worst for one in self.weaknesses if one.worst is not None]
        kept = np.lexsort((~self.is_weak[order], ~np.isin(order, named)))[:most]
        return order[np.sort(kept)]

    def where(self, place: int) -> dict[str, Label]:
        return dict(zip(self.groups.names, self.groups.values[place], strict=True))

    def findings(self) -> list[Finding]:
        return [
            finding("weak_slice", **self._values(one, one.worst))
            for one in self.weaknesses
            if one.worst is not None
        ]

    def _values(self, weakness: Weakness, worst: int) -> dict[str, object]:
        values = {
            "kind": "plain",
            "by": self.where(worst),
            "metric": weakness.metric,
            "value": float(weakness.value[worst]),
            "rest": float(weakness.rest[worst]),
            "rows": int(self.rows[worst]),
            "weak_slices": int(weakness.is_weak.sum()),
            "traded_slices": int(weakness.is_traded.sum()),
            "slices": len(self.rows),
        }
        # Only two classes with predictions have two weaknesses, and the positives' is the first.
        is_of_positives = len(self.weaknesses) == 2 and weakness is self.weaknesses[0]
        if is_of_positives and "accuracy" in self.metrics:
            # Where positives are rare, a good accuracy can hide that they are missed.
            accuracy = self.metrics["accuracy"].value
            if accuracy[worst] > np.average(np.nan_to_num(accuracy), weights=self.rows):
                values |= {"kind": "hidden", "accuracy": float(accuracy[worst])}
        if weakness.is_traded[worst]:
            (other,) = (one for one in self.weaknesses if one is not weakness)
            values |= {
                "kind": f"{values['kind']}_trade",
                "other_metric": other.metric,
                "other_value": float(other.value[worst]),
                "other_rest": float(other.rest[worst]),
            }
        return values


def slices_of(model: Model, groups: Groups, metrics: Sequence[Metric]) -> Slices:
    count, amounts = len(groups.values), model.counted.cells.amounts
    rows = model.slice_rows
    estimates = {metric.name: model.by_group(metric) for metric in metrics}
    clusters = model.clusters_in(groups.of_cell, count)
    examples, class_examples = rows if clusters is None else clusters, None
    is_small = (rows < FEWEST_ROWS) | (examples < FEWEST_OF_A_CLASS)
    if isinstance(model, SingleLabel):
        classes = len(model.labels)
        cells = groups.of_cell * classes + model.task.truth
        by_class = amounts.summed(cells, count * classes)
        baseline = find("accuracy")(always_commonest(by_class.mass.reshape(count, classes)))
        clusters = model.clusters_in(cells, count * classes)
        class_examples = (by_class.rows if clusters is None else clusters).reshape(count, classes)
        if model.estimated:
            class_examples, baseline = _as_labelled(model, count)
            examples = class_examples.sum(axis=1)
            is_small |= examples < FEWEST_ROWS
        if model.positive_index is not None:
            is_small |= class_examples[:, model.positive_index] < FEWEST_OF_A_CLASS
    elif isinstance(model, Entities):
        baseline = np.full(count, np.nan)
        is_small |= model.true_by_slice < FEWEST_OF_A_CLASS
    else:
        assert isinstance(model, Multilabel)
        empty = amounts.mass * (model.by_row.support == 0)
        baseline = ratio(*(sum_by(groups.of_cell, mass, count) for mass in (empty, amounts.mass)))
    weaknesses = [_by_cost(estimates["cost"])] if model.only_acts else _weaknesses(model, count)
    is_weak = np.any([weakness.is_weak for weakness in weaknesses], axis=0)
    is_small &= ~is_weak
    return Slices(
        model,
        groups,
        rows,
        examples,
        class_examples,
        estimates,
        baseline,
        weaknesses,
        is_weak,
        is_small,
    )


def _by_cost(cost: Estimates) -> Weakness:
    """Puts the dearest slices first, and tests none."""
    never = np.zeros(len(cost.value), bool)
    return Weakness("cost", -cost.value, np.full(len(never), np.nan), never, never)


def _as_labelled(model: SingleLabel, count: int) -> tuple[Ints, Floats]:
    """Each slice's labelled rows of each class, and the share of its commonest class."""
    rows, classes = model.task.population, len(model.labels)
    assert rows is not None
    assert rows.groups is not None
    known = rows.truth >= 0
    cells = (rows.groups.of_cell * classes + rows.truth)[known]
    labelled = sum_by(cells, rows.amounts.rows[known], count * classes).reshape(count, classes)
    own = (model.sliced or model).task
    assert own.groups is not None
    mass = sum_by(own.groups.of_cell * classes + own.truth, own.amounts.mass, count * classes)
    baseline = find("accuracy")(always_commonest(mass.reshape(count, classes)))
    is_known = model.counts is None or ~np.isnan(model.by_group(find("accuracy")).value)
    return labelled, np.where(is_known & labelled.any(axis=1), baseline, np.nan)


def _weaknesses(model: Model, count: int) -> list[Weakness]:
    names = tested_metrics(model.kind)
    strict = model.slice_sampling.for_one_sided(count * len(names))
    if model.counts is None:
        return [_ranking_weakness(model, strict)]
    if isinstance(model, Entities):
        return [_entity_weakness(replace(model, sampling=strict))]
    estimator = replace(model.estimator(by_group=True), sampling=strict)
    values, rows = np.stack([estimator.against_rest(find(name)) for name in names], axis=-1)
    own, rest = map(Proportion, values, rows)
    is_weak = shortfall(own, rest) > strict.z
    if model.runs:  # the gap may be the luck of these runs
        is_weak &= np.stack([_gaps(model, find(name), strict).high < 0 for name in names], axis=-1)
    shares = (estimator.share(find(name), estimator.confusion.counts) for name in names)
    mass = np.stack([share.whole for share in shares if share], axis=-1)
    traded = is_weak & is_traded(own, rest, mass, model.sampling.z)
    if traded.any() and model.scores and not model.only_calibration:
        # Where the scores rank worse, no threshold would win back what was lost.
        traded &= ~_ranking_weakness(model, model.slice_sampling.for_one_sided(1)).is_weak[:, None]
    by_metric = (part.T for part in (own.value, rest.value, is_weak, traded))
    return list(map(Weakness, names, *by_metric))


def _ranking_weakness(model: Model, strict: Design) -> Weakness:
    """With no threshold, a slice is weak if its whole interval is below the others' mean AUC."""
    metric = find("roc_auc" if model.kind == "binary" else "roc_auc_macro")
    areas = model.for_slices(
        lambda run: run.scores_by_group(metric, _at_level(run, strict)), (0, 1), strict
    )
    sizes = np.array([part.main_ranking.size for part in model.group_scores])
    sizes[np.isnan(areas.value)] = 0
    value, low = (np.nan_to_num(part) * sizes for part in (areas.value, areas.low))
    rest, rest_low = (ratio(part.sum() - part, sizes.sum() - sizes) for part in (value, low))
    # The mean of several slices is surer than each of them, by the root of their number.
    margin = (rest - rest_low) / max(1, int(np.count_nonzero(sizes)) - 1) ** 0.5
    is_weak = rest - areas.value > np.hypot(areas.high - areas.value, margin)
    return Weakness(metric.name, areas.value, rest, is_weak, np.zeros_like(is_weak))


def _entity_weakness(model: Entities) -> Weakness:
    """The other slices' F1 is the mean of theirs, each weighed by its true and marked entities."""
    own, counts = model.by_group(find("f1_micro")), model.by_label
    sizes = (counts.support + counts.flagged).sum(axis=1)
    hits, reach = (np.nan_to_num(part) * sizes for part in (own.value, own.value - own.low))
    rest, others = ratio(hits.sum() - hits, sizes.sum() - sizes), sizes.sum() - sizes
    margin = ratio(np.sqrt(np.maximum(reach @ reach - reach**2, 0)), others)
    is_weak = rest - own.value > np.hypot(own.high - own.value, margin)
    return Weakness("f1_micro", own.value, rest, is_weak, np.zeros_like(is_weak))


def _gaps(model: Model, metric: Metric, strict: Design) -> Estimates:
    def of(run: Model) -> Estimates:
        estimator = run.judged_by(metric).estimator(by_group=True)
        estimator = replace(estimator, sampling=_at_level(run, strict))
        return _gap(*estimator.against_rest(metric), strict.z)

    return model.for_slices(of, (-1, 1), strict)


def _at_level(model: Model, strict: Design) -> Design:
    return replace(model.slice_sampling, confidence=strict.confidence)


def _gap(values: Floats, rows: Floats, z: float) -> Estimates:
    own, rest = (Estimates(v, *wilson(v, n, z), {}) for v, n in zip(values, rows, strict=True))
    gap, (below, above) = own.value - rest.value, newcombe(own, rest)
    limits = Limits(gap - below, gap + above, "newcombe")
    return Estimates.within(gap, limits, reason_at(np.isnan(limits.low), "no_valid_interval"))
