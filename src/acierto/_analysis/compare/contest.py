"""Each model against the first, metric by metric, on the same rows."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Literal, NamedTuple

from acierto._analysis import findings
from acierto._analysis.compare.rivals import Rivals
from acierto._analysis.evaluate.assessment import refuse_to_assume
from acierto._analysis.model.scores import OneScore
from acierto._analysis.records import Estimate, Finding, Sampling
from acierto._analysis.uncertainty.paired.evidence import Evidence, gap, holm
from acierto._analysis.uncertainty.paired.scores import METHODS
from acierto._errors import refusal
from acierto._measures.catalogue import find, overall
from acierto._measures.counts import Counts
from acierto._measures.labels import Prices
from acierto._measures.metric import Metric
from acierto._tally.counted import Counted
from acierto._types import Label

_OF_TWO = ("accuracy", "precision", "recall", "f1", "balanced_accuracy", "mcc")
_OF_MANY = ("accuracy", "balanced_accuracy", "precision_macro", "recall_macro", "f1_macro", "mcc")
_OF_RANKS = ("roc_auc", "average_precision")
_OF_PROBABILITIES = ("log_loss", "brier")

Verdict = Literal["better", "worse", "undecided"]


@dataclass(frozen=True)
class Difference:
    """A model's value less the reference's. What cannot be given is NaN, and `reason` says why."""

    reference: float
    value: float
    difference: float
    low: float = math.nan
    high: float = math.nan
    p_value: float = math.nan
    method: str | None = None
    verdict: Verdict = "undecided"
    reason: str | None = None

    @property
    def is_tested(self) -> bool:
        return self.method is not None


@dataclass(frozen=True)
class Gate:
    """That a model is not worse than the reference on a metric, beyond chance."""

    model: str
    metric: str
    outcome: Difference

    @property
    def passed(self) -> bool:
        return self.outcome.is_tested and self.outcome.verdict != "worse"


@dataclass(frozen=True)
class Contest:
    counted: Counted
    labels: Sequence[Label]
    positive_index: int | None  # None unless there are two classes
    threshold: float | None  # None unless the predictions were made from scores by one
    sampling: Sampling
    reference: str
    models: Mapping[str, Mapping[str, Difference]]  # the other models, by name and then by metric
    sole_hits: Mapping[str, tuple[int, int]]  # rows only the reference gets right, and only it
    counts: Mapping[str, Counts]  # of each model that makes predictions, the reference too
    asked: tuple[str, ...]  # the metrics that the user named or priced
    gates: tuple[Gate, ...]
    findings: tuple[Finding, ...]  # one about a single model has its name as the value "model"

    @property
    def positive_label(self) -> Label:
        return None if self.positive_index is None else self.labels[self.positive_index]

    def standing(self, model: str) -> str:
        """Over all the metrics: better, worse, mixed, undecided or untested."""
        verdicts = {one.verdict for one in self.models[model].values() if one.is_tested}
        if "better" in verdicts:
            return "mixed" if "worse" in verdicts else "better"
        if "worse" in verdicts:
            return "worse"
        return "undecided" if verdicts else "untested"


class _Trial(NamedTuple):
    reference: Estimate
    rival: Estimate
    evidence: Evidence | str  # or the reason that there is none


def contest(
    rivals: Rivals, asked: Sequence[Metric], gated: Sequence[Metric], prices: Prices | None
) -> Contest:
    priced = [find("profit", prices)] if prices else []
    _check(rivals, [*priced, *asked, *gated], gated)
    added = [overall(metric, rivals.settled.positive_index) for metric in (*priced, *gated, *asked)]
    reference, *others = rivals.models
    # Each model is judged on what it and the reference can give, whatever the others can.
    metrics_of = {
        name: _distinct([*_standard(rivals, place), *added]) for place, name in enumerate(others, 1)
    }
    metrics_of[reference] = _distinct(chain.from_iterable(metrics_of.values()))
    estimates = {
        name: {metric.name: model.estimate(metric) for metric in metrics_of[name]}
        for name, model in rivals.models.items()
    }
    trials = {}
    sole_hits: dict[str, tuple[int, int]] = {}
    for place, name in enumerate(others, 1):
        own = metrics_of[name]
        trials[name], hits = _trials(rivals, place, own, estimates[reference], estimates[name])
        sole_hits |= {name: hits} if hits else {}
    for metric in metrics_of[reference]:
        family = {name: own[metric.name] for name, own in trials.items() if metric.name in own}
        for name, trial in _corrected(family).items():
            trials[name][metric.name] = trial
    models = {
        name: {
            metric.name: _difference(metric, trials[name][metric.name], rivals.sampling)
            for metric in metrics_of[name]
        }
        for name in others
    }
    gated_names = dict.fromkeys(metric.name for metric in gated)
    return Contest(
        rivals.settled.counted,
        rivals.settled.labels,
        rivals.settled.positive_index,
        rivals.threshold,
        rivals.sampling,
        reference,
        models,
        sole_hits,
        {name: model.counts for name, model in rivals.models.items() if model.counts},
        tuple(dict.fromkeys(metric.name for metric in added)),
        tuple(Gate(name, on, models[name][on]) for name in others for on in gated_names),
        findings.most_serious_first(_findings(rivals, metrics_of, estimates)),
    )


def _check(rivals: Rivals, named: Sequence[Metric], gated: Sequence[Metric]) -> None:
    labels, has_positive = rivals.settled.labels, rivals.settled.positive_index is not None
    for metric in named:
        if metric.measure.is_money and not has_positive:
            raise refusal("compare.errors.profit_needs_two", labels=labels)
        for model in rivals.models.values():
            model.check(metric)
    for metric in gated:
        reference = next(iter(rivals.models.values()))
        if metric.of_one_class or reference.scores:
            refuse_to_assume(reference)
        if metric.of_one_class and not has_positive:
            raise refusal("compare.errors.gate_needs_average", name=metric.name)
        if metric.measure.family.needs_scores and metric.name not in METHODS:
            raise refusal("compare.errors.gate_untestable", name=metric.name, tested=list(METHODS))


def _distinct(metrics: Iterable[Metric]) -> list[Metric]:
    return list({metric.name: metric for metric in metrics}.values())


def _standard(rivals: Rivals, place: int) -> list[Metric]:
    names: list[str] = []
    if rivals.have_predictions(place):
        names += _OF_MANY if rivals.settled.positive_index is None else _OF_TWO
    if scores := [model.scores for model in rivals.pair(place) if model.scores]:
        names += _OF_RANKS
        names += _OF_PROBABILITIES if all(one.are_probabilities for one in scores) else ()
    return [find(name) for name in names]


def _trials(
    rivals: Rivals,
    place: int,
    metrics: Sequence[Metric],
    of_reference: Mapping[str, Estimate],
    of_rival: Mapping[str, Estimate],
) -> tuple[dict[str, _Trial], tuple[int, int] | None]:
    """One model's test on each metric, and the rows that only it or the reference gets right."""
    labels = rivals.labels(place) if rivals.have_predictions(place) else None
    scores = rivals.scores(place) if rivals.settled.scores else None

    def trial(metric: Metric) -> _Trial:
        pair = reference, rival = of_reference[metric.name], of_rival[metric.name]
        if undefined := [one for one in pair if math.isnan(one.value)]:
            return _Trial(reference, rival, undefined[0].reason or "empty_denominator")
        paired = scores if metric.measure.family.needs_scores else labels
        assert paired is not None
        return _Trial(reference, rival, paired.evidence(metric, gap(reference.value, rival.value)))

    sole_hits = labels.joint.sole_hits if labels else None
    return {metric.name: trial(metric) for metric in metrics}, sole_hits


