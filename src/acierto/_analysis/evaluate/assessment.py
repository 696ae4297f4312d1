"""The whole judgement of one model: metrics, baselines, slices, requirements and findings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from acierto._analysis import findings
from acierto._analysis.evaluate.baselines import Baselines, baselines
from acierto._analysis.evaluate.slices import Slices, slices_of
from acierto._analysis.model.multilabel import multilabel
from acierto._analysis.model.single_label import SingleLabel, single_label
from acierto._analysis.model.subject import Subject
from acierto._analysis.records import Estimate, Estimates, Finding, Sampling
from acierto._analysis.rules import Requirement, Rule
from acierto._errors import refusal
from acierto._measures.catalogue import find, overall
from acierto._measures.metric import Metric
from acierto._tally.amounts import sum_by
from acierto._tally.counted import Counted
from acierto._tally.task import settle
from acierto._types import Floats

_CORE = ("precision", "recall", "f1")
_WHOLE = ("accuracy", "balanced_accuracy", "mcc", "kappa")
_AVERAGED = tuple(f"{name}_{how}" for how in ("macro", "micro", "weighted") for name in _CORE)
OF_TWO_CLASSES = (*_CORE, "f2", "specificity", "npv", *_WHOLE)
_OF_LABELS = {
    "binary": OF_TWO_CLASSES,
    "multiclass": (*_WHOLE, *_AVERAGED),
    "multilabel": ("accuracy", "hamming_loss", *_AVERAGED, *(f"{name}_samples" for name in _CORE)),
}
_OF_PROBABILITIES = ("log_loss", "brier", "calibration_error")


@dataclass(frozen=True)
class Assessment:
    subject: Subject
    metrics: Mapping[str, Estimate]
    asked: tuple[str, ...]  # the metrics that the user added, which every report shows
    class_metrics: tuple[Metric, ...]
    support: Floats  # of each class, weighted
    baselines: Baselines
    slices: Slices | None
    requirements: tuple[Requirement, ...]
    findings: tuple[Finding, ...]

    @cached_property
    def classes(self) -> Mapping[str, Estimates]:
        return {metric.name: self.subject.by_class(metric) for metric in self.class_metrics}

    def finding(self, code: str) -> Finding | None:
        return next((finding for finding in self.findings if finding.code == code), None)


def subject_of(counted: Counted, sampling: Sampling) -> Subject:
    if counted.layout.multilabel:
        return multilabel(counted, sampling)
    return single_label(settle(counted), sampling)


def assess(
    subject: Subject, asked: Sequence[Metric] = (), rules: Sequence[Rule] = ()
) -> Assessment:
    for metric in (*asked, *(rule.metric for rule in rules)):
        subject.check(metric)
    if any(_depends_on_positive(subject, rule) for rule in rules):
        refuse_to_assume(subject)
    added = [overall(metric, subject.positive_index) for metric in asked]
    added += [_gated(subject, rule) for rule in rules if rule.label is None]
    metrics = list({metric.name: metric for metric in (*_standard(subject), *added)}.values())
    estimates = {metric.name: subject.estimate(metric) for metric in metrics}
    support = _support(subject)
    reference = baselines(subject, [*metrics, find("accuracy")], support)
    slices = slices_of(subject, subject.groups, metrics) if subject.groups else None
    commonest = subject.labels[int(support.argmax())]
    found = [
        *findings.about_input(subject),
        *findings.about_order(subject, metrics),
        *findings.about_labels(subject, estimates, reference, commonest),
        *findings.about_scores(subject, estimates),
        *findings.about_threshold(subject),
        *findings.about_default_threshold(subject, estimates),
        *findings.about_undefined(subject, metrics, estimates),
        *(slices.findings() if slices else ()),
    ]
    return Assessment(
        subject,
        estimates,
        tuple(dict.fromkeys(metric.name for metric in added)),
        _class_metrics(subject, asked),
        support,
        reference,
        slices,
        tuple(_requirement(subject, rule, estimates) for rule in rules),
        findings.most_serious_first(found),
    )


def refuse_to_assume(subject: Subject) -> None:
    if isinstance(subject, SingleLabel) and subject.settled.positive_assumed:
        raise refusal("errors.positive_needed", labels=subject.labels)


def _depends_on_positive(subject: Subject, rule: Rule) -> bool:
    uses_scores = rule.metric.measure.family.needs_scores or subject.threshold is not None
    return uses_scores or (rule.metric.of_one_class and rule.label is None)


def _standard(subject: Subject) -> list[Metric]:
    metrics = [find(name) for name in _OF_LABELS[subject.task]] if subject.counts else []
    if subject.only_calibration:
        return [*metrics, find("calibration_error")]
    if subject.scores is None:
        return metrics
    curves = [
        overall(find(name), subject.positive_index) for name in ("roc_auc", "average_precision")
    ]
    if subject.task != "binary":
        curves.append(replace(curves[1], name="average_precision"))
    return [*metrics, *curves, *map(find, _OF_PROBABILITIES)]


def _class_metrics(subject: Subject, asked: Sequence[Metric]) -> tuple[Metric, ...]:
    names = list(_CORE) if subject.counts else []
    if subject.scores and not subject.only_calibration and subject.task != "binary":
        names += ["roc_auc", "average_precision"]
    names += [metric.name for metric in asked if metric.of_one_class]
    return tuple(map(find, dict.fromkeys(names)))


def _gated(subject: Subject, rule: Rule) -> Metric:
    if rule.metric.of_one_class and subject.positive_index is None:
        raise refusal("errors.metric_needs_class", name=rule.metric.name, label=subject.labels[0])
    return rule.metric


def _support(subject: Subject) -> Floats:
    if isinstance(subject, SingleLabel):
        return sum_by(subject.settled.truth, subject.settled.amounts.mass, len(subject.labels))
    if subject.counts:
        return subject.counts.support
    assert subject.scores is not None
    return np.array([ranking.positives.total for ranking in subject.scores.rankings])


def _requirement(subject: Subject, rule: Rule, estimates: Mapping[str, Estimate]) -> Requirement:
    place = rule.class_in(subject.labels)
    estimate = (
        estimates[rule.metric.name] if place is None else subject.by_class(rule.metric)[place]
    )
    value = getattr(estimate, rule.part)
    return Requirement(rule, value, bool(rule.holds(np.asarray(value))))
