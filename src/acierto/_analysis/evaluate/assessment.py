"""The whole judgement of one model: metrics, baselines, slices, requirements and findings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from acierto._analysis import findings, usual_metrics
from acierto._analysis.deciles import Deciles, deciles_for
from acierto._analysis.evaluate.baselines import Baselines, baselines
from acierto._analysis.evaluate.judge import JudgeReport, judge_report
from acierto._analysis.model.base import Model
from acierto._analysis.records import Estimate, Estimates, Finding
from acierto._analysis.rules import Requirement, Rule
from acierto._analysis.tidy import Columns
from acierto._errors import refusal
from acierto._measures.catalogue import find, overall
from acierto._measures.labels import Prices
from acierto._measures.metric import Metric
from acierto._measures.wording import companions
from acierto._types import Label

if TYPE_CHECKING:  # loaded only by the calls that need them, so that the others start sooner
    from acierto._analysis.evaluate.slice_gates import SliceGate
    from acierto._analysis.evaluate.slices import Slices
    from acierto._analysis.explore.exploration import Exploration


@dataclass(frozen=True)
class Assessment:
    model: Model
    metrics: Mapping[str, Estimate]
    asked: tuple[str, ...]  # the metrics that the user added, which every report shows
    class_metrics: tuple[Metric, ...]
    baselines: Baselines
    slices: "Slices | None"
    requirements: tuple[Requirement, ...]
    findings: tuple[Finding, ...]
    prices: Prices | None = None
    deciles: Deciles | None = None
    slice_gates: tuple["SliceGate", ...] = ()
    exploration: "Exploration | None" = None
    dropped_slices: Sequence[tuple[Label, ...]] = ()  # sought only for the gates of slices
    error_rows: Columns | None = None

    @cached_property
    def classes(self) -> Mapping[str, Estimates]:
        return {metric.name: self.model.by_class(metric) for metric in self.class_metrics}

    @cached_property
    def judge(self) -> JudgeReport | None:
        return judge_report(self.model, self.metrics.get("accuracy"))

    @property
    def flat_prices(self) -> Prices | None:
        """The prices, if they are the same for every row and so can price any threshold."""
        return None if self.model.has_row_prices else self.prices

    def finding(self, code: str) -> Finding | None:
        return next((finding for finding in self.findings if finding.code == code), None)


def assess(
    model: Model,
    asked: Sequence[Metric] = (),
    rules: Sequence[Rule] = (),
    *,
    prices: Prices | None = None,
    deciles: bool = False,
    slice_rules: Sequence[Rule] = (),
    exploration: "Exploration | None" = None,
) -> Assessment:
    if slice_rules and model.groups is None:
        raise refusal("slices.gate.needs_slices")
    if deciles and model.runs:
        raise refusal("runs.errors.deciles")
    all_rules = (*rules, *slice_rules)
    asked = [find("profit", prices), *asked] if prices else asked
    asked = [*asked, *(other for _, other in companions(asked) if model.counts)]
    asked = [find("cost"), *asked] if model.costs else asked
    for metric in (*asked, *(rule.metric for rule in all_rules)):
        model.check(metric)
    if prices or any(_depends_on_positive(model, rule) for rule in all_rules):
        model.check_positive_is_known()
    added = [overall(metric, model.positive_index) for metric in asked]
    added += [model.as_one_figure(rule.metric) for rule in all_rules if rule.label is None]
    added = list(map(model.bound, added))
    metrics = usual_metrics.distinct([*usual_metrics.for_evaluation(model), *added])
    of_classes = [*usual_metrics.for_each_class(model), *(m for m in asked if m.of_each_class)]
    estimates = {metric.name: model.estimate(metric) for metric in metrics}
    reference = baselines(model, usual_metrics.distinct([*metrics, find("accuracy")]))
    slices, gates = _slices_and_gates(model, metrics, slice_rules)
    found = [
        *findings.about(findings.Case(model, estimates, metrics, reference)),
        *(slices.findings() if slices else ()),
        *(exploration.findings() if exploration else ()),
    ]
    return Assessment(
        model,
        estimates,
        tuple(dict.fromkeys(metric.name for metric in added)),
        tuple(usual_metrics.distinct(of_classes)),
        reference,
        slices,
        tuple(_requirement(model, rule, estimates) for rule in rules),
        findings.most_serious_first(found),
        prices,
        deciles_for(model) if deciles else None,
        slice_gates=gates,
        exploration=exploration,
    )


def _slices_and_gates(
    model: Model, metrics: Sequence[Metric], rules: Sequence[Rule]
) -> tuple["Slices | None", tuple["SliceGate", ...]]:
    if model.groups is None:
        return None, ()
    from acierto._analysis.evaluate.slice_gates import slice_gate
    from acierto._analysis.evaluate.slices import slices_of

    slices = slices_of(model, model.groups, metrics)
    return slices, tuple(slice_gate(slices, rule) for rule in rules)


def _depends_on_positive(model: Model, rule: Rule) -> bool:
    uses_scores = rule.metric.measure.family.needs_scores or model.threshold is not None
    return uses_scores or (rule.metric.of_one_class and rule.label is None)


def _requirement(model: Model, rule: Rule, estimates: Mapping[str, Estimate]) -> Requirement:
    place = rule.class_in(model.labels)
    estimate = estimates[rule.metric.name] if place is None else model.by_class(rule.metric)[place]
    return Requirement.of(rule, estimate, model.pilot)