def _corrected(trials: Mapping[str, _Trial]) -> dict[str, _Trial]:
    """One metric's trials, allowing for the number of models that were tested on it."""
    tests = {name: t.evidence for name, t in trials.items() if isinstance(t.evidence, Evidence)}
    tests = dict(zip(tests, holm(list(tests.values())), strict=True))
    return {name: t._replace(evidence=tests.get(name, t.evidence)) for name, t in trials.items()}


def _difference(metric: Metric, trial: _Trial, sampling: Sampling) -> Difference:
    reference, value, evidence = trial.reference.value, trial.rival.value, trial.evidence
    untested = Difference(reference, value, gap(reference, value))
    if isinstance(evidence, str):
        return replace(untested, reason=evidence)
    least, most = metric.measure.range
    low, high = evidence.limits(1 - sampling.confidence)
    verdict: Verdict = "undecided"
    if low > 0 or high < 0:
        verdict = "better" if (low > 0) == (metric.measure.better == "higher") else "worse"
    return replace(
        untested,
        low=max(low, least - most),
        high=min(high, most - least),
        p_value=evidence.p_value,
        method=evidence.method,
        verdict=verdict,
    )


def _findings(
    rivals: Rivals,
    metrics_of: Mapping[str, Sequence[Metric]],
    estimates: Mapping[str, Mapping[str, Estimate]],
) -> Iterator[Finding]:
    """What holds of every model is said once; the rest name their model."""
    by_model = {}
    for name, model in rivals.models.items():
        metrics, own = metrics_of[name], estimates[name]
        by_model[name] = [
            *findings.about_input(model),
            *findings.about_order(model, metrics),
            *findings.about_threshold(model),
            *findings.about_undefined(model, metrics, own),
        ]
        if isinstance(model.scores, OneScore):
            by_model[name] += findings.about_one_score(model.scores)
        if "roc_auc" in own and own["roc_auc"].high < 0.5:
            by_model[name].append(findings.warning("score_reversed", roc_auc=own["roc_auc"].value))
    first = next(iter(by_model.values()))
    shared = [one for one in first if all(one in found for found in by_model.values())]
    yield from shared
    for name, found in by_model.items():
        for one in found:
            if one not in shared:
                yield replace(one, values={**one.values, "model": name})
