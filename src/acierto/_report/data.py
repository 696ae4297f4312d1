"""What all results' JSON shares. Keys are never translated, NaN is null, and nothing is rounded."""

import json
import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from acierto._analysis.evaluate import tables
from acierto._analysis.model.base import Model, Sample
from acierto._analysis.records import Estimate, Finding, sentence_of
from acierto._analysis.rules import Requirement
from acierto._analysis.uncertainty.sample_size import Size
from acierto._measures.counts import Counts
from acierto._messages import Language
from acierto._tally.counted import Counted

SCHEMA = 1

_OF_NUMPY = (np.ndarray, np.generic)  # a union written in the loop would be built for each value
_AS_THEY_ARE = (str, int, type(None))


def header(kind: str, sample: Sample, **own: Any) -> dict[str, Any]:
    """The keys that open every result's JSON."""
    return {
        "schema": SCHEMA,
        "kind": kind,
        **own,
        "rows": sample.counted.rows,
        "labelled": (labelling := sample.counted.provenance.labelling) and labelling.labelled,
        "clusters": sample.clusters,
        "runs": sample.runs and sample.runs.count,
        "prevalence": sample.prevalence,
        "dropped": sample.counted.provenance.dropped,
        "labels": list(sample.labels),
        "positive": sample.positive_label,
        "columns": _columns(sample.counted),
        "confidence": sample.sampling.confidence,
    }


def as_json(data: Mapping[str, Any]) -> str:
    text = json.dumps(data, ensure_ascii=False, indent=2, allow_nan=False)
    return text.encode(errors="backslashreplace").decode() + "\n"


def plain_data(value: Any) -> Any:
    """Only what JSON has. It has no infinity, so that is spelt as Python and JavaScript read it."""
    if isinstance(value, _OF_NUMPY):
        value = value.tolist()
    if isinstance(value, float):
        return value if math.isfinite(value) else None if math.isnan(value) else json.dumps(value)
    if isinstance(value, _AS_THEY_ARE):
        return value
    if isinstance(value, Estimate):
        value = vars(value)
    if isinstance(value, Mapping):
        return {str(key): plain_data(entry) for key, entry in value.items()}
    return [plain_data(entry) for entry in value] if isinstance(value, list | tuple) else str(value)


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
        rule_data(one.rule.text, one.passed, one.value, one.low, one.high, one.needed)
        for one in requirements
    ]


def rule_data(
    rule: str, passed: bool, value: float, low: float, high: float, needed: Size | None = None
) -> dict[str, Any]:
    """The keys that every entry of "requirements" has."""
    figures = {"value": value, "low": low, "high": high}
    rows, clusters = needed or (None, None)
    sizes = {"rows_needed": rows, "clusters_needed": clusters}
    return {"rule": rule, "passed": passed, **figures, **sizes}


def as_rows(columns: Mapping[str, Iterable[Any]]) -> list[dict[str, Any]]:
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def _columns(counted: Counted) -> dict[str, Any]:
    """The columns that were read: a name for each role, or a list where it has several."""
    columns = {}
    for role in (
        "truth",
        "predicted",
        "score",
        "weight",
        "count",
        "by",
        "cluster",
        "run",
        "judge",
        "strata",
    ):
        names = getattr(counted.layout, role)
        if isinstance(names, tuple) and len(names) == 1 and role != "by":
            names = names[0]
        if names:
            columns[role] = names
    if truth_in := counted.provenance.truth_in:
        columns["truth_in"] = truth_in
    return columns


def counts_data(model: Model, counts: Counts) -> dict[str, Any]:
    return {name: tables.as_counted(model, mass) for name, mass in counts._asdict().items()}
