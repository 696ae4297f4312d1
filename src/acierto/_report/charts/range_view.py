"""Figures as points within their intervals, for the page's tracks and for the charts alike."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from acierto._analysis.assessment import Assessment
from acierto._analysis.decision import Recommendation
from acierto._analysis.records import Estimate
from acierto._analysis.slices import Slices
from acierto._measures.catalogue import find
from acierto._measures.labels import Prices
from acierto._measures.titles import described
from acierto._messages import Language
from acierto._report import evaluation, words


@dataclass(frozen=True)
class Range:
    label: str
    metric: str
    estimate: Estimate
    references: Mapping[str, float] = field(default_factory=dict)  # what it is judged against
    tone: str = ""  # "bad" or "unsure"
    meaning: str = ""

    @property
    def is_bounded(self) -> bool:
        return all(map(math.isfinite, find(self.metric, Prices()).measure.range))

    @property
    def extent(self) -> list[float]:
        own = (self.estimate.value, self.estimate.low, self.estimate.high)
        return [value for value in (*own, *self.references.values()) if math.isfinite(value)]


def span(ranges: Iterable[Range]) -> tuple[float, float]:
    """The ends of an axis that holds zero and all of these."""
    values = [0.0]
    for one in ranges:
        values += [*one.extent, *([1.0] if one.is_bounded else [])]
    return min(values), max(values) if any(values) else 1.0


def metric_ranges(assessment: Assessment, language: Language) -> list[Range]:
    baselines = evaluation.baseline_headings(assessment, language)
    return [
        Range(
            evaluation.metric_heading(assessment, name, language),
            name,
            assessment.metrics[name],
            {
                heading: assessment.baselines[plan].get(name, math.nan)
                for plan, heading in baselines.items()
            },
            meaning=meaning(name, language),
        )
        for name in evaluation.key_metrics(assessment)
    ]


def decision_ranges(plan: Recommendation, language: Language) -> list[Range]:
    rivals = {
        language.say(f"charts.plan.{key}"): plan.plans[key].values
        for key in ("everybody", "default")
        if key in plan.plans
    }
    ruled = [rule.metric.name for rule, of_negatives in plan.goal.rules if not of_negatives]
    priced = ["profit"] if plan.prices else []
    names = dict.fromkeys([plan.goal.objective.name, *priced, "precision", "recall", *ruled])
    return [
        Range(
            words.metric_heading(name, language),
            name,
            plan.metrics[name],
            {heading: values[name] for heading, values in rivals.items()},
            meaning=meaning(name, language),
        )
        for name in names
        if plan.feasible
    ]


def class_ranges(assessment: Assessment, most: int, language: Language) -> list[Range]:
    """The weakest first."""
    name = next((name for name in ("f1", "roc_auc") if name in assessment.classes), None)
    if name is None:
        return []
    labels, estimates = assessment.subject.labels, assessment.classes[name]
    return [
        Range(words.cell(labels[at], language), name, estimates[at])
        for at in evaluation.weakest_classes(assessment)[:most]
    ]


def slice_ranges(
    assessment: Assessment, slices: Slices, most: int, language: Language
) -> list[Range]:
    """The weakest first."""
    name = slices.weaknesses[0].metric
    return [
        Range(
            " / ".join(words.cell(value, language) for value in slices.groups.values[at]),
            name,
            slices.metrics[name][at],
            {language.say("charts.all_rows"): assessment.metrics[name].value},
            "bad" if slices.weaknesses[0].is_weak[at] else "unsure" if slices.is_small[at] else "",
        )
        for at in slices.weakest_first[:most]
    ]


def meaning(name: str, language: Language) -> str:
    question = language.show(described(name, "question"))
    is_lower_better = find(name, Prices()).measure.better == "lower"
    return f"{question} {language.say('charts.lower_is_better')}" if is_lower_better else question
