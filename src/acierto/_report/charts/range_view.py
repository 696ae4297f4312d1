"""Figures as points within their intervals, for the page's tracks and for the charts alike."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from acierto._analysis.compare.contest import Contest
from acierto._analysis.decide.recommendation import Recommendation
from acierto._analysis.evaluate.assessment import Assessment
from acierto._analysis.evaluate.slices import Slices
from acierto._analysis.records import Estimate
from acierto._measures.catalogue import find
from acierto._measures.labels import Prices
from acierto._measures.titles import described
from acierto._messages import Language
from acierto._report import words
from acierto._report.charts.names import short_names
from acierto._report.compare import comparison
from acierto._report.evaluate import evaluation, verdict

_TONES = {"better": "", "worse": "bad", "undecided": "unsure"}


@dataclass(frozen=True)
class Range:
    label: str
    metric: str
    estimate: Estimate
    references: Mapping[str, float] = field(default_factory=dict)  # what it is judged against
    tone: str = ""  # "bad" or "unsure"
    meaning: str = ""
    change: str = ""  # the value with its sign, if it is a difference between two models

    def figure(self, language: Language) -> str:
        return self.change or words.figure(self.metric, self.estimate.value, language)

    @property
    def is_bounded(self) -> bool:
        return all(map(math.isfinite, find(self.metric, Prices()).measure.range))

    @property
    def extent(self) -> list[float]:
        own = (self.estimate.value, self.estimate.low, self.estimate.high)
        return [value for value in (*own, *self.references.values()) if math.isfinite(value)]


def span(ranges: Sequence[Range]) -> tuple[float, float]:
    """The ends of an axis that holds zero and all of these. Differences have zero in the middle."""
    values = [0.0, *(value for one in ranges for value in one.extent)]
    if ranges[0].change:
        reach = max(map(abs, values)) or 1.0
        return -reach, reach
    if any(one.is_bounded for one in ranges) or not any(values):
        values.append(1.0)
    step = 10.0 ** math.floor(math.log10(max(map(abs, values)) / 2))
    # Rounding first keeps a baseline of -1e-17 from opening a negative side.
    low, high = (round(end / step, 6) for end in (min(values), max(values)))
    return math.floor(low) * step, math.ceil(high) * step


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
    order = verdict.weakest_classes(assessment)[:most].tolist()
    shown = short_names([labels[at] for at in order], language)
    return [Range(label, name, estimates[at]) for label, at in zip(shown, order, strict=True)]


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


def difference_ranges(contest: Contest, model: str, language: Language) -> list[Range]:
    return [
        Range(
            words.metric_heading(name, language),
            name,
            Estimate(one.difference, one.low, one.high),
            {language.say("charts.differences.none"): 0.0},
            _TONES[one.verdict],
            meaning(name, language),
            comparison.change(name, one, language),
        )
        for name, one in contest.models[model].items()
    ]


def meaning(name: str, language: Language) -> str:
    question = language.show(described(name, "question"))
    is_lower_better = find(name, Prices()).measure.better == "lower"
    return f"{question} {language.say('charts.lower_is_better')}" if is_lower_better else question
