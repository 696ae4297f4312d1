"""Results as JSON. Keys are never translated, NaN is null, and nothing is rounded."""

import json
import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from acierto._analysis.decide.recommendation import Plan, Recommendation
from acierto._analysis.evaluate import tables
from acierto._analysis.evaluate.assessment import Assessment
from acierto._analysis.evaluate.slices import Slices
from acierto._analysis.model.subject import Subject
from acierto._analysis.records import Estimate, Estimates, Finding, sentence_of
from acierto._analysis.rules import Requirement
from acierto._measures.counts import Counts
from acierto._messages import Language
from acierto._tally.counted import Counted

SCHEMA = 1
_MISTAKES = 20


def as_json(data: Mapping[str, Any]) -> str:
    text = json.dumps(data, ensure_ascii=False, indent=2, allow_nan=False)
    return text.encode(errors="backslashreplace").decode() + "\n"


def plain_data(value: Any) -> Any:
    """Only what JSON has. It has no infinity, so that is spelt as Python and JavaScript read it."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, float):
        return value if math.isfinite(value) else None if math.isnan(value) else json.dumps(value)
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, Estimate):
        value = vars(value)
    if isinstance(value, Mapping):
        return {str(key): plain_data(entry) for key, entry in value.items()}
    return [plain_data(entry) for entry in value] if isinstance(value, list | tuple) else str(value)


def evaluation_data(assessment: Assessment, language: Language) -> dict[str, Any]:
    subject, labels = assessment.subject, assessment.subject.labels
    data = {
        "schema": SCHEMA,
        "kind": "evaluation",
        "task": subject.task,
        **_about_rows(subject),
        "threshold": subject.threshold,
        "matrix": tables.matrix_of(subject),
    }
    if subject.positive_index is not None:
        data["counts"] = subject.counts and _counts(
            subject, subject.counts.of(subject.positive_index)
        )
    supports = tables.as_counted(subject, assessment.support).tolist()
    data |= {
        "metrics": assessment.metrics,
        "classes": [
            {
                "label": label,
                "support": supports[at],
                "metrics": _metrics_at(assessment.classes, at),
            }
            for at, label in enumerate(labels)
        ],
        "confusions": [
            {
                "truth": labels[mistake.truth],
                "predicted": labels[mistake.predicted],
                "rows": mistake.rows,
            }
            for mistake in tables.commonest_mistakes(subject, _MISTAKES)
        ],
        "baselines": assessment.baselines,
        "slices": _slices(subject, assessment.slices) if assessment.slices else [],
        "requirements": requirements_data(assessment.requirements),
        "findings": findings_data(assessment.findings, language),
    }
    if subject.scores and subject.scores.are_probabilities:
        bins = tables.reliability_table(assessment)
        data["reliability"] = [
            dict(zip(bins, row, strict=True)) for row in zip(*bins.values(), strict=True)
        ]
    return dict(plain_data(data))


def decision_data(plan: Recommendation, language: Language) -> dict[str, Any]:
    subject = plan.subject

    def summary(one: Plan) -> dict[str, Any]:
        flagged = tables.as_counted(subject, one.counts.flagged)
        return {
            "threshold": one.threshold,
            "flagged": flagged,
            "counts": _counts(subject, one.counts),
        }

    data = {
        "schema": SCHEMA,
        "kind": "decision",
        "objective": plan.goal.objective.name,
        **_about_rows(subject),
        "passed": plan.feasible,
        **summary(plan.chosen),
        "metrics": plan.metrics,
        "expected": plan.expected,
        "near_optimal": plan.near_optimal,
        "plans": {
            name: {**summary(one), "allowed": one.allowed, **one.values}
            for name, one in plan.plans.items()
        },
        "requirements": requirements_data(plan.requirements),
        "selected": plan.selection and plan.selection.written,
        "findings": findings_data(plan.findings, language),
    }
    return dict(plain_data(data))


def findings_data(findings: Iterable[Finding], language: Language) -> list[dict[str, Any]]:
    return [
        {
            "code": finding.code,
            "severity": finding.severity,
            "values": finding.values,
            "message": language.show(sentence_of(finding)),
        }
        for finding in findings
    ]


def requirements_data(requirements: Sequence[Requirement]) -> list[dict[str, Any]]:
    return [
        {"rule": one.rule.text, "passed": one.passed, "value": one.value} for one in requirements
    ]


def columns_data(counted: Counted) -> dict[str, Any]:
    """The columns that were read: a name for each role, or a list where it has several."""
    columns = {}
    for role in ("truth", "predicted", "score", "weight", "count", "by"):
        names = getattr(counted.layout, role)
        if isinstance(names, tuple) and len(names) == 1 and role != "by":
            names = names[0]
        if names:
            columns[role] = names
    if truth_in := counted.provenance.truth_in:
        columns["truth_in"] = truth_in
    return columns


def _about_rows(subject: Subject) -> dict[str, Any]:
    return {
        "rows": subject.counted.rows,
        "dropped": subject.counted.provenance.dropped,
        "labels": list(subject.labels),
        "positive": subject.positive_label,
        "columns": columns_data(subject.counted),
        "confidence": subject.sampling.confidence,
    }


def _counts(subject: Subject, counts: Counts) -> dict[str, Any]:
    return {name: tables.as_counted(subject, mass) for name, mass in counts._asdict().items()}


def _metrics_at(estimates: Mapping[str, Estimates], place: int) -> dict[str, Estimate]:
    return {name: one[place] for name, one in estimates.items()}


def _slices(subject: Subject, slices: Slices) -> list[dict[str, Any]]:
    baseline = "nothing" if subject.task == "multilabel" else "majority"
    return [
        {
            "by": dict(zip(slices.groups.names, values, strict=True)),
            "rows": slices.rows[at],
            "metrics": _metrics_at(slices.metrics, at),
            "baselines": {baseline: {"accuracy": slices.baseline[at]}},
            "weak": slices.is_weak[at],
            "small": slices.is_small[at],
        }
        for at, values in enumerate(slices.groups.values)
    ]
