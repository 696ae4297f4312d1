"""A threshold for each label of rows that have several."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from acierto._analysis import findings, usual_metrics
from acierto._analysis.decide.forecast import on_as_many_rows
from acierto._analysis.decide.label_search import LabelSearch, over_labels
from acierto._analysis.decide.recalibration import moved_by
from acierto._analysis.decide.recommendation import SelectedRows
from acierto._analysis.model.multilabel import Multilabel
from acierto._analysis.model.thresholds import check_varies, confusion_at, counts_at
from acierto._analysis.records import Estimate, Finding, changed
from acierto._analysis.uncertainty.intervals.fixed_classes import Rate, plausible_counts
from acierto._analysis.uncertainty.labels import CLASS_RATES
from acierto._errors import refusal
from acierto._measures.catalogue import find, overall
from acierto._measures.counts import Counts
from acierto._measures.measure import Family
from acierto._measures.metric import Metric
from acierto._tally.counted import DEFAULT_THRESHOLD
from acierto._tally.precision import ScoreType, cut_for
from acierto._types import Floats, Label, Mask

FEWEST_FOR_OWN = 20  # rows with a label, and without it; fewer choose a threshold by luck
_USUAL = [
    find(f"{name}_{how}") for how in ("macro", "micro") for name in ("precision", "recall", "f1")
]


@dataclass(frozen=True)
class LabelChoice:
    model: Multilabel
    objective: Metric
    thresholds: Floats  # NaN gives no row the label
    shared: float  # the best single threshold
    has_own: Mask
    counts: Counts  # of each label
    metrics: Mapping[str, Estimate]
    long_run: Estimate
    expected: Estimate
    rivals: Mapping[str, float]  # the objective at the "shared" threshold, and at the "default"
    shared_on_new_rows: float
    findings: tuple[Finding, ...]
    selection: SelectedRows | None = None
    feasible = True
    requirements = ()

    @property
    def by_label(self) -> dict[Label, float | None]:
        cuts = (None if math.isnan(one) else one for one in self.thresholds.tolist())
        return dict(zip(self.model.labels, cuts, strict=True))

    @property
    def stored_as(self) -> ScoreType:
        return _stored_as(self.model)

    @property
    def gains_nothing(self) -> bool:
        """Whether one threshold for all the labels should do as well on new rows."""
        lead = self.expected.value - self.shared_on_new_rows
        return (lead if self.objective.measure.better == "higher" else -lead) <= 0

    def estimate(self, name: str) -> Estimate:
        metric = overall(find(name), None)
        if metric.measure.family.needs_scores:
            self.model.check(metric)
            return self.model.estimate(metric)
        _check_is_of_labels(metric)
        return _without_limits(metric, self.counts)


def choose_thresholds(model: Multilabel, objective: Metric) -> LabelChoice:
    objective = overall(objective, None)
    check_varies(replace(objective, average=None))
    _check_is_of_labels(objective)
    if objective.measure.better == "neither":
        raise refusal("decide.errors.no_direction", name=objective.name)
    if model.scores is None:
        raise refusal("errors.decide_needs_score")
    rankings = model.scores.rankings
    if not model.support.any():
        raise refusal("errors.no_labels_in_sets")
    fewest = np.array(
        [min(run.effective_rows if run.total else 0 for run in one) for one in rankings]
    )
    search = LabelSearch(rankings, objective, fewest.round(6) >= FEWEST_FOR_OWN)
    shared, own = search.best()

    def at(thresholds: Floats) -> Counts:
        each = map(counts_at, rankings, thresholds[:, None])
        return Counts(*np.concatenate(list(each), axis=1))

    counts, plans = at(own), {"shared": shared}
    if model.scores.are_probabilities:
        plans["default"] = np.full_like(own, cut_for(DEFAULT_THRESHOLD, _stored_as(model)))
    shown = usual_metrics.distinct([objective, *_USUAL, find("hamming_loss")])
    metrics = {one.name: _without_limits(one, counts) for one in shown}
    rivals = {name: float(over_labels(objective, at(cuts))) for name, cuts in plans.items()}
    if math.isnan(tuned := metrics[objective.name].value):
        raise refusal("decide.errors.always_undefined", name=objective.name)

    # Tuning never makes a plan look worse than it is, so a gain on other rows is noise.
    worse = np.minimum if objective.measure.better == "higher" else np.maximum
    of_shared, of_own = worse(
        search.on_new_rows(model.sampling.generator()), [rivals["shared"], tuned]
    ).tolist()
    values = over_labels(objective, _plausible(model, own, counts))
    low, high = np.fmin.reduce(values, initial=tuned), np.fmax.reduce(values, initial=tuned)
    long_run = moved_by(Estimate(tuned, low, high, "cross_validation"), of_own - tuned)
    long_run = changed(long_run, lambda figures: figures.clip(*objective.measure.range))
    if math.isnan(of_own) or model.clusters == 1:
        long_run = Estimate(math.nan, reason="few_rows")
    area = {"roc_auc_macro": model.estimate(find("roc_auc_macro"))}
    return LabelChoice(
        model,
        objective,
        own,
        float(shared[0]),
        search.has_own,
        counts,
        metrics | area,
        long_run,
        on_as_many_rows(long_run, objective.measure.range),
        rivals,
        of_shared,
        findings.most_serious_first(
            findings.about(findings.Case(replace(model, counts=None), area))
        ),
    )


def _stored_as(model: Multilabel) -> ScoreType:
    return next(iter(model.counted.layout.score_types), "float64")


def _plausible(model: Multilabel, thresholds: Floats, counts: Counts) -> Counts:
    """Every label errs the same way at once, so that the limits hold however they correlate."""
    assert model.scores is not None
    confusions = map(confusion_at, model.scores.rankings, thresholds[:, None])
    estimators = [model.sampling.labels(confusion, 1) for confusion in confusions]

    def of_each(metric: Metric) -> Rate:
        parts = zip(*(one.rate(metric) for one in estimators), strict=True)
        share, rows, deviate = (np.hstack(part) for part in parts)
        return Rate(np.nan_to_num(share), np.fmax(rows, 1.0), np.fmax(deviate, model.sampling.z))

    recall, specificity = map(of_each, CLASS_RATES)
    return plausible_counts(counts, recall, specificity, 0.0)


def _without_limits(metric: Metric, counts: Counts) -> Estimate:
    value = float(over_labels(metric, counts))
    return Estimate(value, reason="empty_denominator" if math.isnan(value) else "no_valid_interval")


def _check_is_of_labels(metric: Metric) -> None:
    """A tally keeps each label's scores apart, and so not which of them share a row."""
    measure = metric.measure
    is_mean = measure.family is Family.CLASS and metric.average != "samples"
    if not (is_mean or measure.hit_of_a_set == "each_label") or metric.true_classes_only:
        raise refusal("label_thresholds.errors.of_rows", name=metric.name)
